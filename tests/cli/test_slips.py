"""What people type by mistake gets a hint, or what they meant."""

import pytest


@pytest.fixture(autouse=True)
def inside(sample, monkeypatch, sealed):
    monkeypatch.chdir(sample.repo.path)


@pytest.mark.parametrize(
    ("command", "code", "hint"),
    [
        ("changelog v0.2..v0.1", 2, "did you mean v0.1..v0.2?"),
        ("changelog 0.1..0.2", 2, "did you mean v0.2?"),
        ("changelog v0.2", 0, "for its release, give v0.1..v0.2"),
        ("changelog --release 0.3", 2, "nothing has changed since v0.2"),
        ("changelog --release 0.2", 0, "range: v0.1..HEAD"),
        ("changelog v0.1..v0.2 --branch next", 2, "give a range or one --branch"),
        ("show v0.1..v0.2", 2, "`commitlens log` lists a range"),
        ("log src/light", 2, "commitlens log --path src/light"),
        ("submodules v0.2..v0.1", 0, "did you mean v0.1..v0.2?"),
    ],
)
def test_hints(cli, command, code, hint):
    result = cli(*command.split())
    assert result.code == code
    assert hint in result.err


def test_urls_stand_for_what_they_name(cli, sample):
    home, id = "https://github.com/example/lighthouse", sample.ids["feature"]
    assert cli("show", f"{home}/commit/{id}#top", "--format", "json").json["id"] == id
    found = cli("pr", f"{home}/pull/11/files", "--format", "json").json
    assert (found["commits"], found["title"]) == ([id], "[LIGHT-7] Add the geographic range")


def test_a_path_may_start_in_the_current_folder(cli, sample, monkeypatch):
    expected = cli("log", "--path", "src/light").out
    assert expected and expected != cli("log").out
    monkeypatch.chdir("src/light")
    for path in (".", "../light", sample.repo.path / "src" / "light"):
        assert cli("log", "--path", path).out == expected
