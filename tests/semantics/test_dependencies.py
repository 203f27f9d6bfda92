import json

import pytest

from commitlens.diff.parse import parse_diff
from commitlens.git.clone import Clone
from commitlens.semantics.dependencies.changes import (
    dependency_changes,
    is_lock_file,
    routine_change,
)
from commitlens.semantics.dependencies.parse import MAX_BYTES


class Change:
    """Two commits. A file is (old, new), or just its text where it does not change."""

    def __init__(self, repo, files, blobs=True):
        sides = {path: t if isinstance(t, tuple) else (t, t) for path, t in files.items()}
        repo.commit("Old", {path: old for path, (old, _) in sides.items() if old is not None})
        repo.commit("New", {path: new for path, (_, new) in sides.items()})
        self.files = parse_diff(repo.git("diff", "--full-index", "HEAD~", "HEAD") + "\n").files
        self.warnings = []

        def neighbour(path):
            return (repo.path / path).read_bytes() if path in files else None

        reader = Clone(repo.path)
        read = reader.read if blobs else None
        self.found = dependency_changes(
            self.files, read, self.warnings.append, neighbour if blobs else None
        )
        self.only = [bool(routine_change(file, read)) for file in self.files]
        self.rows = [(d.name, d.old, d.new, d.change) for d in self.found]
        self.flags = {d.name: (d.direct, d.development) for d in self.found}


def both(template, old="1.0.0", new="1.1.0"):
    """The file with each `VER` as the old version, and as the new."""
    text = template if isinstance(template, str) else json.dumps(template, indent=1)
    return text.replace("VER", old), text.replace("VER", new)


PYPROJECT = """\
[project]
name = "lamp"
dependencies = ["Wick>=VER"]
[dependency-groups]
dev = ["probe", {include-group = "docs"}]
"""
UV = """\
version = 1
[[package]]
name = "lamp"
version = "VER"
source = {editable = "."}
dependencies = [{name = "wick"}]
dev-dependencies = {dev = [{name = "probe", extra = ["meter"]}]}
[[package]]
name = "wick"
version = "VER"
dependencies = [{name = "oil"}]
[[package]]
name = "probe"
version = "VER"
dependencies = [{name = "oil"}]
optional-dependencies = {meter = [{name = "dial"}]}
[[package]]
name = "oil"
version = "VER"
[[package]]
name = "dial"
version = "VER"
"""
POETRY = """\
package = [
  {name = "Wick", version = "VER", dependencies = {oil = "*"}},
  {name = "probe", version = "VER", dependencies = {oil = "*", dial = "*"}},
  {name = "oil", version = "VER"},
  {name = "dial", version = "VER"},
]
"""
CARGO = '[package]\nname = "lamp"\n[dependencies]\nwick = "1"\n[dev-dependencies]\nprobe = "1"\n'
CARGO_LOCK = """\
package = [
  {name = "lamp", version = "VER", dependencies = ["wick", "probe VER"]},
  {name = "wick", version = "VER", source = "registry+x", dependencies = ["oil"]},
  {name = "probe", version = "VER", source = "registry+x", dependencies = ["oil", "dial"]},
  {name = "oil", version = "VER", source = "registry+x"},
  {name = "dial", version = "VER", source = "registry+x"},
]
"""
PACKAGE = {"name": "lamp", "dependencies": {"wick": "^1"}, "devDependencies": {"probe": "^1"}}
INSTALLED = {
    "wick": {"version": "VER"},
    "oil": {"version": "VER"},
    "probe": {"version": "VER", "dev": True},
    "dial": {"version": "VER", "dev": True},
}
NPM = {"packages": {"": PACKAGE} | {f"node_modules/{n}": p for n, p in INSTALLED.items()}}
PNPM_9 = """\
lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      wick: {specifier: ^1, version: VER(oil@VER)}
      shade: {specifier: 'workspace:*', version: 'link:shade'}
    devDependencies:
      probe: {specifier: ^1, version: VER}
snapshots:
  wick@VER(oil@VER): {dependencies: {oil: VER}}
  probe@VER: {dependencies: {oil: VER, dial: VER}}
  oil@VER: {}
  dial@VER: {}
"""
PNPM_6 = PNPM_9.replace("9.0", "6.0").replace("snapshots", "packages")
for name in INSTALLED:
    PNPM_6 = PNPM_6.replace(f"  {name}@", f"  /{name}@")
