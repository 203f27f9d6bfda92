"""Tell a change to the code that leaves its behaviour as it was, by its title and its diff."""

import re
from collections.abc import Sequence

from commitlens.messages.prefix import conventional
from commitlens.messages.titles import title_of
from commitlens.model import Commit, FileChange
from commitlens.release_notes.brief.sections import section_by_words
from commitlens.release_notes.entries import Entry

_TIDIES = re.compile(
    r"\b(?:refact|simplif|clean(?:ed|s)? ?up|tid(?:y|ie)|readab|dead code|unused|needless"
    r"|useless|redundant)",
    re.IGNORECASE,
)
# A linter's product has lints of its own, so only what a project does about them counts.
_LINTERS = r"(?:clippy|golangci|gocritic|revive|staticcheck|ruff|flake8|mypy|pyright|[ep][sy]lint)"
_LINTS = re.compile(
    rf"\b(?:{_LINTERS}|lint(?:er|ing)?|code style) (?:\S+ )?(?:warning|error|issue|finding|fix)"
    rf"|\b(?:issues|warnings|errors) from {_LINTERS}"
    rf"|\b(?:enable|use|run|update|upgrade|appease) (?:\S+ ){{0,2}}{_LINTERS}"
    r"|\benable (?:the )?\S+ lint(?:er)?\b(?! (?:by default|for|in|to)\b)"
    r"|pre-commit autoupdate|\b(?:copyright|licen[cs]e) (?:year|date|header)",
    re.IGNORECASE,
)
_MENDS = re.compile(
    r"(?:\S+: )*(?:(?:fix|resolv|address|silenc|correct|updat|add)\w* )?"
    r"(?:(?!(?:in|on|of|for|with|when|if|from) )\S+ ){0,2}",
    re.IGNORECASE,
)
_NOTICED = ("feature", "fix", "performance", "revert")
_REWORKS = re.compile(
    r"^(?:\S+: )?(?:rename|replace|switch|migrate|extract|inline|reorder) "
    r"|\b(?:code comments|docstring|outdated|obsolete|no longer needed"
    r"|move[sd]? .{1,80} (?:to|into|out of) )",
    re.IGNORECASE,
)
# What users may see of code without calling it: its options, keys, messages and defaults.
_LITERAL = re.compile(r""""(?:[^"\\]|\\.)*+"|(?<!\w)'(?:[^'\\]|\\.)*+'|(?<![\w.])\d[\d.]*+""")
_NO_CODE = re.compile(r"""\s*+(?:#|//|\*|/\*|import\b|(?:\w+ )?"[\w./-]+"$|["']{3})""")


def is_tidying(commit: Commit, entry: Entry, files: Sequence[FileChange]) -> bool:
    """Whether the title says that behaviour stays, or suggests it and `files` bear it out."""
    title, prefix = entry.subject[:300], conventional(title_of(commit))
    is_routine = entry.kind not in _NOTICED
    # A fix is about lints if they are what it mends, and not where its fault showed.
    lints = None if prefix and prefix.kind == "feature" else _LINTS.search(title)
    if lints and (is_routine or _MENDS.fullmatch(title[: lints.start()])):
        return True
    if prefix and prefix.kind in _NOTICED:
        return False
    if is_routine and _TIDIES.search(title):
        return True
    # What is removed or deprecated may have had users.
    if entry.kind not in ("test", "ci") and section_by_words(title, entry.kind):
        return False
    if prefix and prefix.written.lower().startswith(("refac", "style")):
        return True
    # A new test shows that the code now does something else.
    is_tested = any(f.role == "test" and f.added and not f.deleted for f in commit.files or ())
    reworks = is_routine and not is_tested and _REWORKS.search(title)
    suggests = entry.kind in ("refactor", "test", "ci") or reworks
    return bool(suggests) and _literals(files, "+") == _literals(files, "-")


def _literals(files: Sequence[FileChange], marker: str) -> set[str]:
    """Return the strings and numbers in the lines of code that `files` add, or remove."""
    lines = (line[1:1000] for f in files for line in f.patch.split("\n") if line[:1] == marker)
    return {found for line in lines if not _NO_CODE.match(line) for found in _LITERAL.findall(line)}
