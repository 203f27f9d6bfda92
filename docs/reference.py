"""Writes docs/commands.md from the program's own help; `make docs` runs it."""

from collections.abc import Iterator
from inspect import cleandoc
from typing import Any

from typer.main import get_command

from commitlens.cli import application

INTRODUCTION = """\
# Commands

`make docs` generates this page from the program's help.

Options follow the command. A SOURCE is a file, a folder or `-`; its kind comes from its content.
Results go to standard output, and progress and warnings to standard error. Colour and paging happen
only on a terminal, and respect `NO_COLOR` and `PAGER`. `commitlens --install-completion` sets up
your shell.

| Exit code | Meaning |
| --- | --- |
| 0 | Done |
| 1 | A check that was asked for failed, or [could not look](ci.md#checks) |
| 2 | Could not do the job: bad usage, unreadable input, an unknown or ambiguous revision |
"""


def _row(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar
    else:
        choices = "\\|".join(getattr(parameter.type, "choices", ()))
        flags = ", ".join(parameter.opts + parameter.secondary_opts)
        name = f"{flags} {parameter.metavar or choices}".strip()
    default = f" Default: {parameter.default}." if parameter.default else ""
    return f"| `{name}` | {parameter.help}{default} |"


def lines() -> Iterator[str]:
    yield INTRODUCTION
    for name, command in get_command(application()).commands.items():
        arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
        yield from (f"## {name}", "", f"    {' '.join(['commitlens', name, *arguments])}", "")
        yield from (cleandoc(command.help), "", "| Argument or option | Meaning |", "| --- | --- |")
        yield from (_row(parameter) for parameter in command.params if not parameter.hidden)
        yield ""


def page() -> str:
    return "\n".join(lines())


if __name__ == "__main__":
    print(page(), end="")
