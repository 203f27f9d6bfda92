"""Apply the gate's rules to pins, fetching what it takes to decide them."""

from collections.abc import Sequence
from dataclasses import dataclass

from commitlens.analysis.gate import Finding, Publication, Words, examine, judge
from commitlens.analysis.histories import Histories, PinStep
from commitlens.errors import GitError
from commitlens.git.refs import current_branch
from commitlens.git.repository import Repository
from commitlens.model import Pin

_ABOUT_THE_REMOTE = ("unpublished", "off-branch")
_ABOUT_HISTORY = ("rewind", "diverged", *_ABOUT_THE_REMOTE)


@dataclass(slots=True)
class Change:
    step: PinStep
    words: Words


class Gatekeeper:
    def __init__(
        self,
        repo: Repository | None,
        histories: Histories,
        changes: Sequence[Change],
        rules: Sequence[str],
        allow: Sequence[str],
    ) -> None:
        self.pins = [pin for change in changes for pin in change.step.pins]
        self._histories, self._rules, self._allow = histories, rules, allow
        self._changes = {id(pin): change for change in changes for pin in change.step.pins}
        self._findings: dict[int, list[Finding]] = {}
        # `branch = .` stands for the superproject's own.
        self._dot = repo and any(pin.branch == "." for pin in self.pins) and current_branch(repo)

    def judge(self, pins: Sequence[Pin], cause: str | None = None) -> None:
        """`cause` says why history could not be had, in place of the advice to fetch it."""
        homes = {id(pin): self._histories.homes.get(id(pin)) for pin in pins}
        publications = {h: Publication(h, self._dot or None) for h in set(homes.values()) if h}
        for pin in pins:
            change, home = self._changes[id(pin)], homes[id(pin)]
            publication = publications[home] if home else None
            findings = examine(pin, change.words, publication, change.step.entries_unknown)
            for finding in findings:
                if cause and not finding.certain and finding.rule in _ABOUT_HISTORY:
                    finding.message = cause
            self._findings[id(pin)] = [f for f in findings if f.rule in self._rules]
            judge(pin, findings, self._rules, self._allow, change.words)

    def _is_open(self, pin: Pin) -> bool:
        findings = self._findings[id(pin)]
        return bool(pin.reason) or any(not f.certain and f.rule in _ABOUT_HISTORY for f in findings)

    def fetch_undecided(self, timeout: float) -> list[str]:
        """Returns what went wrong."""
        by_url: dict[str | None, list[Pin]] = {}
        for pin in self.pins:
            # A checkout may be stale, so only the remote itself can convict of these.
            accused = any(problem.code in _ABOUT_THE_REMOTE for problem in pin.problems)
            if pin.new and (accused or self._is_open(pin)):
                by_url.setdefault(pin.fetch_url, []).append(pin)
        warnings = []
        for url, pins in by_url.items():
            try:
                self._fetch(url, pins, timeout)
                cause = "the submodule's remote does not have one of the commits, or the branch"
            except GitError as error:
                reason = error.message.replace(url, pins[0].url or "") if url else error.message
                cause = f"cannot fetch {pins[0].url or pins[0].path}: {reason}"
                warnings.append(cause)
            still_open = [pin for pin in pins if self._is_open(pin)]
            for pin in still_open:
                pin.reason = pin.reason and cause
            self.judge(still_open, cause)
        return warnings

    def _fetch(self, url: str | None, pins: list[Pin], timeout: float) -> None:
        from commitlens.git.cache import deepening

        if not url:
            raise GitError("its URL is not known")
        wanted = list(dict.fromkeys(id for pin in pins for id in (pin.old, pin.new) if id))
        for cache in deepening(url, wanted, timeout):
            self._histories.measure_in(cache, [pin for pin in pins if pin.reason], nested=False)
            self._histories.homes.update({id(pin): cache for pin in pins})
            self.judge(pins)
            if not any(map(self._is_open, pins)):
                return
