import pytest

from apple_mail_bridge.message.addresses import Address, parse_address
from apple_mail_bridge.message.headers import Headers
from apple_mail_bridge.message.visible import clean


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b"=?UTF-8?B?7ZqM7J2Y66Gd?=", "회의록"),
        (b"=?utf-8?Q?caf=C3?=\n =?utf-8?Q?=A9?= au lait", "café au lait"),
        (b"=?utf-8?B?Y2Fmw6k?=", "café"),
        (b"=?iso-2022-jp?B?GyRCMnEbKEI=?= =?iso-2022-jp?B?GyRCNUQbKEI=?=", "会議"),
        ("Grüße =?utf-8?q?a=0D=0Ab?=".encode(), "Grüße a b"),
        (b"Gr\xfc\xdfe aus M\xfcnchen", "Grüße aus München"),
    ],
)
def test_subjects_are_decoded(raw, text):
    assert Headers(b"SUBJECT: " + raw + b"\n").text("Subject") == text


@pytest.mark.parametrize("raw", [b"\xff\xfe", b"a \xff\xfe b", b"=?utf-7?q?+2AA-?=", b"=?x?b?!?="])
def test_broken_subjects_still_encode(raw):
    Headers(b"Subject: " + raw).text("subject").encode()


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("a@x.example b@x.example", ["a@x.example", "b@x.example"]),
        ("Ana Ruiz a@x.example", ["Ana Ruiz <a@x.example>"]),
        ("Ruiz, Ana <a@x.example>", ['"Ruiz, Ana" <a@x.example>']),
        ("a@x.example, ceo@bank <b@x.example>", ["a@x.example", '"ceo@bank" <b@x.example>']),
        ("=?utf-8?q?c=40d=2C?= <a@x.example>", ['"c@d," <a@x.example>']),
        ("Team: a@x.example, Bo <b@x.example>;", ["a@x.example", "Bo <b@x.example>"]),
        ("undisclosed-recipients:;", []),
    ],
)
def test_address_lists(value, expected):
    assert list(map(str, Headers(f"To: {value}\n".encode()).addresses("to"))) == expected


def test_a_name_cannot_pose_as_the_address():
    sender = parse_address("Boss <boss@x.example> <thief@y.example>")
    assert sender == Address("Boss <boss@x.example>", "thief@y.example")
    assert parse_address(str(sender)) == sender


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("Wed, 4 Mar 2026 10:00:00 +0100 (CET)", "2026-03-04T10:00:00+01:00"),
        ("4 Mar 26 10:00 -0000", "2026-03-04T10:00:00+00:00"),
        ("jue ago 30 13:55:12 2007", None),
        ("31 Feb 2026 10:00:00 +0000", None),
        ("", None),
    ],
)
def test_dates_are_never_made_up(value, expected):
    headers = Headers(f"Date: {value}\nSubject: oferta\n".encode())
    assert (headers.date and headers.date.isoformat()) == expected
    assert headers.text("subject") == "oferta"


def test_identifiers_and_kinds():
    headers = Headers(
        b"Message-ID:\r\n <m@x>\r\nReferences: <a@x>\r\n\t<b@x>\r\nIn-Reply-To: <b@x>\r\n"
        b"List-Id: News <news.x.example>\r\nAuto-Submitted: no\r\n"
    )
    assert (headers.message_id, headers.references) == ("m@x", ["a@x", "b@x"])
    assert (headers.list_id, headers.is_bulk, headers.is_auto_reply) == (
        "news.x.example",
        True,
        False,
    )
    assert Headers(b"Auto-Submitted: auto-replied\n").is_auto_reply


def test_invisible_characters_go_and_needed_joiners_stay():
    assert clean("a\x1b[31mb\0\ud800\u202e\U000e0041\u200b\u200d\u2028c") == "ab\nc"
    needed = "می\u200cخواهم 👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3"
    assert clean(needed) == needed
