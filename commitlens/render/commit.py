"""One commit in full: the text and Markdown of `show`."""

import re
from collections.abc import Iterator

from commitlens.markup import (
    clean,
    code,
    count,
    fenced,
    link,
    listing,
    markdown,
    ref_name,
    short,
    when,
)
from commitlens.model import Commit, Discussion, Link, Push
from commitlens.regex import lazy_regex
from commitlens.render.changes import (
    api_lines,
    api_markdown,
    file_lines,
    file_table,
    hunk_lines,
    hunks_markdown,
    meaning_lines,
    meaning_markdown,
    size,
)
from commitlens.render.lists import later_text
from commitlens.render.terminal import Screen

STATUS_STYLES = {"verified": "green", "differs": "red", "rewritten": "yellow", "missing": "yellow"}
_MEANINGS = {
    "verified": "the clone agrees with the mail",
    "present": "in the clone; the mail gave only its id and subject",
    "differs": "the clone contradicts the mail",
    "missing": "not in this clone",
    "mail-only": "there is no clone to check against",
    "git-only": "there is no mail about it",
}
_DIFF_STATES = {
    "stripped": "stripped: an archive altered its white space or addresses",
    "truncated": "truncated: lines were cut or left out",
}
_SYMBOLS = 12
_MERGED = 20
_DETAILS = lazy_regex(
    r"(?ms)^<details>\s*+(?:<summary>([^<\n]{1,80})</summary>)?.*?(?:^</details>|\Z)"
)


def _folded(details: re.Match[str]) -> str:
    lines = count(details[0].count("\n") + 1, "line")
    return f"[{details[1] or 'Details'}: {lines} of HTML, which `git show` prints]"


def pushed(push: Push) -> str:
    where = f" of {push.repo}" if push.repo else ""
    by = f"by {push.pusher} " if push.pusher else ""
    return f"{by}to {ref_name(push.ref)}{where}, {when(push.date)}"


def status_text(found: Link) -> str:
    if found.status == "rewritten":
        return f"rewritten: now {short(found.commit)} with the same {', '.join(found.matched)}"
    return f"{found.status}: {_MEANINGS[found.status]}"


def _discussion(discussion: Discussion) -> str:
    parts = [count(discussion.comments, "comment"), count(discussion.reviews, "review")]
    people = f"; {listing(discussion.people, 5)}" if discussion.people else ""
    return ", ".join(filter(None, [discussion.state, *parts])) + people


def _facts(commit: Commit) -> Iterator[tuple[str, list[str]]]:
    author, found = commit.author, commit.link
    if author.name or author.email:
        yield "Author", [f"{author}, {when(commit.author_date)}"]
    if commit.is_merge:
        yield "Merge", [" and ".join(map(short, commit.parents or ()))]
    yield "Pushed", [pushed(push) for push in commit.pushes]
    if found:
        yield "Git", [status_text(found) if found.status != "git-only" and not commit.state else ""]
        yield "", [f"- {problem.message}" for problem in found.mismatches]
        if found.unchecked:
            yield "", [f"not all lines could be compared in {listing(found.unchecked, 2)}"]
        unreachable = "no branch or tag leads to it" if found.reachable is False else ""
        yield "Git" * (found.status == "git-only"), [unreachable, found.explanation or ""]
        if found.reachable:
            yield "Release", [f"first in {found.first_tag}" if found.first_tag else "in no tag yet"]
        usual = sorted(found.branches or (), key=lambda b: b not in ("main", "master", "trunk"))
        told = {later.id for later in commit.later or ()}
        copies = [f"{b} as {short(id)}" for b, id in (found.copies or {}).items() if id not in told]
        yield (
            "Branches",
            [
                listing(usual, 3 if len(", ".join(usual[:3])) < 54 else 1),
                (copies and f"also on {listing(copies, 4)}") or "",
            ],
        )
    yield "Patch", [" ".join(filter(None, [commit.state, commit.message_id]))]
    yield "Later", [later_text(later) for later in commit.later or ()]
    if commit.diff in _DIFF_STATES:
        yield "Mail", [_DIFF_STATES[commit.diff]]
    yield "Kind", [f"{commit.kind} ({commit.kind_reason})"]
    if commit.pull_request:
        talk = commit.discussion
        title = (
            f" {talk.title}"
            if talk and talk.title and talk.title not in (commit.subject or "")
            else ""
        )
        yield "PR", [f"#{commit.pull_request}{title}", _discussion(talk) if talk else ""]


def _body(commit: Commit, fold: bool) -> list[str]:
    """Return the message after its subject. With `fold`, each `<details>` of HTML is one line."""
    message = _DETAILS.sub(_folded, commit.message or "") if fold else commit.message or ""
    lines, subject = message.split("\n"), "".join((commit.subject or "").split())
    while lines and subject and subject.startswith(first := "".join(lines[0].split())):
        subject = subject[len(first) :]
        del lines[0]
    return "\n".join(lines).strip("\n").split("\n") if any(lines) else []


