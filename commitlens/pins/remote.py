"""What a submodule's remote holds, going by one clone of it."""

import re

from commitlens.git.graph import Graph
from commitlens.git.objects import try_resolve
from commitlens.git.refs import list_refs
from commitlens.git.repository import Repository
from commitlens.urls import public_url


class Remote:
    def __init__(self, clone: Repository, *, fetched: bool = False, given: bool = False) -> None:
        """Read the refs of `clone`. One just `fetched` holds only what the remote does.

        One that the user has `given`, and that has no remote, is taken for the remote itself.
        """
        settings, refs = clone.settings, list_refs(clone)
        remotes = [key[7:-6] for key in settings if re.fullmatch(r"remote\..+\.fetch", key)]
        remote = "origin" if "origin" in remotes or not remotes else remotes[0]
        # A checkout's own branches and tags may be unpushed. A mirror's are the remote's.
        tracking = any("refs/remotes/" in refspec for refspec in clone.refspecs(remote))
        space = f"refs/remotes/{remote}/" if tracking else "refs/heads/"
        self.fetched = fetched
        #: Whether the remote may have changed since the clone last fetched from it.
        self.may_be_stale = bool(remotes) and not fetched
        #: False for a checkout that has no remote, and so tells nothing of one.
        self.is_known = fetched or given or bool(remotes)
        self.url = public_url(settings.get(f"remote.{remote}.url", ""))
        self.branches = {
            ref.name.removeprefix(space): ref.commit for ref in refs if ref.name.startswith(space)
        }
        self.tags = {ref.short: ref.commit for ref in refs if ref.is_tag}
        head = f"{space}HEAD" if tracking else "HEAD"
        named = clone.text("symbolic-ref", "--quiet", head, check=False)
        self.default_branch = named.removeprefix(space) or None
        #: The tip of the remote's default branch.
        self.head = self.branches.get(self.default_branch or "") or try_resolve(clone, head)
        #: What its branches and tags lead to.
        self.graph = Graph(clone, [*self.branches.values(), *self.tags.values()])
        self.tags_are_pushed = fetched or not tracking
        #: Whether the clone is shallow, or fetches only some branches.
        self.is_incomplete = bool(self.graph.cut) or not clone.fetches(remote=remote)
        self._reached: dict[str | None, set[str]] = {}

    def reach(self, tip: str | None = None) -> set[str]:
        """Return the commits that `tip` leads to, or that any branch does."""
        if tip not in self._reached:
            self._reached[tip] = self.graph.reach([tip] if tip else self.branches.values())
        return self._reached[tip]
