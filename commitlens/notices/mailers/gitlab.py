"""GitLab's "emails on push": every commit of a push, and one diff for all of them.

<name> (pushed to|pushed new|deleted) (branch|tag) <ref> at <group> / <project>

Commits:                                "Deleted commits:" where the push only rewound
<id> by <author's name> at <commit date>
<message>
- - - - -

<n> changed files:

- <path>                                marked where it is new, deleted or renamed

Changes:

=====================================
<path>
=====================================
<hunks, without a header>

View it on GitLab: <url>

Names and paths are escaped as if they were HTML, and so are messages in all but recent versions.
"""

import html
import re

from commitlens.diff.parse import Diff, parse_diff
from commitlens.mail.message import Message, parse_date
from commitlens.model import HEX, Commit, FileChange, Person, PushAction, PushNotice, Revision, Verb
from commitlens.notices.common import set_diff, set_plain_message, without_footer
from commitlens.regex import lazy_regex
from commitlens.urls import repo_name

CLUES = (" pushed ", " deleted branch", " deleted tag")
OPENING = (
    r"[^\s>+-][^\n]{0,200}? (?:pushed to|pushed new|deleted) (?:branch|tag) \S++\s++at\s"
    r"[^\n/]{1,200}+/ "
)
_INTRO = lazy_regex(
    r"\s*+(?P<pusher>[^\s>][^\n]{0,200}?) (?P<verb>pushed to|pushed new|deleted) "
    r"(?P<type>branch|tag)\s++(?P<ref>\S++)\s++at\s++[^\n]++(?P<gap>\n*+)"
)
_ACTIONS: dict[str, PushAction] = {
    "pushed to": "updated",
    "pushed new": "created",
    "deleted": "deleted",
}
_LIST = lazy_regex(r"(?:[^\n]{0,300}+\n++){0,3}?(Commits|Deleted commits): *+\n")
_HEADING = rf"({HEX}) by ([^\n]{{0,300}}?) at (\d{{4}}-\d\d-\d\dT[\d:.+Z-]{{8,30}}+) *+\n"
_COMMIT = lazy_regex(_HEADING)
_COUNT = r"\s{0,9}+\d{1,9}\+? changed files?: *+\n"
_COMMIT_END = lazy_regex(rf"^- - - - - *+\n(?={_HEADING}|{_COUNT}|\s{{0,9}}+\Z)", re.MULTILINE)
_FILES = lazy_regex(rf"{_COUNT}\n*+((?:- [^\n]++\n)*+)(\s*+Changes: *+\n)?")
# A list that lacks the charset turns the minus sign and the arrow into "?".
_DELETED = ("\N{MINUS SIGN} ", "? ")
_ARROW = lazy_regex(r" [\N{RIGHTWARDS ARROW}?] ")
_BANNER = lazy_regex(r"^\n?={37}\n([^\n]++)\n={37}\n", re.MULTILINE)
_FOOTER = lazy_regex(
    r"\n(?:(?:-- ?\n)?View it on [^:\n]{1,100}+:\s{1,3}+(\S++)(?:\s|\Z)"
    r"|-- ?\n\s{0,9}+You(?:'|&#39;)re receiving this email)"
)
_FOOTER_REACH = 3000
_LINK = lazy_regex(
    rf"(https?://\S{{1,500}}?)(?:/-)?/(?:commit/({HEX})|compare/({HEX})\.\.\.({HEX})|tree/\S*+)"
)
_SUBJECT = lazy_regex(r"\[Git\]\[([^\]\s]{1,500})\]")
_NEVER_ESCAPED = lazy_regex(r"""['"<]|(?<!\n)>|>(?!From )|&(?!(?:amp|lt|gt|quot|#39|#x27);)""")
_ENTITY = lazy_regex(r"&(?:amp|lt|gt|quot|#39|#x27);")


def read(message: Message) -> list[PushNotice]:
    if not (intro := _INTRO.match(message.body)):
        return []
    text = without_footer(message.body[intro.start("gap") :])
    footer = _find_footer(text)
    text = (text[: footer.start() + 1] if footer else text).lstrip("\n")
    listing, project = _LIST.match(text), _SUBJECT.search(message.subject)
    if not (listing or project or (footer and not text.strip())):
        return []  # anyone may write such a sentence
    link = _LINK.fullmatch(footer[1] or "") if footer else None
    location = link[1] if link else project[1] if project else None
    notice = PushNotice(
        emitter="gitlab",
        pusher=_unescaped(intro["pusher"]),
        ref=("refs/tags/" if intro["type"] == "tag" else "refs/heads/") + _unescaped(intro["ref"]),
        repo=repo_name(location) if location else None,
        repo_url=link[1] if link else None,
        action=_ACTIONS[intro["verb"]],
    )
    if listing:
        stripped = len(intro["gap"]) < 2
        commits, rest = _read_commits(text[listing.end() :], stripped)
        if link and link[2] and commits and link[2].startswith(commits[0].id or ""):
            commits[0].id, commits[0].url = link[2], link[0]
        base, tip = (link[3], link[2] or link[4]) if link else (None, None)
        if tip and commits and tip.startswith(commits[-1].id or ""):
            commits[-1].id = tip
        if listing[1] == "Commits":
            notice.old, notice.new = base, tip
            notice.commits, notice.revisions = commits, _revisions("new", commits)
            _read_changes(notice, rest, stripped, truncated=not footer)
        else:  # the comparison runs backwards, and its diff is of what was taken away
            notice.old, notice.new, notice.forced = tip, base, True
            notice.revisions = _revisions("omit", commits[::-1])
        if not _FILES.match(rest):
            notice.cut += ["revisions", "commits"]
    elif notice.action == "updated":
        notice.cut += ["revisions", "commits"]
    return [notice]