PNPM_5 = """\
lockfileVersion: 5.4
dependencies: {wick: VER_oil@VER}
devDependencies: {probe: VER}
packages:
  /wick/VER_oil@VER: {dependencies: {oil: VER}}
  /probe/VER: {dependencies: {oil: VER, dial: VER}}
  /oil/VER: {}
  /dial/VER: {}
"""


@pytest.mark.parametrize(
    ("path", "lock", "beside"),
    [
        ("uv.lock", UV, {}),
        ("poetry.lock", POETRY, {"pyproject.toml": both(PYPROJECT)[0]}),
        ("Cargo.lock", CARGO_LOCK, {"Cargo.toml": CARGO}),
        (
            "Cargo.lock",
            CARGO_LOCK,
            {"Cargo.toml": '[workspace]\nmembers = ["crates/*"]', "crates/lamp/Cargo.toml": CARGO},
        ),
        ("web/package-lock.json", NPM, {}),
        ("package-lock.json", {"dependencies": INSTALLED}, {"package.json": json.dumps(PACKAGE)}),
        ("pnpm-lock.yaml", PNPM_9, {}),
        ("pnpm-lock.yaml", PNPM_6, {}),
        ("pnpm-lock.yaml", PNPM_5, {}),
    ],
    ids=["uv", "poetry", "cargo", "workspace", "npm 3", "npm 1", "pnpm 9", "pnpm 6", "pnpm 5"],
)
def test_a_lock_file_tells_direct_and_development_packages(repo, path, lock, beside):
    change = Change(repo, {path: both(lock), **beside})
    assert change.rows == [
        (name, "1.0.0", "1.1.0", "upgraded") for name in ("wick", "probe", "oil", "dial")
    ]
    assert [*change.flags.values()] == [(True, False), (True, True), (False, False), (False, True)]
    assert is_lock_file(path) and change.warnings == []


def test_without_its_manifest_a_poetry_lock_leaves_the_flags_unknown(repo):
    assert set(Change(repo, {"poetry.lock": both(POETRY)}).flags.values()) == {(None, None)}


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["wickVER"]', ">=1.9", ">=1.10", "upgraded"),
        ("pyproject.toml", '[project]\ndependencies = ["wickVER"]', ">=1,<3", ">=1,<4", "upgraded"),
        ("pyproject.toml", '[project]\ndependencies = ["wickVER"]', ">=1", ">=1,!=2", "changed"),
        ("pyproject.toml", '[tool.poetry.dependencies]\nwick = "VER"', "^2", "^1.9", "downgraded"),
        ("requirements.txt", "wick==VER \\\n  --hash=sha256:00\n", "2.0", "2.0rc1", "downgraded"),
        (
            "package.json",
            {"dependencies": {"wick": "VER"}},
            "1.0.0-rc.9",
            "1.0.0-rc.10",
            "upgraded",
        ),
        ("package.json", {"dependencies": {"wick": "VER"}}, "^1 || ^2", "^1 || ^3", "upgraded"),
        ("package.json", {"dependencies": {"wick": "VER"}}, ">= 1 <9", ">= 2 <3", "upgraded"),
        ("package.json", {"dependencies": {"wick": "VER"}}, "1.0 - 2.0", "1.5 - 1.9", "upgraded"),
        ("package.json", {"dependencies": {"wick": "VER"}}, "a/b#1f", "a/b#2e", "changed"),
        (
            "Cargo.toml",
            '[target."cfg(unix)".dependencies]\nw = {package = "wick", version = "VER"}',
            "0.9",
            "0.10",
            "upgraded",
        ),
    ],
)
def test_a_manifest_gives_ranges_and_their_direction(repo, path, text, old, new, expected):
    change = Change(repo, {path: both(text, old, new)})
    assert (change.rows, change.only) == ([("wick", old, new, expected)], [True])


