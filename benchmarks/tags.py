"""`changelog --all` against the same commits in one range, at two numbers of tags; and
`--all --prepend` against `--all`, at 600 tags and at four times as many.

python -m benchmarks.tags [TAGS]
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import COMMITLENS, Command, race

PER_TAG = 3
PREPENDED = 600


def history(tags: int) -> str:
    """Return a line of commits with a release after every few, for `git fast-import`."""
    parts = []
    for number in range(tags * PER_TAG + 1):
        subject, line = f"{('Add', 'Fix', 'Speed up')[number % 3]} part {number}", f"n = {number}"
        parts.append(
            f"commit refs/heads/main\nmark :{number + 1}\n"
            f"committer Dev <dev@example.org> {1_500_000_000 + number * 3600} +0000\n"
            f"data {len(subject)}\n{subject}\n"
            f"M 100644 inline src/part{number % 50}.py\ndata {len(line)}\n{line}\n"
        )
        if number % PER_TAG == 0:
            parts.append(f"reset refs/tags/v1.{number // PER_TAG}.0\nfrom :{number + 1}\n")
    return "\n".join(parts)


def create(clone: Path, tags: int) -> None:
    subprocess.run(["git", "init", "-q", "-b", "main", clone], check=True)
    load = ["git", "-C", clone, "fast-import", "--quiet"]
    subprocess.run(load, input=history(tags), text=True, check=True)


def measure(clone: Path, tags: int) -> None:
    create(clone, tags)
    ours = [COMMITLENS, "changelog", "--repo", clone]
    race(
        Command(f"one range, {tags * PER_TAG:,} commits", [*ours, "v1.0.0..main"]),
        Command(f"--all, {tags:,} tags", [*ours, "--all"]),
        rounds=3,
    )


def written_by_people(numbers: range) -> str:
    """Return a changelog with a dated section for each of these releases."""
    releases = (
        f"## 1.{n}.0 - 2020-01-15\n\n### Fixed\n\n- Fault {n}.\n" for n in reversed(numbers)
    )
    return "\n".join(["# Changelog\n", *releases])


def measure_prepend(clone: Path, tags: int) -> None:
    create(clone, tags)
    plain: list[str | Path] = [COMMITLENS, "changelog", "--repo", clone, "--all"]
    file = clone / "CHANGELOG.md"
    prepend = [*plain, "--prepend", file]
    every, half = (written_by_people(range(0, tags + 1, step)) for step in (1, 2))
    race(
        Command(f"--all, {tags:,} tags", plain),
        Command("--prepend, a new file", prepend, before=lambda: file.unlink(missing_ok=True)),
        Command("--prepend, a second run", prepend),
        Command("--prepend, people wrote all", prepend, before=lambda: file.write_text(every)),
        Command("--prepend, people wrote half", prepend, before=lambda: file.write_text(half)),
        rounds=3,
    )


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 1000
    with tempfile.TemporaryDirectory() as folder:
        for tags in (size, 10 * size):
            measure(Path(folder) / str(tags), tags)
        for tags in (PREPENDED, 4 * PREPENDED):
            measure_prepend(Path(folder) / f"prepend-{tags}", tags)
