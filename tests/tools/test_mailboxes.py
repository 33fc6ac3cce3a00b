"""Listing mailboxes, and naming them in a search."""

from tests.support import deliver


def listed(server, **arguments):
    pages = server.pages("list_mailboxes", **arguments)
    return [box for page in pages for box in page["mailboxes"]]


def test_special_mailboxes_come_first_and_children_follow_their_parent(serve, home):
    paths = {"Zoo": None, "A b": None, "A/B": None, "A": None, "Sent": "sent", "INBOX": "inbox"}
    account = home.add_account("Home", "me@home.example", mailboxes=paths)
    deliver(home, account, mailbox="A/B", read=False)
    deliver(home, account, mailbox="A/B")
    deliver(home, account, mailbox="A")
    rows = listed(serve(home), account="me@home.example")
    assert [(box["path"], box["role"], box["total"], box["unread"]) for box in rows] == [
        ("INBOX", "inbox", 0, 0),
        ("Sent", "sent", 0, 0),
        ("A", None, 1, 0),
        ("A/B", None, 2, 1),
        ("A b", None, 0, 0),
        ("Zoo", None, 0, 0),
    ]


def test_many_mailboxes_are_paged(serve, home):
    paths = [f"Project {n:03} {'x' * 150}" for n in range(110)]
    home.add_account("Home", "me@home.example", mailboxes=dict.fromkeys(paths))
    assert [box["path"] for box in listed(serve(home), account="Home")] == paths


def test_roles_are_found_in_any_language(serve, home):
    names = {
        "INBOX": "Sent Items",
        "Boîte de réception": "Éléments envoyés",
        "Входящие": "Отправленные",
        "受信トレイ": "送信済みアイテム",
    }
    for number, (inbox, sent) in enumerate(names.items()):
        boxes = {inbox: "inbox", sent: "sent"}
        account = home.add_account(inbox, f"me@{number}.example", "exchange", boxes)
        deliver(home, account, inbox, inbox)
        deliver(home, account, sent, sent)
    server = serve(home)
    assert server.found(mailbox="inbox") == sorted(names)
    assert server.found("in:sent") == sorted(names.values())


def test_junk_under_the_inbox_is_not_the_inbox(serve, home):
    boxes = {"INBOX": "inbox", "INBOX/Junk": "junk"}
    account = home.add_account("Home", "me@home.example", mailboxes=boxes)
    deliver(home, account, "Wanted")
    deliver(home, account, "Unwanted", "INBOX/Junk")
    server = serve(home)
    assert server.found(mailbox="inbox") == ["Wanted"]
    assert server.search(mailbox="junk")["messages"][0]["mailboxes"] == ["INBOX/Junk"]


def test_on_my_mac_is_listed_searched_and_read(serve, home, account):
    local = home.add_account("On My Mac", kind="local", mailboxes={"Import": None})
    deliver(home, local, "First", "Import", body="Kept here.")
    deliver(home, local, "Second", "Import")
    server = serve(home)
    assert {box["path"]: box["total"] for box in listed(server, account="local")}["Import"] == 2
    assert server.found(mailbox="Import") == ["First", "Second"]
    assert server.read(server.id_of("first"))["body"] == "Kept here."


def test_no_character_in_a_mailbox_name_is_special(serve, home, account):
    names = ["_Todo", "xTodo", "100%", 'Say "hi" \\ (now)', "Trailing ", "Büro"]
    for name in names:
        home.add_mailbox(account, name)
        deliver(home, account, name, name)
    server = serve(home)
    for name in names:
        assert [hit["mailboxes"] for hit in server.search(mailbox=name)["messages"]] == [[name]]
    assert sorted(hit["mailboxes"][0] for hit in server.search()["messages"]) == sorted(names)


def test_a_last_name_is_enough_where_it_is_unique(serve, home, account):
    work = home.add_account("Work", "me@work.example", mailboxes={"Clients/Bills": None})
    home.add_mailbox(account, "House/Bills")
    deliver(home, work, "Consulting", "Clients/Bills")
    deliver(home, account, "Heating", "House/Bills")
    server = serve(home)
    assert server.found(account="Work", mailbox="bills") == ["Consulting"]
    assert server.audit()[-1]["mailbox"] == "Clients/Bills"
    message = server.error("search_messages", mailbox="bills")["message"]
    assert "Clients/Bills" in message and "House/Bills" in message


def test_a_misspelt_mailbox_draws_a_suggestion(serve, home, account):
    assert serve(home).error("search_messages", mailbox="Archve") == {
        "error": "unknown_mailbox",
        "message": "There is no such mailbox: try 'Archive'.",
    }


def test_a_role_may_be_ruled_out_where_it_does_not_exist(serve, home):
    deliver(home, home.add_account("Home", "me@home.example", mailboxes={"INBOX": "inbox"}))
    assert serve(home).found("-in:junk -in:spam") == ["Hello"]


def test_accounts_of_one_name_are_told_apart_by_id(serve, home, account):
    twin = home.add_account("Home", "other@home.example")
    deliver(home, account, "Mine")
    deliver(home, twin, "Theirs")
    server = serve(home)
    assert twin in server.error("search_messages", account="Home")["message"]
    assert server.found(account=twin.lower()) == ["Theirs"]
