"""Find the blocks of a changelog in reStructuredText or plain text, line by line.

docutils gives no last lines, and drops a title with a short underline or a list right below text.
"""

from functools import partial

from commitlens.notes.file.headings import (
    ANCHOR,
    BULLET,
    DEFINITION,
    LONGEST_TITLE,
    RULE,
    Blocks,
    Heading,
    LineKind,
    hash_heading,
    indent_of,
)


def plain_blocks(lines: list[str], is_rst: bool) -> Blocks:
    """Return the blocks of `lines`, which have no space at their ends."""
    kinds = _kinds(lines, is_rst)
    headings = _headings(lines, kinds, is_rst)
    return Blocks(kinds, headings, partial(_note_end, lines, kinds))


def _kinds(lines: list[str], is_rst: bool) -> list[LineKind]:
    """Return the kind of each line, short of headings. A comment that is never closed is text."""
    kinds: list[LineKind] = []
    last_close = max((at for at, line in enumerate(lines) if "-->" in line), default=-1)
    while (at := len(kinds)) < len(lines):
        line, end = lines[at], at
        kind: LineKind = "text" if line else "blank"
        if ANCHOR.match(line) or DEFINITION.match(line) or RULE.match(line):
            kind = "trailer"
        if line == ".." or line.startswith(".. "):
            kind = "trailer" if kind == "trailer" else "comment"
            while end + 1 < len(lines) and lines[end + 1][:1] in ("", " ", "\t"):
                end += 1
            while not lines[end]:
                end -= 1
        elif not is_rst and at <= last_close and line.lstrip().startswith("<!--"):
            kind, end = "comment", next(n for n in range(at, len(lines)) if "-->" in lines[n])
        elif not (is_rst or at) and line == "---" and "---" in lines[1:]:
            kind, end = "comment", lines.index("---", 1)  # front matter
        kinds += [kind] * (end - at + 1)
    return kinds


def _headings(lines: list[str], kinds: list[LineKind], is_rst: bool) -> list[Heading]:
    """Return the headings with # or an underline. Their lines become "heading" in `kinds`."""
    headings = []
    ranks: list[str] = []  # the underlines' characters, in order of first use
    for at, line in enumerate(lines):
        if kinds[at] != "text" or len(line) > LONGEST_TITLE:
            continue
        below = lines[at + 1] if at + 1 < len(lines) else ""
        if is_rst or not (heading := hash_heading(line, at + 1)):
            if not RULE.match(below) or kinds[at + 1] != "trailer" or BULLET.match(line):
                continue
            above = kinds[at - 1] if at else "blank"
            overlined = above == "trailer" and lines[at - 1][:3] == below[:3]
            if not overlined and (above == "text" or line[0].isspace()):
                continue
            ranks += [] if below[0] in ranks else [below[0]]
            level, indent = ranks.index(below[0]) + 1, line[: -len(line.lstrip())]
            first = at + 1 - overlined
            heading = Heading(line.strip(), first, at + 2, level, indent, "", below, overlined)
        headings.append(heading)
        for number in range(heading.first_line, heading.last_line + 1):
            kinds[number - 1] = "heading"
    return headings


def _note_end(lines: list[str], kinds: list[LineKind], first: int, is_bare: bool) -> int:
    """Return the index of the last line of the list item or paragraph at the index `first`."""
    has_bullet, indent, last = bool(BULLET.match(lines[first])), indent_of(lines[first]), first
    # Below a bare heading, indented lines without bullets are a note each.
    by_line = is_bare and indent > 0 and not has_bullet
    for at in range(first + 1, len(lines)):
        depth = indent_of(lines[at])
        if kinds[at] == "blank" or (kinds[at] == "comment" and depth > indent):
            continue
        if kinds[at] == "text" and BULLET.match(lines[at]):
            belongs = has_bullet and depth >= indent + 2
        else:
            is_lazy = kinds[at] == "text" and bool(lines[at - 1]) and not by_line
            belongs = kinds[at] != "heading" and (depth > indent or is_lazy)
        if not belongs:
            break
        last = at
    return last
