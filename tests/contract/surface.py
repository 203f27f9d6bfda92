"""The interface of the installed commitlens, as a set of lines that a later release must keep.

`python -m tests.contract.surface > tests/contract/COMMIT.txt`, run with a release, records it.
It holds what the user docs show, and replaces the file of the release before.
"""

import inspect
import io
import json
import os
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints
from unittest.mock import patch

import yaml
from typer.main import get_command

import commitlens
from commitlens.cli import application, run
from commitlens.model import INTERNAL
from fixtures import sample as lighthouse

ROOT = Path(__file__).parents[2]
MAIL = ("--mail", lighthouse.MAIL)
TEMPLATE = """{{ version }} {{ date }} {{ range }} {{ compare_url }} {{ contributors }}
{{ omitted[0].code if omitted }} {{ submodules[0].path }} {{ snippet }} {{ warnings }} {{ schema }}
{% for s in sections %}{{ s.title }}{% for e in s.entries %}{{ e.subject | markdown | rst }}
{{ [e.id, e.kind, e.areas, e.pull_request, e.scope, e.breaking, e.note, e.tickets, e.authors] }}
{{ e.url }} {{ e.pull_request_url }} {{ e.cut }}{% endfor %}{% endfor %}"""
EVENTS = b"""From: GitBox <git@example.org>
Subject: [GitHub] [lighthouse] noor commented on pull request #11: Add the range
Date: Tue, 07 May 2024 10:00:00 +0000
Message-ID: <event@example.org>

noor commented on pull request #11:
URL: https://github.com/example/lighthouse/pull/11#issuecomment-1


   @a-bot run ci
"""


def attributes(record):
    if not is_dataclass(record):
        return vars(record("message"))
    return {field.name for field in fields(record) if field.init and field.metadata != INTERNAL}


def python_names():
    """Records are results, so only their documented fields count. A Filter is made by keyword."""
    for name in commitlens.__all__:
        value = getattr(commitlens, name)
        yield f"name {name}"
        if inspect.isclass(value):
            bases = (base.__name__ for base in value.__mro__ if base.__name__ in commitlens.__all__)
            yield from (f"class {name} is a {base}" for base in bases)
            yield from (f"attribute {name}.{member}" for member in attributes(value))
        if inspect.isfunction(value) or name == "Filter":
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD and name != "Filter"
                default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
                yield f"parameter {name}({parameter.name}{default})" + f" at {place}" * positional
    (inputs,) = get_args(get_type_hints(commitlens.show)["inputs"])
    yield from (f"input {name}" for name in inputs.__annotations__)


def command_line():
    for name, command in get_command(application()).commands.items():
        for parameter in command.params:
            is_argument = parameter.param_type_name == "argument"
            for flag in ["ARGUMENT"] if is_argument else parameter.opts:
                yield f"command {name} {flag}" + " (flag)" * getattr(parameter, "is_flag", False)
                choices = getattr(parameter.type, "choices", ())
                yield from (f"command {name} {flag} {choice}" for choice in choices)


def field_paths(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield from field_paths(item, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}: list"
        for item in value:
            yield from field_paths(item, f"{path}[]")
    else:
        yield path
        if value is not None:
            yield f"{path}: {type(value).__name__}"


def invoke(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        return run([os.fspath(argument) for argument in arguments]), out.getvalue()


def results(sample, scratch):
    """The JSON fields and exit codes of each command on the sample project."""
    (events := scratch / "event.eml").write_bytes(EVENTS)
    (template := scratch / "notes.j2").write_text(TEMPLATE)
    clone = ("--repo", sample.repo)
    printing = [
        ("parse", lighthouse.MAIL, events, ROOT / "fixtures/mailers"),
        *(("show", id, *MAIL, "--mail", events, *clone) for id in sample.ids.values()),
        ("show", "213ab09", "--mail", ROOT / "fixtures/213ab09.eml", "--no-repo"),
        ("submodules", "HEAD", "--each", "--fail-on", "rewind", *clone),
        ("changelog", "v0.1..v0.2", "--submodule-commits", *clone),
        ("changelog", *MAIL, *clone),
        ("changelog", "--all", *clone),
        ("pr", "11", *MAIL, "--mail", events, *clone),
        ("ingest", lighthouse.MAIL, "--index", scratch / "index"),
        ("log", *MAIL, *clone),
        ("pushes", *MAIL, *clone),
        ("verify", *MAIL, *clone),
    ]
    for arguments in printing:
        text = invoke(*arguments, "--format", "json")[1]
        for line in [text] if text.startswith("{\n") else text.splitlines():
            yield from field_paths(json.loads(line), f"json {arguments[0]}")
    report = commitlens.report(mail=lighthouse.MAIL, repo=sample.repo)
    yield from field_paths(commitlens.to_dict(report), "json report")
    yield "csv " + invoke("log", *MAIL, *clone, "--format", "csv")[1].partition("\n")[0]

    exiting = {
        "no command": (),
        "the version": ("--version",),
        "an unknown flag": ("show", "--no-such-flag"),
        "an unknown revision": ("show", "nowhere", *clone),
        "unreadable mail": ("parse", scratch / "absent"),
        "a commit": ("show", *clone),
        "a template that uses every field": ("changelog", "--template", template, *clone),
        "a rewind with no rule": ("submodules", "HEAD", *clone),
        "a forbidden rewind": ("submodules", "HEAD", "--fail-on", "rewind", *clone),
        "an unknown rule": ("submodules", "HEAD", "--fail-on", "nothing", *clone),
        "an audit": ("verify", *MAIL, *clone),
        "a forbidden force push": ("verify", "--fail-on", "forced", *MAIL, *clone),
    }
    yield from (f"exit {invoke(*arguments)[0]} for {name}" for name, arguments in exiting.items())

    for command in (("submodules", "HEAD"), ("verify", *MAIL)):
        outputs = scratch / f"{command[0]}.outputs"
        with patch.dict(os.environ, GITHUB_OUTPUT=str(outputs)):
            invoke(*command, *clone, "--format", "github")
        names = (line.partition("=")[0] for line in outputs.read_text().splitlines())
        yield from (f"step output {command[0]} {name}" for name in names)


def integrations():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    yield from (f"action input {k}={v['default']}" for k, v in action["inputs"].items())
    yield from (f"action output {name}" for name in action["outputs"])
    for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text()):
        yield from (f"hook {hook['id']} at {stage}" for stage in hook["stages"])


def surface(sample, scratch):
    return {*python_names(), *command_line(), *results(sample, scratch), *integrations()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(*sorted(surface(lighthouse.build(Path(folder)), Path(folder))), sep="\n")
