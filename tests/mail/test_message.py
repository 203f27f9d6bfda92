import base64
import quopri
from datetime import datetime
from email.message import EmailMessage
from html import escape

import pytest

from commitlens.errors import InputError
from commitlens.mail.message import decode_mail, parse_date
from tests.mail.samples import PUSH, SUBJECT, mail, plain, read

TEXT = PUSH.encode()
CRLF = TEXT.replace(b"\n", b"\r\n")
UNSUBSCRIBE = f"\n{'-' * 69}\nTo unsubscribe, e-mail: leave@example.org\n".encode()
QP, BASE64 = (f"Content-Transfer-Encoding: {name}" for name in ("Quoted-Printable", "base64"))
FLOWED = "Content-Type: text/plain; format=flowed"


def multipart(html=False, attachment=False, cte="8bit"):
    message = EmailMessage()
    message.set_content(PUSH, cte=cte)
    if html:
        message.add_alternative("<p>Something else</p>", subtype="html")
    if attachment:
        message.add_attachment(b"\0\1", "image", "png", filename="logo.png")
    head, _, body = message.as_bytes().partition(b"\n\n")
    return mail(body, SUBJECT, head.decode())


def flowed(text, joint):
    stuffed = "\n".join(" " * line.startswith(" ") + line for line in text.split("\n"))
    return stuffed.replace("gauge and ", f"gauge and{joint}\n")


