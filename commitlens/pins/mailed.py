"""The moves in the mail that was given, each with what its author said."""

from collections.abc import Callable

from commitlens.history.announced import gather
from commitlens.index.unread import describe_unread, not_understood
from commitlens.model import Commit, PushNotice
from commitlens.pins.moves import Step, without_merged
from commitlens.pins.ranges import Comparison
from commitlens.pins.sources import Found, as_a_whole, some_ids
from commitlens.pins.steps import Superproject, may_hide_a_move, step_in_mail, steps_of_commits
from commitlens.pins.waivers import CommitMessages
from commitlens.project.project import Project


def mailed(
    project: Project, top: Superproject | None, may_hold_pins: Callable[[str], bool]
) -> Found:
    """Return the moves in the mail given, not in the index. A clone fills in for that mail."""
    archive = project.narrowed(project.open_archive(None))
    stored = list(archive.pushes())
    mails = [mail for mail in gather(stored) if mail.descriptions or mail.arrivals]
    commits = [(mail.versions(patches=True)[0], mail.notices[0].repo_url) for mail in mails]
    nameless = (entry for entry in stored if any(not c.id for c in entry.notice.commits))
    commits += [(commit, None) for entry in nameless for commit in entry.whole().commits]
    cloned = _in_clone(top, [mail.id for mail in mails]) if top else {}

    found, unseen, quiet = Found("the mail"), [], set()
    for mailed_commit, base in commits:
        commit, step = cloned.get(mailed_commit.id, (mailed_commit, None))
        hiding = step is None and may_hide_a_move(mailed_commit)
        if hiding:
            unseen.append(commit.id or "a patch")
        if not step:
            step = step_in_mail(mailed_commit, base)
            step.unread = [
                f"the pins in {file.path} take the whole file; give a clone that has the commit"
                for file in mailed_commit.files or ()
                if may_hold_pins(file.path)
            ]
        if commit.id and step.is_empty and not hiding:
            quiet.add(commit.id[:7])
        for move in step.moves:
            move.made_by = commit
        whole = commit.message is not None and "message" not in commit.cut
        words = CommitMessages(
            [commit.message or ""], None if whole else "the mail lacks the message"
        )
        found.steps.append((step, words))
    own = set(
        without_merged((move.made_by, move) for step, _ in found.steps for move in step.moves)
    )
    for step, _ in found.steps:
        step.moves = [move for move in step.moves if move in own]
    if unseen:
        found.unseen = [f"the mail lacks the diff of {some_ids(unseen)}; give a clone with --repo"]
    found.unseen += [*archive.skipped, *map(describe_unread, not_understood(archive, diffs=True))]
    if not (stored or found.unseen):
        found.unseen.append(
            "the mail has no commit and no patch; `commitlens parse` shows what it has"
        )
    found.files = [file for commit, _ in commits for file in commit.files or ()]
    merges = [c.id or "" for c, _ in commits if c.is_merge and c.id not in cloned]
    if merges and found.moves:
        found.unseen.append(
            f"the mail of the merge {some_ids(merges)} would not show a pin kept from one parent"
            " alone; give a clone with --repo"
        )
    forced = {(e.notice.old, e.notice.new): e.notice for e in stored if e.notice.forced}
    for notice in forced.values():
        _add_forced(found, notice, top, quiet)
    return found


def _in_clone(top: Superproject, ids: list[str]) -> dict[str | None, tuple[Commit, Step | None]]:
    full = top.repo.find_objects(ids, "commit")
    true = top.repo.commits(full.values())
    steps = steps_of_commits(top, [true[id] for id in full.values()])
    return {id: (true[full[id]], step) for id, step in zip(full, steps, strict=True)}


def _add_forced(found: Found, push: PushNotice, top: Superproject | None, quiet: set[str]) -> None:
    """Add what a force push did to the pins, unless all that it dropped is `quiet`."""
    dropped = [row.id[:7] for row in push.revisions if row.is_removal]
    if dropped and quiet.issuperset(dropped):
        return
    old, new = push.old or "", push.new or ""
    full = top.repo.find_objects((old, new), "commit") if top else {}
    if top and old in full and new in full:
        found.steps[:0] = as_a_whole(top, Comparison(full[old], full[new], "a force push")).steps
    else:
        found.unseen.append(
            f"cannot tell what the force push from {old[:7]} to {new[:7]} did to the pins;"
            " give a clone that has both with --repo"
        )
