"""The kind of a commit, and the reason for it.

What is certain decides first: a rule in the settings, a Conventional Commits prefix, a revert, a
moved dependency, files of one sort. Otherwise tags, words and files each give points to a kind,
and a kind wins only by a clear lead.
"""

import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from commitlens.analysis import kind_words
from commitlens.config import KindRule
from commitlens.model import Commit, FileChange, Kind, Role

Choice = tuple[Kind, str]
#: A kind, its points, the reason, and the word of the subject that fills the reason's gap.
Clue = tuple[Kind, int, str, str]

# A kind needs this many points, and this many more than any other.
_ENOUGH = 3
_LEAD = 2
# The most that the body adds to one kind.
_BODY_POINTS = 2
# Only this many characters are read, which also bounds the time that any pattern can take.
_SUBJECT_LIMIT = 250
_BODY_LIMIT = 400
_RULE_LIMIT = 1000

_PREFIXES = {word: kind for kind, words in kind_words.PREFIXES.items() for word in words.split()}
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
_DEPENDENCY_SCOPES = {"dep", "deps", "deps-dev", "dev-deps", "dependency", "dependencies"}

# A role that decides, its kind, its name in a reason, and the roles that may come with it.
_ROLE_KINDS: list[tuple[Role, Kind, str, set[Role | None]]] = [
    ("docs", "docs", "documentation", {"example", "config", "other", "generated"}),
    ("test", "test", "tests", {"config", "other", "generated", "dependency"}),
    ("ci", "ci", "CI files", {"config", "other", "build", "dependency"}),
    ("example", "docs", "examples", {"config", "other"}),
]
# The points that these roles give when they are mixed and no source changed.
_SUPPORT_ROLES: list[tuple[Role, Kind, str, int]] = [
    ("build", "build", "build files", 2),
    ("ci", "ci", "CI files", 3),
    ("test", "test", "tests", 3),
    ("docs", "docs", "documentation", 2),
    ("example", "docs", "examples", 0),
]
_PRODUCT_KINDS: set[Kind] = {"feature", "fix", "performance", "refactor"}

_PREFIX = re.compile(r" {0,8}([A-Za-z]{2,13})(!?)(?: ?\(([^()\n]{0,80})\))?(!?) ?:(?!:)")
# "[BUGFIX]", "(docs)", "net/ipv4:", a branch name's "Fix/" or "PROJ-12" before the words proper.
_TAG = re.compile(
    r"[ :,-]*+(?:\[([^][]*+)\]|\(([^()]*+)\)|([\w./-]++(?: [\w./-]++)?) ?:(?!:)"
    r"|((?:bug|hot)?fix|feat(?:ure)?)/|[a-z]++-\d++ )"
)
# Identifiers and paths stay whole, so that `fix_point` or `test.py` is not read as English.
_WORD = re.compile(r"`[^`]*`|--?\w[\w-]*|\w+(?:['./]\w+)*")
_REVERT = re.compile(r"revert(?:s|ed|ing)?\b|roll(?:ed)? ?back (?:of|to|#)|back(?:ed)? out\b")
# The next two are compiled on first use, to keep the import quick.
_MERGE = r"Merged? (?:branch|remote|tag|commit|pull request|[0-9a-f]{7,64} into)"
# "Bump the version ...", "Prepare release 1.2" or just "v1.2.0": the project's own version.
_RELEASE = (
    r"(?:bump|increment)\w* (?:(?:up|the|major|minor|patch) )*version\b(?! of)"
    r"|(?:(?:bump\w*|update\w*|prepare|publish|release|version|the|for|to) )*"
    r"v?\d+\.\d[\w.+-]*+(?: release)?(?: \(#\d+\))?$"
)


class Conventional(NamedTuple):
    """The parts of `fix(parser)!: rest`. `kind` is None for chore and style."""

    kind: Kind | None
    scope: str | None
    breaking: bool
    rest: str


def conventional(subject: str) -> Conventional | None:
    """Split `type(scope)!: rest`, if `type` is a known one and not the name of a subsystem."""
    match = _PREFIX.match(subject)
    if not match or (name := match[1].lower()) not in _PREFIXES:
        return None
    kind, scope = _PREFIXES[name], (match[3] or "").strip()
    if scope.lower() in _DEPENDENCY_SCOPES and kind != "revert":
        kind = "dependency"
    return Conventional(
        kind, scope or None, bool(match[2] or match[4]), subject[match.end() :].strip()
    )


