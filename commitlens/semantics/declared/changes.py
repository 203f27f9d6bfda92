"""What a diff changes of the declarations in compiled languages."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module

from commitlens.git.trees import Blobs
from commitlens.markup import listing
from commitlens.model import ApiChange, FileChange
from commitlens.semantics.declared.compare import Comparison
from commitlens.semantics.declared.declarations import UNREAD, Declaration, Language, Sources
from commitlens.semantics.grammars import MAX_BYTES
from commitlens.semantics.trees import Tree, Trees


@cache
def _language(module: str) -> Language:
    found: Language = import_module(f"commitlens.semantics.declared.{module}").LANGUAGE
    return found


class DeclaredApi:
    """Compares versions of one project. Each blob is parsed once."""

    def __init__(self, blobs: Blobs, module_of: Callable[[str], str | None]) -> None:
        """`module_of` names the module that reads a path, if it is source or a manifest."""
        self._blobs, self._module_of = blobs, module_of
        self._parsed: dict[tuple[str, str], list[Declaration] | None] = {}

    def changes(
        self,
        files: Sequence[FileChange],
        trees: Callable[[], Trees | None],
        warn: Callable[[str], None],
    ) -> list[ApiChange]:
        """Return the changes that `files` make. Whatever cannot be read is told to `warn`."""
        changed: dict[str, set[str]] = {}
        for file in files:
            module = self._module_of(file.path)
            is_put_off = module and _language(module).needs_layout(file.path)
            old, new = (None, None) if is_put_off else self._sides(file)
            if old != new or old is None or file.status == "renamed":
                for path in {file.path, file.old_path or file.path}:
                    if module := self._module_of(path):
                        changed.setdefault(module, set()).add(path)
        both = trees() if changed else None
        found = []
        for module, paths in sorted(changed.items()) if both else ():
            assert both
            found += self._compare(_language(module), both, paths, warn)
        return found

    def _compare(
        self, language: Language, trees: Trees, paths: set[str], warn: Callable[[str], None]
    ) -> list[ApiChange]:
        lacking: set[str] = set()
        consulted: tuple[set[str], set[str]] = set(), set()
        old, new = (
            self._sources(tree, lacking, read) for tree, read in zip(trees, consulted, strict=True)
        )
        scopes = language.scope(old), language.scope(new)
        tables = [scope.table(paths) for scope in scopes]
        lost = {name for _, name in tables[0].keys() - tables[1].keys()}
        if lost and (others := set(language.repeats(new, lost)) - paths):
            tables = [scope.table(paths | others) for scope in scopes]
        before, after = (
            [
                each
                for path in sorted(read)
                for each in _flat(side.declarations(path))
                if each.kind == UNREAD and each.is_public
            ]
            for side, read in zip((old, new), consulted, strict=True)
        )
        texts = [{own.rest for own in side} for side in (before, after)]
        edited = [own for own in after if own.rest not in texts[0]]
        for own in (edited or [own for own in before if own.rest not in texts[1]])[:5]:
            warn(
                f"could not judge the declaration at {own.path}:{own.line}:"
                " it changed, and its syntax is not known"
            )
        unparsed = " ".join(own.rest for own in edited)
        found = Comparison(language, scopes[0].resolve, scopes[1].resolve).changes(
            tables[0], tables[1], unparsed
        )
        if lacking:
            warn(
                f"the public API of {listing(sorted(lacking), 3)} is unknown: the content is not"
                " at hand or is too large"
            )
            found = [change for change in found if change.path not in lacking]
        was_unread = {
            word
            for own in before
            if own.rest not in texts[1]
            for word in own.rest.replace("(", " ").split()
        }
        for change in found:
            is_unsure = change.change == "added" and change.name.rpartition(".")[2] in was_unread
            if change.breaking and (is_unsure or (lacking and change.change != "changed")):
                change.breaking = None
        return found

    def _sources(self, tree: Tree, lacking: set[str], consulted: set[str]) -> Sources:
        def declarations(path: str) -> list[Declaration]:
            found = self._read(path, tree[path]) if path in tree else []
            (lacking if found is None else consulted).add(path)
            return found or []

        def text(path: str) -> str:
            return ((tree.get(path) and self._blobs(tree[path])) or b"").decode(
                "utf-8-sig", "replace"
            )

        return Sources(tree, declarations, text)

    def _read(self, path: str, blob: str) -> list[Declaration] | None:
        """Return a file's declarations; None if its content is not at hand."""
        if not (module := self._module_of(path)):
            return []
        if (path, blob) not in self._parsed:
            content = self._blobs(blob) if blob else None
            is_read = content is not None and len(content) <= MAX_BYTES and b"\0" not in content
            source = (content or b"").removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
            try:
                self._parsed[path, blob] = _language(module).read(source, path) if is_read else None
            except RecursionError:
                self._parsed[path, blob] = None
        return self._parsed[path, blob]

    def _sides(self, file: FileChange) -> tuple[list[Declaration] | None, list[Declaration] | None]:
        is_new = file.status in ("added", "copied")
        old = [] if is_new else self._read(file.old_path or file.path, file.old_blob or "")
        return old, [] if file.status == "deleted" else self._read(file.path, file.new_blob or "")

    def names_changed_in(self, files: Sequence[FileChange]) -> set[str]:
        """Return the name of each declaration that `files` change, or move to another folder."""
        sides = [self._sides(file) for file in files]
        old, new = (
            list(_flat(_in_folder(own) for both in sides for own in both[side] or ()))
            for side in (0, 1)
        )
        return {
            own.name
            for one, other in ((old, new), (new, old))
            for named in [_by_name(other)]
            for own in one
            if own not in named.get(own.name, ())
        }


def _in_folder(own: Declaration) -> Declaration:
    members = list(map(_in_folder, own.members))
    return replace(own, path=own.path.rpartition("/")[0], members=members)


def _by_name(declarations: Iterable[Declaration]) -> dict[str, list[Declaration]]:
    named: dict[str, list[Declaration]] = {}
    for own in declarations:
        named.setdefault(own.name, []).append(own)
    return named


def _flat(declarations: Iterable[Declaration]) -> Iterator[Declaration]:
    for own in declarations:
        yield own
        yield from _flat(own.members)
