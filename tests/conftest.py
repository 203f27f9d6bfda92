import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from commitlens.cli import run
from fixtures import sample as sample_project
from fixtures.repo import SEALED, Repo

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=20_000
)
settings.load_profile("quick")

SHARED = Path(__file__).parents[2] / "shared"
#: How the names begin of the variables that git, commitlens and the CI services set.
OUTSIDE = (
    *("GIT_", "COMMITLENS_", "XDG_", "SSH_AUTH_SOCK", "PRE_COMMIT"),
    *("GITHUB_", "GITLAB_", "CI_", "JENKINS_", "CHANGE_", "BRANCH_", "TAG_", "BUILDKITE"),
    *("TF_BUILD", "BUILD_", "SYSTEM_PULLREQUEST_", "BITBUCKET_", "CIRCLE"),
    *("TEAMCITY_", "CODEBUILD_"),
    "PYTHONDONTWRITEBYTECODE",  # or each command that a test starts compiles the package again
)


@pytest.fixture(autouse=True)
def sealed(tmp_path, monkeypatch):
    """No test sees the machine's git settings, index, CI job or terminal, or the checkout."""
    for name in list(os.environ):
        if name == "CI" or name.startswith(OUTSIDE):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    for name, value in {"HOME": str(home), "COLUMNS": "80", **SEALED}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home)


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def json_lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def cli(capsys):
    def invoke(*arguments):
        capsys.readouterr()
        code = run([a if isinstance(a, str) else os.fspath(a) for a in arguments])
        return Result(code, *capsys.readouterr())

    return invoke


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "project")


@pytest.fixture
def save(tmp_path):
    """Write a new file, and return its path."""
    numbers = iter(range(10_000))

    def write(content, name=None):
        path = tmp_path / (name or f"file{next(numbers)}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The sample project. Tests must leave it as it is."""
    return sample_project.build(tmp_path_factory.mktemp("sample"))


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "mail").is_dir():
        pytest.skip("the shared mail is not beside the checkout")
    return SHARED / "mail"


@pytest.fixture(scope="session")
def tidepool(shared, tmp_path_factory):
    """Keyword arguments for the API: Tidepool's mail, its clone and its submodule's."""
    folder = tmp_path_factory.mktemp("tidepool")
    here = Repo(folder, exists=True)
    here.git("clone", "-q", "-b", "main", shared / "tidepool" / "tidepool.bundle", "tidepool")
    here.git("clone", "-q", "-b", "main", shared / "tidepool" / "solver.bundle", "solver")
    return {
        "mail": shared / "tidepool",
        "repo": folder / "tidepool",
        "submodule_repos": {"third_party/solver": folder / "solver"},
    }
