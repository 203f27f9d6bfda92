"""The functions, methods, classes and types that a diff adds, removes, modifies or moves."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import NamedTuple, TypeVar

from commitlens.diff.rawhunk import RawHunk, split_hunks
from commitlens.git.trees import Blobs
from commitlens.model import Definition, FileChange
from commitlens.semantics.grammars import GRAMMARS, Grammar, read_sides
from commitlens.semantics.outline import Outline, Span
from commitlens.semantics.tokens import same, signature, span_tokens

_SKIPPED_ROLES = ("docs", "dependency", "generated", "other")
_WITHOUT_DEFINITIONS = {
    "CSS", "CSV", "Diff", "Docker", "HTML", "INI", "JSON", "Jupyter", "Makefile", "Markdown",
    "Properties", "reStructuredText", "TOML", "XML", "YAML",
}  # fmt: skip
#: Bytes of source from which a second process saves more than it costs to start.
WORKER_BYTES = 2 << 20
#: About how much source is held in memory for it. The rest is read a file at a time.
_MAX_WORKER_BYTES = 128 << 20


class _Found(NamedTuple):
    path: str
    definition: Definition
    #: If it was parsed, and added or removed: its text without layout, to match a move by.
    words: bytes | None = None


_Job = tuple[FileChange, tuple[bytes, bytes] | None]


def definitions_by_path(
    files: Iterable[FileChange], blobs: Blobs | None
) -> dict[str, list[Definition]]:
    """Return the changed definitions of each file, leaving out files where they are unknown.

    One that went unchanged to another file is "moved" in both. Where it arrived, its `old_name`
    is `PATH:NAME`; where it left, it has an `old_signature` and no `signature`.
    """
    with reading_definitions(files, blobs) as result:
        return result()


@contextmanager
def reading_definitions(
    files: Iterable[FileChange], blobs: Blobs | None
) -> Iterator[Callable[[], dict[str, list[Definition]]]]:
    """Give a call that returns `definitions_by_path`. A large diff is parsed in the meantime."""
    files = list(filter(_has_definitions, files))
    unread = ((file, _sources(file, blobs)) for file in files)
    jobs, size = [], 0
    while size < _MAX_WORKER_BYTES and (job := next(unread, None)):
        jobs.append(job)
        size += sum(map(len, job[1] or ()))
    if size < WORKER_BYTES:
        yield lambda: _with_moves(files, map(_read, jobs))
        return
    from commitlens.semantics.worker import mapping

    with mapping(_read, jobs) as results:
        yield lambda: _with_moves(files, [*results(), *map(_read, unread)])


def _has_definitions(file: FileChange) -> bool:
    if file.binary or file.role in _SKIPPED_ROLES or file.is_combined:
        return False
    return bool(file.language) and file.language not in _WITHOUT_DEFINITIONS


def _sources(file: FileChange, blobs: Blobs | None) -> tuple[bytes, bytes] | None:
    """Return the file before and after, if it is to be parsed."""
    is_edited = file.old_blob != file.new_blob
    return read_sides(file, blobs) if is_edited and file.language in GRAMMARS else None


def _with_moves(
    files: list[FileChange], results: Iterable[list[_Found] | None]
) -> dict[str, list[Definition]]:
    """Return each file's definitions by its path, with those marked that moved between files."""
    found = {f.path: each for f, each in zip(files, results, strict=True) if each is not None}
    movable = [entry for entries in found.values() for entry in entries if entry.words]
    removed = [entry for entry in movable if entry.definition.change == "removed"]
    added = [entry for entry in movable if entry.definition.change == "added"]
    for was, now in pair_off(removed, added, lambda entry: (entry.definition.name, entry.words)):
        was.definition.change = now.definition.change = "moved"
        now.definition.old_name = f"{was.path}:{was.definition.name}"
    return {path: [entry.definition for entry in entries] for path, entries in found.items()}


