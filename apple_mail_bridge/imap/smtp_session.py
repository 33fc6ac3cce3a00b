"""Like `session`, on a logged-in connection to an account's SMTP server."""

import smtplib
from collections.abc import Callable
from contextlib import closing

from apple_mail_bridge.core.budget import Budget
from apple_mail_bridge.core.settings import Settings
from apple_mail_bridge.imap import failures
from apple_mail_bridge.imap.accounts import Servers
from apple_mail_bridge.imap.passwords import password_of
from apple_mail_bridge.imap.session import Line, Result, tls_context, within

# The Mac's own name is slow to look up, and would show in the Received header.
_OUR_NAME = "[127.0.0.1]"
_PERMANENT = 500


async def run(
    settings: Settings,
    servers: Servers,
    budget: Budget,
    work: Callable[[smtplib.SMTP], Result],
    *,
    seconds: float | None = None,
    password: str | None = None,
) -> Result:
    endpoint = servers.smtp
    assert endpoint is not None

    def converse(line: Line) -> Result:
        secret, context = password or password_of(settings, servers), tls_context()
        address = (endpoint.host, endpoint.port, _OUR_NAME)
        with closing(
            smtplib.SMTP(*address, timeout=line.connect_seconds)
            if endpoint.starttls
            else smtplib.SMTP_SSL(*address, timeout=line.connect_seconds, context=context)
        ) as client:
            if endpoint.starttls:
                client.starttls(context=context)
            assert client.sock
            client.sock.settimeout(line.silence_seconds)
            line.attach(client.sock)
            try:
                client.login(endpoint.login, secret)
            except smtplib.SMTPAuthenticationError as error:
                if error.smtp_code < _PERMANENT:
                    raise
                raise failures.login_refused(endpoint) from None
            line.begin()
            return work(client)

    return await within(budget, endpoint, converse, seconds)
