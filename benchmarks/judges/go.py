"""apidiff: `go install golang.org/x/exp/cmd/apidiff@latest`.

It judges modules whose own code needs only the standard library and what is vendored.
"""

import re
import subprocess
from pathlib import Path

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange


def breaks(old: Path, new: Path) -> list[str]:
    """A new module path is one break, `module`. The code is then compared under the old path."""
    before, after = _module_path(old), _module_path(new)
    for file in [*old.rglob("*_test.go"), *new.rglob("*_test.go")]:
        file.unlink()
    for file in new.rglob("*.go") if before != after else ():
        imports = rb'"' + re.escape(after.encode()) + rb'(?=["/])'
        file.write_bytes(re.sub(imports, f'"{before}'.encode(), file.read_bytes()))
    _stub_removed_packages(old, new)
    for folder in (old, new):
        # Requirements that are not vendored are left out, as only tests may need them.
        kept = r"(?m)^(?!module ).+" if (folder / "vendor").is_dir() else r"(?m)^go \S+$"
        lines = re.findall(kept, (folder / "go.mod").read_text())
        (folder / "go.mod").write_text("\n".join([f"module {before}", *lines, ""]))
        _apidiff(folder, "-w", "api.export", before)
    report = _apidiff(new, "-incompatible", str(old / "api.export"), "api.export")
    names = re.findall(r"(?m)^- (?:[\w./-]*/[\w-]+\.)?([^:,]+)", report)
    return [re.sub(r"\[.*\]|[(*)]", "", name) for name in names] + ["module"] * (before != after)


def covers(change: ApiChange) -> bool:
    return change.path.endswith(".go") or change.name == "module"


def _module_path(folder: Path) -> str:
    manifest = folder / "go.mod"
    if match := manifest.exists() and re.search(r'(?m)^module "?([^\s"]+)', manifest.read_text()):
        return match[1]
    raise CannotJudgeError("it has no go.mod")


def _stub_removed_packages(old: Path, new: Path) -> None:
    """Leave an empty package for each that is gone, so that apidiff names what it exported."""
    for file in old.rglob("*.go"):
        folder = new / file.parent.relative_to(old)
        if not any(folder.glob("*.go")):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "stub.go").write_text("package stub\n")


def _apidiff(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["apidiff", "-m", *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise CannotJudgeError(done.stderr[:100])
    return done.stdout
