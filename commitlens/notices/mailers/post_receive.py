"""Git's own post-receive-email: one mail per ref. It names neither pusher nor repository.

This is an automated email from the git hooks/post-receive script. It was ...

The <reftype>, <name> has been (created|updated|deleted)
    <verb>  <id> (<type>)               newest first; sites add subjects or drop the "via"

- Log -----------------------------------------------------------------
<the commits that are new to the repository, as `git log` prints them; or a tag's message>
-----------------------------------------------------------------------

Summary of changes:
 <diffstat of the push>

hooks/post-receive
"""

import re

from commitlens.diff.parse import files_from_diffstat
from commitlens.mail.message import Message
from commitlens.model import HEX, Commit, PushAction, PushNotice, Revision, object_id
from commitlens.notices.common import without_footer
from commitlens.notices.gitlog import read_commits
from commitlens.regex import lazy_regex

CLUES = ("branch, ", "tag, ")
OPENING = (
    r"(?:This is an automated email from the git hooks/post-receive\s++script\.\s++It\s++was\s"
    r"[\s\S]{0,1000}?\n)?The (?:branch|tracking branch|tag|annotated tag), \S++\s++has\s++been\s"
)
_INTRO = lazy_regex(
    r"\s*+(?P<intro>This is an automated email from the git hooks/post-receive\s++script\."
    r"\s++It\s++was\s[\s\S]{0,1000}?\n)?"
    r"The (?P<type>branch|tracking branch|tag|annotated tag), (?P<name>\S{1,500}+)"
    r"\s++has\s++been\s++(?P<action>created|updated|deleted) *+\n"
)
_ACTIONS: dict[str, PushAction] = {"created": "created", "updated": "updated", "deleted": "deleted"}
_NAMESPACES = {"branch": "refs/heads/", "tracking branch": "refs/remotes/"}
_ROW = lazy_regex(
    r" *+(?:(via|discards|from|at|to|was|tagging) ++)?([0-9a-f]{7,64}+)(?: ++([^\n]*+))?$"
)
_TYPE = lazy_regex(r"\((?:commit|tag|tree|blob)\)")
_SENTENCE = ("This update ", "Those revisions ", "No new revisions")
_LOG = lazy_regex(r"\n- Log -{10,}+\n")
_LOG_END = lazy_regex(r"\n-{71}\n(?=\s{0,9}+(?:Summary of changes:|hooks/post-receive|-- ?\n|\Z))")
_SUMMARY = "\nSummary of changes:\n"
_FOOTER = lazy_regex(r"\n\n{0,2}hooks/post-receive *+\n--")
_SUPPRESSED = lazy_regex(r"\n\.\.\. (\d{1,9}) lines suppressed \.\.\.\s*+\Z")
_LINK = lazy_regex(r"^https?://\S++\n{1,2}(?=commit [0-9a-f]{40})", re.MULTILINE)
_GRAPH_NEW = lazy_regex(rf"-- N\s{{1,3}}\(({HEX})\)")


def read(message: Message) -> list[PushNotice]:
    intro = _INTRO.match(message.body)
    if not intro or not (
        intro["intro"] or _ROW.match(message.body[intro.end() :].partition("\n")[0])
    ):
        return []
    notice = PushNotice(
        emitter="post-receive-email",
        ref=_NAMESPACES.get(intro["type"], "refs/tags/") + intro["name"],
        action=_ACTIONS[intro["action"]],
    )
    text = _own_text(notice, message.body[intro.end() - 1 :])
    log = _LOG.search(text)
    end = _LOG_END.search(text, log.end() - 1) if log else None
    summary = text[: log.start() + 1] if log else text.partition(_SUMMARY)[0]
    is_branch = intro["type"] in _NAMESPACES
    # The log of a tag is free text, and that of a deleted branch is its old tip.
    if log and is_branch and notice.action != "deleted":
        notice.commits = _read_log(text[log.end() : end.start() + 1 if end else None], not end)
    gained = _read_rows(notice, summary, is_branch)
    _list_gained(notice, gained)
    if is_branch and notice.action != "deleted" and not end and _SUMMARY not in text:
        notice.cut += (
            ["commits"] if log and notice.action == "updated" else ["revisions", "commits"]
        )
    if end or not log:
        changes = text[end.end() - 1 if end else 0 :].partition(_SUMMARY)[2]
        notice.files = files_from_diffstat(changes)
    notice.old = object_id(message.header("x-git-oldrev")) or notice.old
    notice.new = object_id(message.header("x-git-newrev")) or notice.new
    return [notice]


def _own_text(notice: PushNotice, text: str) -> str:
    """Return `text` without the footers, and without a last line that may be cut."""
    text = without_footer(text)
    if footer := _FOOTER.search(text, max(len(text) - 1000, 0)):
        text = text[: footer.start() + 1]
    if suppressed := _SUPPRESSED.search(text, max(len(text) - 200, 0)):
        notice.warnings.append(f"the mailer left out the last {suppressed[1]} lines")
        return text[: suppressed.start() + 1]
    return text[: text.rfind("\n") + 1]


def _read_log(log: str, truncated: bool) -> list[Commit]:
    commits = read_commits(_LINK.sub("", log), truncated=truncated)
    for commit in commits:
        if "message" in commit.cut and "\n\n" not in (commit.message or ""):
            commit.cut.append("subject")
    return commits[::-1]


def _read_rows(notice: PushNotice, summary: str, is_branch: bool) -> list[Revision]:
    """Set the ends and the lost commits. Returns the gained ones, newest first."""
    gained: list[Revision] = []
    last = None
    for line in summary.split("\n"):
        if line.startswith(_SENTENCE):
            break
        if not (row := _ROW.match(line)):
            if last and line.strip():  # an archive wrapped the subject
                last.cut = True
            last = None
            continue
        verb, id, text = row[1], row[2], (row[3] or "").strip()
        subject = None if _TYPE.fullmatch(text) else text or None
        last = None
        if verb == "discards":
            notice.revisions.append(last := Revision("discard", id, subject))
            notice.old, notice.forced = notice.old or id, True
        elif verb in ("via", None) and is_branch:
            gained.append(last := Revision("add", id, subject))
            notice.new = notice.new or id
        elif verb in ("at", "to"):
            notice.new = id
        elif verb == "tagging":
            notice.tagged = id
        elif verb:
            notice.old = id
            if verb == "from" and is_branch:
                notice.forced = bool(notice.forced)
    if notice.forced and (graph := _GRAPH_NEW.search(summary)):
        notice.new = graph[1]
    return gained


def _list_gained(notice: PushNotice, gained: list[Revision]) -> None:
    """Add the gained commits to the revisions.

    The rows do not tell new commits from known ones, but the log has only the new.
    """
    described = {commit.id[:7]: commit for commit in notice.commits if commit.id}
    if notice.action == "created":  # there are no rows
        gained = [Revision("new", c.id) for c in reversed(notice.commits) if c.id]
    for row in reversed(gained):
        commit = described.get(row.id[:7])
        if commit and commit.id and commit.id.startswith(row.id):
            notice.new = commit.id if notice.new == row.id else notice.new
            row = Revision("new", commit.id, commit.subject or None, "subject" in commit.cut)
        notice.revisions.append(row)
