"""Commit mail of any mailer that has no module: the same few things, in any order.

X-Git-* headers

<labelled fields, a link with the id>   as `notices.fields` reads them

<message, indented or not, perhaps without the title that the subject has>
<diffstat, or a list of files>
diff --git ...

People paste commits and send patches too, so a mail counts only if it opens with its fields and
something shows that it announces the commit. From and Date are never taken for the author's.
"""

import re

from commitlens.diff.parse import files_from_diffstat, parse_diff
from commitlens.mail.message import Message
from commitlens.model import Commit, PushNotice, object_id, same_id
from commitlens.notices.common import (
    ref_action,
    set_diff,
    set_message,
    set_plain_message,
    whole_lines,
    without_footer,
)
from commitlens.notices.fields import Head, linked_id, read_head
from commitlens.notices.gitlog import (
    COMMIT_LINE,
    read_commit,
    read_commits,
    set_field,
    split_message,
)
from commitlens.notices.tags import PATCH_TAGS
from commitlens.regex import lazy_regex
from commitlens.urls import repo_name

CLUES = ("ommit", "COMMIT", "Rev", "rev", "SHA", "Hash", "://", "x-git-refname", "x-git-rev")
TURN = 75  # after every mailer that has a module, and before patches
OPENING = (
    r"(?:The following commit has been merged into the\s[^:]{1,300}+:\s++)?"
    r"Commit-ID: ++[0-9a-f]{40,64}+ *+\nGitweb:"
    r"|Gitweb:\s++\S++ *+\nCommit: ++[0-9a-f]{40}"
    r"|commit: https?://\S++ *+\nbranch: "
    r"|Author: [^\n]++\nDate: [^\n]++\nNew Revision: [0-9a-f]{40}"
)
UNKNOWN_MAILER = "its mailer is unknown, so only what it plainly labels was read"
_TIP_BOT = lazy_regex(r"\[(tip): ?([^\]\s]{1,200})\]")
_RULE = lazy_regex(r"\n---\n(?=[^\n|]{1,500}+\| |\s{0,9}+\Z)")
_SPACED_SECTION = lazy_regex(r"\ndiff {2,9}+(?=--git )")
_INDENTED = lazy_regex(r"\n*+    +\S")
_FIRST_FIELD = lazy_regex(r"^(?:commit [0-9a-f]{40}|[A-Za-z][\w -]{0,30}: |https?://)", re.M)
_INTRO_REACH = 1000
# The tags before a title end with the mailer's, since the title may begin with one of its own.
_TAGS = lazy_regex(
    r"(?i)(?:\[[^\]]{0,200}+\] *+){0,5}?\[(?=[^\]]{0,200}\b(?:commit|git)\b)[^\]]++\] *+"
    r"|(?:\[[^\]]{0,200}+\] *+){1,5}+"
)
_OF_THE_PUSH = lazy_regex(r"(?i)\b(?:branch|commits?|push(?:ed)?|updated|[0-9a-f]{7,64})\b")
_LIST_HEADING = lazy_regex(
    r"(?i)[-=#_]{3,}+|(?:added|modified|removed|deleted|changed|diff|changes|files)"
    r"(?: files| paths| changed)?:"
)
_LISTED = lazy_regex(r"([AMDRCT] ++(?:\+\d++ ++-\d++ ++)?+)?+(\S.*+)")


