"""The reader for the images that a Dockerfile builds on."""

import re
from collections.abc import Iterator

from commitlens.regex import lazy_regex
from commitlens.semantics.dependencies.listing import ANY, Entry, FindManifest, Listing
from commitlens.semantics.dependencies.syntax import expand
from commitlens.semantics.dependencies.versions import at_commit

_VARIABLE = lazy_regex(r"\$\{(\w++)(?::?-[^}$]*+)?\}|\$(\w++)")
_DEFAULT = lazy_regex(r"\$\{\w++:?-([^}$]*+)\}")
_HEREDOC = lazy_regex(r"""(?<!\S)<<-?["']?([A-Za-z_]\w*+)""")


def read_dockerfile(text: str, _: FindManifest) -> Listing:
    """Read the images of `FROM` and `COPY --from`, with the defaults of the first `ARG`s."""
    listing, stages, stage = Listing(), {"scratch"}, None
    arguments: dict[str, str] = {}
    for verb, words in _instructions(text):
        images = []
        if verb == "arg" and stage is None:
            pairs = (word.partition("=") for word in words)
            arguments |= {name: value.strip("\"'") for name, _is, value in pairs if value}
        elif verb == "from":
            words = [word for word in words if not word.startswith("--")]
            images, stage = words[:1], "".join(words[2:3]).lower()
        elif verb == "copy":
            sources = (word[7:] for word in words if word.startswith("--from="))
            images = [source for source in sources if ":" in source or "/" in source]
        for image in images:
            image = _DEFAULT.sub(r"\1", expand(image.strip("\"'"), _VARIABLE, arguments))
            if image.lower() not in stages:
                listing.entries.append(image_entry(image, stage, development=False))
        stages.add(stage or "")
    return listing.keeping_rest(text)


def image_entry(image: str, scope: str | None, *, development: bool) -> Entry:
    """Return the entry of `name[:tag][@digest]`. A registry's port is part of the name."""
    name, _, digest = image.partition("@")
    tag = ANY if name.startswith("$") else "latest"
    if ":" in name.rpartition("/")[2]:
        name, _, tag = name.rpartition(":")
    return Entry(name, at_commit(tag, digest.rpartition(":")[2]), True, development, scope)


def _instructions(text: str) -> Iterator[tuple[str, list[str]]]:
    """Yield each instruction in lower case with its words, without comments and here-documents."""
    escape = "`" if re.match(r"(?i)(?:#.*+\n){0,3}# *escape *= *`", text) else "\\"
    words: list[str] = []
    ends: list[str] = []
    for line in map(str.strip, text.split("\n")):
        if ends:
            ends = ends[line == ends[0] :]
        elif line and not line.startswith("#"):
            words += line.removesuffix(escape).split()
            if words and not line.endswith(escape):
                yield words[0].lower(), words[1:]
                words, ends = [], _HEREDOC.findall(" ".join(words))
