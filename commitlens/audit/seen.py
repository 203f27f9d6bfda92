"""What earlier digests have told of, kept in a file as a hash of each thing."""

from hashlib import blake2b
from pathlib import Path

from commitlens.errors import InputError
from commitlens.replace_file import replace_file

_FIRST_LINE = "commitlens digest 1"


class Seen:
    """Things are remembered, and not a time, so that mail which comes late is still news."""

    def __init__(self, path: Path | None) -> None:
        """Load what was seen. Without a `path`, nothing was seen before and nothing is kept."""
        self._path = path
        text = path.read_text("utf-8", "replace") if path and path.exists() else ""
        first, *keys = text.splitlines() or [_FIRST_LINE]
        if first != _FIRST_LINE:
            raise InputError(f"{path} is not the state of a digest", "name another with --state")
        self._before, self._added = frozenset(keys), set[str]()

    def has(self, *facts: object) -> bool:
        """Whether an earlier run added these facts."""
        return _key(facts) in self._before

    def add(self, *facts: object) -> bool:
        """Remember these facts, and return whether they are new to this run."""
        if is_new := (key := _key(facts)) not in self._before:
            self._added.add(key)
        return is_new

    def save(self) -> None:
        if self._path and self._added:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            lines = [_FIRST_LINE, *sorted(self._before | self._added), ""]
            replace_file(self._path, "\n".join(lines).encode())


def _key(facts: tuple[object, ...]) -> str:
    text = "\0".join(map(str, facts)).encode(errors="replace")
    return blake2b(text, digest_size=8).hexdigest()
