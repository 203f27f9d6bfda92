"""Find the same change under another id, after a rebase, a cherry-pick or a squash.

`show`, the changelog, the gate and the audit all ask here. `git patch-id` will not do: it needs the
context lines, which archives damage and rebases change, and it ignores indentation.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import product
from typing import Literal, NamedTuple

from commitlens.diff.loose import changed_lines, same_person, squash_lines
from commitlens.git.changes import drop_patches, load, with_patches
from commitlens.git.clone import Clone
from commitlens.history.effect import in_same_places, lacks_part
from commitlens.messages.references import picked_ids
from commitlens.messages.titles import subject_key
from commitlens.model import Commit, Detail, FileChange, same_id
from commitlens.regex import lazy_regex

#: A change with fewer letters and digits than this is one that many commits could make.
TRIVIAL = 24
#: A copy is committed after its original was written, give or take a wrong clock.
CLOCK_SLACK = timedelta(days=2)
_Content = Literal["blobs", "lines", "within"]
_IN_WORDS = {
    "blobs": "blob ids",
    "lines": "changed lines",
    "within": "changed lines, as part of a larger commit",
}
#: With more commits than this on both sides of one set of paths, reading all beats pairing them.
_MAX_PAIRED = 32
_PATHSPEC_MAX = 40
_NO_WORD = lazy_regex(r"\W+")
_Fingerprint = tuple[str, str, str]


#: How much of a change a copy makes: the "same"; all of it, "within" a larger commit such as a
#: squash; all that applies, "adapted" to other code; or only a "part". None if we cannot tell.
Extent = Literal["same", "within", "adapted", "part"] | None


class Copy(NamedTuple):
    commit: Commit
    extent: Extent
    #: What the two have in common, in words.
    matched: list[str]


@dataclass(slots=True)
class _Lines:
    """A file's changed lines, without white space."""

    added: list[str]
    removed: list[str]

    @classmethod
    def of(cls, file: FileChange) -> "_Lines":
        return cls(*(_squashed(file, marker) for marker in "+-"))


def _squashed(file: FileChange, marker: str) -> list[str]:
    return squash_lines(changed_lines(file, marker))


def likeness(one: Commit, other: Commit, markers: str = "+-") -> float:
    """Return the share of the two commits' changed lines that both have, from 0 to 1.

    It goes by their letters and digits, in any file, so that a brace or a blank line is no sign.
    """
    ours, theirs = _weighed(one, markers), _weighed(other, markers)
    return 2 * (ours & theirs).total() / ((ours.total() + theirs.total()) or 1)


def _weighed(commit: Commit, markers: str) -> Counter[tuple[str, str]]:
    weights: Counter[tuple[str, str]] = Counter()
    for file, marker in product(commit.files or (), markers):
        for line in changed_lines(file, marker):
            word = _NO_WORD.sub("", line)
            weights[marker, word] += len(word)
    return weights


def _could_be_copy(original: Commit, other: Commit) -> bool:
    """Whether `other` can be a copy of `original`, going by ids and dates alone."""
    if other.is_merge or same_id(original.id or "?", other.id or ""):
        return False
    written, committed = original.author_date, other.commit_date
    late_enough = not (written and committed) or committed >= written - CLOCK_SLACK
    return late_enough or written == other.author_date


def first_paths(commits: Iterable[Commit]) -> set[str]:
    """Return one path of each commit, which any copy of it must touch."""
    return {commit.files[0].path for commit in commits if commit.files}


def touching(repo: Clone, paths: set[str], revisions: list[str], *options: str) -> list[Commit]:
    """Return the commits of `revisions` that may touch one of `paths`, with their own paths."""
    if not paths:
        return []
    pathspec = [f":(literal){path}" for path in paths]
    # A path with escaped bytes cannot be named, and a partial clone may lack the trees to look in.
    narrow = len(paths) <= _PATHSPEC_MAX and all(p.isprintable() and "\\" not in p for p in paths)
    limit = ["--full-history", "--", *pathspec] if narrow and not repo.lacks_trees else []
    candidates = repo.history.walk(revisions, "--no-merges", *options, *limit)
    load(repo, candidates, Detail.PATHS)
    return candidates


