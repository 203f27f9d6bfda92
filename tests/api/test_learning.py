"""Brief notes follow what the project's changelog and tags show."""

from datetime import date

import pytest

import commitlens

HOME = "https://github.com/example/harbour"


class Project:
    """A repository whose releases are written up by `entry(subject, number)`."""

    def __init__(self, repo, entry, name="CHANGELOG.md"):
        self.repo, self.entry, self.name = repo, entry, name
        self.text, self.number, self.waiting = "", 100, []
        repo.git("remote", "add", "origin", HOME)
        repo.commit("Start", {"src/main.c": "int tide;\n"})

    def change(self, subject, path="src/main.c", listed=True, section=""):
        self.number += 1
        content = f"int tide = {self.number};\n"
        self.repo.commit(f"{subject} (#{self.number})", {path: content})
        if listed:
            self.waiting.append(section + self.entry(subject, self.number))

    def release(self, version):
        underlined = f"{version}\n{'-' * len(version)}"
        heading = underlined if self.name.endswith(".rst") else f"## {version}"
        self.text = f"{heading}\n\n" + "\n".join(self.waiting) + f"\n\n{self.text}"
        self.repo.commit(f"Release {version}", {self.name: self.text})
        self.repo.git("tag", f"v{version}")
        self.waiting = []

    def notes(self, **options):
        return commitlens.changelog(brief=True, repo=self.repo, **options)

    def lines(self, format="markdown"):
        text = commitlens.render_changelog(self.notes(), format=format)
        return [line for line in text.splitlines() if line][1 + (format == "rst") :]


def plain(subject, number):
    return f"- {subject} (#{number})"


def with_fixes(repo, entry, **options):
    project = Project(repo, entry, **options)
    for patch in range(3):
        project.change(f"Fix buoy {patch}")
        project.release(f"1.0.{patch}")
    project.change("Fix the anchor")
    return project


@pytest.mark.parametrize(
    "entry",
    [
        "* [BUGFIX] {s}. #{n}",
        "- **Fixed:** {s} (#{n}).",
        "- [#{n}]({h}/pull/{n}): {s}",
        "* {s} in {h}/pull/{n}",
        "* {s} [#{n}]({h}/pull/{n}) by Mira Example",
        "+ {s}.",
    ],
)
def test_an_entry_is_written_as_the_others_are(repo, entry):
    project = with_fixes(repo, lambda s, n: entry.format(s=s, n=n, h=HOME))
    assert project.lines() == [entry.format(s="Fix the anchor", n=104, h=HOME)]


def test_a_reference_link_gets_its_definition(repo):
    project = with_fixes(repo, lambda s, n: f"- {s} ([#{n}])")
    assert project.lines() == ["- Fix the anchor ([#104])", f"[#104]: {HOME}/pull/104"]


def test_a_role_of_sphinx_is_a_link(repo):
    project = with_fixes(repo, lambda s, n: f"- {s}. :pr:`{n}`", name="CHANGES.rst")
    assert project.lines("rst") == ["- Fix the anchor. :pr:`104`"]


def test_one_releases_slip_is_not_the_form(repo):
    project = with_fixes(repo, plain)
    project.waiting = ["* Fix the anchor #104"]
    project.release("1.0.3")
    project.change("Fix the chain")
    assert project.lines() == ["- Fix the chain (#105)"]


def test_full_notes_take_the_form_of_the_file_that_they_go_into(repo):
    with_fixes(repo, lambda s, n: f"* [BUGFIX] {s}. #{n}")
    notes = commitlens.changelog(release="1.0.3", repo=repo)
    commitlens.prepend_changelog(notes, repo.path / "CHANGELOG.md")
    assert "\n* [BUGFIX] Fix the anchor. #104\n" in (repo.path / "CHANGELOG.md").read_text()


def test_titles_and_their_order_are_the_files_unless_the_settings_differ(repo, save):
    project = Project(repo, plain)
    for minor in range(3):
        project.change(f"Fix buoy {minor}", section="### Bug fixes\n\n")
        project.change(f"Add lamp {minor}", section="\n### New features\n\n")
        project.release(f"1.{minor}.0")
    project.change("Add a horn", "src/horn.c")
    project.change("Fix the anchor")
    assert [s.title for s in project.notes().sections] == ["Bug fixes", "New features"]
    config = save('[changelog]\nsections = ["Features", "Fixes"]\n')
    assert [s.title for s in project.notes(config=config).sections] == ["Features", "Fixes"]


def test_what_a_project_lists_is_learned(repo, cli):
    project = Project(repo, plain)
    for minor in range(3):
        for n in range(12):
            project.change(f"Explain step {n}", "docs/guide.md")
            project.change(f"Fix buoy {n}")
            project.change(f"Fix gauge {n} of the simulator", "src/sim/gauge.c", listed=False)
        project.release(f"1.{minor}.0")
    project.change("Explain the moon", "docs/guide.md")
    project.change("Fix a gauge of the simulator", "src/sim/gauge.c")
    project.change("Fix the anchor")
    notes = project.notes()
    assert {entry.subject for entry in notes.entries} == {"Explain the moon", "Fix the anchor"}
    assert [omitted.code for omitted in notes.omitted] == ["unlisted"]
    assert "which 72 of 109 earlier changes" in cli("changelog", "--brief", "--repo", repo).err


