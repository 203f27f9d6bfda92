"""What became of mailed patches: landed, superseded, or still pending."""

from collections import Counter
from collections.abc import Sequence

from commitlens.git.commits import read_commits
from commitlens.git.refs import Ref
from commitlens.git.repository import DEEPEN, REFETCH, Repository
from commitlens.history.landings import Landing, Landings, earliest, lasting_tips
from commitlens.history.places import Places
from commitlens.history.releases import Releases
from commitlens.history.series import Mailed
from commitlens.model import Commit, Later

FOREIGN = "the clone has none of the folders changed; is it the right one?"
_NO_CLONE = "there is no clone to look in; run it inside one, or give --repo DIR"
_SHALLOW = f"the clone is shallow; {DEEPEN}"
_PARTIAL = f"the partial clone lacks commits' content; {REFETCH}"


class States:
    """Judges patches that `arrange` has linked, in as many batches as the caller likes."""

    def __init__(
        self,
        repo: Repository | None,
        refs: Sequence[Ref],
        releases: Releases,
        tips: list[str] | None = None,
    ) -> None:
        """Prepare to judge patches.

        A patch has landed once `tips` lead to it; by default, the `lasting_tips`.
        """
        self._repo, self._refs, self._releases = repo, refs, releases
        self._tips = tips or (lasting_tips(repo, refs) if repo else [])
        self._folders = _top_folders(repo, self._tips) if repo else None
        ends = read_commits(repo, repo.boundary).values() if repo else ()
        self._cut = max((c.commit_date for c in ends if c.parents and c.commit_date), default=None)
        #: Why it is not known of a patch whether it landed.
        self.unknown: dict[Mailed, str] = {}

    @property
    def warnings(self) -> list[str]:
        return [
            f"cannot tell whether {count:,} patch{'es' * (count != 1)} landed: {reason}"
            for reason, count in Counter(self.unknown.values()).items()
        ]

    def judge(self, patches: Sequence[Mailed], records: Sequence[Commit]) -> None:
        """Set `state` and `later` on the record of each patch. An unknown state stays None."""
        found: dict[Mailed, list[Landing]] = {}
        unjudged: set[Mailed] = set()
        if self._repo:
            rivals = dict.fromkeys(version for patch in patches for version in patch.versions())
            search = Landings(self._repo, self._tips, list(rivals))
            found, unjudged = search.find(), search.unjudged
        landed = {p: landing for p in patches if found and (landing := _own_landing(p, found))}
        # The lines of a superseded patch may have landed as they were, in its next version.
        shown = {
            p: e for p in patches for e in found.get(p, [])[::-1] if e.changed is False
        } | landed
        commits = list({entry.commit.id: entry.commit for entry in shown.values()}.values())
        places = Places(self._repo, commits, self._refs, self._releases) if self._repo else None
        for patch, record in zip(patches, records, strict=True):
            record.later = []
            if landed.get(patch):
                record.state = "landed"
            elif newer := patch.replacement():
                record.state = "superseded"
                record.later.append(Later("superseded", newer.name, subject=newer.notice.subject))
            elif reason := self._doubt(patch, patch in unjudged):
                self.unknown[patch] = reason
            else:
                record.state = "pending"
            if places and (landing := shown.get(patch)):
                id, subject = landing.commit.id or "", landing.commit.subject
                where = places.branches(id), places.first_tag(id)
                record.later.append(Later("landed", id, *where, subject, landing.changed))

    def _doubt(self, patch: Mailed, is_unjudged: bool) -> str | None:
        """Return why a patch that was not found may have landed all the same."""
        if not self._repo:
            return _NO_CLONE
        old = [f.old_path or f.path for f in patch.commit.files or () if f.status != "added"]
        tops = {path.partition("/")[0] for path in old}
        if self._folders and old and all("/" in p for p in old) and tops.isdisjoint(self._folders):
            return FOREIGN
        if self._cut and earliest(patch) <= self._cut:
            return _SHALLOW
        return _PARTIAL if is_unjudged else None


def _top_folders(repo: Repository, tips: list[str]) -> set[str] | None:
    if repo.lacks_trees or not tips:
        return None
    return set(repo.text("ls-tree", "-z", "--name-only", tips[0]).split("\0"))


def _own_landing(patch: Mailed, found: dict[Mailed, list[Landing]]) -> Landing | None:
    """Return the patch's best landing that no other version of it has a better claim to.

    Of versions that fit a commit equally well, the last one sent before the commit has it.
    """

    def claim(version: Mailed, landing: Landing) -> tuple[object, ...]:
        sent, committed = version.notice.when, landing.commit.commit_date
        in_time = not committed or sent <= committed
        return landing.rank, in_time, sent if in_time else None, version.tags.version * in_time

    for landing in found[patch]:
        best, winner = max(
            (
                (claim(version, other), version)
                for version in patch.versions()
                for other in found[version]
                if other.commit is landing.commit
            ),
            key=lambda entry: entry[0],
        )
        # A resend of what has landed is in the history too, and nothing supersedes it.
        is_resend = landing.changed is False and winner not in patch.later_versions()
        if best == claim(patch, landing) or is_resend:
            return landing
    return None
