"""Settings, from `.commitlens.toml` or `[tool.commitlens]` in `pyproject.toml`."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, get_args

import webencodings

from commitlens.errors import CommitlensError, ConfigError, InputError
from commitlens.messages.forges import SERVICES, Forge
from commitlens.model import HEX, Kind, Role
from commitlens.urls import public_url

CONTAINERS = (
    "src", "source", "lib", "libs", "pkg", "packages", "crates", "modules", "apps", "services",
    "plugins", "components", "cmd", "internal", "3rdparty", "third_party", "vendor",
)  # fmt: skip
GROUPINGS = ("kind", "area", "scope", "component")
_HINT = "docs/configuration.md lists every setting"


class Globs:
    """Patterns in .gitignore syntax."""

    def __init__(self, patterns: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec

        self.patterns = list(patterns)
        try:
            self.matches: Callable[[str], bool] = GitIgnoreSpec.from_lines(self.patterns).match_file
        except ValueError as error:
            raise InputError(str(error), "globs are written as in .gitignore") from error


@dataclass(slots=True)
class KindRule:
    """Gives `kind` to a commit whose subject matches and whose paths all match."""

    kind: Kind
    subject: re.Pattern[str] | None = None
    paths: Globs | None = None


@dataclass(slots=True)
class PinPattern:
    """A project's own kind of pin. `pattern` has the groups `revision`, `url` and `name`."""

    files: Globs
    pattern: re.Pattern[str]
    url: str | None


@dataclass(slots=True)
class Correction:
    """Rewords, moves or hides the changelog entry of a commit, a pull request or a pattern."""

    commit: str | None = None
    pull_request: int | None = None
    pattern: re.Pattern[str] | None = None
    text: str | None = None
    section: str | None = None
    hide: bool = False

    def __str__(self) -> str:
        return (
            f"'{self.pattern.pattern}'" if self.pattern else self.commit or f"#{self.pull_request}"
        )


@dataclass(slots=True)
class Config:
    mail: list[Path] = field(default_factory=list)
    project: str | None = None
    web_url: str | None = None
    containers: frozenset[str] = frozenset(CONTAINERS)
    areas: dict[str, Globs] = field(default_factory=dict)
    roles: dict[Role, Globs] = field(default_factory=dict)
    languages: dict[str, Globs] = field(default_factory=dict)
    kinds: list[KindRule] = field(default_factory=list)
    fail_on: list[str] = field(default_factory=list)
    allow: list[str] = field(default_factory=list)
    submodule_repos: dict[str, Path] = field(default_factory=dict)
    pin_repos: dict[str, Path] = field(default_factory=dict)
    pin_patterns: list[PinPattern] = field(default_factory=list)
    group_by: str = "kind"
    tags: str = "*"
    tickets: dict[str, str] = field(default_factory=dict)
    template: Path | None = None
    forge: str | None = None
    brief: bool = False
    #: The changelog, from the top of the repository.
    changelog_file: str | None = None
    sections: list[str] = field(default_factory=list)
    corrections: list[Correction] = field(default_factory=list)
    #: The file that has these settings, and our part of it as data.
    path: Path | None = None
    data: dict[str, Any] = field(default_factory=dict)
    #: Returns a path of these settings, or raises if they may not name it.
    checked: Callable[[Path], Path] = Path


def user_path(name: str | os.PathLike[str]) -> Path:
    """Return a path with its `~` expanded. As in a shell, an unknown `~name` stays as it is."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def listed(values: Iterable[str]) -> list[str]:
    """Return `values` as a list, in which a lone string is one value."""
    return [values] if isinstance(values, str) else list(values)


def choose(values: Iterable[str], choices: Iterable[str], what: str) -> list[str]:
    """Split comma-separated `values`, and refuse any that is not among `choices`."""
    chosen = [word for value in listed(values) for word in value.replace(",", " ").split()]
    known = list(choices)
    for word in chosen:
        if word not in known:
            raise InputError(f"unknown {what} '{word}'", f"choose from: {', '.join(known)}")
    return chosen


#: Gives a file's content; None if there is no such file.
Read = Callable[[Path], bytes | None]


def read_file(path: Path) -> bytes | None:
    """Return the content of a settings file on disk; None if there is none."""
    return _content(path) if path.is_file() else None


def find_config(folders: Iterable[Path], read: Read = read_file) -> Config:
    """Return the settings of the first folder that has any."""
    for folder in folders:
        if (content := read(own := folder / ".commitlens.toml")) is not None:
            return _parsed(own, content)
        if (content := read(shared := folder / "pyproject.toml")) and _has_our_table(content):
            return _parsed(shared, content)
    return Config()


def _has_our_table(pyproject: bytes) -> bool:
    """Whether the file has settings for us, or may have: another tool's slip is not our error."""
    text = webencodings.decode(pyproject, "utf-8")[0]
    if "commitlens" not in text:
        return False
    import tomllib

    try:
        tools = tomllib.loads(text).get("tool")
    except tomllib.TOMLDecodeError:
        return re.search(r"commitlens[\"']? *(?:[].]|= *{)", text) is not None
    return isinstance(tools, dict) and "commitlens" in tools


