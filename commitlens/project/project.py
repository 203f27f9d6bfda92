"""The clone, the settings and the mail that a job works on, each opened when first needed."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import cache, cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

from commitlens.classify.components import Components
from commitlens.classify.describe import Describer
from commitlens.classify.owners import LOCATIONS, Owners
from commitlens.config import Config, load_config, user_path
from commitlens.diff.loose import same_subject
from commitlens.errors import CommitlensError, ConfigError, GitError, InputError
from commitlens.git.changes import load, with_paths
from commitlens.git.clone import REFETCH, Clone, Ref, find_clone, find_root
from commitlens.git.trees import Tree
from commitlens.index.archive import Archive
from commitlens.messages.forges import Forge
from commitlens.model import ApiChange, Commit, Detail, FileChange
from commitlens.project.settings import TrackedSettings, find_settings
from commitlens.urls import repo_name

if TYPE_CHECKING:
    from commitlens.git.gitpython import Repo
    from commitlens.history.filters import Filter
    from commitlens.history.releases import Releases
    from commitlens.semantics.public_api import ApiReader

StrPath = str | os.PathLike[str]
_UNIQUE_DIGITS = 12  # digits of an id that resolve in no unrelated clone by chance
_LACKING = (
    "the partial clone lacks files that name components or owners, so those may be missing;"
    f" {REFETCH}"
)


class Inputs(TypedDict, total=False):
    """Keyword arguments that every job takes. They match the command line's options."""

    #: The clone: its folder or a `git.Repo`. False for none; by default the one around here.
    repo: "StrPath | Repo | Literal[False] | None"
    #: Mail to read now, besides the index; by default `mail` in the settings.
    mail: StrPath | Sequence[StrPath] | None
    index: StrPath | None
    project: str | None
    config: StrPath | None
    #: Where each submodule's history is, by its path.
    submodule_repos: Mapping[str, StrPath] | None
    #: Where the history of any pin is, by its URL in any spelling.
    pin_repos: Mapping[str, StrPath] | None
    #: Told of problems that belong to no one result, such as a skipped message.
    on_warning: Callable[[str], None] | None


def as_paths(sources: StrPath | Sequence[StrPath] | None) -> list[Path]:
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources or ()
    return [user_path(source) for source in listed]


