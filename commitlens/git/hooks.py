"""The commit that git is about to make, as its hooks can see it."""

import os
import re
from pathlib import Path

from commitlens.errors import InputError
from commitlens.git.clone import Clone
from commitlens.regex import lazy_regex

_TAKES_A_VALUE = lazy_regex(r"-[a-zA-Z]*[mFcCt]|--(?:message|file|author|trailer|template)")


def merge_heads(repo: Clone) -> list[str]:
    """Return the commits that are being merged into HEAD."""
    path = repo.git_dir / "MERGE_HEAD"
    if path.exists():
        return path.read_text().split()
    # `git merge` runs its pre-merge-commit hook before it writes that file.
    return [name[8:] for name in os.environ if re.fullmatch("GITHEAD_[0-9a-f]{40,64}", name)]


def message_file(repo: Clone) -> Path:
    """Return the file in which git keeps the message."""
    # `git merge` writes MERGE_MSG; a `git commit` that concludes it then writes COMMIT_EDITMSG.
    names = ["MERGE_MSG"] if merge_heads(repo) else []
    files = [path for name in (*names, "COMMIT_EDITMSG") if (path := repo.git_dir / name).exists()]
    if not files:
        raise InputError("git has no commit message yet", "use --commit-msg in a commit-msg hook")
    return max(files, key=lambda path: path.stat().st_mtime_ns)


def without_comments(text: str) -> str:
    """Return a message file without git's comments, which name every staged path.

    They have white space after their mark, so a subject such as `#123 Update` stays.
    """
    text = text.partition("-- >8 --")[0]
    # core.commentChar may be anything; the list of paths shows what it is.
    mark = match[1] if (match := re.search(r"(?m)^([^\w\s]{1,8})\t\S", text)) else "#"
    return re.sub(rf"(?m)^{re.escape(mark)}(?:[ \t].*)?\r?(?:\n|\Z)", "", text)


def is_amending() -> bool:
    """Whether we run in a hook of `git commit --amend`. Only git's command line tells."""
    import psutil

    try:
        gits = (p for p in psutil.Process().parents() if Path(p.name()).stem == "git")
        words = git.cmdline() if (git := next(gits, None)) else []
    except psutil.Error:
        return False
    amend = False
    options = iter(words[words.index("commit") :] if "commit" in words else ())
    for word in options:
        if word == "--":
            break
        if _TAKES_A_VALUE.fullmatch(word):
            next(options, None)
        elif word == "--no-amend" or (len(word) > 3 and "--amend".startswith(word)):
            amend = word != "--no-amend"
    return amend
