"""Ranking, snippets and the matching rules, from the index and before there is one."""

import pytest

from tests.support import deliver, subjects

FILLER = "lorem ipsum dolor " * 200
BODIES = {
    "japanese": "来週の会議の請求書を送ります",
    "chinese": "请查收附件中的发票并确认",
    "korean": "회의록을 보냅니다",
    "thai": "กรุณาส่งใบแจ้งหนี้ให้ฉัน",
    "accents": "Le Cafe\u0301 in der Straße, ＷＩＤＥ",
    "english": "two invoices, paid in full",
}
EXPECTED = {
    **dict.fromkeys(["会議", "請求書"], "japanese"),
    "发票": "chinese",
    "회의록": "korean",
    "แจ้งหนี้": "thai",
    **dict.fromkeys(["CAFÉ", "cafe", "strasse", "wide"], "accents"),
    **dict.fromkeys(["invoice", "invoi*", '"paid in full"'], "english"),
}


@pytest.mark.parametrize("built", [True, False])
def test_words_are_found_in_any_script_with_a_snippet_around_them(home, account, start, built):
    for name, body in BODIES.items():
        deliver(home, account, name, body=f"{FILLER}{body} {FILLER}")
    server = start(home, built=built)
    for query, name in EXPECTED.items():
        (hit,) = server.search(query)["messages"]
        assert hit["subject"] == name
        assert BODIES[name][-4:] in hit["snippet"], query
    assert server.found("票") == ["chinese"]
    assert server.found('会請 OR "full in paid" OR "invoice paid"') == []


def test_the_snippet_of_one_character_in_running_text(home, account, start):
    deliver(home, account, body=FILLER + BODIES["chinese"])
    assert "票" in start(home).search("票")["messages"][0]["snippet"]


def test_subject_outranks_sender_which_outranks_body(home, account, start):
    deliver(home, account, "in body", body="kiwi here")
    deliver(home, account, "kiwi subject", body="nothing here")
    deliver(home, account, "in sender", body="nothing here", sender="Kiwi Lee <lee@x.example>")
    assert subjects(start(home).search("kiwi")) == ["kiwi subject", "in sender", "in body"]


@pytest.mark.parametrize("storage", ["full", "partial", "none"])
def test_attachment_names_are_searched(home, account, start, storage):
    files = [("Übersicht 2026.pdf", "application/pdf", b"%PDF")]
    deliver(home, account, "with", attachments=files, storage=storage)
    deliver(home, account, "without")
    server = start(home)
    for query in ("ubersicht", "filename:pdf", "has:attachment"):
        assert server.found(query) == ["with"]


def test_not_searched_counts_only_bodies_that_could_have_mattered(home, account, start):
    deliver(home, account, sender="ann@x.example", storage="none")
    deliver(home, account, sender="bob@x.example", storage="headers")
    deliver(home, account, mailbox="Junk", storage="none")
    server = start(home)
    assert server.search("kiwi")["not_searched"] == {"body_not_downloaded": 2}
    assert server.search("kiwi from:ann")["not_searched"] == {"body_not_downloaded": 1}
    assert "not_searched" not in server.search("subject:kiwi")


@pytest.mark.parametrize(
    ("query", "total"),
    [("larger:999999999999g", 0), ("smaller:999999999999g", 1), ("before:9999-01-01", 1)],
)
def test_extreme_bounds_are_answered(home, account, start, query, total):
    deliver(home, account)
    assert start(home).search(query)["total"] == total


def test_a_prefix_too_wide_for_the_index_does_not_discredit_it(home, account, start):
    for part in range(4):
        deliver(home, account, body="go " + " ".join(f"z{part}x{n}" for n in range(4500)))
    server = start(home)
    assert "prefix" in server.error("search_messages", query="go-z*")["message"]
    assert server.search("go-z1*")["total"] == 1
    assert server.service.background.requests == 0
