import pytest

from apple_mail_bridge.message.emlx import open_emlx
from apple_mail_bridge.simulator.compose import compose
from apple_mail_bridge.store import layout


def query(home, statement):
    with home.batch() as db:
        return db.execute(statement).fetchall()


def on_disk(home, rowid):
    path = layout.find_emlx(home.data_folder(rowid), rowid)
    return path and open_emlx(path)


@pytest.mark.parametrize(
    ("storage", "body", "attachment"),
    [
        ("full", "Text", b"data"),
        ("partial", "Text", b"data"),
        ("partial-missing", "Text", None),
        ("headers", "", None),
    ],
)
def test_what_each_storage_leaves_on_disk(blank, storage, body, attachment):
    raw = compose(body="Text", attachments=[("a.bin", "application/octet-stream", b"data")])
    rowid = blank.add_message(blank.add_account("A"), "INBOX", raw, storage=storage)
    message = on_disk(blank, rowid)
    assert (message.body().text, message.part_bytes("2")) == (body, attachment)
    blank.download(rowid)
    assert on_disk(blank, rowid).part_bytes("2") == b"data"


def test_gmail_mail_is_stored_in_all_mail_and_counted_in_its_labels(world, blank):
    counts = f"SELECT total_count FROM mailboxes WHERE url LIKE '%{world.gmail}%' AND total_count"
    assert "All Mail.mbox" in blank.data_folder(world.labelled)
    assert query(blank, counts) == [(1,), (1,)]
    blank.move(world.labelled, "[Gmail]/Trash")
    assert query(blank, counts) == [(1,)]


def test_a_move_renumbers_and_takes_the_files_along(world, blank):
    blank.delete(world.local)
    moved = blank.move(world.new, "Archive")
    assert moved > world.local
    assert on_disk(blank, moved).part_bytes("2") == b"%PDF menu"
    assert query(blank, f"SELECT count(*) FROM recipients WHERE message = {moved}") == [(2,)]
    with pytest.raises(KeyError):
        blank.delete(world.new)


def test_unflagging_keeps_the_colour_bits(world, blank):
    blank.set_flags(world.new, read=True, flag=-1)
    columns = "read, flagged, flags >> 39 & 7, subject_prefix"
    assert query(blank, f"SELECT {columns} FROM messages WHERE ROWID = {world.new}") == [
        (1, 0, 3, "Re: ")
    ]
    assert query(blank, "SELECT sum(unread_count) FROM mailboxes") == [(0,)]


def test_threads_join_in_any_order_of_arrival(blank):
    account = blank.add_account("A")
    for own, ancestors in [("c@x", ["b@x"]), ("a@x", []), ("z@x", []), ("b@x", ["a@x"])]:
        blank.add_message(account, "INBOX", compose(message_id=own, reply_to_ids=ancestors))
    c, a, z, b = query(blank, "SELECT conversation_id FROM messages ORDER BY ROWID")
    assert a == b == c != z


def test_hostile_text_can_be_stored(blank):
    text = 'a"\\\0\u2028\x1b[2J\ud800\nBcc: x@y'
    account = blank.add_account("A", mailboxes={'q"\u2028\x1b%41': None})
    raw = compose(
        sender=f"{text} <a@x.example>", subject=text, body=text, attachments=[(text, "a/b", b"x")]
    )
    rowid = blank.add_message(account, 'q"\u2028\x1b%41', raw, storage="partial")
    assert on_disk(blank, rowid).headers.addresses("bcc") == []
