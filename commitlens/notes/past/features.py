"""What the models of a project's habits know of a change."""

import re
from pathlib import PurePosixPath

from commitlens.history.units import Unit
from commitlens.messages.references import closed_issues
from commitlens.messages.titles import is_bot, without_numbers
from commitlens.notes.brief.evidence import unnoticed_by_paths

#: The feature that every change has.
ANY = "any change"
_MOST_FILES = 12


def features_of(unit: Unit) -> list[str]:
    """Return what is known of a change without its diff, as words."""
    commit, (title, kind, _) = unit.commit, unit.headline()
    files, author = commit.files or [], unit.work[0].author
    words = [word[:6] for word in re.findall(r"[^\W\d_]{2,}", without_numbers(title[:200]).lower())]
    paths = [PurePosixPath(file.path) for file in files[:_MOST_FILES]]
    roles = sorted({file.role or "" for file in files})
    closes = any(closed_issues(each.message or "") for each in (commit, *unit.members))
    found = [
        ANY, *words, f"first {words[:1]}", f"kind {kind}", f"by {author.name}",
        f"bot {is_bot(author.name or '')}", f"request {bool(commit.pull_request)}",
        f"closes {closes}", f"files {min(len(files).bit_length(), 5)}", f"roles {roles}",
        f"only {unnoticed_by_paths(files)}", *(f"role {role}" for role in roles),
        *(f"suffix {path.suffix}" for path in paths),
        *(f"path {path.parts[:depth]}" for path in paths for depth in (1, 2, 3)),
    ]  # fmt: skip
    return list(dict.fromkeys(found))