def read(message: Message) -> list[PushNotice]:
    if not message.headers and message.body.lstrip().startswith("commit "):
        return []  # git's own output
    ref = message.header("x-git-refname")
    old, new, rev = (object_id(message.header(f"x-git-{n}")) for n in ("oldrev", "newrev", "rev"))
    has_headers = bool(rev or (ref and (old or new)))
    body = _SPACED_SECTION.sub("\ndiff ", without_footer(message.body))
    head = _find_head(body, has_headers)
    values = head.values
    if rev and same_id(rev, values.get("id", rev)):
        values["id"] = rev
    if not ("id" in values or has_headers):
        return []
    is_tip_bot = [label for label in head.labels if label][:2] == ["Commit-ID", "Gitweb"]
    if is_tip_bot and (tag := _TIP_BOT.search(message.subject)):
        values = {"repo": tag[1], "ref": tag[2]} | values
    is_certain = has_headers or (is_tip_bot and "ref" in values)
    if not is_certain and (
        PATCH_TAGS.match(message.subject) or "Sep 17 00:00:00 2001" in message.separator
    ):
        return []  # such as a backport that kept the announcement as its description

    notice = PushNotice(emitter="tip-bot" if is_tip_bot else "general")
    if "id" in values:
        notice.commits = _read_commits(message, head, body[head.end :], is_tip_bot)
        if not (is_certain or is_tip_bot or _is_announcement(message, head, notice.commits[0])):
            return []
    else:
        notice.files = files_from_diffstat(body) or parse_diff(body).files
    if ref := ref or values.get("ref", ""):
        notice.ref = ref if ref.startswith("refs/") else f"refs/heads/{ref}"
    repo = message.header("x-git-repo") or message.header("x-git-module") or values.get("repo")
    notice.repo = repo_name(repo) if repo else _linked_repo(values.get("url", ""))
    notice.pusher = message.header("x-git-pusher") or values.get("pusher")
    # Each mail of a push may repeat its ends. They belong to the one about its last commit.
    ids = [commit.id or "" for commit in notice.commits]
    if ref and (old or new) and (not ids or any(same_id(id, new or "-") for id in ids)):
        notice.old, notice.new, notice.action = old, new, ref_action(old, new)
    if not is_tip_bot:
        notice.warnings.append(UNKNOWN_MAILER)
    return [notice]


def _find_head(body: str, has_headers: bool) -> Head:
    """Return the fields that open `body`. With X-Git-* headers, any words may come first."""
    head = read_head(body)
    if has_headers and "id" not in head.values:
        for line in _FIRST_FIELD.finditer(body, 0, _INTRO_REACH):
            if {"id", "Author"} <= (later := read_head(body, line.start())).values.keys():
                return later
    return head


def _is_announcement(message: Message, head: Head, commit: Commit) -> bool:
    """Whether a mail without X-Git-* headers tells of a commit, and does not just refer to one."""
    values = head.values
    is_dated = bool(values.keys() & {"Date", "AuthorDate", "CommitDate", "Committer"})
    is_placed = head.announces or "ref" in values
    is_titled = _has_title(message.subject, commit.subject or "")
    is_named = is_titled or not message.subject or values["id"][:7] in message.subject
    if not commit.files:  # a build's result names a commit, its author and its branch too
        is_linked = is_titled and (is_placed or "url" in values)
        return "Author" in values and is_dated and (head.announces or is_linked)
    if is_placed or "url" in values:
        return is_placed or ("Author" in values and is_named) or _says_commit(message.subject)
    # Git's own output is also what a person would paste, from a mail program or into a thread.
    is_personal = message.headers.keys() & {"user-agent", "in-reply-to"}
    is_tagged = not message.subject.startswith(commit.subject or "")
    return (
        "Author" in values and is_named and not (head.is_git_log and (is_personal or not is_tagged))
    )


def _says_commit(subject: str) -> bool:
    """Whether the tags of a subject say that it is of a commit."""
    return bool((tags := _TAGS.match(subject)) and "commit" in tags[0].lower())


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _has_title(subject: str, title: str) -> bool:
    """Whether a mail's subject has a commit's title, which it may cut short."""
    return bool(start := _letters(title)[:25]) and start in _letters(subject)


def _linked_repo(url: str) -> str | None:
    found = re.search(r"[/=]([\w.+-]{1,200}?)(?:\.git\b|(?:/-)?/commits?/)", url.partition("//")[2])
    return found[1] if found else None


