"""Ctrl-C ends the command wherever it arrives."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


@contextmanager
def never_lost() -> Iterator[None]:
    """Re-raise a KeyboardInterrupt that Python swallowed, at the next function call.

    It drops one that arrives in a finalizer, and every git process has one.
    """
    usual = sys.unraisablehook

    def dropped(unraisable: "sys.UnraisableHookArgs") -> None:
        if issubclass(unraisable.exc_type, KeyboardInterrupt):
            sys.setprofile(_interrupt)  # a new signal would be handled, and lost, in this hook
        else:
            usual(unraisable)

    sys.unraisablehook = dropped
    try:
        yield
    finally:
        sys.unraisablehook = usual


def _interrupt(frame: FrameType, event: str, argument: object) -> None:
    if event == "call":
        raise KeyboardInterrupt  # which also removes this function as the profiler
