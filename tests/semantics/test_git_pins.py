import json
import subprocess
import sys

import pytest

from commitlens.semantics.git_pins import may_hold_pins, read_pins

ID = "1f" * 20
HUB = "https://github.com/tide/moon"
TARBALL = f"https://codeload.github.com/tide/moon/tar.gz/{ID}"
PSEUDO = f"v1.2.1-0.20240101000000-{ID[:12]}"


def flake(original=None, **locked):
    node = {"locked": {"rev": ID, **locked}, "original": original or {}}
    return json.dumps({"root": "r", "nodes": {"r": {"inputs": {"moon": "m"}}, "m": node}})


def npm(spec, table="dependencies"):
    return json.dumps({table: {"moon": spec, "sun": "^1"}})


def workflow(uses):
    return f"jobs:\n  a:\n    steps:\n      - uses: {uses}\n"


# fmt: off
PINS = [
    ("flake.lock", flake({"ref": "main"}, type="github", owner="tide", repo="moon"),
     ("flake", HUB, ID, "main")),
    ("flake.lock", flake(type="gitlab", owner="a%2Fb", repo="moon", host="git.example"),
     ("flake", "https://git.example/a/b/moon", ID, None)),
    ("flake.lock", flake(type="sourcehut", owner="~tide", repo="moon"),
     ("flake", "https://git.sr.ht/~tide/moon", ID, None)),
    ("flake.lock", flake(type="git", url=HUB, ref="refs/heads/next"), ("flake", HUB, ID, "next")),
    ("Cargo.toml", f'[workspace.dependencies]\nmoon = {{\n git = "{HUB}", # }}\n rev = "{ID}",\n}}',
     ("cargo", HUB, ID, None)),
    ("Cargo.toml", f'[patch.crates-io]\nmoon = {{git = "{HUB}", tag = "full"}}',
     ("cargo", HUB, "full", None)),
    ("Cargo.lock", f'[[package]]\nname="moon"\nversion="1"\nsource="git+{HUB}?branch=a%2Fb#{ID}"\n'
     '[[package]]\nname="moon"\nversion="1"\nsource="registry+x"', ("cargo", HUB, ID, "a/b")),
    ("go.mod", f"require github.com/tide/moon/sub/v2 {PSEUDO}", ("go", HUB, ID[:12], None)),
    ("go.mod", f"require a.example/b v1.0.0\nreplace a.example/b => gopkg.in/tide/moon.v1 {PSEUDO}",
     ("go", HUB, ID[:12], None)),
    ("go.mod", f"require golang.org/x/sys {PSEUDO} // indirect",
     ("go", "https://go.googlesource.com/sys", ID[:12], None)),
    ("requirements.txt", f"-e git+{HUB}@{ID}#egg=moon", ("pip", HUB, ID, None)),
    ("requirements.txt", f"-e git+{HUB}@v1.0\n", ("pip", HUB, "v1.0", None)),
    ("requirements.txt", "git+https://me:secret@git.example/moon.git@v1#subdirectory=a",
     ("pip", "https://me:secret@git.example/moon.git", "v1", None)),
    ("pyproject.toml", '[project]\ndependencies = ["moon @ git+ssh://git@git.example/moon@v1"]',
     ("pip", "ssh://git@git.example/moon", "v1", None)),
    ("pyproject.toml", f'[tool.uv.sources]\nmoon = [{{git = "{HUB}", tag = "v1"}}]',
     ("uv", HUB, "v1", None)),
    ("pyproject.toml", f'[tool.poetry.dependencies]\nmoon = {{git = "{HUB}", rev = "{ID}"}}',
     ("poetry", HUB, ID, None)),
    ("uv.lock", f'[[package]]\nname="moon"\nversion="1"\nsource={{git="{HUB}?tag=v1#{ID}"}}',
     ("uv", HUB, ID, None)),
    ("poetry.lock", '[[package]]\nname="moon"\nversion="1"\n'
     f'source={{type="git", url="{HUB}", reference="v1", resolved_reference="{ID}"}}',
     ("poetry", HUB, ID, None)),
    ("package.json", npm("tide/moon#v1"), ("npm", HUB, "v1", None)),
    ("package.json", npm(f"github:tide/moon#{ID}", "overrides"), ("npm", HUB, ID, None)),
    ("package.json", npm("git+ssh://git@git.example:tide/moon.git#v1"),
     ("npm", "ssh://git@git.example/tide/moon.git", "v1", None)),
    ("package-lock.json", json.dumps({"dependencies": {"moon": {"version": f"git+{HUB}#{ID}"}}}),
     ("npm", HUB, ID, None)),
    ("pnpm-lock.yaml", f"lockfileVersion: '9.0'\npackages:\n  moon@{TARBALL}:\n"
     f"    resolution: {{tarball: '{TARBALL}'}}\nsnapshots:\n  moon@{TARBALL}(sun@1): {{}}",
     ("npm", HUB, ID, None)),
    ("yarn.lock", f'"moon@tide/moon":\n  version "1.0.0"\n  resolved "{TARBALL}"',
     ("npm", HUB, ID, None)),
    ("yarn.lock", f'"moon@tide/moon":\n  version: 1.0.0\n  resolution: "moon@{HUB}#commit={ID}"',
     ("npm", HUB, ID, None)),
    ("CMakeLists.txt", f'set(T v0)\nset(T "v1")\nExternalProject_Add(moon GIT_REPOSITORY {HUB}\n'
     "# GIT_TAG v2\nGIT_TAG ${T})", ("cmake", HUB, "v1", None)),
    ("a.cmake", "if(A)\nset(T v0)\nelse()\nset(T v1)\nendif()\n"
     f"fetchcontent_declare(moon GIT_REPOSITORY {HUB} GIT_TAG ${{T}})",
     ("cmake", HUB, "${T}", None)),
    ("a.cmake", f"FetchContent_Declare(moon URL {HUB}/archive/refs/tags/v1.tar.gz URL_HASH x)",
     ("cmake", HUB, "v1", None)),
    ("a.cmake", 'CPMAddPackage("gh:tide/moon@1.2")', ("cmake", f"{HUB}.git", "v1.2", None)),
    ("a.cmake", f'CPMAddPackage("gh:tide/moon@1.2#{ID}")', ("cmake", f"{HUB}.git", ID, None)),
    ("a.cmake", "CPMAddPackage(NAME moon GITHUB_REPOSITORY tide/moon VERSION 1.2)",
     ("cmake", f"{HUB}.git", "v1.2", None)),
    ("WORKSPACE", f'C = "{ID}"\ngit_repository(name = "moon", remote = "{HUB}", commit = C)',
     ("bazel", HUB, ID, None)),
    ("MODULE.bazel", f'git_override(module_name = "moon", remote = "{HUB}", commit = C)',
     ("bazel", HUB, "${C}", None)),
    ("deps.bzl", 'def deps():\n  maybe(http_archive, name = "moon", urls = ["https://m.example/a",'
     f' "{HUB}/archive/v%s.zip" % V])\nV = "1.2"', ("bazel", HUB, "v1.2", None)),
    (".github/workflows/a.yml", workflow(f"tide/moon/setup@{ID} # v1"), ("action", HUB, ID, None)),
    (".github/workflows/a.yml", "jobs:\n  a: &a\n    uses: tide/moon/b.yml@v1\n  b: *a",
     ("action", HUB, "v1", None)),
    ("setup/action.yml", "runs: {steps: [{uses: 'tide/moon@v1'}]}", ("action", HUB, "v1", None)),
    (".pre-commit-config.yaml", f"repos:\n- repo: local\n- rev: 1.10\n  repo: {HUB}",
     ("pre-commit", HUB, "1.10", None)),
]
NO_PINS = [
    ("Cargo.toml", f'[dependencies]\nmoon = {{git = "{HUB}", branch = "v1"}}'),
    ("go.mod", f"require a.example/b v1.0.0\n// require a.example/c {PSEUDO}"),
    ("go.mod", f"require a.example/b {PSEUDO}\nreplace a.example/b => ../b"),
    ("requirements.txt", f"moon @ git+{HUB}@main\n# git+{HUB}@v1\ngit+ssh://git@a.example/sun"),
    ("package.json", npm("tide/moon#semver:^1")),
    ("package.json", npm("https://a.example/moon-1.tgz#" + ID)),
    ("CMakeLists.txt", f"FetchContent_Declare(moon GIT_REPOSITORY {HUB} GIT_TAG origin/v1)"),
    ("CMakeLists.txt", '#[=[\nCPMAddPackage("gh:tide/moon@1")\n]=]'),
    ("WORKSPACE", f'git_repository(name = "moon", remote = "{HUB}", branch = "v1")'),
    (".github/workflows/a.yml", workflow("./setup") + "      - run: |\n          uses: a/b@v1"),
    (".github/workflows/a.yml", workflow("tide/moon@main")),
]
# fmt: on


