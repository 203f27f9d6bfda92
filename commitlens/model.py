"""The records that mail and git are both read into.

`None` always means "unknown", never zero or empty. Field names are also the JSON names.
"""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum
from typing import Literal

Status = Literal["added", "modified", "deleted", "renamed", "copied", "typechanged"]
Role = Literal[
    "source", "test", "docs", "example", "build", "ci", "dependency", "generated", "config", "other"
]
Kind = Literal[
    "feature", "fix", "performance", "refactor", "docs", "test", "build", "ci", "dependency",
    "revert", "other",
]  # fmt: skip
DiffState = Literal["intact", "stripped", "truncated", "absent"]
LinkStatus = Literal[
    "verified", "present", "differs", "rewritten", "missing", "mail-only", "git-only"
]
PinChange = Literal["added", "removed", "forward", "rewind", "diverged", "unchanged", "unknown"]
Verb = Literal["new", "add", "omit", "discard"]
PushAction = Literal["created", "updated", "deleted"]
EventAction = Literal[
    "opened", "closed", "merged", "commented", "reviewed", "approved", "edited", "removed",
    "force_pushed", "reopened",
]  # fmt: skip
Target = Literal["issue", "pull_request"]

#: The moves of a pin that leave commits behind.
BACKWARDS = ("rewind", "diverged")
HEX = r"[0-9a-f]{6,64}"
GITLINK = "160000"
#: The `emitter` whose rows are mailed patches, each with the commit that it became.
PATCHWORK_BOT = "patchwork-bot"
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# Field metadata for `commitlens.serialize`: never in JSON, and in JSON only when set.
INTERNAL = {"json": "never"}
OPTIONAL = {"json": "if set"}


def object_id(text: str | None) -> str | None:
    """Return `text` if it is an id, and not the zeros that stand for "no object"."""
    return text if text and re.fullmatch(HEX, text) and text.strip("0") else None


def same_id(one: str, other: str) -> bool:
    """Whether two object ids, either of them abbreviated, can name the same object."""
    return one.startswith(other) or other.startswith(one)


class Detail(IntEnum):
    """How much of a commit was read from the clone. Each includes those before it."""

    MESSAGE = 1
    #: Its files, without line counts or renames.
    PATHS = 2
    PATCHES = 3


@dataclass(slots=True)
class Person:
    """An author or a committer."""

    name: str | None = None
    email: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, self.email and f"<{self.email}>"]))


@dataclass(slots=True)
class Problem:
    """Something wrong: a stable `code` for programs and a `message` for people."""

    code: str
    message: str


@dataclass(slots=True)
class Line:
    """One line of a hunk. `marker` is " ", "+" or "-": one of them per parent in a merge."""

    marker: str
    text: str
    old: int | None = None
    new: int | None = None


@dataclass(slots=True)
class Hunk:
    """One `@@` section of a file's diff."""

    header: str
    lines: list[Line]
    whitespace_only: bool = False


@dataclass(slots=True)
class Definition:
    """A function, method, class or type that a file's diff changes."""

    #: Qualified within its file, as `Gauge.read`.
    name: str
    kind: str
    change: Literal["added", "removed", "modified", "renamed", "moved"]
    old_name: str | None = None
    signature: str | None = None
    #: Set only where the signature changed, or the definition is gone.
    old_signature: str | None = None
    #: Whether only white space or comments changed.
    cosmetic: bool = False
    #: Whether it comes from the diff's text, and not from parsing the file.
    guessed: bool = False


ApiCode = Literal[
    "added", "removed", "changed", "parameter-added", "parameter-removed", "base-removed",
    "overload-removed",
]  # fmt: skip


