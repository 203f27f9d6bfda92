"""GitHub Actions: annotations for the log, Markdown for the job summary, and step outputs."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from commitlens.markup import clean, markdown
from commitlens.pins import wording
from commitlens.render import audit as audits
from commitlens.render import pins

if TYPE_CHECKING:
    from commitlens.audit.verify import Audit
    from commitlens.pins.gate import SubmoduleReport

# A step's summary may not pass 1 MiB.
_SUMMARY_ROWS = 200
_SUMMARY_BYTES = 900_000


@dataclass(slots=True)
class Step:
    #: For standard output. A stranger's text is only ever inside a command, where it forges none.
    commands: list[str]
    summary: list[str]
    #: Each value is one line.
    outputs: dict[str, str]
    #: Plain lines for standard output, after the commands.
    text: list[str] = field(default_factory=list)


def command(level: str, lines: list[str], **properties: str) -> str:
    def data(text: str) -> str:
        return clean(text).replace("%", "%25")

    def value(text: str) -> str:
        return data(text).replace(":", "%3A").replace(",", "%2C")

    listed = ",".join(f"{name}={value(text)}" for name, text in properties.items())
    return f"::{level} {listed}::" + "%0A".join(map(data, filter(None, lines)))


def for_submodules(report: "SubmoduleReport") -> Step:
    outputs = {
        "changed": json.dumps(bool(report.changes)),
        "failed": json.dumps(report.failed),
        "paths": json.dumps(list(dict.fromkeys(pin.path for pin in report.changes))),
    }
    told = filter(None, [pins.compared(report), pins.verdict(report)])
    summary = list(pins.report_markdown(report, _SUMMARY_BYTES))
    return Step(list(_pin_commands(report)), summary, outputs, list(map(clean, told)))


def _pin_commands(report: "SubmoduleReport") -> Iterator[str]:
    for pin in report.changes:
        what = [
            f"{pin.key}: {wording.movement(pin)}, {wording.ends(pin)}",
            *wording.entry_changes(pin),
        ]
        for change in pin.impact or ():
            for use in change.uses[:10]:
                level = "error" if change.breaks_us and "impact" in report.rules else "warning"
                text = f"{change.name} in {pin.key}: {change.message}"
                yield command(level, [text], file=use.path, line=str(use.line), title="Impact")
        for problem in pin.problems:
            restore = f"To restore it: {pin.restore}" if pin.restore else ""
            title = f"Submodule: {problem.code}"
            yield command("error", [*what, problem.message, restore], file=pin.path, title=title)
        if not pin.problems:
            level = "warning" if pin.goes_back else "notice"
            yield command(
                level, [*what, pin.reason or ""], file=pin.path, title="Submodule changed"
            )
    for text in report.unseen:
        yield command("error" if report.rules else "warning", [text], title="Submodules")
    for text in report.warnings:
        yield command("warning", [text], title="Submodules")


def for_audit(audit: "Audit") -> Step:
    found = audits.findings(audit)
    commands = [
        command(
            "error" if finding.rule in audit.rules else "warning",
            [finding.title, *finding.evidence],
            title=audits.HEADINGS[finding.rule],
        )
        for finding in found
        if finding.rule != audits.EXPLAINED
    ]
    summary = ["### Mail and clone", "", f"{audits.summary(audit)}. {audits.verdict(audit)}."]
    rule = None
    for finding in found[:_SUMMARY_ROWS]:
        if finding.rule != rule:
            rule = finding.rule
            summary += ["", f"#### {audits.HEADINGS[rule]}", ""]
        summary.append(f"- {markdown(finding.title)}")
        summary += [f"  - {markdown(text)}" for text in finding.evidence if text]
    if len(found) > _SUMMARY_ROWS:
        summary += ["", f"And {len(found) - _SUMMARY_ROWS:,} more."]
    commands += [command("error", [text], title="Could not look") for text in audit.unseen]
    summary += ["", *(f"- {markdown(text)}" for text in audit.unseen[:_SUMMARY_ROWS])] * bool(
        audit.unseen
    )
    outputs = {"failed": json.dumps(audit.failed), "findings": json.dumps(audit.findings)}
    return Step(commands, summary, outputs)
