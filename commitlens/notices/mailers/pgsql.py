"""pg_githooks, the mailer of pgsql-committers: one mail per commit, with no date and no pusher.

<message, not indented>

Committer: <name> <<address>>           only where the sender is not the committer

Branch                                  or Branches: all that hold the commit
------
<name>

Details
-------
<url that ends in the id>
Author: <name> <<address>>              only where that is not the committer

Modified Files
--------------
<diffstat, not indented>

Changes                                 if configured
--------------
diff --git ...

A ref that comes or goes gets one sentence: `Branch <name> was created.` and the like.
"""

from dataclasses import replace

from commitlens.diff.loose import squash
from commitlens.diff.parse import Diff, parse_diff
from commitlens.diff.stat import find_diffstats, read_rows
from commitlens.mail.message import Message
from commitlens.model import Commit, Person, PushNotice
from commitlens.notices.common import (
    GIT_OUTPUT,
    RUN_TOGETHER,
    person,
    set_diff,
    set_plain_message,
    whole_lines,
    without_footer,
)
from commitlens.regex import lazy_regex

CLUES = ("\nModified Files\n", "Branch ", "Tag ")
TURN = 70  # it searches the text, which opens with the commit's message
_EMITTER = "pgsql"
_FILES = "\nModified Files\n--------------\n"
_CHANGES = "\nChanges\n--------------\n"
_SECTIONS = lazy_regex(
    r"\n(?:Committer: (?P<committer>[^\n]{1,500}+)\n{1,2})?"
    r"Branch(?:es)?\n-{6,8}\n(?P<branches>(?:(?!Details\n)\S{1,300}+\n){0,200}+)(?P<gap>\n{0,2})"
    r"(?:Details\n-{7}\n(?:(?P<url>https?://\S{1,600}+)\n)?"
    r"(?:Author: (?P<author>[^\n]{1,500}+)\n)?\n?)?"
    r"Modified Files\n-{14}\n"
)
_ID = lazy_regex(r"[/=]([0-9a-f]{40,64}+)\b")
_REPO = lazy_regex(r"[/=]([\w.+-]{1,200})\.git\b")
_SENDER = lazy_regex(r'"?([^"<>()@]{1,200}?)"? <[^<>]{1,300}>')
_REF = lazy_regex(
    r"\s*+((Branch|Tag) (\S{1,500}+) (?:was|has been) (created|removed))\."
    r"(?:\s++View:\s++(\S++)|\s*+\Z)"
)


def read(message: Message) -> list[PushNotice]:
    if _FILES not in message.body:
        return _read_ref_mail(message)
    body = without_footer(message.body)
    found = list(_SECTIONS.finditer(body))
    if not found or not _opens_with_subject(message):
        return []
    # The message above may quote such sections; so may the diff below, once unindented.
    sections = found[-1] if found[-1]["gap"] and not message.pasted else found[0]
    url, branches = sections["url"] or "", sections["branches"].split()
    notice = PushNotice(emitter=_EMITTER, repo=_repo(url))
    if message.pasted and len(found) > 1:
        notice.warnings.append(RUN_TOGETHER.format(len(found)))
        body = body[: found[1].start() + 1]
    if len(branches) == 1:
        notice.ref = f"refs/heads/{branches[0]}"
    elif branches:
        notice.warnings.append(f"the mail does not say which was pushed: {', '.join(branches)}")
    if not (id := _ID.search(url)):
        notice.warnings.append("the mail does not give the commit's id")
        return [notice]
    commit = Commit(id[1], url=url)
    stripped = not sections["gap"]
    set_plain_message(commit, body[: sections.start()], stripped=stripped)
    committer = person(sections["committer"]) if sections["committer"] else _sender(message)
    commit.committer = committer
    if sections["author"]:
        commit.author = person(sections["author"])
    elif committer:
        commit.author = replace(committer)
    changes, truncated = body[sections.end() - 1 :], message.snippet
    if _CHANGES not in changes:  # a diff's last line comes without its line end
        changes, truncated = whole_lines(message, changes)
    _read_changes(commit, changes, stripped, truncated)
    notice.commits = [commit]
    return [notice]


def _opens_with_subject(message: Message) -> bool:
    """Whether the mail's subject repeats the start of the text's first line."""
    if not message.subject:
        return not GIT_OUTPUT.match(message.body)
    first = message.body[:1000].lstrip().partition("\n")[0]
    return squash(first)[:20] in squash(message.subject)


def _repo(url: str) -> str | None:
    return match[1] if (match := _REPO.search(url)) else None


def _sender(message: Message) -> Person | None:
    """Return the committer's name. The address may be one that the site sends all its mail from."""
    sender = _SENDER.fullmatch(message.header("from"))
    return Person(sender[1]) if sender and " via " not in sender[1] else None


def _read_changes(commit: Commit, text: str, stripped: bool, truncated: bool) -> None:
    table, _, patch = text.partition(_CHANGES)
    if stat := next(find_diffstats(table), None):
        stat.indent = 0 if stripped else 1  # the mailer strips the diffstat, but not the diff
        set_diff(commit, parse_diff(patch, stat, stripped=stripped, truncated=truncated))
    elif patch:  # a merge has no diffstat
        set_diff(commit, parse_diff(patch, stripped=stripped, truncated=truncated))
    elif rows := read_rows(table.strip("\n")):
        files = [row.as_file() for row in rows]
        set_diff(commit, Diff(files, "truncated", ["the diffstat is cut short"]))
        commit.cut.append("files")


def _read_ref_mail(message: Message) -> list[PushNotice]:
    if not (match := _REF.match(without_footer(message.body[:5000]))):
        return []
    sentence, kind, name, verb, url = match.groups()
    if not url and sentence not in message.subject:
        return []  # anyone may write such a sentence
    namespace = "refs/heads/" if kind == "Branch" else "refs/tags/"
    return [
        PushNotice(
            emitter=_EMITTER,
            repo=_repo(url or ""),
            ref=name if name.startswith("refs/") else namespace + name,
            action="created" if verb == "created" else "deleted",
        )
    ]
