"""Whether a mail contradicts the commit in the clone.

Mailers find copies and git versions cut hunks differently, so what must agree is the change
itself: the same paths, and hunks that lead from git's old content to git's new.
"""

import re
from collections.abc import Iterator

from commitlens.diff.align import disagreement, lines_of
from commitlens.diff.loose import (
    agrees,
    has_gap,
    is_cut_from,
    is_damage_of,
    same_person,
    same_subject,
    squash,
)
from commitlens.diff.paths import CUT, same_path
from commitlens.diff.rawhunk import split_hunks
from commitlens.git.clone import Clone
from commitlens.model import Commit, FileChange, Person, Problem, same_id
from commitlens.regex import lazy_regex

_HUNK_HEADER = lazy_regex(r"^@@ .*", re.MULTILINE)
_MERGE_HEADER = lazy_regex(r"^@@@+ [-\d, ]+ \+(\d{1,9})(?:,(\d{1,9}))? @@@.*\n", re.MULTILINE)
_SIGN_OFF = lazy_regex(r"^Signed-off-by: .*", re.MULTILINE)
_WRAPPED = 50  # after a line this long, the next may be its tail


def compare(
    mail: Commit, true: Commit, repo: Clone, *, for_git_am: bool = False
) -> tuple[list[Problem], set[str]]:
    """Return where `mail` contradicts `true`, and the paths whose lines were not compared.

    Both need their patches. A mail `for_git_am` has the message that applying it would give.
    """
    problems = list(_compare_header(mail, true, repo, for_git_am))
    if mail.files is None or true.files is None:
        unchecked = {file.path for file in true.files or mail.files or ()}
    else:
        files = _FileComparison(mail, true.files, repo)
        problems += files.problems()
        unchecked = files.unchecked
    return problems, set() if true.is_merge else unchecked  # a merge's mail shows only conflicts


def _differs(code: str, what: str, mailed: object, true: object) -> Problem:
    return Problem(code, f"{what}: the mail says {mailed}, git says {true}")


def _same_message(mail: Commit, true: Commit, for_git_am: bool) -> bool:
    mailed, whole = mail.message or "", true.message or ""
    if not mailed or agrees(mailed, whole, cut="message" in mail.cut):
        return True
    # `git am` ends a message at "---", and `git format-patch -s` signs it off.
    return for_git_am and agrees(
        _SIGN_OFF.sub("", mailed), _SIGN_OFF.sub("", f"{whole}\n".partition("\n---\n")[0])
    )


def _is_either(mailed: Person, true: Person, repo: Clone) -> bool:
    """Whether the mail names this person as git has them, or as .mailmap does for `git log`."""
    return same_person(mailed, true) or same_person(mailed, repo.mapped(true))


def _compare_header(mail: Commit, true: Commit, repo: Clone, for_git_am: bool) -> Iterator[Problem]:
    if not _is_either(mail.author, true.author, repo):
        yield _differs("author", "author", mail.author, true.author)
    if mail.author_date and true.author_date and mail.author_date != true.author_date:
        yield _differs("date", "author date", mail.author_date, true.author_date)
    # A mailer that gives only one of the two does not take it from the commit.
    if mail.committer and mail.commit_date and true.committer and true.commit_date:
        if mail.commit_date != true.commit_date:
            yield _differs("date", "commit date", mail.commit_date, true.commit_date)
        if not _is_either(mail.committer, true.committer, repo):
            yield _differs("committer", "committer", mail.committer, true.committer)
    if not same_subject(mail, true):
        yield _differs("subject", "subject", f"'{mail.subject}'", f"'{true.subject}'")
    elif not _same_message(mail, true, for_git_am):
        yield Problem("message", "the message is not the one in git")
    mailed, parents = mail.parents or [], true.parents or []
    if mailed and (len(mailed) != len(parents) or not all(map(same_id, mailed, parents))):
        yield _differs("parents", "parents", " ".join(mailed), " ".join(p[:7] for p in parents))


