"""What became of mailed patches."""

import re
from datetime import timedelta

import pytest

import commitlens
from commitlens.audit.patches import add_state
from commitlens.project.project import Project
from fixtures.mailer import mbox

WREN = "Wren Example <wren@example.org>"
START = "def high_water(port):\n    return TABLES[port].highest()\n"
MOON = "def moon_phase(day):\n    cycle = day % LUNAR_MONTH\n    return cycle / LUNAR_MONTH\n"
SURGE = "def storm_surge(pressure):\n    return (NORMAL_PRESSURE - pressure) / 100\n"


class List:
    """A mailing list, and the clone that its patches are for."""

    def __init__(self, repo, save):
        self.repo, self.save, self.sent = repo, save, []
        repo.commit("Start", {"src/tide.py": START})

    def send(self, name, *changes, version=1):
        """Mail a series of (subject, files). Its Message-IDs are `name` with 1, 2 and so on."""
        repo, mails = self.repo, []
        repo.git("switch", "-qC", "topic", "main")
        for subject, files in changes:
            repo.commit(subject, files, WREN)
        options = [f"-v{version}"] * (version > 1)
        text = repo.git("format-patch", "--stdout", *options, "main") + "\n"
        repo.git("switch", "-q", "main")
        for number, mail in enumerate(re.split(r"(?m)^From \w{40} Mon .*\n", text)[1:], 1):
            reply = f"In-Reply-To: <{name}1@example.org>\n" * (number > 1)
            mails.append(f"Message-ID: <{name}{number}@example.org>\n{reply}{mail}".encode())
        self.sent += mails
        return mails

    def apply(self, mail):
        self.repo.now += timedelta(hours=1)
        self.repo.git("am", input=mail)
        return self.repo.id()

    @property
    def mail(self):
        return self.save(mbox(self.sent))

    def states(self, repo=None, **options):
        repo = self.repo if repo is None else repo
        return {
            patch.message_id[1:].partition("@")[0]: (
                patch.state,
                *((later.relation, later.id, later.changed) for later in patch.later),
            )
            for patch in commitlens.log(patches=True, repo=repo, mail=self.mail, **options)
        }


@pytest.fixture
def inbox(repo, save):
    return List(repo, save)


def superseded(name):
    return "superseded", ("superseded", f"<{name}@example.org>", None)


def test_a_series_of_which_one_patch_landed(inbox, cli):
    first, _ = inbox.send("a", ("Add the moon", {"moon.py": MOON}), ("Add surge", {"s.py": SURGE}))
    id = inbox.apply(first)
    inbox.repo.git("tag", "v1.0.0")
    # The author's own branch has both, which lands neither.
    assert inbox.states() == {"a1": ("landed", ("landed", id, False)), "a2": ("pending",)}
    assert inbox.states(pending=True) == {"a2": ("pending",)}
    assert inbox.states(where=commitlens.Filter(branches=["topic"]))["a2"][0] == "landed"
    assert cli("log", "--patches", "--repo", inbox.repo, "--mail", inbox.mail).out.split("\n") == [
        "2024-05-06 Wren Example",
        "  landed     1/2 Add the moon",
        f"             landed as {id[:7]} on main, first in v1.0.0",
        "  pending    2/2 Add surge",
        "             <a2@example.org>",
        "",
    ]


@pytest.mark.parametrize(
    ("subject", "text", "author", "changed"),
    [
        ("moon: Tell its phase", MOON, "Mira Example <mira@example.org>", False),
        ("Add the moon", MOON + "CYCLES = 13\n", WREN, True),
        ("Add the moon", MOON.replace("moon_phase", "phase"), WREN, True),
        ("moon: Tell its phase", MOON.replace("(day)", "(day: int)") + SURGE, WREN, None),
        ("Add the moon", SURGE, WREN, None),
    ],
)
def test_only_lines_prove_a_landing(inbox, subject, text, author, changed):
    inbox.send("a", ("Add the moon", {"moon.py": MOON}))
    id = inbox.repo.commit(subject, {"moon.py": text}, author)
    landed = ("landed", ("landed", id, changed))
    assert inbox.states() == {"a1": ("pending",) if changed is None else landed}


def test_another_cure_for_the_same_lines_is_not_the_patch(inbox):
    inbox.send("a", ("Mend the tide", {"src/tide.py": "A = 1\n"}))
    inbox.repo.commit("Mend the tide", {"src/tide.py": "B = 2\n"})
    assert inbox.states() == {"a1": ("pending",)}


def test_versions(inbox):
    inbox.send("a", ("Add the moon", {"moon.py": MOON}), ("Add surge", {"s.py": SURGE}))
    better = {"moon.py": MOON + "CYCLES = 13\n"}
    inbox.send("b", ("Add the moon", better), ("Add a chart", {"c.py": "X = 1\n"}), version=2)
    (last,) = inbox.send("c", ("moon: Tell its phase", better), version=3)
    id = inbox.apply(last)
    assert inbox.states() == {
        "c1": ("landed", ("landed", id, False)),
        "b1": (*superseded("c1"), ("landed", id, False)),
        "b2": ("pending",),
        "a1": superseded("b1"),
        "a2": superseded("b1"),
    }


