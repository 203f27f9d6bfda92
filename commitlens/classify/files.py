"""The area, role and language of a file, each from its path alone."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import TypeVar

from identify.extensions import EXTENSIONS, NAMES

from commitlens.config import Config, Globs
from commitlens.model import FileChange, Role
from commitlens.regex import lazy_regex

ROOT_AREA = "(root)"
Name = TypeVar("Name", bound=str)

# The tables below are read with the path in lower case. Where several roles fit, the first of these
# wins, so that a lock file under docs/ is a dependency and a test under examples/ is a test.
_RANKED: tuple[Role, ...] = (
    "dependency", "ci", "generated", "test", "example", "build", "docs", "config",
)  # fmt: skip

_TEST_FOLDER_ENDS = lazy_regex(r"[-_]tests?/|\.tests/")
# Below these, folders spell a package's name, such as com.example, and tell no role.
_PACKAGE = lazy_regex(r"(?<=src/main/)(?:java|kotlin|scala|groovy)/.*|(?<=\binclude)/.*")
# These hold tests, unless they are part of an example.
_BENCHMARK_FOLDERS = {"benchmark", "benchmarks", "benches"}

# Matched at the start of the file's name. Each group is named after its role.
_NAME_PATTERN = lazy_regex(
    r"(?P<dependency>(?:[a-z]{1,12}+[-_])?(?:requirements|constraints).{0,40}\.(?:txt|in)$"
    r"|\w++\.versions\.toml$)"
    r"|(?P<ci>jenkinsfile"
    r"|\.?(?:travis|gitlab-ci|appveyor|azure-pipelines|cirrus|drone|codecov|dependabot)\.ya?ml$)"
    r"|(?P<test>test_.|tests?\.\w{1,4}$)"
    r"|(?P<build>(?:gnu)?makefile(?:\.\w{1,8})?$|dockerfile|(?:webpack|rollup|vite)\.config\.\w+$"
    r"|(?:taskfile|\.?goreleaser)(?:[-.]\w{1,20})?\.ya?ml$)"
    r"|(?P<docs>(?:mkdocs|\.readthedocs)\.ya?ml$|(?:readme|licen[cs]e|copying|notice|authors"
    r"|contributors|change(?:s|log)|release.?notes|news|disclaimer)(?:\.txt)?$)"
    r"|(?P<config>\.|[jt]sconfig.{0,40}\.json$)"
)
# Java and C# name a test by a capital, which the lower-cased path no longer shows.
_TEST_CLASS = lazy_regex(r"[a-z0-9](?:Tests?|Suite|IT)\.\w+$")
_CLASS_EXTENSIONS = {"java", "kt", "scala", "cs", "php", "swift"}
_NOT_CODE = {"CSV", "Diff", "JSON", "XML"}
# Code in such a folder is a module that deals with documents.
_DOC_MODULE = lazy_regex(r"^(?:packages/[^/]++/)?src/(?:[^/]++/)*?docs?/")
_PAGES = {"HTML", "CSS"}

# Extensions that `identify` or Pygments lacks, gives several languages or names oddly.
_LANGUAGES = {
    "h": "C/C++", "cuh": "CUDA", "ipynb": "Jupyter", "bat": "Batch", "r": "R",
    "astro": "Astro", "cts": "TypeScript", "cue": "CUE", "ejs": "EJS", "elv": "Elvish",
    "gotmpl": "Go template", "metal": "Metal", "mts": "TypeScript", "mustache": "Mustache",
    "njk": "Nunjucks", "nu": "Nushell", "prisma": "Prisma", "styl": "Stylus",
    "sv": "SystemVerilog", "svelte": "Svelte", "svh": "SystemVerilog", "tcl": "Tcl",
    "templ": "Templ", "vb": "VB.net", "xsh": "Xonsh",
}  # fmt: skip
_LEXER_NAMES = {"C/C++": "c++", "Jupyter": "json", "Astro": "html", "Svelte": "html"}


def _by_word(**roles: str) -> dict[str, str]:
    return {word: role for role, words in roles.items() for word in words.split()}


_FOLDERS = _by_word(
    dependency="node_modules",
    ci="ci_build jenkins travis",
    generated="generated _generated __generated__",
    test="test tests testing __test__ __tests__ __snapshots__ __mocks__ __fixtures__ spec specs "
    "testdata test-data test_data fixtures e2e unittest unittests integrationtest integrationtests "
    "testsuite",
    example="example examples sample samples demo demos playground",
    docs="doc docs documentation man tutorial tutorials",
)
_TOP_FOLDERS = _by_word(
    dependency="vendor third_party third-party thirdparty 3rdparty",
    ci="ci .ci cd .circleci .buildkite .azure-pipelines .woodpecker .teamcity",
    generated="dist",
    test="t",
    build="cmake make gradle docker packaging debian",
    docs="website .changeset changelog.d newsfragments",
)
_FILE_NAMES = _by_word(
    dependency="npm-shrinkwrap.json go.sum go.mod .gitmodules pipfile gemfile",
    test="conftest.py",
    build="cmakelists.txt meson.build configure configure.ac setup.py setup.cfg pyproject.toml "
    "manifest.in package.json cargo.toml pom.xml build.xml build.sbt build.rs build.sh build "
    "workspace rakefile justfile gradlew mvnw project.clj composer.json flake.nix default.nix "
    "shell.nix",
    config="codeowners renovate.json renovate.json5",
)
_EXTENSIONS = _by_word(
    dependency="lock lockb lockfile",
    test="snap",
    build="cmake mk gradle bazel bzl gemspec nuspec podspec csproj vcxproj sln m4 dockerfile",
    docs="md mdx markdown rst adoc asciidoc rdoc pod texi rd",
    config="yaml yml toml ini cfg conf properties",
)
# The last word of the name with the extension, as in `package-lock.json`. "*" is any extension.
_ENDINGS = _by_word(
    dependency="lock.json lock.yaml lock.yml",
    generated="min.js min.css js.map css.map pb2.py pb2.pyi pb.go pb.cc pb.h generated.* "
    "designer.cs g.dart",
    test="test.* tests.* spec.* specs.*",
    build="gradle.kts",
)


class Classifier:
    """Gives files an area, role and language: by the settings' globs, else by convention."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.describe = cache(self._describe)

    def classify(self, file: FileChange) -> None:
        file.area, file.role, file.language = self.describe(file.path, file.is_gitlink)

    def _describe(self, path: str, gitlink: bool) -> tuple[str | None, Role, str | None]:
        config = self._config
        area = _first_match(config.areas, path) if config.areas else None
        role = _first_match(config.roles, path) if config.roles else None
        if gitlink:
            return area or path, role or "dependency", None
        language = _first_match(config.languages, path) or _language(path.rpartition("/")[2])
        return area or self._area(path), role or _role(path, language), language

    def _area(self, path: str) -> str | None:
        *folders, _ = path.split("/", 2)
        if not folders:
            return ROOT_AREA
        if folders[0] == "...":  # a diffstat cut the beginning off
            return None
        return "/".join(folders if folders[0] in self._config.containers else folders[:1])


