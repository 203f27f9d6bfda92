"""`diff`: what a range, the index or a patch changes, taken as one diff."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Unpack

from commitlens.checks import Check, chosen_rules
from commitlens.errors import GitError, InputError
from commitlens.explain.details import View, add_meaning
from commitlens.explain.named_mail import notices_in_file
from commitlens.explain.waivers import allow_breaks
from commitlens.git.changes import load, staged_patches
from commitlens.git.clone import DEEPEN, REFETCH, Clone
from commitlens.history.filters import Filter
from commitlens.history.ranges import empty_range, split_range
from commitlens.model import ApiChange, Commit, Dependency, Detail, FileChange, Pin, PushNotice
from commitlens.pins import ranges
from commitlens.pins.ci import current_job
from commitlens.pins.finder import PinFinder
from commitlens.pins.moves import touches_pins
from commitlens.project.changes import attribute_api
from commitlens.project.lookup import in_clone
from commitlens.project.project import Inputs, Project, StrPath

RULES = ("breaking", "may-break")


@dataclass(slots=True)
class Diff(Check):
    #: What was compared, in words.
    title: str
    files: list[FileChange]
    areas: list[str]
    #: None where there is no clone to tell what is public.
    api_changes: list[ApiChange] | None
    dependencies: list[Dependency]
    submodules: list[Pin]
    #: What could not be judged of the public API, and why. It is among the `unseen`.
    unjudged: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def offending(self) -> list[ApiChange]:
        """The changes that break a rule in force and are not allowed."""
        verdicts = (True, None) if "may-break" in self.rules else (True,) if self.rules else ()
        return [c for c in self.api_changes or () if c.breaking in verdicts and not c.allowed]


def compare_files(
    project: Project, range: str | None, staged: bool, patch: Path | None, view: View,
    fail_on: Sequence[str],
) -> Diff:  # fmt: skip
    """Return the diff that `commitlens.compare` describes."""
    rules = chosen_rules(fail_on, RULES)
    if bool(range) + staged + bool(patch) > 1:
        raise InputError("give one of a range, --staged and a patch")
    is_file = range == "-" or (range and os.path.isfile(range) and not in_clone(project, range))  # noqa: PTH113
    ends, is_reversed = None, False
    if patch or is_file:
        title, whole = _of_patch(project, patch or Path(range or ""))
    elif staged:
        title, whole = "what is staged", _staged(project, project.clone("--staged"))
    else:
        repo = project.clone("a range")
        ends = _ends(repo, range)
        title, whole = ends.title, _of_range(project, repo, ends)
        bases = (
            repo.history.merge_bases(ends.base, ends.head) if rules and ends.base else [ends.base]
        )
        if is_reversed := ".." in (range or "") and bases == [ends.head] != [ends.base]:
            start, end = split_range(range or "")
            ends.range_problem = empty_range(start or "HEAD", end, is_reversed=True)
        elif ends.base not in bases:
            hint = "for a pull request, write A...B"
            whole.warnings.append(f"what only the first end has counts as removed; {hint}")
    if rules:
        base, head = (ends.judge, ends.head) if ends else (project.head, None)
        project = project.judged_by(base, head, () if ends or staged else whole.files or ())
        whole.warnings += project.settings_warnings
    unjudged = add_meaning(project, project.describe(whole), view)
    if whole.api_changes is None and rules:
        unjudged.append("could not judge the public API: there is no clone to tell what is public")
    if whole.api_changes and ends:
        whole.warnings += _name_commits(project, whole.api_changes, ends)
    risky = [change for change in whole.api_changes or () if change.breaking is not False]
    if rules and risky and ends:
        whole.warnings += allow_breaks(project.clone("a range"), ends, risky)
    unseen = [*unjudged, *([ends.range_problem] if rules and ends and ends.range_problem else [])]
    head = ends.head if ends else project.head
    if rules and not whole.files:
        unseen += project.unmatched(Filter(paths=view.paths), head)
    if rules:
        main, others = _unread_languages(project, whole.files or [], head)
        unseen += main
        whole.warnings += others
    found = Diff(
        title, whole.files or [], whole.areas, whole.api_changes, whole.dependencies or [],
        whole.submodules, unjudged, whole.warnings, rules=rules, unseen=unseen,
    )  # fmt: skip
    found.decide(broken=bool(found.offending) and not is_reversed)
    return found


def _unread_languages(
    project: Project, files: list[FileChange], head: str | None
) -> tuple[list[str], list[str]]:
    """Return sentences on the changed languages whose API we cannot read.

    They are in the first list if most of the project is in such a language, else in the second.
    """
    from commitlens.semantics.public_api import LANGUAGES

    changed = {f.language for f in files if f.role == "source" and f.language} - {*LANGUAGES}
    if not (changed and head):
        return [], []
    tree = [FileChange(path) for path in project.tree(head).blobs or ()]
    project.describer.describe(Commit(None, files=tree), None)
    sizes = Counter(file.language for file in tree if file.role == "source")
    is_read = max(sizes, key=sizes.__getitem__, default=None) in LANGUAGES
    text = f"the public API of {', '.join(sorted(changed))} code is not judged"
    return ([], [text]) if is_read else ([f"{text}; choose other files with -- PATH"], [])


def _name_commits(project: Project, changes: list[ApiChange], ends: ranges.Comparison) -> list[str]:
    """Give each change the commit that made it. Returns warnings if the clone cannot tell."""
    repo, unknown = project.clone("a range"), "which commit made each change to the API"
    if ends.base and not repo.history.is_whole_between(ends.base, ends.head):
        return [f"the shallow clone hides {unknown}; {DEEPEN}"]
    attribute_api(project, changes, repo.history.walk(ends.revisions, "--topo-order"))
    if repo.is_partial and not all(change.commit for change in changes):
        return [f"the partial clone may hide {unknown}; {REFETCH}"]
    return []


def _ends(repo: Clone, range: str | None) -> ranges.Comparison:
    """Return the two commits to compare.

    As in `git diff`, A..B compares the two commits, and A...B starts at their merge base.
    """
    start, end = split_range(range or "")
    if start:
        ends = ranges.compare_range(repo, start, end, direct="..." not in (range or ""))
        ends.title = f"{start}{'...' if '...' in (range or '') else '..'}{end}"
        return ends
    if end:
        return ranges.compare_commit(repo, end)
    if not (job := current_job(os.environ)):
        return ranges.compare_branch(repo, direct=False)
    if not (pushed := ranges.compare_job(repo, job, direct=False)):
        raise InputError("this push deleted its ref, so there is nothing to compare")
    return pushed


def _of_range(project: Project, repo: Clone, ends: ranges.Comparison) -> Commit:
    whole = Commit(ends.head, parents=[ends.base] if ends.base else [], loaded=Detail.MESSAGE)
    load(repo, [whole], Detail.PATCHES)
    if whole.files is None:
        hint = REFETCH if whole.lacking == "trees" else None
        raise GitError(f"cannot tell what {ends.title} changed: {whole.warnings[0]}", hint)
    if whole.lacking:
        whole.warnings[-1] += f"; {REFETCH}"
    whole.submodules = PinFinder(project).between([(ends.head, ends.base)])[0] or []
    return whole


def _staged(project: Project, repo: Clone) -> Commit:
    if not repo.work_tree:
        raise GitError("--staged needs a work tree, and this repository is bare")
    if repo.ask("ls-files", "--unmerged"):
        raise GitError("the index has merge conflicts", "resolve them, and stage the result")
    files, warnings = staged_patches(repo, project.head)
    whole = Commit(None, files=files, warnings=warnings, loaded=Detail.PATCHES)
    whole.submodules = PinFinder(project).staged() if touches_pins(files) else []
    return whole


def _changes_of(notice: PushNotice) -> list[Commit]:
    """Return a mail's commits, or its push as one change if only that has files."""
    if notice.files and not any(commit.files for commit in notice.commits):
        return [Commit(None, files=notice.files, cut=notice.cut)]
    return notice.commits


