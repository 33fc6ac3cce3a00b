from tests.support import at, deliver, subjects

QUESTION = "Can you come to the harbour on Friday?\nShall I bring the charts along?"


def reply_to(home, account, ancestors, subject, mailbox="INBOX", **details):
    details = {"date": at(len(ancestors)), **details}
    ids = [f"{name}@x.example" for name in ancestors]
    deliver(home, account, subject, mailbox, reply_to_ids=ids, **details)


def test_headers_make_a_thread_and_subjects_do_not(serve, home, account):
    deliver(home, account, "Plan", message_id="a@x.example")
    reply_to(home, account, "a", "AW: Plan", "Sent", message_id="b@x.example")
    reply_to(home, account, "ab", "New title", "Archive")
    deliver(home, account, "Plan", sender="other@else.example", message_id="")
    deliver(home, account, "Plan", sender="third@else.example", message_id="")
    server = serve(home)
    reply = server.call("get_thread", id=server.id_of("title"))
    assert subjects(reply) == ["Plan", "AW: Plan", "New title"]
    assert (reply["total"], reply["partial"]) == (3, False)
    assert subjects(server.call("get_thread", id=server.id_of("from:other"))) == ["Plan"]


def test_replies_to_a_missing_message_belong_together(serve, home, account):
    reply_to(home, account, "a", "One")
    reply_to(home, account, "a", "Two")
    server = serve(home)
    assert subjects(server.call("get_thread", id=server.id_of("two"))) == ["One", "Two"]


def test_copies_of_a_message_appear_once(serve, home, account):
    for mailbox in ("Sent", "INBOX"):
        deliver(home, account, "Plan", mailbox, message_id="a@x.example")
    server = serve(home)
    (message,) = server.call("get_thread", id=server.id_of("in:inbox"))["messages"]
    assert sorted(message["mailboxes"]) == ["INBOX", "Sent"]


def test_a_quoted_message_is_not_repeated_but_inline_answers_stay(serve, home, account):
    first, second = QUESTION.splitlines()
    deliver(home, account, "Plan", body=QUESTION, message_id="a@x.example")
    reply_to(home, account, "a", "Top", body=f"Gladly.\n\n> {first}\n> {second}\n")
    reply_to(home, account, "a", "Inline", body=f"> {first}\nAt noon.\n> {second}\nPlease do.")
    server = serve(home)
    messages = server.call("get_thread", id=server.id_of("subject:plan"))["messages"]
    original, top, inline = (message["body"] for message in messages)
    assert original == QUESTION
    assert top.startswith("Gladly.") and "harbour" not in top
    assert "At noon." in inline and "Please do." in inline


def test_a_long_thread_is_paged_in_order(serve, home, account):
    for n in range(12):
        reply_to(home, account, "a", f"Part {n}", body=f"word{n} " * 600, date=at(n // 2))
    server = serve(home)
    pages = list(server.pages("get_thread", id=server.id_of('subject:"part 5"')))
    assert [subject for page in pages for subject in subjects(page)] == [
        f"Part {n}" for n in range(12)
    ]
    assert (pages[0]["stop_reason"], pages[-1]["partial"]) == ("size_limit", False)
