"""Time whole processes against a peer, in turns, so that both meet the same load."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import commitlens

BIN = Path(sys.executable).parent
COMMITLENS = str(BIN / "commitlens")


@dataclass
class Command:
    name: str
    arguments: Sequence[str | Path]
    stdin: bytes = b""
    before: Callable[[], object] | None = None
    #: Stop the clock at the first line of output.
    first_line: bool = False


@dataclass
class Timing:
    seconds: float
    #: The peak resident size of the largest single process; never less than that of this one.
    mebibytes: float


def once(command: Command) -> Timing:
    if command.before:
        command.before()
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as stdin:
        stdin.write(command.stdin)
        stdin.seek(0)
        start = time.perf_counter()
        out = subprocess.PIPE if command.first_line else subprocess.DEVNULL
        process = subprocess.Popen(
            command.arguments, cwd=empty, stdin=stdin, stdout=out, stderr=subprocess.DEVNULL
        )
        if process.stdout:
            if not process.stdout.readline():
                sys.exit(f"{command.name} printed nothing")
            elapsed = time.perf_counter() - start
            process.stdout.close()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if not process.stdout:
            elapsed = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{command.name} exited with {process.returncode}")
    return Timing(elapsed, usage.ru_maxrss / 1024)


def race(*commands: Command, rounds: int = 9, warm_up: bool = True, memory: bool = False) -> None:
    """Print each command's median; ratios are to the first."""
    compileall.compile_dir(Path(commitlens.__file__).parent, quiet=1)  # as an install would
    runs = [[once(command) for command in commands] for _ in range(rounds + warm_up)][warm_up:]
    timings = [
        Timing(statistics.median(t.seconds for t in own), max(t.mebibytes for t in own))
        for own in zip(*runs, strict=True)
    ]
    for command, timing in zip(commands, timings, strict=True):
        ratio = timing.seconds / timings[0].seconds
        peak = f" {timing.mebibytes:5.0f} MiB" if memory else ""
        print(f"{command.name:46} {timing.seconds:7.3f} s {ratio:6.2f}x{peak}")