def _read(job: _Job) -> list[_Found] | None:
    """Return a file's changed definitions, guessed from its patch where it cannot be parsed."""
    file, sides = job
    if file.old_blob and file.old_blob == file.new_blob:
        return []
    grammar = GRAMMARS.get(file.language or "")
    if not grammar or not sides:
        return _guess(file, split_hunks(file.patch)) or None
    old, new = (Outline(side, grammar) for side in sides)
    found = _compare(file.path, old, new)
    if old.errors or new.errors:
        hunks = split_hunks(file.patch)
        unread = _in_errors(hunks, old, "-") | _in_errors(hunks, new, "+")
        if unread or not hunks:
            # An error may hide a definition on one side only, which would seem added or removed.
            for entry in found:
                entry.definition.guessed |= entry.words is not None
            known = {entry.definition.name.rpartition(".")[2] for entry in found}
            guesses = _guess(file, [hunks[index] for index in sorted(unread)])
            found += [g for g in guesses if g.definition.name.rpartition(".")[2] not in known]
            return found or None
    return found


def _guess(file: FileChange, hunks: list[RawHunk]) -> list[_Found]:
    from commitlens.semantics.hunk_names import guess_definitions

    return [_Found(file.path, definition) for definition in guess_definitions(hunks)]


def _in_errors(hunks: list[RawHunk], outline: Outline, marker: str) -> set[int]:
    """Return the indexes of the hunks that change, on one side, a line that did not parse."""
    broken = bytearray(len(outline.source))
    for start, end in outline.errors:
        broken[start:end] = b"\1" * (end - start)
    starts = [0, *accumulate(len(line) + 1 for line in outline.source.split(b"\n"))]
    found = set()
    for index, hunk in enumerate(hunks):
        side = (line for line in hunk.lines if line[:1] in (" ", marker))
        for row, line in enumerate(side, hunk.old_before if marker == "-" else hunk.new_before):
            changed = line[0] == marker and row + 1 < len(starts)
            if changed and 1 in broken[starts[row] : starts[row + 1]]:
                found.add(index)
    return found


def _compare(path: str, old: Outline, new: Outline) -> list[_Found]:
    """Return the changes in the order of the new version, then what was removed."""
    grammar = new.grammar
    earlier, reordered = pair_spans(old.spans, new.spans)
    found = []
    for span in new.spans:
        if not (was := earlier.get(span)):
            found.append(_added_or_removed(path, span, grammar, added=True))
            continue
        # A method is not moved by its class's new name, nor by a split of its `impl`.
        same_scope = was.parent is (span.parent and earlier.get(span.parent))
        moved = span in reordered or not (same_scope or was.name == span.name)
        if definition := _changed(was, span, grammar, moved):
            found.append(_Found(path, definition))
    kept = set(earlier.values())
    return found + [
        _added_or_removed(path, s, grammar, added=False) for s in old.spans if s not in kept
    ]


def _added_or_removed(path: str, span: Span, grammar: Grammar, *, added: bool) -> _Found:
    definition = Definition(span.name, span.kind, "added", guessed=span.doubtful)
    if added:
        definition.signature = signature(span, grammar)
    else:
        definition.change, definition.old_signature = "removed", signature(span, grammar)
    return _Found(path, definition, b" ".join(span.own_text.split()))


def _changed(was: Span, span: Span, grammar: Grammar, moved: bool) -> Definition | None:
    edited = was.own_text != span.own_text
    if not (edited or moved or was.short != span.short):
        return None
    definition = Definition(span.name, span.kind, "modified", signature=signature(span, grammar))
    definition.guessed = was.doubtful or span.doubtful
    same_code = not edited or same(span_tokens(was, grammar), span_tokens(span, grammar))
    if was.short != span.short:
        definition.change = "renamed"
    elif moved and (same_code or was.name != span.name):
        definition.change = "moved"
    else:
        definition.cosmetic = same_code
    if was.name != span.name:
        definition.old_name = was.name
    before = signature(was, grammar)
    if not same_code and before.replace(" ", "") != (definition.signature or "").replace(" ", ""):
        definition.old_signature = before
    return definition


T = TypeVar("T")

#: The share of its words that a renamed definition must keep.
_SIMILAR = 0.8
#: With fewer words than this it must keep them all, and with fewer than `_STUB` it is no rename.
_SHORT, _STUB = 20, 4
#: Like git's rename limit: with more candidate pairs in one scope, none is tried.
_MAX_CANDIDATES = 10_000


