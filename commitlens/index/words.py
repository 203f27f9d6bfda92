"""Split text into words, for the index's search and for the exact filter alike."""

import re

from commitlens.regex import lazy_regex

_ASCII_WORD = lazy_regex(r"[a-z0-9]+")
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff"
_CHANGED_LINES = lazy_regex(rb"\n[-+][^\n]*+(?:\n[-+][^\n]*+)*+")
_LETTERS_ONLY = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256)).lower()
#: Opens the term of each identifier, which no word does. Alone, it stands for any identifier.
ANY_IDENTIFIER = "\xb7"


def words_of(text: str) -> list[str]:
    """Return the runs of letters and digits in `text`, case-folded."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return re.findall(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+", text.casefold())


def searchable(text: str) -> str:
    """Rewrite `text` so that SQLite's `ascii` tokenizer finds the words that `words_of` does."""
    return text if text.isascii() else " ".join(words_of(text))


def changed_identifiers(patch: str) -> str:
    """Return the identifiers in the lines that `patch` adds or removes, as terms to store."""
    lines = b"".join(_CHANGED_LINES.findall(patch.encode(errors="replace")))
    return f" {ANY_IDENTIFIER}".join(["", *_identifiers(lines)])


def identifier_query(symbol: str) -> str | None:
    """Return a query for the commits that may change `symbol`; None if it has nothing to go by."""
    terms = [f'"{ANY_IDENTIFIER}{name}"' for name in _identifiers(symbol.encode(errors="replace"))]
    return f'({" ".join(terms)}) OR "{ANY_IDENTIFIER}"' if terms else None


def _identifiers(text: bytes) -> set[str]:
    """Return the identifiers in `text`, without the underscores at which SQLite splits, or case."""
    return set(text.translate(_LETTERS_ONLY, b"_").decode().split())
