"""apidiff: `go install golang.org/x/exp/cmd/apidiff@latest`."""

import re
import subprocess
from pathlib import Path

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange


def breaks(old: Path, new: Path) -> list[str]:
    for folder in (old, new):
        manifest = folder / "go.mod"
        if not (
            module := manifest.exists() and re.search(r"(?m)^module (\S+)", manifest.read_text())
        ):
            raise CannotJudgeError("it has no go.mod")
        _apidiff(folder, "-w", "api.export", module[1].strip('"'))
    report = _apidiff(new, "-incompatible", str(old / "api.export"), "api.export")
    names = re.findall(r"(?m)^- (?!package )(?:\./[\w./-]+?\.(?=[A-Z(]))?([^:,]+)", report)
    return [re.sub(r"\[.*\]|[(*)]", "", name) for name in names if "internal/" not in name]


def covers(change: ApiChange) -> bool:
    return change.path.endswith(".go")


def _apidiff(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["apidiff", "-m", *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise CannotJudgeError(done.stderr[:100])
    return done.stdout
