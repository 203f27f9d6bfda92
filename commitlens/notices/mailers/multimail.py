"""ASF GitBox, and the git-multimail that it is built on.

This is an automated email from the ASF dual-hosted git repository.

<pusher> pushed a (change|commit) to <reftype> <ref>
in repository <url or name>

<verb> <id>  <subject>          rows of the summary
<sentences, a tag's details, the diffstat of the push, or commits as `git log` prints them>
"""

import re

from commitlens.diff.loose import CUT_MARK
from commitlens.diff.parse import files_from_diffstat
from commitlens.mail.message import Message
from commitlens.model import HEX, PushNotice, Revision, Verb, object_id, same_id
from commitlens.notices.common import ref_action, whole_lines, without_footer
from commitlens.notices.gitlog import COMMIT_LINE, read_commit, read_commits
from commitlens.regex import lazy_regex
from commitlens.urls import repo_name

CLUES = (" pushed a ",)
TURN = 10  # the commonest mailer
OPENING = (
    r"This is an automated email from the (?:ASF dual-hosted git|git hooks/post-receive)"
    r"(?!\s++script\.\s++It\s++was\s)"  # that is post-receive-email
    r"(?:[^\n]{0,30}\s{1,20}+(?:\w{1,10}\.\s{1,20}+)?[^\n]{1,200} pushed a )?"
    r"|[^\s>][^\n]{0,200}? pushed a (?:change|commit) to [^\n]{1,500}+\nin repository "
)
_INTRO = lazy_regex(
    r"\s*+(?:This is an automated email from the (ASF dual-hosted git\s+repository"
    r"|git hooks/post-receive\s+script)\.\s++)?+"
    r"(?P<pusher>[^\s>][^\n]{0,200}?) pushed a (?P<what>change|commit) to\s++"
    r"(?P<type>annotated\stag|branch|tag|reference)\s++(?P<ref>\S++)"
    r"(?:\s++in\s++repository\s++(?P<repo>[^\n]{1,500}))?"
)
_ROW = lazy_regex(
    rf" *(from|new|adds?|omits?|discards?|at|was|to|tagging|tag was) +({HEX})(?: +(.*))?$"
)
_CUT_ROW = lazy_regex(r" *(?:from|new|add|omit|discard)(?: +[0-9a-f]{0,6})?$")
_VERBS: dict[str, Verb] = {"new": "new", "add": "add", "omit": "omit", "discard": "discard"}
# What may follow a row. Anything else there is the tail of its wrapped subject.
_SENTENCE = lazy_regex(
    rf"This (?:update|change|branch|tag|annotated|reference|is an unusual)|No new revisions"
    rf"|The (?:\d+ )?revisions|{HEX} is described below|- Log -|\*\*\* WARNING"
    r"| *(?:replaces|length|by|on) "
)
_SUMMARY_END = lazy_regex(r"^(?:Summary of changes:|Detailed log of |Graph of new)", re.MULTILINE)
_CHANGES = "\nSummary of changes:\n"
_TAG_MESSAGE = lazy_regex(r"^-{71}$", re.MULTILINE)
_SUPPRESSED = lazy_regex(r"\n\.\.\. (\d+) lines suppressed \.\.\.\s*+\Z")
_FORCED = ("This update added new revisions after undoing", "This update removed existing")
_DISCARDS = "This change permanently discards"
_GRAPH_OLD = lazy_regex(rf"O -- O -- O +\(({HEX})\)")
_GRAPH_NEW = lazy_regex(rf"-- N +\S+\s+\(({HEX})\)")
_SUBJECT_ENDS = lazy_regex(rf"updated \(({HEX}) -> ({HEX})\)")
_SUBJECT_TITLE = lazy_regex(r"(?: updated|\d\d+/\d\d+): (.+)")
_NAMESPACES = {"branch": "refs/heads/", "reference": ""}


