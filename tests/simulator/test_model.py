import pytest

from apple_mail_bridge.simulator.switches import OTHER_SIDE, Switches

ZURICH = "cloud.mailboxes().find((box) => box.name().startsWith('Z'))"


def test_accounts(check):
    check(
        {
            "Mail.accounts.accountType()": ["iCloud", "imap", "unknown", "imap"],
            "Mail.accounts.enabled()": [True, True, True, False],
            "Mail.accounts.byName('Off').mailboxes()": [],
            "Mail.imapAccounts.name()": ["Cloud", "Gmail", "Off"],
            "gmail.serverName()": "imap.gmail.com",
        }
    )


def test_the_mailbox_list_is_flat_and_omits_implicit_parents(check):
    listed = "Archive,Clients,Zürich,Deleted Messages,Drafts,Child,INBOX,Junk,Sent Messages"
    check(
        {
            "cloud.mailboxes.name().join()": listed,
            "cloud.mailboxes.byName('Clients').mailboxes.name()": ["Zürich"],
            "cloud.mailboxes.byName('Zürich').name()": -1728,
            "cloud.mailboxes.byName('Implicit/Child').container().name()": "Implicit",
            "cloud.mailboxes.byName('Clients').messages.id()": -1728,
            "cloud.mailboxes.byName('Junk').messages.id()": [],
            "inbox.unreadCount()": 1,
        }
    )


def test_special_and_local_mailboxes(check, world):
    check(
        {
            "Mail.inbox.mailboxes.name()": ["INBOX", "INBOX", "Saapuneet"],
            "Mail.inbox.messages.id()": [world.remote, world.labelled, world.new, world.old],
            "Mail.trashMailbox.mailboxes().map((box) => box.account()?.name() ?? null)": [
                "Cloud",
                "Gmail",
                None,
            ],
            "Mail.mailboxes.name()": ["Outbox", "SendLater", "Taxes"],
            "inbox.messages.byId(ids.local).mailbox().account()": None,
        }
    )


def test_a_message(check):
    expected = {
        "subject()": "Re: Lunch",
        "sender()": '"Bell, Bo" <bo@x.example>',
        "dateReceived().toISOString()": "2026-03-02T00:00:00.000Z",
        "flagIndex()": 3,
        "readStatus()": False,
        "content()": "Hello there.",
        "headers.byName('subject').content()": "Re: Lunch",
        "mailAttachments.name()": ["Menu\u0308.pdf"],
        "mailAttachments()[0].fileSize()": 9,
        "mailAttachments[0].mimeType()": -10000,
        "source().includes('\\n\\nJVBERiBtZW51\\n')": True,
        "source().includes('X-Apple-Content-Length')": False,
    }
    check({f"inbox.messages.byId(ids.new).{read}": value for read, value in expected.items()})


def test_selection_and_opening(check, world, blank):
    check(
        {
            "Mail.selection().map((message) => message.subject())": ["Nested"],
            "Mail.messageViewers[0].selectedMessages().length": 1,
            "(Mail.open(Mail.selection()[0]), Mail.activate(), Mail.frontmost())": True,
        },
        selection=[world.nested],
    )
    assert blank.runs()[-1]["opened"] == [world.nested]


def test_a_body_with_no_file_comes_from_the_server(check):
    read = "Mail.inbox.messages.byId(ids.remote).content()"
    check({read: "On the server"})
    check({read: ""}, offline=True)
    check({read: -10000}, missing_body="error")


# For each switch: an expression, its value by default, and its value on the other side.
BOTH_SIDES = {
    "by_id_crosses_mailboxes": ("inbox.messages.byId(ids.nested).subject()", "Nested", -1728),
    "by_id_crosses_accounts": ("inbox.messages.byId(ids.remote).subject()", "Remote", -1728),
    "full_path_by_name": (
        f"[attempt(() => cloud.mailboxes.byName('Clients/Zürich').name()), {ZURICH}.name()]",
        ["Zürich", "Zürich"],
        [-1728, "Zürich"],
    ),
    "display_string": (
        f"Automation.getDisplayString({ZURICH}).endsWith('.mailboxes.byName(\"Clients/Zürich\")')",
        True,
        False,
    ),
    "top_container": ("inbox.container()?.name() ?? null", "Cloud", None),
    "hide_gmail_folders": (
        "[gmail.mailboxes.length, Mail.draftsMailbox.mailboxes.length]",
        [6, 2],
        [1, 2],
    ),
    "gmail_message_mailbox": (
        "gmail.mailboxes.byName('INBOX').messages[0].mailbox.name()",
        "All Mail",
        "INBOX",
    ),
    "error_language": (
        "{ try { inbox.id() } catch (error) { return String(error) } }",
        "Error: Can't get object.",
        "Error: Das Objekt kann nicht gelesen werden.",
    ),
    "source_decoding": ("cloud.mailboxes['Junk'].messages[0].source().slice(-2)", "Ã©", "\né"),
    "nested_bulk_reads": ("inbox.messages.mailbox.name()", ["INBOX", "INBOX"], -1728),
    "newest_first": ("inbox.messages.subject()[0]", "Re: Lunch", "Invoice one"),
    "mailbox_name_form": (f"{ZURICH}.name()", "Zürich", "Zu\u0308rich"),
    "missing_body": ("Mail.inbox.messages.byId(ids.remote).source()", "", -10000),
}


@pytest.mark.parametrize("switch", OTHER_SIDE)
def test_both_sides_of_disputed_behaviour(check, blank, world, switch):
    blank.add_message(world.cloud, "Junk", "Subject: 8 bit\n\né".encode())
    expression, usual, other = BOTH_SIDES[switch]
    assert getattr(Switches(), switch) != OTHER_SIDE[switch]
    check({expression: usual}, offline=True)
    check({expression: other}, **{switch: OTHER_SIDE[switch]})
