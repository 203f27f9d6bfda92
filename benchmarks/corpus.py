"""GitBox mail made from a clone's history, with the mailer's own git flags and limits.

The real mailer takes several git processes a commit; a test holds this to the same text.
"""

import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.header import Header
from email.utils import format_datetime
from pathlib import Path

from commitlens.git.changes import lacking_content, load
from commitlens.git.clone import Clone
from commitlens.model import Detail

MAX_LINE, MAX_LINES = 500, 10_000
START = datetime(2015, 1, 1, tzinfo=UTC)


def whole_commits(clone: Path, count: int, revision: str = "HEAD") -> list[str]:
    """The newest `count` commits whose content the clone has, oldest first."""
    repo = Clone(clone)
    commits = repo.history.walk([repo.resolve(revision)], "--topo-order", f"-n{2 * count}")
    # A merge's combined diff reads every parent's files.
    sides = [replace(c, parents=[parent]) for c in commits for parent in (c.parents or [])[1:]]
    load(repo, commits + sides, Detail.PATHS)
    lacking = lacking_content(repo, commits + sides)
    return [c.id for c in commits if c.id and c.id not in lacking][:count][::-1]


def git_log(clone: Path, ids: list[str], *options: str) -> Iterator[tuple[str, str]]:
    """Each commit's id and its part of the output."""
    for start in range(0, len(ids), 200):
        batch = ids[start : start + 200]
        log = ["git", "-C", clone, "log", "--no-walk=unsorted", "--no-decorate", "--stdin"]
        text = subprocess.check_output([*log, *options], input="\n".join(batch).encode())
        parts = re.split(r"\n(?=commit [0-9a-f]{40,64}\n)", text.decode(errors="replace"))
        yield from zip(batch, filter(None, parts), strict=True)


def body(log: str, project: str) -> str:
    intro = (
        "This is an automated email from the ASF dual-hosted git repository.\n\n"
        "mira pushed a commit to branch main\n"
        f"in repository https://gitbox.example.org/repos/{project}.git\n\n"
    )
    lines = (intro + log.replace("\nDate:   ", "\nAuthorDate: ", 1)).removesuffix("\n").split("\n")
    lines = [s if len(s) <= MAX_LINE else s[: MAX_LINE - 7] + " [...]" for s in lines]
    if len(lines) > MAX_LINES:
        lines[MAX_LINES:] = [f"... {len(lines) - MAX_LINES} lines suppressed ..."]
    return "\n".join(lines) + "\n"


def bodies(clone: Path, ids: list[str]) -> Iterator[tuple[str, str]]:
    for id, log in git_log(clone, ids, "-C", "--stat", "-p", "--cc"):
        yield id, body(log, "project")


def as_mail(text: str, number: int) -> bytes:
    """With an mbox separator. Each `number` is another mail, sent ten minutes after the last."""
    subject = re.search(r"\n    (.{0,60})", text)
    headers = (
        "From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n"
        f"Date: {format_datetime(START + timedelta(minutes=10 * number))}\n"
        "From: mira@example.org\nTo: commits@example.org\n"
        f"Subject: [project] 01/01: {Header(subject[1] if subject else '').encode()}\n"
        f"Message-ID: <{number}@example.org>\nMIME-Version: 1.0\n"
        "Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: 8bit\n\n"
    )
    return (headers + re.sub(r"(?m)^(>*From )", r">\1", text) + "\n").encode()


def as_another_commit(id: str, text: str, copy: int) -> str:
    """The same change under a made-up id, to make an archive larger than the history."""
    return text.replace(id, f"{(int(id[:8], 16) + copy * 0x9E3779B1) % 2**32:08x}{id[8:]}", 1)