class _FileComparison:
    def __init__(self, mail: Commit, true: list[FileChange], repo: Clone) -> None:
        self.mail = mail
        self.repo = repo
        #: Git's entries by the path after the commit, and by the path before it.
        self.after = {file.path: file for file in true}
        self.before = {file.old_path or file.path: file for file in true if file.status != "added"}
        self.paths = self.after.keys() | self.before.keys()
        self.unmentioned = set(self.paths)
        self.unchecked: set[str] = set()
        self.by_name: dict[str, list[str]] = {}
        for path in sorted(self.paths):
            self.by_name.setdefault(squash(path.rpartition("/")[2]), []).append(path)

    def problems(self) -> Iterator[Problem]:
        files = self.mail.files or []
        # Whole paths first: a shortened one then takes only from what is left.
        for file in sorted(files, key=lambda file: file.path.startswith(CUT)):
            path = self.find(file.path)
            source = (
                self.find(file.old_path, take=file.status != "copied") if file.old_path else path
            )
            if not path:
                yield Problem("files", f"{file.path} is changed in the mail, but not in git")
            elif problem := self.compare(file, self.before.get(source or ""), self.after.get(path)):
                yield problem
        if "files" in self.mail.cut:
            self.unchecked |= self.unmentioned & self.after.keys()
            return
        # A diffstat that shortened a rename no longer shows the old path.
        vague = any(file.path.startswith(CUT) for file in files)
        for path in sorted(self.unmentioned):
            gone = path not in self.after or self.after[path].status == "deleted"
            if not (vague and gone):
                yield Problem("files", f"{path} is changed in git, but not in the mail")

    def find(self, given: str, take: bool = True) -> str | None:
        found = [given]
        if given not in self.paths:
            named = self.by_name.get(squash(given.rpartition("/")[2]), [])
            pool = sorted(self.paths) if given.startswith(CUT) and "/" not in given else named
            found = [path for path in pool if same_path(given, path) or agrees(given, path)]
        # The tail of a moved file's path fits both its places; a diffstat names the new one.
        path = max(found, key=lambda p: (p in self.unmentioned, p in self.after), default=None)
        if path and take:
            self.unmentioned.discard(path)
        return path

    def compare(
        self, file: FileChange, old: FileChange | None, new: FileChange | None
    ) -> Problem | None:
        """Return how a mailed file contradicts git, if it does.

        `old` and `new` are git's entries for the file's two sides, where it has such sides.
        """
        old = None if file.status == "added" else old
        # A merge's combined diff may give a file's header and no hunks.
        combined = file.is_combined or (self.mail.is_merge and not (file.patch or file.received))
        new = new if new and new.status != "deleted" else None
        if file.status in ("added", "modified", "deleted", "typechanged") and not combined:
            true = {(False, True): "added", (True, False): "deleted"}.get(
                (file.path in self.before, new is not None), "modified"
            )
            if file.path in self.paths and true != file.status.replace("typechanged", "modified"):
                return _differs("status", file.path, file.status, true)
        old_id, new_id = old.old_blob if old else None, new.new_blob if new else None
        sides = [(file.new_blob, new_id)] + ([] if combined else [(file.old_blob, old_id)])
        for mailed, true_id in sides:
            if mailed and true_id and not same_id(mailed, true_id):
                code = "pin" if file.is_gitlink else "blob"
                return _differs(code, f"{file.path}, {code}", mailed[:12], true_id[:12])
        if new and file.new_mode and file.new_mode != new.new_mode:
            return _differs("mode", f"{file.path}, mode", file.new_mode, new.new_mode)
        if old and file.old_mode and not combined and file.old_mode != old.old_mode:
            return _differs("mode", f"{file.path}, old mode", file.old_mode, old.old_mode)
        entry = new or old
        unseen = file.binary or file.diff in ("absent", "truncated")
        if entry and unseen and (entry.patch or entry.diff == "absent"):
            self.unchecked.add(entry.path)
        if file.is_gitlink or file.binary:
            return None
        if file.is_combined:
            return self.compare_merge(file, new_id)
        if not (file.patch or file.received):
            only_moved = file.diff == "intact" and not (combined or file.new_blob or file.old_blob)
            if only_moved and old_id and new_id and old_id != new_id:
                return Problem("lines", f"{file.path}: lines change in git, but not in the mail")
            return self.compare_counts(file, old, new)
        return self.compare_lines(file, old, new)

    def compare_counts(
        self, file: FileChange, old: FileChange | None, new: FileChange | None
    ) -> Problem | None:
        """Return a problem if the line counts contradict git's.

        Only added minus deleted is the same in every diff of the same two files.
        """
        true = new or old
        if not true or (old and new and old is not new) or file.path.startswith(CUT):
            return None
        if true.old_path != file.old_path or file.added is None or true.added is None:
            return None
        if file.added - (file.deleted or 0) == true.added - (true.deleted or 0):
            return None
        counts = (f"+{f.added} -{f.deleted}" for f in (file, true))
        return _differs("lines", file.path, *counts)

    def compare_lines(
        self, file: FileChange, old: FileChange | None, new: FileChange | None
    ) -> Problem | None:
        text = file.received or file.patch
        true = new or old
        if true and (text == true.patch or is_cut_from(text, true.patch)):
            return None
        if true and squash(text) == squash(true.patch):
            if file.diff == "intact" and _spaced(text) != _spaced(true.patch):
                self.mail.diff = "stripped"
                self.mail.warnings.append(f"white space in the mail's {file.path} is not git's")
            return None
        before = self.content(old.old_blob if old else file.old_blob)
        after = self.content(new.new_blob if new else None)
        if before is None or after is None:
            self.mail.warnings.append(f"the clone lacks the content to check {file.path} against")
            self.unchecked.add(file.path)
            return None
        hunks = split_hunks(text)
        if file.status == "typechanged":  # written as a deletion, then an addition
            halves = [
                split_hunks(part) for part in re.split(r"(?m)^(?=@@ -0,0 )", text, maxsplit=1)
            ]
            wrong = disagreement(halves[0], before, [], cut=True)
            line = wrong or disagreement(halves[-1], [], after, cut=True)
        else:
            line = disagreement(hunks, before, after, cut=not file.patch)
        if line is None:
            return None
        return Problem(
            "lines", f"{file.path}: the changed lines differ from git's near line {line}"
        )

    def compare_merge(self, file: FileChange, new_id: str | None) -> Problem | None:
        """Return a problem if a combined diff's new lines are not in the merge's result."""
        result = self.content(new_id)
        if result is None or _merge_agrees(file, result):
            return None
        return Problem("lines", f"{file.path}: the merge's lines differ from git's")

    def content(self, blob: str | None) -> list[str] | None:
        data = self.repo.read(blob) if blob else b""
        return None if data is None else lines_of(data.decode(errors="replace"))


def _merge_agrees(file: FileChange, result: list[str]) -> bool:
    width, parts = file.marker_width, _MERGE_HEADER.split(file.patch)
    everything = squash("".join(result))
    for start, size, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = body.removesuffix("\n").split("\n")
        kept = [s[width:] for s in lines if not s[:width].strip("+ ")]
        wrapped = any(s[width:].strip() and s.endswith(" ") for s in lines)
        if file.diff == "intact" and len(kept) == int(size or 1) and not wrapped:
            first = max(int(start) - 1, 0)
            true = result[first : first + len(kept)]
            if len(true) < len(kept) or not all(map(is_damage_of, kept, true)):
                return False
            continue
        # Without its columns, a line that starts with + is still one that the result must have.
        for before, line in zip(["", *lines], lines, strict=False):
            text = squash(line).lstrip("+")
            sure = len(before) <= _WRAPPED and line.lstrip().startswith("+") and "?" not in text
            if sure and not has_gap(text) and text not in everything:
                return False
    return True


def _spaced(patch: str) -> list[str]:
    """Return a patch's lines without hunk headers and trailing white space."""
    return [line.rstrip() for line in _HUNK_HEADER.sub("", patch).split("\n")]