def _of_patch(project: Project, path: Path) -> tuple[str, Commit]:
    """Return the files of all the patches in a file. No two of them may change the same one."""
    notices = [stored.whole() for stored in notices_in_file(project, path, whole=True)]
    if any(commit.files for notice in notices for commit in notice.commits):
        notices = [notice for notice in notices if notice.commits]  # a summary would repeat them
    commits = [commit for notice in notices for commit in _changes_of(notice)]
    files = [file for commit in commits for file in commit.files or ()]
    name = "standard input" if str(path) == "-" else path.name
    if len({file.path for file in files}) < len(files) and commits[1:]:
        hint = "`commitlens show` shows each in turn"
        raise InputError(f"{name} has {len(commits)} patches that change the same files", hint)
    if not files or any("files" in commit.cut for commit in commits):
        raise InputError(f"{name} has no whole diff", "`commitlens show` shows what it has")
    warnings = [w for n in notices for w in n.warnings] + [w for c in commits for w in c.warnings]
    whole = project.describe(Commit(None, files=files, warnings=warnings))
    (whole.submodules,) = PinFinder(project).of_commits([whole])
    return f"the patch in {name}", whole


def compare(
    range: str | None = None,
    *,
    staged: bool = False,
    patch: StrPath | None = None,
    paths: Sequence[str] = (),
    ignore_whitespace: bool = False,
    hunks: bool = True,
    fail_on: Sequence[str] = (),
    **inputs: Unpack[Inputs],
) -> Diff:
    """The files, definitions, public API, dependencies and pins that one diff changes.

    The diff is that of `A..B`, `A...B` or one commit; of the index, if `staged`; or in the file
    `patch`, "-" for standard input. By default it is this CI job's, or else this branch's.
    """
    with Project(**inputs) as project:
        view = View(paths, ignore_whitespace, hunks)
        return compare_files(project, range, staged, Path(patch) if patch else None, view, fail_on)
