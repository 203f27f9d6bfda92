"""The area, role and language of a file, each from its path alone."""

import re
from functools import cache

from identify.extensions import EXTENSIONS, NAMES

from commitlens.config import Config
from commitlens.model import FileChange, Role

ROOT_AREA = "(root)"

# Tried in order on "/" + the lower-cased path. What a file is outranks where it lies, so that a
# lock file under docs/ is a dependency; among folders, tests outrank examples and docs.
_ROLES: list[tuple[Role, re.Pattern[str]]] = [
    ("dependency", re.compile(
        r"(?:\.lock|\.lockb|\.lockfile|[-.]lock\.(?:json|ya?ml)|/npm-shrinkwrap\.json|/go\.sum"
        r"|/go\.mod|/\.gitmodules|/(?:[a-z]{1,12}[-_])?(?:requirements|constraints)[^/]{0,40}"
        r"\.(?:txt|in)|/requirements/[^/]+|/pipfile|/gemfile|\.versions\.toml)$"
        r"|^/(?:vendor|third[-_]?party|3rdparty)/|/node_modules/")),
    ("ci", re.compile(
        r"^/(?:\.?ci|\.circleci|\.buildkite|\.azure-pipelines|\.woodpecker|\.teamcity|cd)/"
        r"|/\.github/(?:workflows|actions)/|/(?:ci_build|jenkins|travis)/|/jenkinsfile[^/]{0,60}$"
        r"|/\.?(?:travis|gitlab-ci|appveyor|azure-pipelines|cirrus|drone|codecov|dependabot)"
        r"\.ya?ml$")),
    ("generated", re.compile(
        r"(?:\.min\.(?:js|css)|\.(?:js|css)\.map|_pb2(?:_grpc)?\.pyi?|\.pb\.(?:go|cc|h)"
        r"|[._]generated\.\w{1,8}|\.designer\.cs|\.g\.dart)$|/_{0,2}generated_{0,2}/|^/dist/")),
    ("test", re.compile(
        r"/(?:tests?|testing|__tests?__|__snapshots__|specs?|testdata|test[-_]data|fixtures|e2e"
        r"|(?:unit|integration)[-_]?tests?|testsuite|benchmarks?|benches)/|^/t/"
        r"|/(?:test_[^/]+|conftest\.py|tests?\.\w{1,4})$|[._-](?:test|spec)s?\.\w{1,6}$|\.snap$")),
    ("example", re.compile(r"/(?:examples?|samples?|demos?|playground)/")),
    ("build", re.compile(
        r"/(?:(?:gnu)?makefile(?:\.\w{1,8})?|cmakelists\.txt|meson\.build|configure(?:\.ac)?"
        r"|setup\.(?:py|cfg)|pyproject\.toml|manifest\.in|package\.json|cargo\.toml|pom\.xml"
        r"|build\.(?:xml|sbt|rs|sh)|build|workspace|rakefile|justfile|gradlew|mvnw|project\.clj"
        r"|composer\.json|dockerfile[^/]{0,60}|(?:webpack|rollup|vite)\.config\.\w{1,4})$"
        r"|\.(?:cmake|mk|gradle|gradle\.kts|bazel|bzl|gemspec|csproj|vcxproj|sln|m4|dockerfile)$"
        r"|^/(?:cmake|make|gradle|docker|packaging|debian)/")),
    ("docs", re.compile(
        r"/(?:docs?|documentation|man|tutorials?)/|^/(?:website|\.changeset)/"
        r"|\.(?:md|mdx|markdown|rst|adoc|asciidoc|rdoc|pod|texi|rd)$"
        r"|/(?:readme|licen[cs]e|copying|notice|authors|contributors|change(?:s|log)|news"
        r"|disclaimer)(?:\.txt)?$")),
    ("config", re.compile(
        r"/\.[^/]+$|\.(?:ya?ml|toml|ini|cfg|conf|properties)$|/codeowners$|^/\.[^/]+/"
        r"|/[jt]sconfig[^/]{0,40}\.json$|\.config\.\w{1,4}$")),
]  # fmt: skip
# Java and C# name a test by a capital, which the lower-cased path no longer shows.
_TEST_CLASS = re.compile(r"[a-z0-9](?:Tests?|Suite|IT)\.(?:java|kt|scala|cs|php|swift)$")
_NOT_CODE = {"CSV", "Diff", "JSON", "XML"}

# Extensions that `identify` lacks or gives several languages, or that Pygments names oddly.
_LANGUAGES = {"h": "C/C++", "cuh": "CUDA", "ipynb": "Jupyter", "bat": "Batch", "r": "R"}
_LEXER_NAMES = {"C/C++": "c++", "Jupyter": "json"}


class Classifier:
    """Names files by the settings' globs first, then by convention."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.describe = cache(self._describe)

    def classify(self, file: FileChange) -> None:
        file.area, file.role, file.language = self.describe(file.path, file.is_gitlink)

    def _describe(self, path: str, gitlink: bool) -> tuple[str | None, Role, str | None]:
        config = self._config
        area = next((name for name, globs in config.areas.items() if globs.matches(path)), None)
        role = next((name for name, globs in config.roles.items() if globs.matches(path)), None)
        if gitlink:
            return area or path, role or "dependency", None
        named = (name for name, globs in config.languages.items() if globs.matches(path))
        language = next(named, None) or _language(path.rpartition("/")[2])
        return area or self._area(path), role or _role(path, language), language

    def _area(self, path: str) -> str | None:
        *folders, _ = path.split("/", 2)
        if not folders:
            return ROOT_AREA
        if folders[0] == "...":  # a diffstat cut the beginning off
            return None
        return "/".join(folders if folders[0] in self._config.containers else folders[:1])


def lexer_name(language: str) -> str | None:
    """The Pygments alias for a file's `language`."""
    return _LEXER_NAMES.get(language) or _lexers()[1].get(language.lower())


def _role(path: str, language: str | None) -> Role:
    lowered = "/" + path[-1024:].lower()
    for role, pattern in _ROLES:
        if pattern.search(lowered) or (role == "test" and _TEST_CLASS.search(path)):
            return role
    return "source" if language and language not in _NOT_CODE else "other"


def _language(name: str) -> str | None:
    extension = name.rpartition(".")[2].lower() if "." in name else ""
    if name not in NAMES and extension in _LANGUAGES:
        return _LANGUAGES[extension]
    tags = NAMES.get(name) or EXTENSIONS.get(extension) or NAMES.get(name.partition(".")[0], set())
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