def load_config(path: Path) -> Config:
    """Return the settings in a file."""
    return _parsed(path, _content(path))


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"{path}: cannot read the settings: {error.strerror}", _HINT) from error


def _parsed(path: Path, content: bytes) -> Config:
    import tomllib

    try:
        data = tomllib.loads(webencodings.decode(content, "utf-8", errors="strict")[0])
        tools = _Table(data, "").table("tool")
        if "commitlens" in tools.data or path.name == "pyproject.toml":
            data = tools.table("commitlens").data
        data.pop("tool", None)
        return replace(_build(_Table(data, ""), path.parent), path=path, data=data)
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path}: {path.name} is not UTF-8", "save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path}: {error}", "the file must be valid TOML") from error
    except CommitlensError as error:
        raise ConfigError(f"{path}: {error.message}", error.hint or _HINT) from error


class _Table:
    """A TOML table whose values are checked as they are taken."""

    def __init__(self, data: dict[str, Any], prefix: str) -> None:
        self.data = data
        self.prefix = prefix

    def only(self, *keys: str) -> "_Table":
        """Refuse other keys. `fail_on` is as good as `fail-on`."""
        data = {key.replace("_", "-"): value for key, value in self.data.items()}
        for key in data.keys() - keys:
            raise ConfigError(f"unknown setting '{self.prefix}{key}'", f"known: {', '.join(keys)}")
        return _Table(data, self.prefix)

    def table(self, key: str) -> "_Table":
        if not isinstance(value := self.data.get(key, {}), dict):
            raise ConfigError(f"'{self.prefix}{key}' must be a table")
        return _Table(value, f"{self.prefix}{key}.")

    def string(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.data.get(key, default), str):
            raise ConfigError(f"'{self.prefix}{key}' must be a string")
        return value

    def strings(self, key: str, default: Iterable[str] = ()) -> list[str]:
        value = self.data.get(key, list(default))
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise ConfigError(f"'{self.prefix}{key}' must be a string or a list of strings")
        return items

    def flag(self, key: str) -> bool:
        if not isinstance(value := self.data.get(key, False), bool):
            raise ConfigError(f"'{self.prefix}{key}' must be true or false")
        return value

    def pattern(self, key: str) -> re.Pattern[str] | None:
        try:
            return re.compile(text, re.IGNORECASE) if (text := self.string(key)) else None
        except re.error as error:
            raise ConfigError(f"'{self.prefix}{key}' is no regular expression: {error}") from error

    def tables(self, key: str) -> list["_Table"]:
        name, items = self.prefix + key, self.data.get(key, [])
        if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
            raise ConfigError(f"'{name}' must be a list of tables, each written [[{name}]]")
        return [_Table(item, f"{name}.") for item in items]

    def one_of(self, key: str, choices: Iterable[str], default: str = "") -> Any:
        if (value := self.string(key, default)) not in choices:
            raise ConfigError(f"'{self.prefix}{key}' must be one of: {', '.join(choices)}")
        return value

    def globs(self) -> dict[Any, Globs]:
        return {name: Globs(self.strings(name)) for name in self.data}


