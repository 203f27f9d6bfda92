"""What a diff changes and means, as text and Markdown: the part that `show` and `diff` share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from commitlens.markup import cell, clean, code, count, fenced, listing, markdown, short
from commitlens.model import SUBMODULE, ApiChange, Definition, Dependency, FileChange, Pin
from commitlens.render.highlight import elide_common
from commitlens.render.pins import pin_lines, pin_section, pin_table
from commitlens.render.terminal import Screen

T = TypeVar("T")
_LETTERS = {
    "added": "A",
    "modified": "M",
    "deleted": "D",
    "renamed": "R",
    "copied": "C",
    "typechanged": "T",
}
_SIGNS = {
    "added": ("+", "green"), "removed": ("-", "red"), "modified": ("~", "yellow"),
    "renamed": (">", "cyan"), "moved": (">", "cyan"),
}  # fmt: skip
_VERDICTS = {True: ("breaking", "red"), None: ("may break", "yellow")}
#: Files of these roles come first, in this order, and then all others.
_FIRST_ROLES = ("source", "build", "dependency", "config", "test")
#: How many definitions of a file, compatible API changes and indirect dependencies are listed.
_MOST = 12


class Described(Protocol):
    """A commit or a diff, with what its changes mean."""

    @property
    def files(self) -> list[FileChange] | None: ...
    @property
    def api_changes(self) -> list[ApiChange] | None: ...
    @property
    def dependencies(self) -> list[Dependency] | None: ...
    @property
    def submodules(self) -> list[Pin]: ...


def size(files: Sequence[FileChange], *, cut: bool = False) -> str:
    """Return the count of files, and of their lines if all are known."""
    text = [file for file in files if not file.binary]
    if cut or any(file.added is None for file in text):
        return count(len(files), "file") + " or more" * cut
    added, deleted = sum(f.added or 0 for f in text), sum(f.deleted or 0 for f in text)
    return f"{count(len(files), 'file')}, +{added:,} -{deleted:,}"


def source_first(files: Iterable[FileChange]) -> list[FileChange]:
    """Return `files` with the code before its tests and docs."""
    places: dict[str | None, int] = {role: place for place, role in enumerate(_FIRST_ROLES)}
    return sorted(files, key=lambda file: places.get(file.role, len(places)))


def _counts(file: FileChange) -> tuple[str, str]:
    if file.binary:
        return "binary", ""
    return ("?", "") if file.added is None else (f"+{file.added}", f"-{file.deleted}")


def _remark(file: FileChange) -> str:
    if file.old_path:
        return f"{'copied from' if file.status == 'copied' else 'was'} {file.old_path}"
    changed = file.old_mode and file.new_mode and file.old_mode != file.new_mode
    return f"mode {file.old_mode} -> {file.new_mode}" if changed else ""


def file_lines(files: list[FileChange], screen: Screen, *, fold: bool) -> Iterator[str]:
    """Yield the files by component. With `fold`, each lists only its first definitions."""
    areas: dict[str, list[FileChange]] = {}
    for file in source_first(files):
        areas.setdefault(file.component or file.area or "(area unknown)", []).append(file)
    plus, minus = (max(len(_counts(file)[side]) for file in files) for side in (0, 1))
    for area, members in areas.items():
        owners = list(dict.fromkeys(owner for file in members for owner in file.owners or ()))
        owned = screen.paint(f"  {listing(owners, 3)}", "dim") if owners else ""
        yield "  " + screen.paint(area, "blue", "bold") + owned
        for file in members:
            added, deleted = _counts(file)
            name = clean(file.path.removeprefix(f"{area}/"))
            tags = ", ".join(
                filter(None, ["submodule" if file.is_gitlink else file.role, file.language])
            )
            used = 10 + plus + minus + len(name)
            yield (
                f"    {_LETTERS.get(file.status or '', '?')} "
                f"{screen.paint(added.rjust(plus), 'green' * (added[0] == '+'))} "
                f"{screen.paint(deleted.rjust(minus), 'red')} {name}"
                + (screen.paint(f"  {tags}", "dim") if used + len(tags) <= screen.width else "")
            )
            if remark := _remark(file):
                yield from screen.wrap(remark, 8 + plus + minus, "dim")
            yield from _definition_lines(file.definitions or [], screen, 8 + plus + minus, fold)


def _annotation(definition: Definition) -> str:
    """Return the note after a definition's name: its old name or file, cosmetic, guessed."""
    words = []
    if definition.change == "renamed":
        words.append(f"was {definition.old_name}")
    elif definition.change == "moved":
        origin = (definition.old_name or "").rpartition(":")[0]
        words.append(f"moved from {origin}" if origin else "moved")
    words += ["only white space or comments"] * definition.cosmetic
    return ", ".join(words + ["a guess"] * definition.guessed)


