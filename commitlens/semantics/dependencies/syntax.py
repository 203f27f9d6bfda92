"""TOML, YAML and variables, as the readers share them."""

import re
from collections.abc import Mapping
from typing import Any

from commitlens.regex import lazy_regex

MAX_YAML_DEPTH = 32
#: A longer value is no version or URL. The limit stops variables that double each other.
MAX_VALUE = 2000

_TOML_TOKEN = lazy_regex(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{0,5}|"(?:[^"\\\n]|\\.)*+"?'
    r"|'''(?:[^']|'(?!''))*+'{0,5}|'[^'\n]*+'?"
    r"""|#[^\n]*+|[^"'#{}\[\],\s]++|.""",
    re.DOTALL,
)


def load_toml(text: str) -> dict[str, Any]:
    """Parse TOML, with version 1.1's line breaks and trailing commas in inline tables."""
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return tomllib.loads(_join_inline_tables(text))


def _join_inline_tables(text: str) -> str:
    kept: list[str] = []
    opened: list[str] = []
    for token in _TOML_TOKEN.findall(text):
        if opened[-1:] == ["{"] and (token.isspace() or token[0] == "#"):
            if kept[-1] not in (",", " "):
                kept.append(" ")
            continue
        if token in ("{", "["):
            opened.append(token)
        elif token in ("}", "]") and opened and opened.pop() == "{" and kept[-1] == ",":
            kept.pop()
        kept.append(token)
    return "".join(kept)


def load_yaml(text: str, *, nodes: bool = False) -> Any:
    """Return the last document of `text`, or None. Raises ValueError.

    With `nodes`, return PyYAML's nodes, which keep positions and scalars as written. Only then
    are aliases allowed, since nothing expands them.
    """
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = 0
        # Deep nesting overflows the C loader's stack, which no handler can catch.
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_YAML_DEPTH:
                raise ValueError(f"it nests more than {MAX_YAML_DEPTH} deep")
            if isinstance(event, yaml.AliasEvent) and not nodes:
                raise ValueError("it has aliases")
        load = yaml.compose_all if nodes else yaml.load_all
        return [None, *load(text, loader)][-1]
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def expand(text: str, variable: re.Pattern[str], values: Mapping[str, str]) -> str:
    """Return `text` with the known variables replaced. A match's last group is the name."""
    for _ in range(8):  # a value may hold further variables
        if len(text) > MAX_VALUE:
            break
        expanded = variable.sub(lambda m: values.get(m[m.lastindex or 0], m[0])[:MAX_VALUE], text)
        if expanded == text or len(expanded) >= MAX_VALUE:
            break
        text = expanded
    return text
