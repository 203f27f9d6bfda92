"""The TypeScript compiler: `npm install typescript@5`, and put its node_modules in NODE_PATH."""

import json
import subprocess
from pathlib import Path

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange

_ENTRIES = ("src/index.ts", "source/index.ts", "src/{name}.ts", "index.ts", "index.d.ts")


def breaks(old: Path, new: Path) -> list[str]:
    """Return the broken names of the main entry point. Dependencies are not installed."""
    script = Path(__file__).with_suffix(".cjs")
    done = subprocess.run(
        ["node", script, _entry(old), _entry(new)], capture_output=True, text=True
    )
    if done.returncode:
        raise CannotJudgeError(done.stderr[:300])
    return done.stdout.splitlines()


def covers(change: ApiChange) -> bool:
    return not change.path.endswith("package.json")


def _entry(folder: Path) -> Path:
    manifest = folder / "package.json"
    name = json.loads(manifest.read_text()).get("name") if manifest.exists() else None
    for entry in _ENTRIES:
        if (path := folder / entry.format(name=name)).exists():
            return path
    raise CannotJudgeError("it has no entry point in TypeScript")
