"""Learn from a changelog's newest releases how to write the next."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from datetime import datetime
from functools import cache, partial
from itertools import pairwise
from typing import TypeVar

from commitlens import markup
from commitlens.errors import InputError
from commitlens.notes.entries import Changelog
from commitlens.notes.file.headings import (
    BULLET,
    MONTHS,
    WEEKDAYS,
    Heading,
    Title,
    read_title,
    split_tag,
)
from commitlens.notes.file.links import definitions_in, reference_in
from commitlens.notes.file.read import ChangelogFile, Release
from commitlens.notes.text import STYLES, UNRELEASED, Form, default_form, default_title
from commitlens.regex import lazy_regex

_NEWEST = 6
_NAME, _DATE = "\0", "\1"  # where they go in a title
_RST_LINK = lazy_regex(r"`([^`<]++)(?:<[^>]*+>)?`__?")
_MORE_VERSIONS = lazy_regex(r"(?<=\w)/v?\d++\.\d[\w.-]*+")
_HINT = "write one release or an Unreleased heading there yourself, or give --template"
T = TypeVar("T")
_Dater = Callable[[str, Changelog], str]

_TOKEN = lazy_regex(r"\d\d:\d\d(?::\d\d)?|(?<= )[+-]\d{4}|\d+[a-z]{0,2}|[a-z]+|.", re.IGNORECASE)


def form_of(file: ChangelogFile, format: str, name: str) -> Form:
    """Return the form of the releases in `file`; the default if it has only a preamble."""
    if not file.releases:
        _check_preamble(file, name)
        return default_form(format)
    newest = [release for release in file.releases if release.notes][:_NEWEST]
    released = [release for release in file.releases if release.version]
    model = _typical(
        released[:_NEWEST] or file.releases, lambda r: (_marks(r.heading), bool(r.date_line))
    )
    notes = [note for release in newest for note in release.notes]
    bullets = (re.sub(r"\d+[.)]", "-", note.bullet) for note in notes if note.bullet)
    pairs = [(a, b) for r in newest for a, b in pairwise(r.notes) if a.section == b.section]
    spaced = _usual(b.first_line > a.last_line + 1 for a, b in pairs)
    tight = _usual(bool(_line(file, (r.date_line or r.heading.last_line) + 1)) for r in newest)
    # Read once, as a run may write hundreds of headings.
    titles = [_title(release) for release in released]
    dates = [read_title(_line(file, r.date_line)) for r in released if r.date_line]
    labels = {definition.label.casefold() for definition in definitions_in(file)}
    defined = sum((reference_in(r.title) or "").casefold() in labels for r in released[:_NEWEST])
    is_defined = defined > sum("]()" in title.text for title in titles[:_NEWEST])
    daters = _dater(titles, name), _dater(dates, name)
    return Form(
        STYLES[format],
        partial(_heading, file, titles[:_NEWEST], model, format, is_defined, daters),
        _section(file, newest, model.heading, format),
        _usual(bullets) or "- ",
        gap=() if tight else ("",),
        spacing=("",) if spaced else (),
        closing=_closing(file),
    )


def _check_preamble(file: ChangelogFile, name: str) -> None:
    """Refuse a file that has entries of some kind, but no heading that we know for a release."""
    texts = [(at + 1, file.lines[at]) for at, kind in enumerate(file.kinds) if kind == "text"]
    entries = [n for n, text in texts if BULLET.match(text) or text.startswith(("\t", "  "))]
    untitled = [] if file.headings else [number for number, _ in texts[1:]]
    if line := next(iter(entries or untitled), None):
        raise InputError(
            f"cannot tell the form of {name}: line {line} looks like a note, but no heading"
            " names a version",
            _HINT,
        )


def _usual(values: Iterable[T]) -> T | None:
    return next((value for value, _ in Counter(values).most_common(1)), None)


def _typical(items: Sequence[T], shape: Callable[[T], Hashable]) -> T:
    """Return the first of `items`, given newest first, that has their usual shape.

    If the two newest agree, the project has changed its form, and theirs is the usual one.
    """
    shapes = list(map(shape, items))
    return items[0 if shapes[:1] == shapes[1:2] else shapes.index(_usual(shapes))]


def _marks(heading: Heading) -> Hashable:
    return heading.before, heading.after, heading.underline[:1], heading.overlined


def _title_shape(title: Title) -> Hashable:
    return _pattern(title, whole=True, dated=True), (title.name or "").startswith("v")


def _date_shape(date: str) -> Hashable:
    return re.sub(r"\d\d?(?:st|nd|rd|th)?", "0", re.sub(r"\b[^\W\d]+\.?", "a", date))


def _line(file: ChangelogFile, number: int) -> str:
    return file.lines[number - 1] if number <= len(file.lines) else ""


def _like(model: Heading, title: str) -> list[str]:
    """Return the lines of a heading for `title`, with the marks of `model`."""
    line = model.before + title + model.after
    if not model.underline:
        return [line]
    is_fixed = len(model.underline) > len(model.before + model.title) + 3
    rule = model.underline[0] * max(len(line.encode()), len(model.underline) if is_fixed else 4)
    return [*[rule] * model.overlined, line, rule]


def _section(
    file: ChangelogFile, newest: list[Release], release: Heading, format: str
) -> Callable[[str], list[str]] | None:
    """Return what writes a section's heading; None if under a third of `newest` have sections."""
    firsts = [min(r.sections, key=lambda h: h.level or 9) for r in newest if r.sections]
    if len(firsts) * 3 < len(newest):
        return None
    if firsts:
        model = _typical([heading for heading in firsts if heading.level] or firsts, _marks)
        gap = [] if _line(file, model.last_line + 1) else [""]
        return lambda title: [*_like(model, title), *gap]
    if release.level is None:
        return None
    if release.underline and format != "markdown":
        used = {h.underline[:1] for h in file.headings if (h.level or 0) <= release.level}
        rule = next((character for character in "-~^+" if character not in used), '"')
        inner = Heading("", 0, 0, underline=rule)
    else:
        inner = Heading("", 0, 0, before="#" * min(release.level + 1, 6) + " ")
    return lambda title: [*_like(inner, title), ""]