def test_a_new_version_of_what_has_landed_is_pending_and_a_resend_is_not(inbox):
    (first,) = inbox.send("a", ("Add the moon", {"moon.py": MOON}))
    start, id = inbox.repo.id(), inbox.apply(first)
    inbox.repo.git("reset", "-q", "--hard", start)
    inbox.repo.now += timedelta(days=5)
    inbox.send("b", ("Add the moon", {"moon.py": MOON}), version=2)
    inbox.send("c", ("Add the moon", {"moon.py": MOON + "CYCLES = 13\n"}), version=3)
    inbox.repo.git("reset", "-q", "--hard", id)
    landed = ("landed", ("landed", id, False))
    assert inbox.states() == {"a1": landed, "b1": landed, "c1": ("pending",)}


def test_a_patch_in_hand_is_followed_past_its_landing(inbox, save):
    (mail,) = inbox.send("a", ("Add the moon", {"moon.py": MOON}))
    id = inbox.apply(mail)
    inbox.repo.git("revert", "--no-edit", id)
    (notice,) = commitlens.parse(save(mail))
    for archive in (None, inbox.mail):
        with Project(repo=inbox.repo, mail=archive) as project:
            add_state(project, notice, patch := notice.commits[0])
        assert (patch.state, patch.message_id) == ("landed", "<a1@example.org>")
        assert [(e.relation, e.id) for e in patch.later] == [
            ("landed", id),
            ("reverted", inbox.repo.id()),
        ]


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ("--depth=1", "--unshallow"),
        ("--filter=blob:none", "--refetch"),
        ("--filter=tree:0", "--refetch"),
        (None, "no clone"),
    ],
)
def test_where_it_cannot_look_the_state_is_unknown(inbox, tmp_path, option, reason):
    inbox.send("a", ("Add the moon", {"moon.py": MOON}))
    inbox.repo.commit("Add the moon", {"moon.py": MOON + "CYCLES = 13\n"}, WREN)
    inbox.repo.commit("Go on", {"src/tide.py": START + SURGE})
    clone = inbox.repo.clone(tmp_path / "thin", "-n", option) if option else False
    warnings = []
    assert inbox.states(clone, pending=True, on_warning=warnings.append) == {"a1": (None,)}
    assert [reason in w for w in warnings if "whether 1 patch landed" in w] == [True]


def test_a_patch_for_another_repository_is_not_pending_here(inbox):
    inbox.send("a", ("Add surge", {"src/tide.py": START + SURGE}))
    inbox.sent = [mail.replace(b"src/", b"net/") for mail in inbox.sent]
    assert (inbox.states(), inbox.states(pending=True)) == ({"a1": (None,)}, {})


def bot_mail(answered, *rows):
    summary = "".join(f"  - {title}\n    https://git.example.org/c/{id}\n" for title, id in rows)
    return (
        f"From: bot@example.org\nSubject: Re: [PATCH]\nIn-Reply-To: <{answered}@example.org>\n\n"
        "Hello:\n\nThis series was applied to harbour/tides.git (next)\n"
        "by Mira Example <mira@example.org>:\n\n> Why.\n\n"
        f"Here is the summary with links:\n{summary}  - Other\n    (no matching commit)\n"
    ).encode()


def test_the_patchwork_bot_tells_what_a_patch_became(inbox):
    inbox.send("a", ("Add the moon", {"moon.py": MOON}), ("Add surge", {"s.py": SURGE}))
    inbox.send("b", ("Add the moon", {"moon.py": MOON + "CYCLES = 13\n"}), version=2)
    id, elsewhere = inbox.repo.commit("Rewritten", {"moon.py": "PHASES = 8\n"}), "d4" * 6
    inbox.sent.append(bot_mail("a1", ("[1/2] Add the moon", id[:12]), ("Add surge", elsewhere)))
    assert inbox.states(fate=True) == {
        "a1": ("landed", ("landed", id, True)),
        "a2": ("landed", ("landed", elsewhere, None)),
        "b1": ("pending",),
    }
    assert inbox.states(False)["a1"] == ("landed", ("landed", id[:12], None))
    assert inbox.states(where=commitlens.Filter(branches=["main"]))["a2"] == ("pending",)
    (push,) = commitlens.pushes(mail=inbox.mail, repo=False)
    assert (push.pusher, push.repo, push.ref) == ("Mira Example", "tides", "refs/heads/next")


def test_a_subject_alone_supersedes_nothing(inbox):
    inbox.send("a", ("Mend a typo", {"moon.py": MOON}))
    inbox.send("b", ("Mend a typo", {"moon.py": SURGE}))
    inbox.send("c", ("Mend a typo", {"moon.py": SURGE + "X = 1\n"}), version=2)
    assert inbox.states() == {"a1": ("pending",), "b1": superseded("c1"), "c1": ("pending",)}
