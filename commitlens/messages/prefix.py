"""The prefix of a subject, as Conventional Commits or gitmoji writes it."""

from typing import NamedTuple

from commitlens.model import Kind
from commitlens.regex import lazy_regex

# The types of Conventional Commits. None: a real prefix that says only "routine work".
PREFIXES: dict[Kind | None, str] = {
    "feature": "feat feats feature features",
    "fix": "fix fixes fixed bugfix hotfix bug",
    "performance": "perf performance",
    "refactor": "refactor refactoring refac",
    "docs": "docs doc documentation",
    "test": "test tests testing",
    "build": "build",
    "ci": "ci",
    "dependency": "deps dep dependency dependencies",
    "revert": "revert",
    None: "chore chores style",
}
_PREFIXES = {word: kind for kind, words in PREFIXES.items() for word in words.split()}
_GITMOJI_BY_KIND: dict[Kind | None, str] = {
    "feature": "✨ :sparkles:",
    "fix": "🐛 :bug: 🚑 :ambulance: 🩹 :adhesive_bandage: 🔒 :lock:",
    "performance": "⚡ :zap:",
    "refactor": "♻ :recycle: 🔥 :fire: 🗑 :wastebasket:",
    "docs": "📝 :memo:",
    "test": "✅ :white_check_mark: 🧪 :test_tube:",
    "build": "📦 :package:",
    "ci": "👷 :construction_worker: 💚 :green_heart:",
    "dependency": "⬆ :arrow_up: ⬇ :arrow_down: 📌 :pushpin: \u2795 :heavy_plus_sign:"
    " \u2796 :heavy_minus_sign:",
    "revert": "⏪ :rewind:",
    None: "🎨 :art: 🚨 :rotating_light: 🔖 :bookmark:",
}
_GITMOJI = {sign: kind for kind, signs in _GITMOJI_BY_KIND.items() for sign in signs.split()}
_BOOM = {"💥", ":boom:"}
_EMOJI = lazy_regex(
    r" {0,2}(:[a-z_0-9+]{2,40}:|[\u2300-\u2bff\U0001f000-\U0001faff])[\ufe0f\u200d]* *"
)
_DEPENDENCY_SCOPES = {"dep", "deps", "deps-dev", "dev-deps", "dependency", "dependencies"}
_LEADING_TAGS = lazy_regex(r"(?: {0,8}\[[^][]{0,40}\]){0,4} {0,8}")
_PREFIX = lazy_regex(r"([A-Za-z][\w./-]{1,40})(!?)(?: ?\(([^()\n]{0,80})\))?(!?) ?:(?!:)")


class Conventional(NamedTuple):
    """The parts of `fix(parser)!: rest`. `kind` is None where the prefix tells none."""

    kind: Kind | None
    scope: str | None
    breaking: bool
    rest: str
    #: What stands before the prefix, as a backport's `[v1.x] ` does.
    tags: str
    written: str
    #: Whether it says that this is routine work, as chore and style do.
    routine: bool


def conventional(subject: str) -> Conventional | None:
    """Split `type(scope)!: rest` or `✨ rest`. A subsystem's name is a type only with a `!`."""
    if ":" not in subject and subject.isascii():
        return None
    start = lead.end() if (lead := _LEADING_TAGS.match(subject)) else 0
    tags, (signs, text) = subject[:start], _split_emoji(subject[start:])
    match = _PREFIX.match(text)
    if match and ((name := match[1].lower()) in _PREFIXES or match[2] or match[4]):
        known = name in _PREFIXES
        kind, scope = _PREFIXES.get(name), (match[3] or ("" if known else match[1])).strip()
        if scope.lower() in _DEPENDENCY_SCOPES and kind != "revert":
            kind = "dependency"
        after, rest = _split_emoji(text[match.end() :])
        breaks = bool(match[2] or match[4] or _BOOM.intersection(signs + after))
        routine = known and not kind
        return Conventional(kind, scope or None, breaks, rest, tags, match[0][:-1], routine)
    if not signs:
        return None
    sign = next((sign for sign in signs if sign in _GITMOJI), signs[0])
    kind, breaks = _GITMOJI.get(sign), not _BOOM.isdisjoint(signs)
    return Conventional(kind, None, breaks, text, tags, sign, sign in _GITMOJI and not kind)


def _split_emoji(text: str) -> tuple[list[str], str]:
    """Return the emoji that lead `text`, as characters or `:codes:`, and the rest."""
    if text.isascii() and not text.lstrip().startswith(":"):
        return [], text.strip()
    signs, position = [], 0
    while match := _EMOJI.match(text, position):
        signs.append(match[1])
        position = match.end()
    return signs, text[position:].strip()