def _closing(file: ChangelogFile) -> tuple[str, ...]:
    """Return the rule between the first release and the second, if there is one."""
    if len(file.releases) < 2:
        return ()
    at = file.releases[1].first_line - 2
    while not file.lines[at]:
        at -= 1
    is_rule = file.kinds[at] == "trailer" and len(set(file.lines[at])) == 1
    return ("", file.lines[at]) if is_rule else ()


def _heading(
    file: ChangelogFile, titles: list[Title], model: Release, format: str, is_defined: bool,
    daters: tuple[_Dater, _Dater], notes: Changelog,
) -> list[str]:  # fmt: skip
    """Return the lines that open a release. `daters` are for its title and its date line."""
    if not titles:
        return _like(model.heading, default_title(notes, format))
    # A remark such as "(yanked)" is one release's own, unless others have it too.
    remarks = Counter(title.remark for title in titles if title.version)
    plain = [t for t in titles if not (t.version and t.remark) or remarks[t.remark] > 1]
    title = _typical(plain, _title_shape) if plain else None
    pattern = _pattern(title or titles[0], bool(title and notes.version), bool(notes.date))
    if not notes.version:
        before, _, after = pattern.partition(_NAME)
        pattern = re.sub(r"[@\w][^\[*]*", "", before) + _NAME + after
    elif (family := split_tag(notes.version)[0]) and (theirs := (title or titles[0]).family):
        pattern = pattern.replace(theirs, STYLES[format].text(family), 1)
    if is_defined and notes.version:  # its definition is added among the others
        pattern = pattern.replace(f"[{_NAME}]()", f"[{_NAME}]")
    is_linked = f"[{_NAME}]()" in pattern or (is_defined and not notes.version)
    version = STYLES[format].text(_version(notes.version, title or titles[0]))
    if is_linked and notes.compare_url and format == "markdown":
        pattern = re.sub(rf"\[{_NAME}\](\(\))?", "\2", pattern)
    pattern = re.sub(r"\[([^\[\]]*)\]\(\)", r"\1", pattern)
    text = pattern.replace(_NAME, version).replace("\2", markup.link(version, notes.compare_url))
    lines = _like(model.heading, daters[0](text, notes))
    if model.date_line and notes.version and notes.date:
        line = read_title(_line(file, model.date_line))
        gap = [""] * (model.date_line > model.heading.last_line + 1)
        if line.date:
            lines += [*gap, daters[1](line.text.replace(line.date[0], _DATE), notes)]
    return lines


def _title(release: Release) -> Title:
    """Return a release's title without reST links, and with the first of versions as "1.2/0.4"."""
    text = _RST_LINK.sub(lambda link: link[1].strip(), release.title)
    return read_title(_MORE_VERSIONS.sub("", text))


