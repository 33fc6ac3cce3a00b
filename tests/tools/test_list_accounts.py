from tests.support import deliver


def test_accounts_come_with_every_address_and_their_id(serve, source, home):
    work = home.add_account("Work", ["me@work.example", "sales@work.example"], "exchange")
    assert serve(home).call("list_accounts") == {
        "accounts": [
            {"name": "Work", "addresses": ["me@work.example", "sales@work.example"], "id": work}
        ],
        "source": source,
    }


def test_on_my_mac_is_an_account_once_it_has_a_mailbox(serve, home, account):
    local = home.add_account("On My Mac", kind="local", mailboxes={"Import": None})
    deliver(home, local, mailbox="Import")
    assert [a["id"] for a in serve(home).call("list_accounts")["accounts"]] == [account, "local"]


def test_a_disabled_account_is_marked(serve, home, account):
    home.add_account("Old", "me@old.example", enabled=False)
    listed = serve(home).call("list_accounts")["accounts"]
    assert {a["name"]: a.get("enabled", True) for a in listed} == {"Home": True, "Old": False}