def read(message: Message) -> list[PushNotice]:
    if not (intro := _INTRO.match(message.body)):
        return []
    if not (intro[1] or intro["repo"]):
        return []  # anyone may write such a sentence
    location = (intro["repo"] or "").strip().removesuffix(".")
    is_url = "://" in location
    notice = PushNotice(
        emitter="gitbox" if "ASF" in (intro[1] or "") or "gitbox." in location else "multimail",
        pusher=intro["pusher"],
        ref=_NAMESPACES.get(intro["type"], "refs/tags/") + intro["ref"],
        repo=(repo_name(location) if is_url else location) or message.header("x-git-repo") or None,
        repo_url=location if is_url else None,
    )
    text = without_footer(message.body[intro.end() :])
    suppressed = _SUPPRESSED.search(text, max(len(text) - 200, 0))
    if suppressed:
        text = text[: suppressed.start() + 1]
        notice.warnings.append(f"the mailer left out the last {suppressed[1]} lines")
    text, truncated = whole_lines(message, text) if "\ncommit " in text else (text, False)
    truncated |= bool(suppressed)

    first = COMMIT_LINE.search(text)
    summary = text[: first.start()] if first else text
    # Only the mail of a deletion ends with its rows; in any other, a sentence follows them.
    ended = _DISCARDS in summary and text.endswith("\n") and not (suppressed or message.snippet)
    _read_summary(notice, summary, may_be_cut=not (first or ended))
    _read_ends(notice, message, combined=intro["what"] == "commit")
    title = _SUBJECT_TITLE.search(message.subject)
    subjects = [row.subject for row in notice.revisions[:2] if row.subject]
    if first and intro["what"] == "commit":
        known = (*subjects, title[1]) if title else tuple(subjects)
        notice.commits = [read_commit(first[1], text[first.end() :], truncated, known)]
    elif first:  # the option that puts the whole log into the summary mail
        log = text.partition(_CHANGES)[0]
        notice.commits = read_commits(log, truncated=truncated)
    elif intro["what"] == "commit":
        notice.cut.append("commits")
    if intro["what"] == "change" and _CHANGES in text:
        notice.files = files_from_diffstat(text.rpartition(_CHANGES)[2])
    _use_full_ids(notice)
    return [notice]


def _read_summary(notice: PushNotice, summary: str, may_be_cut: bool) -> None:
    end = _SUMMARY_END.search(summary)
    summary = summary[: end.start()] if end else summary
    before, log, after = summary.partition("\n- Log -")
    if log:  # a tag's message is free text
        summary = f"{before}\n- Log -\n{_TAG_MESSAGE.split(after)[-1]}"
    rows, open_ended = _rows(summary)
    for verb, id, text in rows:
        if listed := _VERBS.get(verb.removesuffix("s")):
            notice.revisions.append(Revision(listed, id, text or None, text.endswith(CUT_MARK)))
        elif verb == "tagging":
            notice.tagged = id
        elif verb == "at":
            notice.new, notice.action = id, "created"
        elif verb == "to":
            notice.new = id
        elif verb == "from":
            notice.old, notice.action = notice.old or id, "updated"
        else:
            notice.old, notice.action = notice.old or id, "deleted"

    combined = "were added to" in summary
    if may_be_cut and not end and (open_ended or not rows):
        notice.cut.append("revisions")
        if notice.revisions and open_ended == "row":
            notice.revisions[-1].cut = True
    removed = any(row.is_removal for row in notice.revisions)
    if notice.action != "deleted" and (removed or any(s in summary for s in _FORCED)):
        notice.action, notice.forced = "updated", True
        notice.old = notice.old or _group(_GRAPH_OLD, summary) or (rows[0][1] if rows else None)
        notice.new = notice.new or _group(_GRAPH_NEW, summary)
    elif notice.action or combined:
        notice.action, notice.forced = notice.action or "updated", False
    gained = [row.id for row in notice.revisions if not row.is_removal]
    if gained and notice.action == "updated" and not notice.new and not notice.cut:
        notice.new = gained[-1]


def _rows(summary: str) -> tuple[list[tuple[str, str, str]], str | None]:
    """Return the summary's rows, and where the text stops short.

    That is "row" inside a row, "next" before the next row's id is whole, or else None.
    """
    rows: list[tuple[str, str, list[str]]] = []
    in_row = False
    open_ended = None
    for line in summary.rstrip().split("\n"):
        row = _ROW.match(line)
        if row and len(row[2]) >= 7:
            rows.append((row[1], row[2], [row[3] or ""]))
            in_row, open_ended = True, "row"
        elif _CUT_ROW.match(line):
            open_ended = "next"
        elif in_row and line.strip() and not _SENTENCE.match(line):
            rows[-1][2].append(line)
        else:
            in_row, open_ended = False, None
    return [(v, id, " ".join(map(str.strip, text)).strip()) for v, id, text in rows], open_ended


def _read_ends(notice: PushNotice, message: Message, combined: bool) -> None:
    """Set the push's old and new ids.

    Headers, where an archive has kept them, have both ends in full; the subject, short.
    """
    old, new = message.header("x-git-oldrev"), message.header("x-git-newrev")
    if object_id(old) or object_id(new):
        # Where one mail tells of a commit and a merge on top of it, the header names the commit.
        if not (combined and notice.new and not same_id(notice.new, new)):
            notice.new = object_id(new)
        notice.old = object_id(old)
        notice.action = ref_action(notice.old, notice.new)
    elif notice.action == "updated" and (ends := _SUBJECT_ENDS.search(message.subject)):
        notice.old, notice.new = notice.old or ends[1], notice.new or ends[2]


def _use_full_ids(notice: PushNotice) -> None:
    for commit in notice.commits:
        if commit.id and notice.new and same_id(commit.id, notice.new):
            notice.new = commit.id


def _group(pattern: re.Pattern[str], text: str) -> str | None:
    return match[1] if (match := pattern.search(text)) else None
