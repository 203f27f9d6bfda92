"""In a shallow or partial clone, every command gives the full answer or says that it cannot."""

import re
import shlex

import pytest

import commitlens
from fixtures import sample
from fixtures.mailer import Mailer, mbox

CLONES = {
    "depth 1": ["--depth=1"],
    "depth 4": ["--depth=4", "--no-single-branch"],
    "blobless": ["--filter=blob:none"],
    "blobless, no checkout": ["--filter=blob:none", "--no-checkout"],
    "treeless": ["--filter=tree:0"],
    "treeless, no checkout": ["--filter=tree:0", "--no-checkout"],
}
FILTERS = [
    "--area src", "--area lamp", "--role test", "--kind fix", "--kind docs", "--kind dependency",
    "--path docs", "--author Noor", "--pusher noor", "--branch stable", "--since 2024-05-10",
    "--until 2024-05-10", "--grep range", "-S old_reach", "--fate",
]  # fmt: skip
#: Each runs with the mail too. `{name}` is a commit.
WITH_OR_WITHOUT_MAIL = [
    *(f"show {name}" for name in ("HEAD", "{feature}", "{rewind}", "{merge}", "{turn}", "{lamp}")),
    "show {turn} --format patch", "show {turn} --format json", "log HEAD --format json",
    *(f"log HEAD {option}" for option in ("", *FILTERS) if not re.search("pusher|branch", option)),
    "changelog", "changelog v0.1..v0.2", "changelog --all", "changelog HEAD~2..HEAD",
    "changelog HEAD~3..HEAD --path docs", "changelog HEAD~3..HEAD --area lamp",
    "changelog HEAD~3..HEAD --kind docs", "changelog HEAD~3..HEAD --group-by area",
    "report HEAD~3..HEAD", "report v0.1..HEAD", "pr 12", "pr 21",
]  # fmt: skip
WITHOUT_MAIL = [
    "diff HEAD", "diff HEAD~3..HEAD", "diff v0.1...HEAD", "diff {merge}", "diff {lamp}",
    "diff HEAD~3..HEAD --fail-on breaking", "diff {turn} --fail-on breaking",
    "diff v0.2..HEAD -- docs", "diff origin/stable...HEAD",
    "submodules HEAD", "submodules v0.1..HEAD", "submodules HEAD~3..HEAD --fail-on rewind",
    "submodules --each HEAD", "submodules {rewind} --fail-on rewind",
]  # fmt: skip
WITH_MAIL = [
    *(f"log {option}" for option in ("", *FILTERS)),
    "log HEAD --pusher noor", "log HEAD --branch main", "show {lost}", "show {rebased}",
    "changelog --branch main", "submodules", "verify", "verify --fail-on unannounced,unchecked",
    "report", "digest --since 2024", "pushes",
]  # fmt: skip
COMMANDS = [
    *WITHOUT_MAIL,
    *WITH_OR_WITHOUT_MAIL,
    *(f"{command} --index {{index}}" for command in WITH_OR_WITHOUT_MAIL + WITH_MAIL),
]
INCOMPLETE = re.compile(
    "shallow|partial clone|clone lacks|fetches only some|not at hand|from the clone"
)


def watched(clone):
    """Have the clone leave a mark whenever it turns to its remote."""
    mark = shlex.quote(str(clone.path / ".git" / "fetched"))
    clone.git("config", "remote.origin.uploadpack", f"touch {mark}; git-upload-pack")
    return clone


