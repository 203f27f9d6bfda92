"""`git format-patch`, the output of `git show` or `git log -p`, and a bare diff.

None of them says that anything was pushed: pusher and ref stay unknown.
"""

from commitlens.diff.parse import first_section, parse_diff
from commitlens.diff.stat import find_diffstats
from commitlens.mail.message import Message
from commitlens.model import Commit, PushNotice
from commitlens.notices.common import set_diff, without_footer
from commitlens.notices.gitlog import read_log
from commitlens.notices.patches import read_patches

TURN = 80  # a diff is all that it needs


def read(message: Message) -> list[PushNotice]:
    if message.headers:
        return read_patches(message)
    body = without_footer(message.body)
    if commits := read_log(body):
        return [PushNotice(emitter="git-log", commits=commits)]
    text = "\n" + body
    if not (section := first_section(text)):
        return []
    # Under a message that lost its opening lines, a diffstat still confirms the counts.
    *_, stat = None, *find_diffstats(text[: section.start()])
    commit = Commit(None)
    set_diff(commit, parse_diff(body, stat, stripped=bool(stat and stat.indent == 0)))
    return [PushNotice(emitter="diff", commits=[commit])] if commit.files else []
