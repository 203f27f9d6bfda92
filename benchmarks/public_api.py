"""Whether the changes found in a public API are the right ones, and what finding them costs.

    python benchmarks/public_api.py --known MXNET HTTPX CLICK IBIS    the known answers
    python benchmarks/public_api.py CLONE OLD..NEW...                 list the breaks, with times

Times are seconds of CPU, git's processes included, and ratios are to `git diff` of the same range.
"""

import argparse
import gc
import os
import re
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from commitlens.errors import GitError
from commitlens.git.changes import changed_paths, load
from commitlens.git.clone import Clone
from commitlens.model import ApiChange, Detail
from commitlens.semantics.public_api import ApiReader

#: For each range: a name, a word of its message, whether it breaks, and the commit.
KNOWN = {
    "1.3.0..1.4.0": [
        (
            f"mxnet.{module}.arange",
            f"`infer_range` was added, which shifts {shifted}",
            True,
            "7bfe42786f",
        )
        for module, shifted in (("ndarray", "`ctx` and `dtype`"), ("symbol", "`name` and `dtype`"))
    ],
    "0.27.2..0.28.0": [
        *((f"httpx.{name}", "`proxies` was removed", True, "") for name in ("get", "Client")),
        *((f"httpx.{name}", "`app` was removed", True, "") for name in ("Client", "AsyncClient")),
    ],
    "8.1.8..8.2.0": [("click.testing.CliRunner", "`mix_stderr` was removed", True, "")],
    "87f8200cd^..87f8200cd": [
        ("ibis.backends.duckdb.Backend.read_xlsx", "was added", False, "87f8200cd")
    ],
}
#: No break names these: `__getattr__` serves them, or they only gain an optional parameter.
NO_BREAK = re.compile(r"\b(BaseCommand|MultiCommand|OptionParser|split_arg_string|read_xlsx)\b")


def cpu() -> float:
    return sum(os.times()[:4])


def listing(repo: Clone, commit: str) -> dict[str, str]:
    return repo.tree(commit).blobs or {}


def measure(clone: Path, range: str, everything: bool) -> list[ApiChange]:
    """Return the range's changes, with the commit of each break or of `everything`."""
    repo = Clone(clone)
    old, new = (repo.resolve(end) for end in range.split(".."))
    (files,) = changed_paths(repo, [(new, old)])
    times = [cpu()]
    with suppress(GitError):  # a partial clone may lack a file
        repo.run("diff", old, new)
    times.append(cpu())
    warn = partial(print, "  warning:")
    reader = ApiReader(repo.read)
    changes = reader.changes(files, partial(listing, repo, old), warn)
    times.append(cpu())
    commits = repo.history.walk([new, f"^{old}"], "--no-merges")
    load(repo, commits, Detail.PATHS)
    asked = [change for change in changes if change.breaking or everything]
    reader.attribute(asked, commits, partial(listing, repo))
    git, finding, naming = times[1] - times[0], times[2] - times[1], cpu() - times[2]
    print(
        f"{clone.name} {range}: {len(changes)} changes, {sum(c.breaking for c in changes)} "
        f"breaking, in {finding:.2f} s ({finding / max(git, 0.01):.1f}x); the commit of "
        f"{sum(bool(c.commit) for c in asked)} of {len(asked)} in {naming:.2f} s "
        f"({naming / max(git, 0.01):.1f}x)"
    )
    return changes


def known_answers(clones: list[Path]) -> bool:
    wrong = []
    for clone, (range, expected) in zip(clones, KNOWN.items(), strict=True):
        found = measure(clone, range, everything=True)
        wrong += [
            f"missed: {name} {word}"
            for name, word, breaking, commit in expected
            if not any(
                (c.name, c.breaking) == (name, breaking)
                and word in c.message
                and (c.commit or "").startswith(commit)
                for c in found
            )
        ]
        wrong += [
            f"false alarm: {c.name} {c.message}"
            for c in found
            if c.breaking and NO_BREAK.search(f"{c.name} {c.message}")
        ]
    print("\n".join(wrong) or "all known answers are right")
    return not wrong


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("arguments", nargs="+")
    parser.add_argument("--known", action="store_true")
    parser.add_argument("--all", action="store_true", help="also what does not break")
    options = parser.parse_args()
    gc.set_threshold(200_000)  # as the command does
    if options.known:
        sys.exit(not known_answers(list(map(Path, options.arguments))))
    clone, *ranges = options.arguments
    for range in ranges:
        for c in measure(Path(clone), range, options.all):
            if c.breaking or options.all:
                print(f"{'!' if c.breaking else ' '} {c.commit or '?':10.10} {c.name}: {c.message}")


if __name__ == "__main__":
    main()
