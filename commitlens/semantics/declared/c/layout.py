"""Tell which of a project's headers are public."""

import posixpath
import re
from functools import cached_property

from commitlens.regex import lazy_regex
from commitlens.semantics.declared.declarations import Sources

_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh")
_FOREIGN = lazy_regex(
    r"(?i)(?:^|/)(?:tests?|testing|examples?|samples?|bench\w*+|fuzz\w*+|docs?|tools|apps"
    r"|third[-_]?party|3rd[-_]?party|vendor|deps|extern|external)/"
)
_PRIVATE = lazy_regex(r"(?i)(?:^|[/_-])(?:details?|internal|private|priv|impl)[/_.-]|_p\.h")
_BUILD_FILES = ("CMakeLists.txt", "Makefile", "Makefile.am", "Makefile.in", "meson.build")
_INSTALL = lazy_regex(
    r"(?i)\binstall(?:_headers)? ?\([^)]{0,4000}+|PUBLIC_HEADERS?\b[^)]{0,4000}+"
    r"|include_HEADERS.*+|\t.{0,20}\b(?:install|cp)\b.*+"
)
_INCLUDE = lazy_regex(r'(?m)^[ \t]*+#[ \t]*+include[ \t]*+["<]([^">\n]++)')
#: A project with more headers than this, and no sign of which it installs, is taken for a program.
_FEW = 3


def is_outside_include(path: str) -> bool:
    return "/include/" not in f"/{path}"


def needs_layout(path: str) -> bool:
    """Whether a header may be private for where it lies."""
    return is_outside_include(path) or "/src/" in _root(path) or _is_foreign(path)


def _is_foreign(path: str) -> bool:
    """Whether a header is no part of the library. Folders below `include` only spell its name."""
    return bool(_FOREIGN.search(path if is_outside_include(path) else _root(path)))


def _root(path: str) -> str:
    """Return the folder that has a header's `include` folder, between slashes."""
    return f"/{path}".partition("/include/")[0] + "/"


class Layout:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        headers = sorted(p for p in sources.tree if p.endswith(_HEADERS) and not _is_foreign(p))
        included = [path for path in headers if not is_outside_include(path)]
        self._roots = roots = tuple(set(map(_root, included)))
        inner = tuple(f"{root}src/" for root in roots)
        self._included = {path for path in included if not f"/{path}".startswith(inner)}
        #: The headers that have no `include` folder beside or above them.
        self._loose = [path for path in headers if not f"/{path}".startswith(roots)]
        #: Those that users may reach, if only through another.
        self.headers = self._included.union(self._loose)

    def is_public(self, path: str) -> bool:
        if path in self._included:
            return not _PRIVATE.search(f"/{path}".partition("/include/")[2])
        return path in self._offered and not _PRIVATE.search(path)

    def is_secondary(self, path: str) -> bool:
        """Whether a header is in a further `include` folder, of a part with no build of its own."""
        root = _root(path)
        has_build = f"{root[1:]}CMakeLists.txt" in self._sources.tree
        return path in self._included and root != "/" and "/" in self._roots and not has_build

    @cached_property
    def _offered(self) -> set[str]:
        """The headers outside `include` that are installed, or else those of a small library."""
        folders = {"", *(path.partition("/")[0] for path in self._loose if "/" in path)}
        builds = (posixpath.join(folder, name) for folder in folders for name in _BUILD_FILES)
        rules = " ".join(
            rule
            for path in builds
            for rule in _INSTALL.findall(self._sources.text(path).replace("\\\n", " "))
        )
        words = set(re.findall(r"[\w.+-]+", rules))
        if named := [path for path in self._loose if posixpath.basename(path) in words]:
            return self._with_included(named)
        top = [path for path in self._loose if "/" not in path]
        if re.search(r"(?i)include_?dir|/include\b|DESTINATION include|_HEADER", rules):
            return set(top or self._loose)
        small = top or [p for p in self._loose if posixpath.dirname(p) in ("src", "lib", "source")]
        tree = self._sources.tree
        is_program = any(f"{at}main.{c}" in tree for at in ("", "src/") for c in ("c", "cc", "cpp"))
        is_other = any(name in tree for name in ("pyproject.toml", "setup.py", "go.mod"))
        has_sources = any(path.endswith((".c", ".cc", ".cpp")) and "/" not in path for path in tree)
        is_library = len(small) <= _FEW or (top and not has_sources)
        return set(small) if is_library and not is_program and not is_other else set()

    def _with_included(self, paths: list[str]) -> set[str]:
        found = set(paths)
        while paths:
            for name in _INCLUDE.findall(self._sources.text(paths.pop())):
                more = {path for path in self._loose if f"/{path}".endswith(f"/{name}")} - found
                found |= more
                paths += more
        return found
