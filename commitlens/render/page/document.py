"""The report as one page with its styles, script and data. It asks the network for nothing."""

import base64
import gzip
import hashlib
import json
import re
from functools import cache, lru_cache
from graphlib import TopologicalSorter
from importlib.resources import files
from itertools import islice
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

import commitlens
from commitlens.explain.findings import loses_commits
from commitlens.explain.report import Report
from commitlens.markup import count, safe_url, short
from commitlens.model import Pin
from commitlens.pins import wording
from commitlens.regex import lazy_regex
from commitlens.render import audit, pins
from commitlens.render.changes import api_text
from commitlens.render.page import charts
from commitlens.render.page.attention import attention_of, checks_of
from commitlens.render.page.details import details_of
from commitlens.render.page.notes import notes_of
from commitlens.render.page.rows import FACETS, line, moment, prose, rows_of

_STYLES = ("base", "frame", "lists", "charts", "commits", "print")
_IMPORT = lazy_regex(r'^import \{[^}]*\} from "\./([\w.]+)";\n', re.MULTILINE)

_BATCH = 250  # commits whose details are packed together, and so unpacked together


class Assets(NamedTuple):
    style: Markup
    script: Markup
    #: A content security policy that allows these two and nothing else.
    policy: str


def read_assets() -> Assets:
    style = "".join(_source("styles", f"{name}.css") for name in _STYLES)
    script = _joined_modules()
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)};"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )
    return Assets(Markup(style), Markup(script), policy)


def pack(value: object) -> Markup:
    """Return JSON as gzip in base64: a fifth of the size, and with no character that is markup."""
    data = json.dumps(value, separators=(",", ":"), check_circular=False).encode()
    return Markup(base64.b64encode(gzip.compress(data, 6, mtime=0)).decode())


def _joined_modules() -> str:
    """Return the script's modules as one, each after those that it imports.

    They then share one scope, so no two may declare the same name at their top level.
    """
    names = sorted(file.name for file in (files(__package__) / "scripts").iterdir())
    sources = {name: _source("scripts", name) for name in names if name.endswith(".js")}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in sources.items()})
    return "\n".join(_IMPORT.sub("", sources[name]) for name in order.static_order())


def _source(folder: str, name: str) -> str:
    return (files(__package__) / folder / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def page(report: Report, title: str | None = None) -> str:
    commits = report.every_commit()
    rows = rows_of(report, commits)
    details = details_of(report, commits)
    listed, attention = {short(commit.id) for commit in commits}, attention_of(report)
    versions = {
        name: notes_of(notes, attention.breaking, listed)
        for name, notes in (("full", report.changelog), ("brief", report.brief))
        if notes
    }
    packed = {"rows": pack({"rows": rows, "batch": _BATCH})}
    packed |= {f"markdown-{name}": pack(n.markdown) for name, n in versions.items()}
    for number, batch in enumerate(iter(lambda: list(islice(details, _BATCH)), [])):
        packed[f"details-{number}"] = pack(batch)
    tracks = charts.tracks(report.moves, report.changelog.submodules)
    return (
        _environment()
        .get_template("page.html")
        .render(
            report=report,
            title=title,
            versions=versions,
            version=commitlens.__version__,
            assets=read_assets(),
            packed=packed,
            rows=rows,
            listed=listed,
            attention=attention,
            checks=checks_of(report),
            facets={name: charts.bars(rows, name) for name in FACETS},
            activity=charts.activity(rows),
            sizes=charts.sizes(commits, rows),
            tracks=tracks,
        )
    )


def _ends(pin: Pin) -> str:
    return wording.ends(pin).replace(" -> ", " → ")


def _finalize(value: object) -> Markup:
    """Return a template's value as HTML on one line, unless it is HTML already."""
    return value if isinstance(value, Markup) else _escaped(str(value))


@lru_cache(maxsize=1024)  # most values recur: class names, authors, dates, and an id in its link
def _escaped(text: str) -> Markup:
    return escape(line(text))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("commitlens.render.page"),
        autoescape=True,
        finalize=_finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    helpers = (
        count, short, safe_url, moment, prose, wording.movement, wording.entry_changes,
        api_text, pins.impact_rows,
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
