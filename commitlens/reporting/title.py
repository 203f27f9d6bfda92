"""What a report calls its project and its scope."""

from collections.abc import Sequence

from commitlens.history.filters import Filter
from commitlens.model import Commit
from commitlens.urls import repo_name
from commitlens.workspace.inputs import Workspace

#: What CI jobs, containers and mirrors call the folder of any project.
_ANY_PROJECT = {
    "", ".git", "app", "build", "checkout", "clone", "code", "main", "project", "repo",
    "repository", "s", "source", "src", "work", "workspace",
}  # fmt: skip


def project_name(space: Workspace, commits: Sequence[Commit]) -> str | None:
    """Return the name that the mail gives, else the first telling one that the clone has.

    Where every name could be any project's, its owner on the forge is added.
    """
    if mailed := sorted({push.repo for commit in commits for push in commit.pushes if push.repo}):
        return ", ".join(mailed)
    if not (repo := space.repo):
        return None
    folder, forge = (repo.work_tree or repo.git_dir).as_posix(), space.forge()
    for name in (space.config.project, space.name, None if forge else repo_name(folder)):
        if name and name.lower() not in _ANY_PROJECT:
            return name
    return "/".join(forge.home.split("/")[-2:]) if forge else None


def mail_scope(where: Filter) -> str:
    """Return the branches and dates of `where` in words."""
    parts = [f"mail about {', '.join(where.branches)}" if where.branches else "commit mail"]
    parts += [f"from {where.start:%Y-%m-%d}"] if where.start else []
    parts += [f"to {where.end:%Y-%m-%d}"] if where.end else []
    return " ".join(parts)
