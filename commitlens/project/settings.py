"""Which settings a run uses, and how far it trusts those that came with a repository.

A file that git does not track is the caller's own. Anyone may have written one that it tracks.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from commitlens.config import Config, Read, find_config, read_file
from commitlens.errors import ConfigError, GitError
from commitlens.git.clone import Clone, find_root
from commitlens.git.trees import Entry
from commitlens.model import FileChange

_SYMLINK = "120000"
_MAX_LINKS = 8


def find_settings(folders: Iterable[Path], read: Read = read_file) -> Config:
    """Return the settings of the first folder that has any, with their paths to be `checked`."""

    def confined_read(path: Path) -> bytes | None:
        return read(unless_linked_out(path) if read is read_file else path)

    config = find_config(folders, confined_read)
    return replace(config, checked=partial(_confine, config.path)) if config.path else config


def _confine(settings: Path, path: Path, *, tracked: bool = False) -> Path:
    """Return `path`. Raises if tracked `settings` name it and it leaves their work tree."""
    if not (root := find_root(settings.parent)):
        return path
    is_bare = not os.path.lexists(root / ".git")
    leaving = next((own for own in _with_links(path) if is_bare or not _is_inside(own, root)), None)
    if leaving and (tracked or (not is_bare and Clone(root).is_tracked(_name_in(root, settings)))):
        raise ConfigError(
            f"{settings}: {leaving.name} leads out of the work tree, or into .git",
            "a file that git tracks may not do that; give the real path as an option, or in"
            " settings that --config names",
        )
    return path


def unless_linked_out(path: Path) -> Path:
    """Return `path`. Raises if it is a link that git tracks and that leaves the work tree."""
    return _confine(path.absolute(), path) if path.is_symlink() else path


def template_of(config: Config) -> Path | None:
    """Return the template that the settings name. Tracked settings may name only a tracked one."""
    if not (config.template and config.path):
        return None
    path = config.checked(config.template)
    if (root := find_root(config.path.parent)) and (repo := Clone(root)).work_tree:
        is_theirs = repo.is_tracked(_name_in(root, config.path))
        if is_theirs and not repo.is_tracked(_name_in(root, path.resolve())):
            hint = "`git add` it, or name it with --template"
            raise ConfigError(f"{config.path}: git does not track the template {path.name}", hint)
    return path


def _with_links(path: Path) -> Iterator[Path]:
    """Yield `path`, and the symbolic links below it if it is a folder."""
    yield path
    for folder, folders, files in os.walk(path):
        yield from filter(Path.is_symlink, (Path(folder, name) for name in folders + files))


def _is_inside(path: Path, root: Path) -> bool:
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)


def _name_in(root: Path, path: Path) -> str:
    return (path.parent.resolve() / path.name).relative_to(root).as_posix()


class TrackedSettings:
    """Reads the settings as they stand in any commit of a clone. Untracked ones come from disk."""

    def __init__(self, repo: Clone, folders: Sequence[Path]) -> None:
        self._repo, self._folders = repo, folders

    def at(self, commit: str | None, head: str | None, undone: Sequence[FileChange] = ()) -> Config:
        """Return the settings in `commit`, or in no commit, as they were before `undone`.

        A file that `head` has counts as tracked, even if it is not checked out.
        """
        root, from_git = self._repo.work_tree or self._repo.git_dir, set()
        before: dict[str, Entry | None] = {}
        for file in undone:  # oldest first, so the first to touch a path tells
            if file.old_blob:
                old = Entry(file.old_mode or "", file.old_blob)
                before.setdefault(file.old_path or file.path, old)
            if file.status in ("added", "renamed", "copied"):
                before.setdefault(file.path, None)

        def entry(name: str) -> Entry | None:
            return before[name] if name in before else self._entry(commit, name)

        def read(path: Path) -> bytes | None:
            if not path.parent.resolve().is_relative_to(root):
                return read_file(path)
            name = _name_in(root, path)
            if not (found := entry(name)):
                is_own = os.path.lexists(path) and not (
                    name in before or self._entry(head, name) or self._repo.is_tracked(name)
                )
                return read_file(path) if is_own else None
            from_git.add(path)
            for _ in range(_MAX_LINKS):
                content = self._content(name, found)
                if found.mode != _SYMLINK:
                    return content
                name = os.path.normpath(Path(name).parent / os.fsdecode(content))
                if not (found := entry(name)):
                    break
            raise ConfigError(f"{path} is a link to no file of the repository")

        config = find_settings(self._folders, read)
        if config.path in from_git and config.path:
            config.checked = partial(_confine, config.path, tracked=True)
        return config

    def _entry(self, commit: str | None, name: str) -> Entry | None:
        return self._repo.entry_at(commit, name) if commit else None

    def _content(self, name: str, entry: Entry) -> bytes:
        if (content := self._repo.read(entry.id)) is None:
            raise GitError(
                f"cannot read the settings: the clone lacks {name} as it was before the change",
                f"fetch it with `git cat-file -e {entry.id}`, or name settings with --config",
            )
        return content
