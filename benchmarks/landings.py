"""`log --patches` against the "applied" mails of kernel.org's patchwork bot.

python -m benchmarks.landings CLONE INDEX [--misses]

INDEX holds the list's mail. Each line of the bot's summary gives a patch's subject and its commit.
The patch is the one of that subject in the series that the bot answers. Commits that are not in
CLONE, such as those of another repository on the same list, are left out.
"""

import email
import email.policy
import re
import sqlite3
import sys
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import commitlens
from commitlens.git.clone import Clone
from commitlens.history.series import patch_key
from commitlens.model import Commit
from commitlens.notices.tags import tags_of

_APPLIED = re.compile(r"^  - (.+)\n +https://\S+[/=]([0-9a-f]{12,40})$", re.MULTILINE)


def applied(index: Path) -> Iterator[tuple[str, str, str]]:
    """Yield the Message-ID that the bot answers, a patch's subject, and its commit."""
    with closing(sqlite3.connect(index)) as db:
        for (data,) in db.execute("SELECT data FROM mails"):
            if b"git-patchwork-notify@" in (raw := zlib.decompress(data)):
                mail = email.message_from_bytes(raw, policy=email.policy.default)
                if "patchwork-bot" in str(mail["from"]) and not mail.is_multipart():
                    for subject, id in _APPLIED.findall(mail.get_content()):
                        yield str(mail["in-reply-to"]).strip(), subject, id


def main(clone: Path, index: Path, misses: bool) -> None:
    start = time.perf_counter()
    patches = list(commitlens.log(patches=True, repo=clone, index=index))
    print(f"{len(patches):,} patches in {time.perf_counter() - start:.0f} s:", end=" ")
    print(dict(Counter(patch.state or "unknown" for patch in patches)))
    series: dict[object, list[Commit]] = {}
    by_mail: dict[str | None, list[Commit]] = {}
    for patch in patches:
        assert patch.series
        members = series.setdefault((patch.series.id, patch.series.version), [])
        members.append(patch)
        by_mail[patch.message_id] = members
        by_mail.setdefault(patch.series.id, members)
    truth = sorted(set(applied(index)))
    full = Clone(clone).find_objects((id for _, _, id in truth), "commit")
    dated = Clone(clone).commits(full.values())
    tally: Counter[str] = Counter()
    for answered, subject, id in (row for row in truth if row[2] in full):
        named = [p for p in by_mail.get(answered, ()) if patch_key(p.subject) == patch_key(subject)]
        number = tags_of(subject).number
        patch = max(named, key=lambda p: bool(p.series and p.series.number == number), default=None)
        landed = [e.id for e in (patch and patch.later) or () if e.relation == "landed"]
        if not patch:
            outcome = "its mail was not found"
        else:
            found = "no" if not landed else "the right" if landed == [full[id]] else "a wrong"
            outcome = f"{patch.state}, with {found} commit"
            if patch.state == "superseded" and dated[full[id]].author_date != patch.author_date:
                outcome += ", whose author date is not this mail's"
        tally[outcome] += 1
        if misses and "the right" not in outcome:
            print(outcome, id, answered, subject, *landed)
    print(f"{tally.total():,} of the bot's {len(truth):,} commits are in the clone")
    for outcome, count in tally.most_common():
        print(f"{count:7,} {count / tally.total():6.1%} {outcome}")


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--misses" in sys.argv)