@pytest.mark.parametrize(("path", "text", "expected"), PINS, ids=[row[0] for row in PINS])
def test_a_pin_reads_the_same_however_the_file_is_saved(path, text, expected):
    assert may_hold_pins(path)
    for encoding, newline in [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]:
        (pin,) = set(read_pins(path, text.replace("\n", newline).encode(encoding)))
        assert (pin.kind, pin.url, pin.revision, pin.branch) == expected


@pytest.mark.parametrize(("path", "text"), NO_PINS, ids=[row[0] for row in NO_PINS])
def test_branches_ranges_and_comments_are_no_pins(path, text):
    assert read_pins(path, text.encode()) == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("flake.lock", "[]"),
        ("Cargo.toml", "[dependencies]\nmoon = {git = 1, rev = 2}"),
        ("CMakeLists.txt", "FetchContent_Declare(moon"),
        ("WORKSPACE", "git_repository("),
        ("action.yml", "uses: ["),
        ("yarn.lock", "<<<<<<< ours"),
    ],
)
def test_a_file_that_does_not_parse_raises(path, text):
    with pytest.raises(ValueError, match=r"\w"):
        read_pins(path, text.encode())


def test_other_files_hold_no_pins():
    paths = ["a.py", "pom.xml", "a.yml", "vendor/moon/go.mod", "tests/fixtures/Cargo.toml"]
    assert not any(map(may_hold_pins, paths)) and may_hold_pins("vendor/CMakeLists.txt")


def test_asking_about_a_path_imports_no_reader():
    code = (
        "import sys; from commitlens.semantics.git_pins import may_hold_pins;"
        "may_hold_pins('go.mod'); sys.exit(any(m.endswith('.listing') for m in sys.modules))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
