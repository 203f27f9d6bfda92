"""Hold our verdicts on a library's newest releases against those of its language's own tool.

    python -m benchmarks.judges LANGUAGE RELEASES CLONE...

LANGUAGE names a module here. Its `breaks(old, new)` takes two checked-out folders, and returns the
dotted names that the tool calls broken, or raises `CannotJudgeError`. Its optional `covers(change)`
tells which of our changes the tool looks at. Each disagreement is printed.
"""

import io
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import commitlens
from benchmarks.judges.errors import CannotJudgeError
from commitlens.git.clone import Clone
from commitlens.history.releases import Releases


def is_same(one: str, other: str) -> bool:
    """Whether two dotted names are one, or one is a member of the other. Modules do not count."""
    ours, theirs = one.split("."), other.split(".")
    size = min(len(ours), len(theirs), 2)
    return ours[-size:] == theirs[-size:] or ours[-1] in theirs[:-1] or theirs[-1] in ours[:-1]


def check_out(clone: Path, tag: str, folder: Path) -> Path:
    archive = subprocess.check_output(["git", "-C", clone, "archive", tag])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="tar")
    return folder


def score(judge: ModuleType, clone: Path, old: str, new: str) -> Counter[str]:
    with tempfile.TemporaryDirectory() as work:
        try:
            theirs = set(
                judge.breaks(
                    *(
                        check_out(clone, tag, Path(work, side))
                        for side, tag in (("old", old), ("new", new))
                    )
                )
            )
        except CannotJudgeError as error:
            print(f"  {old}..{new} not judged: {error}")
            return Counter(unjudged=1)
    diff = commitlens.compare(f"{old}..{new}", repo=clone, hunks=False)
    ours = list(filter(getattr(judge, "covers", bool), diff.api_changes or ()))
    certain = [change for change in ours if change.breaking]
    extra = [c for c in certain if not any(is_same(c.name, name) for name in theirs)]
    listed = [change.name for change in ours if change.breaking is not False]
    missed = sorted(name for name in theirs if not any(is_same(own, name) for own in listed))
    for line in [
        *(f"only ours: {c.name}: {c.message}" for c in extra),
        *(f"missed: {n}" for n in missed),
    ]:
        print(f"  {old}..{new} {line}")
    others = [change for change in ours if change.change != "added" or change.breaking is not False]
    return Counter(
        releases=1, blind=bool(diff.unjudged), certain=len(certain), extra=len(extra),
        theirs=len(theirs), missed=len(missed), others=len(others),
        doubtful=sum(change.breaking is None for change in others),
    )  # fmt: skip


def main(language: str, count: int, clones: list[Path]) -> None:
    judge, n = import_module(f"benchmarks.judges.{language}"), Counter[str]()
    for path in clones:
        with Clone(path) as clone:
            releases = Releases(clone.refs)
        tags = [release.name for release in releases.families[releases.main] if release.is_final]
        print(path)
        for old, new in pairwise(tags[-count - 1 :]):
            n += score(judge, path, old, new)
    print(f"{n['releases']} releases, and {n['unjudged']} not judged; unread in {n['blind']}")
    print(f"confirmed: {n['certain'] - n['extra']} of our {n['certain']} certain breaks")
    print(f"listed: {n['theirs'] - n['missed']} of their {n['theirs']} breaks")
    print(f"may break: {n['doubtful']} of our {n['others']} changes that are no harmless addition")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(sys.argv[1], int(sys.argv[2]), [Path(name) for name in sys.argv[3:]])
