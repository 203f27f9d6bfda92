"""The component of a file: the part of the project that its maintainers would name."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property

import webencodings

from commitlens.classify.files import Classifier
from commitlens.classify.owners import Maintainers
from commitlens.classify.packages import MANIFESTS, Read, package_name
from commitlens.config import Config
from commitlens.model import FileChange


class Components:
    """Finds the component of each file in one tree, reading manifests only when needed."""

    def __init__(self, paths: Sequence[str], read: Read, config: Config) -> None:
        self._paths, self._read, self._config = paths, read, config
        self._package = cache(self._package_in)
        self._component = cache(self._component_of)

    def component(self, file: FileChange) -> str | None:
        """Return a file's package, else its MAINTAINERS section, else its folder."""
        if file.area is None or file.area in self._config.areas or file.is_gitlink:
            return file.area
        return self._component(file.path, file.area)

    def _component_of(self, path: str, area: str) -> str:
        parts = path.split("/")
        folders = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
        for folder in reversed(folders):
            if (name := self._package(folder)) is not None:
                return name if self._is_useful_name(name, folder) else folder
        if section := self._maintainers.section(path):
            return section
        if area not in folders[:-1]:
            return area
        below = folders[folders.index(area) :]
        return next((f for f in below if not self._is_split(f, f == area)), below[-1])

    def _package_in(self, folder: str) -> str | None:
        files = self._manifests.get(folder)
        return package_name(folder, files, self._read) if files else None

    def _is_useful_name(self, name: str, folder: str) -> bool:
        """Whether a package's name is of more use than its folder's path.

        A Go module's name only repeats the path, and a workspace's is often the whole project's.
        """
        inner = (other for other in self._manifests if other.startswith(f"{folder}/"))
        return (
            bool(name)
            and "go.mod" not in self._manifests[folder]
            and not any(map(self._package, inner))
        )

    def _is_split(self, folder: str, is_area: bool) -> bool:
        """Whether `folder` holds so much of the source that its subfolders are the components."""
        within, below = self._source
        if is_area:
            return 2 * below[folder] > below[""]
        return 3 * below[folder] > below[""] and 2 * within[folder] < below[folder]

    @cached_property
    def _manifests(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        names = tuple(f"/{name}" for name in MANIFESTS)
        for path in self._paths:
            if path.endswith(names):
                folder, _, name = path.rpartition("/")
                found.setdefault(folder, []).append(name)
        return found

    @cached_property
    def _maintainers(self) -> Maintainers:
        content = self._read("MAINTAINERS") if "MAINTAINERS" in self._paths else None
        return Maintainers(webencodings.decode(content or b"", "utf-8")[0])

    @cached_property
    def _source(self) -> tuple[Counter[str], Counter[str]]:
        """The number of source files directly in each folder, and the number at any depth.

        Classifying every path is too slow, so each extension and each folder is classified once.
        """
        describe = Classifier(Config()).describe
        is_code = cache(lambda extension: describe(f"_.{extension}", False)[1] == "source")
        within = Counter(
            path.rpartition("/")[0]
            for path in self._paths
            if "." in path[-8:] and is_code(path.rpartition(".")[2])
        )

        @cache
        def holds_source(folder: str) -> bool:
            parent = folder.rpartition("/")[0]
            return not folder or (
                holds_source(parent) and describe(f"{folder}/_.c", False)[1] == "source"
            )

        below: Counter[str] = Counter()
        for folder in filter(holds_source, within):
            count = within[folder]
            below[""] += count
            while folder:
                below[folder] += count
                folder = folder.rpartition("/")[0]
        return within, below
