"""Keep the links of a Markdown changelog's versions right when releases are added."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import quote, unquote

from packaging.version import Version

from commitlens.history.releases import read_version
from commitlens.markup import safe_url
from commitlens.notes.entries import Changelog
from commitlens.notes.file.headings import DEFINITION, read_title, split_tag
from commitlens.notes.file.read import ChangelogFile
from commitlens.regex import lazy_regex

_COMPARISON = lazy_regex(r"(?P<page>.*/compare/|.*/)(?P<old>.+?)(?P<dots>\.{2,3})(?P<new>[^.].*)")
_INLINE = lazy_regex(r"\]\(([^\s()]++)\)")
_REFERENCE = lazy_regex(r"\[([^\[\]]++)\](?![(\[])")


class Definition(NamedTuple):
    """A line such as `[1.0]: https://example.org`."""

    at: int
    label: str
    url: str


def definitions_in(file: ChangelogFile) -> list[Definition]:
    found = ((at, DEFINITION.match(s)) for at, s in enumerate(file.lines) if "]:" in s)
    return [
        Definition(at, m["label"], m["url"]) for at, m in found if m and file.kinds[at] != "code"
    ]


def reference_in(title: str) -> str | None:
    """Return the label in a title such as "[1.0] - 2024-05-01" that a definition may link."""
    return next((s for s in _REFERENCE.findall(title) if read_title(s).version), None)


def relinked(
    lines: list[str], file: ChangelogFile, added: Sequence[tuple[Changelog, str | None]],
    replaced: Collection[str],
) -> list[str]:  # fmt: skip
    """Return `lines`, which were read as `file`, with the links that some new releases call for.

    `added` has each release, newest first, with the label in its heading if that needs a
    definition. `replaced` has the labels of headings that are gone.
    """
    lines, definitions = list(lines), definitions_in(file)
    newest = added[0][0]
    for at, url in _unreleased_links(file, definitions):
        lines[at] = lines[at].replace(url, _starting_at(url, newest))
    versions = [d for d in definitions if read_title(d.label).version]
    by_label = {d.label.casefold(): d for d in versions}
    numbers = [_number(d.label) or Version("0") for d in versions]
    rising = len(numbers) > 1 and numbers[0] < numbers[-1]
    if rising:
        versions, numbers = versions[::-1], numbers[::-1]
    lowest = list(accumulate(numbers, min))
    around: dict[tuple[int, bool], list[str]] = defaultdict(list)  # by line, and whether below it
    for notes, label in added if versions else ():
        if not label or not (new := _url(notes, versions)):
            continue
        if old := by_label.get(label.casefold()):
            # That of an announced version ends at a branch.
            if (ends := _COMPARISON.fullmatch(old.url)) and not _number(ends["new"]):
                lines[old.at] = lines[old.at].replace(old.url, new)
            continue
        number = _number(label)
        place = bisect_left(lowest, True, key=lambda low: number is None or low < number)
        is_oldest = place == len(versions)
        around[versions[place - is_oldest].at, is_oldest != rising].append(f"[{label}]: {new}")
    gone = {d.at for d in versions if d.label in replaced}
    step, result = -1 if rising else 1, []
    for at, line in enumerate(lines):
        result += around.get((at, False), [])[::step]
        result += [line] * (at not in gone) + around.get((at, True), [])[::step]
    return result


def _unreleased_links(file: ChangelogFile, definitions: list[Definition]) -> list[tuple[int, str]]:
    """Return the line's index and the URL of each link for what is not released."""
    titles = ((d, read_title(d.label)) for d in definitions)
    links = [(d.at, d.url) for d, title in titles if title.pending and not title.version]
    for release in file.releases:
        if not (release.version or release.planned):
            at = release.heading.first_line - 1 + release.heading.overlined
            links += [(at, url) for url in _INLINE.findall(release.title)]
    return links


def _starting_at(url: str, notes: Changelog) -> str:
    """Return the comparison `url` with the release `notes` as its start, unless that is older."""
    start, tag = _ends(notes)
    if ends := _COMPARISON.fullmatch(url):
        old, new = _number(unquote(ends["old"])), _number(tag)
        is_newer = old and new and old < new
        is_ours = split_tag(unquote(ends["old"]))[0] == split_tag(start or tag)[0]
        if is_ours and (is_newer or (notes.range or "").endswith("..HEAD")):
            return ends["page"] + quote(tag, "/@") + ends["dots"] + ends["new"]
    if not start:
        return url
    return re.sub(rf"{re.escape(quote(start))}(?![\w-]|\.\w)", quote(tag), url, count=1)


def _url(notes: Changelog, versions: list[Definition]) -> str | None:
    """Return a release's link, to the kind of page that the newest of `versions` lead to."""
    start, tag = _ends(notes)
    models = [d.url for d in versions[:6]]
    # The first release has nothing to be compared with, so its link shows no choice.
    chosen = models[: len(versions) - 1]
    pages = [
        url.rpartition("/")[0]
        for url in models
        if not _COMPARISON.fullmatch(url) and _number(unquote(url.rpartition("/")[2]))
    ]
    page = f"{pages[0]}/{quote(tag, '/@')}" if pages else None
    if page and sum(url.startswith(pages[0]) for url in chosen) * 2 > len(chosen):
        return page
    if url := safe_url(notes.compare_url):
        return url
    if start and (model := next(filter(None, map(_COMPARISON.fullmatch, models)), None)):
        return model["page"] + quote(start, "/@") + model["dots"] + quote(tag, "/@")
    return page


def _ends(notes: Changelog) -> tuple[str, str]:
    """Return the name of the start of a release, or "", and that of its tag."""
    start, dots, _ = (notes.range or "").partition("..")
    return start if dots else "", notes.tag or notes.version or ""


def _number(name: str) -> Version | None:
    version = read_title(name).version
    number = read_version(version[0]) if version else None
    return number.version if number else None
