"""Read the notes that wait for a release in files of their own, by the rules of each tool."""

import configparser
import json
import posixpath
import re
import textwrap
import tomllib
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import Any, Protocol, TypeVar

from commitlens.notes.file.read import is_changelog, markup_of, read_changelog
from commitlens.notes.written.note import Written, item_text, read_note
from commitlens.regex import lazy_regex

#: Returns a file's text by its path; None if there is no such file.
Read = Callable[[str], str | None]
Settings = Mapping[str, Any]
_T = TypeVar("_T")

_BUMPS = ("major", "minor", "patch")
_ITEM = lazy_regex(r"[-*+][ \t]++(?=\S)")


class Tool(Protocol):
    """One tool's rules, with a project's settings for it."""

    name: str

    def takes(self, path: str) -> bool:
        """Whether the tool reads the file at `path` as a fragment."""

    def notes(self, path: str, text: str) -> list[Written]:
        """Return the notes that it would publish. Raises ValueError for a malformed file."""


class Fragments:
    """The fragments of the project, and of the package in `folder` if there is one."""

    def __init__(self, read: Read, folder: str | None, warn: Callable[[str], None]) -> None:
        self._read, self._warn = read, warn
        self._tools: list[Tool] = []
        for root in dict.fromkeys([folder or "", ""]):
            configured = [self._load(load, root) for load in (_load_towncrier, _load_scriv)]
            # Without settings, only the names of the files tell which tool a project uses.
            guessed = [_UnconfiguredTowncrier(root), _Scriv(root, {}), _ListItems(root, read)]
            others = [self._load(_load_reno, root), self._load(_Changesets, root, folder)]
            self._tools += filter(None, [*(configured if any(configured) else guessed), *others])

    def _load(self, load: Callable[..., Tool | None], root: str, *args: object) -> Tool | None:
        """Return the tool that `load` finds in `root`; None, with a warning, for bad settings."""
        found: list[str] = []

        def read(name: str) -> str | None:
            if (text := self._read(path := _join(root, name))) is not None:
                found.append(path)
            return text

        try:
            return load(root, read, *args)
        except _BAD_SETTINGS:
            self._warn(f"cannot read the settings for fragments in {', '.join(found)}")
            return None

    def tool_of(self, path: str) -> Tool | None:
        """Return the tool whose fragment the file at `path` is, if there is one."""
        return next((tool for tool in self._tools if tool.takes(path)), None)

    def notes(self, path: str, text: str) -> list[Written]:
        """Return a fragment's notes; if it publishes none, one that hides its commit.

        Raises ValueError if the file is not in its tool's format.
        """
        tool = self.tool_of(path)
        return (tool and tool.notes(path, text)) or [Written(None, path, hides=True, raw=text)]


_BAD_SETTINGS = (
    ValueError, LookupError, TypeError, AttributeError, RecursionError, configparser.Error,
)  # fmt: skip