def pair_off(old: list[T], new: list[T], key: Callable[[T], Hashable]) -> list[tuple[T, T]]:
    """Take the items with equal keys out of both lists, and return them as pairs in order."""
    if not (old and new):
        return []
    waiting: dict[Hashable, deque[T]] = defaultdict(deque)
    for item in old:
        waiting[key(item)].append(item)
    pairs = [(queue.popleft(), item) for item in new if (queue := waiting.get(key(item)))]
    _remove(old, new, pairs)
    return pairs


def _remove(old: list[T], new: list[T], pairs: list[tuple[T, T]]) -> None:
    taken = {id(item) for pair in pairs for item in pair}
    old[:] = [item for item in old if id(item) not in taken]
    new[:] = [item for item in new if id(item) not in taken]


def _head(span: Span) -> bytes:
    return b"".join(span.source[slice(*span.head)].split())


# From the strictest to the loosest, so that overloads find their own counterparts.
_KEYS: tuple[Callable[[Span], Hashable], ...] = (
    lambda span: (span.short, span.whole_text),
    lambda span: (span.short, _head(span)),
    lambda span: (span.short, span.kind),
    lambda span: span.short,
)


def pair_spans(old: list[Span], new: list[Span]) -> tuple[dict[Span, Span], set[Span]]:
    """Return each new definition's old one, and the new ones that changed place in their scope."""
    earlier: dict[Span, Span] = {}
    reordered: set[Span] = set()
    scopes = [([s for s in old if not s.parent], [s for s in new if not s.parent])]
    while scopes:
        before, after = map(list, scopes.pop())
        pairs = [pair for key in _KEYS for pair in pair_off(before, after, key)]
        pairs += _renames(before, after)
        reordered.update(_out_of_order(pairs))
        for was, span in pairs:
            earlier[span] = was
            scopes.append((was.children, span.children))
    # What is left may have gone to another scope, such as a base class or another `impl`.
    kept = set(earlier.values())
    before, after = [s for s in old if s not in kept], [s for s in new if s not in earlier]
    pairs = pair_off(before, after, lambda span: (span.name, _head(span)))
    pairs += pair_off(before, after, lambda span: span.name)
    pairs += [
        pair
        for pair in pair_off(before, after, lambda s: (s.short, *s.whole_text.split()))
        if _words(pair[1]).total() >= _STUB
    ]
    return earlier | {span: was for was, span in pairs}, reordered


def _words(span: Span) -> Counter[bytes]:
    words = Counter(re.findall(rb"\w+", span.whole_text))
    for part in re.findall(rb"\w+", span.short.encode()):
        del words[part]
    return words


def _renames(old: list[Span], new: list[Span]) -> list[tuple[Span, Span]]:
    if not 0 < len(old) * len(new) <= _MAX_CANDIDATES:
        return []
    words = {span: _words(span) for span in (*old, *new)}
    sizes = {span: counts.total() for span, counts in words.items()}
    scored = []
    for was in old:
        for span in new:
            small, large = sorted((sizes[was], sizes[span]))
            needed = large * (_SIMILAR if small >= _SHORT else 1)
            if was.kind == span.kind and small >= max(needed, _STUB):
                shared = (words[was] & words[span]).total()
                if shared >= needed:
                    scored.append((shared / large, was, span))
    pairs, taken = [], set[Span]()
    for _, was, span in sorted(scored, key=lambda entry: -entry[0]):
        if taken.isdisjoint((was, span)):
            taken.update((was, span))
            pairs.append((was, span))
    return pairs


def _out_of_order(pairs: list[tuple[Span, Span]]) -> Iterator[Span]:
    """Yield the new definitions outside the longest runs that kept their order."""
    before = [span for _, span in sorted(pairs, key=lambda pair: pair[0].start)]
    after = sorted(before, key=lambda span: span.start)
    if before != after:
        from difflib import SequenceMatcher

        for tag, _, _, start, end in SequenceMatcher(None, before, after, False).get_opcodes():
            if tag != "equal":
                yield from after[start:end]