@dataclass(slots=True)
class ApiChange:
    """A change to a name that other code may use."""

    name: str
    message: str
    #: True if old code certainly fails, False if it certainly does not, and None if it may.
    breaking: bool | None
    path: str
    commit: str | None = None
    change: ApiCode = "changed"
    #: Where the name is declared; for a removal, where it was.
    line: int | None = None
    #: Whether the old name was marked as deprecated.
    deprecated: bool = False
    #: True if an Allow-Break trailer accepts it.
    allowed: bool | None = field(default=None, metadata=OPTIONAL)
    #: The parameter that the message is about, with any stars, or the base class.
    parameter: str | None = field(default=None, metadata=INTERNAL)
    base: str | None = field(default=None, metadata=INTERNAL)
    #: Outside Python, what users take the name from: a package, module or namespace.
    module: str | None = field(default=None, metadata=INTERNAL)

    @property
    def is_addition(self) -> bool:
        return self.change in ("added", "parameter-added")


@dataclass(slots=True)
class Dependency:
    """A change to what a manifest or lock file asks for. `old` and `new` are as written there."""

    name: str
    old: str | None
    new: str | None
    change: Literal["added", "removed", "upgraded", "downgraded", "changed"]
    #: Whether the project itself asks for it; None where the file does not tell.
    direct: bool | None
    path: str
    #: Whether only the project's developers need it; None where the file does not tell.
    development: bool | None = None


@dataclass(slots=True)
class FileChange:
    """What a commit or a diff does to one file."""

    path: str
    old_path: str | None = None
    status: Status | None = None
    added: int | None = None
    deleted: int | None = None
    binary: bool | None = None
    area: str | None = None
    role: Role | None = None
    language: str | None = None
    old_mode: str | None = None
    new_mode: str | None = None
    old_blob: str | None = None
    new_blob: str | None = None
    hunks: list[Hunk] | None = field(default=None, metadata=OPTIONAL)
    #: The condition of this file's part of the diff.
    diff: DiffState = field(default="absent", metadata=INTERNAL)
    #: The hunks as well-formed text, repaired if need be, or a "GIT binary patch".
    patch: str = field(default="", metadata=INTERNAL, repr=False)
    #: The hunks as they arrived, where that is not `patch`.
    received: str | None = field(default=None, metadata=INTERNAL, repr=False)
    #: False where a repair left open which lines changed, or at which line numbers.
    located: bool = field(default=True, metadata=INTERNAL)
    #: The package or folder that it belongs to, and who CODEOWNERS names for it.
    component: str | None = None
    owners: list[str] | None = None
    definitions: list[Definition] | None = field(default=None, metadata=OPTIONAL)
    #: Whether the clone has its lines, but they were not read for their size.
    only_counted: bool = field(default=False, metadata=INTERNAL)

    @property
    def is_unread_text(self) -> bool:
        """Whether it was too large to read, or is code that git was told to take for binary."""
        return self.only_counted or bool(self.binary and self.language)

    @property
    def is_gitlink(self) -> bool:
        return GITLINK in (self.old_mode, self.new_mode)

    @property
    def is_combined(self) -> bool:
        """Whether `patch` is a merge's diff against all its parents at once."""
        return self.patch.startswith("@@@")

    @property
    def marker_width(self) -> int:
        """How many characters open each line of `patch`: one for each parent."""
        return self.patch.find(" ") - 1 if self.is_combined else 1


@dataclass(slots=True)
class Summary:
    """A commit in one line."""

    id: str
    subject: str


@dataclass(slots=True)
class Dropped(Summary):
    """A commit that a pin left behind, and whose patch is not on the new side."""

    #: The commit there that was made from it, with other contents.
    came_back_as: str | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True)
class Use:
    """A place in our own tree that uses a name of another project."""

    path: str
    line: int
    #: False where only the name suggests it, as for a method of an object of unknown type.
    certain: bool = True


@dataclass(slots=True)
class Impact(ApiChange):
    """A change between two pins that breaks or may, and where we still use that name."""

    uses: list[Use] = field(default_factory=list)

    @property
    def breaks_us(self) -> bool:
        return bool(self.breaking) and any(use.certain for use in self.uses)