def choose_kind(commit: Commit, rules: Sequence[KindRule] = ()) -> Choice:
    """The commit's kind, and a phrase that says why. Its files must have their roles."""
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
    if prefix := conventional(subject):
        if prefix.kind:
            return prefix.kind, f"the subject has the prefix {_quoted(subject.partition(':')[0])}"
        subject = f"[{prefix.scope}] {prefix.rest}" if prefix.scope else prefix.rest
    if subject[:5].lower() == "merge" and (is_merge or re.match(_MERGE, subject)):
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
    if re.match(_RELEASE, text) and not named and roles != {"dependency"}:
        return "other", "it only names a new version"
    if choice := _dependency(text, words, files, roles):
        return choice
    if choice := _files_of_one_sort(roles):
        return choice
    clues = [(*_TAGS[tag], "the subject has the tag {}", tag) for tag in tags if tag in _TAGS]
    if not clues and (not _ROUTINE.isdisjoint(words[:2]) or "license header" in text):
        return "other", "it only tidies the form of the code"
    clues += _word_clues(words, roles)
    clues += _file_clues(files, roles)
    scores = _score(clues, body, roles)
    if prefix:  # chore or style, from an author who could have written feat or fix
        for kind in scores.keys() & {"feature", "fix", "performance"}:
            scores[kind] -= 5
    return _winner(scores, clues, subject)


def _subject_and_body(commit: Commit) -> tuple[str, str]:
    """For a merged pull request, the subject is its title. The body starts with a newline."""
    first, _, body = (commit.message or "").lstrip().partition("\n")
    subject = (commit.subject or first).strip()
    gitlab = subject.startswith("Merge branch ") and "See merge request" in body
    if gitlab or subject.startswith("Merge pull request #"):
        title, _, body = body.lstrip().partition("\n")
        if title and not title.startswith("See merge request"):
            subject = title.strip()
    return subject, "\n" + body.lstrip()[:_BODY_LIMIT]


def _applies(rule: KindRule, subjects: set[str], files: list[FileChange]) -> bool:
    if rule.subject and not any(rule.subject.search(text[:_RULE_LIMIT]) for text in subjects):
        return False
    return not rule.paths or (bool(files) and all(rule.paths.matches(f.path) for f in files))


def _split_tags(subject: str) -> tuple[list[str], str]:
    """The tags that lead a subject, and the rest. Those that tell no kind are only stepped over."""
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


def _files_of_one_sort(roles: set[Role | None]) -> Choice | None:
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


def _file_clues(files: list[FileChange], roles: set[Role | None]) -> Iterator[Clue]:
    if "source" not in roles:
        for role, kind, name, points in _SUPPORT_ROLES:
            if role in roles:
                most = 2 * sum(file.role == role for file in files) > len(files)
                yield kind, points + 2 * most, f"it changes {name} and no source", ""
        return
    statuses = [file.status for file in files if file.role == "source"]
    if "deleted" in statuses or "renamed" in statuses:
        yield "refactor", 2, "source files were moved or deleted", ""
    elif "added" in statuses:
        yield "feature", 4 if "test" in roles or "docs" in roles else 2, "it adds source files", ""
    if "docs" in roles:
        if sum(file.role == "docs" for file in files) > 2 * len(statuses):
            yield "docs", 3, "it changes mostly documentation", ""
        else:
            points = 3 if "test" in roles and len(statuses) > 1 else 2
            yield "feature", points, "source and documentation changed together", ""
    elif len(statuses) <= 3 and "added" not in statuses:
        yield "fix", 2 if "test" in roles else 1, "it changes few source files", ""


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


def _winner(scores: dict[Kind, int], clues: list[Clue], subject: str) -> Choice:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    if not ranked or scores[ranked[0]] < _ENOUGH:
        return "other", "too little evidence" if ranked else "no evidence"
    best = ranked[0]
    if len(ranked) > 1 and scores[best] - scores[ranked[1]] < _LEAD:
        return "other", f"it could be {best} or {ranked[1]}"
    own = [clue for clue in clues if clue[0] == best]
    _, _, reason, word = max([clue for clue in own if clue[3]] or own, key=itemgetter(1))
    return best, reason.format(_as_written(word, subject)) if word else reason


def _as_written(word: str, subject: str) -> str:
    """`word` in quotes, with the capitals that `subject` gives it."""
    start = subject[:_SUBJECT_LIMIT].lower().find(word)
    written = subject[start : start + len(word)]
    return _quoted(written if written.lower() == word else word)


def _quoted(text: str) -> str:
    return f"'{text if len(text) <= 30 else text[:27] + '...'}'"
