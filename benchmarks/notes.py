"""Compare `changelog --brief` with the notes that projects published.

    python -m benchmarks.notes LABELS CLONES [--misses]

LABELS is a TSV of `repository`, `version`, `range` and `published`, the pull requests that the
release's managers listed. CLONES has a clone of each repository, in a folder of its name. Where
the range starts at a package's tag, as at `tokio-1.52.4`, only that package's folder counts.
"""

import csv
import statistics
import sys
from collections import Counter
from pathlib import Path

import commitlens
from commitlens.history.releases import read_version


def compare(row: dict[str, str], clone: Path, misses: bool) -> Counter[str]:
    """Return how many pull requests were published, listed, and both."""
    number = read_version(row["range"].partition("..")[0])
    where = commitlens.Filter(paths=[f"{number.family}/"] if number and number.family else [])
    notes = commitlens.changelog(row["range"], brief=True, where=where, repo=clone)
    listed = {entry.pull_request: entry for entry in notes.entries if entry.pull_request}
    published = {int(number) for number in row["published"].split(",")}
    if misses:
        for entry in (entry for number, entry in listed.items() if number not in published):
            print(
                f"  extra   {entry.id[:7]} {entry.kind}: {entry.scope or ''} {entry.subject[:90]}"
            )
        for omitted in notes.omitted:
            if any(f"#{n}" in (omitted.subject or "") for n in published - listed.keys()):
                print(f"  missing {omitted.id[:7]} {omitted.code}: {omitted.subject}")
    return Counter(
        published=len(published), listed=len(listed), both=len(published & listed.keys())
    )


def main(labels: Path, clones: Path, misses: bool) -> None:
    totals: dict[str, Counter[str]] = {}
    with labels.open(newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            name = row["repository"].rpartition("/")[2]
            totals.setdefault(name, Counter()).update(compare(row, clones / name, misses))
    scores = {
        name: (n["both"] / n["published"], n["both"] / n["listed"]) for name, n in totals.items()
    }
    recalls, precisions = zip(*scores.values(), strict=True)
    scores["mean"] = statistics.mean(recalls), statistics.mean(precisions)
    for name, (recall, precision) in scores.items():
        print(f"{name:12} keeps {recall:6.1%} at a precision of {precision:6.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), "--misses" in sys.argv)