@dataclass(slots=True)
class Bump:
    """The commits that a pin gained, as their changelog would tell them."""

    #: The releases that it passes, in the order of their versions.
    tags: list[str]
    breaking: list[Summary]
    #: Reverts of work that the old pin had.
    reverts: list[Summary]
    #: How many changes there are of each kind and in each area, the most first.
    kinds: dict[str, int]
    areas: dict[str, int]
    #: The changes that name an advisory or say that they mend a vulnerability.
    security: list[Summary] = field(default_factory=list)
    #: The rest is known only where a run has few bumps. The licence files that differ:
    licences: list[str] | None = None
    files: int | None = None
    added: int | None = None
    deleted: int | None = None
    #: The default and release branches that hold the new pin, and the first release that does.
    branches: list[str] | None = None
    first_tag: str | None = None
    #: Where paths were given: the commits that touch them. All else here is about those.
    commits: list[Summary] | None = field(default=None, metadata=OPTIONAL)


SUBMODULE, SUBTREE = "submodule", "subtree"


def pin_key(kind: str, path: str, name: str | None) -> str:
    """Return what tells a pin from all others: its path, and its name in a file of several."""
    return path if kind in (SUBMODULE, SUBTREE) else f"{path}:{name}"


@dataclass(slots=True)
class Pin:
    """A change to the commit, path or URL of a submodule or another pin.

    This is the finished result, in one flat record. `pins.moves.Move` is what is worked on.
    """

    path: str
    old_path: str | None = None
    name: str | None = None
    url: str | None = None
    old: str | None = None
    new: str | None = None
    change: PinChange = "unknown"
    ahead: int | None = None
    behind: int | None = None
    old_tag: str | None = None
    new_tag: str | None = None
    problems: list[Problem] = field(default_factory=list)
    #: What is just as true, but breaks no rule that was asked for.
    notes: list[Problem] = field(default_factory=list)
    #: Problems that `--allow` or a commit trailer permitted.
    allowed: list[Problem] = field(default_factory=list)
    #: The command that puts the pin back, given with a problem.
    restore: str | None = None
    #: Why `change` is "unknown", or a distance is missing, and what would tell.
    reason: str | None = None
    branch: str | None = None
    #: What .gitmodules said before; the same as `url` and `branch` unless they changed.
    old_url: str | None = None
    old_branch: str | None = None
    compare_url: str | None = None
    gained: list[Summary] | None = field(default=None, metadata=OPTIONAL)
    lost: list[Summary] | None = field(default=None, metadata=OPTIONAL)
    nested: "list[Pin] | None" = field(default=None, metadata=OPTIONAL)
    #: The commit that made the change, where changes are listed commit by commit.
    commit: str | None = field(default=None, metadata=OPTIONAL)
    subject: str | None = field(default=None, metadata=OPTIONAL)
    date: datetime | None = field(default=None, metadata=OPTIONAL)
    #: How many of the commits `behind` have no equivalent on the new side, and which.
    dropped: int | None = None
    dropped_commits: list[Dropped] | None = field(default=None, metadata=OPTIONAL)
    #: Where a merge lost what a parent other than its first had, that parent.
    parent: str | None = field(default=None, metadata=OPTIONAL)
    #: In a push to a server, the ref on which it moves.
    ref: str | None = field(default=None, metadata=OPTIONAL)
    summary: Bump | None = field(default=None, metadata=OPTIONAL)
    kind: str = SUBMODULE
    impact: list[Impact] | None = field(default=None, metadata=OPTIONAL)

    @property
    def key(self) -> str:
        return pin_key(self.kind, self.path, self.name)

    @property
    def goes_back(self) -> bool:
        """Whether the new commit lacks some that the old one had."""
        return self.change in BACKWARDS


@dataclass(slots=True)
class Push:
    """One arrival of a commit on a ref."""

    pusher: str | None
    repo: str | None
    ref: str | None
    date: datetime | None


@dataclass(slots=True)
class Symbols:
    """Identifiers on just one side of a change, most telling first."""

    added: list[str]
    removed: list[str]


