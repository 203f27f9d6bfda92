"""Run a format's reader on a file's bytes, and remember the results."""

import re
from copy import copy
from dataclasses import replace
from importlib import import_module

import webencodings

from commitlens.semantics.dependencies.formats import Format
from commitlens.semantics.dependencies.listing import FindManifest, Listing
from commitlens.urls import public_text

MAX_BYTES = 16 << 20
_REMEMBERED_FILES = 128
_REMEMBERED_FILE_BYTES = 512 << 10

#: The listings that depend on no other file, least recently used first.
_remembered: dict[tuple[Format, bytes], Listing] = {}


def parse(format: Format, content: bytes, find: FindManifest = lambda name: None) -> Listing:
    """Return what `content` lists. Raises ValueError, with a cause that holds no credentials."""
    if len(content) > MAX_BYTES:
        raise ValueError(f"it is over {MAX_BYTES >> 20} MiB")
    asked = []

    def find_and_note(name: str | None) -> Listing | None:
        asked.append(name)
        return find(name)

    listing = _remembered.pop((format, content), None) or _read(format, content, find_and_note)
    if asked or len(content) > _REMEMBERED_FILE_BYTES:
        return listing
    _remembered[format, content] = listing
    for oldest in list(_remembered)[:-_REMEMBERED_FILES]:
        _remembered.pop(oldest, None)
    return replace(listing, entries=list(map(copy, listing.entries)))  # callers set their flags


def _read(format: Format, content: bytes, find: FindManifest) -> Listing:
    text = webencodings.decode(content, "utf-8")[0].replace("\r\n", "\n")
    if format.clue and "\0" in text:
        raise ValueError("it is not text in UTF-8, or in UTF-16 with a byte order mark")
    if format.clue and not re.search(format.clue, text):
        return Listing(rest=text)
    module, _, function = format.reader.partition(".")
    reader = getattr(import_module(f"{__package__}.{module}"), function)
    try:
        listing: Listing = reader(text, find)
        if not all(isinstance(name, str) for name in [listing.name or "", *listing.members]):
            raise TypeError
    except ValueError as error:
        raise ValueError(public_text(str(error))) from error
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not laid out as the format asks") from error
    if listing.unread and not listing.entries:
        raise ValueError("it has no line that names a package")
    return listing
