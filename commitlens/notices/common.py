"""Pieces that several mailers share: people, messages and footers."""

from commitlens.diff.parse import Diff
from commitlens.mail.message import Message
from commitlens.messages.forges import pull_request_of
from commitlens.model import Commit, Person, PushAction
from commitlens.regex import lazy_regex

_FOOTERS = lazy_regex(
    r"\n(?:-- ?\n(?:To stop receiving notification|\d+\.\d+[^\n]{0,60}\n*+\Z)"
    r"|-{60,80}\nTo unsubscribe, e-mail:"
    r"|_{40,80}\n[^\n]{1,100} mailing list"
    r"|-------------- next part --------------\n)"
)
_FOOTER_REACH = 3000
_LOGIN = lazy_regex(r"(?:^|<)([\w.+-]{1,64})(?:@| at )[\w.-]{1,255}(?:>|$| \()")
#: Text that opens like this is git's own output, whatever a message or diff in it quotes.
GIT_OUTPUT = lazy_regex(r"\s*+(?:commit [0-9a-f]{40}|diff --git |Submodule )")
#: The warning where pasted mails open with free text, so that nothing shows where one ends.
RUN_TOGETHER = "the text seems to hold {} mails with no heading between them; only one was read"
_NO_LINE_END = "the mail's last line has no line end, so it may be cut and is left out"


def without_footer(body: str) -> str:
    """Return `body` without the footers of the mailer, git or the list.

    Their lines would be read as removals in a diff.
    """
    floor, end = max(len(body) - _FOOTER_REACH, 0), len(body)
    while footer := _FOOTERS.search(body, floor, end):
        end = footer.start() + 1
    return body[:end]


def person(text: str) -> Person:
    """Return the person that `text` names.

    `Name <address>`, as git writes it: nothing in the name is quoted or special.
    """
    name, bracket, address = " ".join(text.split()).rpartition("<")
    if not bracket:
        return Person(address or None)
    return Person(name.strip() or None, address.removesuffix(">").replace(" at ", "@") or None)


def ref_action(old: str | None, new: str | None) -> PushAction:
    """Return whether a push created, updated or deleted a ref, from its old and new ids."""
    return "updated" if old and new else "created" if new else "deleted"


def subject_of(message: str) -> str:
    """Return a message's subject as git has it: the first paragraph, on one line."""
    return " ".join(line.strip() for line in message.strip().partition("\n\n")[0].split("\n"))


def set_message(commit: Commit, message: str, subject: str | None = None) -> None:
    commit.message = message.strip("\n").rstrip()
    commit.subject = subject or subject_of(commit.message)
    commit.pull_request = pull_request_of(commit.subject, commit.message)


def set_diff(commit: Commit, diff: Diff) -> None:
    commit.files, commit.diff = diff.files, diff.state
    commit.warnings += diff.warnings


def whole_lines(message: Message, text: str) -> tuple[str, bool]:
    """Return `text`, the end of `message`, without a partial last line; and whether it is cut.

    Only pasted text may lack its last line end and still be whole.
    """
    if text.endswith("\n") or (message.pasted and not message.snippet):
        return text, message.snippet
    if not message.pasted and _NO_LINE_END not in message.warnings:
        message.warnings.append(_NO_LINE_END)
    return text[: text.rfind("\n") + 1], True


def set_plain_message(commit: Commit, text: str, *, stripped: bool, cut: bool = False) -> None:
    """Set a message that the mailer did not indent, and say what may be missing of it."""
    text = text.strip("\n").rstrip()
    if cut:
        commit.cut.append("message")
    if cut and not text:
        return
    # Without its blank lines, a message does not show where a subject of several lines ends.
    first, more, _ = text.partition("\n")
    set_message(commit, text, first.strip() if stripped else None)
    if (stripped and more) or (cut and "\n\n" not in text):
        commit.cut.append("subject")


def sender_login(message: Message) -> str | None:
    """Return the sender's login; None if a list replaced or an archive shortened the address."""
    sender = message.header("from")
    login = _LOGIN.search(sender)
    return login[1] if login and " via " not in sender and not login[1].endswith("...") else None
