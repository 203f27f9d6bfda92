"""Changes to the oldest version of Python that a project supports."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from posixpath import dirname

from commitlens.git.trees import Blobs
from commitlens.model import ApiChange, FileChange
from commitlens.regex import lazy_regex
from commitlens.semantics.findings import new_minimum

_REQUIREMENT = lazy_regex(
    r"(?m)^(?:[^#\n]{0,200}?(?:requires-python|python_requires)[\"']?|python) *+= *+[\"']?"
    r"(?:[^\n\"']{0,100}?(?:>=?|~=?|\^|==))? *+(\d{1,4}+(?:\.\d{1,4}+){0,2})"
)


def minimum_changes(manifests: Sequence[FileChange], blobs: Blobs) -> Iterator[ApiChange]:
    """Yield a change for each folder whose packaging files ask for another minimum version."""
    old: dict[str, str] = {}
    new: dict[str, tuple[str, str, int]] = {}
    for file in manifests:
        before, after = (
            ((id and blobs(id)) or b"").decode(errors="replace")
            for id in (file.old_blob, file.new_blob)
        )
        if match := _REQUIREMENT.search(before):
            old[dirname(file.path)] = match[1]
        if match := _REQUIREMENT.search(after):
            new[dirname(file.path)] = match[1], file.path, after.count("\n", 0, match.start()) + 1
    for folder, (now, path, line) in new.items():
        for finding in new_minimum(old.get(folder, now), now):
            yield replace(finding.at("python", path), line=line)