def _signature_changed(definition: Definition) -> bool:
    return (
        bool(definition.signature and definition.old_signature) and definition.change != "renamed"
    )


def _title(definition: Definition) -> str:
    """Return its name; for a Rust `impl`, whose name is that of a type, its first line."""
    head = definition.signature or definition.old_signature
    return head if head and definition.kind == "impl" else definition.name


def _definition_lines(
    definitions: list[Definition], screen: Screen, indent: int, fold: bool
) -> Iterator[str]:
    ranked = sorted(definitions, key=lambda d: d.cosmetic)
    shown, more = _first(ranked) if fold else (ranked, 0)
    for definition in shown:
        sign, style = _SIGNS[definition.change]
        name, aside = screen.fit(_title(definition), indent + 2), _annotation(definition)
        yield (
            f"{' ' * indent}{screen.paint(sign, style)} {name}"
            + screen.paint(f"  {aside}" if aside else "", "dim")
        )
        if _signature_changed(definition):
            both = elide_common(definition.old_signature or "", definition.signature or "")
            for head, text in zip(("was", "now"), both, strict=True):
                yield from screen.hang(f"{'':{indent + 4}}{head} ", text, head_style="dim")
    if more:
        yield " " * indent + screen.paint(f"and {more:,} more", "dim")


def _first(items: list[T]) -> tuple[list[T], int]:
    """Return the items to list, and how many are left."""
    return (items, 0) if len(items) <= _MOST + 1 else (items[:_MOST], len(items) - _MOST)


def _api_parts(changes: Described) -> tuple[list[ApiChange], int]:
    """Return all that breaks or may, then the first other changes, and how many are left."""
    found = changes.api_changes or []
    others, more = _first([change for change in found if change.breaking is False])
    return [*(change for change in found if change.breaking is not False), *others], more


def api_text(change: ApiChange) -> str:
    """Return a change as one line. Outside Python, names are not unique, so it names the file."""
    place = "" if change.path.endswith((".py", ".pyi")) else f" in {change.path}"
    remarks = " (it was deprecated)" * (change.deprecated and change.breaking is not False)
    remarks += " (allowed by a trailer)" * bool(change.allowed)
    return f"`{change.name}`{place}: {change.message}{remarks}"


def _dependency_parts(changes: Described) -> tuple[list[Dependency], int]:
    found = changes.dependencies or []
    indirect, more = _first([row for row in found if not row.direct])
    return [*(row for row in found if row.direct), *indirect], more


def versions(row: Dependency) -> str:
    both = row.old is not None and row.new is not None
    return f"{row.old} -> {row.new}" if both else f"{row.change}: {row.new or row.old or ''}"


def _traits(row: Dependency) -> str:
    words = {
        "downgrade": row.change == "downgraded",
        "indirect": row.direct is False,
        "development": row.development,
    }
    return ", ".join(word for word, holds in words.items() if holds)


def api_lines(changes: Described, screen: Screen, own: str | None = None) -> Iterator[str]:
    """Yield the section on the public API. `own` is the commit being shown."""
    listed, more = _api_parts(changes)
    if listed:
        yield from ("", screen.paint("Public API", "bold"))
    for change in listed:
        by = f" ({short(change.commit)})" if change.commit not in (None, own) else ""
        head, style = _VERDICTS.get(change.breaking) or (
            "new" if change.is_addition else "changed",
            "dim",
        )
        head = f"  {head:10}"
        yield from screen.hang(head, api_text(change).replace("`", "") + by, head_style=style)
    if more:
        yield screen.paint(f"  and {more:,} more that break nothing", "dim")


