"""`javac` and `javap`, with the rules of chapter 13 applied to what the class files declare.

It builds the library's largest source folder, with the jars in CLASSPATH. It sees erased types
only, so it does not look at type arguments, `throws` or variadic calls.
"""

import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange

_QUICK = ("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC")
_built: set[str] = set()  # the source folders, relative to the library


class _Class(NamedTuple):
    words: set[str]
    bases: list[str]
    #: The modifiers of each member, by its name and descriptor.
    members: dict[tuple[str, str], set[str]]


_platform: dict[str, _Class] = {}
#: By the hash of the sources, as a release is the new side once and the old side once.
_classes: dict[int, dict[str, _Class]] = {}


def breaks(old: Path, new: Path) -> list[str]:
    _built.clear()
    (before, public), (after, still) = _build(old), _build(new)
    found = [_dotted(name) for name in public - still]
    for name in public & still:
        found += _broken(name, before, after, public)
    return found


def covers(change: ApiChange) -> bool:
    return change.path.startswith(tuple(_built)) and not change.path.endswith("module-info.java")


def _dotted(name: str) -> str:
    return name.rpartition(".")[2].replace("$", ".")


def _broken(
    name: str, before: dict[str, _Class], after: dict[str, _Class], public: set[str]
) -> Iterator[str]:
    """Yield the class if it breaks, and each member that does under the class that declares it."""
    old, new = before[name], after[name]
    had, has = _lineage(name, before), _lineage(name, after)
    lost = [base for base in had if base not in has and (base in public or base in _platform)]
    is_open = _is_open(old)
    if lost or (is_open and not _is_open(new)) or "interface" in old.words ^ new.words:
        yield _dotted(name)
    was, now = _members(had), _members(has)
    for key, (words, owner) in was.items():
        if "public" not in words and not (is_open and "protected" in words):
            continue
        current = now.get(key, (set[str](), ""))[0]
        gained, is_method = current - words, key[1].startswith("(")
        is_abstract = "abstract" in old.words
        if key[0] == "<init>" and "public" in words and "abstract" in new.words - old.words:
            yield _dotted(name)
        elif owner not in lost and (
            not current & {"public", "protected"}
            or ("protected" in gained and not (key[0] == "<init>" and is_abstract))
            or "static" in words ^ current
            or ("final" in gained and (not is_method or (is_open and "static" not in words)))
            or ("abstract" in gained and is_open)
        ):
            shown = owner if owner in public else name
            member = _dotted(name).rpartition(".")[2] if key[0] == "<init>" else key[0]
            yield f"{_dotted(shown)}.{member}"
    if is_open and old.words & {"abstract", "interface"}:
        for key, (words, owner) in now.items():
            if "abstract" in words and key not in was:
                yield f"{_dotted(owner if owner in public else name)}.{key[0]}"


def _is_open(own: _Class) -> bool:
    constructors = (words for (name, _), words in own.members.items() if name == "<init>")
    is_callable = any(words & {"public", "protected"} for words in constructors)
    return "interface" in own.words or (is_callable and "final" not in own.words)


def _lineage(name: str, classes: dict[str, _Class]) -> dict[str, _Class]:
    """Return a class and its base types, the classes before the interfaces."""
    names, found = [name], {}
    for each in names:
        if each not in classes and each not in _platform:
            _platform.update(_javap([each]))
        if own := classes.get(each) or _platform.get(each):
            found[each] = own
            names += [base for base in (*own.bases, "java.lang.Object") if base not in names]
    rank = {
        each: ("interface" in own.words, each == "java.lang.Object") for each, own in found.items()
    }
    return {each: found[each] for each in sorted(found, key=lambda n: (n != name, rank[n]))}


def _members(lineage: dict[str, _Class]) -> dict[tuple[str, str], tuple[set[str], str]]:
    found: dict[tuple[str, str], tuple[set[str], str]] = {}
    for at, (name, own) in enumerate(lineage.items()):
        for key, words in own.members.items():
            if not at or (key[0] != "<init>" and words & {"public", "protected"}):
                found.setdefault(key, (words, name))
    return found


def _build(folder: Path) -> tuple[dict[str, _Class], set[str]]:
    """Return a library's classes, and the names of those that its users can reach."""
    sources = [p.relative_to(folder).as_posix() for p in folder.rglob("*.java")]
    roots = Counter(m[0] for p in sources if (m := re.match(r"(.*/)?src/(main/)?java/", p)))
    root = roots.most_common(1)[0][0] if roots else ""
    sources = [p for p in sources if p.startswith(root) and "/test/" not in p]
    _built.add(root)
    texts = [(folder / path).read_text("utf-8", "replace") for path in sorted(sources)]
    if (key := hash(tuple(texts))) not in _classes:
        _classes[key] = _compile(folder, sources, texts)
    classes = _classes[key]
    descriptors = (folder / root).parent.rglob("module-info.java") if root else ()
    exports = {n for p in descriptors for n in re.findall(r"exports ([\w.]+);", p.read_text())}

    def is_public(name: str) -> bool:
        package, outer = name.rpartition(".")[0], name.rpartition("$")[0]
        is_exported = package in exports if exports else "internal" not in package.split(".")
        is_reached = is_public(outer) if outer in classes else is_exported
        return is_reached and "public" in classes[name].words

    return classes, set(filter(is_public, classes))


def _compile(folder: Path, sources: list[str], texts: list[str]) -> dict[str, _Class]:
    output = "classes-for-javap"
    encoding = "ISO-8859-1" if any("\ufffd" in text for text in texts) else "UTF-8"
    command = ["javac", *_QUICK, "-nowarn", "-proc:none", "-encoding", encoding, "-d", output]
    command += [path for path in sources if not path.endswith("module-info.java")]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise CannotJudgeError(done.stderr.partition("\n")[0][-100:])
    return _javap([str(path) for path in (folder / output).rglob("*.class")])


def _javap(names: list[str]) -> dict[str, _Class]:
    listing = subprocess.run(
        ["javap", *_QUICK, "-s", *names], capture_output=True, text=True
    ).stdout
    count = 1
    while count:
        listing, count = re.subn(r"<[^<>\n]*>", "", listing)
    classes = {}
    for words, name, bases, body in re.findall(
        r"(?m)^([a-z ]*(?:class|interface)) (\S+)(.*)\{\n((?:  .*\n|\n)*)", listing
    ):
        members = {}
        for line, descriptor in re.findall(r"  (.*);\n +descriptor: (.*)", body):
            *modifiers, member = line.partition("(")[0].split()
            members["<init>" if member == name else member, descriptor] = set(modifiers)
        named = [b for b in re.findall(r"[\w.$]+", bases) if b not in ("extends", "implements")]
        classes[name] = _Class(set(words.split()), named, members)
    return classes
