"""Decode RFC 2047 words, such as `=?utf-8?Q?caf=C3=A9?=`.

`email.header.decode_header` raises on sloppy base64, garbles raw non-ASCII text beside an
encoded word and takes quadratic time on long headers.
"""

import binascii
import re

from apple_mail_bridge.message import charsets
from apple_mail_bridge.message.transfer import decode_base64

_WORD = re.compile(r"=\?([^?\s*]*)(?:\*[^?\s]*)?\?([bBqQ])\?([^?]*)\?=")
_ADJACENT_WORDS = re.compile(rf"{_WORD.pattern}(?:\s*{_WORD.pattern})*")


def decode_words(text: str, guess: charsets.Guess | None = None) -> str:
    if "=?" not in text:
        return text
    rationed = guess or charsets.rationed_guess()
    return _ADJACENT_WORDS.sub(lambda words: _decode_adjacent(words, rationed), text)


def _decode_adjacent(words: re.Match[str], guess: charsets.Guess) -> str:
    # Senders cut a character in two between words, so bytes are joined before they are decoded.
    runs: list[tuple[str, bytearray]] = []
    for label, scheme, payload in _WORD.findall(words[0]):
        encoded = payload.encode(errors="replace")
        data = decode_base64(encoded) if scheme in "bB" else binascii.a2b_qp(encoded, header=True)
        if (
            runs
            and runs[-1][0] == label.lower()
            and not data.startswith((b"\xfe\xff", b"\xff\xfe"))
        ):
            runs[-1][1].extend(data)
        else:
            runs.append((label.lower(), bytearray(data)))
    return "".join(charsets.decode(bytes(data), label, guess) for label, data in runs)
