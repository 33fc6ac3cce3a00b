import pytest

ALL_MAIL, TRASH = "[Gmail]/All Mail", "[Gmail]/Trash"


def paths(home, rowid):
    return [box.path for box in home.holders(rowid)]


def test_marks_reach_the_index_at_once(script, blank, world):
    marks = script("""
        const remote = Mail.accounts.byName("Work").mailboxes[0].messages.byId(ids.remote);
        old.readStatus = false; old.flagIndex = 4; old.junkMailStatus = true; remote.flagIndex = 4;
        return [old.flaggedStatus(), old.flagIndex(), old.junkMailStatus(), remote.flagIndex(),
                attempt(() => old.readStatus = "yes"), inbox.messages.byId(ids.old + 0.6).id()]""")
    assert marks == [True, 4, True, 0, -1700, world.new]
    with blank.batch() as db:
        row = db.execute("SELECT read, flagged FROM messages WHERE ROWID = ?", (world.old,))
        assert row.fetchone() == (0, 1)


@pytest.mark.parametrize("moves", [False, True])
def test_junk_may_also_move(script, stored, world, moves):
    script("old.junkMailStatus = true; delay(5)", junk_moves=moves)
    assert len(stored(world.cloud, "Junk")) == moves


@pytest.mark.parametrize("move", ["Mail.move(old, {to: target})", "old.mailbox = target"])
def test_a_move_lands_later_under_a_new_id(script, blank, stored, world, move):
    body = f"const target = box(cloud, 'Archive'); {move}; return target.messages.id()"
    assert script(body, move_seconds=500) == []
    blank.advance(500)
    [(rowid, message)] = stored(world.cloud, "Archive").items()
    assert (rowid > world.local, message["Subject"]) == (True, "Invoice one")
    assert list(stored(world.cloud, "INBOX")) == [world.new]


def test_filing_needs_the_mailbox_that_holds_the_message(script):
    assert script("""
        const stray = drafts.messages.byId(ids.old);
        return [attempt(() => Mail.move(stray, {to: drafts})), attempt(() => Mail.delete(stray)),
                stray.readStatus = false]""") == [-1728, -1728, False]


def test_many_messages_and_other_accounts(script, stored, world):
    script("""
        Mail.duplicate(inbox.messages(), {to: box(gmail, "INBOX")}); delay(3);
        Mail.delete(inbox.messages.whose({readStatus: false}));
        Mail.move(old, {to: Mail.mailboxes.byName("Taxes")}); delay(3);
        Mail.delete(box(cloud, "Deleted Messages").messages);
        Mail.delete(Mail.mailboxes.byName("Taxes").messages.byId(ids.local)); delay(3)""")
    assert len(stored(world.gmail, "INBOX")) == 3
    assert (len(stored(world.cloud, "Deleted Messages")), stored(world.cloud, "INBOX")) == (1, {})
    assert script("return Mail.trashMailbox.messages.subject()") == ["Local", "Re: Lunch"]
    assert script("Mail.delete([labelled])", message_lists=False) == -1700


def test_gmail_depends_on_the_mailbox_acted_through(script, blank, stored, world):
    blank.add_mailbox(world.gmail, "News")
    through_all = f"box(gmail, '{ALL_MAIL}').messages[0]"
    script(f"Mail.move({through_all}, {{to: box(gmail, 'News')}}); delay(3)")
    assert paths(blank, world.labelled) == [ALL_MAIL, "INBOX", "News"]
    script(f"Mail.move(labelled, {{to: box(gmail, '{ALL_MAIL}')}}); delay(3)")
    [new] = stored(world.gmail, ALL_MAIL)
    assert (new != world.labelled, paths(blank, new)) == (True, [ALL_MAIL, "News"])


def test_duplicate_and_delete_ends_in_gmails_trash(script, blank, stored, world):
    blank.add_mailbox(world.gmail, "News")
    script("Mail.duplicate(labelled, {to: box(gmail, 'News')}); Mail.delete(labelled); delay(3)")
    assert [paths(blank, rowid) for rowid in stored(world.gmail, TRASH)] == [[TRASH]]
    assert stored(world.gmail, "News") == {}


@pytest.mark.parametrize(
    ("side", "soon", "later"), [("hold", 0, 0), ("ignored", 1, 1), ("revert", 0, 1)]
)
def test_gmail_moves_are_disputed(script, blank, stored, world, side, soon, later):
    script(f"Mail.move(labelled, {{to: box(gmail, '{ALL_MAIL}')}}); delay(3)", gmail_moves=side)
    assert len(stored(world.gmail, "INBOX")) == soon
    script("Mail.checkForNewMail({for: gmail}); Mail.synchronize({with: gmail}); delay(3)")
    assert len(stored(world.gmail, "INBOX")) == later


def test_mailboxes_appear_late_and_cannot_be_removed(script):
    assert script("""
        const count = cloud.mailboxes.length, made = Mail.Mailbox({name: "New/Leaf"});
        cloud.mailboxes.push(made);
        cloud.mailboxes.push(Mail.Mailbox({name: "Clients"}));
        const early = made.exists(); delay(3);
        return [early, made.name(), cloud.mailboxes.length - count, ...[
            () => Mail.delete(made),
            () => Mail.move(made, {to: inbox}),
            () => inbox.mailboxes.push(Mail.Mailbox({name: "Child"})),
        ].map(attempt)]""") == [False, "Leaf", 1, -10000, -10000, -10000]


def test_a_rename_takes_the_children_and_their_files(script, stored, world):
    stale = "const it = box(cloud, 'Clients'); it.name = 'Kunden'; return it.name()"
    assert script(stale) == -1728
    assert list(stored(world.cloud, "Kunden/Zürich")) == [world.nested]


def test_exchange_bounces_moves_into_a_scripted_folder(script):
    assert script("""
        const work = Mail.accounts.byName("Work"), made = Mail.Mailbox({name: "New"});
        work.mailboxes.push(made); delay(3);
        Mail.move(box(work, "Saapuneet").messages[0], {to: made});
        return [5, 60].map((wait) => (delay(wait), made.messages.length))""") == [1, 0]


def test_saving_an_attachment_needs_a_path(script, tmp_path):
    save = "Mail.save(inbox.messages.byId(ids.new).mailAttachments[0], {in: %s})"
    assert script(save % f"'{tmp_path}/a.pdf'") == -1700
    script(save % f"Path('{tmp_path}/a.pdf')")
    assert (tmp_path / "a.pdf").read_bytes() == b"%PDF menu"