def test_a_package_in_a_manifest_a_lock_file_and_an_export_is_told_once(repo):
    files = {
        "pyproject.toml": both(PYPROJECT, "0.8", "0.9"),
        "uv.lock": both(UV),
        "requirements-dev.txt": both("wick==VER\noil==VER\n"),
        "other/pyproject.toml": both(PYPROJECT.replace("lamp", "other"), "0.1", "0.2"),
    }
    change = Change(repo, files)
    assert [(d.path, d.new) for d in change.found if d.name.lower() == "wick"] == [
        ("other/pyproject.toml", ">=0.2"),
        ("uv.lock", "1.1.0"),
    ]
    assert change.flags["oil"] == (False, False)


def test_a_new_requirement_that_was_already_locked_is_added(repo):
    old = both(PYPROJECT)[0]
    files = {"pyproject.toml": (old, old.replace('["Wick', '["oil", "Wick')), "uv.lock": both(UV)}
    assert ("oil", None, "*", "added") in Change(repo, files).rows


def test_several_versions_are_paired_within_their_series(repo):
    def lock(*versions):
        return "".join(f'[[package]]\nname="oil"\nversion="{v}"\nsource="x"\n' for v in versions)

    files = {"Cargo.lock": (lock("0.9.1", "1.0.9", "2.0.1"), lock("1.0.10", "2.0.1", "2.1.0"))}
    assert Change(repo, files).rows == [
        ("oil", "1.0.9", "1.0.10", "upgraded"),
        ("oil", "0.9.1", "2.1.0", "upgraded"),
    ]


def test_a_change_of_package_manager_tells_only_what_differs(repo):
    new = both(UV)[0].replace('"dial"\nversion = "1.0.0"', '"dial"\nversion = "2.0"')
    files = {"poetry.lock": (both(POETRY)[0], None), "uv.lock": (None, new)}
    assert Change(repo, files).rows == [("dial", "1.0.0", "2.0", "upgraded")]


def test_a_development_package_that_users_now_need(repo):
    sides = tuple(json.dumps({t: {"wick": "^1"}}) for t in ("devDependencies", "dependencies"))
    found = Change(repo, {"package.json": sides}).found
    assert [(d.change, d.development) for d in found] == [("added", False), ("removed", True)]


def test_the_workspaces_own_packages_are_no_dependencies(repo):
    files = {
        "package.json": json.dumps({"workspaces": ["packages/*"]}),
        "packages/core/package.json": both({"name": "@lamp/core", "version": "VER"}),
        "packages/app/package.json": both({"dependencies": {"@lamp/core": "VER"}}),
        "a/Cargo.toml": both('[dependencies]\nb = {path = "../b", version = "VER"}'),
        "c/Cargo.toml": ('[dependencies]\nwick = "1"', "[dependencies]\nwick.workspace = true"),
        "go.mod": both("require example.org/a vVER\nreplace example.org/a => ./a\n"),
        "tests/fixtures/package.json": both({"dependencies": {"wick": "VER"}}),
    }
    change = Change(repo, files)
    assert (change.rows, change.warnings) == ([], [])


@pytest.mark.parametrize("blobs", [True, False], ids=["clone", "patch"])
def test_go_mod(repo, blobs):
    padding = "".join(f"\texample.org/p{n} v1.0.0\n" for n in range(9))
    text = (
        "module example.org/lamp\n\nrequire (\n{0}\texample.org/wick{1}\n"
        "\texample.org/oil v0.0.0-{2} // indirect\n)\n\nexclude (\n{0}\texample.org/soot {3}\n)\n"
    )
    old = text.format(padding, " v1.9.0", "20240202000000-aaaaaaaaaaaa", "v1.0.0")
    new = text.format(padding, "/v2 v2.0.0", "20240101000000-ffffffffffff", "v1.1.0")
    change = Change(repo, {"go.mod": (old, new)}, blobs)
    assert [(d.name, d.change, d.direct) for d in change.found] == [
        ("example.org/wick/v2", "upgraded", True),
        ("example.org/oil", "downgraded", False),
    ]
    assert (change.only, change.warnings) == ([True], [])


