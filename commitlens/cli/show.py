"""`commitlens show`"""

import re
from typing import Annotated, Literal

from typer import Argument, Option

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, emit_bytes, note, screen, warn
from commitlens.errors import InputError

_COMMIT_URL = re.compile(r"https?://\S+?(?:/commits?/|[?;&](?:h|id)=)([0-9a-f]{7,64})\b")
_PROOFS = {
    "exact": "proven exact: every file has the blob id that it should",
    "intact": "not proven: the diff shows no damage, but the old blobs are not at hand to check it",
    "unproven": "not proven: this is a best effort",
}


def show(
    revision: Annotated[
        str, Argument(metavar="[REV]", help="An id prefix, any git revision, or a commit's URL.")
    ] = "HEAD",
    format: Annotated[Literal["text", "json", "markdown", "patch"], o.FORMAT] = "text",
    stat: Annotated[bool, Option("--stat", help="Leave out the diff.")] = False,
    best_effort: Annotated[
        bool, Option("--best-effort", help="Write a patch even if it is cut or cannot be proven.")
    ] = False,
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
    submodule_repo: o.SubmoduleRepo = None,
) -> None:
    """Everything about one commit.

    Who wrote it, who pushed it where, whether git agrees with the mail, and what it changes.
    """
    inputs = o.inputs(mail, repo, no_repo, index, project, config, submodule_repo)
    if link := _COMMIT_URL.match(revision):
        revision = link[1]
    if format == "patch":
        patch = commitlens.patch(revision, best_effort=best_effort, **inputs)
        emit_bytes(patch.data)
        for warning in patch.warnings:
            warn(warning)
        note(f"{patch.id[:7]}: {_PROOFS[patch.proof]}")
        return
    if best_effort:
        raise InputError("--best-effort goes with --format patch")

    from commitlens.render.commit import commit_markdown, commit_text
    from commitlens.render.data import as_json

    commit = commitlens.show(revision, **inputs)
    if format == "json":
        for file in commit.files or () if stat else ():
            file.hunks = None
        emit([as_json(commit)])
    elif format == "markdown":
        emit(commit_markdown(commit, diff=not stat))
    else:
        emit(commit_text(commit, screen(), diff=not stat))
