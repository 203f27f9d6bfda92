"""Take this machine's folders out of a report, which is made to be shared."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from commitlens.model import Pin
from commitlens.project.project import Project
from commitlens.urls import is_local, repo_name


class LocalFolders:
    """The folders that one run read from."""

    def __init__(self, project: Project) -> None:
        repo, given = project.repo, project.inputs.get("submodule_repos") or {}
        paths = [*project.mail, project.index_path, *project.config.submodule_repos.values()]
        paths += [Path(folder) for folder in given.values()]
        paths += [repo.git_dir, repo.common_dir, repo.work_tree or repo.git_dir] if repo else []
        folders = {
            path if path in project.mail and path.is_dir() else path.parent for path in paths
        }
        spelt = {str(form) for f in folders for form in (f, f.absolute(), f.resolve())} - {".", "/"}
        longest_first = map(re.escape, sorted(spelt, key=len, reverse=True))
        self._pattern = re.compile(
            rf"(?<![\w./-])(?:{'|'.join(longest_first)})(?:{re.escape(os.sep)}|(?![\w.-]))"
        )

    def removed_from(self, text: str) -> str:
        """Return a warning with each local path shortened to its last part."""
        return self._pattern.sub("", text)

    def remove_from_all(self, *lists: list[str]) -> None:
        for texts in lists:
            texts[:] = map(self.removed_from, texts)

    def remove_from_pins(self, pins: Iterable[Pin]) -> None:
        for pin in pins:
            pin.url, pin.old_url = (
                repo_name(url) if url and is_local(url) else url for url in (pin.url, pin.old_url)
            )
            pin.reason = pin.reason and self.removed_from(pin.reason)
            self.remove_from_pins(pin.nested or ())
