"""How a changelog writes one entry: its bullet, label, full stop, links and credit.

Each old entry is cut into its words and what stands around them. The usual surroundings are the
form, with a placeholder for each number, id or person.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from commitlens.messages.titles import TICKET
from commitlens.regex import lazy_regex

if TYPE_CHECKING:
    from commitlens.notes.file.read import Note

#: Placeholders, as characters that no text has.
NUMBER, ID, KEY, HANDLE, NAME, VALUE, URL = map(chr, range(1, 8))
_FEWEST = 2  # entries that make a form
_RELEASES = 8
_ADDRESS = r"https?://[^\s()<>]{1,300}"
_HEX = r"(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}"


def _linked(label: str) -> str:
    """Return a pattern for `label` in a link of Markdown or reST, or alone."""
    return rf"\[`?{label}`?\](?:\({_ADDRESS}\)|\[\])?|`{label} <{_ADDRESS}>`__?|(?<![\w/]){label}\b"


_PARTS = {
    NUMBER: lazy_regex(
        _linked(r"(?:\\?#|!|GH-)\d{1,9}")
        + rf"|\[\d{{1,9}}\]\({_ADDRESS}\)|:[\w-]{{2,12}}:`#?\d{{1,9}}`"
        r"|<?https?://[^\s()<>]{1,200}/(?:pull|issues|merge_requests)/\d{1,9}>?"
    ),
    ID: lazy_regex(rf"{_linked(_HEX)}|`{_HEX}`"),
    KEY: lazy_regex(_linked(rf"(?!CVE-|GHSA-|UTF-|SHA-){TICKET}")),
    HANDLE: lazy_regex(_linked(r"@[\w-]{1,40}") + r"|:(?:gh)?user:`[\w-]{1,40}`"),
    NAME: lazy_regex(r"(?<=\bby )[A-Z][^\s.,)]{0,30}(?: [A-Z][^\s,)]{0,30}\b){0,3}(?=[.)]{0,2}$)"),
}
_VALUE = lazy_regex(rf"\b(?!GH-){TICKET}|{_HEX}|(?<=@)[\w-]+|(?<=user:`)[\w-]+|\d+|^(?!GH-)[A-Z].*")
_ANY = f"[{NUMBER}-{NAME}]"
_REPEATED = lazy_regex(rf"({_ANY})(?:(?:,? and |,? |\), \(|,)\1)+")
_LEAD = lazy_regex(rf"(?:[(\[*]{{0,2}}{_ANY}[)\]*:,]{{0,3}} )+(?:[-–] )?")  # noqa: RUF001
_JOINING = r"(?i:by|in|thanks|to|and|see|pr|issue|from|fixes|closes|via)\b"
_TAIL = lazy_regex(
    rf"[.,]?(?= (?:[-\s(\[*:]|{_JOINING})*+{_ANY})(?:[-\s()\[\]*:;,.!]|{_JOINING}|{_ANY})*+$|\.?$"
)
_LABEL = lazy_regex(r"(?:\[|\*\*\[?|)([A-Za-z][A-Za-z ]{1,19}?)(?:\]?:?\*\*:?|\]:?|:) (?=\S)")
_SCOPE = lazy_regex(r"(?:\*\*|\*?\(|\[)?([\w./ -]{1,24}?)(?::\*\*|\*\*:|\)\*?:?|\]|:) ")
_CITED = lazy_regex(
    r"(?:#|\bGH-|/(?:pull|issues|merge_requests)/|:(?:pr|issue|pull|gh\w*):`#?)(\d{1,9})\b"
    rf"|\b({TICKET})\b|\b({_HEX})\b"
)


class EntryForm(NamedTuple):
    #: "markdown", "rst" or "text".
    format: str
    bullet: str
    #: What stands before and after the words, with placeholders.
    lead: str
    tail: str
    #: How each placeholder is written, with VALUE and URL in it.
    shapes: Mapping[str, str]
    #: How a label and a scope are written, around VALUE; None where entries have none.
    label: str | None
    scope: str | None
    #: Whether the words start with a capital; None where that varies.
    capital: bool | None
    has_sections: bool
    #: Whether entries cite the issue that a change closes, and not its pull request.
    cites_issues: bool = False


def cited_in(text: str) -> set[str]:
    """Return the numbers, as "#12", the ticket keys and the short commit ids in `text`."""
    return {f"#{n}" if n else key or id[:7] for n, key, id in _CITED.findall(text)}


def label_of(text: str) -> str:
    """Return the label that an entry starts with, such as BUGFIX; "" if it has none."""
    from commitlens.notes.brief.sections import section_named

    match = _LABEL.match(text)
    return (
        match[1]
        if match and (section_named(match[1]) or (text[0] == "[" and match[1].isupper()))
        else ""
    )


def _traits(note: "Note") -> Iterator[tuple[str, object]]:
    """Yield each trait of an entry's form that it shows."""
    text = re.sub(f"[{NUMBER}-{URL}]", "", note.text.partition("\n")[0][:1000])
    yield "bullet", re.sub(r"\d+[.)]", "-", note.bullet.lstrip())
    yield "indent", note.bullet.removesuffix(note.bullet.lstrip())
    yield "has_sections", bool(note.section)
    label = _LABEL.match(text) if label_of(text) else None
    yield "is_labelled", bool(label)
    if label:
        yield "label", label[0].replace(label[1], VALUE)
        text = text[label.end() :]
    for placeholder, pattern in _PARTS.items():
        if found := pattern.findall(text):
            yield placeholder, _VALUE.sub(VALUE, re.sub(_ADDRESS, URL, found[-1]), count=1)
            text = pattern.sub(placeholder, text)
    text = _REPEATED.sub(r"\1", text)
    lead = match[0] if (match := _LEAD.match(text)) else ""
    tail = _TAIL.search(text, len(lead))
    assert tail
    has_part = bool(re.search(_ANY, lead + tail[0]))
    yield "has_parts", has_part
    yield "around" if has_part else "bare", (lead, tail[0])
    scope = _SCOPE.match(text, len(lead))
    yield "is_scoped", bool(scope)
    if scope:
        yield "scope", scope[0].replace(scope[1], VALUE, 1)
    if (first := text[scope.end() if scope else len(lead) :][:1]).isalpha():
        yield "capital", first.isupper()


