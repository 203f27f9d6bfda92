"""Link announced commits to the clone."""

from collections.abc import Callable, Iterator, Sequence

from commitlens.audit.compare import compare
from commitlens.git.changes import with_patches
from commitlens.git.clone import Clone
from commitlens.history.announced import Announced
from commitlens.history.copies import find_equal, first_paths, touching
from commitlens.model import PATCHWORK_BOT, Commit, Link, LinkStatus


def check(mail: Announced, true: Commit, repo: Clone) -> Commit:
    """Return the clone's commit with the mail's facts and a `link`. `true` needs its patches."""
    versions = mail.versions(patches=True)
    for_git_am = any(notice.emitter == "format-patch" for notice in mail.notices)
    if all(notice.emitter == PATCHWORK_BOT for notice in mail.notices):
        versions = [Commit(mail.id)]  # the bot gives the patch's subject, not the commit's
    verdicts = [compare(version, true, repo, for_git_am=for_git_am) for version in versions]
    mismatches = [problem for problems, _ in verdicts for problem in problems]
    status: LinkStatus = "differs" if mismatches else "verified" if mail.descriptions else "present"
    commit = mail.joined(versions[0], true)
    unique = list({problem.message: problem for problem in mismatches}.values())
    unchecked = set.intersection(*(paths for _, paths in verdicts)) if mail.descriptions else ()
    commit.link = Link(status, true.id, mismatches=unique, unchecked=sorted(unchecked))
    return commit


def check_all(
    repo: Clone, announced: Sequence[Announced]
) -> Iterator[tuple[Announced, Commit, Commit | None]]:
    """Yield each mail, its commit with a status, and the clone's version of that, in no order."""
    found = repo.find_objects((mail.id for mail in announced), "commit")
    by_id: dict[str | None, list[Announced]] = {}
    for mail in announced:
        by_id.setdefault(found.get(mail.id), []).append(mail)
    commits = repo.commits(found.values())
    described = [c for id, c in commits.items() if any(m.descriptions for m in by_id[id])]
    for true in with_patches(repo, described):
        for mail in by_id.pop(true.id):
            yield mail, check(mail, true, repo), true
    for id, mails in by_id.items():
        for mail in mails:
            yield mail, check(mail, commits[id], repo) if id else missing(mail), None


def missing(mail: Announced) -> Commit:
    commit = mail.joined(mail.versions(patches=True)[0], None)
    commit.link = Link("missing")
    return commit


def find_rewrites(
    repo: Clone,
    lost: Sequence[Commit],
    on_branch: Callable[[str | None, str | None], bool] = lambda ref, id: False,
) -> list[Commit]:
    """Mark as "rewritten" each of `lost`, which have their patches, whose change a ref leads to.

    Returns the commits that might have been such a copy, but that a partial clone lacks part of.
    """
    lost = [commit for commit in lost if commit.files and not commit.is_merge]
    candidates = touching(repo, first_paths(lost), [ref.commit for ref in repo.refs])
    found = find_equal(repo, lost, candidates)
    for commit in lost:
        if (matches := found[commit.id]) and commit.link:
            # Of several copies, the one that took its place on the branch it was pushed to.
            homes = [push.ref for push in commit.pushes]
            match = max(matches, key=lambda t: any(on_branch(ref, t.commit.id) for ref in homes))
            commit.link.status, commit.link.commit = "rewritten", match.commit.id
            commit.link.matched, commit.link.reachable = match.matched, True
    return [commit for commit in candidates if commit.lacking in ("trees", "blobs")]