@dataclass(slots=True)
class Link:
    """How an announced commit relates to the clone."""

    status: LinkStatus
    commit: str | None = None
    reachable: bool | None = None
    first_tag: str | None = None
    mismatches: list[Problem] = field(default_factory=list)
    #: Changed files whose lines could not all be compared: the mail or the clone lacks them.
    unchecked: list[str] = field(default_factory=list)
    #: For "rewritten": what the two commits have in common.
    matched: list[str] = field(default_factory=list)
    #: Why a commit is absent or unreachable, where the mail or the clone tells.
    explanation: str | None = None
    #: Branches that hold `commit`.
    branches: list[str] | None = field(default=None, metadata=OPTIONAL)
    #: Branches that hold the same change under another id, each with that id.
    copies: dict[str, str] | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True)
class Discussion:
    """A pull request as the mail tells it, in brief."""

    title: str | None
    state: str | None
    comments: int
    reviews: int
    people: list[str]


@dataclass(slots=True)
class Later:
    """Something that became of a change."""

    relation: Literal["reverted", "reapplied", "fixed", "backported", "landed", "superseded"]
    #: The commit that did it; for "superseded", the Message-ID of the later version.
    id: str
    branches: list[str] | None = None
    first_tag: str | None = None
    subject: str | None = None
    #: For "landed" and "backported": whether its changed lines differ from the original's.
    changed: bool | None = None
    #: True for "backported" and "reverted" where that holds for only a part of the change.
    partial: bool | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True)
class Series:
    """A mailed patch's place among those that were sent with it."""

    #: What the patches of one series share: as a rule, the Message-ID of its first mail.
    id: str
    version: int
    number: int | None
    total: int | None
    sent: datetime | None


@dataclass(slots=True)
class Commit:
    """A commit or a mailed patch, as the clone and the mail describe it."""

    #: None only for a patch or a bare diff that names no commit.
    id: str | None
    subject: str | None = None
    message: str | None = None
    author: Person = field(default_factory=Person)
    author_date: datetime | None = None
    committer: Person | None = None
    commit_date: datetime | None = None
    parents: list[str] | None = None
    pull_request: int | None = None
    kind: Kind = "other"
    kind_reason: str | None = None
    files: list[FileChange] | None = None
    areas: list[str] = field(default_factory=list)
    submodules: list[Pin] = field(default_factory=list)
    pushes: list[Push] = field(default_factory=list)
    diff: DiffState = "absent"
    url: str | None = None
    pull_request_url: str | None = None
    symbols: Symbols | None = field(default=None, metadata=OPTIONAL)
    link: Link | None = field(default=None, metadata=OPTIONAL)
    discussion: Discussion | None = field(default=None, metadata=OPTIONAL)
    #: Names of the fields of which only the beginning arrived.
    cut: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: The author as the clone's .mailmap spells them. Only a report sets it.
    mapped_author: Person | None = field(default=None, metadata=INTERNAL)
    #: None where all that is known of it comes from mail.
    loaded: Detail | None = field(default=None, metadata=INTERNAL)
    #: What a shallow or partial clone was found to lack of it.
    lacking: Literal["parent", "trees", "blobs"] | None = field(default=None, metadata=INTERNAL)
    api_changes: list[ApiChange] | None = field(default=None, metadata=OPTIONAL)
    dependencies: list[Dependency] | None = field(default=None, metadata=OPTIONAL)
    #: For a merge, the commits that it brings, newest first.
    merged: list[Summary] | None = field(default=None, metadata=OPTIONAL)
    later: list[Later] | None = field(default=None, metadata=OPTIONAL)
    #: For a patch that was sent by mail: that mail, and what became of it.
    message_id: str | None = field(default=None, metadata=OPTIONAL)
    state: Literal["landed", "superseded", "pending"] | None = field(
        default=None, metadata=OPTIONAL
    )
    series: Series | None = field(default=None, metadata=OPTIONAL)
    #: Why `api_changes` and `dependencies` may be incomplete. These are among the `warnings` too.
    unjudged: list[str] | None = field(default=None, metadata=OPTIONAL)
    #: Where its own files are unknown, those of the whole push that brought it.
    push_files: list[FileChange] | None = field(default=None, metadata=OPTIONAL)

    @property
    def is_merge(self) -> bool:
        return len(self.parents or ()) > 1

    @property
    def pushed_repo(self) -> str | None:
        """The first repository that one of its pushes names."""
        return next((push.repo for push in self.pushes if push.repo), None) if self.pushes else None