def meaning_lines(changes: Described, screen: Screen) -> Iterator[str]:
    """Yield the sections on dependencies and submodules."""
    rows, more = _dependency_parts(changes)
    if rows:
        yield from ("", screen.paint("Dependencies", "bold"))
    width = min(max((len(row.name) for row in rows), default=0), 40)
    for row in rows:
        remark = "  ".join(filter(None, [_traits(row), row.path]))
        style = "yellow" if row.change == "downgraded" else ""
        line = f"  {clean(row.name):{width}}  {screen.paint(versions(row), style)}"
        yield line + screen.paint(f"  {remark}", "dim")
    if more:
        yield screen.paint(f"  and {more:,} more", "dim")
    if changes.submodules:
        yield from ("", screen.paint(_pins_title(changes), "bold"))
        for pin in changes.submodules:
            yield from pin_lines(pin, screen, indent=2, most=3)


def _pins_title(changes: Described) -> str:
    return "Submodules" if all(pin.kind == SUBMODULE for pin in changes.submodules) else "Pins"


def with_hunks(changes: Described, fold: bool) -> tuple[list[FileChange], list[FileChange]]:
    """Return the files whose hunks are shown, and the lock files that are only summarised."""
    files = source_first(f for f in changes.files or () if f.hunks and not f.is_gitlink)
    if not (fold and changes.dependencies):
        return files, []
    from commitlens.semantics.dependencies.changes import summarised_locks

    folded = summarised_locks(changes.dependencies)
    return [f for f in files if f.path not in folded], [f for f in files if f.path in folded]


def hunk_lines(changes: Described, screen: Screen, *, fold: bool) -> Iterator[str]:
    from commitlens.render.highlight import diff_lines

    files, folded = with_hunks(changes, fold)
    yield from diff_lines(files, screen)
    for file in folded:
        yield from ("", screen.paint(file.path, "bold"))
        yield from screen.wrap(
            f"summed up under Dependencies; add `-- {file.path}` to see", 2, "dim"
        )


def file_table(files: list[FileChange], *, cut: bool = False) -> Iterator[str]:
    yield from ("", f"### {size(files, cut=cut)}", "")
    yield "| File | Status | Lines | Area | Role | Definitions |"
    yield "| --- | --- | ---: | --- | --- | --- |"
    for file in source_first(files):
        status = markdown(", ".join(filter(None, [file.status, _remark(file)])))
        named = [
            f"{code(_title(d))} {'respaced or commented' if d.cosmetic else d.change}"
            + "?" * d.guessed
            for d in file.definitions or ()
        ]
        area = markdown(file.component or file.area or "")
        cells = [code(file.path), status, " ".join(_counts(file)), area, file.role or ""]
        yield f"| {' | '.join(map(cell, [*cells, listing(named, 5)]))} |"


def api_markdown(changes: Described, own: str | None = None) -> Iterator[str]:
    listed, more = _api_parts(changes)
    if listed:
        yield from ("", "### Public API", "")
    for change in listed:
        by = f" ({short(change.commit)})" if change.commit not in (None, own) else ""
        lead = {True: "**Breaking:** ", None: "May break: ", False: ""}[change.breaking]
        yield f"- {lead}{markdown(api_text(change))}{by}"
    yield from [f"- And {more:,} more that break nothing."] * bool(more)


def meaning_markdown(changes: Described) -> Iterator[str]:
    rows, more = _dependency_parts(changes)
    if rows:
        yield from ("", "### Dependencies", "", "| Package | Version | | File |")
        yield "| --- | --- | --- | --- |"
    for row in rows:
        cells = [code(row.name), code(versions(row)), _traits(row), code(row.path)]
        yield f"| {' | '.join(map(cell, cells))} |"
    yield from ["", f"And {more:,} more."] * bool(more)
    if changes.submodules:
        yield from ("", f"### {_pins_title(changes)}", "", *pin_table(changes.submodules))
        for pin in changes.submodules:
            yield from pin_section(pin)


def hunks_markdown(changes: Described, *, fold: bool) -> Iterator[str]:
    for file in with_hunks(changes, fold)[0]:
        lines = [
            text
            for hunk in file.hunks or ()
            for text in (hunk.header, *(x.marker + x.text.removesuffix("\r") for x in hunk.lines))
        ]
        yield from ("", f"#### {code(file.path)}", "", *fenced(lines, "diff"))