def test_flake_inputs_are_ordered_by_time(repo):
    def lock(rev, time):
        locked = {"locked": {"rev": rev * 40, "lastModified": time}}
        tools = {"inputs": {"base": "base_2", "same": ["tools"]}, **locked}
        nodes = {"root": {"inputs": {"tools": "tools"}}, "tools": tools, "base_2": locked}
        return json.dumps({"root": "root", "nodes": nodes})

    change = Change(repo, {"flake.lock": (lock("1", 200), lock("2", 100))})
    assert change.rows == [(n, "1" * 12, "2" * 12, "downgraded") for n in ("tools", "tools/base")]
    assert change.flags == {"tools": (True, None), "tools/base": (False, None)}


def test_compiled_requirements(repo):
    text = "oil==VER\n    # via wick\nwick==VER\n    # via\n    #   -r docs.in\n    #   probe\n"
    files = {"requirements/docs.txt": both(text), "requirements/dev.txt": both(text)}
    change = Change(repo, files)
    assert change.flags == {"wick": (True, True), "oil": (False, True)} and len(change.rows) == 2


def test_requirements_that_install_the_project_are_its_tools(repo):
    files = {
        "requirements.txt": both("-e .[all]\nprobe==VER\nwick==VER\n"),
        "pyproject.toml": both(PYPROJECT)[0],
    }
    assert Change(repo, files).flags == {"wick": (True, False), "probe": (True, True)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_requirements_saved_on_windows(repo, encoding):
    files = {"requirements.txt": ("wick==1\noil==1\n", "wick==2\r\noil==1\r\n".encode(encoding))}
    assert Change(repo, files).rows == [("wick", "1", "2", "upgraded")]


def test_a_token_in_a_url_is_not_shown(repo):
    text = "-e git+https://secret@example.org/wick@VER#egg=wick\n"
    (row,) = Change(repo, {"requirements.txt": both(text)}).found
    assert (row.name, row.new) == ("wick", "git+https://example.org/wick@1.1.0")


def test_an_unreadable_line_is_not_a_removal(repo):
    change = Change(repo, {"requirements.txt": ("wick==1\noil==1\n", "wick=2\noil==2\n")})
    assert change.rows == [("oil", "1", "2", "upgraded")]
    assert change.warnings == [
        "requirements.txt: 1 of its changed lines cannot be read, such as 'wick=2'"
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "reason"),
    [
        ("uv.lock", UV, "<<<<<<< ours\n", "new side does not parse"),
        ("uv.lock", UV, "", "it is no lock file"),
        ("uv.lock", UV, None, "over 16 MiB"),
        ("package.json", json.dumps(PACKAGE), "[]", "not laid out"),
        ("pnpm-lock.yaml", PNPM_9, "[" * 40 + "]" * 40, "nests more than 32"),
        ("requirements.txt", "wick==1\n", "wick==2\n".encode("utf-16-le"), "no line that names"),
        ("Gemfile", "a", "b", "not supported"),
    ],
    ids=["conflict", "empty", "large", "shape", "deep", "no BOM", "unknown"],
)
def test_an_unreadable_side_is_a_warning_and_no_removal(repo, path, old, new, reason):
    change = Change(repo, {path: (old, b"\0" * (MAX_BYTES + 1) if new is None else new)})
    (warning,) = change.warnings
    assert change.rows == [] and warning.startswith(f"{path}: ") and reason in warning


def test_a_patch_alone_gives_line_formats_and_whole_files(repo):
    files = {
        "requirements.txt": both("wick==VER\n"),
        "package.json": (None, json.dumps({"dependencies": {"oil": "^1"}})),
        "uv.lock": both(UV),
    }
    change = Change(repo, files, blobs=False)
    assert change.rows == [("oil", None, "^1", "added"), ("wick", "1.0.0", "1.1.0", "upgraded")]
    assert change.warnings == [
        "uv.lock: dependencies not read: that takes the whole file, and only its patch is at hand"
    ]


