import pytest

import commitlens
from fixtures.mailer import mbox
from tests.mail.samples import HOME, PUSH, B, mail, relayed


def event(minute, words, comment="", number=None):
    link = f"pull/7#issuecomment-{number}" if number else "pull/7"
    body = relayed(f"{words} #7:", link, comment)
    return mail(body, "Re: [PR] Round <the> tide [tides]", date=f"6 Mar 2024 08:{minute:02} +0000")


STORY = [
    event(1, "ben opened a new pull request,", "It *rounds*."),
    event(2, "ada commented on PR", "> It rounds.\n\n@label-bot add [Tides, WIP]", 1),
    event(3, "ada commented on PR", "@label-bot remove [wip]", 2),
    event(4, "cleo merged PR"),
]


@pytest.fixture
def story(save):
    """`pr 7` from these mails alone."""
    return lambda *mails: commitlens.pr(7, mail=[save(data) for data in mails], repo=False)


def test_text(cli, save):
    result = cli("pr", "#7", "--mail", save(mbox([mail(PUSH), *reversed(STORY)])))
    assert (
        result.out
        == f"""\
Pull request #7 of tides
Round <the> tide

State     merged
Author    ben
Labels    Tides
People    ben, ada, cleo
Landed    b2b2b2b Round the marée (#7)
Link      {HOME}/pull/7

Timeline
  ben opened  2024-03-06 08:01 UTC
      It *rounds*.
  ada commented  2024-03-06 08:02 UTC
      @label-bot add [Tides, WIP]
  ada commented  2024-03-06 08:03 UTC
      @label-bot remove [wip]
  cleo merged  2024-03-06 08:04 UTC
"""
    )


def test_markdown(cli, save):
    result = cli("pr", "7", "--mail", save(STORY[0]), "--format", "markdown")
    assert (
        result.out
        == f"""\
## [Pull request #7 of tides]({HOME}/pull/7): Round \\<the\\> tide

- **State:** open
- **Author:** ben
- **People:** ben

### Timeline

- `ben` [opened]({HOME}/pull/7), 2024-03-06 08:01 UTC
  > It \\*rounds\\*.
"""
    )


def test_json(cli, save):
    found = cli("pr", "7", "--mail", save(mbox([*STORY, mail(PUSH)])), "--format", "json").json
    assert (found["schema"], found["number"], found["title"]) == (1, 7, "Round <the> tide")
    assert (found["state"], found["labels"], found["commits"]) == ("merged", ["Tides"], [B])
    assert [e["action"] for e in found["events"]] == ["opened", "commented", "commented", "merged"]


def test_a_merge_without_its_commit_says_what_would_tell(cli, save):
    out = cli("pr", "7", "--mail", save(STORY[-1])).out
    assert "Landed    unknown: no commit in the mail names #7; a clone may tell" in out


@pytest.mark.parametrize(
    "message", ["Round (#7)", "Merge pull request #7 from ben/x", "Round\n\nThis closes #7"]
)
@pytest.mark.parametrize("mailed", [True, False])
def test_the_clone_tells_which_commit(repo, save, message, mailed):
    repo.commit("Prepare for #7 (#70)")
    id = repo.commit(message)
    repo.commit('Revert "Round (#7)" (#8)')
    found = commitlens.pr(7, repo=repo, mail=save(STORY[0]) if mailed else None)
    assert (found.commits, found.state, len(found.events)) == ([id], "merged", int(mailed))


def test_a_commit_that_was_pushed_away_has_not_landed(story):
    intro = PUSH.partition("\n\n\n")[0].replace("a commit", "a change")
    rewind = f"{intro}\n\n discard {B[:7]}  Round the marée (#7)\n\nThis update removed existing\n"
    found = story(STORY[0], mail(PUSH), mail(rewind, "x", date="7 Mar 2024 08:00 +0000"))
    assert (found.commits, found.state) == ([], "open")


