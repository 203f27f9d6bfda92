"""The reader for what CMake downloads: FetchContent, ExternalProject and CPM."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.git_sources import (
    FORGES,
    checkout_entry,
    download_entry,
    pin_unless_branch,
)
from commitlens.semantics.dependencies.listing import ANY, Entry, FindManifest, Listing
from commitlens.semantics.dependencies.syntax import expand
from commitlens.urls import public_url, repo_name

_TOKEN = lazy_regex(
    r"#\[(?P<c>=*+)\[.*?(?:\](?P=c)\]|\Z)|#[^\n]*+"
    r"|\[(?P<b>=*+)\[(?P<bracket>.*?)(?:\](?P=b)\]|\Z)"
    r'|"(?P<quoted>(?:[^"\\]|\\.)*+)"?|(?P<parenthesis>[()])'
    r'|(?P<bare>(?:[^\s()#"\\]|\\.)++)',
    re.DOTALL,
)
_VARIABLE = lazy_regex(r"\$\{([\w./+-]++)\}")
_DOWNLOADS = ("fetchcontent_declare", "fetchcontent_populate", "externalproject_add")
_CPM = ("cpmaddpackage", "cpmfindpackage", "cpmdeclarepackage")
_CPM_FORGES = {"gh": "github", "gl": "gitlab", "bb": "bitbucket"}


def read_cmake(text: str, _: FindManifest) -> Listing:
    """Read the downloads, with the variables that the file sets before each.

    A variable whose value depends on a condition stays as it is written.
    """
    listing = Listing()
    values: dict[str, str] = {}
    #: For each variable, the branches of `if` that held its last `set`.
    set_within: dict[str, list[int]] = {}
    branches: list[int] = []
    for number, (command, words) in enumerate(_commands(text)):
        if command in ("if", "elseif", "else", "endif"):
            branches = branches if command == "if" else branches[:-1]
            branches = branches if command == "endif" else [*branches, number]
        elif command == "set" and len(words) > 1:
            name, value = words[0], expand(words[1], _VARIABLE, values)
            if name in values and "CACHE" in words and "FORCE" not in words:
                continue
            replaces = set_within.get(name, branches)[: len(branches)] == branches
            values[name] = value if replaces or values[name] == value else f"${{{name}}}"
            set_within[name] = branches
        elif command in _DOWNLOADS + _CPM and words:
            words = [expand(word, _VARIABLE, values) for word in words]
            if entry := _cpm_entry(words) if command in _CPM else _entry(words[0], words):
                listing.entries.append(entry)
    return listing.keeping_rest(text)


def _commands(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each command's name in lower case, and its arguments."""
    name, depth = "", 0
    words: list[str] = []
    for token in _TOKEN.finditer(text):
        if token["parenthesis"]:
            depth += 1 if token[0] == "(" else -1
            if depth <= 0:
                yield name, words
                depth, words = 0, []
        elif token.lastgroup in ("bare", "quoted", "bracket"):
            if depth:
                words.append(token[token.lastgroup])
            else:
                name = token[0].lower()
    if depth:
        raise ValueError(f"the command {name} is not closed")


def _entry(name: str, words: list[str]) -> Entry | None:
    options = dict(pairwise(words))
    if url := options.get("GIT_REPOSITORY"):
        ref = options.get("GIT_TAG", "")
        return checkout_entry(name, url, ref or ANY, pin_unless_branch("cmake", name, url, ref))
    if "URL" in options:
        mirrors = takewhile(lambda word: "/" in word, words[words.index("URL") + 1 :])
        if urls := list(mirrors):
            return download_entry("cmake", name, urls)
    return None


def _cpm_entry(words: list[str]) -> Entry | None:
    """Return the entry of a CPM call, whose tag is `v` and its version unless it names one."""
    options = dict(pairwise(words))
    if ":" in (source := options.get("URI", words[0])):
        options = _cpm_shorthand(source) | options
    for forge, host in FORGES.items():
        if path := options.get(f"{forge.upper()}_REPOSITORY"):
            options["GIT_REPOSITORY"] = f"https://{host}/{path}.git"
    if "VERSION" in options:
        options.setdefault("GIT_TAG", f"v{options['VERSION']}")
    url = options.get("GIT_REPOSITORY") or options.get("URL", "")
    name = options.get("NAME") or repo_name(re.split("/archive/|/releases/", public_url(url))[0])
    keys = [key for key in ("GIT_REPOSITORY", "GIT_TAG", "URL") if key in options]
    return _entry(name, [word for key in keys for word in (key, options[key])])


def _cpm_shorthand(source: str) -> dict[str, str]:
    """Return the options that `gh:owner/repo@VERSION#TAG`, or the same with a URL, stands for."""
    options = {}
    while match := re.search(r"#([^#@]++)$|@([^#@/:]++)$", source):
        options["GIT_TAG" if match[1] else "VERSION"] = match[1] or match[2]
        source = source[: match.start()]
    scheme, _, path = source.partition(":")
    if scheme.lower() in _CPM_FORGES:
        key = f"{_CPM_FORGES[scheme.lower()].upper()}_REPOSITORY"
        return options | {key: path.removesuffix(".git")}
    return options | {"GIT_REPOSITORY" if source.endswith(".git") else "URL": source}
