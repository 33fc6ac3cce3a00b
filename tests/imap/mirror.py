"""An account that exists twice, as real ones do: on a Dovecot, and in a simulated Mail."""

import re
import uuid

from apple_mail_bridge.core.settings import load_settings
from apple_mail_bridge.imap import accounts
from apple_mail_bridge.imap.accounts import Endpoint, Servers
from apple_mail_bridge.simulator.compose import compose
from tests.imap.servers import HOST
from tests.support import at

ADDRESS = "me@home.example"


class Mirror:
    """Nothing syncs by itself: a change on one side stays there. `client` is not proxied."""

    def __init__(self, home, dovecot, client, login, name="Home", address=ADDRESS):
        self.home, self.dovecot, self.client, self.login = home, dovecot, client, login
        self.settings = load_settings({}, home.path)
        self.account = home.add_account(name, address)
        for box in home.mailboxes(self.account):
            self._add_to_server(box.path)

    def opt_in(self, imap_port, smtp_port=None, *, starttls=False):
        imap = Endpoint(HOST, imap_port, self.login, starttls)
        smtp = Endpoint(HOST, smtp_port, self.login, starttls) if smtp_port else None
        self.servers = Servers(self.account, imap, smtp)
        accounts.remember(self.settings, self.servers)

    def name(self, path):
        """What the server calls a mailbox."""
        name = path.replace("/", self.dovecot.delimiter)
        return name if path == "INBOX" else self.dovecot.prefix + name

    def add_mailbox(self, path):
        self.home.add_mailbox(self.account, path)
        self._add_to_server(path)

    def deliver(self, subject="Hello", mailbox="INBOX", *, storage="full", read=True, **details):
        """Add a message on both sides and give its rowid. `details` are those of `compose`."""
        details = {"date": at(0), "message_id": f"{uuid.uuid4().hex}@test.example", **details}
        raw = compose(subject=subject, **details)
        flags = [b"\\Seen"] if read else []
        reply = self.client.append(self.name(mailbox), raw, flags, details["date"])
        rowid = self.home.add_message(self.account, mailbox, raw, storage=storage, read=read)
        self.home.set_uid(rowid, int(re.search(rb"APPENDUID \d+ (\d+)", reply)[1]))
        return rowid

    def on_server(self, path, item="BODY.PEEK[]"):
        """That item of each message in a mailbox, in the order of arrival."""
        self.client.select_folder(self.name(path), readonly=True)
        fetched = self.client.fetch(self.client.search(), [item])
        self.client.unselect_folder()
        return [fetched[uid][item.replace(".PEEK", "").encode()] for uid in sorted(fetched)]

    def renumber(self, path):
        """Give a mailbox a new UIDVALIDITY and its messages each other's UIDs, behind Mail."""
        messages = zip(self.on_server(path), self.on_server(path, "INTERNALDATE"), strict=True)
        self.client.delete_folder(self.name(path))
        self.client.create_folder(self.name(path))
        for raw, received in reversed(list(messages)):
            self.client.append(self.name(path), raw, msg_time=received)

    def _add_to_server(self, path):
        if path != "INBOX":
            self.client.create_folder(self.name(path))
        status = self.client.folder_status(self.name(path), ["UIDVALIDITY"])
        self.home.set_uid_validity(self.account, path, status[b"UIDVALIDITY"])
