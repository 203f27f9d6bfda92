"""Pins that are no gitlinks, and what a bump breaks for us."""

import pytest

import commitlens
from fixtures.repo import Repo

URL = "https://github.com/example/lamp"
WORKFLOW = ".github/workflows/ci.yml"


@pytest.fixture
def lamp(tmp_path):
    lamp = Repo(tmp_path / "lamp")
    lamp.ids = [lamp.commit(f"Step {n}", {"lamp.c": f"int step = {n};\n"}) for n in range(4)]
    for n in (1, 3):
        lamp.git("tag", "-am", "Release", f"v{n}", lamp.ids[n])
    return lamp


def uses(*revisions):
    return "jobs:\n  a:\n    steps:\n" + "".join(
        f"      - uses: example/lamp@{r}\n" for r in revisions
    )


def check(repo, lamp, range="HEAD", rules=("rewind",), **options):
    given = {"git@github.com:Example/lamp.git": lamp}
    return commitlens.check_pins(range, fail_on=rules, repo=repo, pin_repos=given, **options)


@pytest.mark.parametrize(
    ("old", "new", "verdict", "changes"),
    [
        (["v1"], ["v3"], "passed", ["forward"]),
        (["v3"], ["v1"], "failed", ["rewind"]),
        (["v3"], [3], "passed", ["unchanged"]),
        ([1, 3], [1, 1], "failed", ["rewind"]),
        ([0, 2], [1, 3], "passed", ["forward", "forward"]),
        ([0, 2, 2], [1, 1, 3], "failed", ["forward", "rewind", "forward"]),
        (["v1"], ["v1", "v1"], "passed", []),
        (["v1"], ["v9"], "could-not-look", ["unknown"]),
    ],
)
def test_directions(repo, lamp, old, new, verdict, changes):
    for side in (old, new):
        repo.commit(
            "Pin", {WORKFLOW: uses(*(r if isinstance(r, str) else lamp.ids[r] for r in side))}
        )
    report = check(repo, lamp)
    assert (report.verdict, [pin.change for pin in report.changes]) == (verdict, changes)
    assert commitlens.submodules("HEAD", fail_on=["any"], repo=repo).verdict == "passed"


def test_a_higher_release_on_another_branch_is_an_upgrade(repo, lamp):
    lamp.git("tag", "v2", lamp.git("commit-tree", "-m", "Mend", "-p", "v1^{}", "HEAD^{tree}"))
    for tag in ("v2", "v3", "v2"):
        repo.commit("Pin", {WORKFLOW: uses(tag)})
    assert check(repo, lamp, "HEAD^", rules=["rewind", "diverged"]).verdict == "passed"
    assert check(repo, lamp).verdict == "failed"


def test_a_renamed_file_hides_no_rewind_and_a_trailer_permits_it(repo, lamp):
    repo.commit("Pin", {WORKFLOW: uses("v3")})
    repo.write({WORKFLOW: None, ".github/workflows/test.yml": uses("v1")})
    report = check(repo, lamp, None, staged=True)
    assert (report.verdict, report.changes[0].kind) == ("failed", "action")
    repo.commit(f"Go back\n\n{report.trailers[0]}")
    assert check(repo, lamp).verdict == "passed"


def test_another_repositorys_tags_decide_nothing(repo, lamp):
    for tag in ("v1", "v3"):
        repo.commit("Pin", {WORKFLOW: uses(tag).replace("lamp", "horn")})
    assert check(repo, lamp).verdict == "could-not-look"


def test_a_file_that_does_not_parse_is_no_pass(repo, lamp):
    repo.commit("Start", {"flake.lock": '{"nodes": {"root": {}}, "root": "root", "version": 7}'})
    repo.commit("Break", {"flake.lock": "{"})
    report = check(repo, lamp)
    assert (report.verdict, "flake.lock" in report.unseen[0]) == ("could-not-look", True)


def test_a_commit_that_only_a_fork_has_is_unpublished(repo, lamp):
    fork = lamp.git("commit-tree", "-m", "Fork", "-p", "HEAD", "HEAD^{tree}")
    for revision in (lamp.ids[3], fork):
        repo.commit("Pin", {WORKFLOW: uses(revision)})
    assert check(repo, lamp, rules=["unpublished"]).verdict == "failed"


