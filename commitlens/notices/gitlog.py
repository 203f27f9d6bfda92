"""Commits as `git log` and `git show` print them, whole or as a web page leaves them."""

import re
from bisect import bisect
from itertools import islice

from commitlens.diff.loose import CUT_MARK, agrees, squash
from commitlens.diff.parse import GIT_SECTION, Diff, first_section, parse_diff, section_starts
from commitlens.diff.stat import Diffstat, find_diffstats, read_rows
from commitlens.mail.message import parse_date
from commitlens.model import HEX, Commit
from commitlens.notices.common import person, set_diff, set_message
from commitlens.regex import lazy_regex

COMMIT_LINE = lazy_regex(
    r"^commit\s([0-9a-f]{40}(?:[0-9a-f]{24})?)(?: \([^\n]{0,500}\))? *\n"
    r"(?:(?:gpg|gpgsm): [^\n]*+\n|Good \"git\" signature [^\n]*+\n)*+(?=Author:|Merge:)",
    re.MULTILINE,
)
_FIELD = lazy_regex(
    r"(Merge|Author|AuthorDate|Date|Commit|CommitDate): *+([^\n]*+)"
    r"(\n(?!\w+: )[^\n]{0,200}>[ ]*(?=\n\w+: ))?\n?"  # an address wrapped onto the next line
)
_UNINDENTED = lazy_regex(r"\n(?!    |[ \t]*\n)")
# A line of `--raw`, `--numstat`, `--name-status` or `--name-only`, which follow the message
# unindented. A wrapped message has no such paragraph, unless it is a link too long to indent.
_LISTED_FILE = lazy_regex(r"(?!.*://)\S.*")
# What git puts between a diffstat and the diff, each line perhaps wrapped once.
_UNDER_STAT = lazy_regex(
    r"(?:\n ?(?:(?:create|delete) mode|rename|copy|rewrite|mode change) [^\n]*+"
    r"(?:\n(?!create |delete |rename |copy |mode |diff --)[^\s-][^\n]*+)?)*+"
    r"\s*+(?:diff --|--- \S|Submodule \S|\Z)"
)

_ID = r"[0-9a-f]{7,64}+"
# Signatures, reflog entries and the like stand between the id and the author.
_START = lazy_regex(
    rf"^commit\s({_ID})(?:[ \t][^\n]{{0,1000}}+)?\n"
    r"((?:(?!Author:|Merge:|author |commit )[^\n]++\n){0,40}+)(?=Author:|Merge:|author )",
    re.MULTILINE,
)
_RAW_PERSON = lazy_regex(r"^(author|committer) ([^\n]*) (\d{1,12} [+-]\d{4})$", re.MULTILINE)
_RAW_PARENT = lazy_regex(rf"^parent ({_ID})$", re.MULTILINE)
_ONE_LINE = lazy_regex(rf"^({_ID}) (?:\((?:HEAD|tag: |\w++/)[^\n)]*+\) )?([^\n]*+)\n", re.MULTILINE)


def read_commits(
    text: str, *, truncated: bool = False, subjects: tuple[str, ...] = ()
) -> list[Commit]:
    """Return every commit in `text`. `subjects` are what the mail calls them elsewhere."""
    starts = list(COMMIT_LINE.finditer(text))
    ends = [*(match.start() for match in starts[1:]), len(text)]
    return [
        read_commit(start[1], text[start.end() : end], truncated and end == len(text), subjects)
        for start, end in zip(starts, ends, strict=False)
    ]


def read_commit(id: str, text: str, truncated: bool, subjects: tuple[str, ...] = ()) -> Commit:
    """Return the commit whose `text` begins at the line after `commit <id>`."""
    commit = Commit(id)
    position = 0
    while match := _FIELD.match(text, position):
        set_field(commit, match[1], match[2] + (match[3] or ""))
        position = match.end()
        if match[1].endswith("Date") and not text.startswith("Commit", position):
            break  # in a stripped mail, the message follows at once and may look like a field
    rest = "\n" + text[position:]
    stripped = not rest.lstrip("\n").startswith("    ") and not rest.startswith("\n\n")
    message, diff = split_message(rest, stripped=stripped, truncated=truncated, indented=True)
    set_diff(commit, diff)
    if stripped:
        message = "\n".join(line.strip() for line in message.strip().split("\n"))
        set_message(commit, message, _stripped_subject(message, subjects))
    else:
        set_message(commit, _dedented(message))
    if (truncated and diff.files is None) or f"{CUT_MARK}\n" in f"{commit.message}\n":
        commit.cut.append("message")
    if commit.subject and commit.subject.endswith(CUT_MARK):
        commit.cut.append("subject")
    if truncated and not any(file.diff != "absent" for file in diff.files or ()):
        commit.cut.append("files")
    return commit


def set_field(commit: Commit, name: str, value: str) -> None:
    """Set the field for one line of a commit's header, named as git or git-wip-us names it."""
    if name in ("Merge", "Parents"):
        commit.parents = re.findall(HEX, value)
    elif name == "Author":
        commit.author = person(value)
    elif name in ("Commit", "Committer"):
        commit.committer = person(value)
    elif name in ("CommitDate", "Committed"):
        commit.commit_date = parse_date(value)
    else:
        commit.author_date = parse_date(value)


