import pytest

import commitlens
from commitlens.errors import InputError
from fixtures.mailer import mbox
from tests.mail.samples import FIXTURES, PUSH, B, mail, relayed

COMMENT = mail(relayed("ben commented on PR #7:", comment="Fine."), "Re: [PR] Round [tides]")


def test_json_has_a_line_for_each_message(cli, save):
    path = save(mbox([mail(PUSH), COMMENT, mail("Hello\n", "A question")]))
    result = cli("parse", path, "--format", "json")
    push, event, other = result.json_lines
    assert (result.code, result.err) == (0, "")
    assert [(n["schema"], n["type"]) for n in result.json_lines] == [
        (1, "push"),
        (1, "event"),
        (1, "other"),
    ]
    (commit,) = push["commits"]
    assert (commit["id"], commit["pull_request"], commit["diff"]) == (B, 7, "intact")
    assert [(f["role"], f["language"]) for f in commit["files"]] == [("source", "Python")]
    assert commit["pushes"] == [
        {
            "pusher": "cleo",
            "repo": "tides",
            "ref": "refs/heads/main",
            "date": "2024-03-06T08:30:00+00:00",
        }
    ]
    assert (event["actor"], event["number"], event["title"]) == ("ben", 7, "Round")
    assert other["source"] == f"{path}, message 3"


def test_text_keeps_control_characters_from_the_terminal(cli, save):
    out = cli("parse", save(mail(PUSH.replace("Round", "\x1b[2JRound")))).out
    assert "cleo pushed to main" in out
    assert "\\x1b[2JRound" in out and "\x1b" not in out


def test_pins_come_from_the_mail_alone(sample):
    commits = {c.id: c for n in commitlens.parse(FIXTURES / "lighthouse.mbox") for c in n.commits}
    (pin,) = commits[sample.ids["bump"]].submodules
    assert (pin.old, pin.new, pin.change) == (
        sample.lens.id("v1.0"),
        sample.lens.id("v1.1"),
        "unknown",
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b" \n\n", "it is empty"),
        (b"\x89PNG\r\n\0\0", "it is a binary file, not mail"),
        (b"Dear diary\n", "there is no commit notification, patch or mail in it"),
        (b"\x1f\x8b\x08", "its gzip data is damaged or cut short"),
        (b"\x1f\x8bnot gzip at all", "its gzip data is damaged or cut short"),
    ],
)
def test_bad_input_alone_is_an_error_and_among_mail_a_warning(cli, save, content, cause):
    path = save(content)
    alone, among = cli("parse", path), cli("parse", path, save(COMMENT), "--format", "json")
    assert (alone.code, alone.out, alone.err.split("\n")[0]) == (2, "", f"error: {path}: {cause}")
    assert (among.code, among.json["number"]) == (0, 7)
    assert among.err == f"warning: skipped {path}: {cause}\n"


def test_a_missing_source_and_an_empty_folder(tmp_path):
    with pytest.raises(InputError, match="no such file or folder"):
        list(commitlens.parse(tmp_path / "absent"))
    with pytest.raises(InputError, match="there is no mail in"):
        list(commitlens.parse(tmp_path / "home"))
