"""The TypeScript compiler: `npm install typescript@5`, and put its node_modules in NODE_PATH."""

import json
import subprocess
from pathlib import Path

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange

_SOURCES = ("src/{}.ts", "source/{}.ts", "src/{}/index.ts", "{}.ts", "{}.d.ts")
_SECONDS = 180  # comparing two copies of a recursive type may never end


def breaks(old: Path, new: Path) -> list[str]:
    """Return the broken names of every entry point. Dependencies are not installed."""
    script = Path(__file__).with_suffix(".cjs")
    entries = (json.dumps(_entries(folder)) for folder in (old, new))
    try:
        done = subprocess.run(
            ["node", script, *entries], capture_output=True, text=True, timeout=_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise CannotJudgeError(f"tsc took more than {_SECONDS} seconds") from error
    if done.returncode:
        raise CannotJudgeError(done.stderr[:300])
    return done.stdout.splitlines()


def covers(change: ApiChange) -> bool:
    return not change.path.endswith("package.json")


def _entries(folder: Path) -> dict[str, str]:
    """Return the source file of each subpath in package.json that is named after it."""
    manifest = folder / "package.json"
    fields = json.loads(manifest.read_text()) if manifest.exists() else {}
    exports = fields.get("exports")
    stems = {".": ["index", fields.get("name")]}
    for key in exports if isinstance(exports, dict) else ():
        if key.startswith("./"):
            stems[key] = [key[2:], key.rpartition("/")[2]]
    found = {}
    for key, names in stems.items():
        paths = (folder / source.format(name) for name in names for source in _SOURCES)
        if path := next(filter(Path.is_file, paths), None):
            found[key] = str(path)
    if "." not in found:
        raise CannotJudgeError("it has no entry point in TypeScript")
    return found
