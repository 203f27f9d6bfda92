"""griffe's `find_breaking_changes`, on the packages in the top folder or in `src`."""

from collections.abc import Iterator
from pathlib import Path

import griffe

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange


def breaks(old: Path, new: Path) -> Iterator[str]:
    found = [*old.glob("*/__init__.py"), *old.glob("src/*/__init__.py")]
    packages = {path.parent.name for path in found} - {"tests", "test", "docs", "examples"}
    if not packages:
        raise CannotJudgeError("it has no package")
    for package in sorted(packages):
        try:
            before, after = (
                griffe.load(
                    package, search_paths=[side / "src", side], allow_inspection=False,
                    try_relative_path=False, resolve_aliases=True, resolve_external=False,
                )
                for side in (old, new)
            )  # fmt: skip
            breakages = list(griffe.find_breaking_changes(before, after))
        except (griffe.GriffeError, griffe.AliasResolutionError, ImportError) as error:
            raise CannotJudgeError(str(error)[:100]) from error
        for breakage in filter(_is_declared, breakages):
            own = breakage.obj
            own = own.final_target if own.inherited else own  # on the class that declares it
            name = own.path.removesuffix(".__init__")
            module = own.parent.module.path if own.parent else ""
            # We tell a name where users import it, and griffe where it is defined.
            yield name.removeprefix(f"{module}.")


def covers(change: ApiChange) -> bool:
    return change.path.endswith((".py", ".pyi")) and change.name != "python"


def _is_declared(breakage: griffe.Breakage) -> bool:
    """False for a new `__version__`, and for another expression assigned inside `__init__`."""
    if breakage.kind is not griffe.BreakageKind.ATTRIBUTE_CHANGED_VALUE:
        return True
    labels = breakage.obj.labels
    in_method = "instance-attribute" in labels and "class-attribute" not in labels
    return not in_method and breakage.obj.name != "__version__"
