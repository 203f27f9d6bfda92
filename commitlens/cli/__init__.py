"""The command line. Each command reads its arguments, calls the API and renders.

Only the command that is named is loaded, and it imports the API inside its function, so that no
run pays for the others.
"""

import gc
import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from itertools import zip_longest
from typing import Annotated

import typer

from commitlens import __version__
from commitlens.cli import progress
from commitlens.cli.interrupts import never_lost
from commitlens.cli.output import complain
from commitlens.errors import CommitlensError, InputError

#: Each command's function is in the module that stands beside its name.
COMMANDS = {
    "show": "explain", "diff": "explain", "parse": "archive", "submodules": "submodules",
    "pins": "submodules",
    "changelog": "changelog", "pr": "archive", "ingest": "archive", "fetch": "archive",
    "log": "archive", "pushes": "archive", "verify": "audit", "digest": "audit",
    "report": "explain",
}  # fmt: skip


def application(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="commitlens",
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_top)
    for name in names:
        app.command()(getattr(import_module(f"commitlens.cli.{COMMANDS[name]}"), name))
    return app


def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    """Show commits from their mail, write changelogs, and catch submodule rewinds.

    Exit 0: done. Exit 1: a check that was asked for failed. Exit 2: could not do the job.
    """
    if version:
        print(f"commitlens {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help(), file=sys.stderr)
        raise typer.Exit(2)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. Every error gets its wording here."""
    arguments = sys.argv[1:] if arguments is None else arguments
    if "--commit-msg" in arguments and arguments[-1] == "--message-file":
        arguments = arguments[:-1]  # a hook's `args` end so, and pre-commit may add no file
    arguments = [  # as in git, --color needs no value
        "--color=always" if word == "--color" and after not in ("auto", "always", "never") else word
        for word, after in zip_longest(arguments, arguments[1:])
    ]
    named = [name for name in arguments[:1] if name in COMMANDS]
    try:
        if sys.stdout is None:
            raise InputError("standard output is closed")
        with never_lost(), _progress(named, arguments):
            app = application(named or COMMANDS)
            code = app(arguments, prog_name="commitlens", standalone_mode=False, obj=arguments)
        return int(code or 0)
    except CommitlensError as error:
        complain(error.message, error.hint)
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        name = context.command_path if context else "commitlens"
        complain(" ".join(error.format_message().split()), f"see `{name} --help`")
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        complain("out of memory")
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except Exception as error:
        if os.environ.get("COMMITLENS_DEBUG"):
            raise
        hint = "this is a bug in commitlens; COMMITLENS_DEBUG=1 shows where"
        complain(f"{type(error).__name__}: {error}", hint)
    return 2


def _progress(named: list[str], arguments: Sequence[str]) -> AbstractContextManager[None]:
    """Return a context that shows progress, unless there is no terminal or input is typed."""
    reads_input = any(word in ("-", "--mail=-", "--pre-receive") for word in arguments)
    if named and sys.stderr and sys.stderr.isatty() and not (reads_input and os.isatty(0)):
        return progress.shown(f"commitlens {named[0]}")
    return nullcontext()


def main() -> None:
    # A terminal is written to as it is set up; a file or a pipe always gets UTF-8.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=None if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    # Records hold no cycles, so look for those seldom, and not at all on the way out.
    gc.set_threshold(200_000)
    code = run()
    gc.freeze()
    sys.exit(code)
