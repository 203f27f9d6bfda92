"""Release notes as a string, or added to a changelog file."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from commitlens.errors import InputError
from commitlens.notes.entries import Changelog
from commitlens.notes.text import STYLES, default_form, release_text, releases_of, through_template
from commitlens.project.settings import unless_linked_out
from commitlens.replace_file import replace_file


@dataclass(frozen=True, slots=True)
class Prepended:
    """What `prepend_changelog` did."""

    changed: bool
    #: For people: what was left alone or moved, and why.
    remarks: list[str]


def render_changelog(
    notes: Changelog, *, format: str = "markdown", template: str | PathLike[str] | None = None
) -> str:
    """`notes` as "markdown", "rst" or "text", or through the Jinja file `template`."""
    form = default_form(_checked(format))
    texts = (
        through_template(release, Path(template)) if template else release_text(release, form)
        for release in releases_of(notes)
    )
    return "\n\n".join(texts) + "\n"


def prepend_changelog(
    notes: Changelog,
    path: str | PathLike[str],
    *,
    format: str | None = None,
    template: str | PathLike[str] | None = None,
    period: str = "start",
    consume: bool = False,
) -> Prepended:
    """Add `notes` to the changelog at `path`, in that file's form, or create it.

    Raises InputError, and leaves the file alone, if its form cannot be told or an edit would be
    lost. Notes from mail have no range, so `period` names their start: they replace only earlier
    notes of the same period. `consume` then removes the fragments that brief notes were read from.
    """
    from commitlens.notes.file.prepend import prepended

    path = unless_linked_out(Path(path))
    if notes.snippet:
        raise InputError("--prepend needs a release, not one commit", "give a range: A..B")
    newest = releases_of(notes)[:1]
    if consume and not (newest and newest[0].version and notes.missing_notes is not None):
        raise InputError("--consume finishes a release's brief notes", "give --brief and --release")
    try:
        old = path.read_bytes() if path.exists() else b""
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    jinja = Path(template) if template else None
    new, remarks = prepended(old, notes, path, format and _checked(format), jinja, period)
    if new != old:
        replace_file(path, new)
    if consume:
        remarks += _consume(newest[0], is_written=new != old)
    return Prepended(new != old, remarks)


def _consume(notes: Changelog, *, is_written: bool) -> list[str]:
    """Remove the fragments of `notes` whose text is now in the changelog, and return remarks."""
    remarks = []
    for path, content in notes.fragments.items():
        if not path.is_file():
            continue
        if not is_written:
            remarks.append(f"{path.name} stays, as this run wrote nothing")
        elif path.read_bytes().split() != content.split():
            remarks.append(f"{path.name} stays, as it has edits that are not committed")
        else:
            path.unlink()
            remarks.append(f"removed {path.name}")
    return remarks


def _checked(format: str) -> str:
    if format not in STYLES:
        raise InputError(f"unknown format '{format}'", f"choose from {', '.join(STYLES)}")
    return format