def split_message(
    text: str, *, stripped: bool = False, truncated: bool = False, indented: bool = False
) -> tuple[str, Diff]:
    """Split a commit's message from the diffstat and diff after it.

    A message may quote a diff. If it is not `indented`, it ends at the diffstat that best matches
    the rest of the text.
    """
    text = text if text.startswith("\n") else "\n" + text
    floor = 0
    if indented and not stripped:
        outdent = _UNINDENTED.search(text)
        floor = max((outdent.start() if outdent else len(text)) - 1, 0)
    if stat := _own_diffstat(text, floor, first=indented and not stripped):
        message = text[: stat.start].rstrip().removesuffix("\n---")
        stripped |= stat.indent == 0
        return message, parse_diff(text[stat.end :], stat, stripped=stripped, truncated=truncated)
    section = GIT_SECTION.search(text, floor)
    end = section.start() if section else len(text)
    rule = text.rfind("\n---\n", floor, end + 1)
    diff = parse_diff(text[end:], stripped=stripped, truncated=truncated)
    is_last = rule >= 0 and not section_starts(text, rule)
    if is_last and (rows := read_rows(text[rule + 5 :].strip("\n"))):
        diff = Diff([row.as_file() for row in rows], "truncated", ["the diffstat is cut short"])
    return text[: rule if rule >= 0 and diff.files else end], diff


def _own_diffstat(text: str, floor: int, first: bool) -> Diffstat | None:
    """Return the commit's own diffstat, not one that its message quotes or its diff holds."""
    stats = find_diffstats(text, floor)
    if first:
        section = GIT_SECTION.search(text, floor)
        return next(find_diffstats(text[: section.start()], floor) if section else stats, None)
    sections = section_starts(text, floor)
    last = squash(text[sections[-1] : sections[-1] + 2000]) if sections else ""
    rule = text.find("\n---\n", floor)

    def score(stat: Diffstat) -> int:
        below_rule = text.endswith(("\n---\n", "\n---\n\n"), 0, stat.start)
        above_diff = bool(_UNDER_STAT.match(text, stat.end))
        fits = len(sections) - bisect(sections, stat.end - 1) == len(stat.rows) > 0
        fits = fits and squash(stat.rows[-1].path.rpartition("/")[2].lstrip(".")) in last
        if not (above_diff or 0 <= rule < stat.start):
            return 0
        return 2 * below_rule + 2 * above_diff + fits

    best = max(stats, key=score, default=None)
    return best if best and score(best) else None


def _dedented(message: str) -> str:
    lines: list[list[str]] = []
    above, _, last = message.rstrip("\n").rpartition("\n\n")
    if above.strip() and all(map(_LISTED_FILE.fullmatch, last.split("\n"))):
        message = above
    for line in message.partition("\n\nNotes:\n")[0].split("\n"):
        if line.startswith("    ") or not line.strip() or not lines:
            lines.append([line[4:].rstrip()])
        else:  # an archive wrapped the line before
            lines[-1].append(line.strip())
    return "\n".join(" ".join(parts) for parts in lines)


def _stripped_subject(message: str, subjects: tuple[str, ...]) -> str:
    """Return the subject of a message that lost its blank lines.

    With no blank line after it, a wrapped subject is whole only where the mail repeats it.
    """
    first = message.partition("\n")[0]
    whole = (s for s in subjects if CUT_MARK not in s and agrees(s, message[:2000], cut=True))
    return max([first, *islice(whole, 3)], key=lambda subject: len(squash(subject)))


def read_log(text: str) -> list[Commit]:
    """Return every commit, or none unless `text` begins with one."""
    text = text.lstrip("\n")
    if _START.match(text):
        start, read = _START, _commit
    elif _ONE_LINE.match(text) and first_section(text):
        start, read = _ONE_LINE, _one_line
    else:
        return []
    found = list(start.finditer(text))
    ends = [*(match.start() for match in found[1:]), len(text)]
    return [read(match, text[match.end() : end]) for match, end in zip(found, ends, strict=True)]


def _commit(start: re.Match[str], text: str) -> Commit:
    if not text.startswith("author "):
        return read_commit(start[1], text, False)
    head, _, rest = text.partition("\n\n")
    commit = read_commit(start[1], f"\n{rest}", False)
    commit.parents = _RAW_PARENT.findall(start[2])
    for role, who, when in _RAW_PERSON.findall(head):
        if role == "author":
            commit.author, commit.author_date = person(who), parse_date(when)
        else:
            commit.committer, commit.commit_date = person(who), parse_date(when)
    return commit


def _one_line(start: re.Match[str], text: str) -> Commit:
    commit = Commit(start[1], cut=["message"])
    set_message(commit, start[2])
    section = first_section(text := "\n" + text)
    stat = next(find_diffstats(text[: section.start()] if section else text), None)
    set_diff(commit, parse_diff(text, stat))
    return commit
