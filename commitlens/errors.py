"""The errors that commitlens raises on purpose."""


class CommitlensError(Exception):
    """A job that could not be done: one line that names the cause, and what to try."""

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class InputError(CommitlensError):
    """A source or an argument is unreadable or not what it should be."""


class ConfigError(CommitlensError):
    """The settings file is broken."""


class GitError(CommitlensError):
    """Git is absent or failed, or the clone lacks what the job needs."""


class RevisionError(CommitlensError):
    """A revision is unknown or ambiguous."""


class StorageError(CommitlensError):
    """The index cannot be opened or written."""


class FetchError(CommitlensError):
    """An archive server did not give what was asked for."""
