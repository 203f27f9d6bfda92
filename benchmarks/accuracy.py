"""Is what we read from mail what git says?    python -m benchmarks.accuracy CLONE [COMMITS]

Turns commits into mail, damages it as archives do, and checks files and counts against
`git show --numstat -C`. Then verifies it against the clone, as it is and with planted changes.
"""

import random
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import commitlens
from benchmarks import corpus
from commitlens.audit.recover import recover
from commitlens.diff.paths import same_path
from commitlens.git.clone import Clone
from commitlens.notices import read_notices
from fixtures.damage import shortened, stripped, wrapped

FORMS: dict[str, Callable[[str], str]] = {
    "intact": lambda text: text,
    "stripped": lambda text: stripped(shortened(text)),
    "wrapped": lambda text: wrapped(shortened(text)),
    "stripped and wrapped": lambda text: stripped(wrapped(shortened(text))),
}
Row = tuple[str, int | None, int | None]


def numstats(clone: Path, ids: list[str]) -> dict[str, list[Row]]:
    options = ("-C", "--numstat", "-z", "--diff-merges=first-parent", "--format=%ncommit %H%n")
    truth: dict[str, list[Row]] = {}
    for id, text in corpus.git_log(clone, ids, *options):
        rows = re.findall(r"([\d-]+)\t([\d-]+)\t(?:\0[^\0]*\0)?([^\0]*)\0", text)
        truth[id] = [(p, *(None if n == "-" else int(n) for n in (a, d))) for a, d, p in rows]
    return truth


def judge(commit: commitlens.Commit, truth: list[Row]) -> str:
    """A reading is "unknown" if all that it does say is right, and it warns of the rest."""
    files, verdict = commit.files or [], "equal"
    if len(files) != len(truth):
        return "unknown" if "files" in commit.cut else "wrong"
    for file, (path, *counts) in zip(files, truth, strict=True):
        if not same_path(file.path, path):
            return "wrong"
        if [file.added, file.deleted] != counts:
            if file.added is not None or not commit.warnings:
                return "wrong"
            verdict = "unknown"
    return verdict


def plant(text: str, how: str, chance: random.Random) -> str | None:
    """The mail with one thing changed, if it has such a thing."""
    if how == "another author":
        return re.sub(r"\nAuthor: .*", "\nAuthor: Eve Example <eve@example.org>", text, count=1)
    if how == "an added file":
        file = (
            "diff --git a/planted b/planted\nnew file mode 100644\n--- /dev/null\n+++ b/planted\n"
        )
        spots = [match.start() for match in re.finditer(r"\ndiff --git ", text)]
        at = chance.choice(spots) if spots else None
        return at and f"{text[:at]}\n{file}@@ -0,0 +1 @@\n+x{text[at:]}"
    pattern = (
        r"\n\+Subproject commit [0-9a-f]{20}"
        if how == "another pin"
        else r"\n\+(?!\+\+ |Subp).{0,60}\w"
    )
    start = text.find("\n@@ ")
    if (
        start < 0
        or "\nMerge: " in text[:400]
        or not (spots := list(re.compile(pattern).finditer(text, start)))
    ):
        return None
    at = chance.choice(spots).end()
    return text[: at - 1] + ("1" if text[at - 1] == "0" else "0") + text[at:]


def statuses(clone: Path, texts: dict[str, str]) -> dict[str, commitlens.Link]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mbox"
        path.write_bytes(b"".join(map(corpus.as_mail, texts.values(), range(len(texts)))))
        return {c.id: c.link for c in commitlens.verify(repo=clone, mail=path).commits}


def recovered(clone: Path, texts: dict[str, str]) -> str:
    """How many modified files are proven exact from their mail and their old blob alone."""
    files = (
        file
        for text in reversed(texts.values())
        for file in (read_notices(text.encode())[0].commits[0].files or [])[:3]
        if file.status == "modified" and file.patch and not file.is_combined
    )
    proofs: Counter[bool] = Counter()
    objects = Clone(clone)
    for file in islice(files, 300):
        old = {file.old_blob: objects.read(file.old_blob or "")}
        proofs[recover(file, old.get).proof == "exact"] += 1
    return f"{proofs[True]:,} of {proofs.total():,} modified files proven exact"


def main(clone: Path, count: int) -> None:
    ids = corpus.whole_commits(clone, count)
    mails, truth = dict(corpus.bodies(clone, ids)), numstats(clone, ids)
    print(f"{len(mails):,} commits")
    for form, damage in FORMS.items():
        texts = {id: damage(text) for id, text in mails.items()}
        verdicts: dict[str, Counter[str]] = {}
        for id, text in texts.items():
            commit = read_notices(text.encode())[0].commits[0]
            group = (
                "merges"
                if commit.is_merge
                else "cut by the mailer"
                if " suppressed ...\n" in text[-40:]
                else "whole"
            )
            verdicts.setdefault(group, Counter())[verdict := judge(commit, truth[id])] += 1
            if verdict == "wrong" or (verdict, group) == ("unknown", "whole"):
                print(f"    {verdict}: {id} {commit.warnings}", file=sys.stderr)
        print(f"{form}: " + "; ".join(f"{g} {dict(v)}" for g, v in sorted(verdicts.items())))
        links = statuses(clone, texts)
        print(f"  verify: {dict(Counter(link.status for link in links.values()))}")
        print(f"  patch, up to 3 files of each of the last commits: {recovered(clone, texts)}")
        for id, link in links.items():
            if link.mismatches:
                print(f"    differs: {id} {link.mismatches[0].message}", file=sys.stderr)

    chance = random.Random(1)
    for how in ("one altered line", "an added file", "another author", "another pin"):
        planted = {id: plant(text, how, chance) for id, text in mails.items()}
        changed = [id for id, text in planted.items() if text and text != mails[id]][-500:]
        for form in ("intact", "stripped") if changed else ():
            links = statuses(clone, {id: FORMS[form](planted[id] or "") for id in changed})
            missed = [id for id, link in links.items() if link.status != "differs"]
            print(
                f"{how}, {form}: caught {len(changed) - len(missed)} of {len(changed)}", *missed[:3]
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if sys.argv[2:] else 2000)