def entry_form_of(releases: "Sequence[Sequence[Note]]", format: str) -> EntryForm | None:
    """Return the usual form of the entries of `releases`, newest first; None if there are too few.

    Each release has one vote, and an older one a little less, so one release's slip does not count.
    """
    listed = [[note for note in notes[:40] if note.bullet.strip()] for notes in releases]
    listed = list(filter(None, listed))[:_RELEASES]
    if sum(map(len, listed)) < _FEWEST:
        return None
    votes: dict[str, dict[object, float]] = defaultdict(lambda: defaultdict(float))
    for age, notes in enumerate(listed):
        for (trait, value), count in Counter(t for note in notes for t in _traits(note)).items():
            votes[trait][value] += 0.8**age * count / len(notes)

    def usual(trait: str) -> object:
        return max(votes[trait], key=votes[trait].__getitem__, default=None)

    def share(trait: str) -> float:
        return votes[trait][True] / (sum(votes[trait].values()) or 1)

    around = usual("around" if share("has_parts") >= 1 / 3 else "bare")
    assert isinstance(around, tuple)
    return EntryForm(
        format,
        f"{usual('indent')}{usual('bullet')}",
        around[0],
        around[1],
        {placeholder: str(usual(placeholder)) for placeholder in _PARTS if votes[placeholder]},
        label=str(usual("label")) if share("is_labelled") >= 0.5 else None,
        scope=str(usual("scope")) if share("is_scoped") >= 0.25 else None,
        capital=True if share("capital") >= 0.7 else False if share("capital") <= 0.2 else None,
        has_sections=share("has_sections") >= 1 / 3,
    )


def filled(
    form: EntryForm, parts: Mapping[str, Sequence[tuple[str, str | None]]]
) -> tuple[str, str]:
    """Return the lead and the tail of an entry. `parts` has each placeholder's values and URLs.

    If a value is lacking, the words around its placeholder go too.
    """

    def written(placeholder: str) -> str:
        shape, values = form.shapes[placeholder], parts.get(placeholder)
        if not values and placeholder == HANDLE:
            return ", ".join(name for name, _ in parts.get(NAME, ())) or placeholder
        bare = f"#{VALUE}" if placeholder == NUMBER else VALUE
        linked = URL in shape or shape.endswith(("]", "[]"))
        texts = (
            (bare if linked and not url and placeholder != HANDLE else shape)
            .replace(URL, url or "")
            .replace(VALUE, value)
            for value, url in values or ()
        )
        return ", ".join(texts) or placeholder

    def without_lacking(text: str) -> str:
        text = re.sub(
            rf"(?:,? (?:{_JOINING}:? )*+)?[(\[]{_ANY}[)\]]|,? ?(?:\b{_JOINING}:? )*+{_ANY}",
            "",
            text,
        )
        return (
            re.sub(r" ?\([ ,]*\)", "", text)
            .replace("(, ", "(")
            .replace("( ", "(")
            .replace("..", ".")
        )

    lead, tail = (
        without_lacking(re.sub(_ANY, lambda m: written(m[0]), t)) for t in (form.lead, form.tail)
    )
    if not form.tail.startswith(".,"):
        tail = re.sub(r"^\.,", ".", tail)
    return lead if any(map(str.isalnum, lead)) else "", tail
