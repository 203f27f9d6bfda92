"""The kind of a commit, and the reason for it.

What is certain decides first: a rule in the settings, a Conventional Commits prefix, a revert, a
moved dependency, files of one sort. Otherwise tags, words and files each give points to a kind,
and a kind wins only by a clear lead.
"""

import re
from collections.abc import Sequence
from operator import itemgetter

from commitlens.classify import kind_words
from commitlens.config import KindRule
from commitlens.messages.forges import CLOSES
from commitlens.messages.prefix import conventional
from commitlens.messages.titles import merge_title, without_ci_marks
from commitlens.model import Commit, FileChange, Kind, Role
from commitlens.regex import lazy_regex

Choice = tuple[Kind, str]
#: A kind, its points, the reason, and the word that gave them (none if the files did).
Clue = tuple[Kind, int, str, str]

# A kind needs this many points, and this many more than any other.
_MIN_POINTS = 3
_MIN_LEAD = 2
# A fix needs this many of its points from words, or one fewer if a test changed with it.
_FIX_WORDS = 2
# The most that the body adds to one kind.
_BODY_POINTS = 2
# Only this many characters are read, which also bounds the time that any pattern can take.
_SUBJECT_LIMIT = 250
_BODY_LIMIT = 400
_RULE_LIMIT = 1000

_TAGS = kind_words.by_word(kind_words.TAGS)
_WORDS = kind_words.by_word(kind_words.WORDS)
_PHRASES = {tuple(phrase.split()): phrase for phrase in _WORDS if " " in phrase}
_BODY_WORDS = kind_words.by_word(kind_words.BODY_WORDS)
_BODY_KEYS = frozenset(_BODY_WORDS)
_VERBS = kind_words.by_form(kind_words.VERBS)
_BUMP_VERBS = {form for verb in kind_words.BUMP_VERBS.split() for form in kind_words.inflect(verb)}
_BUMP_OBJECTS = frozenset(kind_words.BUMP_OBJECTS.split())
_ROUTINE = frozenset(kind_words.ROUTINE.split())
_PREPOSITIONS = frozenset(kind_words.PREPOSITIONS.split())
_FILLERS = frozenset(kind_words.FILLERS.split())
_FIX = {"fix", "fixes", "fixed", "fixing", "bugfix", "hotfix"}

# A role that decides, its kind, its name in a reason, and the roles that may come with it.
_ROLE_KINDS: list[tuple[Role, Kind, str, set[Role | None]]] = [
    ("docs", "docs", "documentation", {"example", "config", "other", "generated"}),
    ("test", "test", "tests", {"config", "other", "generated", "dependency"}),
    ("ci", "ci", "CI files", {"config", "other", "build", "dependency"}),
    ("example", "docs", "examples", {"config", "other"}),
]
# What the files show: the reason to give, and the points that it adds to or takes from each kind.
_TRAITS: dict[str, tuple[str, dict[Kind, int]]] = {
    "one": ("it changes one source file", {"fix": 3}),
    "few": ("it changes few source files", {"fix": 1}),
    "many": ("it changes many source files", {"refactor": 2, "feature": 1}),
    "added": ("it adds source files", {"feature": 3}),
    "moved": ("source files were moved or deleted", {"refactor": 2}),
    "tested": ("source and tests changed together", {"fix": 1, "feature": 1, "docs": -4}),
    "untested": ("it changes source and no tests", {"refactor": 1, "test": -2}),
    "documented": ("source and documentation changed together", {"feature": 4, "docs": 2}),
    "mainly documented": ("it changes mostly documentation", {"docs": 5, "feature": 1}),
    "with ci": ("it changes CI files", {"ci": 3}),
    "with build": ("it changes build files", {"build": 1, "refactor": -1}),
    # The rest apply when no source changed but scripts. "most": more than half of the files.
    "scripts": ("it changes only the project's own scripts", {"build": 1, "ci": 1}),
    "build": ("it changes build files and no source", {"build": 2}),
    "ci": ("it changes CI files and no source", {"ci": 4}),
    "test": ("it changes tests and no source", {"test": 3}),
    "docs": ("it changes documentation and no source", {"docs": 2}),
    "most ci": ("it changes CI files and no source", {"ci": 6}),
    "most test": ("it changes tests and no source", {"test": 5}),
    "most docs": ("it changes documentation and no source", {"docs": 5}),
    "example": ("it changes examples and no source", {"docs": 1}),
}
_TRAIT_CLUES: dict[str, list[Clue]] = {
    trait: [(kind, points, reason, "") for kind, points in worth.items()]
    for trait, (reason, worth) in _TRAITS.items()
}
SCRIPT_FOLDERS = ("script/", "scripts/", "hack/")
# Release notes come with fixes as much as with features, unlike other documentation.
_NOTES = lazy_regex(r"(?:^|/)\.?(?:change|news|history|release.?notes)", re.I)
_CLOSES = lazy_regex(rf"{CLOSES}:? (?:#\d|http)")
_CLOSING = lazy_regex(r"^(?:Closes|Resolves) #\d+:? +")
_PRODUCT_KINDS: set[Kind] = {"feature", "fix", "performance", "refactor"}

