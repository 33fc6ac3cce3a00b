"""An account's password: from the environment, or else the Keychain."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from apple_mail_bridge.core.errors import MailError
from apple_mail_bridge.core.settings import Settings, optional_value
from apple_mail_bridge.imap.accounts import Servers, read_all

VARIABLE = "APPLE_MAIL_IMAP_PASSWORD"


def own_variable(account_id: str) -> str:
    return f"{VARIABLE}_{re.sub(r'[^A-Z0-9]', '_', account_id.upper())}"


def from_environment(settings: Settings, account_id: str) -> str:
    """The short variable counts only where it cannot be meant for another provider."""
    others = [s for s in read_all(settings).values() if s.account_id != account_id]
    shared = "" if any(not s.in_keychain for s in others) else optional_value(os.environ, VARIABLE)
    return optional_value(os.environ, own_variable(account_id)) or shared


def password_of(settings: Settings, servers: Servers) -> str:
    """May block while macOS asks the person, so call it off the event loop."""
    if servers.in_keychain:
        import keyring

        with _keychain():
            password = keyring.get_password(_service(settings), servers.account_id)
        advice = "The Keychain no longer holds this account's password: run setup-imap again."
    else:
        password = from_environment(settings, servers.account_id)
        advice = f"No password is at hand: set {own_variable(servers.account_id)}."
    if not password:
        raise MailError("login_failed", advice)
    return password


def keep(settings: Settings, account_id: str, password: str) -> None:
    import keyring

    with _keychain():
        keyring.set_password(_service(settings), account_id, password)


def discard(settings: Settings, account_id: str) -> None:
    import keyring

    with _keychain():
        if keyring.get_password(_service(settings), account_id) is not None:
            keyring.delete_password(_service(settings), account_id)


def _service(settings: Settings) -> str:
    return "apple-mail-bridge-demo" if settings.simulated else "apple-mail-bridge"


@contextmanager
def _keychain() -> Iterator[None]:
    from keyring.errors import KeyringError

    try:
        yield
    except KeyringError:
        raise MailError(
            "login_failed",
            f"The Keychain is locked, absent or refused: unlock it, or set {VARIABLE} and run "
            "setup-imap again.",
        ) from None
