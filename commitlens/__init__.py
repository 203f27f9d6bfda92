"""Read git commit mail, and check it against a clone.

The names in `__all__` are the public API. Each is imported on first use, so that a command pays
only for what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from commitlens.audit.archive import fetch, ingest, parse
    from commitlens.audit.digest import Digest, digest
    from commitlens.audit.log import iter_pushes, log, pushes
    from commitlens.audit.patch import Patch, patch
    from commitlens.audit.pull_request import PullRequest, pr
    from commitlens.audit.verify import Audit, verify
    from commitlens.errors import (
        CommitlensError,
        ConfigError,
        FetchError,
        GitError,
        InputError,
        RevisionError,
        StorageError,
    )
    from commitlens.explain.diff import Diff, compare
    from commitlens.explain.report import Report, report
    from commitlens.explain.show import show, show_all
    from commitlens.history.filters import Filter
    from commitlens.index.writer import IngestReport
    from commitlens.model import (
        Commit,
        EventNotice,
        FileChange,
        Link,
        Notice,
        OtherNotice,
        Pin,
        PushNotice,
    )
    from commitlens.notes.changelog import changelog
    from commitlens.notes.entries import Changelog
    from commitlens.notes.publish import Prepended, prepend_changelog, render_changelog
    from commitlens.pins.gate import SubmoduleReport, check_pins, submodules
    from commitlens.serialize import to_dict

__all__ = [
    "Audit",
    "Changelog",
    "Commit",
    "CommitlensError",
    "ConfigError",
    "Diff",
    "Digest",
    "EventNotice",
    "FetchError",
    "FileChange",
    "Filter",
    "GitError",
    "IngestReport",
    "InputError",
    "Link",
    "Notice",
    "OtherNotice",
    "Patch",
    "Pin",
    "Prepended",
    "PullRequest",
    "PushNotice",
    "Report",
    "RevisionError",
    "StorageError",
    "SubmoduleReport",
    "changelog",
    "check_pins",
    "compare",
    "digest",
    "fetch",
    "ingest",
    "iter_pushes",
    "log",
    "parse",
    "patch",
    "pr",
    "prepend_changelog",
    "pushes",
    "render_changelog",
    "report",
    "show",
    "show_all",
    "submodules",
    "to_dict",
    "verify",
]  # fmt: skip

_HOMES = {
    "audit.archive": "fetch ingest parse",
    "audit.digest": "digest Digest",
    "audit.log": "log pushes iter_pushes",
    "audit.patch": "patch Patch",
    "audit.pull_request": "pr PullRequest",
    "audit.verify": "verify Audit",
    "errors": "CommitlensError ConfigError FetchError GitError InputError RevisionError"
    " StorageError",
    "explain.diff": "compare Diff",
    "explain.report": "report Report",
    "explain.show": "show show_all",
    "history.filters": "Filter",
    "index.writer": "IngestReport",
    "model": "Commit EventNotice FileChange Link Notice OtherNotice Pin PushNotice",
    "notes.changelog": "changelog",
    "notes.entries": "Changelog",
    "notes.publish": "Prepended prepend_changelog render_changelog",
    "pins.gate": "submodules check_pins SubmoduleReport",
    "serialize": "to_dict",
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _load(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"commitlens.{module}"), name)
    raise AttributeError(f"module 'commitlens' has no attribute '{name}'")


if not TYPE_CHECKING:  # or a type checker would accept any misspelt name
    __getattr__ = _load