# "[BUGFIX]", "(docs)", "net/ipv4:", a branch name's "Fix/" or "PROJ-12" before the words proper.
_TAG = lazy_regex(
    r"[ :,-]*+(?:\[([^][]*+)\]|\(([^()]*+)\)|([\w./-]++(?: [\w./-]++)?) ?:(?!:)"
    r"|((?:bug|hot)?fix|feat(?:ure)?)/|[a-z]++-\d++ )"
)
# Identifiers and paths stay whole, so that `fix_point` or `test.py` is not read as English.
_WORD = lazy_regex(r"`[^`]*`|--?\w[\w-]*|\w+(?:['./]\w+)*")
_REVERT = lazy_regex(r"revert(?:s|ed|ing)?\b|roll(?:ed)? ?back (?:of|to|#)|back(?:ed)? out\b")
_MERGE = lazy_regex(r"Merged? (?:branch|remote|tag|commit|pull request|[0-9a-f]{7,64} into)")
# "Bump the version ...", "Prepare release 1.2" or just "v1.2.0": the project's own version.
_RELEASE = lazy_regex(
    r"(?:bump|increment)\w* (?:(?:up|the|major|minor|patch) )*version\b(?! of)"
    r"|(?:(?:bump\w*|update\w*|prepare|publish|release|version|the|for|to) )*"
    r"v?\d+\.\d[\w.+-]*+(?: release)?(?: \(#\d+\))?$"
)


def choose_kind(commit: Commit, rules: Sequence[KindRule] = ()) -> Choice:
    """Return the commit's kind, and a phrase that says why. Its files must have their roles."""
    files = commit.files or []
    subject, body = _subject_and_body(commit)
    for number, rule in enumerate(rules, 1):
        if _applies(rule, {subject, commit.subject or subject}, files):
            return rule.kind, f"it matches rule {number} in the settings"
    kind, reason = _infer(subject, body, files, commit.is_merge)
    if commit.subject and subject not in commit.subject:
        reason = reason.replace("the subject", "the title", 1)
    return kind, reason


def _infer(subject: str, body: str, files: list[FileChange], is_merge: bool) -> Choice:
    subject = _CLOSING.sub("", without_ci_marks(subject))
    if prefix := conventional(subject):
        if prefix.kind:
            return prefix.kind, f"the subject has the prefix {_quoted(prefix.written)}"
        subject = f"[{prefix.scope}] {prefix.rest}" if prefix.scope else prefix.rest
    if subject[:5].lower() == "merge" and (is_merge or _MERGE.match(subject)):
        return "other", "a merge that does not say what it brings"

    tags, text = _split_tags(subject[:_SUBJECT_LIMIT].lower())
    words = _WORD.findall(text)
    roles = {file.role for file in files}
    if _REVERT.match(text):
        return "revert", f"the subject starts with {_as_written(words[0], subject)}"
    # A squashed branch lists its commits with "*", and may have reverted one of its own.
    if "\nThis reverts commit " in body.partition("\n* ")[0]:
        return "revert", "the message says 'This reverts commit'"
    # "zlib: update to 1.3" names the version of something else.
    named = tags and "release" not in tags and text.startswith(("bump to", "update to"))
    if _RELEASE.match(text) and not named and roles != {"dependency"}:
        return "other", "it only names a new version"
    if choice := _dependency(text, words, files, roles):
        return choice
    if choice := _kind_from_roles(roles):
        return choice
    clues = [(*_TAGS[tag], "the subject has the tag {}", tag) for tag in tags if tag in _TAGS]
    if not clues and (not _ROUTINE.isdisjoint(words[:2]) or "license header" in text):
        return "other", "it only tidies the form of the code"
    clues += _word_clues(words, roles)
    for trait in _file_traits(files, roles):
        clues += _TRAIT_CLUES[trait]
    if ("#" in body or "http" in body) and (closes := _CLOSES.search(body.lower())):
        # Features close issues too, so only "fixes" counts as a word for a fix.
        clues.append(("fix", 1, "the message closes an issue", "fix" * closes[0].startswith("fix")))
    scores = _score(clues, body, roles)
    if prefix and prefix.routine:  # from an author who could have written feat or fix
        for kind in scores.keys() & {"feature", "fix", "performance"}:
            scores[kind] -= 6
    elif words and _is_called_a_fix(words):
        _prefer_fix(scores, clues)
    return _best_kind(scores, clues, subject, "test" in roles)


