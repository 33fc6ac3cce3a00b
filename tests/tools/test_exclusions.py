import pytest

from tests.support import deliver, subjects


@pytest.mark.parametrize("kind", ["imap", "gmail"])
def test_an_excluded_mailbox_and_its_children_do_not_exist(serve, home, kind):
    account = home.add_account("Home", "me@home.example", kind)
    for path in ("Ärzte", "Ärzte/Tests", "Ärztekammer"):
        home.add_mailbox(account, path)
    deliver(home, account, "Open", "Ärztekammer", message_id="a@x.example")
    labels = ["INBOX"] if kind == "gmail" else []
    hidden = deliver(
        home, account, "Result", "Ärzte/Tests", labels=labels, reply_to_ids=["a@x.example"]
    )
    home.set_switches(selection=[hidden])
    hidden_id = serve(home).id_of("result")
    server = serve(home, APPLE_MAIL_EXCLUDE_MAILBOXES=" a\u0308rzte/ ")

    boxes = server.call("list_mailboxes", account="Home")["mailboxes"]
    totals = {box["path"]: box["total"] for box in boxes}
    assert not totals.keys() & {"Ärzte", "Ärzte/Tests"}
    assert (totals["INBOX"], max(totals.values())) == (0, 1)
    assert server.found("in:anywhere") == ["Open"]
    assert server.found("in:inbox") == []
    assert server.call("get_statistics", query="in:anywhere")["total"] == 1
    assert subjects(server.call("get_thread", id=server.id_of("open"))) == ["Open"]
    assert server.error("read_messages", ids=[hidden_id])["error"] == "stale_id"
    assert server.error("read_messages", ids=["selected"])["error"] == "nothing_selected"
    assert "Tests" not in server.error("search_messages", mailbox="Ärzte/Test")["message"]


@pytest.mark.parametrize("excluded", ["junk,trash", "Spam, Bin"])
def test_a_role_is_excluded_under_any_name(serve, home, excluded):
    account = home.add_account("Work", "me@work.example", "exchange")
    for mailbox in ("Inbox", "Junk Email", "Deleted Items"):
        deliver(home, account, mailbox, mailbox)
    assert serve(home, APPLE_MAIL_EXCLUDE_MAILBOXES=excluded).found("in:anywhere") == ["Inbox"]
