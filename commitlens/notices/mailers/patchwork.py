"""The patchwork bot of kernel.org, which answers a patch or a series once it is applied.

Hello:

This (patch|series) was applied to <repository> (<branch>)
by <name> <<address>>:                  not in early mails

<the start of the mail that it answers, quoted>

Here is the summary with links:
  - [<tags>] <the patch's subject>
    <link with the id>                  or "(no matching commit)"
"""

from commitlens.mail.message import Message
from commitlens.model import PATCHWORK_BOT, PushNotice, Revision
from commitlens.notices.common import person
from commitlens.notices.fields import linked_id
from commitlens.regex import lazy_regex
from commitlens.urls import repo_name

CLUES = (" was applied to ",)
TURN = 20  # its mails are replies
_INTRO = lazy_regex(
    r"\s*+Hello:\s++This (?:patch|series) was applied to (\S{1,500}+)\s++\((\S{1,500})\)"
    r"(?:\s++by ([^\n]{1,500}))?: *+\n"
)
_SUMMARY = "\nHere is the summary with links:\n"
_ROW = lazy_regex(r"\n *+- (?:\[[^\]\n]{0,200}+\] )?+([^\n]*+)\n *+(https?://\S++) *+(?=\n)")


def read(message: Message) -> list[PushNotice]:
    if not (intro := _INTRO.match(message.body)) or _SUMMARY not in message.body:
        return []
    repo, branch, who = intro.groups()
    rows = _ROW.findall("\n" + message.body.rpartition(_SUMMARY)[2])
    return [
        PushNotice(
            emitter=PATCHWORK_BOT,
            repo=repo_name(repo),
            ref=branch if branch.startswith("refs/") else f"refs/heads/{branch}",
            pusher=person(who).name if who else None,
            revisions=[Revision("add", id, title) for title, url in rows if (id := linked_id(url))],
        )
    ]
