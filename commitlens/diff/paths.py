"""Paths as git writes them: C-quoted, prefixed, and shortened in a diffstat."""

import re
from itertools import islice, takewhile

from commitlens.regex import lazy_regex

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_ESCAPE = lazy_regex(rb"\\([0-3][0-7]{2}|.)", re.DOTALL)
_CHARACTERS = dict(zip(b'abtnvfr"\\', b'\a\b\t\n\v\f\r"\\', strict=True))
_LETTERS = {code: chr(letter) for letter, code in _CHARACTERS.items()}
_MAX_SPACES = 100
# A tab belongs before the time, but editors and web pages turn it into spaces.
_LABEL = lazy_regex(
    r" (?=\d{4}-\d\d-\d\d \d\d:\d\d|[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]?\d \d\d:\d\d"
    r"|\((?:revision \d++|working copy|nonexistent)\)$)"
)
CUT = "..."
_CUT_ARROW = lazy_regex(r"^\.\.\.=?> ")


def unquote(path: str) -> str:
    r"""Undo git's quoting of a path.

    `"docs/mar\303\251es.md"` is docs/marées.md. Bytes that are not UTF-8 stay as \xNN.
    """
    if len(path) < 2 or path[0] != '"' or path[-1] != '"':
        return path

    def unescape(match: re.Match[bytes]) -> bytes:
        code = match[1]
        return bytes([int(code, 8) if len(code) == 3 else _CHARACTERS.get(code[0], code[0])])

    return _ESCAPE.sub(unescape, path[1:-1].encode()).decode(errors="backslashreplace")


def quote(path: str) -> str:
    """Quote a path as git does. The inverse of `unquote`."""
    raw = re.sub(rb"\\x([89a-f][0-9a-f])", lambda m: bytes([int(m[1], 16)]), path.encode())
    text = "".join(
        f"\\{_LETTERS[byte]}" if byte in _LETTERS
        else chr(byte) if 32 <= byte < 127
        else f"\\{byte:03o}"
        for byte in raw
    )  # fmt: skip
    return text if text == path and "\\" not in text else f'"{text}"'


def header_path(names: str, between: str = " ") -> str | None:
    """Return the path in what follows `diff --git `, if both sides name the same one.

    Spaces are not escaped there, so only what the two sides share tells where to split.
    """
    middle = (len(names) - len(between)) // 2
    gaps = islice(re.finditer(f"{between}(?! )", names), _MAX_SPACES)
    for places in ([middle] * names.startswith(between, middle), (gap.start() for gap in gaps)):
        sides = ((names[:at], names[at + len(between) :]) for at in places)
        shared = (common_path(unquote(old), unquote(new)) for old, new in sides)
        if path := max(shared, key=len, default=""):
            return path
    return None


def common_path(old: str, new: str) -> str:
    """Return the common end of two paths, without prefixes such as `a/` and `b/`; or ""."""
    if old == new:  # --no-prefix
        return new
    pairs = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    shared = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
    return "/".join(reversed(shared)).lstrip("/")


def marker_path(value: str) -> str | None:
    """Return the path of a `---` or `+++` line, prefix and all; None for /dev/null."""
    quoted = re.match(_QUOTED, value)
    if quoted:
        path = unquote(quoted[0])
    elif "\t" in value:
        path = value.partition("\t")[0]
    else:
        path = _LABEL.split(value, maxsplit=1)[0].rstrip(" ")
    return None if path == "/dev/null" else path


def stat_paths(name: str) -> tuple[str | None, str]:
    """Return the old and new path of a diffstat row: `a`, `a => b`, `x/{a => b}/y` or `.../y`."""
    cut = name.startswith(CUT)
    if cut and name.endswith('"'):
        name = CUT + unquote('"' + name[3:])
    before, arrow, after = _CUT_ARROW.sub(f"{CUT} => ", name).partition(" => ")
    if not arrow:
        return None, unquote(name.replace("}", "", 1) if cut and "{" not in name else name)
    head, brace, old = before.rpartition("{")
    new, closed, tail = after.partition("}")
    if brace and closed:
        return _joined(head, old, tail), _joined(head, new, tail)
    if cut and closed:
        return None, _joined(CUT + "/", new, tail)
    return unquote(before) if before != CUT else None, unquote(after)


def _joined(*parts: str) -> str:
    return "".join(parts).replace("//", "/").lstrip("/")


def same_path(given: str, path: str) -> bool:
    """Whether `given`, which a diffstat may have shortened or a page respaced, names `path`."""
    if given == path:
        return True
    given, path = "".join(given.split()), "".join(path.split())
    return ("/" + path).endswith(given[3:]) if given.startswith(CUT) else given == path
