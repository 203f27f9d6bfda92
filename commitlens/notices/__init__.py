"""A message to a notice: one module for each mailer, in `mailers`."""

from collections.abc import Iterator
from contextlib import contextmanager

from commitlens.errors import InputError
from commitlens.model import Notice


def read_notices(data: bytes, source: str | None = None) -> list[Notice]:
    """Return the notices in one mail or page.

    Raises `InputError`, naming the cause, if it has none.
    """
    # Imported here, so that a job without mail compiles none of the readers' patterns.
    from commitlens.mail.pages import read_messages
    from commitlens.mail.sources import UNRECOGNISED
    from commitlens.notices.mailers import openings, read_message

    with own_faults():
        messages = read_messages(data, openings())
        notices = [notice for message in messages for notice in read_message(message, source)]
    if not notices:
        raise InputError(UNRECOGNISED)
    return notices


@contextmanager
def own_faults() -> Iterator[None]:
    """Turn a bug in a reader into an `InputError`, so that only that mail is skipped."""
    try:
        yield
    except (ValueError, LookupError, ArithmeticError, RecursionError) as error:
        raise InputError(f"commitlens failed on it ({type(error).__name__}: {error})") from error