def find_copies(
    repo: Clone,
    originals: Sequence[Commit],
    candidates: Sequence[Commit],
    may_copy: Callable[[Commit, Commit], bool] = _could_be_copy,
    *,
    by_anyone: bool = False,
) -> dict[str | None, list[Copy]]:
    """Return each original's copies: those of `find_equal`, and then those that were edited.

    An edited copy is known by its cherry-pick note, or by its author, date and subject. Its effect
    on the files then tells how much of the change it makes. All must be commits of the clone.
    """
    found = find_equal(repo, originals, candidates, may_copy, by_anyone=by_anyone)
    by_origin: dict[object, list[Commit]] = {}
    for candidate in candidates:
        for key in origins_of(candidate):
            by_origin.setdefault(key, []).append(candidate)
    claimed = []
    for original in originals:
        equal = {original.id, *(copy.commit.id for copy in found[original.id])}
        others = {
            c.id: c for key in origins_of(original) for c in by_origin.get(key, ())[:_MAX_PAIRED]
        }
        for other in others.values():
            if other.id not in equal and may_copy(original, other) and _is_picked(original, other):
                claimed.append((original, other))
    load(repo, list({id(c): c for pair in claimed for c in pair}.values()), Detail.PATCHES)
    for original, other in claimed:
        extent: Extent = None
        if not (original.lacking or other.lacking or original.is_merge or other.is_merge):
            extent = "part" if lacks_part(repo, original, other, other.id or "") else "adapted"
        found[original.id].append(Copy(other, extent, _shared_metadata(original, other)))
    return found


def origins_of(commit: Commit) -> Iterator[object]:
    """Yield keys that a commit shares with its cherry-picks, even if their lines differ."""
    yield commit.author.email, commit.author_date, subject_key(commit.subject)
    yield from (id[:7] for id in (commit.id or "", *picked_ids(commit)))


def _is_picked(one: Commit, other: Commit) -> bool:
    """Whether one commit says or shows that it was made from the other, or both from a third."""
    ours, theirs = picked_ids(one), picked_ids(other)
    names = (same_id(id, c.id or "") for ids, c in ((ours, other), (theirs, one)) for id in ids)
    if any(names) or (len(ours) == 1 and ours == theirs):
        return True
    is_again = next(origins_of(one)) == next(origins_of(other))
    return is_again and not paths_of(one).isdisjoint(paths_of(other))


def blobs_of(commit: Commit) -> Hashable:
    """Return a commit's paths, modes and blob ids. Equal results mean equal patches."""
    return tuple(
        (f.path, f.old_mode, f.new_mode, f.old_blob, f.new_blob) for f in commit.files or ()
    )


def find_equal(
    repo: Clone,
    originals: Sequence[Commit],
    candidates: Iterable[Commit],
    may_copy: Callable[[Commit, Commit], bool] = _could_be_copy,
    *,
    by_anyone: bool = False,
) -> dict[str | None, list[Copy]]:
    """Return, by each original's id, the candidates that have all its lines; the surest first.

    Both need their paths, and an original from mail its patches. Other patches are read as needed.
    `may_copy` is asked about an original and a candidate before their content is compared. With
    `by_anyone`, even a very short change needs no subject or author in common.
    """

    def is_suspect(original: Commit, other: Commit) -> bool:
        return may_copy(original, other) and _worth_reading(original, other)

    found: dict[str | None, list[Copy]] = {original.id: [] for original in originals}
    originals, candidates = _suspects(originals, list(candidates), is_suspect)
    load(repo, [original for original in originals if original.loaded], Detail.PATCHES)
    own = {o.id: {f.path: _Lines.of(f) for f in o.files or ()} for o in originals}
    index = _by_fingerprint(originals, own)
    paths = {path for lines in own.values() for path in lines}
    cloned = {o.id: own[o.id] for o in originals if o.loaded}
    for other in with_patches(repo, candidates):
        files = [file for file in other.files or () if file.path in paths]
        theirs = cloned.get(other.id) or {file.path: _Lines.of(file) for file in files}
        prints = (key for file in files for key in _fingerprints(file, theirs[file.path]))
        for original in {o.id: o for key in prints for o in index.get(key, ())}.values():
            if is_suspect(original, other) and (
                content := _same_content(repo, original, own[original.id], other, theirs)
            ):
                matched = [_IN_WORDS[content], *_shared_metadata(original, other)]
                extent: Extent = "within" if content == "within" else "same"
                found[original.id].append(Copy(other, extent, matched))
        if other.id not in own:
            drop_patches(other)
    return found | {
        id: _convincing(found[id], lines.values(), by_anyone) for id, lines in own.items()
    }