def _is_called_a_fix(words: list[str]) -> bool:
    last = next((word for word in reversed(words) if not word.isdigit()), "")
    return words[0] in _FIX or (last in _FIX and words[0] not in _VERBS)


def _prefer_fix(scores: dict[Kind, int], clues: list[Clue]) -> None:
    """Adjust `scores` for a subject that says "fix".

    The commit is then no feature, whatever its files, but may be a fix of docs or tests.
    """
    scores.pop("feature", None)
    named = {kind for kind, points, _, word in clues if word and points >= 4} - _PRODUCT_KINDS
    if any(scores[kind] >= scores.get("fix", 0) - _MIN_LEAD for kind in named):
        scores.pop("fix", None)
    elif "fix" in scores and max(scores.values()) <= scores["fix"]:
        scores["fix"] += _MIN_LEAD


def _subject_and_body(commit: Commit) -> tuple[str, str]:
    """Return the subject, or a merged pull request's title, and the body after a newline."""
    first, _, body = (commit.message or "").lstrip().partition("\n")
    subject = (commit.subject or first).strip()
    if title := merge_title(commit):
        subject, body = title, (commit.message or "").partition(title)[2]
    return subject, "\n" + body.lstrip()[:_BODY_LIMIT]


def _applies(rule: KindRule, subjects: set[str], files: list[FileChange]) -> bool:
    if rule.subject and not any(rule.subject.search(text[:_RULE_LIMIT]) for text in subjects):
        return False
    return not rule.paths or (bool(files) and all(rule.paths.matches(f.path) for f in files))


def _split_tags(subject: str) -> tuple[list[str], str]:
    """Return the tags at the start of a subject, and the text after them."""
    tags: list[str] = []
    start = 0
    while match := _TAG.match(subject, start):
        tag = match[1] or match[2] or match[3] or match[4] or ""
        if match[3] and tag not in _TAGS and " " in tag and tag.split()[0] in _VERBS:
            break  # "Fix crash: ..." is a sentence
        tags += [part.strip() for part in tag.replace("/", ",").split(",")]
        start = match.end()
    return tags, subject[start:].lstrip(" :-*")


def _dependency(
    text: str, words: list[str], files: list[FileChange], roles: set[Role | None]
) -> Choice | None:
    if roles == {"dependency"}:
        return "dependency", "only dependency files changed"
    if not words or words[0] not in _BUMP_VERBS:
        return None
    if not _BUMP_OBJECTS.isdisjoint(words[1:4]) and roles != {"docs"}:
        return "dependency", "the subject updates a dependency"
    for file in files:
        if file.is_gitlink and file.path.rpartition("/")[2].lower() in text:
            return "dependency", "the subject updates a submodule that moved"
    if roles == {"dependency", "build"}:
        return "dependency", "it updates only manifests and dependency files"
    if re.search(r"\bv?\d+\.\d|\bto v?\d|\bto latest\b", text) and "version" not in words[1:2]:
        agree = "dependency" in roles or roles <= {"build", "config"}
        if agree or (words[0].startswith("bump") and "from" in words):
            return "dependency", "the subject moves something to a new version"
    return None


def _kind_from_roles(roles: set[Role | None]) -> Choice | None:
    if "source" in roles:
        return None
    for role, kind, name, beside in _ROLE_KINDS:
        if role in roles and roles - beside == {role}:
            alone = len(roles) == 1
            return kind, f"only {name} changed" if alone else f"it changes {name} and no source"
    return None


