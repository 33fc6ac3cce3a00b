"""Where it is not known what Mail does, the answers must be the same either way."""

import pytest

from apple_mail_bridge.simulator.switches import OTHER_SIDE
from tests.support import at, deliver, subjects

SIDES = {
    "usual": {},
    **{name: {name: value} for name, value in OTHER_SIDE.items()},
    "nested_display": {"display_string": "nested", "top_container": "error"},
    "all": OTHER_SIDE,
}


@pytest.fixture(scope="module")
def mail(new_home):
    home = new_home()
    personal = home.add_account("Home", "me@home.example")
    gmail = home.add_account("Gmail", "me@gmail.example", "gmail")
    forbidden = home.add_account("Work", "me@work.example")
    for account, path in [(personal, "Büro/Pläne"), (personal, "Privé/Old"), (gmail, "Privé")]:
        home.add_mailbox(account, path)
    reply = {"reply_to_ids": ["plan@x.example"], "to": "bo@beta.example", "date": at(1)}
    raw = "Subject: Plan\nMessage-ID: <plan@x.example>\n\nGrüße, café".encode()
    selection = [
        home.add_message(personal, "Büro/Pläne", raw, received=at(0)),
        deliver(home, gmail, "Answer", **reply),
        deliver(home, forbidden, "Forbidden", **reply),
        deliver(home, personal, "Excluded", "Privé/Old", **reply),
        deliver(home, gmail, "Excluded by label", labels=["Privé"], **reply),
    ]
    deliver(home, personal, "Absent", storage="none", date=at(2))
    home.set_switches(selection=selection, offline=True)
    return home, (home.path / "simulator.json").read_bytes(), {}


@pytest.mark.parametrize("side", SIDES)
def test_the_answers_do_not_depend_on_it(serve_bridge, mail, side):
    home, usual_switches, ids = mail
    (home.path / "simulator.json").write_bytes(usual_switches)
    if not ids:
        ids |= {hit["subject"]: hit["id"] for hit in serve_bridge(home).search()["messages"]}
    home.set_switches(**SIDES[side])
    server = serve_bridge(
        home,
        APPLE_MAIL_ACCOUNTS="me@home.example,me@gmail.example",
        APPLE_MAIL_EXCLUDE_MAILBOXES="Privé",
    )

    assert subjects(server.search("in:anywhere")) == ["Absent", "Answer", "Plan"]
    assert server.found("to:beta OR in:Büro/Pläne") == ["Answer", "Plan"]
    assert subjects(server.call("get_thread", id=ids["Plan"])) == ["Plan", "Answer"]
    messages = server.call("read_messages", ids=["selected", *ids.values()])["messages"]
    read = {message["subject"]: message for message in messages if "error" not in message}
    assert read.keys() == {"Plan", "Answer", "Absent"}
    assert (read["Plan"]["body"], read["Plan"]["mailboxes"]) == ("Grüße, café", ["Büro/Pläne"])
    assert read["Absent"]["body_not_downloaded"] is True