def _first_match(table: Mapping[Name, Globs], path: str) -> Name | None:
    """Return the first name in a table of the settings whose globs match `path`."""
    for name, globs in table.items():
        if globs.matches(path):
            return name
    return None


def lexer_name(language: str) -> str | None:
    """Return the Pygments alias for a file's `language`."""
    return _LEXER_NAMES.get(language) or _lexers()[1].get(language.lower())


def _role(path: str, language: str | None) -> Role:
    folder, _, name = path[-1024:].rpartition("/")
    if folder.startswith("..."):  # a diffstat cut the beginning off
        folder = "cut/" + folder.partition("/")[2]
    role = _first_ranked(_name_roles(name), _folder_roles(folder))
    is_code = language and language not in _NOT_CODE
    if role == "docs" and is_code and language not in _PAGES and _DOC_MODULE.search(f"{folder}/"):
        role = _first_ranked(_name_roles(name), frozenset())
    return role or ("source" if is_code else "other")


@cache
def _first_ranked(by_name: frozenset[str | None], by_folder: frozenset[str | None]) -> Role | None:
    return next((role for role in _RANKED if role in by_name or role in by_folder), None)


@lru_cache(maxsize=4096)
def _name_roles(written: str) -> frozenset[str | None]:
    name = written.lower()
    stem, dot, extension = name.rpartition(".")
    match = _NAME_PATTERN.match(name)
    roles = {_FILE_NAMES.get(name), match.lastgroup if match else None}
    if dot:
        roles.add(_EXTENSIONS.get(extension))
        before, _, word = stem.replace("_", ".").replace("-", ".").rpartition(".")
        if before:
            roles.add(_ENDINGS.get(f"{word}.{extension}") or _ENDINGS.get(f"{word}.*"))
        if ".config." in name:
            roles.add("config")
        if name.endswith(("_pb2_grpc.py", "_pb2_grpc.pyi")):
            roles.add("generated")
        elif extension in _CLASS_EXTENSIONS and _TEST_CLASS.search(written):
            roles.add("test")
    return frozenset(roles)


@lru_cache(maxsize=4096)
def _folder_roles(path: str) -> frozenset[str | None]:
    path = _PACKAGE.sub("", path.lower())
    folders = path.split("/")
    roles = {_TOP_FOLDERS.get(folders[0]), *map(_FOLDERS.get, folders)}
    if path.startswith("."):
        roles.add("config")
    if folders[-1] == "requirements":
        roles.add("dependency")
    if ".github" in folders and re.search(r"\.github/(?:workflows|actions)/", path + "/"):
        roles.add("ci")
    benchmark = "example" not in roles and not _BENCHMARK_FOLDERS.isdisjoint(folders)
    if benchmark or ("test" in path and _TEST_FOLDER_ENDS.search(path + "/")):
        roles.add("test")
    return frozenset(roles)


@lru_cache(maxsize=4096)
def _language(name: str) -> str | None:
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    if name not in NAMES and extension in _LANGUAGES:
        return _LANGUAGES[extension]
    tags = NAMES.get(name) or EXTENSIONS.get(extension) or NAMES.get(name.partition(".")[0])
    return _tagged_language(frozenset(tags)) if tags else None


@cache
def _tagged_language(tags: frozenset[str]) -> str | None:
    if "image" in tags or "binary" in tags:
        return None
    names = _lexers()[0]
    return next((names[tag] for tag in sorted(tags - {"text"}) if tag in names), None)


@cache
def _lexers() -> tuple[dict[str, str], dict[str, str]]:
    """Pygments' names for languages by alias, and one alias for each lower-cased name."""
    from pygments.lexers import get_all_lexers

    lexers = [(name, aliases) for name, aliases, *_ in get_all_lexers(plugins=False) if aliases]
    names = {alias: name for name, aliases in lexers for alias in aliases}
    return names, {alias: alias for alias in names} | {n.lower(): a[0] for n, a in lexers}
