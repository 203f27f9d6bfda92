"""Check the default range of every final release against an independent answer.

    python -m benchmarks.releases CLONE...

The answer is the version order: of the finals of the same family that were made before it, the
highest lower one. A revision such as 1.2.0.post1 or 1.2.0-r1 is a final.
"""

import re
import subprocess
import sys
from pathlib import Path

from commitlens.notes.spans import Spans
from commitlens.project.project import Project

FINAL = re.compile(r"(.*?)v?(\d+(?:\.\d+)+)(?:(?:\.post|-r?)(\d+))?")


def finals(clone: Path) -> dict[str, tuple[str, tuple[int, ...], int, str]]:
    """Return each final tag's prefix, version, commit time and commit."""
    git = ["git", "-C", str(clone)]
    found = {}
    for tag in subprocess.check_output([*git, "tag"], text=True).split():
        if (match := FINAL.fullmatch(tag)) and not re.search(r"\d|rc|beta|alpha", match[1]):
            shown = subprocess.check_output([*git, "log", "-1", "--format=%ct %H", tag], text=True)
            time, id = shown.split()
            version = (*map(int, match[2].split(".")), 0, 0)[:4]
            found[tag] = match[1], (*version, int(match[3] or 0)), int(time), id
    return found


def check(clone: Path) -> None:
    tags, right, asked = finals(clone), 0, 0
    with Project(repo=clone) as project:
        for tag, (prefix, version, time, id) in tags.items():
            lower = [
                (other[1], other[3], name)
                for name, other in tags.items()
                if other[0] == prefix and other[1] < version and other[2] <= time and other[3] != id
            ]
            if lower:
                _, commit, wanted = max(lower)
                span = Spans(project, project.clone("this"), tag, None).latest()
                asked += 1
                right += span.base == commit
                if span.base != commit:
                    print(f"  {span.range}, where the version order gives {wanted}")
    print(f"{clone.name}: {right} of {asked}")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        check(Path(folder))
