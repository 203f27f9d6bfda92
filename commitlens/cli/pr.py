"""`commitlens pr`"""

from typing import Annotated, Literal

from typer import Argument

import commitlens
from commitlens.cli import options as o
from commitlens.cli.output import emit, screen


def pr(
    number: Annotated[
        str, Argument(metavar="NUMBER", help="The pull request or issue, or its URL.")
    ],
    format: Annotated[Literal["text", "json", "markdown"], o.FORMAT] = "text",
    mail: o.Mail = None,
    repo: o.Repo = None,
    no_repo: o.NoRepo = False,
    index: o.Index = None,
    project: o.Project = None,
    config: o.Config = None,
) -> None:
    """What happened on this pull request or issue?

    Its state, labels, people and timeline, and the commits that it became.
    """
    from commitlens.render.data import as_json
    from commitlens.render.timeline import pull_request_markdown, pull_request_text

    pull = commitlens.pr(number, **o.inputs(mail, repo, no_repo, index, project, config))
    if format == "json":
        emit([as_json(pull)])
    else:
        emit(pull_request_text(pull, screen()) if format == "text" else pull_request_markdown(pull))
