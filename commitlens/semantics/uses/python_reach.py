"""Tell, without parsing, which modules of a Python project our code cannot lead to."""

from collections import defaultdict
from collections.abc import Iterator

from commitlens.regex import lazy_regex
from commitlens.semantics.uses.python_modules import SUFFIXES, Modules
from commitlens.semantics.uses.references import Name, Projects

_IMPORT = lazy_regex(
    r"(?:\n|;|: )[ \t]*+(?:from[ \t]++(\.*+)([\w.]*+)[ \t]++)?import\b[ \t]*+"
    r"(?:\(((?:[^)#]++|#.*+)*+)|((?:[^\n\\#;]++|\\\r?\n)*+))"
)
_ITEM = lazy_regex(r"#.*+|([\w.]++|\*)(?:\s++as\s++(\w++))?")
#: Base classes, and what is assigned at the top of a module.
_PASSING = lazy_regex(r"\n(?: *+class \w++\([^)]{0,2000}+|\w++ *+= *+[\w.]++)")
_WORD = lazy_regex(r"\w++")


def imports(text: str, package: Name = ()) -> Iterator[tuple[Name, str]]:
    """Yield each name that `text` seems to import, with the word that it binds."""
    for dots, module, listed, plain in _IMPORT.findall(f"\n{text}"):
        base = package[: max(len(package) - len(dots) + 1, 0)] if dots else ()
        base += tuple(module.split(".")) if module else ()
        for name, alias in _ITEM.findall(listed or plain):
            if name:
                yield (*base, *name.split(".")), alias or name


def imported_words(text: str) -> set[str]:
    """Return the words of the names that `text` seems to import."""
    return {word for name, _ in imports(text) for word in name}


def unreached_modules(projects: Projects) -> set[str]:
    """Return the files in the other project's packages that cannot define a name that we write.

    A module is reached if we write each part of its name, or a reached one takes names from it.
    """
    sides = [(files, Modules(files)) for files in (projects.old, projects.new)]
    known = {name for _, modules in sides for name in modules.paths}
    children = defaultdict(list)
    for name in known:
        children[name[:-1]].append(name)
    roots = {name[0] for name in known if len(name) > 1}
    words: dict[str, set[str]] = defaultdict(set)
    for path in (path for path in projects.ours.tree if path.endswith(SUFFIXES)):
        text = projects.ours.text(path)
        for root in roots & imported_words(text):
            words[root].update(_WORD.findall(text))
    waiting = [name for name in known if name[0] in words and words[name[0]].issuperset(name)]
    reached = set(waiting)
    while waiting:
        module = waiting.pop()
        found = {module[:length] for length in range(1, len(module))}
        found.update(name for name in children[module] if name[-1] in words[module[0]])
        for files, modules in sides:
            if source := modules.paths.get(module):
                text = files.text(source)
                passed_on = " ".join(_PASSING.findall(text))
                for name, word in imports(text, modules.package_of(source)):
                    if name not in known:
                        found.add(name[:-1])
                    elif word in words[module[0]] or f"{word}." in passed_on:
                        found.add(name)
        waiting += found & known - reached
        reached |= found & known
    return {
        path
        for files, modules in sides
        for path in files.tree
        if path.endswith(SUFFIXES)
        if (name := modules.name_of(path))[0] in roots and name not in reached
    }
