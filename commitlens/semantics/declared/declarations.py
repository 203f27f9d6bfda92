"""What a language supplies: its declarations, and how names lead to them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from commitlens.semantics.findings import Finding
from commitlens.semantics.trees import Tree

if TYPE_CHECKING:
    from commitlens.semantics.declared.resolve import Written

#: True if old code certainly fails, False if it certainly does not, and None if it may.
Verdict = bool | None
#: Where a type is written. A "value" is read and written, as a field is.
Position = Literal["parameter", "result", "value", "alias", "bound", "condition"]
#: How a call gives an argument. "places" and "names" take all the others, as *args and **kwargs.
Passing = Literal["place", "either", "name", "places", "names"]

#: Kinds that the comparison knows. Any other is only a word in its messages.
ALIAS = "alias"  # `type` is what it stands for
MINIMUM = "minimum version"  # `type` is the oldest version of the language that will do
WILDCARD = "wildcard"  # names that cannot be listed, as from a macro or another project
UNREAD = "unread"  # text that the grammar could not parse, in `rest`


class Parameter(NamedTuple):
    name: str
    #: Empty where it is not written. For a type parameter, its bounds.
    type: str
    #: Whether a call may leave it out.
    optional: bool = False
    passing: Passing = "place"
    #: What stands for it where it is left out, if a change of that is to be told.
    default: str = ""


@dataclass(slots=True)
class Declaration:
    """One declaration, or one overload. Those that `Language.read` returns must not be changed."""

    #: Without its owner's name.
    name: str
    kind: str
    path: str
    line: int = field(default=0, compare=False)
    is_public: bool = True
    #: The type of its value or result; None where that is not written.
    type: str | None = None
    #: None for what cannot be called.
    parameters: list[Parameter] | None = None
    generics: list[Parameter] = field(default_factory=list)
    #: By name, what a type parameter stands for where it is left out.
    defaults: dict[str, str] = field(default_factory=dict)
    members: list[Declaration] = field(default_factory=list)
    #: The types whose members it inherits or embeds, as written.
    bases: list[str] = field(default_factory=list)
    #: To lose a promise, or to gain a demand, certainly breaks. Each completes "is now ...".
    promises: frozenset[str] = frozenset()
    demands: frozenset[str] = frozenset()
    #: To gain one of these is harmless, and to lose one may break.
    assurances: frozenset[str] = frozenset()
    #: Whatever else is written, except bodies and comments. A change to it may break.
    rest: str = ""
    #: The value of a variable: "" if it has none, and None if that is not known.
    value: str | None = None
    #: Whether users spell out all its members: they implement it, construct it or match on it.
    is_exhaustive: bool = False
    #: The verdict on adding this member to an exhaustive owner.
    required: Verdict = False
    #: Whether a base type outside the repository has this member too; None if unknown.
    overrides: bool | None = None
    #: True where the language itself has put a base's member among those of a type.
    is_inherited: bool = False
    deprecated: bool = False
    #: Why no break of it or of its members is certain, such as "it depends on a macro".
    doubt: str | None = None
    #: What a build needs for it to exist, such as a feature. `judge_types` judges a change.
    condition: str = ""


#: Public declarations by the module that users take them from, and their name there.
Table = dict[tuple[str, str], list[Declaration]]
#: The module of types that users meet but cannot name. It is no change if one comes or goes.
REACHED = "<reached>"


class Sources(NamedTuple):
    """One version of a project."""

    tree: Tree
    #: Gives what `Language.read` makes of a path; nothing if there is no such source file.
    declarations: Callable[[str], list[Declaration]]
    #: Gives a path's text; "" if there is no such file.
    text: Callable[[str], str]


class Scope(Protocol):
    """Resolves names in one version of a project."""

    def table(self, changed: Collection[str]) -> Table:
        """Return at least the public declarations that the files at `changed` can affect.

        Both versions get the same paths, of which some may be absent.
        """

    def resolve(self, name: str, user: Declaration) -> Declaration | None:
        """Return the type that `name` means in the file of `user`; None if it lies outside."""


class Types(NamedTuple):
    """Two different types, each with its aliases expanded and its type parameters numbered."""

    old: str
    new: str
    position: Position
    #: The names that only one of them has, and that the repository does not declare.
    outside: frozenset[str]
    #: Both types as they are written, for a language that looks into what names mean.
    written: tuple[Written, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Where languages differ in what breaks."""

    judge_types: Callable[[Types], Verdict]
    #: Whether code can depend on a base type as such, and not only on its members.
    is_nominal: bool = False
    #: Whether parameters are paired by their names, as calls can give those.
    by_name: bool = False
    #: The verdict on a new parameter that calls may leave out.
    optional_parameter: Verdict = False
    #: The verdict on a declaration of one kind that becomes another. Any other pair may break.
    kinds: Mapping[tuple[str, str], Verdict] = field(default_factory=dict)
    #: Yields the differences of two declarations that none of their common fields holds.
    judge_more: Callable[[Declaration, Declaration], Iterable[Finding]] = lambda *_: ()


@dataclass(frozen=True)
class Language(Rules):
    """A language whose files are read one by one."""

    #: Returns the declarations of a source file or manifest, given its content and path. It must
    #: include private types and imports, as a file whose result is unchanged is not looked into.
    read: Callable[[bytes, str], list[Declaration]]
    scope: Callable[[Sources], Scope]
    #: Whether only the project's layout tells if a path is public. Its scope alone reads it then.
    needs_layout: Callable[[str], bool] = lambda _: False
    #: Returns the paths that may still declare these names, which the changed files have lost.
    repeats: Callable[[Sources, Collection[str]], Collection[str]] = lambda *_: ()