def has_fetched(clone):
    return (clone.path / ".git" / "fetched").exists()


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The sample project, then a package, a merge, a backport and a revert; and its clones."""
    folder, mailers = tmp_path_factory.mktemp("thin"), []

    def connect(repo):
        mailers.append(Mailer(repo, gitbox=False))
        return mailers[0].push

    built = sample.build(folder, connect)
    repo, ids, push = built.repo, built.ids, mailers[0].push
    manifest = '[project]\nname = "lamp"\ndependencies = ["oil>={}"]\n'
    wick = "def trim(length):\n    return length - 1\n"
    package = {"parts/a/pyproject.toml": manifest.format(1), "parts/a/lamp/__init__.py": wick}
    repo.commit("Add a lamp", {**package, "CODEOWNERS": "/parts/ @keeper\n"})
    repo.git("branch", "stable")
    repo.git("switch", "-qc", "topic")
    for number in range(4):
        repo.commit(f"Chapter {number}", {f"docs/{number}.md": "Wind it.\n"})
    ids["lamp"] = repo.commit("More oil", {"parts/a/pyproject.toml": manifest.format(2)})
    repo.git("switch", "-q", "main")
    repo.commit("Cover the wick", {"tests/test_wick.py": "assert True\n"})
    ids["merge"] = repo.merge("topic", "Merge pull request #21 from noor/topic\n\nChapters")
    repo.git("branch", "-D", "topic")
    turned = {"parts/a/lamp/__init__.py": wick.replace("(length", "(scissors, length")}
    ids["turn"] = repo.commit("Fix trimming without scissors (#22)", turned)
    repo.git("revert", "--no-edit", ids["twin"])
    push()
    repo.git("switch", "-q", "stable")
    repo.pick(ids["turn"])
    push("refs/heads/stable")
    repo.git("switch", "-q", "main")

    (folder / "mail").write_bytes(mbox(mailers[0].sent))
    commitlens.ingest(folder / "mail", index=folder / "index", repo=False)
    clones = {}
    for number, (name, options) in enumerate({"full": [], **CLONES}.items()):
        clones[name] = watched(repo.clone(folder / str(number) / "lighthouse", *options))
    return clones, ids | {"index": folder / "index"}, built.lens


@pytest.fixture
def ask(cli, world):
    clones, names, lens = world

    def answer(command, clone):
        words = [word.format(**names) for word in command.split()]
        options = ["--repo", clones[clone]]
        if words[0] in ("show", "diff", "log", "changelog", "submodules", "report"):
            options += ["--submodule-repo", f"{sample.LENS}={lens.path}"]
        options += ["-o", "-"] if words[0] == "report" else []
        done = cli(words[0], *options, *words[1:])
        assert "a bug in commitlens" not in done.err
        return done

    return answer


def doubts(result):
    return len(INCOMPLETE.findall(" ".join((result.out + result.err).split())))


@pytest.mark.parametrize("command", COMMANDS)
def test_equal_or_said_to_be_incomplete(world, ask, command):
    full = ask(command, "full")
    assert full.code < 2, full.err
    silent = []
    for name in CLONES:
        thin = ask(command, name)
        if (thin.code, thin.out) != (full.code, full.out) and doubts(thin) <= doubts(full):
            silent.append(name)
        assert thin.code or not full.code, f"a check passes in the {name} clone"
        assert not has_fetched(world[0][name])
    assert silent == []


def test_a_fetch_would_be_noticed(repo, tmp_path):
    repo.commit("Start", {"a.txt": "ebb\n"})
    clone = watched(repo.clone(tmp_path / "thin", *CLONES["blobless, no checkout"]))
    clone.git("show")
    assert has_fetched(clone)


def test_a_merge_lists_all_that_it_brings_or_nothing(ask):
    assert len(ask("show {merge} --format json", "blobless").json["merged"]) == 5
    found = ask("show {merge} --format json", "depth 4").json
    assert "merged" not in found and "hides what this merge brings" in str(found["warnings"])


def test_a_break_is_not_blamed_on_the_only_commit_in_sight(cli, repo, tmp_path):
    repo.commit("Start", {"tide/__init__.py": "def ebb(port):\n    pass\n"})
    repo.git("tag", "v1")
    repo.commit("Break", {"tide/__init__.py": "def ebb():\n    pass\n"})
    repo.commit("Write a guide", {"guide.md": "# Guide\n"})
    clone = repo.clone(tmp_path / "thin", "--depth=1", "--no-single-branch")
    done = cli("diff", "v1..HEAD", "--repo", clone, "--format=json")
    assert [(c["name"], c["commit"]) for c in done.json["api_changes"]] == [("tide.ebb", None)]
    assert "the shallow clone hides which commit" in done.err


def test_nothing_found_is_not_said_to_be_nothing_there(ask):
    clone = "treeless, no checkout"
    assert ask("log HEAD --path docs", clone).err.endswith("no commit is listed; see above\n")
    notes = "changelog v0.1..v0.2 --path docs"
    assert ask(notes, clone).out.endswith("The changes could not be told.\n")
    reasons = {each["reason"] for each in ask(f"{notes} --format json", clone).json["omitted"]}
    assert reasons == {"its changes are not at hand for the filters"}
    assert ask("changelog v0.1..v0.2 --path nowhere", "full").out.endswith("No changes.\n")
