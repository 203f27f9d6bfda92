import pytest

from commitlens.classify.files import Classifier, lexer_name
from commitlens.config import Config

PATHS = {
    "source": "src/main.c ui/App.svelte init.nu page.astro lib/index.mts lib/latest.py "
    "contest/entry.go src/config.ts src/lock.rs src/vendor/api.go src/Audit.java nix/module.nix "
    "src/doc/Document.ts .../beam.py .../light/beam.py ...ight/beam.py",
    "test": "tests/a.py system-test/run.ts unit_tests/a.cc App.Tests/A.cs pkg/a_test.go a.spec.ts "
    "test_a.py conftest.py src/ReaderTest.java benchmarks/read.py examples/a/tests/b.py "
    "tests/README.md a.config.test.ts",
    "example": "examples/a.py examples/benchmark/run.py demo/Makefile",
    "build": "flake.nix Taskfile.yml Taskfile.dist.yaml .goreleaser.yaml choco/tool.nuspec "
    "Makefile.am src/CMakeLists.txt Dockerfile.dev app/build.gradle.kts vite.config.ts",
    "docs": "mkdocs.yml .readthedocs.yaml README docs/conf.py src/notes.md changelog.d/12.fixed "
    "src/doc/a.md src/docs/a.html docs/src/doc/a.ts",
    "config": "vitest.config.e2e.ts jest.config.js a.base.config.ts .gitignore .vscode/tasks.json "
    "tsconfig.base.json tox.ini",
    "ci": ".github/workflows/test.yml .github/actions/a/run.sh .gitlab-ci.yml Jenkinsfile ci/a.sh",
    "dependency": "flake.lock docs/package-lock.json go.mod dev-requirements.txt "
    "requirements/base.txt gradle/libs.versions.toml vendor/a/a_test.go",
    "generated": "a.min.js a.js.map api_pb2.py api_pb2_grpc.py api.pb.go zz_generated.go dist/a.js",
    "other": "logo.png data.json notes.txt lock.json",
}


def describe(path):
    return Classifier(Config()).describe(path, False)


@pytest.mark.parametrize(
    ("path", "role"), [(path, role) for role, paths in PATHS.items() for path in paths.split()]
)
def test_role(path, role):
    assert describe(path)[1] == role


@pytest.mark.parametrize(
    ("path", "language", "lexer"),
    [("a.svelte", "Svelte", "html"), ("a.nu", "Nushell", None), ("a.py", "Python", "python")],
)
def test_a_language_needs_no_lexer(path, language, lexer):
    assert describe(path)[2] == language
    assert lexer_name(language) == lexer


@pytest.mark.parametrize("piece", ["/", ".", "a", "a.config.", "requirements", "-", "\n"])
def test_a_hostile_path_is_judged_as_a_short_one_of_its_kind(piece):
    assert describe(piece * 100_000)[1:] == describe(piece * 50)[1:]