def _word_clues(words: list[str], roles: set[Role | None]) -> list[Clue]:
    start = 0
    while start < len(words) - 1 and words[start] in _FILLERS:
        start += 1
    clues: dict[str, Clue] = {}
    previous = preposition = ""
    ignored: set[Kind] = set()
    for word in words[start:]:
        if not previous and word in _VERBS:
            clues[word] = (*_VERBS[word], "the subject starts with {}", word)
            if _VERBS[word][0] == "refactor":  # "Drop support for ..." is no feature
                ignored.add("feature")
        elif found := _PHRASES.get((previous, word)) or (word if word in _WORDS else None):
            kind, points = _WORDS[found]
            if kind in ("docs", "test", "ci") and points >= 4:
                # "Add pooling tests" is about tests: more so if it changes some.
                points += 2 * (kind in roles) + 2 * (not preposition)
            if kind not in ignored:
                clues.setdefault(found, (kind, points, "the subject says {}", found))
        if word in _PREPOSITIONS:
            preposition = word
            if word in ("and", "with"):  # in "Add pooling with tests", the tests only come along
                ignored |= {"docs", "test"}
        previous = word
    return list(clues.values())


def _file_traits(files: list[FileChange], roles: set[Role | None]) -> list[str]:
    """Return the keys of `_TRAITS` that hold for these files."""
    source = [file for file in files if file.role == "source"]
    if all(file.path.startswith(SCRIPT_FOLDERS) for file in source):
        traits = ["scripts"] if source else []
        for role in ("build", "ci", "test", "docs", "example"):
            if role in roles:
                most = 2 * sum(file.role == role for file in files) > len(files)
                traits.append(f"most {role}" if most and f"most {role}" in _TRAITS else role)
        return traits
    statuses = {file.status for file in source}
    traits = ["tested" if "test" in roles else "untested"]
    if "deleted" in statuses or "renamed" in statuses:
        traits.append("moved")
    elif "added" in statuses:
        traits.append("added")
    elif len(source) <= 3:
        traits.append("one" if len(source) == 1 else "few")
    if len(source) > 8:
        traits.append("many")
    if "docs" in roles:
        pages = sum(f.role == "docs" and not _NOTES.search(f.path[-200:]) for f in files)
        if pages:
            traits.append("mainly documented" if pages > 2 * len(source) else "documented")
    if "ci" in roles:
        traits.append("with ci")
    if "build" in roles:
        traits.append("with build")
    return traits


def _score(clues: list[Clue], body: str, roles: set[Role | None]) -> dict[Kind, int]:
    scores: dict[Kind, int] = {}
    for kind, points, _, _ in clues:
        scores[kind] = scores.get(kind, 0) + points
    hints = [_BODY_WORDS[word] for word in _BODY_KEYS.intersection(body.lower().split())]
    for kind in scores if hints else ():
        scores[kind] += min(_BODY_POINTS, sum(points for hint, points in hints if hint == kind))
    # "Add" and "fix" say little about the product when none of its source changed.
    if "source" not in roles and not roles.isdisjoint(("docs", "test", "ci", "example", "build")):
        for kind in scores.keys() & _PRODUCT_KINDS:
            scores[kind] //= 2
    return scores


def _best_kind(scores: dict[Kind, int], clues: list[Clue], subject: str, tested: bool) -> Choice:
    """Return the kind with a clear lead and its strongest reason, or else "other"."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked or scores[ranked[0]] < _MIN_POINTS:
        return "other", "too little evidence" if ranked else "no evidence"
    best = ranked[0]
    own = [clue for clue in clues if clue[0] == best]
    worded = [clue for clue in own if clue[3]]
    # A fix or a refactoring needs evidence from words, not only from the number of files.
    needed = _FIX_WORDS - tested if best == "fix" else best == "refactor"
    if sum(clue[1] for clue in worded) < needed:
        return "other", "too little evidence"
    if len(ranked) > 1 and scores[best] - scores[ranked[1]] < _MIN_LEAD:
        return "other", f"it could be {best} or {ranked[1]}"
    _, _, reason, word = max(worded or own, key=itemgetter(1))
    return best, reason.format(_as_written(word, subject)) if word else reason


def _as_written(word: str, subject: str) -> str:
    """Return `word` in quotes, with the capitals that `subject` gives it."""
    start = subject[:_SUBJECT_LIMIT].lower().find(word)
    written = subject[start : start + len(word)]
    return _quoted(written if written.lower() == word else word)


def _quoted(text: str) -> str:
    return f"'{text if len(text) <= 30 else text[:27] + '...'}'"