def test_one_pull_request_is_one_entry(repo):
    project = with_fixes(repo, plain)
    repo.commit("Fix the anchor's rope (#104)", {"src/rope.c": "int rope;\n"})
    assert [entry.pull_request for entry in project.notes().entries] == [104]


@pytest.mark.parametrize(
    ("subject", "versions", "wanted"),
    [
        ("Add a lamp", ["1.0.0", "1.0.1", "1.0.2"], "v1.0.3"),
        ("Add a lamp", ["1.0.0", "1.1.0", "1.1.1"], "v1.2.0"),
        ("Drop support for oars", ["1.0.0", "1.1.0"], "v1.2.0"),
        ("Drop support for oars", ["1.0.0"], "v2.0.0"),
    ],
)
def test_a_change_raises_what_its_like_raised(repo, subject, versions, wanted):
    project = Project(repo, plain)
    for version in versions:
        project.change(subject)
        project.release(version)
    project.change(subject)
    assert project.notes().next_version == wanted


def test_the_latest_releases_of_a_like_size_decide_the_version(repo):
    project = Project(repo, plain)
    for version, size in (("1.0.0", 1), ("1.0.1", 1), ("1.0.2", 1), ("1.1.0", 12), ("1.1.1", 1)):
        for number in range(size):
            project.change(f"Add lamp {number}")
        project.release(version)
    project.change("Add a horn")
    assert project.notes().next_version == "v1.1.2"
    for number in range(11):
        project.change(f"Add bell {number}")
    assert project.notes().next_version == "v1.2.0"


@pytest.mark.parametrize(
    ("tags", "subject", "wanted"),
    [
        ("1.4 1.5", "Add a lamp", "1.6"),
        ("1.4 1.5", "Fix the lamp", "1.5.1"),
        ("1.4.2.0 1.4.2.1", "Fix the lamp", "1.4.2.2"),
        ("1.4.2.0 1.4.2.1", "Add a lamp", "1.5.0.0"),
        ("1.4.1.0 1.4.2.0", "Fix the lamp", "1.4.3.0"),
        ("1.4.2 1.4.2.1", "Fix the lamp", "1.4.3"),
    ],
)
def test_the_next_version_has_the_usual_number_of_parts(repo, tags, subject, wanted):
    for tag in tags.split():
        repo.commit("Go on", {"README.md": tag})
        repo.git("tag", tag)
    repo.commit(subject, {"src/main.c": "long tide;\n"})
    assert commitlens.changelog(brief=True, repo=repo).next_version == wanted


def test_a_version_that_another_branch_released_is_not_proposed(repo):
    project = with_fixes(repo, plain)
    project.change("Add a lamp")
    repo.git("switch", "-qc", "side")
    project.release("1.1.0")
    repo.git("switch", "-q", "main")
    project.change("Add a horn")
    with pytest.raises(commitlens.InputError, match=r"v1\.1\.0 would be next, but was released"):
        project.notes(release="auto")


def test_a_pull_request_merged_by_rebase_is_known_by_its_words(repo):
    project = Project(repo, plain)
    for patch, thing in enumerate(["anchor chain", "harbour lamp", "signal horn"]):
        repo.commit(f"Mend the {thing}", {"src/main.c": f"int tide = {patch};\n"})
        project.waiting = [plain(f"The {thing} is mended", 50 + patch)]
        project.release(f"1.0.{patch}")
    project.change("Fix the rope")
    assert "which 3 of 4 earlier changes it lists" in project.notes().learned_from


@pytest.mark.parametrize(
    ("script", "wanted"), [("", ("v1.2.0", True)), ("[project.scripts]\n", ("v1.1.1", False))]
)
def test_api_that_broke_before_without_a_major_version(repo, script, wanted):
    for first, tag in enumerate(["v1.0.0", "v1.1.0", None]):
        code = "".join(f"def step_{n}(): pass\n" for n in range(first, 5))
        repo.commit("Fix the steps", {"tide/__init__.py": code, "pyproject.toml": script})
        if tag:
            repo.git("tag", tag)
    notes = commitlens.changelog(brief=True, repo=repo)
    assert (notes.next_version, any(e.breaking for e in notes.entries)) == wanted


@pytest.mark.parametrize(
    ("tag", "day", "wanted"),
    [
        ("2024.5.1", "2024-05-30", "2024.5.2"),
        ("24.1.0", "2024-11-01", "24.1.1"),
        ("24.1.0", "2025-02-01", "25.1.0"),
        ("2024.05.06", "2025-02-01", "2025.02.01"),
        ("2024.5.1", "2024-07-01", "2024.7.0"),
    ],
)
def test_calendar_versions(repo, tag, day, wanted):
    repo.commit("Start", {"src/main.c": "int tide;\n"})
    repo.git("tag", tag)
    repo.commit("Fix the tide", {"src/main.c": "long tide;\n"})
    assert commitlens.changelog(release="auto", date=day, repo=repo).version == wanted