def _find_footer(text: str) -> re.Match[str] | None:
    """Return the match of the mail's footer.

    It comes after the last commit, whose message may have such a line too.
    """
    floor = max(len(text) - _FOOTER_REACH, text.rfind("\n- - - - -\n"), 0)
    return _FOOTER.search(text, floor)


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _read_commits(text: str, stripped: bool) -> tuple[list[Commit], str]:
    """Return the commits, oldest first, and the text after them."""
    commits = []
    position = 0
    while heading := _COMMIT.match(text, position):
        commit = Commit(heading[1], author=Person(_unescaped(heading[2]) or None))
        commit.commit_date = parse_date(heading[3])
        end = _COMMIT_END.search(text, heading.end())
        # Unless its end shows, a message is sure only up to the first thing that looks like it.
        log = text[heading.end() : end.start() if end else text.rfind("\n") + 1]
        log = log if end else log.partition("- - - - -")[0]
        log = f"\n{log}"
        if not _NEVER_ESCAPED.search(log):
            # The message's own ">" would be escaped, so this one is an mbox's.
            log = _unescaped(log.replace("\n>From ", "\nFrom "))
        set_plain_message(commit, log, stripped=stripped, cut=not end)
        commits.append(commit)
        position = end.end() if end else len(text)
    return commits, text[position:]


def _revisions(verb: Verb, commits: list[Commit]) -> list[Revision]:
    return [Revision(verb, c.id, c.subject, "subject" in c.cut) for c in commits if c.id]


def _read_changes(notice: PushNotice, text: str, stripped: bool, truncated: bool) -> None:
    if not (listed := _FILES.match(text)):
        return
    files = [_listed_file(_unescaped(row[2:])) for row in listed[1].split("\n")[:-1]]
    diff = _read_diff(files, text[listed.end() :], stripped, truncated)
    # GitLab stops listing files at a limit; only a diff that follows shows that it did not.
    cut = [] if listed[2] else ["files"]
    if len(notice.commits) == 1:
        set_diff(notice.commits[0], diff)
        notice.commits[0].cut += cut
    else:
        notice.files = diff.files
        notice.cut += cut
        notice.warnings += diff.warnings


def _listed_file(row: str) -> FileChange:
    if row.startswith("+ "):
        return FileChange(row[2:], status="added")
    if row.startswith(_DELETED):
        return FileChange(row[2:], status="deleted")
    if arrow := _ARROW.search(row):
        return FileChange(row[arrow.end() :], row[: arrow.start()], "renamed")
    return FileChange(row, status="modified")


def _read_diff(files: list[FileChange], text: str, stripped: bool, truncated: bool) -> Diff:
    """Return `files` with their hunks, which come in the same order."""
    diff = Diff(files, "absent")
    pieces = _BANNER.split(text[: text.rfind("\n") + 1])
    sections = list(zip(pieces[1::2], pieces[2::2], strict=True))
    for index, (file, (title, body)) in enumerate(zip(files, sections, strict=False)):
        if file.path not in _unescaped(title):
            break
        last = truncated and index == len(sections) - 1
        _read_hunks(file, f"\n{body}", stripped, last)
        if file.diff == "truncated":
            diff.warnings.append(f"lines are cut or missing in {file.path}")
    states = {file.diff for file in files}
    if sections and (truncated or "truncated" in states or len(sections) != len(files)):
        diff.state = "truncated"
    elif sections:
        diff.state = "stripped" if stripped or "stripped" in states else "intact"
    return diff


def _read_hunks(file: FileChange, body: str, stripped: bool, truncated: bool) -> None:
    start = body.find("\n@@ -")
    if start < 0:
        if "\nBinary files " in body:
            file.binary = True
        elif "too large" in body:
            file.diff = "truncated"
        return
    old = "/dev/null" if file.status == "added" else "a/file"
    new = "/dev/null" if file.status == "deleted" else "b/file"
    patch = f"diff --git a/file b/file\n--- {old}\n+++ {new}{body[start:]}"
    if parsed := parse_diff(patch, stripped=stripped, truncated=truncated).files:
        read = parsed[0]
        file.added, file.deleted, file.binary = read.added, read.deleted, False
        file.diff, file.patch, file.received = read.diff, read.patch, read.received
        file.located = read.located
        if read.is_gitlink:
            file.old_mode, file.old_blob = read.old_mode, read.old_blob
            file.new_mode, file.new_blob = read.new_mode, read.new_blob
