"""Seeded mutations of mail and queries, for tests that look for crashes."""

from apple_mail_bridge.simulator.compose import compose
from tests.support import at

QUERY_PIECES = [
    *"""OR AND NOT - ( ) { } " * | from: to: subject: body: filename: is: has: flag: in: account:
    after: before: newer_than: older_than: larger: smaller: list: category: rfc822msgid: unread
    attachment red inbox anywhere me invoice inv* a-b* 2026 0001 9999 00010101 9999-12-31 1/2/2026
    2026-03-04T15:30 0001-01-01T00:00+23:59 99999y 99999m 7d 999999999999g ٢٠٢٦ ² ſ ß İ ﷺ ǆ 请求书
    счёт ™ 🙂 \\ ' % . : @ < > \x00 \x1b[2J \u200b \u0301 \u202e""".split(),  # noqa: SIM905
    *[" "] * 20,
]
HTML_PIECES = [
    *"""<div </div> <p> <br> <pre> <li> <ol <table> <tr> <td <blockquote> <font <img <a </a> <svg>
    <style> </style> <template> <select> <details> <!-- --> <![CDATA[ > " ' ; : { } ( ) , * . # /*
    @media hidden style=" href=" alt=" class=" color= bgcolor= size= start= width= color: opacity:
    background: font-size: font: display: height: margin-left: rgb( rgba( hsl( calc( var( --x: none
    !important 0 -1 1e999 nan inf 99999999999999999999 ² ٣ % px em #fff http:// mailto: [ @ xn-- \\
    &#0; &#xd800; &#x110000; words""".split(),  # noqa: SIM905
    *[" "] * 10,
]
MAIL_PIECES = [
    *rb"""-- --b --b-- Content-Type: Content-Transfer-Encoding: Content-Disposition: To: From: Date:
    References: X-Apple-Content-Length: multipart/mixed multipart/digest message/rfc822 text/html
    ;boundary=b ;charset= ;name*= ;name*0*= ;format=flowed utf-7 utf-16 utf-32 hz iso-2022-jp base64
    quoted-printable x-uuencode =?utf-7?q?+2AA-?= =?utf-16?b? ?= = '' %ff +2AA- < > ( ) " , ; : @ \
    99999999999999999999 <?xml <plist""".split(),
    *(
        b"\n",
        b"\n\n",
        b"\r",
        b"\n ",
        b"\n> ",
        b" ",
        b"\x00",
        b"\xff\xfe",
        b"\x1b$B",
        b"\xed\xa0\x80",
    ),
]
_REPLY = "Yes.\n\nOn 4 Mar 2026, at 10:00, Ana <a@b.example> wrote:\n> An invoice is due.\n-- \nBo"
_PAGE = '<style>.a{color:#fff}</style><p class="a">An <a href="http://b.example">invoice</a>'
_SAMPLES = [
    compose(date=at(0), message_id=f"{number}@b.example", reply_to_ids=["0@b.example"], **details)
    for number, details in enumerate(
        [
            {"body": _REPLY, "cc": ["Zoë <z@b.example>", "Ruiz, Ana <a@b.example>"]},
            {"body": "An invoice is due.", "html": _PAGE, "subject": "Счёт"},
            {"attachments": [("é.txt", "text/plain", b"x"), ("", "message/rfc822", b"To: a\n\nb")]},
        ]
    )
]


def jumble(chance, pieces, most=12):
    return "".join(chance.choices(pieces, k=chance.randint(1, most)))


def damaged_mail(chance):
    if chance.random() < 0.3:
        return b"Content-Type: text/html\n\n" + jumble(chance, HTML_PIECES, 60).encode()
    raw = bytearray(chance.choice(_SAMPLES))
    for _ in range(chance.randint(1, 8)):
        start = chance.randrange(len(raw) + 1)
        if chance.random() < 0.5:  # Where a value begins, damage reaches further in.
            start = raw.find(chance.choice(b":=\n"), start) + 1
        pieces = b"".join(chance.choices(MAIL_PIECES, k=chance.randint(0, 4)))
        raw[start : start + chance.choice((0, 0, 1, 8, 60))] = pieces or chance.randbytes(2)
    return bytes(raw)
