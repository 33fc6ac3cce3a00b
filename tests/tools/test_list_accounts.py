from tests.support import deliver


def accounts_by_name(server):
    return {account["name"]: account for account in server.call("list_accounts")["accounts"]}


def test_accounts_come_with_every_address_and_their_id(serve, home):
    addresses = ["me@work.example", "sales@work.example"]
    work = home.add_account("Work", addresses, "exchange")
    listed = accounts_by_name(serve(home))
    assert listed["Work"] == {"name": "Work", "addresses": addresses, "id": work}


def test_the_reply_names_its_source(serve, source, home, account):
    assert serve(home).call("list_accounts")["source"] == source


def test_on_my_mac_is_an_account(serve, home, account):
    local = home.add_account("On My Mac", kind="local", mailboxes={"Import": None})
    deliver(home, local, mailbox="Import")
    assert accounts_by_name(serve(home))["On My Mac"]["id"] == "local"


def test_a_disabled_account_is_marked(serve, home, account):
    home.add_account("Old", "me@old.example", enabled=False)
    listed = accounts_by_name(serve(home))
    assert listed["Old"]["enabled"] is False
    assert "enabled" not in listed["Home"]