def test_a_manifest_that_changes_more_than_dependencies(repo):
    files = {
        "Cargo.toml": both('[package]\nrust-version = "VER"\n[dependencies]\nwick = "VER"'),
        "go.mod": both("go VER\n"),
        "main.py": both("VER"),
        "pyproject.toml": both(PYPROJECT + "[project.scripts]\nprobe = 'VER'"),
        "requirements.txt": both("-r VER.txt\nwick==VER\n"),
    }
    assert Change(repo, files).only == [False] * 5


def test_a_token_in_a_query_is_not_shown(repo):
    text = "wick @ https://example.org/wick-VER.zip?v=2&token=secret\n"
    (row,) = Change(repo, {"requirements.txt": both(text)}).found
    assert row.new == "https://example.org/wick-1.1.0.zip"


def test_what_else_is_asked_of_a_dependency_is_no_routine(repo):
    uv = '[project]\ndependencies = ["wick"]\n[tool.uv.sources]\nwick = {git = "x", tag = "VER"}'
    files = {
        "Cargo.toml": both('[dependencies]\nwick = {version = "1", features = ["VER"]}'),
        "package.json": both({"scripts": {"postinstall": "build VER"}}),
        "pyproject.toml": both(uv),
        "requirements.txt": both("wick[xVER]>=1\n"),
    }
    assert Change(repo, files).only == [False] * 4


YARN_1 = """\
# yarn lockfile v1

wick@^1, wick@^1.0:
  version "VER"
  dependencies:
    oil "^1"
probe@^1:
  version "VER"
  dependencies:
    oil "^1"
    dial "^1"
oil@^1:
  version "VER"
dial@^1:
  version "VER"
"""
BERRY = """\
__metadata:
  version: 8
"lamp@workspace:.":
  version: 0.0.0-use.local
  resolution: "lamp@workspace:."
  dependencies:
    wick: "npm:^1"
    probe: ^1
"wick@npm:^1, wick@npm:^1.0":
  version: VER
  dependencies:
    oil: ^1
"probe@npm:^1":
  version: VER
  dependencies:
    dial: ^1
"oil@npm:^1":
  version: VER
"dial@npm:^1":
  version: VER
"""


@pytest.mark.parametrize("lock", [YARN_1, BERRY], ids=["yarn 1", "berry"])
def test_yarn_tells_direct_and_development_packages(repo, lock):
    change = Change(repo, {"yarn.lock": both(lock), "package.json": json.dumps(PACKAGE)})
    assert [row[0] for row in change.rows] == ["wick", "probe", "oil", "dial"]
    assert [*change.flags.values()] == [(True, False), (True, True), (False, False), (False, True)]


def artifact(tag, name, version, more=""):
    names = f"<groupId>org.lamp</groupId><artifactId>{name}</artifactId>"
    return f"<{tag}>{names}<version>{version}</version>{more}</{tag}>"


def test_maven_resolves_properties_through_the_projects_parent(repo):
    plugins = f"<build><plugins>{artifact('plugin', 'probe', 'VER')}</plugins></build>"
    root = artifact("parent", "base", "VER") + plugins + "<properties><w>VER</w></properties>"
    needs = artifact("dependency", "wick", "${w}") + artifact("dependency", "root", "VER")
    files = {
        "pom.xml": both(artifact("project", "root", "VER", root)),
        "app/pom.xml": both(
            f'<project xmlns="urn:pom">{artifact("parent", "root", "VER")}'
            f"<artifactId>app</artifactId><dependencies>{needs}</dependencies></project>"
        ),
    }
    change = Change(repo, files)
    assert {row[1:] for row in change.rows} == {("1.0.0", "1.1.0", "upgraded")}
    assert change.flags == {
        "org.lamp:base": (True, None),
        "org.lamp:wick": (True, False),
        "org.lamp:probe": (True, True),
    }


