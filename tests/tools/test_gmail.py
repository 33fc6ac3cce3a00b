"""On Gmail one message is in several mailboxes."""

import pytest

from tests.support import deliver

ALL_MAIL = "[Gmail]/All Mail"


@pytest.fixture(scope="module")
def gmail(new_home):
    home = new_home()
    account = home.add_account("Gmail", "me@gmail.example", "gmail")
    for label in ("Work", "Important"):
        home.add_mailbox(account, label)
    deliver(home, account, "Labelled", labels=["Work", "Important"], read=False)
    deliver(home, account, "Plain")
    deliver(home, account, "Archived", ALL_MAIL)
    deliver(home, account, "Binned", "[Gmail]/Trash")
    return home


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "Archived Labelled Plain"),
        ("in:inbox", "Labelled Plain"),
        ('in:"All Mail"', "Archived Labelled Plain"),
        ("-in:inbox", "Archived"),
        ("in:inbox label:work", "Labelled"),
        ("in:inbox -label:work", "Plain"),
        ("in:work OR in:important", "Labelled"),
        ("in:anywhere", "Archived Binned Labelled Plain"),
    ],
)
def test_labels_select_each_message_once(serve, gmail, query, expected):
    assert serve(gmail).found(query) == expected.split()


def test_a_hit_lists_its_labels(serve, gmail):
    (hit,) = serve(gmail).search(unread_only=True)["messages"]
    assert {"INBOX", "Work", "Important"} <= set(hit["mailboxes"])


def test_a_message_is_counted_once_however_many_labels_it_has(serve, gmail):
    reply = serve(gmail).call("get_statistics")
    assert (reply["total"], reply["unread"]) == (3, 1)


def test_labels_have_their_own_counts(serve, gmail):
    boxes = serve(gmail).call("list_mailboxes", account="Gmail")["mailboxes"]
    totals = {box["path"]: box["total"] for box in boxes}
    assert (totals["INBOX"], totals["Work"], totals[ALL_MAIL]) == (2, 1, 3)


def test_cursors_give_a_labelled_message_once(serve, gmail):
    assert serve(gmail).found(limit=1) == ["Archived", "Labelled", "Plain"]
