"""tip-bot, which announces the commits of Linux's tip tree. It names no pusher.

The following commit has been merged into the <branch> branch of tip:       since August 2019

Commit-ID:     <id>
Gitweb:        <url>
Author:        <name> <<address>>
AuthorDate:    <date>
Committer:     <name> <<address>>
CommitterDate: <date>                                                       CommitDate before that

<message, not indented>
---
 <diffstat>

diff --git ...
"""

from commitlens.mail.message import Message, parse_date
from commitlens.model import Commit, PushNotice
from commitlens.notices.common import (
    person,
    set_diff,
    set_plain_message,
    whole_lines,
    without_footer,
)
from commitlens.notices.gitlog import split_message
from commitlens.regex import lazy_regex

CLUES = ("\nGitweb:",)
OPENING = (
    r"(?:The following commit has been merged into the\s[^:]{1,300}+:\s++)?"
    r"Commit-ID: ++[0-9a-f]{40,64}+ *+\nGitweb:"
)
_INTRO = lazy_regex(
    r"\s*+(?:The following commit has been merged into the\s++(?P<branch>\S++)"
    r"\s++branch\s++of\s++(?P<repo>[^\s:]++):\s++)?+"
    r"Commit-ID: ++(?P<id>[0-9a-f]{40,64}+) *+\nGitweb:\s++(?P<url>\S++) *+\n"
)
_FIELD = lazy_regex(r"(Author|AuthorDate|Committer|Commit(?:ter)?Date): ++([^\n]*+)\n")
_RULE = lazy_regex(r"\n---\n(?=[^\n|]{1,500}+\| |\s{0,9}+\Z)")
_SUBJECT = lazy_regex(r"\[(tip): ?([^\]\s]{1,200})\]")


def read(message: Message) -> list[PushNotice]:
    if not (intro := _INTRO.match(message.body)):
        return []
    repo, branch = intro["repo"], intro["branch"]
    if not branch and (tag := _SUBJECT.search(message.subject)):
        repo, branch = tag.groups()
    elif not branch and "PATCH" in message.subject:
        return []  # a backport that kept the announcement as its description
    commit = Commit(intro["id"], url=intro["url"])
    text, truncated = whole_lines(message, without_footer(message.body[intro.end() :]))
    _read_change(commit, text[_read_fields(commit, text) :], truncated)
    ref = f"refs/heads/{branch}" if branch else None
    return [PushNotice(emitter="tip-bot", repo=repo, ref=ref, commits=[commit])]


def _read_fields(commit: Commit, text: str) -> int:
    """Set the commit's people and dates, and return where their fields end."""
    position = 0
    while field := _FIELD.match(text, position):
        position = field.end()
        if field[1] == "Author":
            commit.author = person(field[2])
        elif field[1] == "AuthorDate":
            commit.author_date = parse_date(field[2])
        elif field[1] == "Committer":
            commit.committer = person(field[2])
        else:
            commit.commit_date = parse_date(field[2])
            break
    return position


def _read_change(commit: Commit, text: str, truncated: bool) -> None:
    stripped = not text.startswith("\n")
    # A merged tag's message may hold a diffstat of its own, above the rule.
    start = rule.start() if (rule := _RULE.search(text)) else 0
    description, diff = split_message(text[start:], stripped=stripped, truncated=truncated)
    description = text[:start] + description
    whole = diff.files is not None
    if not whole and description.rstrip().endswith("\n---"):  # a merge has nothing under the rule
        description, whole = description.rstrip().removesuffix("\n---"), True
    set_plain_message(commit, description, stripped=stripped, cut=not whole)
    set_diff(commit, diff)
    if diff.state == "truncated" and all(file.diff == "absent" for file in diff.files or ()):
        commit.cut.append("files")
