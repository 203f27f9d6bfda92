"""japi-compliance-checker, from Debian's package of that name.

It gets the library's largest source folder, built by `javac` with the jars in CLASSPATH. A break is
a removed method, or a problem of high or medium severity for source or for compiled callers.
"""

import html
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.judges.errors import CannotJudgeError
from commitlens.model import ApiChange

_CHECKER = ("env", "CLASSPATH=.", "japi-compliance-checker", "-library", "it", "-keep-internal")
_JAVAC = ("javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-nowarn", "-proc:none")
_built: set[str] = set()  # the source folders, relative to the library
#: Holds each release's declarations, as it is the new side once and the old side once.
_dumps = tempfile.TemporaryDirectory()


def breaks(old: Path, new: Path) -> list[str]:
    """Only exported packages are compared, as users cannot reach the others."""
    _built.clear()
    exported = _exported(old)
    before, after = _dump(old), _dump(new, frozenset(exported - _exported(new)))
    _run(
        new, *_CHECKER, "-old", before, "-new", after,
        "-skip-internal-packages", f"^(?!(?:{'|'.join(exported)})$)", "-check-annotations",
        "-report-path", "report.html", statuses=(0, 1),
    )  # fmt: skip
    return _reported((new / "report.html").read_text())


def covers(change: ApiChange) -> bool:
    return change.path.startswith(tuple(_built)) and not change.path.endswith("module-info.java")


def _reported(report: str) -> list[str]:
    """Return each break under the member that it concerns. A removed type is one break."""
    found, removed = [], []
    for section in report.split("<h2>"):
        if re.match("Removed Methods|Problems with Methods, (High|Medium)", section):
            for type, name in re.findall(r"'mngl[^>]*>(?:\w+/)*([\w.$]+)\.([^.:]+):", section):
                found.append(f"{type}.{type.rpartition('.')[2] if '&lt;init' in name else name}")
        elif re.match("Problems with Data Types, (High|Medium)", section):
            for entry in section.split("[+]</span>")[1:]:
                type = _plain(entry.partition("\n")[0]).split()[1].partition("<")[0]
                for problem in map(_plain, re.findall(r"</th>\s*<td>(.*)", entry)):
                    member = re.search(r"(\w+)\xa0\(", problem) or re.search(
                        r"(?i)\b(?:field|element) (\w+)", problem
                    )
                    found.append(f"{type}.{member[1]}" if member else type)
                    removed += [f"{type}."] * problem.strip().endswith("has been removed.")
    return [name for name in found if not name.startswith(tuple(removed))]


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def _source_root(folder: Path) -> str:
    paths = (path.relative_to(folder).as_posix() for path in folder.rglob("*.java"))
    roots = Counter(m[0] for path in paths if (m := re.match(r"(.*/)?src/(main/)?java/", path)))
    return roots.most_common(1)[0][0] if roots else ""


def _sources(folder: Path) -> dict[str, str]:
    """Return the text of each file to build, by its path."""
    files = sorted((folder / _source_root(folder)).rglob("*.java"))
    return {
        path: file.read_text("utf-8", "replace")
        for file in files
        if not re.search("/test/|module-info", path := file.relative_to(folder).as_posix())
    }


def _exported(folder: Path) -> set[str]:
    """Return the packages that the module exports; without a module, all but `internal` ones."""
    root = _source_root(folder)
    descriptors = (folder / root).parent.rglob("module-info.java") if root else ()
    exports = {n for p in descriptors for n in re.findall(r"exports ([\w.]+);", p.read_text())}
    packages = re.findall(r"(?m)^package ([\w.]+);", "\n".join(_sources(folder).values()))
    return exports or {name for name in packages if "internal" not in name.split(".")}


def _dump(folder: Path, withdrawn: frozenset[str] = frozenset()) -> str:
    """Build a library without the `withdrawn` packages, and return the checker's record of it."""
    _built.add(_source_root(folder))
    sources = _sources(folder)
    if not (dump := Path(_dumps.name, f"{hash((*sources.values(), withdrawn))}.dump")).exists():
        encoding = "ISO-8859-1" if any("\ufffd" in text for text in sources.values()) else "UTF-8"
        _run(folder, *_JAVAC, "-encoding", encoding, "-d", ".out", *sources)
        for package in withdrawn:
            for file in Path(folder, ".out", *package.split(".")).glob("*.class"):
                file.unlink()
        _run(folder, "jar", "cf", "library.jar", "-C", ".out", ".")
        _run(folder, *_CHECKER, "-dump", "library.jar", "-vnum", "1", "-dump-path", str(dump))
    return str(dump)


def _run(folder: Path, *command: str, statuses: tuple[int, ...] = (0,)) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode not in statuses:
        error = re.search(r"(?i)error.*", done.stderr)
        raise CannotJudgeError(error[0][:100] if error else f"status {done.returncode}")