def _join(*parts: str) -> str:
    """Return the path that `parts` make, in which the top of the repository is ""."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


def _setting(settings: Settings, key: str, default: _T) -> _T:
    """Return a setting or its default. Raises TypeError if their types differ."""
    value = settings.get(key, default)
    if not isinstance(value, type(default)):
        raise TypeError(key)
    return value


def _toml_table(text: str | None, tool: str) -> Settings | None:
    """Return the table `[tool.<tool>]` of a TOML file, if it has one."""
    return tomllib.loads(text).get("tool", {}).get(tool) if text and tool in text else None


def _yaml(text: str) -> Any:
    """Return a YAML document with every scalar as a string. Raises ValueError if it is invalid."""
    import yaml

    try:
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError("it is not valid YAML") from error


# towncrier

#: Each type's title; None for one whose text is not published.
_TOWNCRIER_TYPES: dict[str, str | None] = {
    "feature": "Features",
    "bugfix": "Bugfixes",
    "doc": "Improved Documentation",
    "removal": "Deprecations and Removals",
    "misc": None,
}


def _load_towncrier(root: str, read: Read) -> Tool | None:
    own, project = read("towncrier.toml"), read("pyproject.toml")
    settings = _toml_table(project if own is None else own, "towncrier")
    if settings is None and own is None:
        return None
    name = tomllib.loads(project or "").get("project", {}).get("name", "")
    return _Towncrier(root, settings or {}, name)


class _Towncrier:
    """Reads `<issue>.<type>[.<counter>][.<suffix>]`, directly in the folder of a section."""

    name = "towncrier"

    def __init__(self, root: str, settings: Settings, project: str) -> None:
        sections = [section["path"] for section in settings.get("section", [{"path": ""}])]
        if "directory" in settings:
            self._folders = {_join(root, settings["directory"], path) for path in sections}
        else:
            package = (settings.get("package_dir", ""), settings.get("package") or project)
            self._folders = {_join(root, *package, path, "newsfragments") for path in sections}
        types = {
            key: {"name": key.capitalize(), **type}
            for key, type in settings.get("fragment", {}).items()
        } or {
            type.get("directory", type["name"].lower()): type for type in settings.get("type", ())
        }
        self._titles = {
            key: _setting(type, "name", "") if type.get("showcontent", True) else None
            for key, type in types.items()
        } or _TOWNCRIER_TYPES
        ignored = [posixpath.basename(settings.get("template", "")), *settings.get("ignore", ())]
        self._ignored = [pattern.lower() for pattern in ignored]
        self._orphan = _setting(settings, "orphan_prefix", "+")
        self._is_markdown = settings.get("filename", "").endswith(".md")

    def _parse(self, name: str) -> tuple[str, str | None] | None:
        """Return the issue and the type's title, if `name` is that of a fragment."""
        if any(fnmatchcase(name.lower(), pattern) for pattern in self._ignored):
            return None
        parts = name.split(".")
        at = max((n for n, part in enumerate(parts) if part in self._titles), default=0)
        return (".".join(parts[:at]), self._titles[parts[at]]) if at else None

    def takes(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        return folder in self._folders and self._parse(name) is not None

    def notes(self, path: str, text: str) -> list[Written]:
        issue, title = self._parse(posixpath.basename(path)) or ("", None)
        rst = markup_of(path) != "markdown" and not self._is_markdown
        notes = _notes_of(text, path, title, rst) if title else []
        is_orphan = self._orphan and issue.startswith(self._orphan)
        if not is_orphan and (number := re.fullmatch(r"#?0*([0-9]{1,9})", issue)):
            for note in notes:
                note.numbers.insert(0, int(number[1]))
        return notes


_USUAL_FOLDERS = "changelog changelog.d changes changes.d news news.d newsfragments"
_TYPED = lazy_regex(
    r"(?P<issue>.{1,200}?)\.(?P<type>[a-z_-]{2,30})(?:\.\d{1,9})?(?P<suffix>\.(?:rst|md|txt))?"
)


class _UnconfiguredTowncrier(_Towncrier):
    """Reads names that can only be towncrier's, where its settings are given on its command line.

    They have one of its default types, or else an issue's number and a document's suffix.
    """

    def __init__(self, root: str) -> None:
        super().__init__(root, {}, "")
        names = _USUAL_FOLDERS.split()
        self._folders = {_join(root, docs, name) for docs in ("", "doc", "docs") for name in names}

    def _parse(self, name: str) -> tuple[str, str | None] | None:
        if not (typed := _TYPED.fullmatch(name)):
            return None
        issue, type = typed["issue"], typed["type"]
        if type in self._titles or (typed["suffix"] and (issue.isdigit() or issue[0] == "+")):
            return issue, None if type == "trivial" else self._titles.get(type, type)
        return None


# scriv

_MARKDOWN_HEADING = lazy_regex(r"(#++) ++(.*)")
_UNDERLINE = lazy_regex(r"([^\w\s])\1{2,}+")
_MARKDOWN_COMMENT = lazy_regex(
    r"^[ \t]*+<!--(?:(?!-->).)*+(?:-->[ \t]*+$\n?|\Z)|^<a id=[^<>]{1,200}></a>$",
    re.MULTILINE | re.DOTALL,
)
_RST_COMMENT = lazy_regex(
    r"^\.\.(?!\.| [_\[|]| [\w+:.-]{1,60}::).*+\n?|^\.\. _[-.\w]++:$", re.MULTILINE
)


def _load_scriv(root: str, read: Read) -> Tool | None:
    def ini(name: str) -> Settings | None:
        parser, text = configparser.ConfigParser(interpolation=None), read(name) or ""
        parser.read_string(text if "scriv]" in text else "")
        return next((parser[key] for key in ("scriv", "tool.scriv") if key in parser), None)

    found = [ini("setup.cfg"), ini("tox.ini"), _toml_table(read("pyproject.toml"), "scriv")]
    settings = {key: value for own in found for key, value in (own or {}).items()}
    found.append(ini(_join(settings.get("fragment_directory", "changelog.d"), "scriv.ini")))
    if all(own is None for own in found):
        return None
    return _Scriv(root, {**settings, **(found[-1] or {})})


class _Scriv:
    """Reads every `.md` and `.rst` file directly in its folder. Headings name the categories."""

    name = "scriv"

    def __init__(self, root: str, settings: Settings) -> None:
        self._folder = _join(root, settings.get("fragment_directory", "changelog.d"))
        self._skipped = _setting(settings, "skip_fragments", "README.*")
        marker = _setting(settings, "insert_marker", "scriv-insert-here")
        self._marker = _setting(settings, "start_marker", marker)

    def takes(self, path: str) -> bool:
        if posixpath.dirname(path) != self._folder or not path.endswith((".md", ".rst")):
            return False
        return not (self._skipped.strip("./") and PurePosixPath(path).match(self._skipped))

    def notes(self, path: str, text: str) -> list[Written]:
        rst = path.endswith(".rst")
        if self._marker and self._marker in text:
            text = text.partition(self._marker)[2].partition("\n")[2]
        lines = (_RST_COMMENT if rst else _MARKDOWN_COMMENT).sub("", text).split("\n")
        return [
            _note(item, path, title, rst)
            for title, body in _sections(lines, rst)
            for item in _items(body)
        ]


def _sections(lines: list[str], rst: bool) -> list[tuple[str | None, list[str]]]:
    """Return the title and the lines of each section whose heading is of the first one's level."""
    sections: list[tuple[str | None, list[str]]] = [(None, [])]
    level = None
    for line, is_code in _with_fences(lines):
        body = sections[-1][1]
        match = None if is_code else (_UNDERLINE if rst else _MARKDOWN_HEADING).fullmatch(line)
        if not match or match[1] != (level or match[1]):
            body.append(line)
        elif not rst or (body and body[-1].strip()):  # else it is an overline
            level = match[1]
            sections.append(((body.pop() if rst else match[2]).strip(), []))
    return sections


# reno

_RENO_SECTIONS = {
    "features": "New Features",
    "issues": "Known Issues",
    "upgrade": "Upgrade Notes",
    "deprecations": "Deprecation Notes",
    "critical": "Critical Issues",
    "security": "Security Issues",
    "fixes": "Bug Fixes",
    "other": "Other Notes",
}
_RENO_BUMPS = {"major": ["upgrade"], "minor": ["features"], "patch": ["fixes"]}


def _load_reno(root: str, read: Read) -> Tool:
    text = read("releasenotes/config.yaml")
    return _Reno(root, _yaml((read("reno.yaml") or "") if text is None else text) or {})


class _Reno:
    """Reads every `.yaml` file in or below its folder: lists of notes by their sections' names."""

    name = "reno"

    def __init__(self, root: str, settings: Settings) -> None:
        self._folder = _join(root, "releasenotes", settings.get("notesdir", "notes"))
        prelude = settings.get("prelude_section_name", "prelude")
        sections = settings.get("sections", _RENO_SECTIONS.items())
        self._titles = {prelude: prelude.replace("_", " ").title()}
        self._titles |= {name: str(title) for name, title, *_ in sections}
        self._ignored = set(map(_reno_id, settings.get("ignore_notes", ())))
        self._bumps = {
            section: bump
            for bump in reversed(_BUMPS)
            for section in settings.get(f"semver_{bump}", _RENO_BUMPS[bump])
        }

    def takes(self, path: str) -> bool:
        is_inside = path.startswith(f"{self._folder}/") and path.endswith(".yaml")
        return is_inside and _reno_id(path) not in self._ignored

    def notes(self, path: str, text: str) -> list[Written]:
        if not isinstance(sections := _yaml(text) or {}, dict):
            raise ValueError("it has no sections")
        notes = []
        for name, title in self._titles.items():
            items = sections.get(name, [])
            for item in items if isinstance(items, list) else [items]:
                for note in _notes_of(item, path, title, True) if isinstance(item, str) else ():
                    note.bump = self._bumps.get(name)
                    notes.append(note)
        return notes


def _reno_id(path: str) -> str:
    """Return the 16 characters that identify a note: its name's last, or in old notes its first."""
    stem = PurePosixPath(path).stem
    return stem[:16] if "-" in stem[-16:] else stem[-16:]


# Changesets

_FRONT_MATTER = lazy_regex(r"\s*+---[ \t]*+\n((?:(?![ \t]*+---).*+\n)*+)[ \t]*+---[ \t]*+$", re.M)
_INSTRUCTIONS = ("readme.md", "agents.md", "claude.md", "gemini.md")


class _Changesets:
    """Reads the `.md` files directly in `.changeset`: each package's bump, and then a summary."""

    name = "changesets"

    def __init__(self, root: str, read: Read, folder: str | None) -> None:
        self._folder = _join(root, ".changeset")
        text = read(".changeset/config.json")
        settings = json.loads(text or "{}")
        self._ignored = list(map(str, _setting(settings, "ignore", [])))
        groups = (*settings.get("fixed", ()), *settings.get("linked", ()))
        self._groups = [list(map(str, group)) for group in groups]
        manifest = read(posixpath.relpath(f"/{folder}/package.json", f"/{root}")) if folder else ""
        #: The package that is released; None for all of them.
        self._package = _package_name(manifest) or posixpath.basename(folder) if folder else None

    def takes(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        is_note = name.endswith(".md") and name[0] != "." and name.lower() not in _INSTRUCTIONS
        return folder == self._folder and is_note

    def notes(self, path: str, text: str) -> list[Written]:
        if not (front := _FRONT_MATTER.match(text)):
            raise ValueError("it has no front matter")
        asked = _yaml(front[1]) or {}
        if not isinstance(asked, dict) or any(b not in (*_BUMPS, "none") for b in asked.values()):
            raise ValueError("its front matter must give packages major, minor, patch or none")
        asked = {n: b for n, b in asked.items() if b != "none" and not _among(n, self._ignored)}
        if own := self._package:
            groups = [group for group in self._groups if _among(own, group)]
            together = [n for n in asked if n == own or any(_among(n, g) for g in groups)]
            asked = {name: asked[name] for name in together if own in asked}
        notes = _notes_of(text[front.end() :], path, None, False) if asked else []
        for note in notes:
            note.bump = min(asked.values(), key=_BUMPS.index)
        return notes


def _package_name(manifest: str | None) -> str | None:
    try:
        return _setting(json.loads(manifest or ""), "name", "")
    except _BAD_SETTINGS:
        return None


def _among(package: str, patterns: list[str]) -> bool:
    """Whether the last of the globs that matches `package` is not negated with `!`."""
    matching = [pattern for pattern in patterns if fnmatchcase(package, pattern.lstrip("!"))]
    return bool(matching) and not matching[-1].startswith("!")


# No tool


class _ListItems:
    """Reads the Markdown files directly in `changelog/` that begin with a list item."""

    name = "list"

    def __init__(self, root: str, read: Read) -> None:
        self._folder, self._read = _join(root, "changelog"), read

    def takes(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if folder != self._folder or not name.endswith(".md") or is_changelog(path):
            return False
        if name.lower() in (*_INSTRUCTIONS, "index.md", "summary.md") or name[0] in "._":
            return False
        text = self._read(path)  # None once a release has removed it
        return text is None or bool(_ITEM.match(text.lstrip()))

    def notes(self, path: str, text: str) -> list[Written]:
        return _notes_of(text, path, None, False)


def _notes_of(text: str, path: str, category: str | None, rst: bool) -> list[Written]:
    """Return `text` as one note; as one for each item if it is a list; as none if it is blank."""
    text = textwrap.dedent(text).strip()
    items = _items(text.split("\n")) if _ITEM.match(text) else filter(None, [text])
    return [_note(item, path, category, rst) for item in items]


def _items(lines: list[str]) -> list[str]:
    """Return the text of each outermost list item, and of each stretch of prose between them."""
    blocks: list[list[str]] = []
    for line, is_code in _with_fences(textwrap.dedent("\n".join(lines)).strip("\n").split("\n")):
        last = blocks[-1] if blocks else None
        ends_item = last and _ITEM.match(last[0]) and not last[-1].strip() and line[:1].strip()
        if not last or (not is_code and (ends_item or _ITEM.match(line))):
            blocks.append([])
        blocks[-1].append(line)
    texts = (item_text(block, is_item=bool(_ITEM.match(block[0]))) for block in blocks)
    return list(filter(None, texts))


def _with_fences(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Yield each line, and whether it belongs to a block of code between backticks."""
    is_open = False
    for line in lines:
        is_fence = line.lstrip().startswith("```") and "`" not in line.lstrip().lstrip("`")
        yield line, is_open or is_fence
        is_open ^= is_fence


def _note(text: str, path: str, category: str | None, rst: bool) -> Written:
    """Return `text` as a note, read as it would be as an item of a changelog."""
    item = f"Unreleased\n==========\n\n- {textwrap.indent(text, '  ').lstrip()}"
    releases = read_changelog(item, "x.rst" if rst else "x.md").releases
    joined = next((note.text for release in releases for note in release.notes), text)
    return read_note(joined, path, category, rst=rst, verbatim=text)
