"""Turns `mail.toml` into a store. That file's opening comment describes its keys."""

import re
import tomllib
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from apple_mail_bridge.simulator.compose import compose
from apple_mail_bridge.simulator.home import MailHome
from apple_mail_bridge.simulator.sample.attachments import make_attachment

Entry = dict[str, Any]
_DATE_FIELD = re.compile(r"\{(day|stamp)\+(\d+)\}")
_DATE_FORMATS = {"day": "%d %B %Y", "stamp": "%Y%m%d"}


class _Written(NamedTuple):
    sender: str
    subject: str
    body: str
    sent: datetime
    thread: list[str]
    """The Message-IDs of its ancestors, and its own."""


def build_sample(folder: Path, now: datetime) -> None:
    sample = tomllib.loads(Path(__file__).with_name("mail.toml").read_text(encoding="utf-8"))
    home = MailHome.create(folder)
    with home.batch():
        for name, account in sample["accounts"].items():
            addresses = account.get("addresses", [])
            home.add_account(name, addresses, account["kind"], account_id=account["id"])
            for path in account["mailboxes"]:
                home.add_mailbox(account["id"], path)
        writer = _Writer(home, sample, now)
        rowids = [writer.add(number, entry) for number, entry in enumerate(sample["mail"])]
    for rule in sample["rules"]:
        name, _, path = rule.pop("move_to").partition(":")
        home.add_rule(**rule, moveMessage=(sample["accounts"][name]["id"], path))
    entries = zip(rowids, sample["mail"], strict=True)
    home.set_switches(selection=[rowid for rowid, entry in entries if entry.get("selected")])


class _Writer:
    def __init__(self, home: MailHome, sample: Entry, now: datetime) -> None:
        self._home, self._now = home, now
        self._accounts: dict[str, Entry] = sample["accounts"]
        self._people: dict[str, str] = sample["people"]
        self._written: dict[str, _Written] = {}
        self._answered = {
            entry["answers"]
            for entry in sample["mail"]
            if "answers" in entry and "from" not in entry and not entry["in"].endswith("Drafts")
        }

    def add(self, number: int, entry: Entry) -> int:
        name, _, mailbox = entry["in"].partition(":")
        account = self._accounts[name]
        me = f"Sam Rivera <{account.get('addresses', ['sam@icloud.example'])[0]}>"
        sender = self._people[entry["from"]] if "from" in entry else me
        domain = sender.rstrip(">").rpartition("@")[2]
        sent = self._when(entry)
        subject, body = entry.get("subject", ""), _with_dates(entry.get("body", ""), sent)
        ancestors: list[str] = []
        if parent := self._written[entry["answers"]] if "answers" in entry else None:
            ancestors = parent.thread
            subject = subject or f"Re: {parent.subject.removeprefix('Re: ')}"
            body += _quotation(parent) if entry.get("quote", True) else ""
        message_id = f"sample-{number}@{domain}"
        if "key" in entry:
            thread = [*ancestors, message_id]
            self._written[entry["key"]] = _Written(sender, subject, body, sent, thread)
        raw = compose(
            sender=sender,
            to=[self._people.get(key, me) for key in entry.get("to", ["me"])],
            cc=[self._people.get(key, me) for key in entry.get("cc", [])],
            subject=subject,
            body=body or None,
            html=entry.get("html"),
            date=sent,
            message_id=message_id,
            reply_to_ids=ancestors,
            headers=(_list_headers(domain) if entry.get("list") else {}) | entry.get("headers", {}),
            attachments=[
                make_attachment(name, _with_dates(text, sent))
                for name, text in entry.get("files", {}).items()
            ],
        )
        return self._home.add_message(
            account["id"],
            mailbox,
            raw,
            read=not entry.get("unread"),
            flag=entry.get("flag"),
            answered=entry.get("key") in self._answered,
            labels=entry.get("labels", ()),
            storage=entry.get("storage", "partial" if "files" in entry else "full"),
            category=entry.get("category"),
        )

    def _when(self, entry: Entry) -> datetime:
        today = self._now.date()
        if "quarter_day" in entry:
            year, month = divmod(today.year * 12 + (today.month - 1) // 3 * 3 - 3, 12)
            day = date(year, month + 1, 1) + timedelta(entry["quarter_day"] - 1)
        else:
            day = today - timedelta(entry["days_ago"])
        planned = datetime.combine(day, time.fromisoformat(entry["at"])).astimezone()
        return min(planned, self._now - timedelta(minutes=1))


def _with_dates(text: str, sent: datetime) -> str:
    return _DATE_FIELD.sub(
        lambda found: format(sent + timedelta(int(found[2])), _DATE_FORMATS[found[1]]).lstrip("0"),
        text,
    )


def _quotation(parent: _Written) -> str:
    quoted = "".join(f"> {line}".rstrip() + "\n" for line in parent.body.splitlines())
    return f"\n\nOn {parent.sent:%d %b %Y, at %H:%M}, {parent.sender} wrote:\n\n{quoted}"


def _list_headers(domain: str) -> dict[str, str]:
    return {
        "List-Id": f"<news.{domain}>",
        "List-Unsubscribe": f"<https://{domain}/unsubscribe/7f3a>, <mailto:leave@{domain}>",
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
        "Precedence": "bulk",
    }