def test_a_merge_that_drops_a_branchs_bump(repo, lamp):
    repo.commit("Pin", {WORKFLOW: uses("v1")})
    repo.git("checkout", "-qb", "bump")
    repo.commit("Bump", {WORKFLOW: uses("v3")})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-s", "ours", "--no-edit", "bump")
    assert check(repo, lamp).verdict == "failed"


def test_a_pattern_in_the_settings(repo, lamp, save):
    for n in (3, 0):
        repo.commit("Pin", {"deps/lamp.txt": f"LAMP={lamp.ids[n]}\n"})
    pattern = "'^LAMP=(?P<revision>\\w+)'"
    config = save(f'[[pins.patterns]]\nfiles = "deps/*"\npattern = {pattern}\nurl = "{URL}"\n')
    assert [(p.kind, p.behind) for p in check(repo, lamp, config=config).changes] == [("custom", 3)]


def test_a_subtree(repo, lamp):
    repo.commit("Start", {"a.c": "int a;\n"})
    for n in (3, 1):
        trailers = f"git-subtree-dir: vendor/lamp\ngit-subtree-split: {lamp.ids[n]}"
        repo.commit(f"Squashed\n\n{trailers}", {"vendor/lamp/lamp.c": f"int step = {n};\n"})
    assert [(p.kind, p.path, p.behind) for p in check(repo, lamp).changes] == [
        ("subtree", "vendor/lamp", 2)
    ]


def test_show_and_changelog_measure_a_pin_whose_history_is_given(repo, lamp, cli):
    for tag in ("v1", "v3"):
        repo.commit("Pin", {WORKFLOW: uses(tag)})
    for command in (("show",), ("changelog", "HEAD^..HEAD")):
        assert (
            "forward by 2" in cli(*command, "--repo", repo, "--pin-repo", f"{URL}={lamp.path}").out
        )


@pytest.fixture
def bumped(repo, lamp):
    old = lamp.commit(
        "Add two", {"lamp/__init__.py": "def dim(): pass\ndef glow(): pass\n", "LICENSE": "Free\n"}
    )
    lamp.commit("Fix a vulnerability in the wick", {"wick/wick.c": "int wick;\n"})
    new = lamp.commit("[API-CHANGE] Drop both", {"lamp/__init__.py": "", "LICENSE": "Not free\n"})
    modules = f'[submodule "lamp"]\n\tpath = ext/lamp\n\turl = {lamp.path.as_uri()}\n'
    repo.pin("ext/lamp", old)
    repo.commit(
        "Start",
        {".gitmodules": modules, "app/main.py": "import lamp\n\nlamp.dim()  # lamp.glow()\n"},
    )
    repo.pin("ext/lamp", new)
    repo.commit("Bump")
    return {"repo": repo, "submodule_repos": {"ext/lamp": lamp}}


def test_impact_fails_only_while_we_use_what_broke(repo, bumped):
    report = commitlens.submodules("HEAD", fail_on=["impact"], **bumped)
    used = [(c.name, [(use.path, use.line) for use in c.uses]) for c in report.changes[0].impact]
    assert (report.verdict, used) == (
        "failed",
        [("lamp.dim", [("app/main.py", 3)]), ("lamp.glow", [])],
    )
    repo.commit("Adapt", {"app/main.py": "import lamp\n"})
    assert commitlens.submodules("HEAD~2..HEAD", fail_on=["impact"], **bumped).verdict == "passed"
    assert (
        commitlens.submodules("HEAD~2..HEAD", fail_on=["impact"], repo=repo).verdict
        == "could-not-look"
    )


def test_impact_fetches_the_files_that_it_needs(repo, lamp, bumped, monkeypatch, tmp_path):
    lamp.git("config", "uploadpack.allowFilter", "true")
    for name, value in {"COUNT": "1", "KEY_0": "protocol.file.allow", "VALUE_0": "always"}.items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    report = commitlens.submodules("HEAD", fail_on=["impact"], fetch=True, repo=repo)
    assert (report.verdict, report.warnings) == ("failed", [])
    (cache,) = (tmp_path / "home").rglob("claim")
    held = Repo(cache.parent, exists=True).git("cat-file", "--batch-all-objects", "--batch-check")
    assert lamp.id("HEAD:LICENSE") not in held