@dataclass(slots=True)
class Revision:
    """A row of a push's summary."""

    verb: Verb
    id: str
    subject: str | None = None
    #: Whether `subject` may be only the beginning.
    cut: bool = False

    @property
    def is_removal(self) -> bool:
        return self.verb in ("omit", "discard")


@dataclass(slots=True)
class BotCommand:
    """`@some-bot add [Numpy]` is bot "some-bot", command "add", arguments ["Numpy"]."""

    bot: str | None
    command: str
    arguments: list[str]


@dataclass(slots=True)
class ReviewComment:
    """A comment on lines of a pull request's diff."""

    path: str | None
    hunk: str | None
    body: str | None


@dataclass(slots=True)
class Notice:
    """What one message says. Always one of the three classes below."""

    type: Literal["push", "event", "other"]
    emitter: str | None = None
    message_id: str | None = None
    date: datetime | None = None
    #: YYYY-MM-DD, where a page gives the day but no time.
    day: str | None = field(default=None, metadata=OPTIONAL)
    repo: str | None = None
    repo_url: str | None = None
    subject: str | None = None
    #: The file that held the message, and its place there.
    source: str | None = None
    #: Names of the fields of which only the beginning arrived.
    cut: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: Whether the text came from a web page, without the mail's headers.
    pasted: bool = field(default=False, metadata=INTERNAL)
    in_reply_to: str | None = field(default=None, metadata=INTERNAL)

    @property
    def when(self) -> datetime:
        """A time to sort by; undated notices come first."""
        if self.day and not self.date:
            return datetime.fromisoformat(self.day).replace(tzinfo=UTC)
        return self.date or EPOCH


@dataclass(slots=True)
class PushNotice(Notice):
    """A mail about a ref or a commit, a patch, or a bare diff."""

    type: Literal["push"] = "push"
    pusher: str | None = None
    ref: str | None = None
    #: The ref before and after; None also where it did not exist, which `action` tells.
    old: str | None = None
    new: str | None = None
    forced: bool | None = None
    action: PushAction | None = None
    #: The object behind an annotated tag; `new` is then the tag object itself.
    tagged: str | None = None
    revisions: list[Revision] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    #: Files of the whole push, from mailers that do not list them commit by commit.
    files: list[FileChange] | None = field(default=None, metadata=OPTIONAL)

    @property
    def is_tag(self) -> bool:
        return (self.ref or "").startswith("refs/tags/")


@dataclass(slots=True)
class EventNotice(Notice):
    """Something that happened on an issue or a pull request."""

    type: Literal["event"] = "event"
    actor: str | None = None
    action: EventAction = "commented"
    target: Target | None = None
    number: int | None = None
    title: str | None = None
    url: str | None = None
    body: str | None = None
    path: str | None = None
    hunk: str | None = None
    bot_commands: list[BotCommand] = field(default_factory=list)
    #: Every comment of a review mail; `path`, `hunk` and `body` repeat the first.
    comments: list[ReviewComment] | None = field(default=None, metadata=OPTIONAL)
    #: For "force_pushed": the branch's tips, and how many pushes the entry stands for.
    old: str | None = field(default=None, metadata=OPTIONAL)
    new: str | None = field(default=None, metadata=OPTIONAL)
    times: int | None = field(default=None, metadata=OPTIONAL)


@dataclass(slots=True)
class OtherNotice(Notice):
    """A mail that announces no push and no event."""

    type: Literal["other"] = "other"
    reason: str = ""
