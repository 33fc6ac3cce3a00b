from selectolax.lexbor import LexborNode

from apple_mail_bridge.message.links import Link


def lay_out(body: LexborNode | None) -> tuple[str, list[Link]]:
    return body.text(separator=" ") if body else "", []