def _pattern(title: Title, whole: bool, dated: bool) -> str:
    """Return `title` with places for the name and the date; only up to the name unless `whole`."""
    text = title.text.replace(title.date[0], _DATE) if title.date else title.text
    name = title.name or ""
    text = text.replace(name, _NAME) if name and name in text else f"{_NAME} - {text}"
    if whole and (dated or _DATE not in text):
        return text
    before, _, after = text.partition(_NAME)
    after = after[after.find("]") :] if before.endswith("[") and "]" in after else after
    closers = re.match(r"(?:\](?:\(\))?|\*+)?", after)
    before = re.sub(rf".*{_DATE}[^\w\[]*", "", before)
    return before + _NAME + (closers[0] if closers else "") + ":" * after.endswith(":")


def _version(tag: str | None, model: Title) -> str:
    """Return the tag's version without its family, and with a "v" only if the model has one."""
    if tag is None:
        return UNRELEASED
    version = split_tag(tag)[1]
    if not (model.version and re.match(r"v?\d", version)):
        return tag
    return "v" * model.version[0].startswith("v") + version.removeprefix("v")


def _dater(models: list[Title], name: str) -> _Dater:
    """Return a function that writes a release's date into a text, as `models` write theirs."""
    samples = [title.date[0] for title in models if title.date]
    samples[:0] = [_typical(samples[:_NEWEST], _date_shape)] if samples else []
    learn = cache(lambda: date_pattern(samples))

    def dated(text: str, notes: Changelog) -> str:
        if _DATE not in text or not notes.date:
            return text
        if (pattern := learn()) is None:
            raise InputError(
                f"cannot tell the form of {name}: in {samples[0]} the day or the month may come"
                " first",
                "write this release's heading there yourself, or give --template",
            )
        return text.replace(_DATE, written_date(notes.date, pattern))

    return dated


def date_pattern(samples: list[str]) -> str | None:
    """Return a pattern for `written_date` that gives the first sample.

    The others settle what it leaves open, such as whether "May" is short for itself. None if no
    sample tells whether the day or the month comes first.
    """
    choices = _choices(samples[0])
    for other in map(_choices, samples[1:]):
        shared = [[f for f in a if f in b] for a, b in zip(choices, other, strict=False)]
        if len(other) == len(choices) and all(shared):
            choices = shared
    if any({"{dd}", "{mm}"} <= set(fields) or {"{d}", "{m}"} <= set(fields) for fields in choices):
        return None
    return "".join(fields[0] for fields in choices)


def written_date(date: datetime, pattern: str) -> str:
    month, weekday, day = MONTHS[date.month - 1], WEEKDAYS[date.weekday()], date.day
    ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if 10 < day < 14 else day % 10, "th")
    zone = f"{date:%z}" if date.utcoffset() else "UTC"
    return pattern.format(
        date, d=day, dd=f"{day:02}", th=f"{day}{ending}", m=date.month, mm=f"{date.month:02}",
        month=month, mon=month[:3], weekday=weekday, wday=weekday[:3], zone=zone,
    )  # fmt: skip


def _choices(sample: str) -> list[list[str]]:
    """Return, for each token of a date, the fields that it may be, the likeliest first."""
    tokens = _TOKEN.findall(sample)
    small = [int(token) for token in tokens if token.isdigit() and len(token) <= 2]
    if len(small) < 2:
        roles = ["d"]
    elif sample[:4].isdigit() or small[1] > 12:
        roles = ["m", "d"]
    else:
        roles = ["d", "m"] if small[0] > 12 else ["dm", "dm"]
    choices = []
    for token in tokens:
        if token.isdigit() and len(token) <= 2:
            either = [2, 1] if len(small) > 1 else [1, 2]
            widths = [1] if len(token) == 1 else [2] if token[0] == "0" else either
            choices.append([f"{{{role * w}}}" for role in roles.pop(0) for w in widths])
        else:
            choices.append(_fields(token))
    return choices


def _fields(token: str) -> list[str]:
    for names, whole, cut in ((MONTHS, "{month}", "{mon}"), (WEEKDAYS, "{weekday}", "{wday}")):
        for name in names:
            if len(token) >= 3 and name.startswith(token.title()):
                return [cut] if len(token) < len(name) else [whole, *[cut] * (len(name) == 3)]
    if ":" in token:
        return ["{0:%H:%M:%S}" if token.count(":") == 2 else "{0:%H:%M}"]
    if len(token) == 1:
        return [token]
    if token[0].isdigit():
        return ["{0:%Y}" if token.isdigit() else "{th}"]
    return ["{zone}" if token.isalpha() else "{0:%z}"]
