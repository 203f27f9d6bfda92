"""GitHub's push mail: every commit of a push, with paths but no diff.

  Branch: <ref>
  Home:   <url>
  Commit: <id>                          from here to the message, once per commit
      <url>/commit/<id>
  Author: <name> <<address>>
  Date:   <day>                         the committer's day, so it gives neither date

  Changed paths:
    (A|M|R) <path>                      R is removed; a rename is an R and an A

  Log Message:
  -----------
  <message, indented only in its first line>

Compare: <url>/compare/<id>...<id>      unless there is just one commit

The Message-ID is `<<owner>/<repo>/push/<ref>/<id>-<id>@github.com>`, with zeros for no object.
"""

import re

from commitlens.mail.message import Message
from commitlens.model import HEX, Commit, FileChange, PushNotice, Revision, Status, object_id
from commitlens.notices.common import person, ref_action, set_plain_message, without_footer
from commitlens.regex import lazy_regex
from commitlens.urls import repo_name

CLUES = ("Branch: refs/",)
OPENING = r" {0,2}Branch: refs/\S++ *+\n {0,2}Home:\s"
_INTRO = lazy_regex(r"\s*+Branch: (refs/\S++) *+\n *+Home:\s++(https?://\S++) *+(?=\n|\Z)")
_COMMIT = lazy_regex(r"\n {0,2}+Commit: ([0-9a-f]{40,64}+) *+\n\s{0,20}+(\S{1,600}+) *+(?=\n)")
_AUTHOR = lazy_regex(r"\n *+Author: ([^\n]*+)\n")
_LOG = lazy_regex(r"\n *+Log Message: *+\n *+-{11} *+\n {0,2}")
_PATH = lazy_regex(r"^ *+([AMR]) ([^\n]++)\n", re.MULTILINE)
_STATUS: dict[str, Status] = {"A": "added", "M": "modified", "R": "deleted"}
_UNSUBSCRIBE = "\nTo unsubscribe from these emails, change"
_COMPARE = lazy_regex(r"\nCompare:\s{1,3}+(\S++)\s*+\Z")
_RANGE = lazy_regex(rf"/compare/({HEX})(\^|%5E)?\.\.\.([0-9a-f]{{12,64}})$")
_MESSAGE_ID = lazy_regex(r"/([0-9a-f]{6,64}+)-([0-9a-f]{6,64}+)@github\.com>$")
_SENDER = lazy_regex(r'"?([^"<]{1,200}?)"? <noreply@github\.com>')
_TAIL = 2000


def read(message: Message) -> list[PushNotice]:
    if not (intro := _INTRO.match(message.body)):
        return []
    home = intro[2]
    notice = PushNotice(emitter="github", ref=intro[1], repo=repo_name(home), repo_url=home)
    text = without_footer(message.body[intro.end() :])
    footer = text.rfind(_UNSUBSCRIBE, max(len(text) - _TAIL, 0))
    text = text[: footer + 1] if footer >= 0 else text
    compare = _COMPARE.search(text, max(len(text) - _TAIL, 0))
    text = text[: compare.start() + 1] if compare else text
    closed = bool(compare) or footer >= 0 or text.endswith("\n\n\n")

    starts = [m for m in _COMMIT.finditer(text) if m[2] == f"{home}/commit/{m[1]}"]
    ends = [*(start.start() for start in starts[1:]), len(text)]
    for start, end in zip(starts, ends, strict=False):
        commit = _read_commit(start, text[start.end() : end], closed or end < len(text))
        notice.commits.append(commit)
        notice.revisions.append(Revision("new", start[1], commit.subject, "subject" in commit.cut))
    _read_ends(notice, message.header("message-id"), compare[1] if compare else "")
    if text.strip() and (not closed or (notice.new and notice.new not in {m[1] for m in starts})):
        notice.cut += ["revisions", "commits"]
    # With commits, the sender is the last one's author.
    sender = _SENDER.fullmatch(message.header("from"))
    if footer >= 0 and not text.strip() and sender and sender[1] != "GitHub":
        notice.pusher = sender[1]
    return [notice]


def _read_commit(start: re.Match[str], text: str, closed: bool) -> Commit:
    commit = Commit(start[1], url=start[2])
    if author := _AUTHOR.match(text):
        commit.author = person(author[1])
    log = _LOG.search(text)
    head = text[: log.start() + 1] if log else text
    if paths := _PATH.findall(head.partition("Changed paths:")[2]):
        commit.files = [FileChange(path, status=_STATUS[letter]) for letter, path in paths]
    if log:
        words = text[log.end() :]
        if not closed:  # the text may stop in what comes after the message
            words = words.partition("\n\n\n")[0].partition("\nCommit: ")[0]
        set_plain_message(commit, words, stripped="\n\n" not in head, cut=not closed)
    else:
        commit.cut += ["message", "files"]
    return commit


def _read_ends(notice: PushNotice, message_id: str, compare_url: str) -> None:
    """Set the push's old and new ids.

    The Message-ID has six digits of each, the link twelve, and the last commit the whole new id.
    """
    ends = _MESSAGE_ID.search(message_id)
    if ends and (object_id(ends[1]) or object_id(ends[2])):
        notice.old, notice.new = object_id(ends[1]), object_id(ends[2])
        notice.action = ref_action(notice.old, notice.new)
    if compared := _RANGE.search(compare_url):
        notice.new = compared[3]
        if not compared[2] and notice.action != "created":  # a new ref's range starts at <id>^
            notice.old = compared[1]
        notice.action = notice.action or ref_action(notice.old, notice.new)
    last = notice.commits[-1].id if notice.commits else None
    if last and notice.new and last.startswith(notice.new):
        notice.new = last
