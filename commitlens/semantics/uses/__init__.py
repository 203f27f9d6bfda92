"""Where one project uses the names of another.

Each language's reader turns a file into qualified names by way of its imports, and one matcher
compares those with the names that changed.
"""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, splitext

from commitlens.markup import listing
from commitlens.model import ApiChange, FileChange, Use
from commitlens.semantics.uses import c, go, java, python, rust, typescript
from commitlens.semantics.uses.matching import Matcher
from commitlens.semantics.uses.references import Files, Projects, Reader, UnreadableError, Warn

__all__ = ["Files", "Projects", "find_uses", "within_reach"]

_SUFFIXES: dict[type[Reader], tuple[str, ...]] = {
    python.PythonReader: python.SUFFIXES,
    c.CReader: c.SUFFIXES,
    go.GoReader: (".go",),
    rust.RustReader: (".rs",),
    java.JavaReader: (".java",),
    typescript.TypeScriptReader: typescript.SUFFIXES,
}
_MANIFESTS: dict[str, type[Reader]] = {
    "go.mod": go.GoReader,
    "Cargo.toml": rust.RustReader,
    "package.json": typescript.TypeScriptReader,
}
_READERS = {suffix: reader for reader, suffixes in _SUFFIXES.items() for suffix in suffixes}


def find_uses(changes: Sequence[ApiChange], projects: Projects, warn: Warn) -> list[list[Use]]:
    """Return, for each of `changes`, where our project uses that name; certain uses first.

    A file of ours that may use one and cannot be read is told to `warn`.
    """
    numbers = defaultdict(list)
    for number, change in enumerate(changes):
        if language := _language(change.path):
            numbers[language].append(number)
    matchers = {}
    for language, own in numbers.items():
        reader = language(projects, [changes[number] for number in own])
        matchers[language] = reader, Matcher(reader)
    places: list[dict[tuple[str, int], bool]] = [{} for _ in changes]
    lacking = []
    for path in sorted(projects.ours.tree):
        if not (language := _language(path)) or language not in matchers:
            continue
        if (content := projects.ours.content(path)) is None:
            lacking.append(path)
            continue
        reader, matcher = matchers[language]
        try:
            for at, line, certain in matcher.matches(path, reader.references(path, content)):
                found = places[numbers[language][at]]
                found[path, line] = certain or found.get((path, line), False)
        except (UnreadableError, RecursionError):
            warn(f"could not look for uses in {path}: it does not parse")
    if lacking:
        warn(f"could not look for uses in {listing(lacking, 3)}: the content is not at hand")
    uses = [[Use(*place, certain) for place, certain in found.items()] for found in places]
    return [sorted(each, key=lambda use: (not use.certain, use.path, use.line)) for each in uses]


def within_reach(files: Sequence[FileChange], projects: Projects) -> set[str]:
    """Return the paths of `files`, without sources that our code cannot lead to.

    Those are the files in a language that we do not have, and headers that we do not include.
    """
    ours = set(map(_language, projects.ours.tree))
    headers = c.CReader(projects, []).included_anywhere()

    def is_reached(path: str) -> bool:
        language = _MANIFESTS.get(basename(path)) or _language(path)
        return path in headers if language is c.CReader else not language or language in ours

    return {f.path for f in files if is_reached(f.path) or is_reached(f.old_path or f.path)}


def _language(path: str) -> type[Reader] | None:
    return _READERS.get(splitext(path)[1])
