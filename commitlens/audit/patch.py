"""A commit as a patch for `git am`, from its mail alone if need be."""

import base64
import re
from dataclasses import dataclass, field, replace
from email.header import Header
from email.utils import format_datetime, formataddr
from typing import Unpack

from commitlens.audit.recover import Proof, Recovered, recover
from commitlens.diff.header import write_header
from commitlens.errors import InputError
from commitlens.git.changes import binary_patch
from commitlens.history.lacking import how_to_fetch
from commitlens.model import Commit, FileChange
from commitlens.project.lookup import find, in_clone
from commitlens.project.project import Inputs, Project
from commitlens.regex import lazy_regex

# `git am` takes such a line for the end of the message.
_PATCH_START = lazy_regex(r"^(?=---(?:\s|$)|diff -|Index: |From )", re.MULTILINE)
_HEADER_LIKE = lazy_regex(r"(?:From|Date|Subject):|\[PATCH\]|>From ", re.IGNORECASE)
_HINT = "--best-effort writes what there is"


@dataclass(slots=True)
class Patch:
    id: str
    #: An mbox of one message.
    data: bytes
    #: "exact": every file hashes to the blob id in the mail, or came from the clone. "intact": the
    #: diff shows no damage, but the old blobs are not at hand. "unproven": a best effort.
    proof: Proof
    warnings: list[str] = field(default_factory=list)


def patch(revision: str, *, best_effort: bool = False, **inputs: Unpack[Inputs]) -> Patch:
    """Return the commit as a patch for `git am`, with its true author, date and message.

    Raises `InputError`, with the reason, if the result would be "unproven" and no `best_effort`
    was asked for.
    """
    with Project(**inputs) as project:
        return make_patch(project, revision, best_effort)


def make_patch(project: Project, revision: str, best_effort: bool) -> Patch:
    """Return the clone's own diff of the commit, or else what its mail can be proven to say."""
    found, repo = find(project, revision, in_clone(project, revision)), project.repo
    commit = found.true or (found.mail and found.mail.versions(patches=True)[0])
    assert commit and commit.id
    if commit.is_merge:
        raise InputError(f"{commit.id[:7]} is a merge, which no patch can express")
    if repo and found.true and (diff := binary_patch(repo, found.true)) is not None:
        return _assembled(commit, diff, "exact", [])
    commit = found.mail.versions(patches=True)[0] if found.mail else commit
    if not any(file.diff != "absent" for file in commit.files or ()):
        if repo and found.true:
            raise InputError(f"the clone lacks part of {revision}", how_to_fetch(repo, found.true))
        raise InputError(f"no mail has the diff of {revision}", "fetch the commit into a clone")
    blobs = repo.read if repo else lambda _: None
    files, doubts = [], [f"the mailer cut its {name}" for name in commit.cut]
    for file in commit.files or ():
        files.append(recovered := recover(file, blobs))
        if recovered.proof == "unproven":
            doubts.append(f"{file.path}: {recovered.reason}")
        if doubts and not best_effort:
            raise InputError(f"cannot prove a patch for {revision}: {doubts[0]}", _HINT)
    proof: Proof = (
        "unproven" if doubts else "exact" if all(r.proof == "exact" for r in files) else "intact"
    )
    if commit.diff == "stripped":
        doubts.append("the archive may have taken the message's blank lines and indentation")
    if found.true:
        doubts.append("the clone lacks part of this commit, so the diff is the mail's")
    diff = "".join(_file_diff(r) for r in files).encode(errors="surrogateescape")
    return _assembled(commit, diff, proof, doubts)


def _file_diff(recovered: Recovered) -> str:
    file: FileChange = recovered.file
    if recovered.proof == "unproven" and not file.patch:
        return ""
    if file.status != "typechanged":
        return write_header(file) + file.patch
    before, marker, after = file.patch.partition("@@ -0,0 ")
    gone = replace(file, status="deleted", new_blob=None, patch=before)
    come = replace(file, status="added", old_blob=None, patch=marker + after)
    return write_header(gone) + gone.patch + write_header(come) + come.patch


def _assembled(commit: Commit, diff: bytes, proof: Proof, warnings: list[str]) -> Patch:
    subject, message = commit.subject or "", commit.message or ""
    first, _, rest = message.partition("\n")
    body = rest if first.strip() == subject else message.partition("\n\n")[2]
    body, shifted = _PATCH_START.subn(" ", body.strip("\n"))
    if shifted:
        warnings.append("lines of the message that look like a diff were indented, for `git am`")
    if subject.startswith("["):
        warnings.append("apply it with `git am --keep-non-patch`, or git drops the subject's [tag]")
    if subject[:3].lower() == "re:":
        warnings.append("`git am` drops the subject's 'Re:'; amend the commit to have it back")
    address = commit.author.email or ""
    if "..." in address or not address:
        warnings.append("the mail does not have the author's whole address")

    def encoded(text: str) -> str:
        plain = text.isascii() and text.isprintable() and "=?" not in text
        return text if plain else Header(text, "utf-8").encode()

    name = commit.author.name or ""
    author = formataddr((name, "")).removesuffix(" <>") if name.isprintable() else encoded(name)
    headers = [
        f"From {commit.id} Mon Sep 17 00:00:00 2001",
        f"From: {author} <{''.join(address.split())}>",
        *([f"Date: {format_datetime(commit.author_date)}"] if commit.author_date else []),
        f"Subject: [PATCH] {encoded(subject)}",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
    ]
    if _HEADER_LIKE.match(body):  # `git am` reads one group of headers there, so give it ours
        body = f"{headers[1]}\n\n{body}"
    content = f"{body}\n---\n".lstrip("\n").encode() + diff
    # `git am` strips a CR from a mail's lines, unless the mail is encoded.
    if b"\r" in content:
        content = base64.encodebytes(content)
        headers.append("Content-Transfer-Encoding: base64")
    else:
        headers.append("Content-Transfer-Encoding: 8bit")
    return Patch(commit.id or "", "\n".join([*headers, "", ""]).encode() + content, proof, warnings)
