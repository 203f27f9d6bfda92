"""The commits and patches of one mail or diff: in a file, on standard input, or by Message-ID."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from commitlens.config import user_path
from commitlens.errors import InputError, RevisionError
from commitlens.index.archive import Archive, Stored
from commitlens.index.unread import describe_unread, not_understood
from commitlens.project.project import Project
from commitlens.regex import lazy_regex

_MESSAGE_ID = lazy_regex(r"(?:https?://\S+?/|id:)?<?([^\s<>/@{]+@[^\s<>/@{]+)>?(?:/\S*)?")


def notices_named(project: Project, name: str) -> list[Stored] | None:
    """Return the notices that `name` stands for; None if it is no file and no Message-ID."""
    if name == "-" or os.path.lexists(user_path(name)):
        return notices_in_file(project, user_path(name))
    if not (match := _MESSAGE_ID.fullmatch(name)) and not re.fullmatch(r"<\S+>", name):
        return None
    archive = project.need_mail("a Message-ID")
    found = archive.by_message_id(name) or (match and archive.by_message_id(unquote(match[1])))
    if not found:
        hint = "a reply or a cover letter has none; `commitlens log --patches` lists the patches"
        raise RevisionError(f"no mail with the Message-ID {name} has a commit or a patch", hint)
    return found


def notices_in_file(project: Project, path: Path, *, whole: bool = False) -> list[Stored]:
    """Return the pushes and patches in a file, which is read once. Raises if it has none.

    If it is wanted `whole`, this also raises if any part of it was not understood.
    """
    project.mail = [source for source in project.mail if source != path]
    name = "standard input" if str(path) == "-" else str(path)
    if (
        project.repo
        and path.is_dir()
        and path.resolve().is_relative_to(project.repo.work_tree or "?")
    ):
        hint = f"for mail, give --mail {path}; for its history, run `commitlens log --path {path}`"
        raise RevisionError(f"unknown revision '{path}'", hint)
    archive = project.enter_context(Archive([path], None, project.warn))
    found = list(archive.pushes())
    if (
        whole
        and (
            unread := [*archive.skipped, *map(describe_unread, not_understood(archive, diffs=True))]
        )
        and found
    ):
        raise InputError(f"{name} was not read in full", unread[0])
    if not any(stored.notice.commits or stored.notice.revisions for stored in found):
        hint = (
            f"`commitlens parse` shows what it says; for a file's history, give log --path {path}"
        )
        raise InputError(f"{name} has no commit and no patch", hint)
    return found
