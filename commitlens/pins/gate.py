"""`submodules` and `pins`: find the moves and judge them, fetching what it takes to decide."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple, Unpack

from commitlens.checks import Check, chosen_rules
from commitlens.config import listed
from commitlens.errors import ConfigError, GitError, InputError
from commitlens.git.clone import Clone, is_hex
from commitlens.model import GITLINK, INTERNAL, SUBMODULE, FileChange, Pin
from commitlens.pins.clones import Remote
from commitlens.pins.finder import PinFinder
from commitlens.pins.mailed import mailed
from commitlens.pins.moves import Move
from commitlens.pins.rules import RULES, UNREADABLE, Evidence
from commitlens.pins.sources import Compared, Found, comparison_for, moves_in, received
from commitlens.pins.staged import staged as staged_moves
from commitlens.pins.staged import staged_base
from commitlens.pins.summary import summarise
from commitlens.pins.verdict import Judged, judge
from commitlens.pins.waivers import PIN_TRAILER, TRAILER, is_waived
from commitlens.project.project import Inputs, Project
from commitlens.semantics.git_pins import may_hold_pins
from commitlens.urls import public_text

_MOST_UNREAD = 10


@dataclass(slots=True)
class SubmoduleReport(Check):
    #: What was compared, in words.
    title: str
    changes: list[Pin]
    warnings: list[str] = field(default_factory=list)
    #: The lines of a commit message that would permit the losses that failed.
    trailers: list[str] = field(default_factory=list)
    compared: list[Compared] = field(default_factory=list)
    noun: str = field(default="submodule", metadata=INTERNAL)


class Options(NamedTuple):
    """What is to be checked, and how. `submodules` describes each field."""

    range: str | None
    direct: bool
    each: bool
    staged: bool
    message: str | None
    fail_on: Iterable[str] | None
    allow: Iterable[str]
    fetch: bool
    timeout: float
    nested: bool
    amend: bool
    pre_receive: Iterable[str] | None
    impact: bool
    paths: Sequence[str]
    every_kind: bool


def submodules(
    range: str | None = None,
    *,
    direct: bool = False,
    each: bool = False,
    staged: bool = False,
    message: str | None = None,
    fail_on: Iterable[str] | None = None,
    allow: Iterable[str] = (),
    fetch: bool = False,
    timeout: float = 120,
    nested: bool = False,
    amend: bool = False,
    pre_receive: Iterable[str] | None = None,
    impact: bool = False,
    paths: Sequence[str] = (),
    every_kind: bool = False,
    **inputs: Unpack[Inputs],
) -> SubmoduleReport:
    """The pins changed by `range`, by the `staged` index, by the `mail` given, or by this CI job.

    `message` is the commit message that goes with what is staged. `fetch` gets the submodules'
    commits from their remotes, each within `timeout` seconds, where those at hand do not decide.
    `nested` applies the rules to pins inside a pin too. With `amend`, what is staged replaces HEAD.
    `pre_receive` is git's `old new ref` lines, which say what to check on a server.

    `impact` compares the public API at the two pins, and finds our uses of what broke. `paths`
    narrows what a bump gained to those parts of it. `every_kind` looks beyond gitlinks.
    """
    options = Options(
        range, direct, each, staged, message, fail_on, allow, fetch, timeout, nested, amend,
        pre_receive, impact, listed(paths), every_kind,
    )  # fmt: skip
    return _check(options, inputs)


#: What `submodules` does, for every git commit or tag that a repository pins.
check_pins = partial(submodules, every_kind=True)


def _check(options: Options, inputs: Inputs) -> SubmoduleReport:
    range, direct, each, staged, message, fail_on = options[:6]
    amend, pre_receive = options.amend, options.pre_receive
    if staged and (range or each or direct):
        hint = "in a commit-msg hook, the last argument must be --message-file" if range else None
        raise InputError("--staged goes with no range, --each or --direct", hint)
    if pre_receive is not None and (range or staged or inputs.get("mail")):
        raise InputError("--pre-receive goes with no range, --staged or --mail")
    if amend and not staged:
        raise InputError("--amend goes with --staged")
    asked = None if fail_on is None else chosen_rules(fail_on, RULES)
    with Project(**inputs) as project:

        def settle(
            base: str | None, head: str | None, files: Sequence[FileChange] = ()
        ) -> tuple[Project, list[str]]:
            """Return the project that judges the change, and the rules in force."""
            if asked == []:
                return project, []
            judging = project.judged_by(base, head, files)
            own: list[str] = []  # a change may add rules, though it can take none away
            with suppress(ConfigError):
                own = project.config.fail_on
            rules = asked or list(dict.fromkeys([*judging.config.fail_on, *own]))
            if not rules:
                project.settings_warnings = judging.settings_warnings
            return (judging if rules else project), rules

        finder_of = cache(partial(PinFinder, every_kind=options.every_kind))

        if staged:
            repo = project.clone("--staged")
            judging, rules = settle(staged_base(repo, amend), None)
            finder = finder_of(judging)
            found = staged_moves(finder.superproject("--staged"), finder.clones, message, amend)
        elif pre_receive is not None:
            judging, rules = project, project.config.fail_on if asked is None else asked
            lines = "\n".join(listed(pre_receive)).split("\n")
            found = received(
                finder_of(project).superproject("--pre-receive"), lines, each=each, rules=rules
            )
        elif inputs.get("mail") and not range:
            top = finder_of(project).superproject("") if project.repo else None
            holds = top.others.may_hold if top and top.others else may_hold_pins
            found = mailed(project, top, lambda path: options.every_kind and holds(path))
            judging, rules = settle(project.head, None, found.files)
        else:
            repo = project.clone("without --mail, submodules")
            if ends := comparison_for(repo, range, direct=direct, each=each):
                judging, rules = settle(ends.judge, ends.head)
                found = moves_in(finder_of(judging).superproject(""), ends, rules, each=each)
            else:
                judging, rules = settle(project.head, None)
                found = Found("this push, which deleted its ref")
        found.warnings += judging.settings_warnings
        return Gate(judging, finder_of(judging), found, rules, options).run()


class Gate:
    def __init__(
        self, project: Project, finder: PinFinder, found: Found, rules: list[str], options: Options
    ) -> None:
        self._project, self._found, self._rules, self._options = project, found, rules, options
        self._allow = [*project.config.allow, *listed(options.allow)]
        self._top = finder.superproject("") if project.repo else None
        self._clones, self._keep = finder.clones, project.enter_context
        self._words = {move: words for step, words in found.steps for move in step.moves}
        self._verdicts: dict[Move, Judged] = {}
        self._remotes: dict[Clone, Remote] = {}
        #: The moves whose remote did not answer, so that a checkout's word for it will not do.
        self._unconfirmed: set[Move] = set()
        follows = project.repo and any(move.last.branch == "." for move in self._words)
        self._branch = found.branch or (
            project.repo.current_branch if follows and project.repo else None
        )

    def run(self) -> SubmoduleReport:
        """Return the verdict."""
        options = self._options
        found, waiting, moves = self._found, list(self._words), []
        unseen, warnings = [*found.unseen], [*found.warnings]
        outermost = set(waiting)
        self._clones.measure(waiting)
        while waiting:
            self._judge(waiting)
            if options.fetch:
                warnings += self._fetch_undecided(waiting, options.timeout)
            judged = [move for move in waiting if not move.is_ordinary_merge]
            moves += judged
            waiting = self._inner_moves(judged, unseen) if options.nested else []
        summarise(moves, options.paths)
        if options.impact or "impact" in self._rules:
            warnings += self._add_impact([move for move in moves if move in outermost])
        unread = list(dict.fromkeys(text for step, _ in found.steps for text in step.unread))
        unseen += unread[:_MOST_UNREAD]
        if options.paths and any(m.summary and m.summary.commits is None for m in moves):
            warnings.append("the commits are not narrowed where our copy lacks their files")
        for move in moves:
            pin = self._verdicts[move].pin
            pin.summary = move.summary
            if move not in outermost:  # only a commit in the outer submodule could restore it
                pin.restore = None
        if any(step.entries.unknown for step, _ in found.steps):
            matters = any("entries" in RULES[name].reads for name in self._rules)
            text = f"cannot tell whether a URL or branch changed: {UNREADABLE}"
            (unseen if matters else warnings).append(text)
        pins = [self._verdicts[move].pin for move in moves]
        wanting = (self._verdicts[m].pin for m in moves if self._verdicts[m].wants_trailer)
        trailers = list(
            dict.fromkeys(
                f"{TRAILER if pin.kind == SUBMODULE else PIN_TRAILER}: {pin.key}" for pin in wanting
            )
        )
        report = SubmoduleReport(
            found.title, pins, warnings, trailers, found.compared, rules=self._rules, unseen=unseen
        )
        report.noun = "pin" if options.every_kind else "submodule"
        codes = {problem.code for pin in pins for problem in pin.problems}
        report.decide(broken=bool(codes - {"undecided"}), undecided="undecided" in codes)
        return report

    def _add_impact(self, moves: Sequence[Move]) -> list[str]:
        """Give each move its impact, and judge it again. Return what no rule will tell."""
        from commitlens.git.cache import with_files
        from commitlens.pins.impact import add_impact, is_needed

        warnings, repo = [], self._project.repo
        for move in moves:
            clone, url = move.clone, move.last.fetch_url
            is_cached = clone and clone in self._remotes and self._remotes[clone].fetched
            if is_cached and url and move.is_repinned and move.change != "unknown":
                try:
                    ends = [id or "" for id in move.ends]
                    move.clone = with_files(url, ends, is_needed, self._options.timeout, self._keep)
                except GitError as error:
                    warnings.append(f"cannot fetch {move.last.url}: {public_text(error.message)}")
            add_impact(move, repo, self._our_files(move), self._project.config)
            move.clone = clone
            verdict = self._verdicts[move]
            verdict.pin.impact = move.impact
            if "impact" in self._rules:
                self._judge([move])
            elif move.impact_reason:
                warnings.append(
                    f"the impact of {move.last.key} is not fully known: {move.impact_reason}"
                )
        return warnings

    def _our_files(self, move: Move) -> Mapping[str, str] | None:
        """Return the blob id of each of our files after a move."""
        if not (repo := self._project.repo):
            return None
        if self._options.staged:
            rows = (row.partition("\t") for row in repo.ask("ls-files", "-sz").split("\0") if row)
            return {path: info.split()[1] for info, _, path in rows if not info.startswith(GITLINK)}
        heads = (each.head for each in self._found.compared if move.ref in (None, each.ref))
        head = move.made_by.id if move.made_by else next(heads, None)
        commit = repo.try_resolve(head) if head else None
        return repo.tree(commit).blobs if commit else None

    def _inner_moves(self, moves: Sequence[Move], unseen: list[str]) -> list[Move]:
        """Return the moves one level inside `moves`, and add to `unseen` where we cannot look."""
        inner = []
        for move in moves:
            if move.nested is None and move.last.kind == SUBMODULE and move.is_repinned:
                unseen.append(
                    f"cannot see the pins inside {move.last.path}, as no copy of it has the files"
                    " of both commits; run `git submodule update --init --recursive`"
                )
            words, subjects = self._words[move], [c.subject for c in move.gained or ()]
            for nested in move.inner_moves():
                self._words[nested] = replace(words, remarks=[*words.remarks, *subjects])
                inner.append(nested)
        return inner

    def _judge(self, moves: Sequence[Move], cause: str | None = None) -> None:
        for move in moves:
            if (clone := move.clone) and clone not in self._remotes:
                self._remotes[clone] = self._clones.remote_of(clone)
            remote = self._remotes[clone] if clone and move not in self._unconfirmed else None
            branch = move.ref.removeprefix("refs/heads/") if move.ref else self._branch
            case = Evidence(move.as_pin(), move, self._words[move], remote, branch)
            has_trailer = partial(is_waived, move, case.messages, self._top, self._clones)
            self._verdicts[move] = judge(case, self._rules, self._allow, has_trailer, cause)

    def _fetch_undecided(self, moves: Sequence[Move], timeout: float) -> list[str]:
        """Fetch and judge again what is still open; return what went wrong."""
        by_url: dict[str | None, list[Move]] = {}
        asks_remote = any("remote" in RULES[name].reads for name in self._rules)
        for move in moves:
            verdict, clone = self._verdicts[move], move.clone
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
                cause = "its remote does not have one of the commits, or the branch"
            except GitError as error:
                shown = own[0].last.url
                reason = public_text(error.message)
                reason = reason.removeprefix("git fetch failed: ")
                cause = f"cannot fetch {shown or own[0].last.path}: {reason}"
                warnings.append(cause)
                stale = [m for m in own if m.clone and self._remotes[m.clone].may_be_stale]
                self._unconfirmed.update(stale)
                self._judge(stale, cause)
            still_open = [move for move in own if self._verdicts[move].is_open]
            for move in still_open:
                move.reason = move.reason and cause
            self._judge(still_open, cause)
        return warnings

    def _fetch(self, url: str | None, moves: list[Move], timeout: float) -> None:
        from commitlens.git.cache import deepening

        if not url:
            raise GitError("its URL is not known")
        wanted = list(dict.fromkeys(id for move in moves for id in move.ends if id and is_hex(id)))
        with closing(deepening(url, wanted, timeout, self._keep)) as rounds:
            for fetched in rounds:
                self._remotes[fetched] = Remote(fetched, fetched=True)
                unmeasured = [m for m in moves if m.reason or m.last.kind != SUBMODULE]
                self._clones.measure_in(fetched, unmeasured, nested=False)
                for move in moves:
                    move.clone = fetched
                self._judge(moves)
                if not any(self._verdicts[move].is_open for move in moves):
                    return
