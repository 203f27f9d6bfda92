import csv
import random

import pytest

import commitlens
from fixtures.mailer import mbox
from fixtures.sample import MAIL
from tests.index.mails import commit_text, id_of, intro, mail, summary_text


def pushes(source, **options):
    return commitlens.pushes(mail=source, repo=False, **options)


def test_the_sample_as_text(cli, sample):
    short = {name: id[:7] for name, id in sample.ids.items()}
    assert cli("pushes", "--mail", MAIL, "--forced").out == (
        "2024-05-11 16:20 UTC   mira force-pushed main {rebased} -> {twin}\n"
        "  discard {rebased} Add the keeper's logbook\n"
        "  discard {lost} Add a foghorn\n"
        "      new {twin} Add the keeper's logbook\n"
    ).format(**short)
    assert max(map(len, cli("pushes", "--mail", MAIL).out.splitlines())) <= 80


def test_a_series_is_one_push(cli, sample):
    history = cli("pushes", "--mail", MAIL, "--format", "json").json_lines
    ids, series = sample.ids, history[4]
    assert len(history) == 8
    assert (series["old"], series["new"], series["forced"]) == (ids["feature"], ids["bump"], False)
    assert [row["id"] for row in series["revisions"]] == [ids["fix"][:7], ids["bump"][:7]]
    assert not any("commits" in push for push in history)


@pytest.mark.parametrize(
    ("options", "days"),
    [
        (["--pusher", "NOOR"], [12, 10]),
        (["--branch", "v0.1", "--branch", "refs/tags/v0.2"], [13, 7]),
        (["--since", "2024-05-10", "--until", "2024-05-11"], [11, 10]),
        (["--branch", "main", "--pusher", "mira", "--since", "2024-05-09"], [11, 9]),
        (["--forced", "--pusher", "noor"], []),
    ],
)
def test_filters(cli, options, days):
    result = cli("pushes", "--mail", MAIL, "--format", "json", *options)
    assert (result.code, [int(push["date"][8:10]) for push in result.json_lines]) == (0, days)


def test_mails_that_overtook_each_other_are_put_in_order(save):
    mails = [mail(summary_text(n, [n + 1]), minute, n) for n, minute in enumerate([1, 0, 3, 2])]
    assert [push.old for push in pushes(save(mbox(mails)))] == [id_of(n)[:7] for n in (3, 2, 1, 0)]


def test_pushes_of_one_second_keep_their_order_however_they_come(save):
    mails = [mail(summary_text(1, [2], branch=name), 0, name) for name in "abc"]
    for order in (mails, mails[::-1]):
        assert [push.ref[-1] for push in pushes(save(mbox(order)))] == ["c", "b", "a"]


@pytest.mark.parametrize(
    "text",
    [
        summary_text(1, [2]),
        f"{intro('change')}      at {id_of(1)[:7]}  Change 1\n\nNo new revisions\n",
    ],
    ids=["updated", "created"],
)
def test_a_push_announced_on_two_lists_is_one(save, text):
    assert len(pushes(save(mbox([mail(text, 0, "a"), mail(text, 1, "b")])))) == 1


def test_a_series_without_its_summary_is_one_push(save):
    reply = "In-Reply-To: <lost@example.org>\n"
    (push,) = pushes(save(mbox([mail(commit_text(n), n, n, headers=reply) for n in (1, 2)])))
    assert ([row.id for row in push.revisions], push.old) == ([id_of(1), id_of(2)], None)
    assert push.warnings == ["no mail gives the two ends of this push"]


def test_a_commit_is_not_of_the_push_that_discarded_it_or_brought_it_back(save):
    mails = [
        mail(commit_text(1, pusher="ada"), 0, "a"),
        mail(summary_text(1, [2], discarded=[1], pusher="bo"), 5, "b"),
        mail(summary_text(2, [1], pusher="cy"), 5000, "c"),
    ]
    source = save(mbox(mails))
    assert [push.pusher for push in pushes(source)] == ["cy", "bo", "ada"]
    (commit,) = commitlens.log(mail=source, where=commitlens.Filter(pusher="ada"))
    assert [push.pusher for push in commit.pushes] == ["ada", "cy"]


def test_a_late_mail_belongs_to_the_summary_that_it_answers(save):
    late = mail(commit_text(2), 5000, "b", headers="In-Reply-To: <a@example.org>\n")
    (push,) = pushes(save(mbox([mail(summary_text(1, [2]), 0, "a"), late])))
    assert len(push.revisions) == 1


def test_a_page_that_gives_only_the_day_is_chosen_by_it(cli, save):
    page = save(
        f"[lighthouse] branch main updated\n\n2020-06-30 Thread mira\n\n{summary_text(1, [2])}"
    )
    for command in ("pushes", "log"):
        found = [
            cli(command, "--mail", page, "--since", day, "--format", "json")
            for day in ("2020-06", "2020-07")
        ]
        assert [len(result.json_lines) for result in found] == [1, 0]


def test_repositories_are_named_only_where_there_are_several(cli, save):
    source = save(mbox([mail(summary_text(1, [2], repo=name), 0, name) for name in ("aa", "bb")]))
    assert [line[-5:] for line in cli("pushes", "--mail", source).out.splitlines()[::2]] == [
        "in bb",
        "in aa",
    ]
    assert (
        cli("pushes", "--mail", source, "--project", "aa").out.splitlines()[0][-7:] == id_of(2)[:7]
    )


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_tidepool(shared, seed):
    with (shared / "tidepool/pushes.tsv").open() as table:
        truth = [row for row in csv.DictReader(table, delimiter="\t") if row["mails"] != "0"][::-1]
    files = sorted((shared / "tidepool").glob("*.eml"))
    if seed:
        random.Random(seed).shuffle(files)
    history = pushes(files)
    assert [
        (p.pusher, p.ref, p.old or "0" * 40, p.new or "0" * 40, bool(p.forced)) for p in history
    ] == [
        (row["pusher"], row["ref"], row["old"], row["new"], row["forced"] == "yes") for row in truth
    ]
    forced = pushes(files, forced=True)
    lost = [[row.id for row in push.revisions if row.verb == "discard"] for push in forced]
    assert lost == [["57a8125"], ["c03c101", "cfc5e4e"]]