@pytest.mark.parametrize(
    ("tag", "label", "wanted"),
    [
        (None, "rc", "v1.1.0-rc.1"),
        ("v1.1.0-beta.0", "beta", "v1.1.0-beta.1"),
        ("v1.1.0a2", "beta", "v1.1.0b1"),
        ("v2.0.0rc1", "rc", "v2.0.0rc2"),
    ],
)
def test_the_next_pre_release(repo, tag, label, wanted):
    for subject, name in (("Start", "v1.0.0"), ("Add a lamp", tag), ("Add a horn", None)):
        repo.commit(subject, {"src/main.c": f"int {subject[-4:]};\n"})
        if name:
            repo.git("tag", name)
    notes = commitlens.changelog(pre=label, repo=repo)
    assert (notes.version, len(notes.entries)) == (wanted, 1 if tag else 2)
    assert abs(notes.date.date() - date.today()).days <= 1
    if tag and label == "rc":
        with pytest.raises(commitlens.InputError, match="would come before"):
            commitlens.changelog(pre="alpha", repo=repo)


def test_consume_removes_only_what_was_written_as_it_stands(repo, cli):
    repo.commit("Start", {"CHANGELOG.md": "# Changelog\n", "changelog.d/.gitkeep": ""})
    repo.git("tag", "v1.0.0")
    notes = {"changelog.d/1.feature.md": "A **loud** horn.\n", "changelog.d/2.bugfix.md": "Oars.\n"}
    repo.commit("Add a horn", {**notes, "src/main.c": "int horn;\n"})
    (repo.path / "changelog.d/2.bugfix.md").write_text("Oars no longer sink.\n")
    command = (
        "changelog",
        "--brief",
        "--consume",
        "--repo",
        repo,
        "--prepend",
        repo.path / "CHANGELOG.md",
    )
    assert cli(*command).code == 2
    assert cli(*command, "--release", "auto").code == 0
    assert "A **loud** horn." in (repo.path / "CHANGELOG.md").read_text()
    assert [(repo.path / path).exists() for path in notes] == [False, True]


@pytest.mark.parametrize(
    ("entry", "subject", "wanted"),
    [
        ("- {s} (GH-{n})", "Fix the chain (#200)", "- Fix the chain (GH-200)"),
        ("- {s} (#{n})", "Fix the text Loading... (#200)", "- Fix the text Loading... (#200)"),
        ("- {s}. #{n}", "Fix the word why? (#200)", "- Fix the word why? #200"),
        ("- {s}. #{n}, by Mira Example", "Fix the chain", "- Fix the chain. by Mira Example"),
    ],
)
def test_an_entrys_punctuation_and_number(repo, entry, subject, wanted):
    project = with_fixes(repo, lambda s, n: entry.format(s=s, n=n))
    repo.commit(subject, {"src/chain.c": "int chain;\n"})
    assert wanted in project.lines()


@pytest.mark.parametrize(
    ("mark", "wanted"),
    [
        ("#", {"- Fix the chain", "- Fix the rope (#9)"}),
        ("!", {"- Fix the chain (!7)", "- Fix the rope"}),
    ],
)
def test_gitlab_numbers_issues_and_merge_requests_apart(repo, mark, wanted):
    project = with_fixes(repo, lambda s, n: f"- {s} ({mark}{n})")
    project.release("1.0.3")
    repo.git("remote", "set-url", "origin", "https://gitlab.com/example/harbour")
    repo.commit("Fix the chain\n\nSee merge request example/harbour!7", {"src/a.c": "int a;\n"})
    repo.commit("Fix the rope\n\nCloses #9", {"src/b.c": "int b;\n"})
    assert set(project.lines()) == wanted


@pytest.mark.parametrize(
    ("tag", "wanted"),
    [("log4j2-1.2.0", "log4j2-1.2.1"), ("s3_2.1.0", "s3_2.1.1"), ("r1_2_3", "r1_2_4")],
)
def test_the_next_tag_keeps_what_stands_before_the_version(repo, tag, wanted):
    repo.commit("Start", {"src/main.c": "int tide;\n"})
    repo.git("tag", tag)
    repo.commit("Fix the tide", {"src/main.c": "long tide;\n"})
    assert commitlens.changelog(release="auto", repo=repo).version == wanted


def test_a_page_of_the_manual_about_changelogs_has_no_notes(repo):
    project = with_fixes(repo, plain)
    page = "# Changelogs\n\n## Unreleased\n\n- We fill this heading for you.\n"
    repo.commit("Explain the heading", {"docs/changelog.md": page})
    assert [entry.subject for entry in project.notes().entries] == ["Fix the anchor"]
