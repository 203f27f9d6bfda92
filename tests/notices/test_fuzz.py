"""Whatever the bytes, reading gives sound notices or `InputError`.

For a long run, add `--hypothesis-profile long`.
"""

import gzip
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from commitlens.errors import InputError
from commitlens.mail.sources import read_file, split_mbox
from commitlens.notices import read_notices
from commitlens.serialize import to_dict
from fixtures.damage import body_of, stripped, wrapped
from fixtures.mailer import mbox
from tests.mail.samples import DIFF, FIXTURES, HOME, STAT, A, mail, relayed
from tests.mail.test_message import FORMS
from tests.mail.test_pages import PAGE, PONY, SINGLE_FILE

REVIEW = "##########\na.py:\n##########\n@@ -1 +1 @@\n-x\n\nReview Comment:\n   @a-bot add [x]\n"
MAILS = [
    *(path.read_bytes() for path in sorted(FIXTURES.rglob("*.eml"))),
    *(data for _, data in split_mbox([(FIXTURES / "lighthouse.mbox").read_bytes()])),
    mail(relayed("ben opened a new issue #7: Tide", "issues/7", "> a\n```\nrun ci [all]")),
    mail(f"ben commented on code in PR #7:\nURL: {HOME}/pull/7#discussion_r1\n\n{REVIEW}"),
    mail(f"Github user ben commented on a diff:\n\n {HOME}/pull/7\n\n--- Diff: a ---\nx\n---\n"),
    f"From {A} Mon Sep 17 00:00:00 2001\n".encode()
    + mail(f"From: A <a@b>\n\nWhy.\n---\n{STAT}\n{DIFF}-- \n2.39.0\n", "[PATCH] Round"),
]
PAGES = [
    PAGE, SINGLE_FILE, DIFF, f"{PONY}\nx\nPosted by ben.\n[a] b\n2024-03-06 Thread c\n1 match\n",
    "T #7\nMerged\nConversation\nben commented Mar 5, 2024\n@a-bot add [x]\nben merged commit a1 "
    "into x\nben force-pushed the x branch from a1a1a1a to b2b2b2b\nDescription\nx",
    *(damage(body_of(data)) for data in MAILS for damage in (str, stripped, wrapped)),
]  # fmt: skip
SEEDS = [*MAILS, *FORMS.values(), *(page.encode() for page in PAGES)]
ODD = [
    "\n",
    "\r",
    "\0",
    " ",
    "\xa0",
    "\u2028",
    "²",
    "٣",
    "9" * 5000,
    "0",
    "=?utf-7?q?+2AA-?=",
    "*=",
    '"',
    "\\",
]
NOISE = st.binary(max_size=4) | st.sampled_from([text.encode() for text in ODD])


@st.composite
def mutants(draw):
    seeds = st.integers(0, len(SEEDS) - 1).map(SEEDS.__getitem__)
    data = draw(seeds)
    for _ in range(draw(st.integers(1, 4))):
        unit = draw(st.sampled_from([rb"[^\n]*\n|[^\n]+", rb"(?s)\w+|."]))
        parts, others = re.findall(unit, data), re.findall(unit, draw(seeds))
        at, start = draw(st.integers(0, len(parts))), draw(st.integers(0, len(others)))
        spliced = b"".join(others[start : start + draw(st.integers(0, 40))])
        lost = draw(st.sampled_from([0, 1, 1, 2, 10, 10_000]))
        data = b"".join([*parts[:at], draw(NOISE | st.just(spliced)), *parts[at + lost :]])
    return data


def ids_in(value):
    if isinstance(value, list):
        for item in value:
            yield from ids_in(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key in ("id", "old", "new", "tagged", "old_blob", "new_blob") and item is not None:
                yield item
            yield from (item or ()) if key == "parents" else ids_in(item)


def assert_sound(data):
    try:
        notices = read_notices(data)
    except InputError as error:
        assert error.message
        return
    records = [to_dict(notice) for notice in notices]
    assert json.loads(json.dumps(records, ensure_ascii=False).encode()) == records
    assert all(re.fullmatch("[0-9a-f]{4,64}", id) for id in ids_in(records))
    assert sorted(notice.when for notice in notices)


@given(mutants() | mutants() | st.binary())
def test_messages(data):
    assert_sound(data)


@given(
    st.lists(mutants(), min_size=1, max_size=2),
    st.sampled_from([bytes, gzip.compress, b"\xff\xfe".__add__, b"\xef\xbb\xbf".__add__]),
    st.integers(0, 10_000),
    NOISE,
)
def test_files(tmp_path, mails, pack, at, noise):
    data = pack(mbox(mails))
    path = tmp_path / "mail"
    path.write_bytes(data[:at] + noise + data[at + len(noise) :])
    raws = list(read_file(path))
    assert raws
    for raw in raws:
        assert bool(raw.data) != bool(raw.problem)
        assert_sound(raw.data)