def test_what_else_deserves_a_look(bumped, cli):
    bump = commitlens.submodules("HEAD", **bumped).changes[0].summary
    assert (bump.licences, len(bump.security), len(bump.breaking)) == (["LICENSE"], 1, 1)
    assert (bump.files, bump.added, bump.deleted, bump.branches) == (3, 2, 3, ["main"])
    narrowed = commitlens.submodules("HEAD", paths=["ext/lamp/wick"], **bumped).changes[0].summary
    assert (len(narrowed.commits), narrowed.files) == (1, 1)
    out = cli(
        "submodules", "HEAD", "--format", "markdown", "--fail-on", "any", "--repo", bumped["repo"]
    ).out
    assert out.startswith("### Failed")


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (WORKFLOW, uses("REF")),
        ("CMakeLists.txt", f"FetchContent_Declare(lamp GIT_REPOSITORY {URL} GIT_TAG REF)"),
        ("requirements.txt", f"lamp @ git+{URL}@REF"),
        ("requirements.txt", f"lamp @ {URL}/archive/REF.zip"),
        ("package.json", '{"dependencies": {"lamp": "example/lamp#REF"}}'),
        ("Cargo.toml", f'[dependencies]\nlamp = {{git = "{URL}", rev = "REF"}}'),
    ],
)
def test_a_pin_that_gives_way_to_a_branch_is_compared_with_its_tip(repo, lamp, path, form):
    lamp.git("branch", "old", lamp.ids[0])
    for branch, verdict in {"old": "failed", "main": "passed", "gone": "could-not-look"}.items():
        for ref in (lamp.ids[2], branch):
            repo.commit("Pin", {path: form.replace("REF", ref)})
        assert check(repo, lamp).verdict == verdict


@pytest.mark.parametrize(("new", "change"), [(f" @ git+{URL}", "forward"), ("==1.0", "removed")])
def test_a_requirement_that_names_no_revision(repo, lamp, new, change):
    for source in (f" @ git+{URL}@v1", new):
        repo.commit("Pin", {"requirements.txt": f"lamp{source}\n"})
    assert [pin.change for pin in check(repo, lamp).changes] == [change]


def test_a_go_release_is_compared_with_a_pseudo_version(repo, lamp):
    lamp.git("tag", "v1.0.0", lamp.ids[0])
    pseudo = f"v1.0.1-0.20240101000000-{lamp.ids[2][:12]}"
    for version in (pseudo, "v1.0.0", pseudo):
        repo.commit("Pin", {"go.mod": f"module app\nrequire github.com/example/lamp {version}\n"})
    changes = [check(repo, lamp, commit).changes[0].change for commit in ("HEAD^", "HEAD")]
    assert changes == ["rewind", "forward"]


def test_the_old_repositorys_tags_say_nothing_of_a_fork(repo, lamp):
    for owner in ("example", "stranger"):
        repo.commit("Pin", {"requirements.txt": f"lamp @ git+https://github.com/{owner}/lamp@v3"})
    lamp.git("tag", "v4")
    repo.write({"requirements.txt": "lamp @ git+https://github.com/stranger/lamp@v4"})
    repo.commit("Bump")
    assert check(repo, lamp, "HEAD~2..HEAD").verdict == "could-not-look"


def test_a_subtree_that_goes_back_by_a_merge_or_a_revert(repo, lamp):
    def subtree(verb, ref):
        repo.git(
            "subtree", verb, "-P", "vendor/lamp", "--squash", "-m", "Take", str(lamp.path), ref
        )

    def changes(*args, **options):
        return [pin.change for pin in check(repo, lamp, *args, **options).changes]

    repo.commit("Start", {"a.c": "int a;\n"})
    subtree("add", "v1")
    subtree("pull", "v3")
    assert changes() == ["forward"]
    repo.git("checkout", "-qb", "back")
    subtree("pull", "v1")
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-commit", "back")
    assert changes(None, staged=True) == ["rewind"]
    repo.git("merge", "--abort")
    repo.git("revert", "--no-edit", "-m1", "HEAD")
    assert changes() == ["rewind"]
    repo.commit("Drop", {"vendor/lamp/lamp.c": None})
    assert changes() == ["removed"]


def test_a_rewind_along_the_default_branch_is_still_published(repo, lamp):
    for n in (3, 1):
        repo.pin("lamp", lamp.ids[n])
        repo.commit("Pin lamp")
    for tag in ("v1", "v3"):
        lamp.git("tag", "-d", tag)
    rules = ["unpublished", "off-branch"]
    report = commitlens.submodules("HEAD", fail_on=rules, repo=repo, submodule_repos={"lamp": lamp})
    assert (report.verdict, report.changes[0].change) == ("passed", "rewind")
