"""Notes that wait for their release in files of their own: towncrier, Changesets, reno, scriv."""

import posixpath
import re
import textwrap
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field

from commitlens.notes.file.read import Note, markup_of, read_changelog
from commitlens.notes.written.note import Written, read_note
from commitlens.regex import lazy_regex

#: Gives a file's text by its path; None if there is no such file.
Read = Callable[[str], str | None]

_FOLDER = lazy_regex(
    r"(?:^|/)(?:(?P<changesets>\.changeset)|(?P<reno>releasenotes/notes)"
    r"|(?P<any>change(?:log|s)s?\.d|news\.?d|news_?fragments|upcoming_changes)"
    r"|(?P<typed>\.?change(?:log|s)s?|news)(?:/unreleased|/fragments)?)$",
    re.IGNORECASE,
)
# `123.bugfix.rst`, `+orphan.feature`, `123.doc.2.md`
_TYPED = lazy_regex(r"(?P<name>.+?)\.(?P<type>[a-z_-]{2,})(?:\.\d+)?(?:\.(?:rst|md|txt))?")
_NO_NOTE = lazy_regex(r"[._]|readme|template|index|config|pre\.json", re.IGNORECASE)
_FRONT_MATTER = lazy_regex(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_BUMPS = ("major", "minor", "patch")


@dataclass(slots=True)
class Towncrier:
    """What a project's settings for towncrier say."""

    folder: str | None = None
    is_markdown: bool = False
    #: Each type's title; None for one whose text is not published.
    titles: dict[str, str | None] = field(default_factory=lambda: {"misc": None, "trivial": None})


def read_towncrier(read: Read) -> Towncrier:
    """Return the settings in `towncrier.toml` or `pyproject.toml`, or else the defaults."""
    found = Towncrier()
    try:
        settings = tomllib.loads(read("towncrier.toml") or read("pyproject.toml") or "")
        own = settings["tool"]["towncrier"]
        types = {t["directory"]: t for t in own.get("type", ())} | own.get("fragment", {})
        for name, type in types.items():
            found.titles[name] = type.get("name", name) if type.get("showcontent", True) else None
        found.folder = posixpath.normpath(own["directory"]) if "directory" in own else None
        found.is_markdown = own.get("filename", "").endswith(".md")
    except (tomllib.TOMLDecodeError, LookupError, TypeError, AttributeError):
        pass  # towncrier would not run with them either
    return found


class Fragments:
    def __init__(self, towncrier: Towncrier) -> None:
        self._towncrier = towncrier

    def tool_of(self, path: str) -> str | None:
        """Return the convention by which the file at `path` is a note, if there is one."""
        folder, name = posixpath.split(path)
        own, match = self._towncrier.folder, _FOLDER.search(folder)
        is_own = own and f"{folder}/".startswith(f"{own}/")
        if not (is_own or match) or _NO_NOTE.match(name):
            return None
        tool = match.lastgroup if match and not is_own else "any"
        if tool in ("changesets", "reno"):
            return (
                tool
                if name.endswith(".md" if tool == "changesets" else (".yaml", ".yml"))
                else None
            )
        typed = _TYPED.fullmatch(name)
        if typed and not markup_of(f"x.{typed['type']}"):
            # In a folder that may be the product's own, `feed.py` is no note.
            is_named = markup_of(name) or typed["name"].isdigit() or name[0] == "+"
            return "towncrier" if tool == "any" or is_named else None
        is_plain = tool == "any" or folder.endswith("unreleased")
        return "plain" if is_plain and markup_of(name) else None

    def notes(self, path: str, text: str) -> list[Written]:
        """Return the notes of a file that `tool_of` knows. An empty one hides its commit.

        Raises ValueError if the file is not in its tool's format.
        """
        tool = self.tool_of(path)
        rst = markup_of(path) != "markdown" and not self._towncrier.is_markdown
        if tool == "reno":
            found = _reno(path, text)
        elif tool == "changesets":
            found = _changeset(path, text)
        elif tool == "towncrier":
            found = self._typed(path, text, rst)
        else:
            found = [read_note(n.text, path, n.section, rst=rst) for n in _listed(text, rst)]
            found = found or _whole(text, path, None, rst)
        return found or [Written(None, path, hides=True, raw=text)]

    def _typed(self, path: str, text: str, rst: bool) -> list[Written]:
        parts = _TYPED.fullmatch(posixpath.basename(path))
        assert parts
        title = self._towncrier.titles.get(parts["type"], parts["type"])
        notes = _whole(text, path, title, rst) if title else []
        for note in notes if parts["name"].isdigit() else ():
            note.numbers.insert(0, int(parts["name"][:9]))
        return notes


def _listed(body: str, rst: bool) -> list[Note]:
    """Return the list items of a text that is written as a release's part of a changelog."""
    releases = read_changelog(
        f"Unreleased\n==========\n\n{body}", "x.rst" if rst else "x.md"
    ).releases
    return [note for release in releases for note in release.notes if note.bullet.strip()]


def _whole(text: str, path: str, category: str | None, rst: bool) -> list[Written]:
    """Return `text` as one note, or as none if it is blank."""
    item = "- " + textwrap.indent(re.sub(r"^[*-] +", "", text.strip()), "  ").lstrip()
    return [read_note(note.text, path, category, rst=rst) for note in _listed(item, rst)[:1]]


def _changeset(path: str, text: str) -> list[Written]:
    if not (front := _FRONT_MATTER.match(text)):
        raise ValueError("it has no front matter")
    asked = re.findall(r""": *["']?(\w+)""", front[1])
    bump = next((bump for bump in _BUMPS if bump in asked), None)
    notes = _whole(text[front.end() :], path, None, rst=False) if bump else []
    for note in notes:
        note.bump = bump
    return notes


def _reno(path: str, text: str) -> list[Written]:
    import yaml

    try:
        sections = yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError("it is not valid YAML") from error
    if not isinstance(sections, dict):
        raise ValueError("it has no sections")
    return [
        note
        for section, items in sections.items()
        for item in (items if isinstance(items, list) else [items])
        if isinstance(item, str)
        for note in _whole(item, path, section, rst=True)
    ]
