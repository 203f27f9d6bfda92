"""ASF git-wip-us, the mailer before GitBox: one mail per commit, sent in the pusher's name.

Repository: <repo>                      these lines only in the first mail of a push
Updated Branches:
  <ref> <id> -> <id>

<message, not indented>

Project: <url>/repo
Commit: <url>/commit/<id>
Tree: <url>
Diff: <url>

Branch: <ref>
Commit: <id>
Parents, Author, Authored, Committer and Committed, a line each

<rule>
 <diffstat>
<rule>

<url>/blob/<id>/<path>                  before each file; a large commit's other mails open here
<rule>
diff --git ...
"""

import re

from commitlens.diff.parse import Diff, parse_diff
from commitlens.diff.stat import find_diffstats, read_rows
from commitlens.mail.message import Message
from commitlens.model import HEX, Commit, PushNotice
from commitlens.notices.common import (
    GIT_OUTPUT,
    RUN_TOGETHER,
    sender_login,
    set_diff,
    set_plain_message,
    whole_lines,
    without_footer,
)
from commitlens.notices.gitlog import set_field
from commitlens.regex import lazy_regex
from commitlens.urls import repo_name

CLUES = ("Updated Branches:", "Updated Tags:", "Project:", "/blob/")
TURN = 70  # it searches the text, which may open with the commit's message
OPENING = r"Repository: \S++ *+\nUpdated (?:Branches|Tags):"
_EMITTER = "git-wip-us"
_OPENING = lazy_regex(
    r"\s*+(?:Repository: (\S++) *+\n)?+(?=Updated (?:Branches|Tags):\s++refs/\S++\s)"
)
_UPDATE = lazy_regex(
    r"\s*+(?:Updated (?:Branches|Tags):\s++)?+(?P<ref>refs/\S++)\s++"
    rf"(?:(?P<old>{HEX}) -> |\[(?P<verb>created|deleted)\] )(?P<id>{HEX})"
    r"(?P<forced> \(forced update\))? *+\n"
)
_BLOCK = lazy_regex(
    r"\nProject:\s{1,3}+(?P<home>\S{1,500})/repo *+\nCommit:\s{1,3}+(?P<url>\S{1,600}+) *+\n"
    r"Tree:\s{1,3}+\S{1,600}+ *+\nDiff:\s{1,3}+\S{1,600}+ *+\n(?P<gap>\n?)"
    r"Branch: (?P<ref>\S{1,500}+) *+\nCommit: (?P<id>[0-9a-f]{40,64}+) *+\n"
)
_FIELD = lazy_regex(r"(Parents|Author|Authored|Committer|Committed):([^\n]*+)\n")
_RULE = "-" * 70 + "\n"
_BANNER = lazy_regex(
    rf"^\n?(https?://\S{{1,500}}?)/blob/({HEX})/[^\n]{{0,4096}}+\n(?:-{{70}}\n|\Z)", re.MULTILINE
)


def read(message: Message) -> list[PushNotice]:
    opening = _OPENING.match(message.body)
    block = _find_block(message)
    banner = None if opening or block else _BANNER.match(message.body[:6000].lstrip())
    if not opening and not ((block or banner) and _may_be_later_mail(message)):
        return []
    notices, position = _read_updates(message, opening.end()) if opening else ([], 0)
    home = None
    if block:
        home = block["home"]
        if not (notice := next((n for n in notices if n.ref == block["ref"]), None)):
            notices.append(notice := PushNotice(emitter=_EMITTER, ref=block["ref"]))
        commit = _read_commit(message, position, block)
        notice.commits = [commit]
        if message.pasted and (mails := len(_BLOCK.findall(message.body))) > 1:
            notice.warnings.append(RUN_TOGETHER.format(mails))
        if notice.new and block["id"].startswith(notice.new):
            notice.new = commit.id
    elif banner:
        home = banner[1]
        notices = [PushNotice(emitter=_EMITTER, commits=[_read_part(message, banner[2])])]
    elif notices and without_footer(message.body[position - 1 :]).strip():
        notices[0].cut.append("commits")
    pusher = sender_login(message)
    for notice in notices:
        notice.pusher, notice.repo_url = pusher, home
        notice.repo = repo_name(home) if home else opening[1] if opening else None
    return notices


def _find_block(message: Message) -> re.Match[str] | None:
    """Find the commit's block of fields.

    The message above it may quote another block; so may the diff below, once unindented.
    """
    body = message.body
    if "\nProject:" not in body or not (blocks := list(_BLOCK.finditer(body))):
        return None
    return blocks[-1] if blocks[-1]["gap"] and not message.pasted else blocks[0]


def _may_be_later_mail(message: Message) -> bool:
    """Whether this may be a push's second or later mail.

    Such a mail opens with free text, so whatever else is known of it has to agree.
    """
    if message.subject:
        return "git commit:" in message.subject or "ASF-Git" in message.header("x-mailer")
    return not GIT_OUTPUT.match(message.body)


def _read_updates(message: Message, position: int) -> tuple[list[PushNotice], int]:
    """Return a notice for each ref that the push changed, and where their list ends."""
    notices = []
    while row := _UPDATE.match(message.body, position):
        position = row.end()
        notice = PushNotice(emitter=_EMITTER, ref=row["ref"])
        if row["verb"] == "created":
            notice.action, notice.new = "created", row["id"]
        elif row["verb"] == "deleted":
            notice.action, notice.old = "deleted", row["id"]
        else:
            notice.action, notice.old, notice.new = "updated", row["old"], row["id"]
            notice.forced = True if row["forced"] else None
        notices.append(notice)
    if len(notices) == 1 and notices[0].action == "updated":
        notices[0].forced = "[Forced Update!]" in message.subject or notices[0].forced
    return notices, position


def _read_commit(message: Message, start: int, block: re.Match[str]) -> Commit:
    commit = Commit(block["id"], url=block["url"])
    stripped = not block["gap"]
    set_plain_message(commit, message.body[start : block.start()], stripped=stripped)
    following = _BLOCK.search(message.body, block.end()) if message.pasted else None
    text = message.body[block.end() : following.start() + 1 if following else None]
    text, truncated = whole_lines(message, without_footer(text))
    position = 0
    while field := _FIELD.match(text, position):
        set_field(commit, field[1], field[2])
        position = field.end()
    text = text[position:].lstrip("\n").removeprefix(_RULE)
    table, rule, patch = f"\n{text}".partition(f"\n{_RULE}")
    if stat := next(find_diffstats(table), None):
        patch = _BANNER.sub("", patch)
        set_diff(commit, parse_diff(patch, stat, stripped=stripped, truncated=truncated))
    elif rows := read_rows(table.strip("\n")):
        files = [row.as_file() for row in rows]
        set_diff(commit, Diff(files, "truncated", ["the diffstat is cut short"]))
        commit.cut.append("files")
    elif not rule:
        commit.cut.append("files")
    return commit


def _read_part(message: Message, id: str) -> Commit:
    """Return this mail's files of a commit that is spread over several."""
    commit = Commit(id, cut=["files"])
    text, truncated = whole_lines(message, without_footer(message.body))
    set_diff(commit, parse_diff(_BANNER.sub("", text), truncated=truncated))
    commit.diff = "truncated"
    return commit
