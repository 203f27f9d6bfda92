import pytest

from tests.submodules.world import PATH, Lens, Project


@pytest.fixture(scope="session")
def lens(tmp_path_factory):
    """Tests must leave it as it is."""
    return Lens(tmp_path_factory.mktemp("upstream") / "lens")


@pytest.fixture
def project(tmp_path, lens):
    return Project(tmp_path / "project", lens)


@pytest.fixture
def check(cli, project, lens):
    """Run the command on the project, with the lens's history unless told otherwise."""

    def run(*arguments, repo=project, history=lens, format="json"):
        given = ["--submodule-repo", f"{PATH}={history.path}"] if history else []
        return cli("submodules", *arguments, "--repo", repo, *given, "--format", format)

    return run


@pytest.fixture
def local_remotes(monkeypatch):
    """As a user would permit file URLs, which git refuses for submodules."""
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", "protocol.file.allow")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "always")
