"""What a word is, for the index's search and for the exact filter alike."""

import re

_ASCII_WORD = re.compile(r"[a-z0-9]+")
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff"


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, without their case."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return re.findall(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+", text.casefold())


def searchable(text: str) -> str:
    """`text` such that SQLite's `ascii` tokenizer finds just the words that `words_of` does."""
    return text if text.isascii() else " ".join(words_of(text))
