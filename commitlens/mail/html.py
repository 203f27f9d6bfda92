"""The text of an HTML page or mail, as a browser lays it out."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from commitlens.errors import InputError

_HIDDEN = {"script", "style", "head", "noscript", "template", "form", "svg", "-comment"}
_BLOCKS = {
    "p", "div", "pre", "li", "tr", "hr", "blockquote", "h1", "h2", "h3", "h4", "h5", "h6", "ul",
    "table", "section", "article", "header", "footer", "nav",
}  # fmt: skip
_TAG = re.compile(r"<(/?)(div|blockquote|span|ul|table|b|i|font)\b", re.IGNORECASE)
MAX_DEPTH = 2000


def html_to_text(html: str) -> str:
    _refuse_deep_nesting(html)
    out = ["\n"]
    root = LexborHTMLParser(html).root
    # A node to enter, with whether it is inside <pre>; or None where a block ends.
    stack: list[tuple[LexborNode, bool] | None] = [(root, False)] if root else []
    while stack:
        node, verbatim = stack.pop() or (None, False)
        if (node is None or node.tag in _BLOCKS) and not out[-1].endswith("\n"):
            out.append("\n")
        if node is None or node.tag in _HIDDEN:
            continue
        if node.tag == "-text":
            text = node.text_content or ""
            if not verbatim:
                text = re.sub(r"[ \t\r\n]+", " ", text)
                text = text.lstrip(" ") if out[-1].endswith(("\n", " ")) else text
            if text:
                out.append(text)
        elif node.tag == "br":
            out.append("\n")
        else:
            if node.tag in _BLOCKS:
                stack.append(None)
            children = list(node.iter(include_text=True))
            stack += [(child, verbatim or node.tag == "pre") for child in reversed(children)]
    return "".join(out[1:])


def _refuse_deep_nesting(html: str) -> None:
    """An HTML parser takes time in the square of the depth."""
    depth = 0
    for tag in _TAG.finditer(html):
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        if depth > MAX_DEPTH:
            raise InputError(f"its HTML nests more than {MAX_DEPTH} deep")