def _read_commits(message: Message, head: Head, text: str, is_titled: bool) -> list[Commit]:
    """Return the commit of `head` and any that follow it in a log, oldest first."""
    values, others = head.values, []
    text, truncated = whole_lines(message, text) if text else ("", True)
    if _INDENTED.match(text) and not is_titled and ("Author" in values or "message" in values):
        if head.is_git_log and (following := COMMIT_LINE.search(text)):
            others = read_commits(text[following.start() :], truncated=truncated)
            text, truncated = text[: following.start()], False
        commit = read_commit(values["id"], f"\n{text}", truncated)
    else:
        commit = Commit(values["id"])
        is_stripped = "\n\n" not in message.body.strip() or (is_titled and text[:1] != "\n")
        _read_change(commit, text, is_stripped, truncated)
        if not is_titled:
            _add_title(commit, head, message.subject)
    commit.url = values.get("url")
    for name in ("Author", "Committer", "Date", "AuthorDate", "CommitDate", "Parents"):
        # A bare Date is the author's in git's output. A forge's timestamp may be either.
        is_unclear = name == "Date" and not head.is_git_log and values.get(name, "")[10:11] == "T"
        if name in values and not is_unclear:
            set_field(commit, name, values[name])
    commits = [commit, *others]
    first, last = commit.author_date, commits[-1].author_date
    return commits[::-1] if first and last and first > last else commits


def _read_change(commit: Commit, text: str, stripped: bool, truncated: bool) -> None:
    """Set the message, which is not indented, and the diff."""
    text = f"\n{text}"
    # A merged tag's message may hold a diffstat of its own, above the rule.
    start = rule.start() if (rule := _RULE.search(text)) else 0
    description, diff = split_message(text[start:], stripped=stripped, truncated=truncated)
    description = text[:start] + description
    whole = diff.files is not None
    if not whole and description.rstrip().endswith("\n---"):  # a merge has nothing under the rule
        description, whole = description.rstrip().removesuffix("\n---"), True
    set_diff(commit, diff)
    if not rule:
        description = _without_file_list(description, commit)
    set_plain_message(commit, description, stripped=stripped, cut=not whole)
    if diff.state == "truncated" and all(file.diff == "absent" for file in diff.files or ()):
        commit.cut.append("files")


def _without_file_list(text: str, commit: Commit) -> str:
    """Return `text` without the list of the commit's files, the rules and the link at its end."""
    paths = {path for file in commit.files or () for path in (file.path, file.old_path)}
    lines = text.split("\n")
    end = len(lines)
    for number in reversed(range(len(lines))):
        line = lines[number].strip()
        row, id = _LISTED.fullmatch(line), linked_id(line)
        is_listed = row and row[2] in paths
        if _LIST_HEADING.fullmatch(line) or (id and same_id(id, commit.id or "")):
            end = number
        elif row and not is_listed:
            break
        elif row and row[1]:
            end = number
    return "\n".join(lines[:end])


def _add_title(commit: Commit, head: Head, subject: str) -> None:
    """Put the title before a message that lacks it, from its field or else the mail's subject."""
    first, has_author = (commit.message or "").partition("\n")[0], "Author" in head.values
    title = head.values.get("title")
    if title is None:
        tags = _TAGS.match(subject)
        title = subject[tags.end() if tags else 0 :]
        title = re.sub(rf"^{(commit.id or '')[:7]}[0-9a-f]*+(?: -|:)? ", "", title)
        is_repeated = first and _letters(subject).endswith(_letters(first))
        if "message" in head.values or head.announces or is_repeated:
            return
        is_no_title = not tags or _OF_THE_PUSH.search(title) or _has_title(subject, first)
        if has_author and first and is_no_title:
            return
    if not title:
        commit.subject = commit.message = commit.pull_request = None
    elif title != first:
        set_message(commit, f"{title}\n\n{commit.message or ''}")
        commit.cut = [name for name in commit.cut if name != "subject"]
