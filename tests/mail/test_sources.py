import gzip
import io
import sys
import tracemalloc

import pytest

import commitlens
from commitlens.errors import InputError
from commitlens.mail.sources import list_files, read_file
from fixtures.mailer import mbox
from tests.mail.samples import DIFF, PUSH, mail, plain

MAIL = mail(PUSH)
BOX = mbox([MAIL, mail("Hello\n", "A question")] * 20)
PACKINGS = {
    "gzip": gzip.compress,
    "gzip in two members": lambda data: gzip.compress(data[:99]) + gzip.compress(data[99:]),
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "utf-16le": lambda data: ("\ufeff" + data.decode().replace("\n", "\r\n")).encode("utf-16le"),
    "utf-16be": lambda data: ("\ufeff" + data.decode()).encode("utf-16be"),
    "blank lines first": lambda data: b"\n\r\n" + data,
}


def parsed(*sources):
    return [plain(notice) for notice in commitlens.parse(*sources)]


def with_warnings(*sources):
    warnings = []
    return [n.subject for n in commitlens.parse(*sources, on_warning=warnings.append)], warnings


@pytest.fixture
def small_limit(monkeypatch):
    for module in ("sources",):
        monkeypatch.setattr(f"commitlens.mail.{module}.MAX_MESSAGE", 1 << 20)


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("data", [MAIL, BOX, PUSH.encode(), DIFF.encode()], ids=range(4))
def test_every_packing_reads_as_the_clean_file(save, data, packing):
    assert parsed(save(PACKINGS[packing](data))) == parsed(save(data))


@pytest.mark.parametrize("data", [MAIL, BOX, gzip.compress(BOX)], ids=range(3))
def test_standard_input(save, monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert parsed("-") == parsed(save(data))


def test_closed_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="standard input: it is empty"):
        parsed("-")


def test_maildir(save, tmp_path):
    for name in ("cur/1:2,S", "new/2", "tmp/3", ".Sent/cur/4", ".Sent/new/5", "dovecot-uidlist"):
        save(mail("Hello\n", name), f"box/{name}")
    subjects = [".Sent/cur/4", ".Sent/new/5", "cur/1:2,S", "new/2"]
    assert with_warnings(tmp_path / "box") == (subjects, [])


def test_a_folder_in_natural_order_without_hidden_files_or_loops(save, tmp_path):
    paths = [save(MAIL, f"box/{name}") for name in ("2.eml", "10.eml", "tmp/1.eml", ".git/x")]
    (tmp_path / "box" / "loop").symlink_to(tmp_path / "box")
    assert list_files(tmp_path / "box") == paths[:3]


@pytest.mark.parametrize("text", [mail(PUSH), DIFF.encode()], ids=["mail", "diff"])
def test_a_nul_in_a_diff(save, text):
    (notice,) = parsed(save(text.replace(b"houle", b"\0")))
    assert notice["patches"][0].endswith('"\0"\n')


def test_resuming_at_an_offset(save):
    raws = list(read_file(save(BOX, "box")))
    assert list(read_file(save(BOX, "box"), raws[7].offset, before=7)) == raws[7:]


def test_a_cut_gzip_file_gives_every_message_before_the_cut(save):
    packed = gzip.compress(mbox([mail("Hello\n", str(n)) for n in range(5)]), compresslevel=0)
    path = save(packed[:-20])
    assert with_warnings(path) == (
        ["0", "1", "2", "3"],
        [f"skipped {path}: its gzip data is damaged or cut short"],
    )


def test_a_message_past_the_limit_costs_no_other(save, small_limit):
    path = save(mbox([mail("", "one"), mail("x" * (3 << 20), "large"), mail("", "three")]))
    warning = f"skipped {path}, message 2: it is larger than the limit of 64 MiB"
    assert with_warnings(path) == (["one", "three"], [warning])


@pytest.mark.parametrize("start", [MAIL, mbox([MAIL])], ids=["mail", "mbox"])
def test_a_gzip_bomb_is_never_held(save, small_limit, start):
    path = save(gzip.compress(start) + gzip.compress(b"x" * (1 << 20)) * 50)
    tracemalloc.start()
    problems = [raw.problem for raw in read_file(path)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert problems == ["it is larger than the limit of 64 MiB"]
    assert peak < 10 << 20