def paths_of(commit: Commit) -> frozenset[str]:
    return frozenset(file.path for file in commit.files or ())


def _suspects(
    originals: Sequence[Commit],
    candidates: Sequence[Commit],
    is_suspect: Callable[[Commit, Commit], bool],
) -> tuple[list[Commit], list[Commit]]:
    """Return the originals and the candidates whose patches have to be read."""
    touching: dict[str, list[tuple[frozenset[str], Commit]]] = {}
    for candidate in candidates:
        for path in (paths := paths_of(candidate)):
            touching.setdefault(path, []).append((paths, candidate))
    groups: dict[frozenset[str], list[Commit]] = {}
    for original in originals:
        if original.files and not original.is_merge and "files" not in original.cut:
            groups.setdefault(paths_of(original), []).append(original)
    ours: set[str | None] = set()
    theirs: set[str | None] = set()
    for paths, group in groups.items():
        rarest = min((touching.get(path, []) for path in paths), key=len)
        others = [other for touched, other in rarest if paths <= touched]
        if min(len(group), len(others)) > _MAX_PAIRED:
            ours.update(original.id for original in group)
            theirs.update(other.id for other in others)
            continue
        for original, other in product(group, others):
            if not (original.id in ours and other.id in theirs) and is_suspect(original, other):
                ours.add(original.id)
                theirs.add(other.id)
    return [o for o in originals if o.id in ours], [c for c in candidates if c.id in theirs]


def _fingerprints(file: FileChange, lines: _Lines) -> Iterator[_Fingerprint]:
    """Yield a file's index keys: one for its new blob, one for its path, one a changed line."""
    yield file.path, "=", (file.new_blob or "")[:4]
    yield file.path, "", ""
    yield from ((file.path, "+", line) for line in lines.added)
    yield from ((file.path, "-", line) for line in lines.removed)


def _by_fingerprint(
    originals: Sequence[Commit], own: dict[str | None, dict[str, _Lines]]
) -> dict[_Fingerprint, list[Commit]]:
    """Return an index of the originals by two keys each, of which any copy has one.

    They are the rarest line that it adds (or removes, if it adds none), and that file's new blob.
    """

    def needed(original: Commit) -> Iterator[tuple[_Fingerprint, _Fingerprint]]:
        for file in original.files or ():
            lines = own[original.id][file.path]
            blob, bare, *changed = _fingerprints(file, lines)
            whole = file.diff != "truncated"
            for key in (whole and changed[: len(lines.added) or None]) or [bare]:
                yield key, blob

    uses = Counter(key for original in originals for key, _ in needed(original))
    index: dict[_Fingerprint, list[Commit]] = {}
    for original in originals:
        for key in min(needed(original), key=lambda k: (uses[k[0]], -len(k[0][2])), default=()):
            index.setdefault(key, []).append(original)
    return index


def _worth_reading(original: Commit, other: Commit) -> bool:
    renamed = {file.old_path for file in original.files or () if file.old_path}
    return paths_of(other) <= paths_of(original) | renamed or bool(
        _shared_metadata(original, other)
    )


def _same_content(
    repo: Clone,
    original: Commit,
    lines: dict[str, _Lines],
    other: Commit,
    other_lines: dict[str, _Lines],
) -> _Content | None:
    theirs = {file.path: file for file in other.files or ()}
    if not lines.keys() <= theirs.keys():
        return None
    levels = [
        _file_match(f, lines[f.path], theirs[f.path], other_lines[f.path])
        for f in original.files or ()
    ]
    if not all(levels):
        return None
    for file, level in zip(original.files or (), levels, strict=True):
        twin = theirs[file.path]
        if original.loaded and _mode_change(file) not in (None, _mode_change(twin)):
            return None
        if level == "lines" and not _is_placed_alike(repo, file, twin, exact=bool(original.loaded)):
            return None
    if len(theirs) > len(lines) or "within" in levels:
        return "within"
    return "blobs" if set(levels) == {"blobs"} else "lines"


