"""What only looks like a push."""

import pytest

from tests.mail.samples import DIFF, PUSH, STAT, SUBJECT, B, mail, read

QUOTED = "".join(f"> {line}\n" for line in PUSH.split("\n"))
SVN = "Author: ben\nDate: Wed Mar  6 08:30:00 2024\nNew Revision: 12\n\nLog:\nRound\n\n"
UNKNOWN = "discussion, or a mailer that commitlens does not know"


@pytest.mark.parametrize(
    ("subject", "body", "reason"),
    [
        (f"Re: {SUBJECT}", f"Why?\n\n{QUOTED}", "a reply that quotes a commit"),
        (f"Re: {SUBJECT}", QUOTED, "a reply that quotes a commit"),
        (f"Fwd: {SUBJECT}", f"See this.\n\n{PUSH}", "a reply"),
        ("Re: [PATCH] Round", f"Or this:\n---\n{STAT}\n{DIFF}", "a reply"),
        (SUBJECT, QUOTED, UNKNOWN),
        ("An idea", f"How about:\n\n{DIFF}", "discussion that includes a diff"),
        ("svn commit: r12 - /trunk", SVN + DIFF, "a Subversion commit, which has no git id"),
        ("r12", SVN + DIFF, "a Subversion commit, which has no git id"),
        ("[jira] [Commented] (TIDE-1) Round", f"Commit {B}\n{DIFF}", "a Jira notification"),
        ("[D] Round [tides]", "GitHub user ben created a discussion: Round", "a GitHub discussion"),
        ('[GH] (tides/main): Workflow run "CI" failed!', B, "the result of a workflow run"),
        (
            "[tides] Diff for: [GitHub] ben closed #7",
            DIFF,
            "the diff of a pull request, not a push",
        ),
    ],
    ids=range(12),
)
def test_other(subject, body, reason):
    notice = read(mail(body, subject))
    assert (notice.type, notice.reason, notice.subject) == ("other", reason, subject)