def _build(table: _Table, folder: Path) -> Config:
    top = table.only(
        "mail", "project", "web-url", "forge", "containers", "areas", "roles", "languages", "kinds",
        "submodules", "pins", "changelog",
    )  # fmt: skip
    pins = top.table("submodules").only("fail-on", "allow", "repos")
    notes = top.table("changelog").only(
        "group-by", "tags", "tickets", "template", "brief", "corrections", "file", "sections"
    )
    others = top.table("pins").only("repos", "patterns")
    by_url = others.table("repos")
    repos, tickets = pins.table("repos"), notes.table("tickets")

    def located(name: str) -> Path:
        if "\0" in name:
            raise ConfigError("a path may not hold a NUL")
        return folder / user_path(name)

    return Config(
        mail=[located(name) for name in top.strings("mail")],
        project=top.string("project") or None,
        web_url=_web_url(public_url(top.string("web-url"))),
        forge=top.one_of("forge", [s.name for s in SERVICES]) if "forge" in top.data else None,
        containers=frozenset(top.strings("containers", CONTAINERS)),
        areas=top.table("areas").globs(),
        roles=top.table("roles").only(*get_args(Role)).globs(),
        languages=top.table("languages").globs(),
        kinds=list(map(_kind_rule, top.tables("kinds"))),
        fail_on=_gate_rules(pins.strings("fail-on")),
        allow=pins.strings("allow"),
        submodule_repos={path: located(repos.string(path)) for path in repos.data},
        pin_repos={url: located(by_url.string(url)) for url in by_url.data},
        pin_patterns=list(map(_pin_pattern, others.tables("patterns"))),
        group_by=notes.one_of("group-by", GROUPINGS, "kind"),
        tags=notes.string("tags", "*"),
        tickets={key: tickets.string(key) for key in tickets.data},
        template=located(name) if (name := notes.string("template")) else None,
        brief=notes.flag("brief"),
        changelog_file=notes.string("file").removeprefix("./") or None,
        sections=notes.strings("sections"),
        corrections=list(map(_correction, notes.tables("corrections"))),
    )


def _web_url(url: str) -> str | None:
    if url and not Forge.of(url, any_host=True):
        raise ConfigError("'web-url' must be the repository's address, as https://HOST/OWNER/NAME")
    return url or None


def _gate_rules(names: list[str]) -> list[str]:
    if not names:
        return []
    from commitlens.pins.rules import RULES

    return choose(names, RULES, "rule")


def _pin_pattern(table: _Table) -> PinPattern:
    own = table.only("files", "pattern", "url")
    pattern, url = own.pattern("pattern"), own.string("url") or None
    groups = pattern.groupindex if pattern else {}
    if not (pattern and own.strings("files") and "revision" in groups and (url or "url" in groups)):
        raise ConfigError(
            "each of 'pins.patterns' needs 'files', a 'pattern' with a group (?P<revision>...),"
            " and a 'url' or a group of that name"
        )
    return PinPattern(Globs(own.strings("files")), re.compile(pattern.pattern, re.MULTILINE), url)


def _kind_rule(table: _Table) -> KindRule:
    rule = table.only("kind", "subject", "paths")
    subject, paths = rule.pattern("subject"), rule.strings("paths")
    if not (subject or paths):
        raise ConfigError("a rule in 'kinds' needs 'subject' or 'paths'")
    return KindRule(rule.one_of("kind", get_args(Kind)), subject, Globs(paths) if paths else None)


def _correction(table: _Table) -> Correction:
    own = table.only("commit", "pull-request", "pattern", "text", "section", "hide")
    number = str(own.data.get("pull-request", "")).lstrip("#!")
    if number and not re.fullmatch("[0-9]{1,9}", number):
        raise ConfigError(f"'{own.prefix}pull-request' must be a number")
    commit = own.string("commit").strip().lower()
    if commit and not re.fullmatch(HEX, commit):
        raise ConfigError(f"'{own.prefix}commit' must be an id of six or more digits")
    found = Correction(
        commit or None, int(number) if number else None, own.pattern("pattern"),
        own.string("text").strip() or None, own.string("section").strip() or None, own.flag("hide"),
    )  # fmt: skip
    if sum(map(bool, (commit, number, found.pattern))) != 1:
        raise ConfigError("a correction needs one of 'commit', 'pull-request' and 'pattern'")
    if not (found.text or found.section or found.hide):
        raise ConfigError(f"the correction for {found} needs 'text', 'section' or 'hide = true'")
    return found
