"""Judge the moves that were found, fetching what it takes to decide them."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from commitlens.checks import Check
from commitlens.config import listed
from commitlens.errors import GitError
from commitlens.git.refs import current_branch
from commitlens.git.repository import Repository
from commitlens.model import Pin
from commitlens.pins.clones import SubmoduleClones
from commitlens.pins.found import Compared, Found
from commitlens.pins.moves import Move
from commitlens.pins.remote import Remote
from commitlens.pins.rules import RULES, UNREADABLE, Evidence
from commitlens.pins.summary import summarise
from commitlens.pins.verdict import Judged, judge
from commitlens.pins.waivers import TRAILER, is_waived
from commitlens.urls import public_text
from commitlens.workspace.inputs import Workspace


@dataclass(slots=True)
class SubmoduleReport(Check):
    #: What was compared, in words.
    title: str
    changes: list[Pin]
    warnings: list[str] = field(default_factory=list)
    #: The lines of a commit message that would permit the losses that failed.
    trailers: list[str] = field(default_factory=list)
    compared: list[Compared] = field(default_factory=list)


class Gate:
    def __init__(
        self,
        space: Workspace,
        clones: SubmoduleClones,
        found: Found,
        rules: list[str],
        allow: Iterable[str],
    ) -> None:
        self._found, self._rules, self._allow = found, rules, [*space.config.allow, *listed(allow)]
        self._repo, self._clones = space.repo, clones
        self._words = {move: words for step, words in found.steps for move in step.moves}
        self._verdicts: dict[Move, Judged] = {}
        self._remotes: dict[Repository, Remote] = {}
        #: The moves whose remote did not answer, so that a checkout's word for it will not do.
        self._unconfirmed: set[Move] = set()
        follows = space.repo and any(move.last.branch == "." for move in self._words)
        self._branch = found.branch or (
            current_branch(space.repo) if follows and space.repo else None
        )

    def run(self, fetch_within: float | None, nested: bool) -> SubmoduleReport:
        """Return the verdict. With `fetch_within`, each submodule may be fetched for that long."""
        found, waiting, moves = self._found, list(self._words), []
        unseen, warnings = [*found.unseen], [*found.warnings]
        outermost = set(waiting)
        self._measure(waiting)
        while waiting:
            self._judge(waiting)
            if fetch_within is not None:
                warnings += self._fetch_undecided(waiting, fetch_within)
            judged = [move for move in waiting if not move.is_ordinary_merge]
            moves += judged
            waiting = self._inner_moves(judged, unseen) if nested else []
        summarise(moves)
        for move in moves:
            pin = self._verdicts[move].pin
            pin.summary = move.measure.summary
            if move not in outermost:  # only a commit in the outer submodule could restore it
                pin.restore = None
        if any(step.entries.unknown for step, _ in found.steps):
            matters = any("entries" in RULES[name].reads for name in self._rules)
            text = f"cannot tell whether a URL or branch changed: {UNREADABLE}"
            (unseen if matters else warnings).append(text)
        pins = [self._verdicts[move].pin for move in moves]
        wanting = (self._verdicts[m].pin for m in moves if self._verdicts[m].wants_trailer)
        trailers = list(dict.fromkeys(f"{TRAILER}: {pin.path}" for pin in wanting))
        report = SubmoduleReport(
            found.title, pins, warnings, trailers, found.compared, rules=self._rules, unseen=unseen
        )
        codes = {problem.code for pin in pins for problem in pin.problems}
        report.decide(broken=bool(codes - {"undecided"}), undecided="undecided" in codes)
        return report

    def _measure(self, moves: Sequence[Move]) -> None:
        """Measure the moves, and meanwhile read the remotes by which they will be judged."""
        with ThreadPoolExecutor(1) as background:
            likely = self._clones.likely(moves)
            reading = {clone: background.submit(self._clones.remote_of, clone) for clone in likely}
            self._clones.measure(moves)
        for clone, remote in reading.items():
            with suppress(GitError):  # `_judge` meets it again, if that clone is used
                self._remotes[clone] = remote.result()

    def _inner_moves(self, moves: Sequence[Move], unseen: list[str]) -> list[Move]:
        """Return the moves one level inside `moves`, and add to `unseen` where we cannot look."""
        inner = []
        for move in moves:
            if move.measure.nested is None and move.change not in ("added", "removed", "unchanged"):
                unseen.append(
                    f"cannot see the pins inside {move.last.path}, as no copy of it has the files"
                    " of both commits; run `git submodule update --init --recursive`"
                )
            words, subjects = self._words[move], [c.subject for c in move.measure.gained or ()]
            for nested in move.inner_moves():
                self._words[nested] = replace(words, remarks=[*words.remarks, *subjects])
                inner.append(nested)
        return inner

    def _judge(self, moves: Sequence[Move], cause: str | None = None) -> None:
        for move in moves:
            if (clone := move.measure.clone) and clone not in self._remotes:
                self._remotes[clone] = self._clones.remote_of(clone)
            remote = self._remotes[clone] if clone and move not in self._unconfirmed else None
            branch = move.ref.removeprefix("refs/heads/") if move.ref else self._branch
            case = Evidence(move.as_pin(), move, self._words[move], remote, branch)
            has_trailer = partial(is_waived, move, case.messages, self._repo, self._clones)
            self._verdicts[move] = judge(case, self._rules, self._allow, has_trailer, cause)

    def _fetch_undecided(self, moves: Sequence[Move], timeout: float) -> list[str]:
        """Fetch and judge again what is still open; return what went wrong."""
        by_url: dict[str | None, list[Move]] = {}
        asks_remote = any("remote" in RULES[name].reads for name in self._rules)
        for move in moves:
            verdict, clone = self._verdicts[move], move.measure.clone
            # Only the remote itself can say what it holds now.
            is_stale = asks_remote and clone and self._remotes[clone].may_be_stale
            is_doubted = any(
                "remote" in RULES[p.code].reads for p in verdict.pin.problems if p.code in RULES
            )
            if move.ends[1] and (verdict.is_open or is_stale or is_doubted):
                by_url.setdefault(move.last.fetch_url, []).append(move)
        warnings = []
        for url, own in by_url.items():
            try:
                self._fetch(url, own, timeout)
                cause = "the submodule's remote does not have one of the commits, or the branch"
            except GitError as error:
                shown = own[0].last.url
                reason = public_text(error.message)
                reason = reason.removeprefix("git fetch failed: ")
                cause = f"cannot fetch {shown or own[0].last.path}: {reason}"
                warnings.append(cause)
                stale = [
                    m
                    for m in own
                    if m.measure.clone and self._remotes[m.measure.clone].may_be_stale
                ]
                self._unconfirmed.update(stale)
                self._judge(stale, cause)
            still_open = [move for move in own if self._verdicts[move].is_open]
            for move in still_open:
                move.measure.reason = move.measure.reason and cause
            self._judge(still_open, cause)
        return warnings

    def _fetch(self, url: str | None, moves: list[Move], timeout: float) -> None:
        from commitlens.git.cache import deepening

        if not url:
            raise GitError("its URL is not known")
        wanted = list(dict.fromkeys(id for move in moves for id in move.ends if id))
        with closing(deepening(url, wanted, timeout)) as rounds:
            for cache in rounds:
                self._remotes[cache] = Remote(cache, fetched=True)
                unmeasured = [move for move in moves if move.measure.reason]
                self._clones.measure_in(cache, unmeasured, nested=False)
                for move in moves:
                    move.measure.clone = cache
                self._judge(moves)
                if not any(self._verdicts[move].is_open for move in moves):
                    return
