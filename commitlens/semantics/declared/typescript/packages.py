"""Find the source files behind package.json's entry points and behind imports."""

import json
import re
from collections.abc import Iterator
from posixpath import dirname, join, normpath
from typing import Any

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import MINIMUM, Declaration, Sources

MANIFEST = "package.json"
_MAIN = ("types", "typings", "source", "main", "module", "browser")
_GENERAL = ("types", "import", "require", "default")
_EXTENSION = lazy_regex(r"(?:\.d)?\.[cm]?[jt]sx?$")
_SOURCE = lazy_regex(r"(?:\.d)?\.[cm]?tsx?$")
_HIDDEN = lazy_regex(r"(?:^|/)(?:internal\b|_)")
_ROOTS = ("src", "source", "lib", "")


def read_manifest(source: bytes, path: str) -> list[Declaration]:
    """Return the fields of a package.json that bear on the API."""
    text = source.decode(errors="replace")
    fields = _fields(text)
    written = json.dumps([fields.get(key) for key in ("name", "private", "exports", *_MAIN)])
    found = [Declaration("", "entry points", path, is_public=False, rest=written)]
    engines = fields.get("engines")
    node = str(engines.get("node", "")) if isinstance(engines, dict) else ""
    versions = (re.findall(r"\d{1,9}", each)[:3] for each in node.split("||"))
    oldest = min((list(map(int, each)) for each in versions), default=[])
    while oldest[1:] and not oldest[-1]:
        oldest.pop()
    line = text.count("\n", 0, max(text.find('"engines"'), 0)) + 1
    return [
        *found,
        Declaration("node", MINIMUM, path, line, type=".".join(map(str, oldest or [0]))),
    ]


def _fields(text: str) -> dict[str, Any]:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """Yield the strings among the values of nested JSON, those for every platform first."""
    stack = [value]
    while stack:
        if isinstance(value := stack.pop(), str):
            yield value
        elif isinstance(value, dict):
            stack += [value[key] for key in sorted(value, key=lambda key: key not in _GENERAL)][
                ::-1
            ]
        elif isinstance(value, list):
            stack += reversed(value)


def is_hidden(path: str) -> bool:
    """Whether a path says that its file is not for users."""
    return bool(_HIDDEN.search(path))


class Packages:
    """The TypeScript files of one version, and the packages that hold them."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        paths = sorted(filter(_SOURCE.search, sources.tree), key=lambda path: ".d." not in path)
        #: By path without extension. Source wins over declarations, and a file over a folder.
        self._stems = {_SOURCE.sub("", path): path for path in paths}
        self._files = {
            dirname(stem): path
            for stem, path in self._stems.items()
            if stem.rpartition("/")[2] == "index"
        } | self._stems

    def folder_of(self, path: str) -> str | None:
        """Return the nearest folder above `path` that has a package.json."""
        while path:
            if join(path := dirname(path), MANIFEST) in self._sources.tree:
                return path
        return None

    def fields(self, folder: str) -> dict[str, Any]:
        return _fields(self._sources.text(join(folder, MANIFEST)))

    def entries(self, folder: str) -> dict[str, str | None] | None:
        """Return the source of each subpath that users import, or None where it is not found.

        An application has no entries. The result is None if no entry's source is found.
        """
        fields = self.fields(folder)
        exports = fields.get("exports")
        if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
            exports = {".": exports}
        main = [fields[key] for key in _MAIN if isinstance(fields.get(key), str)]
        named = {key: list(_strings(value)) for key, value in exports.items()}
        if named.get(".") or fields.get("exports") is None:
            named["."] = named.get(".", []) + main
        if not any(named.values()) and (fields.get("private") or fields.get("bin")):
            return {}
        found: dict[str, str | None] = {}
        for key, built in named.items():
            built = [each for each in built if not re.search(r"\.(?:json|s?css)$", each)]
            if "*" in key:
                found = self._matches(folder, key, built) | found
            elif built or (key == "." and fields.get("exports") is None):
                guesses = [*built, "index" if key == "." else key]
                found[key] = next(filter(None, (self._source(folder, g) for g in guesses)), None)
        for key in (key for key, built in named.items() if not built and key != "."):
            start, star, end = key.partition("*")
            blocked = re.escape(start) + ".*" * bool(star) + re.escape(end)
            found = {k: v for k, v in found.items() if named.get(k) or not re.fullmatch(blocked, k)}
        if any(found.values()):
            return found
        is_javascript = any(
            normpath(join(folder, each)) in self._sources.tree
            for each in named.get(".") or ["index.js"]
        )
        return {} if is_javascript else None

    def _candidates(self, folder: str, built: str) -> Iterator[str]:
        """Yield where the source of a file such as `dist/esm/tide.js` may be, likeliest first."""
        parts = normpath(_EXTENSION.sub("", built)).split("/")
        for start in range(len(parts)):
            yield from (_normal(join(folder, root, *parts[start:])) for root in _ROOTS)

    def _source(self, folder: str, built: str) -> str | None:
        return next(filter(None, map(self._files.get, self._candidates(folder, built))), None)

    def _matches(self, folder: str, key: str, built: list[str]) -> dict[str, str | None]:
        """Return the sources of the subpaths that a pattern such as `./*` exports."""
        for pattern in (stem for each in built for stem in self._candidates(folder, each)):
            start, star, end = pattern.partition("*")
            found: dict[str, str | None] = {
                key.replace("*", middle): path
                for stem, path in self._stems.items()
                if star and stem.startswith(start) and stem.endswith(end)
                if not is_hidden(middle := stem.removeprefix(start).removesuffix(end))
            }
            if found:
                return found
        return {}

    def imported(self, specifier: str, user: str) -> str | None:
        """Return the file that an import in the file `user` names; None if it lies outside."""
        if specifier.startswith("."):
            return self._files.get(_normal(join(dirname(user), _EXTENSION.sub("", specifier))))
        first, _, rest = specifier.partition("/")
        if first in ("@", "~", "#", "src"):  # the usual aliases in tsconfig.json
            folder, stem = self.folder_of(user) or "", _EXTENSION.sub("", rest)
            stems = (join(folder, root, stem) for root in _ROOTS)
            return next(filter(None, map(self._files.get, stems)), None)
        return None


def _normal(path: str) -> str:
    return "" if (path := normpath(path)) == "." else path