@pytest.mark.parametrize(
    ("path", "text", "name", "development"),
    [
        ("build.gradle", "api 'a.b:wick:VER' // api 'a.b:oil:VER'", "a.b:wick", False),
        ("build.gradle", "testCompile group: 'a', name: 'wick', version: 'VER'", "a:wick", True),
        ("build.gradle", "ext.w = 'VER'\napi \"a:wick:${rootProject.w}\"", "a:wick", False),
        ("build.gradle.kts", 'val w = "VER"\napi(platform("a:wick:$w"))', "a:wick", False),
        ("build.gradle.kts", 'plugins { id("a.wick") version "VER" }', "a.wick", True),
        ("gradle.properties", "version=2\nwickVersion=VER", "wickVersion", None),
        (
            "gradle/libs.versions.toml",
            '[versions]\nw = "VER"\n[libraries]\nw = {module = "a:wick", version.ref = "w"}',
            "a:wick",
            None,
        ),
        ("Dockerfile", "ARG V=VER\nFROM --platform=x a:50/b:$V AS c\nFROM c", "a:50/b", False),
        ("Dockerfile", "FROM wick:VER\nRUN <<E\nfrom oil:VER import x\nE\n", "wick", False),
        ("action.yml", "runs:\n  steps:\n  - uses: a/wick@VER", "a/wick", True),
        (".pre-commit-config.yaml", "repos:\n- {repo: 'x://u:p@a/wick', rev: VER}", "wick", True),
        ("CMakeLists.txt", "FetchContent_Declare(w GIT_REPOSITORY a GIT_TAG VER)", "w", False),
        ("MODULE.bazel", 'bazel_dep(name = "wick", version = "VER")', "wick", False),
        ("Cargo.toml", '[dependencies]\nwick = {\n version = "VER", # a\n}', "wick", False),
    ],
)
def test_a_bump_in_a_build_file(repo, path, text, name, development):
    change = Change(repo, {path: both(text)})
    assert change.rows == [(name, "1.0.0", "1.1.0", "upgraded")]
    assert (change.flags[name][1], change.only, change.warnings) == (development, [True], [])


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("build.gradle", "api 'a:b:VER'", "2.0.RELEASE", "2.0-M3", "downgraded"),
        ("build.gradle", "api 'a:b:VER'", "2.0-rc9", "2.0-rc10", "upgraded"),
        ("Dockerfile", "FROM a:VER", "3.9-slim", "3.10-slim", "upgraded"),
        ("Dockerfile", "FROM a:VER", "3.9-slim", "3.9-alpine", "changed"),
        ("action.yml", "runs:\n steps:\n - uses: a/b@VER", "1" * 40, "2" * 40, "changed"),
        ("action.yml", "runs:\n steps:\n - uses: a/b@VER", "f" * 40 + " # v1", "v2", "upgraded"),
        ("package.json", {"dependencies": {"a": "npm:@b/VER"}}, "c@^2", "c@^1", "downgraded"),
        ("package.json", {"dependencies": {"a": "npm:@b/VER"}}, "c@^2", "d@^1", "changed"),
        ("requirements.txt", "a @ git+https://b.example/a@VER", "v2", "v1", "downgraded"),
    ],
)
def test_the_direction_of_tags_and_aliases(repo, path, text, old, new, expected):
    assert [row[3] for row in Change(repo, {path: both(text, old, new)}).rows] == [expected]


def test_a_build_file_that_changes_something_else_is_no_routine(repo):
    files = {"CMakeLists.txt": both("add(VER)"), "Dockerfile": both("FROM a:1\nRUN VER")}
    change = Change(repo, files)
    assert (change.rows, change.only, change.warnings) == ([], [False, False], [])


def test_a_patch_alone_gives_actions_and_passes_over_other_build_changes(repo):
    files = {
        ".github/workflows/a.yml": both("jobs:\n  a:\n    steps:\n    - uses: a/wick@VER\n"),
        "CMakeLists.txt": both("project(lamp VERSION VER)\n"),
    }
    change = Change(repo, files, blobs=False)
    assert (change.rows, change.warnings) == ([("a/wick", "1.0.0", "1.1.0", "upgraded")], [])


def test_equal_content_in_two_places_keeps_its_own_flags(repo):
    text = both({"dependencies": {"wick": "VER"}})
    found = Change(repo, {"docs/package.json": text, "web/package.json": text}).found
    assert [(d.path[:3], d.development) for d in found] == [("web", False), ("doc", True)]
