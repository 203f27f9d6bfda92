"""GitHub's events as the ASF relays them, and as a pull request's page shows them."""

import pytest

from commitlens.model import BotCommand, ReviewComment
from fixtures.damage import stripped, wrapped
from tests.mail.samples import DIFF, FOOTER, HOME, PUSH, A, mail, read, read_all, relayed

TITLE = "Round the tide"
HUNK = "@@ -1,2 +1,2 @@\n def height():\n-    return 0"
PR, ISSUE = "pull_request", "issue"


@pytest.mark.parametrize(
    ("words", "link", "action", "target"),
    [
        ("opened a new pull request", "pull/7", "opened", PR),
        ("opened a new pull request,", "pull/7", "opened", PR),
        ("opened a new issue,", "issues/7", "opened", ISSUE),
        ("closed pull request", "pull/7", "closed", PR),
        ("closed issue", "issues/7", "closed", ISSUE),
        ("merged pull request", "pull/7", "merged", PR),
        ("merged PR", "pull/7", "merged", PR),
        ("commented on issue", "pull/7#issuecomment-1", "commented", PR),
        ("commented on issue", "issues/7#issuecomment-1", "commented", ISSUE),
        ("commented on PR", "pull/7#issuecomment-1", "commented", PR),
        ("edited a comment on issue", "pull/7#issuecomment-1", "edited", PR),
        ("removed a comment on pull request", "pull/7#issuecomment-1", "removed", PR),
        ("commented on a change in pull request", "pull/7#discussion_r1", "reviewed", PR),
        ("commented on code in PR", "pull/7#discussion_r1", "reviewed", PR),
    ],
)
def test_verbs(words, link, action, target):
    event = read(mail(relayed(f"renovate[bot] {words} #7:", link, "One\n\n  two"), "x"))
    assert (event.emitter, event.actor, event.action) == ("gitbox-relay", "renovate[bot]", action)
    assert (event.target, event.repo, event.number) == (target, "tides", 7)
    assert (event.url, event.body, event.cut) == (f"{HOME}/{link}", "One\n\n  two", [])


@pytest.mark.parametrize(
    ("subject", "in_body", "rule", "title"),
    [
        (f"[GitHub] ben commented on issue #7: {TITLE}", TITLE, "-" * 64, TITLE),
        (f"[GitHub] [tides] ben commented on issue #7: {TITLE}", "", "-" * 64, TITLE),
        ("[GitHub] [tides] ben commented on pull request #7: Undo #3: x", "", "-- ", "Undo #3: x"),
        (f"Re: [PR] {TITLE} [tides]", "", "-- ", TITLE),
        (f"Re: [I] [WIP] {TITLE} (tides)", "", "-- ", f"[WIP] {TITLE}"),
        ("A subject of the project's own", "", "-- ", None),
    ],
)
def test_eras(subject, in_body, rule, title):
    body = relayed(f"ben commented on issue #7: {in_body}".strip(), comment="Fine.", rule=rule)
    event = read(mail(body, subject))
    assert (event.title, event.body) == (title, "Fine.")


@pytest.mark.parametrize(
    "layout",
    [
        " ##########\n File path: {}\n ##########\n {}\n\n Review comment:\n   {}\n\n",
        "##########\nFile path: {}\n##########\n{}\n\nReview comment:\n       {}\n\n",
        "##########\n{}:\n##########\n{}\n\nReview Comment:\n   {}\n\n",
    ],
    ids=["2017", "2020", "2022"],
)
def test_review_comments(layout):
    comments = [ReviewComment("a b.py", HUNK, "Why?"), ReviewComment("c.py", HUNK, "So.")]
    text = "".join(layout.format(c.path, c.hunk, c.body) for c in comments)
    event = read(
        mail(f"ben commented on code in PR #7:\nURL: {HOME}/pull/7\n\n{text}-- \n{FOOTER}")
    )
    assert (event.comments, event.path, event.body) == (comments, "a b.py", "Why?")


@pytest.mark.parametrize(
    "comment", [DIFF.strip(), PUSH.strip(), FOOTER.strip(), "a\n\n---\nb"], ids=range(4)
)
def test_a_comment_may_hold_any_marker(comment):
    assert read(mail(relayed("ben commented on PR #7:", comment=comment))).body == comment


def test_the_diff_of_a_closed_pull_request_is_no_push():
    text = f"This is a PR merged from a forked repository.\n\n{DIFF}\n{'-' * 64}\n{FOOTER}"
    event = read(mail(f"ben closed pull request #7: {TITLE}\nURL: {HOME}/pull/7\n\n{text}"))
    assert (event.type, event.action, event.body) == ("event", "closed", None)


def test_wrapped_lines_are_joined():
    words = " ".join(["tide"] * 40)
    event = read(wrapped(relayed(f"ben commented on issue #7: {words}", comment=words)))
    assert (event.title, event.body, event.url) == (words, words, f"{HOME}/pull/7")


