"""Lines for a terminal. Whatever came from a mail or a commit goes through `clean`."""

from collections.abc import Iterator
from typing import NamedTuple

from commitlens.markup import clean

_CODES = {
    "bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34",
    "magenta": "35", "cyan": "36", "reverse": "7",
}  # fmt: skip
LABEL_WIDTH = 10


class Screen(NamedTuple):
    width: int = 80
    colour: bool = False

    def paint(self, text: object, *styles: str) -> str:
        shown = clean(text)
        if not (self.colour and any(styles) and shown):
            return shown
        return f"\x1b[{';'.join(_CODES[style] for style in styles if style)}m{shown}\x1b[0m"

    def wrap(self, text: str, indent: int = 0, *styles: str) -> list[str]:
        """Return `text` as lines that fit the screen.

        Ids, paths and links are never broken, so that they copy cleanly.
        """
        shown = clean(text[:5000]) + "..." * (len(text) > 5000)
        room = max(self.width - indent, 20)
        if len(shown) <= room and "\t" not in shown and shown == shown.rstrip():
            return [" " * indent + self.paint(shown, *styles)]
        import textwrap

        lines = textwrap.wrap(shown, room, break_long_words=False, break_on_hyphens=False)
        return [" " * indent + self.paint(line, *styles) for line in lines or [""]]

    def hang(self, head: str, text: str, *styles: str, head_style: str = "") -> list[str]:
        """Return `text` after `head`, its further lines aligned under its first."""
        first, *rest = self.wrap(text, len(clean(head)), *styles)
        return [(self.paint(head, head_style) + first.lstrip(" ")).rstrip(), *rest]

    def field(self, label: str, *values: str, style: str = "") -> Iterator[str]:
        for number, value in enumerate(filter(None, values)):
            head = f"{'' if number else label:<{LABEL_WIDTH}}"
            yield from self.hang(head, value, style, head_style="dim")

    def fit(self, text: object, used: int = 0) -> str:
        """Return `text`, shortened to what is left of the line."""
        shown, room = clean(text).replace("\t", " "), max(self.width - used, 20)
        return shown if len(shown) <= room else shown[: room - 3] + "..."