class Project(ExitStack):
    def __init__(self, **inputs: Unpack[Inputs]) -> None:
        super().__init__()
        for name in inputs.keys() - Inputs.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument '{name}'")
        self.inputs = inputs
        #: All that `warn` was told.
        self.warnings: list[str] = []
        #: Says so if the change under test edits the settings.
        self.settings_warnings: list[str] = []
        self._clones: dict[Path, Clone] = {}
        self._layouts: dict[str, Layout] = {}
        self._forges: dict[str | None, Forge | None] = {}
        #: What `Changes` worked out, by the ends of the diff, so that no job compares them again.
        self.diffs: dict[tuple[str | None, str], Commit] = {}
        self.api_changes: dict[object, tuple[list[ApiChange], list[str]]] = {}

    def __enter__(self) -> "Project":
        return self

    def warn(self, warning: str) -> None:
        """Report a problem that belongs to no one result, such as a skipped message."""
        self.warnings.append(warning)
        if listener := self.inputs.get("on_warning"):
            listener(warning)

    def warn_once(self, warnings: Iterable[str]) -> None:
        """Report those of `warnings` that were not reported yet."""
        for warning in warnings:
            if warning not in self.warnings:
                self.warn(warning)

    @cached_property
    def repo(self) -> Clone | None:
        given = self.inputs.get("repo")
        if given is False:
            return None
        folder = self._repo_folder
        repo = find_clone(folder) if not folder or folder.is_dir() else None
        if folder and not repo:
            raise GitError(f"not a git repository: {folder}")
        return self.enter_context(repo) if repo else None

    @property
    def _repo_folder(self) -> Path | None:
        given = self.inputs.get("repo")
        if given is None or given is False:
            return None
        if isinstance(given, str | os.PathLike):
            return user_path(given)
        from commitlens.git.gitpython import folder_of

        return folder_of(given)

    def submodule_clone(self, folder: Path) -> Clone:
        """Return the one `Clone` of a submodule's repository."""
        if (key := folder.resolve()) not in self._clones:
            self._clones[key] = self.enter_context(Clone(folder, secondary=True))
        return self._clones[key]

    def clone(self, purpose: str) -> Clone:
        if not self.repo:
            raise GitError(f"{purpose} needs a clone", "run it inside one, or give --repo DIR")
        return self.repo

    @cached_property
    def config(self) -> Config:
        if given := self.inputs.get("config"):
            return load_config(user_path(given))
        return find_settings(self._settings_folders)

    def judged_by(
        self, base: str | None, head: str | None, undone: Sequence[FileChange] = ()
    ) -> "Project":
        """Return this project with the base's settings, so that a change cannot relax its check.

        Those are the settings at `base`, without what the files `undone` did to them.
        """
        repo = self.repo
        if self.inputs.get("config") or not repo or (not repo.work_tree and self.config.path):
            return self
        tracked = TrackedSettings(repo, self._settings_folders)
        try:
            config = tracked.at(base, head, undone)
        except ConfigError as error:
            hint = "mend the settings there first, or name others with --config"
            raise ConfigError(f"at the base of the change, {error.message}", hint) from error
        try:
            edited = (tracked.at(head, head) if head else self.config).data != config.data
        except CommitlensError:
            edited = True
        if not edited and config.data == self._own_data():
            return self
        other = self.enter_context(Project(**self.inputs))
        other.repo, other.config, other.warnings = repo, config, self.warnings
        if "archive" in vars(self):  # standard input can be read only once
            other.archive = self.archive
        if edited:
            other.settings_warnings = [
                f"the settings differ from those at the base{f', {base[:7]}' if base else ''},"
                " and the check uses the base's"
            ]
        return other

    def unmatched(self, where: "Filter", commit: str | None) -> list[str]:
        """Return a sentence if the paths, areas or roles of `where` match no file of a commit."""
        if not (commit and (where.paths or where.areas or where.roles)):
            return []
        files = [FileChange(path) for path in self.tree(commit).blobs or ()]
        self.describer.describe(Commit(None, files=files), None)
        if where.areas:
            self.place(files, commit)
        wanted = ", ".join([*where.paths, *where.areas, *where.roles])
        text = f"no file of the project matches {wanted}; check the spelling"
        return [] if any(map(where.takes_file, files)) else [text]

    def _own_data(self) -> object:
        try:
            return self.config.data
        except CommitlensError:
            return None

    @cached_property
    def _settings_folders(self) -> list[Path]:
        here, named = Path.cwd(), self._repo_folder
        if self.inputs.get("repo") is None and os.environ.get("GIT_DIR") and self.repo:
            named = self.repo.work_tree
        own, other = find_root(here), named
        other = other and (find_root(other) or other)
        # Settings that lie in one clone are not about another.
        folders = [] if own and other and own != other else [here]
        if own and folders:
            folders += [folder for folder in here.parents if folder.is_relative_to(own)]
        return [other, *folders] if other and other != own else folders

    @cached_property
    def index_path(self) -> Path:
        if given := self.inputs.get("index") or os.environ.get("COMMITLENS_INDEX"):
            return user_path(given)
        if self.repo:
            return self.repo.common_dir / "commitlens" / "index.sqlite3"
        from platformdirs import user_data_path

        return user_data_path("commitlens") / "index.sqlite3"

    @cached_property
    def mail(self) -> list[Path]:
        return as_paths(self.inputs.get("mail")) or list(map(self.config.checked, self.config.mail))

    @cached_property
    def archive(self) -> Archive:
        return self.open_archive(self.index_path)

    def open_archive(self, index: Path | None) -> Archive:
        if index and not index.exists():
            if self.inputs.get("index"):
                self.warn(f"there is no index at {index}")
            elif os.environ.get("COMMITLENS_INDEX"):
                self.warn(f"there is no index at {index}, which COMMITLENS_INDEX names")
        archive = self.enter_context(Archive(self.mail, index, self.warn))
        if project := self.inputs.get("project") or self.config.project:
            names = archive.repos()
            if names and project not in names:
                raise InputError(
                    f"the mail has no repository '{project}'", f"it has: {', '.join(names)}"
                )
            return archive.only([project])
        return archive

    @cached_property
    def own_mail(self) -> Archive:
        """The mail of the repositories that have an announced id in the clone."""
        return self.narrowed(self.archive)

    def narrowed(self, archive: Archive) -> Archive:
        """Return the part of `archive` that is about the clone; all of it if none is."""
        if archive.projects is None and self.repo and len(names := archive.repos()) > 1:
            return archive.only([n for n in names if _is_cloned(archive, n, self.repo)] or None)
        return archive

    def need_mail(self, purpose: str) -> Archive:
        if self.archive.is_empty():
            hint = "give --mail SOURCE, or keep an archive with `commitlens ingest`"
            raise InputError(f"{purpose} needs mail, and there is none", hint)
        return self.own_mail

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.config)

    @cached_property
    def api_reader(self) -> "ApiReader":
        from commitlens.semantics.public_api import ApiReader

        return ApiReader(self.clone("reading files").read, self.config)

    @property
    def refs(self) -> list[Ref]:
        """The clone's branches and tags."""
        return self.repo.refs if self.repo else []

    @cached_property
    def releases(self) -> "Releases":
        from commitlens.history.lacking import unseen_tags
        from commitlens.history.releases import Releases

        if self.repo and not any(ref.is_tag for ref in self.refs):
            self.warn_once(unseen_tags(self.repo))
        return Releases(self.refs, self.config.tags, self.name or "")

    @property
    def name(self) -> str | None:
        """The repository's name: that of its home on the web, its remote or its folder."""
        if not (repo := self.repo):
            return None
        home = forge.home if (forge := self.forge()) else repo.remote_url
        return repo_name(home or str(repo.work_tree or repo.git_dir))

    def forge(self, repo: str | None = None, *, cloned: bool = True) -> Forge | None:
        """Return the project's web pages, from the settings, the mail of `repo` or the remote."""
        name = self.config.forge
        if repo not in self._forges:
            url = self.archive.repo_url(repo) if repo else None
            self._forges[repo] = Forge.of(
                self.config.web_url, any_host=True, name=name
            ) or Forge.of(url)
        remote = self.repo.remote_url if self.repo and cloned else None
        return self._forges[repo] or Forge.of(remote, name=name)

    def load(self, commits: Sequence[Commit], detail: Detail, *, place: bool = True) -> None:
        """Read `detail` of those commits that are in the clone, and `describe` them all.

        With `place`, their files get the components and owners that they have at HEAD.
        """
        ready: Iterable[Commit] = commits
        if self.repo and detail == Detail.PATHS:
            ready = with_paths(self.repo, commits)
        elif self.repo:
            load(self.repo, [commit for commit in commits if commit.loaded], detail)
        for commit in ready:
            self.describe(commit)
        if place and (files := [file for commit in commits for file in commit.files or ()]):
            self.place(files)

    @property
    def head(self) -> str | None:
        return self.repo.head if self.repo else None

    def tree(self, commit: str) -> Tree:
        return self.clone("reading files").tree(commit)

    def place(self, files: Sequence[FileChange], commit: str | None = None) -> None:
        """Give files that have their areas the component and owners of `commit`, or of HEAD."""
        if commit := commit or self.head:
            if commit not in self._layouts:
                self._layouts = {commit: Layout(self.tree(commit), self.config, self.warn)}
            self.warn_once(self._layouts[commit].place(files))

    def describe(self, commit: Commit) -> Commit:
        """Set the commit's areas, kind and links, from what it has now."""
        forge = self.forge(commit.pushed_repo, cloned=bool(commit.loaded))
        return self.describer.describe(commit, forge)


