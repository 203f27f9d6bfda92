"""Find the blocks of a Markdown changelog, with markdown-it's block rules."""

from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from commitlens.notes.file.headings import (
    ANCHOR,
    BULLET,
    LONGEST_TITLE,
    RULE,
    Blocks,
    Heading,
    LineKind,
    hash_heading,
)

_KINDS: dict[str, LineKind] = {
    "fence": "code",
    "html_block": "comment",
    "hr": "trailer",
    "definition": "trailer",
}


def markdown_blocks(lines: list[str]) -> Blocks:
    """Return the blocks of `lines`, which have no space at their ends."""
    has_front_matter = lines[0] == "---" and "---" in lines[1:]
    start = lines.index("---", 1) + 1 if has_front_matter else 0
    kinds: list[LineKind] = ["text" if line else "blank" for line in lines]
    kinds[:start] = ["comment"] * start
    source = "\n" * start + "\n".join(lines[start:]) + "\n"
    parser, headings = _parser(), []
    tokens: list[Token] = []
    parser.block.parse(source, parser, {"comments_end": source.rfind("-->")}, tokens)
    ends: dict[int, int] = {}
    for token in tokens:
        if not token.map or token.type == "inline":
            continue
        first, last = token.map[0], token.map[1] - 1
        while last > first and not lines[last]:
            last -= 1
        if token.type == "list_item_open":
            ends.setdefault(first, last)
        elif kind := _KINDS.get(token.type):
            first += first in ends  # a line with a bullet is a note's, whatever follows the bullet
            kinds[first : last + 1] = [kind] * (last + 1 - first)
        elif token.type in ("paragraph_open", "heading_open"):
            is_heading = token.type == "heading_open" and not token.level
            if is_heading and (heading := _heading(lines, first, last, int(token.tag[1]))):
                headings.append(heading)
                kinds[heading.first_line - 1 : last + 1] = ["heading"] * (
                    last + 2 - heading.first_line
                )
                last = heading.first_line - 2
            _add_paragraph(lines, first, last, kinds, ends)
    return Blocks(kinds, headings, lambda first, _: ends.get(first, first))


def _add_paragraph(
    lines: list[str], first: int, last: int, kinds: list[LineKind], ends: dict[int, int]
) -> None:
    """Record where a note would end that starts on each line. Bullets such as "•" start one."""
    for at in range(last, first - 1, -1):
        if ANCHOR.match(lines[at]) or RULE.match(lines[at]):
            kinds[at] = "trailer"
        ends.setdefault(at, last)
        if kinds[at] == "trailer" or BULLET.match(lines[at]):
            last = at - 1


def _heading(lines: list[str], first: int, last: int, level: int) -> Heading | None:
    """Return the heading on these lines; None if they are a paragraph with a rule below it."""
    if first == last:
        return hash_heading(lines[first], first + 1)
    line, above = lines[last - 1], lines[first : last - 1]
    if len(line) > LONGEST_TITLE or not all(ANCHOR.match(s) or RULE.match(s) for s in above):
        return None
    indent, underline = line[: -len(line.lstrip())], lines[last].strip()
    overlined = bool(above) and above[-1][:3] == underline[:3]
    return Heading(
        line.strip(), last - overlined, last + 1, level, indent, "", underline, overlined
    )


@cache
def _parser() -> MarkdownIt:
    """Return a CommonMark parser that forgives the slips that would hide a release or a note.

    Indented text and HTML other than comments are read as Markdown, a block that is never closed
    is text, and a link's definition needs no blank line above it.
    """
    parser = MarkdownIt("commonmark", {"inline_definitions": True}).disable(["code", "blockquote"])
    ruler = parser.block.ruler
    ruler.at("html_block", _closed_comment, {"alt": ["paragraph", "reference"]})
    ruler.at("fence", _closed_fence, {"alt": ["paragraph", "reference", "list"]})
    ruler.at("reference", _one_line_definition, {"alt": ["paragraph"]})
    return parser


def _closed_comment(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    at = state.bMarks[first] + state.tShift[first]
    is_comment = state.src.startswith("<!--", at) and at < state.env["comments_end"]
    return is_comment and rules_block.html_block(state, first, end, silent)


def _closed_fence(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    at = state.bMarks[first] + state.tShift[first]
    if (marks := state.src[at : at + 3]) not in ("```", "~~~") or marks in state.env:
        return False
    if not rules_block.fence(state, first, end, silent):
        return False
    if silent or state.level or state.tokens[-1].content.count("\n") < state.line - first - 1:
        return True
    state.tokens.pop()
    state.line, state.env[marks] = first, "unclosed"  # so that the rest is searched only once
    return False


def _one_line_definition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    line_max, state.lineMax = state.lineMax, first + 1
    found = rules_block.reference(state, first, first + 1, silent)
    state.lineMax = line_max
    return found
