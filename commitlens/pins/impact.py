"""What a bump breaks of the pinned project's API, and where we still use that."""

from collections.abc import Callable, Mapping
from dataclasses import fields

from commitlens.classify.files import Classifier
from commitlens.config import Config
from commitlens.git.changes import changed_paths
from commitlens.git.clone import Clone
from commitlens.model import ApiChange, FileChange, Impact
from commitlens.pins.moves import Move
from commitlens.semantics.public_api import LANGUAGES, ApiReader
from commitlens.semantics.trees import both_trees
from commitlens.semantics.uses import Files, Projects, find_uses, out_of_reach

_LACKS = "our copy of it lacks the files of both commits; give a full clone, or pass --fetch"
#: Of a bump that changes more files, only the sources that our code can reach are compared.
_MOST_FILES = 500
_READER = ApiReader(lambda id: None)


def is_needed(path: str) -> bool:
    """Whether the comparison of two pins may read the file at `path`."""
    return _READER.may_read(path)


def add_impact(
    move: Move, repo: Clone | None, ours: Mapping[str, str] | None, config: Config
) -> None:
    """Set a move's `impact`, or the reason why that is unknown or incomplete.

    `ours` has the blob id of each of our files after the change.
    """
    move.impact, move.impact_reason = None, None
    if not move.is_repinned:
        return
    if not (clone := move.clone) or move.change == "unknown":
        move.impact_reason = f"{move.reason}, or pass --fetch"
        return
    if not repo or ours is None:
        move.impact_reason = "our own files are not at hand; give a full clone with --repo"
        return
    old, new = (clone.resolve(id or "") for id in move.ends)
    (files,) = changed_paths(clone, [(new, old)])
    if files is None or (theirs := clone.tree(old).blobs) is None:
        move.impact_reason = _LACKS
        return
    inside = f"{move.last.path}/"  # a subtree's files are among ours
    own = {path: blob for path, blob in ours.items() if not path.startswith(inside)}
    before, after = (Files(tree, clone.read) for tree in both_trees(theirs, files))
    projects = Projects(Files(own, repo.read), before, after, move.last.path)
    unjudged: list[str] = []
    changes = _api_changes(files, projects, unjudged.append)
    risky = [change for change in changes if change.breaking is not False]
    uses = find_uses(risky, projects, unjudged.append)
    impact = [
        Impact(**{f.name: getattr(change, f.name) for f in fields(ApiChange)}, uses=found)
        for change, found in zip(risky, uses, strict=True)
    ]
    move.impact = sorted(impact, key=lambda each: (not each.breaks_us, not each.uses))
    move.impact_reason = next(iter(unjudged or _unread_languages(files, Classifier(config))), None)


def _api_changes(
    files: list[FileChange], projects: Projects, warn: Callable[[str], None]
) -> list[ApiChange]:
    """Return the changes of API; of a large bump, those in the files that our code can reach."""
    reader, tree = ApiReader(projects.old.read), projects.old.tree
    if len(files) <= _MOST_FILES:
        return reader.changes(files, lambda: tree, warn)
    far = out_of_reach(projects)
    # Modules and headers are searched for names, so they must leave the tree to be passed over.
    # Headers outside `include` stay, as their number tells whether they are public.
    hidden = {path for path in far if path.endswith((".py", ".pyi")) or "/include/" in f"/{path}"}
    shown = {path: blob for path, blob in tree.items() if path not in hidden}
    files = [file for file in files if not hidden >= {file.path, file.old_path or file.path}]
    paths = {file.path for file in files if not far >= {file.path, file.old_path or file.path}}
    return reader.changes(files, lambda: shown, warn, paths)


def _unread_languages(files: list[FileChange], classifier: Classifier) -> list[str]:
    """Return a sentence if most of the changed code is in languages whose API we cannot read."""
    for file in files:
        classifier.classify(file)
    languages = [file.language for file in files if file.role == "source" and file.language]
    unread = [language for language in languages if language not in LANGUAGES]
    is_most = 2 * len(unread) > len(languages)
    return [f"the public API of {', '.join(sorted({*unread}))} code is not judged"] * is_most