def _mode_change(file: FileChange) -> str | None:
    return file.new_mode if file.old_mode not in (None, file.new_mode) else None


def _is_placed_alike(repo: Clone, file: FileChange, other: FileChange, *, exact: bool) -> bool:
    """Whether lines that are equal without white space have the same indentation and blocks.

    A mail may have lost its white space, so only an `exact` diff can show that they do not.
    """

    def added(own: FileChange) -> list[str]:
        return [line.rstrip().expandtabs() for line in changed_lines(own, "+") if line.strip()]

    return not exact or (added(file) == added(other) and in_same_places(repo, file, other))


def _file_match(
    file: FileChange, lines: _Lines, other: FileChange, theirs: _Lines
) -> _Content | None:
    def same(one: str | None, two: str | None) -> bool:
        return same_id(one, two) if one and two else one == two

    same_result = bool(file.new_blob or file.old_blob) and same(file.new_blob, other.new_blob)
    if same_result and same(file.old_blob, other.old_blob):
        return "blobs"
    if not (lines.added or lines.removed) or file.diff == "truncated":
        unedited = not file.patch and (file.status, file.old_path) == (other.status, other.old_path)
        unread = file.binary or file.only_counted or other.only_counted
        return "lines" if same_result or (unedited and not (unread or other.patch)) else None
    if lines == theirs:
        return "lines"
    # In a squash, what this commit removed may have been added by the one before it. It must not
    # be there still, though.
    unseen = {*lines.removed} - {*theirs.removed}
    kept = (unseen - {*lines.added, *_squashed(file, " ")}) & {*_squashed(other, " ")}
    within = _in_order(lines.added, theirs.added) and not kept if lines.added else not unseen
    return "within" if within or same_result else None


def _in_order(some: list[str], lines: list[str]) -> bool:
    rest = iter(lines)
    return all(line in rest for line in some)


def _shared_metadata(original: Commit, other: Commit) -> list[str]:
    subject = subject_key(original.subject)
    support = []
    if subject and (subject == subject_key(other.subject) or _lists(other, subject)):
        support.append("subject")
    if (original.author.name or original.author.email) and same_person(
        original.author, other.author
    ):
        support.append("author")
    if original.author_date and original.author_date == other.author_date:
        support.append("author date")
    if original.id and f"picked from commit {original.id}" in (other.message or ""):
        support.append("cherry-pick note")
    return support


def _lists(squash_commit: Commit, subject: str) -> bool:
    """Whether a squash's message lists a commit with this subject."""
    lines = (squash_commit.message or "").split("\n")
    return any(subject_key(line.lstrip("*- ")) == subject for line in lines)


def _convincing(matches: list[Copy], lines: Iterable[_Lines], by_anyone: bool) -> list[Copy]:
    """Return the matches that are unlikely to be chance: distinctive, and in one commit only.

    Any other match needs the same subject, author or date too. The best supported comes first.
    """
    texts = [line for file in lines for line in {*file.added, *file.removed}]
    trivial = sum(len(re.findall(r"\w", text)) for text in texts) < TRIVIAL
    exact = sum(match.extent == "same" for match in matches)

    def convinces(match: Copy) -> bool:
        matched = set(match.matched)
        if by_anyone and match.extent == "same":
            return True
        if "cherry-pick note" in matched or (
            {"author", "author date"} <= matched and ("subject" in matched or not trivial)
        ):
            return True
        if match.extent == "within":
            return "subject" in matched or (
                not trivial and "author" in matched and len(matches) == 1
            )
        if trivial:
            return exact == 1 and {"subject", "author"} <= matched
        return exact == 1 or "subject" in matched

    chosen = filter(convinces, matches)
    return sorted(chosen, key=lambda match: (match.extent == "within", -len(match.matched)))