def _is_cloned(archive: Archive, name: str, repo: Clone) -> bool:
    mentions, size = archive.announced_ids(name), 16
    while batch := dict(islice(mentions, size)):
        found = repo.find_objects(batch, "commit")
        if any(len(id) >= _UNIQUE_DIGITS for id in found):
            return True
        true = repo.commits(found.values())
        if any(
            same_subject(Commit(id, batch[id], cut=["subject"]), true[found[id]]) for id in found
        ):
            return True
        size *= 16
    return name == repo_name(repo.remote_url or "")


class Layout:
    def __init__(self, tree: Tree, config: Config, warn: Callable[[str], None]) -> None:
        self._tree = tree
        self._is_known = tree.blobs is not None
        self._is_lacking = not self._is_known
        self._components = Components(list(tree.blobs or ()), self._read, config)
        self._owners = cache(Owners(tree.read, warn).of)
        listed = (path for path in LOCATIONS if path in (tree.blobs or ()))
        self._has_owners = self._is_known and all(self._read(path) is not None for path in listed)

    def _read(self, path: str) -> bytes | None:
        """Return a file's content. A partial clone may list a file that it cannot read."""
        content = self._tree.read(path)
        self._is_lacking |= content is None and path in (self._tree.blobs or ())
        return content

    def place(self, files: Iterable[FileChange]) -> list[str]:
        """Set `component` and `owners` on files that have their areas; return any warning."""
        for file in files if self._is_known else ():
            file.component = self._components.component(file)
            file.owners = list(self._owners(file.path)) if self._has_owners else None
        return [_LACKING] if self._is_lacking else []
