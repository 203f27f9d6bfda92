"""Match the references of a file with the changed names, in any language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from commitlens.semantics.uses.references import Name, Reader, Reference

_CONSTRUCTORS = ("__init__", "__new__", "constructor", "<init>")
#: A change's place in the reader's list, a line, and whether the use is certain.
Match = tuple[int, int, bool]


class Matcher:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._named: dict[Name, list[int]] = defaultdict(list)
        self._constructors: dict[Name, list[int]] = defaultdict(list)
        self._members: dict[str, list[tuple[Name, int]]] = defaultdict(list)
        for number, change in enumerate(reader.changes):
            parts = change.name.split(".")
            is_member = len(parts) > 1
            is_repeated = is_member and change.module is not None and parts[-1] == parts[-2]
            for name in reader.names(change):
                if is_member and change.change == "added":  # it concerns those who implement it
                    self._named[name[:-1]].append(number)
                    continue
                self._named[name].append(number)
                if is_member and (is_repeated or name[-1] in _CONSTRUCTORS):
                    self._constructors[name[:-1]].append(number)
                elif is_member and (change.module is not None or name[-2][:1].isupper()):
                    self._members[name[-1]].append((name[:-1], number))

    def matches(self, path: str, references: Sequence[Reference]) -> Iterator[Match]:
        """Yield each use among the references of the file at `path`."""
        mentioned: set[Name] = set()
        for reference in (each for each in references if each.name[0]):
            for length in range(1, len(reference.name) + 1):
                is_whole = length == len(reference.name)
                for name, is_sure in self._reader.spellings(reference.name[:length]):
                    mentioned.add(name)
                    numbers = self._named.get(name, [])
                    if is_whole and reference.call:
                        numbers = numbers + self._constructors.get(name, [])
                    for number in numbers:
                        verdict = self._judge(number, path, reference, length)
                        if verdict is not False:
                            certain = bool(verdict) and is_sure and reference.certain
                            yield number, reference.line, certain
        for reference in (each for each in references if not each.name[0]):
            for owner, number in self._members.get(reference.name[1], ()):
                if owner in mentioned and self._judge(number, path, reference, 2) is not False:
                    yield number, reference.line, False

    def _judge(self, number: int, path: str, reference: Reference, length: int) -> bool | None:
        """Return whether a change affects a reference that begins with its name; None if it may."""
        change = self._reader.changes[number]
        if (verdict := self._reader.confirm(change, path, reference, length)) is False:
            return False
        if change.parameter is not None or change.change == "overload-removed":
            if length < len(reference.name):
                return False
            affected = self._reader.judge_call(change, reference) if reference.call else None
            return affected and verdict
        return None if change.change in ("added", "base-removed") else verdict
