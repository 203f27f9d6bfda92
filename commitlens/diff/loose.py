"""Compare text from a mail with text from git, allowing for what mailers and archives do to it."""

import re

from commitlens.model import Commit, FileChange, Person
from commitlens.regex import lazy_regex

CUT_MARK = " [...]"
# zh...@intel.com, [email protected] and a line cut by the mailer each stand for unknown text.
_GAP = lazy_regex(r"\.\.\.(?=at)|\[emailprotected\]|\[\.\.\.\]")
_NOT_ASCII = lazy_regex(r"[^\x00-\x7f]")
_CUT_LINE = lazy_regex(r" \[\.\.\.\]\n")
_SHORTEST_CUT = 70


def squash(text: str) -> str:
    """Return `text` without whitespace, and with `@` spelt as Pipermail spells it."""
    return "".join(text.split()).replace("@", "at")


def squash_lines(lines: list[str]) -> list[str]:
    """Return `squash` of each line that is not blank. For many lines, this is much faster."""
    text = "\n".join(lines).replace(" ", "").replace("\t", "").replace("@", "at")
    if text.isascii() and text.replace("\n", "").isprintable():  # no other white space is left
        return text.split()
    return list(filter(None, map(squash, lines)))


def is_obscured(text: str) -> bool:
    """Whether an archive shortened an address in `text`."""
    return "...@" in text and re.search(r"\w\.\.\.@\w", text) is not None


def is_cut(patch: str) -> bool:
    """Whether the mailer cut a long line of `patch`. A short one ends in [...] by itself."""
    return "[...]" in patch and any(
        match.start() - patch.rfind("\n", 0, match.start()) > _SHORTEST_CUT
        for match in _CUT_LINE.finditer(patch)
    )


def is_cut_from(mailed: str, true: str) -> bool:
    """Whether `mailed` is `true` line for line, but for the ends that the mailer cut off."""
    ours, theirs = mailed.split("\n"), true.split("\n")
    return len(ours) == len(theirs) and all(
        line == whole or (is_cut(f"\n{line}\n") and whole.startswith(line[: -len(CUT_MARK)]))
        for line, whole in zip(ours, theirs, strict=True)
    )


def has_gap(squashed: str) -> bool:
    return _GAP.search(squashed) is not None


def matches(mailed: str, true: str, *, cut: bool = False) -> bool:
    """Whether squashed text from a mail can be `true`, or with `cut` its beginning."""
    if mailed == true:
        return True
    if not true.isascii() and ("?" in mailed or "\ufffd" in mailed):
        # A list without the charset turns each character into "?"; bad bytes become U+FFFD.
        mailed, true = _NOT_ASCII.sub("?", mailed), _NOT_ASCII.sub("?", true)
    first, *pieces = _GAP.split(mailed)
    if not true.startswith(first):
        return False
    position = len(first)
    if not pieces:
        return cut or position == len(true)
    for piece in pieces if cut else pieces[:-1]:
        if (found := true.find(piece, position)) < 0:
            return False
        position = found + len(piece)
    return cut or true.endswith(pieces[-1], position)


def agrees(mailed: str, true: str, *, cut: bool = False) -> bool:
    """Whether mailed text `matches` the true text, once both are squashed."""
    return mailed == true or matches(squash(mailed), squash(true), cut=cut)


def may_hide(mailed: str, line: str) -> bool:
    """Whether the gaps in squashed text from a mail are where damage to `line` could put them."""
    shown, mark, _ = mailed.partition("[...]")
    if "[emailprotected]" in mailed and "@" not in line and "[emailprotected]" not in squash(line):
        return False
    if not mark or "[...]" in squash(line):
        return True
    least = 0 if has_gap(shown) else len(squash(line[:_SHORTEST_CUT]))
    return len(line) > _SHORTEST_CUT and len(shown) >= least


def is_damage_of(mailed: str, line: str) -> bool:
    """Whether a mailed line `agrees` with one line of a file."""
    return agrees(mailed, line) and may_hide(squash(mailed), line)


def changed_lines(file: FileChange, marker: str) -> list[str]:
    """Return the text of the lines that `file` adds ("+") or removes ("-")."""
    if file.binary:
        return []
    text = file.patch or file.received or ""
    width = file.marker_width
    return [line[width:] for line in text.split("\n") if line.startswith(marker)]


def same_subject(mail: Commit, true: Commit) -> bool:
    """Whether the subjects agree. Mailers end one at a line or a paragraph, archives anywhere."""
    if not mail.subject:
        return True
    if "subject" in mail.cut or mail.message is not None:
        return agrees(mail.subject, true.message or "", cut=True)
    first_line = (true.message or "").partition("\n")[0]
    return agrees(mail.subject, true.subject or "") or agrees(mail.subject, first_line)


def same_person(mail: Person, true: Person) -> bool:
    pairs = ((mail.name, true.name or ""), (mail.email, true.email or ""))
    return all(not given or is_damage_of(given.lower(), known.lower()) for given, known in pairs)
