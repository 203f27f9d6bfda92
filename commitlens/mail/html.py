"""The text of an HTML page or mail, as a browser lays it out."""

import re

from selectolax.lexbor import LexborHTMLParser

from commitlens.regex import lazy_regex

_BLOCKS = {
    "p", "div", "li", "tr", "td", "th", "dt", "dd", "hr", "blockquote", "h1", "h2", "h3", "h4",
    "h5", "h6", "ul", "ol", "table", "section", "article", "header", "footer", "nav", "form",
}  # fmt: skip
_TAG = lazy_regex(
    r"<!--.*?(?:-->|\Z)|<(script|style|title|svg|template)(?=[\s>]).*?(?:</\1\s*+>|\Z)"
    r"""|<(/?)([a-z][^\s/>]*+)(?:[^>=]++|=\s*+"[^"]*+"|=\s*+'[^']*+'|=)*+>?""",
    re.IGNORECASE | re.DOTALL,
)


def html_to_text(html: str) -> str:
    out = ["\n"]
    verbatim = 0
    body = LexborHTMLParser("<body>" + _TAG.sub(_flattened, html)).body
    for node in body.iter(include_text=True) if body else ():
        if node.tag == "-text":
            text = node.text_content or ""
            if not verbatim:
                text = re.sub(r"[ \t\r\n]+", " ", text)
                text = text.lstrip(" ") if out[-1].endswith(("\n", " ")) else text
            if text:
                out.append(text)
        elif node.tag == "br":
            out.append("\n")
        elif node.tag == "hr":
            verbatim = max(verbatim + {"pre": 1, "/pre": -1}.get(node.id or "", 0), 0)
            if not out[-1].endswith("\n"):
                out.append("\n")
    return "".join(out[1:])


def _flattened(tag: re.Match[str]) -> str:
    """Return an empty element that makes the same break in the text as `tag`, or none.

    HTML's rules for nested and unclosed tags take time and memory in the square of the page.
    """
    name = (tag[3] or "").lower()
    if name == "pre":
        return f'<hr id="{tag[2]}pre">'
    return "<br>" if name == "br" else "<hr>" if name in _BLOCKS else "<wbr>"
