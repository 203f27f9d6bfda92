"""Where one project uses the names of another.

Each language's reader turns a file into qualified names by way of its imports, and one matcher
compares those with the names that changed.
"""

from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, splitext

from commitlens.markup import listing
from commitlens.model import ApiChange, Use
from commitlens.semantics.uses import c, go, java, python, rust, typescript
from commitlens.semantics.uses.matching import Matcher
from commitlens.semantics.uses.python_reach import unreached_modules
from commitlens.semantics.uses.references import Files, Projects, Reader, UnreadableError, Warn

__all__ = ["Files", "Projects", "find_uses", "out_of_reach"]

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


def out_of_reach(projects: Projects) -> set[str]:
    """Return the other project's files that cannot define a name that we use.

    Those are the files of a language that we do not have, the headers that we do not include, and
    the Python modules that nothing we write leads to.
    """
    ours = {None, *map(_language, projects.ours.tree)}
    headers = c.CReader(projects, []).included_anywhere()

    def is_reached(path: str) -> bool:
        language = _MANIFESTS.get(basename(path)) or _language(path)
        return path in headers if language is c.CReader else language in ours

    paths = {*projects.old.tree, *projects.new.tree}
    return {path for path in paths if not is_reached(path)} | unreached_modules(projects)


def _language(path: str) -> type[Reader] | None:
    return _READERS.get(splitext(path)[1])
