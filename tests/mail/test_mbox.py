import pytest
from hypothesis import given
from hypothesis import strategies as st

import commitlens
from commitlens.mail.sources import split_mbox
from fixtures.mailer import mbox
from tests.mail.samples import PUSH, SUBJECT, counts, mail, plain, read

SEPARATOR = b"From cleo@example.org Wed Mar  6 08:30:00 2024\n"


def bodies(data, size=1 << 20):
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    return [message.partition(b"\n\n")[2] for _, message in split_mbox(chunks)]


@pytest.mark.parametrize(
    "line",
    [
        b"From here on, all is well.\n",
        b"From 10:30 on 1 May 2024 it rose.\nThat is all.\n",
        b"From Ada\nNote: one\n",
    ],
)
def test_an_unescaped_from_line_splits_nothing(line):
    body = b"Hello\n\n" + line + b"\n"
    assert bodies((SEPARATOR + mail(body)) * 2) == [body, body]


def test_one_escape_is_removed():
    data = SEPARATOR + mail(">From a\n>>From b\n> From c\n")
    assert bodies(data) == [b"From a\n>From b\n> From c\n"]


@given(
    st.lists(
        st.lists(st.sampled_from([SEPARATOR, b"A: b\n", b"\n", b">From a\n", b"x" * 900 + b"\n"]))
    ),
    st.integers(50, 5000),
)
def test_any_messages_come_back_whatever_the_chunks(messages, size):
    texts = [b"".join(lines) for lines in messages]
    assert bodies(mbox([mail(text) for text in texts]), size) == [text + b"\n" for text in texts]


def test_offsets():
    one = SEPARATOR + mail(PUSH)
    assert [offset for offset, _ in split_mbox([one * 3])] == [0, len(one), 2 * len(one)]


@pytest.mark.parametrize(
    ("separator", "line_end"),
    [
        pytest.param(b"From zo\xe9@example.org Wed Mar  6 08:30:00 2024\n", b"\n", id="not ascii"),
        pytest.param(
            b"From - Wed Mar 06 08:30:00 2024\nX-Mozilla-Status: 0001\n", b"\r\n", id="thunderbird"
        ),
        pytest.param(
            b"From 17@xxx Wed Mar 06 08:30:00 +0000 2024\nX-GM-THRID: 17\n", b"\r\n", id="takeout"
        ),
        pytest.param(b"From mboxrd@z Thu Jan  1 00:00:00 1970\n", b"\n", id="public-inbox"),
        pytest.param(b"From MAILER-DAEMON\n", b"\n", id="no time"),
        pytest.param(b"From \n", b"\n", id="nothing"),
        pytest.param(SEPARATOR, b"\r", id="classic mac"),
    ],
)
def test_separators(save, separator, line_end):
    data = (separator + mail(PUSH) + b"\n").replace(b"\n", line_end) * 3
    assert [plain(n) | {"warnings": []} for n in commitlens.parse(save(data))] == [
        plain(*commitlens.parse(save(mail(PUSH))))
    ] * 3


def test_pipermail(save):
    text = mail(PUSH).decode().replace("@example", " at example").encode("ascii", "replace")
    scrubbed = b"-------------- next part --------------\nAn HTML attachment was scrubbed...\n\n"
    data = (b"From cleo at example.org  Wed Mar  6 08:30:00 2024\n" + text + scrubbed) * 2
    found = [commit for notice in commitlens.parse(save(data)) for commit in notice.commits]
    assert [(c.author.email, counts(c), c.warnings) for c in found] == [
        ("zoe@example.org", [("tide.py", 1, 1)], [])
    ] * 2


def test_hyperkitty(save):
    body = f'--==1==\nContent-Type: text/plain; charset="utf-8"\n\n{PUSH}\n--==1==--\n\n'
    one = SEPARATOR + mail(body, SUBJECT, 'Content-Type: multipart/mixed; boundary="==1=="')
    found = [notice.commits[0].files[0].patch for notice in commitlens.parse(save(one * 2))]
    assert found == [read(mail(PUSH)).commits[0].files[0].patch] * 2
