"""Ask the clone that some notes came from about its tags and about an earlier changelog."""

from pathlib import Path

import webencodings

from commitlens.errors import GitError
from commitlens.git.clone import Clone
from commitlens.history.releases import same_version
from commitlens.notes.entries import Changelog
from commitlens.notes.file.headings import split_tag


def text_at_start(notes: Changelog, path: Path) -> str:
    """Return what the file `path` held where `notes` start; "" if the clone cannot tell."""
    folder, file = notes.clone, path.resolve()
    if not (folder and notes.ends and notes.ends[0] and file.is_relative_to(folder)):
        return ""
    try:
        with Clone(folder) as clone:
            entry = clone.entry_at(notes.ends[0], file.relative_to(folder).as_posix())
            data = clone.read(entry.id) if entry else None
    except GitError:
        return ""
    return str(webencodings.decode(data or b"", "utf-8", errors="surrogateescape")[0])


def is_untagged(version: str, notes: Changelog) -> bool:
    """Whether the clone is known to have no tag for `version` in the family of `notes`."""
    if not notes.clone:
        return False
    try:
        with Clone(notes.clone) as clone:
            tags = list(map(split_tag, clone.tags))
    except GitError:
        return False
    family, number = split_tag(version)
    family = family or split_tag(notes.version or "")[0]
    return not any(family in own and same_version(number, tagged) for own, tagged in tags)