FORMS = {
    "crlf": mail(PUSH).replace(b"\n", b"\r\n"),
    "8bit": mail(PUSH, SUBJECT, "Content-Transfer-Encoding: 8bit"),
    "quoted-printable": mail(quopri.encodestring(TEXT), SUBJECT, QP),
    "quoted-printable crlf": mail(quopri.encodestring(TEXT), SUBJECT, QP).replace(b"\n", b"\r\n"),
    "base64": mail(base64.encodebytes(TEXT), SUBJECT, BASE64),
    "base64 of crlf": mail(base64.encodebytes(CRLF), SUBJECT, BASE64),
    "base64 and a list's footer": mail(base64.encodebytes(TEXT) + UNSUBSCRIBE, SUBJECT, BASE64),
    "base64 with padded lines": mail(
        b"\n" + base64.encodebytes(TEXT).replace(b"\n", b" \n"), SUBJECT, BASE64
    ),
    "a list's footer": mail(TEXT + UNSUBSCRIBE),
    "latin-1": mail(PUSH.encode("latin-1"), SUBJECT, "Content-Type: text/plain; charset=latin1"),
    "called ascii": mail(PUSH, SUBJECT, "Content-Type: text/plain; charset=us-ascii"),
    "unknown charset": mail(PUSH, SUBJECT, "Content-Type: text/plain; charset=x-none"),
    "flowed": mail(flowed(PUSH, " "), SUBJECT, FLOWED),
    "flowed delsp": mail(flowed(PUSH, "  "), SUBJECT, f"{FLOWED}; DelSp=Yes"),
    "html": mail(f"<pre>\n{escape(PUSH)}</pre>", SUBJECT, "Content-Type: text/html"),
    "alternative": multipart(html=True),
    "mixed": multipart(attachment=True, cte="base64"),
    "mixed crlf": multipart(html=True, attachment=True).replace(b"\n", b"\r\n"),
    "nested": multipart(html=True, attachment=True, cte="quoted-printable"),
    "no boundary": mail(PUSH, SUBJECT, "Content-Type: multipart/mixed"),
    "folded subject": mail(PUSH, SUBJECT.replace(" the ", "\n\tthe ")),
    "encoded subject": mail(PUSH, SUBJECT.replace("marée", "=?utf-8?q?ma?=\n =?l1?b?cull?=")),
    "no blank line": mail(PUSH).replace(b"\n\n", b"\n", 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_mail(form):
    assert plain(read(FORMS[form])) == plain(read(mail(PUSH)))


@pytest.mark.parametrize("character", "\r\f\x1c\x85\u2028")
@pytest.mark.parametrize("headers", [(), ("Content-Type: multipart/mixed",)])
def test_only_lf_ends_a_line(character, headers):
    assert decode_mail(mail(f"a{character}b\nc\r\n", "x", *headers)).body == f"a{character}b\nc\r\n"


def test_bytes_outside_the_charset_are_reported():
    notice = read(mail(PUSH.encode("latin-1")))
    assert notice.commits[0].author.name == "Zo\ufffd Marsh"
    assert notice.warnings == ["some bytes are not UTF-8 and read as \ufffd"]


def test_damaged_base64():
    with pytest.raises(InputError, match="base64 text is damaged"):
        decode_mail(mail("QUJDR", "x", BASE64))


@pytest.mark.parametrize(
    "word", [r"=?unicode_escape?q?\ud800?=", "=?utf-7?q?+2AA-?=", "=?\0?q?a?=", "=?idna?q?=ff?="]
)
def test_an_undecodable_word_leaves_the_rest_of_the_subject(word):
    assert decode_mail(mail("", f"{word} tide")).subject.encode().endswith(b" tide")


@pytest.mark.parametrize(
    "parameter", ["charset*=\0''a", "charset*=idna''%ff", "charset*0=a; charset*=b", "a*1*=; a*="]
)
@pytest.mark.parametrize("kind", ["text/plain", "multipart/mixed"])
def test_a_broken_parameter_leaves_the_text(kind, parameter):
    assert decode_mail(mail("tide\n", "x", f"Content-Type: {kind}; {parameter}")).body == "tide\n"


def nested(depth, kind):
    if kind == "multipart":
        layers = [f"Content-Type: multipart/mixed; boundary=b{n}\n\n--b{n}\n" for n in range(depth)]
    else:
        layers = ["Content-Type: message/rfc822\n\n"] * depth
    return f"From: cleo@example.org\n{''.join(layers)}\ntide\n".encode()


@pytest.mark.parametrize("kind", ["multipart", "message"])
def test_nesting_limit(kind):
    assert decode_mail(nested(32, kind)).body.strip() == "tide"
    for depth in (33, 5000):
        with pytest.raises(InputError, match="nest more than 32 deep"):
            decode_mail(nested(depth, kind))


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("Received: from a by b;\n 1 Nov 2017 10:00:00 +0100", "2017-11-01T10:00:00+01:00"),
        ("From a@b Wed Nov  1 10:00:00 2017", "2017-11-01T10:00:00+00:00"),
        ("From 1@xxx Wed Nov 01 10:00:00 +0200 2017", "2017-11-01T10:00:00+02:00"),
        ("From mboxrd@z Thu Jan  1 00:00:00 1970", None),
        ("From a1 Mon Sep 17 00:00:00 2001", None),
    ],
)
def test_date_of_a_mail_without_one(head, expected):
    date = decode_mail(f"{head}\nSubject: x\n\n".encode()).date
    assert (date and date.isoformat()) == expected


def test_an_unreadable_date_is_reported():
    message = decode_mail(mail("", date="soon"))
    assert (message.date, message.warnings) == (None, ["the Date header cannot be read"])


@pytest.mark.parametrize(
    "text",
    [
        "Tue, 5 Mar 2024 10:15:00 +0100",
        "Tue, 05 Mar 2024 10:15:00 +01:00",
        "Tue Mar 5 10:15:00 2024 +0100",
        "2024-03-05 10:15:00 +0100",
        "2024-03-05T10:15:00+01:00",
    ],
)
def test_date_formats(text):
    assert parse_date(text).isoformat() == "2024-03-05T10:15:00+01:00"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "31 Feb 2024 10:00 +0000",
        "5 Mar 2024 10:15 +9999",
        "0001-01-01T00:00+01:00",
        "9999-12-31T23:59-01:00",
    ],
)
def test_impossible_dates(text):
    assert parse_date(text) is None


def test_a_time_without_a_zone_is_utc():
    assert parse_date("2024-03-05 10:15") == datetime.fromisoformat("2024-03-05T10:15Z")
