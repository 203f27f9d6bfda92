"""The report as one page, which asks the network for nothing."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

import commitlens
from commitlens.model import Pin
from commitlens.release_notes.entries import Changelog
from commitlens.render import audit, changelog, pins
from commitlens.render.changes import api_text
from commitlens.render.markup import safe_url
from commitlens.render.page import assets, charts, text
from commitlens.render.page.attention import attention_of
from commitlens.render.page.checks import checks_of
from commitlens.render.page.details import details_of
from commitlens.render.page.rows import FACETS, rows_of
from commitlens.render.terminal import count, short
from commitlens.reporting.attention import loses_commits
from commitlens.reporting.report import Report

_BATCH = 250  # commits whose details are packed together, and so unpacked together


def page(report: Report, title: str | None = None) -> str:
    commits = report.every_commit()
    rows = rows_of(report, commits)
    details = details_of(report, commits)
    versions = {"full": report.changelog} | ({"brief": report.brief} if report.brief else {})
    packed = {"rows": assets.pack({"rows": rows, "batch": _BATCH})}
    packed |= {f"markdown-{name}": assets.pack(_markdown(n)) for name, n in versions.items()}
    for start in range(0, len(details), _BATCH):
        packed[f"details-{start // _BATCH}"] = assets.pack(details[start : start + _BATCH])
    listed = {short(commit.id) for commit in commits}
    tracks = charts.tracks(report.moves, report.changelog.submodules)
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            title=title,
            versions=versions,
            version=commitlens.__version__,
            assets=assets.read(),
            packed=packed,
            rows=rows,
            listed=listed,
            attention=attention_of(report),
            checks=checks_of(report),
            facets={name: charts.bars(rows, name) for name in FACETS},
            activity=charts.activity(rows),
            sizes=charts.sizes(commits, rows),
            tracks=tracks,
        )
    )


def _markdown(notes: Changelog) -> str:
    return changelog.release_text(notes, changelog.default_form("markdown")) + "\n"


def _ends(pin: Pin) -> str:
    return pins.ends(pin).replace(" -> ", " → ")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("commitlens.render.page"),
        autoescape=True,
        finalize=lambda value: value if isinstance(value, Markup) else text.line(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    helpers = (
        count, short, safe_url, text.moment, text.prose, pins.movement, pins.entry_changes,
        api_text, changelog.empty_text,
    )  # fmt: skip
    environment.filters |= {helper.__name__: helper for helper in helpers}
    environment.filters |= {
        "number": "{:,}".format,
        "ends": _ends,
        "losses": pins.losses,
        "around_ids": re.compile(r"\b([0-9a-f]{7})\b").split,
    }
    environment.tests["loses_commits"] = loses_commits
    environment.globals |= {"HEADINGS": audit.HEADINGS, "FACETS": FACETS}
    return environment