def _needs_identifiers(commit: Commit) -> bool:
    """Whether there are identifiers to list, and some code whose definitions are not known."""
    code = [file for file in commit.files or () if file.role == "source"] or commit.files or ()
    is_told = all(f.definitions and not any(d.guessed for d in f.definitions) for f in code)
    return bool(commit.symbols and (commit.symbols.added or commit.symbols.removed)) and not is_told


def commit_text(commit: Commit, screen: Screen, *, fold: bool = True) -> Iterator[str]:
    """Yield a commit's lines. With `fold`, lock files and long lists are summed up."""
    yield screen.paint(f"commit {commit.id}" if commit.id else "patch", "yellow")
    if commit.subject or commit.id:
        subject = (commit.subject or "(no subject)") + "..." * ("subject" in commit.cut)
        yield from screen.wrap(subject, 0, "bold")
    yield ""
    for label, values in _facts(commit):
        style = STATUS_STYLES.get(commit.link.status, "") if label == "Git" and commit.link else ""
        yield from screen.field(label, *values, style=style)
    for number, url in enumerate(filter(None, [commit.url, commit.pull_request_url])):
        # Ten digits name a commit as well as forty, and keep the link on one line.
        yield from screen.field(
            "" if number else "Links", url.replace(commit.id or "?", (commit.id or "")[:10])
        )
    yield from screen.field("Warning", *commit.warnings, style="yellow")
    if body := _body(commit, fold):
        yield from ("", *(f"    {clean(line)}".rstrip() for line in body))

    if commit.merged:
        yield from ("", screen.paint(f"Brings {count(len(commit.merged), 'commit')}", "bold"))
        for other in commit.merged[:_MERGED]:
            yield f"  {screen.paint(short(other.id), 'yellow')} {screen.fit(other.subject, 10)}"
        if commit.merged[_MERGED:]:
            span = f"{short(commit.id)}^..{short(commit.id)}"
            yield screen.paint(f"  and more: `commitlens log {span}` lists them", "dim")

    yield from api_lines(commit, screen, commit.id)
    files, cut = commit.files, "files" in commit.cut
    yield from (
        "",
        screen.paint("Files unknown" if files is None else size(files, cut=cut), "bold"),
    )
    if files:
        yield from file_lines(files, screen, fold=fold)
    if commit.push_files:
        yield from ("", screen.paint(f"The whole push: {size(commit.push_files)}", "bold"))
        yield from file_lines(commit.push_files, screen, fold=fold)
    yield from meaning_lines(commit, screen)
    if commit.symbols and _needs_identifiers(commit):
        yield from ("", screen.paint("Identifiers", "bold"))
        for head, names, style in (
            ("removed", commit.symbols.removed, "red"),
            ("added", commit.symbols.added, "green"),
        ):
            if names:
                yield from screen.hang(
                    f"  {head:<8}", listing(names, _SYMBOLS), style, head_style="dim"
                )
    yield from hunk_lines(commit, screen, fold=fold)


def commit_markdown(commit: Commit, *, fold: bool = True) -> Iterator[str]:
    yield from (f"## {markdown(commit.subject or '(no subject)')}", "")
    if commit.id:
        yield f"- **Commit:** {link(code(commit.id), commit.url)}"
    for label, values in [*_facts(commit), ("Warning", commit.warnings)]:
        for number, value in enumerate(filter(None, values)):
            text = markdown(value.removeprefix("- "))
            text = link(text, commit.pull_request_url) if label == "PR" and not number else text
            yield f"- **{label}:** {text}" if label and not number else f"  - {text}"
    if body := _body(commit, fold):
        yield from ("", *fenced(body, "text"))
    if commit.merged:
        yield from ("", f"### Brings {count(len(commit.merged), 'commit')}", "")
        yield from (f"- {short(other.id)} {markdown(other.subject)}" for other in commit.merged)
    yield from api_markdown(commit, commit.id)
    if commit.files:
        yield from file_table(commit.files, cut="files" in commit.cut)
    if commit.push_files:
        yield from ("", "The mail gives the files only for the whole push.")
        yield from file_table(commit.push_files)
    yield from meaning_markdown(commit)
    if commit.symbols and _needs_identifiers(commit):
        yield from ("", "### Identifiers", "")
        for head, names in (("Removed", commit.symbols.removed), ("Added", commit.symbols.added)):
            if names:
                yield f"- **{head}:** {listing(list(map(code, names)), _SYMBOLS)}"
    yield from hunks_markdown(commit, fold=fold)