def test_a_snippet_cut_anywhere_contradicts_nothing():
    whole = stripped(relayed(f"ben commented on issue #789: {TITLE}", "pull/789", "It is fine."))
    for length in range(whole.index("URL:") + 4, len(whole)):
        event, _ = read_all(f"{whole[:length]}\n{whole}")
        assert (event.number, event.title) == (789, TITLE)
        assert event.target == PR or (event.target is None and "url" in event.cut)
        assert event.body == "It is fine." or "body" in event.cut


@pytest.mark.parametrize(
    ("comment", "commands"),
    [
        ("@label-bot add [Numpy, Good  first]", [("label-bot", "add", ["Numpy", "Good first"])]),
        ("Thanks. @ci-bot run ci [unix-cpu]", [("ci-bot", "run ci", ["unix-cpu"])]),
        (
            "run ci [all]\n@dependabot rebase",
            [(None, "run ci", ["all"]), ("dependabot", "rebase", [])],
        ),
        ("@LabelBot Add[x]", [("LabelBot", "add", ["x"])]),
        ("> @label-bot add [x]\n@label-bot add [y]", [("label-bot", "add", ["y"])]),
        ("```a```\n@label-bot add [y]", [("label-bot", "add", ["y"])]),
        ("Type `@label-bot add [x]`", []),
        ("```\n@label-bot add [x]\n```", []),
        ("<!-- Label it with\n@label-bot add [x]\n-->", []),
        ("@ben see [this]", []),
        ("@ci-bot see [this](https://example.org)", []),
    ],
)
def test_bot_commands(comment, commands):
    event = read(mail(relayed("ben commented on PR #7:", comment=comment)))
    assert event.bot_commands == [BotCommand(*command) for command in commands]


def test_a_bot_that_explains_its_commands_gives_none():
    body = relayed("ci-bot commented on PR #7:", comment="For all jobs: @ci-bot run ci [all]")
    assert read(mail(body)).bot_commands == []


def test_a_command_in_the_wrapped_tail_of_a_quotation():
    comment = f"> {'word ' * 14}@label-bot add [x]\n\nNo."
    assert (
        read(stripped(wrapped(relayed("ben commented on PR #7:", comment=comment)))).bot_commands
        == []
    )


def legacy(opening, text, subject=f"[GitHub] tides pull request #7: {TITLE}"):
    return read(mail(f"{opening}:\n\n    {HOME}/pull/7\n\n{text}\n\n---\nIf your project", subject))


def test_legacy_opening_lists_commits_that_were_not_pushed():
    proposed = (
        f"You can merge this pull request into a Git repository\n\n----\ncommit {A}\nAuthor: B\n"
    )
    event = legacy(
        "GitHub user ben opened a pull request", f"    {TITLE}\n\n    Why.\n\n{proposed}"
    )
    assert (event.emitter, event.actor, event.action) == ("asf-relay", "ben", "opened")
    assert (event.number, event.title, event.body) == (7, TITLE, "Why.")


def test_legacy_comment_under_a_cut_title():
    event = legacy(
        "Github user ben commented on the issue", "    Fine.", "[GitHub] tides issue #7: Rou..."
    )
    assert (event.action, event.target, event.body) == ("commented", PR, "Fine.")
    assert (event.title, event.cut) == ("Rou", ["title"])


def test_legacy_review():
    text = "    --- Diff: a.py ---\n    @@ -1 +1 @@\n    -x\n    --- End diff --\n    \n    Why?"
    event = legacy("Github user ben commented on a diff in the pull request", text)
    assert (event.action, event.comments) == (
        "reviewed",
        [ReviewComment("a.py", "@@ -1 +1 @@\n-x", "Why?")],
    )


def test_legacy_closing():
    event = legacy("Github user ben closed the pull request at", "")
    assert (event.action, event.title, event.body) == ("closed", TITLE, None)


@pytest.mark.parametrize("space", [" ", "\n"])
def test_pull_request_page(space):
    entries = [
        "ben~commented~Mar 5, 2024\nPlease look.",
        "ben~force-pushed~the~x~branch~3 times, most recently~from~a1a1a1a~to~b2b2b2b~Compare",
        "ada~approved these changes~Mar 6, 2024",
    ]
    page = f"{TITLE} #7\nMerged\nConversation\n" + "\n".join(entries).replace("~", space)
    events = read_all(f"{page}\nSign up for free\nDescription\nIt rounds.")
    assert [(e.actor, e.action, e.day, e.body) for e in events] == [
        (None, "opened", None, "It rounds."),
        ("ben", "commented", "2024-03-05", "Please look."),
        ("ben", "force_pushed", None, None),
        ("ada", "approved", "2024-03-06", None),
        (None, "merged", None, None),
    ]
    assert (events[2].old, events[2].new, events[2].times) == ("a1a1a1a", "b2b2b2b", 3)
    assert {(event.number, event.title) for event in events} == {(7, TITLE)}
