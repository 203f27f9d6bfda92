"""Made-up mail for the tests of `mail` and `notices`."""

from pathlib import Path

from commitlens.notices import read_notices
from commitlens.serialize import to_dict

FIXTURES = Path(__file__).parents[2] / "fixtures"
A, B = "a1" * 20, "b2" * 20
HOME = "https://github.com/example/tides"
DATE = "Wed, 6 Mar 2024 08:30:00 +0000"

DIFF = """\
diff --git a/tide.py b/tide.py
index 1111111..2222222 100644
--- a/tide.py
+++ b/tide.py
@@ -1,2 +1,2 @@
 def height(gauge):
-    return gauge.read() if gauge else 0
+    return round(gauge.read()) if gauge and gauge.depth < 9 else None  # marée & "houle"
"""
STAT = " tide.py | 2 +-\n 1 file changed, 1 insertion(+), 1 deletion(-)\n"
SUBJECT = "[tides] branch main updated: Round the marée (#7)"
PUSH = f"""\
This is an automated email from the ASF dual-hosted git repository.

cleo pushed a commit to branch main
in repository https://gitbox.example.org/repos/tides.git


The following commit(s) were added to refs/heads/main by this push:
     new {B[:7]}  Round the marée (#7)
{B[:7]} is described below

commit {B}
Author: Zoë Marsh <zoe@example.org>
AuthorDate: Tue Mar 5 10:15:00 2024 +0100

    Round the marée (#7)
---
{STAT}
{DIFF}"""
FOOTER = """\
This is an automated message from the Apache Git Service.
To respond to the message, please log on to GitHub and use the
URL above to go to the specific comment.
"""


def mail(body, subject=SUBJECT, *headers, date=DATE):
    head = ["From: cleo@example.org", f"Subject: {subject}", *([f"Date: {date}"] if date else [])]
    return "\n".join([*head, *headers, "", ""]).encode() + (
        body if isinstance(body, bytes) else body.encode()
    )


def relayed(opening, link="pull/7", comment="", rule="-" * 64):
    """The body of a mail from GitBox's relay of GitHub."""
    text = "".join(f"   {line}\n" for line in comment.split("\n"))
    return f"{opening}\nURL: {HOME}/{link}\n\n\n{text}\n\n{rule}\n{FOOTER}"


def read_all(data):
    return read_notices(data if isinstance(data, bytes) else data.encode())


def read(data):
    (notice,) = read_all(data)
    return notice


def plain(notice):
    """Everything in a notice but where it was found, with the text of its diffs."""
    files = [file for commit in getattr(notice, "commits", []) for file in commit.files or []]
    return to_dict(notice) | {"source": None, "patches": [file.patch for file in files]}


def counts(commit):
    return [(file.path, file.added, file.deleted) for file in commit.files]