def test_show_sums_up_the_discussion(cli, save):
    out = cli("show", B[:7], "--mail", save(mbox([*STORY, mail(PUSH)]))).out
    assert "#7 Round <the> tide\n          merged, 2 comments, 0 reviews; ben, ada, cleo" in out


def test_an_event_told_by_two_relays_and_a_page_is_one(story):
    old = "Github user {}:\n\n    {}/pull/7{}\n\n    {}\n\n---\n"
    found = story(
        event(2, "ada commented on PR", "Fine.", 1),
        mail(old.format("ada commented on the issue", HOME, "", "Fine."), "x"),
        relayed("ada commented on PR #7:", "pull/7#issuecomment-1", "Fine.").partition("ne.")[0],
        event(29, "ben closed pull request"),
        mail(old.format("asfgit closed the pull request at", HOME, "", ""), "y"),
        "Round #7\nClosed\nConversation\nada commented Mar 6, 2024\nFine.\n",
    )
    assert [(e.actor, e.action, e.body) for e in found.events] == [
        (None, "opened", None),
        ("ada", "commented", "Fine."),
        ("ben", "closed", None),
    ]


def test_the_same_words_twice_are_two_comments(story):
    old = f"Github user ada commented on the issue:\n\n    {HOME}/pull/7\n\n    retest\n\n---\n"
    times = ("08:00:00", "08:00:09", "11:00:00")  # the first went to two lists
    mails = (mail(old, "x", f"Message-ID: <{t}@x>", date=f"6 Mar 2024 {t} +0000") for t in times)
    assert [event.date.hour for event in story(*mails).events] == [8, 11]


def test_a_pages_undated_events_keep_their_place(story):
    page = (
        "Round #7\nOpen\nConversation\nada commented Mar 6, 2024\nFine.\n"
        "ben closed this\nben reopened this\ncleo commented Mar 8, 2024\nThanks.\n"
    )
    assert [(event.actor, event.action) for event in story(page).events][-4:] == [
        ("ada", "commented"),
        ("ben", "closed"),
        ("ben", "reopened"),
        ("cleo", "commented"),
    ]


@pytest.mark.parametrize(("turns", "state"), [(2, "open"), (3, "closed")])
def test_closed_and_reopened_on_one_day(story, turns, state):
    verbs = ["closed", "reopened", "closed"][:turns]
    mailed = story(*(event(n, f"ben {verb} pull request") for n, verb in enumerate(verbs)))
    page = f"Round #7\n{state.title()}\nConversation\n" + "".join(f"ben {v} this\n" for v in verbs)
    assert ([e.action for e in mailed.events], mailed.state) == (verbs, state)
    assert story(page).state == state


def test_the_wrapped_tail_of_a_quotation_is_not_shown_as_the_comment(cli, save):
    page = relayed("ada commented on PR #7:", comment=f"> {'word ' * 14}\ntail\n\nNo.")
    assert cli("pr", "7", "--mail", save(page)).out.endswith("ada commented\n      No.\n")


def test_two_repositories_need_a_project(cli, save):
    path = save(mbox([STORY[0], STORY[3].replace(b"tides", b"winds")]))
    assert "#7 is in tides and winds" in cli("pr", "7", "--mail", path).err
    assert (
        cli("pr", "7", "--mail", path, "--project", "winds", "--format", "json").json["state"]
        == "merged"
    )


@pytest.mark.parametrize(
    ("number", "error"),
    [
        ("8", "nothing about #8 in the mail"),
        ("0", "'0' is not the number"),
        ("x", "'x' is not the number"),
        ("https://github.com/example/winds/pull/7", "that address is in winds, and this is tides"),
    ],
)
def test_errors(cli, save, number, error):
    result = cli("pr", number, "--mail", save(STORY[0]))
    assert (result.code, result.out, error in result.err) == (2, "", True)


@pytest.mark.parametrize("name", [7, "#7", f"{HOME}/pull/7/files", f"{HOME}/issues/7#top"])
def test_a_number_or_an_address(save, name):
    assert commitlens.pr(name, mail=save(STORY[0]), repo=False).number == 7
