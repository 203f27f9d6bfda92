"""One repository: its settings, refs and objects. Git is asked for each of them once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from commitlens.errors import GitError, RevisionError
from commitlens.git.history import History
from commitlens.git.process import Batch, Git, failure
from commitlens.git.trees import Cache, Entry, Tree, TreeDiffs, entry_in
from commitlens.model import Commit, Person
from commitlens.regex import lazy_regex
from commitlens.urls import public_url

_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR")
HOOK_VARIABLES = (
    *_PLACES, "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE",
)  # fmt: skip
DEEPEN = "deepen the clone with `git fetch --unshallow` (in GitHub Actions, `fetch-depth: 0`)"
REFETCH = "fetch the rest with `git fetch --refetch --no-filter`"
_HEX = lazy_regex(r"[0-9a-f]{4,64}")
_FULL = (40, 64)
_REF = (
    "%(refname) %(symref) %(objectname) %(objecttype) %(committerdate:unix) %(*objectname)"
    " %(*objecttype) %(*committerdate:unix) %(creatordate:iso-strict)"
)


class Ref(NamedTuple):
    """A branch or a tag that leads to a commit."""

    name: str
    #: What the ref holds: `commit`, or an annotated tag of it.
    id: str
    commit: str
    #: When `commit` was committed.
    time: int
    #: When an annotated tag was made; for any other ref, when `commit` was. In ISO 8601.
    created: str = ""

    @property
    def is_tag(self) -> bool:
        return self.name.startswith("refs/tags/")

    @property
    def is_remote(self) -> bool:
        return self.name.startswith("refs/remotes/")

    @property
    def date(self) -> datetime | None:
        """When it was `created`, unless that date is impossible."""
        try:
            return datetime.fromisoformat(self.created)
        except ValueError:
            return None

    @property
    def short(self) -> str:
        """The name that the server knows it by: `main` for refs/remotes/origin/main."""
        return self.name.split("/", 3 if self.is_remote else 2)[-1]


class _Object(NamedTuple):
    id: str
    #: As git names it, or else "missing" or "ambiguous".
    type: str
    size: int = 0
    content: bytes = b""


def is_hex(text: str) -> bool:
    return _HEX.fullmatch(text) is not None


def ambiguous(prefix: str, ids: Iterable[str]) -> RevisionError:
    listed = ", ".join(id[: max(12, len(prefix) + 2)] for id in sorted(ids)[:6])
    return RevisionError(f"'{prefix}' is ambiguous: it begins {listed}", "give more digits")


def contact_of(person: Person) -> str:
    """Return `Name <address>`, as `Clone.map_people` takes it."""
    return f"{person.name or ''} <{person.email or ''}>"


def find_root(start: Path) -> Path | None:
    """Return the top of the repository around `start`, without running git."""
    return next(filter(is_repository, (start.resolve(), *start.resolve().parents)), None)


def find_clone(start: Path | None = None) -> "Clone | None":
    """Return the repository around `start`; by default the one that git would use here."""
    if start is None and os.environ.get("GIT_DIR"):
        return Clone(None)
    root = find_root(start or Path.cwd())
    return Clone(root) if root else None


def is_repository(folder: Path) -> bool:
    bare = os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")  # noqa: PTH112, PTH113
    return bare or os.path.exists(folder / ".git")  # noqa: PTH110


def _has_promisor(objects: Path, depth: int = 5) -> bool:
    """Whether an object folder, or one of its alternates, has a pack of a partial clone."""
    listed = objects / "info" / "alternates"
    lines = os.fsdecode(listed.read_bytes()).splitlines() if depth and listed.is_file() else []
    alternates = (_has_promisor(objects / line, depth - 1) for line in lines)
    return any((objects / "pack").glob("*.promisor")) or any(alternates)


class Clone(ExitStack):
    """A work tree, linked worktree or bare repository. Close it to end its git processes."""

    def __init__(self, folder: Path | None, *, secondary: bool = False) -> None:
        """Open the repository at `folder`, or else at GIT_DIR. Raises if git refuses it.

        A `secondary` repository, such as a submodule's, ignores the variables of a git hook.
        """
        super().__init__()
        start = (folder or Path.cwd()).resolve()
        unset = (
            HOOK_VARIABLES if secondary else _PLACES if folder and "GIT_DIR" in os.environ else ()
        )
        self.git = git = Git(start, {k: v for k, v in os.environ.items() if k not in unset})
        if secondary:  # it was named, and so is no "implicit" bare repository
            git.environment["GIT_DIR"] = str(start / ".git" if (start / ".git").exists() else start)
        query = ("rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel")
        _, out, error = git.attempt(*query)
        # Without a work tree, git answers the first two and then fails.
        places = [start / os.fsdecode(line) for line in out.split(b"\n")[:-1]]
        if len(places) < 2:
            raise failure(f"git cannot open {start}", error)
        self.git_dir, self.common_dir = (place.resolve() for place in places[:2])
        self.work_tree = next((p for p in places[2:] if p != self.git_dir), None)
        shallow = self.common_dir / "shallow"
        #: The commits at which a shallow clone ends. Git shows them without parents.
        self.boundary = frozenset(shallow.read_text().split() if shallow.exists() else ())
        #: Whether the clone may lack trees or blobs: it, or one that it borrows from, has a filter.
        self.is_partial = _has_promisor(self.common_dir / "objects")
        if not self.work_tree and self.is_partial:  # git would stop for lack of HEAD:.mailmap
            git.options += ["-c", "mailmap.blob="]
        if not folder:  # the variables may be relative to the current folder
            git.environment["GIT_DIR"] = str(self.git_dir)
            git.environment |= {"GIT_WORK_TREE": str(self.work_tree)} if self.work_tree else {}
            git.folder = self.work_tree or start
        self._contents, self._sizes = (
            self.batch("cat-file", m) for m in ("--batch", "--batch-check")
        )
        self._mailmap = self.batch("check-mailmap", "--stdin")
        self._answers: dict[tuple[str, ...], str] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._people: dict[str, str] = {}
        self._objects: Cache[str] = Cache()
        self._trees: dict[str, Tree] = {}
        self.diffs, self.history = TreeDiffs(self), History(self)

    def __enter__(self) -> "Clone":
        return self

    def batch(self, *args: str) -> Batch:
        """Return a git process that ends when the clone is closed."""
        batch = Batch(self.git, *args)
        self.callback(lambda: batch.close())
        return batch

    def ask(self, *args: str) -> str:
        """Return the output of a git command, which runs only once. Exit code 1 means none."""
        if args not in self._answers:
            self._answers[args] = self.git.text(*args, check=False)
        return self._answers[args]

    @cached_property
    def _filters(self) -> list[str]:
        settings = self.settings if self.is_partial else {}
        return [value for key, value in settings.items() if key.endswith(".partialclonefilter")]

    @property
    def has_filter(self) -> bool:
        return bool(self._filters)

    @property
    def lacks_trees(self) -> bool:
        return any(not value.startswith("blob:") for value in self._filters)

    @cached_property
    def _settings(self) -> list[tuple[str, str]]:
        listed = self.ask("config", "-z", "--get-regexp", r"^(remote|branch)\.")
        return [entry.partition("\n")[::2] for entry in listed.split("\0") if entry]

    @cached_property
    def settings(self) -> dict[str, str]:
        """The remotes, and the branches' upstreams. Of several values, the last."""
        return dict(self._settings)

    def has_remote(self, name: str) -> bool:
        return f"remote.{name}.url" in self.settings

    def refspecs(self, remote: str = "origin") -> list[str]:
        return [value for key, value in self._settings if key == f"remote.{remote}.fetch"]

    def fetches(self, ref: str = "refs/heads/*", remote: str = "origin") -> bool:
        """Whether a fetch would get `ref`; by default, every branch. Tags follow their commits."""
        sources = [spec.lstrip("+").partition(":")[0] for spec in self.refspecs(remote)]
        wanted = "refs/heads/*" if ref.startswith("refs/tags/") else ref
        return any(fnmatchcase(wanted, source) for source in sources or ["refs/heads/*"])

    @property
    def skips_tags(self) -> bool:
        return self.settings.get("remote.origin.tagopt") == "--no-tags"

    @property
    def remote_url(self) -> str | None:
        """The URL of origin, or else of the first remote, without secrets."""
        return self.fetch_url and public_url(self.fetch_url)

    @property
    def fetch_url(self) -> str | None:
        """`remote_url` with any credentials that it has. It is only for fetching."""
        urls = {
            k: v for k, v in self.settings.items() if k.startswith("remote.") and k.endswith(".url")
        }
        return urls.get("remote.origin.url") or next(iter(urls.values()), None)

    @cached_property
    def _ref_rows(self) -> list[list[str]]:
        spaces = ("refs/heads", "refs/remotes", "refs/tags")
        listed = self.git.text(
            "for-each-ref", f"--format={_REF}", "--sort=version:refname", *spaces
        )
        return [line.split(" ") for line in listed.split("\n") if line]

    @cached_property
    def refs(self) -> list[Ref]:
        """The branches and tags that lead to commits, with names in version order."""
        refs = []
        for row in self._ref_rows:
            name, symbolic, id, type, time, peeled, peeled_type, peeled_time, made = row
            if type == "commit" and not symbolic:
                refs.append(Ref(name, id, id, int(time or 0), made))
            elif peeled_type == "commit":
                refs.append(Ref(name, id, peeled, int(peeled_time or 0), made))
            elif peeled_type == "tag" and (commit := self.try_resolve(name)):  # a tag of a tag
                date = self.commit(commit).commit_date
                refs.append(Ref(name, id, commit, int(date.timestamp()) if date else 0, made))
        return refs

    @cached_property
    def tags(self) -> dict[str, Ref]:
        """The tags, by their names."""
        return {ref.short: ref for ref in self.refs if ref.is_tag}

    def tag_named(self, revision: str) -> Ref | None:
        """Return the tag that a revision names, if it names one."""
        return self.tags.get(revision.removeprefix("refs/").removeprefix("tags/"))

    @property
    def current_branch(self) -> str | None:
        return self.ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/") or None

    def remote_default(self, remote: str = "origin") -> str | None:
        """Return the name of the branch that a remote's HEAD points at, if the clone knows."""
        space = f"refs/remotes/{remote}/"
        named = (row[1] for row in self._ref_rows if row[0] == f"{space}HEAD")
        return next(named, "").removeprefix(space) or None

    @property
    def default_branch(self) -> str | None:
        """A revision for the branch that work is merged into."""
        names = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")
        return next((name for name in names if self.try_resolve(name)), None)

    @cached_property
    def head(self) -> str | None:
        return self.try_resolve("HEAD")

    def _look_up(self, names: list[str], *, content: bool) -> list[_Object]:
        """Return the objects of these names, which go to git where none can be an option."""

        def read(out: IO[bytes]) -> Iterator[_Object]:
            while line := out.readline().decode(errors="replace"):
                head, _, last = line[:-1].rpartition(" ")
                if not last.isdigit():
                    yield _Object(head, last)
                else:
                    data = out.read(int(last) + 1)[:-1] if content else b""
                    yield _Object(*head.partition(" ")[::2], int(last), data)

        batch = self._contents if content else self._sizes
        found = batch.ask(names, read) if names else []
        if len(found) < len(names):
            raise batch.failure(names[len(found)])
        for each in found:
            if content and each.type == "commit":
                self.history.remember(each.id, each.content)
        return found

    def _offline(self, id: str) -> str:
        """Return `id` so that git will not fetch it: a partial clone fetches only for a full id."""
        return id[:-1] if self.is_partial and len(id) in _FULL else id

    def find_objects(self, ids: Iterable[str], kind: str) -> dict[str, str]:
        """Return the full id of each of `ids` that names exactly one object of type `kind`."""
        wanted, found = [id for id in dict.fromkeys(ids) if is_hex(id)], self._found
        if kind == "commit":
            found.update(((id, kind), id) for id in wanted if id in self.history)
        new, content = [id for id in wanted if (id, kind) not in found], kind == "commit"
        answers = self._look_up(list(map(self._offline, new)), content=content)
        shared = [id for id, each in zip(new, answers, strict=True) if each.type == "ambiguous"]
        answers += self._look_up([f"{id}^{{{kind}}}" for id in shared], content=content)
        for id, each in zip([*new, *shared], answers, strict=True):
            found[id, kind] = each.id if each.type == kind and each.id.startswith(id) else None
        return {id: full for id in wanted if (full := found[id, kind])}

    def try_resolve(self, revision: str) -> str | None:
        """Return the commit that `revision` names, if any. Raises if several share that id."""
        if (key := (revision, "revision")) not in self._found:
            self._found[key] = self._resolved(revision)
        return self._found[key]

    def _resolved(self, revision: str) -> str | None:
        if not revision or revision.startswith("-") or not revision.isprintable():
            return None
        if is_hex(revision) and len(revision) in _FULL:
            found = self.find_objects([revision], "commit")
            if found or not self.find_objects([revision], "tag"):
                return found.get(revision)
        # `:/text` would take the suffix for part of its text, so that name is also asked bare.
        answers = self._look_up([revision, f"{revision}^{{commit}}"], content=True)
        if commit := next((each.id for each in answers if each.type == "commit"), None):
            return commit
        if answers[0].type == "ambiguous" and is_hex(revision):
            sharing = self.ask("rev-parse", f"--disambiguate={revision}").split()
            if len(commits := self.find_objects(sharing, "commit")) > 1:
                raise ambiguous(revision, commits)
        return None

    def resolve(self, revision: str) -> str:
        """Return the commit that `revision` names. Raises, with a hint, if there is none."""
        if commit := self.try_resolve(revision):
            return commit
        if revision == "HEAD":
            self.ask("symbolic-ref", "--quiet", "HEAD")  # raises if the ref is broken
            if absent := self.ask("rev-parse", "--quiet", "--verify", "HEAD"):
                raise GitError(f"HEAD is {absent[:7]}, which git cannot read", "run `git fsck`")
            raise RevisionError("this repository has no commits yet")
        hint = DEEPEN if self.boundary else "check the spelling, or run `git fetch --tags`"
        raise RevisionError(f"unknown revision '{revision}'", self._typo_hint(revision) or hint)

    def _typo_hint(self, revision: str) -> str | None:
        """Return a hint if `revision` looks like a range, a path or a misspelt ref."""
        if ".." in revision.removeprefix("../"):
            return "give one commit here; `commitlens log` lists a range"
        for spelling in (f"v{revision}", revision.removeprefix("v"), f"origin/{revision}"):
            if self.try_resolve(spelling):
                return f"did you mean {spelling}?"
        if revision and os.path.lexists(revision):
            return f"for the commits that touch a path, run `commitlens log --path {revision}`"
        return None

    def read(self, id: str, kind: str = "blob") -> bytes | None:
        """Return an object's content, if the clone has it and it is of type `kind`."""
        content = self._objects.get(f"{kind} {id}")
        return self._read_all([id], kind).get(id) if content is None else content

    def read_root_trees(self, commits: Iterable[str]) -> None:
        """Read these commits and their root trees in two round trips, ahead of `entry_at`."""
        roots = self._read_all(commits, "commit")
        self._read_all((raw[5 : 5 + len(id)].decode() for id, raw in roots.items()), "tree")

    def _read_all(self, ids: Iterable[str], kind: str) -> dict[str, bytes]:
        """Return the content of those of `ids` that the clone has as objects of type `kind`."""
        known = {id: self._objects.get(f"{kind} {id}") for id in ids}
        new = [id for id, content in known.items() if content is None and is_hex(id)]
        answers = self._look_up(list(map(self._offline, new)), content=True)
        for id, found in zip(new, answers, strict=True):
            if found.type == kind and found.id.startswith(id):
                known[id] = found.content
                self._objects.add(f"{kind} {id}", found.content)
        return {id: content for id, content in known.items() if content is not None}

    def size(self, id: str) -> int | None:
        """Return an object's size in bytes, if the clone has it."""
        (found,) = self._look_up([self._offline(id)], content=False)
        return None if found.type in ("missing", "ambiguous") else found.size

    def commits(self, ids: Iterable[str]) -> dict[str, Commit]:
        """Return a new record, without files, for each of these full ids of the clone's commits."""
        self.read_commits(wanted := dict.fromkeys(ids))
        return {id: self.history.commit(id) for id in wanted}

    def read_commits(self, ids: Iterable[str]) -> None:
        """Read the messages of these commits into the history, in one round trip."""
        self._look_up([id for id in ids if not self.history.has_message(id)], content=True)

    def commit(self, id: str) -> Commit:
        return self.commits([id])[id]

    def tree_id(self, commit: str) -> str | None:
        """Return the id of a commit's tree; None if a shallow clone lacks the commit."""
        return (self.read(commit, "commit") or b"")[5 : 5 + len(commit)].decode() or None

    def tree(self, commit: str) -> Tree:
        """Return a commit's files. The last few that were asked for are kept."""
        if commit not in self._trees:
            self._trees = dict([*self._trees.items()][-3:]) | {commit: Tree(self, commit)}
        return self._trees[commit]

    def entry_at(self, commit: str, path: str) -> Entry | None:
        """Return what `commit` has at `path`, if anything. Raises if the clone lacks a tree."""
        if not (root := self.tree_id(commit)):
            raise GitError(
                f"cannot tell what changed: the shallow clone lacks {commit[:7]}", DEEPEN
            )
        found: Entry | None = Entry("40000", root)
        for name in os.fsencode(path).split(b"/"):
            if not (found and found.is_folder):
                return None
            if (tree := self.read(found.id, "tree")) is None:
                cause = f"the partial clone lacks the trees of {commit[:7]}"
                raise GitError(f"cannot tell what changed: {cause}", REFETCH)
            found = entry_in(tree, name, len(commit))
        return found

    def is_tracked(self, path: str) -> bool:
        """Whether the index has a file of this path, in any case, as some file systems take it."""
        return bool(self.ask("ls-files", "--", f":(top,literal,icase){path}"))

    def map_people(self, contacts: Iterable[str]) -> dict[str, str]:
        """Return each `Name <address>` as .mailmap spells it."""
        asked = list(dict.fromkeys(contacts))
        if new := [contact for contact in asked if contact not in self._people]:
            answers = self._mailmap.ask(new, lambda out: iter(out.readline, b""))
            mapped = (line.decode(errors="replace")[:-1] for line in answers)
            self._people.update(zip(new, mapped, strict=False))
        return {contact: self._people.get(contact, contact) for contact in asked}

    def mapped(self, person: Person) -> Person:
        """Return a person as .mailmap spells them."""
        contact = contact_of(person)
        name, _, address = self.map_people([contact])[contact].rpartition("<")
        return Person(name.strip() or None, address[:-1] or None)
