"""Replay a project's newest releases, and compare brief notes with what it published.

    python -m benchmarks.notes RELEASES CLONE:CHANGELOG...

Each release is written again in a scratch clone, at the commit before its heading entered the
changelog and without any later tag. The changelog must be in Markdown and cite pull requests.
A release is passed over if nobody had to choose its entries, as a fifth were written beforehand, or
if fewer than half of them cite a number that git knows.
"""

import re
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import commitlens

_HEADING = re.compile(r"(?m)^#{1,3} \D{0,12}(\d+\.\d+\.\d+)(?![\w.-]*[a-z]).*$")
_NUMBER = re.compile(r"(?:#|/pull/|/issues/)(\d+)")


def git(clone: Path, *arguments: str, lines: str = "") -> str:
    command = ["git", "-C", str(clone), *arguments]
    return subprocess.check_output(command, input=lines, text=True, errors="replace")


def releases(clone: Path, file: str) -> Iterator[tuple[str, str, str]]:
    """Yield each version, its tag and the commit before its notes, newest first."""
    tags = {tag.removeprefix("v"): tag for tag in git(clone, "tag").split()}
    for version in dict.fromkeys(_HEADING.findall(git(clone, "show", f"HEAD:{file}"))):
        if tag := tags.get(version):
            heading = rf"-G^#+ [^0-9]*{re.escape(version)}([^0-9]|$)"
            wrote = git(
                clone, "log", "--first-parent", "-s", "--format=%P", heading, tag, "--", file
            )
            if wrote.strip():
                yield version, tag, wrote.splitlines()[-1].split()[0]


def notes_of(text: str, version: str | None) -> str:
    """Return what stands under a version's heading, without link definitions."""
    parts = _HEADING.split(text)
    body = dict(zip(parts[-2:0:-2], parts[:0:-2], strict=True)).get(version or "", "")
    return re.sub(r"(?m)^(?:\[[^]]+\]: |<!--).*", "", body)


def entries(notes: str) -> list[str]:
    """Return the list items. An indented one that cites no number is a detail of another."""
    items = re.findall(r"(?m)^ {0,2}[-*] .*(?:\n +[^-* \n].*)*", notes)
    return [" ".join(item.split()) for item in items if item[0] != " " or _NUMBER.search(item)]


def form(entry: str) -> tuple[str, str, bool]:
    """Return an entry's bullet, the marks around its first number, and whether it has an id."""
    cites = re.search(r"[(\[]*(?:#|https\S+/)(?=\d+\b)", entry)
    marks = re.sub(r"https\S+", "url", cites[0]) if cites else ""
    return entry[0], marks, "/commit/" in entry


def titles(notes: str) -> set[str]:
    return {title.lower() for title in re.findall(r"(?m)^#+ +(.*\S)", notes)}


def replay(clone: Path, file: str, version: str, tag: str, before: str) -> Counter[str]:
    published = notes_of(git(clone, "show", f"{tag}:{file}"), version)
    old = git(clone, "show", f"{before}:{file}")
    merged = set(_NUMBER.findall(git(clone, "log", "--format=%s", before)))
    wanted = [own for e in entries(published) if (own := merged.intersection(_NUMBER.findall(e)))]
    written_before = sum(not own.isdisjoint(_NUMBER.findall(old)) for own in wanted)
    if not wanted or 2 * len(wanted) < len(entries(published)) or 5 * written_before > len(wanted):
        return Counter()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        git(clone, "clone", "-qsn", ".", folder)
        git(work, "checkout", "-qB", "replayed", before)
        now = int(git(work, "log", "-1", "--format=%ct"))
        listed = git(work, "for-each-ref", "--format=%(creatordate:unix)0 %(refname)", "refs/tags")
        rows = map(str.split, listed.splitlines())
        later = [ref for time, ref in rows if int(time) > 10 * now or ref == f"refs/tags/{tag}"]
        git(work, "update-ref", "--stdin", lines="".join(f"delete {ref}\n" for ref in later))
        git(work, "remote", "remove", "origin")
        git(work, "remote", "add", "origin", "https://github.com/example/project")
        notes = commitlens.changelog(brief=True, release=tag, file=work / file, repo=work)
        commitlens.prepend_changelog(notes, work / file)
        written = notes_of((work / file).read_text(), version)
    ours, cited = entries(written), set(_NUMBER.findall(published))
    forms = {form(entry) for entry in entries(old)[:60] + entries(published)}
    return Counter(
        releases=1,
        numbered=(notes.next_version or "").removeprefix("v") == version,
        published=len(wanted),
        kept=sum(not own.isdisjoint(_NUMBER.findall(written)) for own in wanted),
        ours=len(ours),
        right=sum(not cited.isdisjoint(_NUMBER.findall(entry)) for entry in ours),
        formed=sum(form(entry) in forms for entry in ours),
        titles=len(titles(written)),
        known=len(titles(written) & titles(old + published)),
    )


SHARES = {
    "kept": ("kept", "published"),
    "published": ("right", "ours"),
    "form": ("formed", "ours"),
    "titles": ("known", "titles"),
    "version": ("numbered", "releases"),
}


def main(count: int, projects: list[str]) -> None:
    rows = {}
    for project in projects:
        clone, _, file = project.rpartition(":")
        newest = islice(releases(Path(clone), file), 12)
        scores = filter(None, (replay(Path(clone), file, *release) for release in newest))
        n = sum(islice(scores, count), Counter[str]())
        print(clone, n["releases"], "releases", file=sys.stderr)
        rows[clone] = [n[part] / n[whole] if n[whole] else 1 for part, whole in SHARES.values()]
    rows["mean"] = [statistics.mean(column) for column in zip(*rows.values(), strict=True)]
    for name, row in rows.items():
        print(*(f"{key} {share:4.0%} " for key, share in zip(SHARES, row, strict=True)), name)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(int(sys.argv[1]), sys.argv[2:])
