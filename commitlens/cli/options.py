"""Options that several commands share, so that each has one name and one meaning."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Option

from commitlens.cli.output import warn
from commitlens.errors import InputError

if TYPE_CHECKING:
    from commitlens.project.project import Inputs

Mail = Annotated[
    list[Path] | None,
    Option("--mail", metavar="SOURCE", help="Read this mail now, besides the index. Repeatable."),
]
Repo = Annotated[
    Path | None, Option("--repo", metavar="DIR", help="The clone. Default: the one around here.")
]
NoRepo = Annotated[bool, Option("--no-repo", help="Use no clone.")]
Index = Annotated[
    Path | None,
    Option(
        "--index",
        metavar="FILE",
        help="The index. Default: COMMITLENS_INDEX, else the clone's, else yours.",
    ),
]
Project = Annotated[
    str | None,
    Option("--project", metavar="NAME", help="Which repository of a list that carries several."),
]
Config = Annotated[
    Path | None,
    Option(
        "--config", metavar="FILE", help="Settings. Default: .commitlens.toml, else pyproject.toml."
    ),
]
SubmoduleRepo = Annotated[
    list[str] | None,
    Option(
        "--submodule-repo", metavar="PATH=DIR", help="Where a submodule's history is. Repeatable."
    ),
]
PinRepo = Annotated[
    list[str] | None,
    Option("--pin-repo", metavar="URL=DIR", help="Where any pin's history is. Repeatable."),
]
Stat = Annotated[bool, Option("--stat", help="Leave out the diff.")]
Whitespace = Annotated[
    bool, Option("-w", "--ignore-all-space", help="Show lines that were only respaced as context.")
]
Color = Annotated[
    Literal["auto", "always", "never"],
    Option("--color", help="When to use colour. Alone, it means always."),
]
Pathspec = Annotated[
    list[str] | None,
    Argument(metavar="[-- PATH...]", help="Only these paths or globs.", show_default=False),
]
FORMAT = Option("--format", help="The output's format.")
TextOrJson = Annotated[Literal["text", "json"], FORMAT]
Range = Annotated[
    str | None, Argument(metavar="[RANGE]", help="A..B in the clone.", show_default=False)
]

Area = Annotated[
    list[str] | None,
    Option("--area", metavar="AREA", help="Only commits in this area or component. Repeatable."),
]
Role = Annotated[
    list[str] | None,
    Option("--role", metavar="ROLE", help="Only commits with such a file: source, test, docs..."),
]
Kind = Annotated[
    list[str] | None, Option("--kind", metavar="KIND", help="Only this kind: feature, fix, docs...")
]
Paths = Annotated[
    list[str] | None,
    Option("--path", metavar="GLOB", help="Only commits that touch this path or glob."),
]
Pusher = Annotated[
    str | None, Option("--pusher", metavar="NAME", help="Only what this user pushed.")
]
Branch = Annotated[
    list[str] | None,
    Option("--branch", metavar="NAME", help="Only what was pushed to this branch or tag."),
]
Since = Annotated[
    str | None,
    Option(
        "--since",
        metavar="DATE",
        help="From this year, month, day or time on (UTC), or since yesterday, 7d...",
    ),
]
Until = Annotated[
    str | None,
    Option("--until", metavar="DATE", help="Up to the end of this year, month, day or time."),
]


def paths(globs: list[str] | None, repo: Path | None) -> list[str]:
    """Return the globs relative to the top of the work tree.

    As in git, a path such as `./a`, `../a` or an absolute one says where it starts.
    """
    from commitlens.git.clone import find_root

    root = find_root(repo or Path.cwd()) if globs else None

    def from_root(glob: str) -> str:
        placed = Path(glob).is_absolute() or glob.partition("/")[0] in (".", "..")
        if not (root and placed):
            return glob
        given = Path(os.path.abspath(glob))  # noqa: PTH100
        # Git tracks a symbolic link itself, unless that is the way to the root.
        path = root if given.resolve() == root else given.parent.resolve() / given.name
        if path.is_relative_to(root):
            return "." if path == root else f"/{path.relative_to(root).as_posix()}"
        return glob

    return [from_root(glob) for glob in globs or ()]


def inputs(
    mail: list[Path] | None, repo: Path | None, no_repo: bool, index: Path | None,
    project: str | None, config: Path | None, submodule_repo: list[str] | None = None,
    pin_repo: list[str] | None = None,
) -> "Inputs":  # fmt: skip
    if repo and no_repo:
        raise InputError("--repo and --no-repo contradict each other")
    pairs = [value.partition("=") for value in submodule_repo or ()]
    for path, _, folder in pairs:
        if not (path and folder):
            raise InputError(
                f"--submodule-repo needs PATH=DIR, not '{path}'", "e.g. 3rdparty/tvm=../tvm"
            )
    urls = [value.rpartition("=") for value in pin_repo or ()]
    if not all(url and folder for url, _, folder in urls):
        raise InputError("--pin-repo needs URL=DIR", "e.g. https://github.com/apache/tvm=../tvm")
    return {
        "mail": mail,
        "repo": False if no_repo else repo,
        "index": index,
        "project": project,
        "config": config,
        "submodule_repos": {path: folder for path, _, folder in pairs},
        "pin_repos": {url: folder for url, _, folder in urls},
        "on_warning": warn,
    }


def after_dashes(context: Context, first: str | None, rest: list[str]) -> bool:
    """Whether the `first` argument stood after `--`, as the `rest` did."""
    return first is not None and context.obj[-len(rest) - 2 :] == ["--", first, *rest]
