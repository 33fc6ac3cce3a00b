"""Random queries get the same answers from each source as from a naive model."""

import random
from collections import Counter
from types import SimpleNamespace

from apple_mail_bridge.core.model import CATEGORIES, FLAG_COLOURS
from tests.support import BRIDGE_ONLY, at, deliver

WORDS = ["kiwi", "mango", "melon", "lemon", "plum", "fig"]
PEOPLE = ["ann@acme.example", "bob@acme.example", "cy@beta.example"]
DAY_MINUTES = 24 * 60


def add_random_message(home, accounts, rng, number):
    account = rng.choice(list(accounts))
    m = SimpleNamespace(
        account=account,
        box=rng.choice(["INBOX", "INBOX", "Work"]),
        subject=[*rng.choices(WORDS, k=2), f"n{number}"],
        body=rng.choices(WORDS, k=3),
        files=rng.choices(WORDS, k=rng.randrange(2)),
        sender=rng.choice(PEOPLE),
        to=rng.sample(PEOPLE, 1),
        cc=rng.sample(PEOPLE, rng.randrange(3)),
        day=rng.randrange(20),
        read=rng.random() < 0.5,
        answered=rng.random() < 0.3,
        flag=rng.choice([None, None, 0, 4]),
        category=rng.choice([None, *CATEGORIES]),
        listed=rng.random() < 0.3,
        large=rng.random() < 0.2,
        id=f"n{number}@x.example",
    )
    deliver(
        home, accounts[account], " ".join(m.subject), m.box,
        body=" ".join(m.body) + "\n" + "0 " * 3000 * m.large,
        attachments=[(f"{name}.bin", "application/octet-stream", b"x") for name in m.files],
        sender=m.sender, to=m.to, cc=m.cc, date=at(m.day * DAY_MINUTES), message_id=m.id,
        read=m.read, answered=m.answered, flag=m.flag, category=m.category,
        headers={"List-Id": "<news.acme.example>"} if m.listed else {},
    )  # fmt: skip
    return m


def random_term(rng, scripted):
    """A query and its test. With `scripted`, only what means the same through the bridge."""
    word, other = rng.sample(WORDS, 2)
    piece = rng.choice(["ann", "acme", "cy@beta.example"])
    day, colour, category = rng.randrange(20), rng.choice([0, 4]), rng.choice(CATEGORIES)
    account, box = rng.choice(["Home", "G"]), rng.choice(["INBOX", "Work"])
    wanted_id = f"n{rng.randrange(40)}@x.example"

    def texts(m):
        return [" ".join(m.subject), " ".join(m.body), *m.files]

    terms = {
        f"subject:{word}": lambda m: word in m.subject,
        f"body:{word}": lambda m: word in m.body,
        f"subject:{word[:2]}*": lambda m: any(w.startswith(word[:2]) for w in m.subject),
        f"from:{piece}": lambda m: piece in m.sender,
        f"to:{piece}": lambda m: any(piece in person for person in m.to),
        f"cc:{piece}": lambda m: any(piece in person for person in m.cc),
        "is:unread": lambda m: not m.read,
        "is:answered": lambda m: m.answered,
        "is:flagged": lambda m: m.flag is not None,
        f"flag:{FLAG_COLOURS[colour]}": lambda m: m.flag == colour,
        f"after:2026-03-{day + 4:02}": lambda m: m.day >= day,
        f"before:2026-03-{day + 4:02}": lambda m: m.day < day,
        "larger:4k": lambda m: m.large,
        f"account:{account}": lambda m: m.account == account,
        f"rfc822msgid:{wanted_id}": lambda m: m.id == wanted_id,
    }
    if not scripted:
        terms |= {
            word: lambda m: any(word in text for text in texts(m)),
            f"{other}s": lambda m: any(other in text for text in texts(m)),
            f'"{word} {other}"': lambda m: any(f"{word} {other}" in text for text in texts(m)),
            f"filename:{word}": lambda m: word in m.files,
            "has:attachment": lambda m: bool(m.files),
            f"in:{box}": lambda m: m.box == box,
            "is:bulk": lambda m: m.listed,
            "list:news": lambda m: m.listed,
            f"category:{category}": lambda m: m.category == category,
        }
    return rng.choice(list(terms.items()))


def random_query(rng, scripted, depth=2):
    shape = rng.choice(["term", "not", "and", "or", "or"]) if depth else "term"
    if shape == "term":
        return random_term(rng, scripted)
    first, holds = random_query(rng, scripted, depth - 1)
    if shape == "not":
        return f"-({first})", lambda m: not holds(m)
    second, also_holds = random_query(rng, scripted, depth - 1)
    if shape == "and":
        return f"({first} {second})", lambda m: holds(m) and also_holds(m)
    return f"({first} OR {second})", lambda m: holds(m) or also_holds(m)


def test_all_sources_agree_with_the_model(home, account, start):
    rng = random.Random(1)
    accounts = {"Home": account, "G": home.add_account("G", "me@g.example", "gmail")}
    for each in accounts.values():
        home.add_mailbox(each, "Work")
    messages = []

    def receive(count):
        with home.batch():
            for _ in range(count):
                messages.append(add_random_message(home, accounts, rng, len(messages)))

    def compare(server, queries, scripted=False):
        for _ in range(queries):
            query, holds = random_query(rng, scripted)
            expected = [m for m in messages if holds(m)]
            assert server.found(query) == sorted(" ".join(m.subject) for m in expected), query
            totals = Counter(m.sender for m in expected)
            unread = Counter(m.sender for m in expected if not m.read)
            assert server.groups("sender", query) == {k: (totals[k], unread[k]) for k in totals}

    server = start(home, built=False)
    receive(25)
    compare(server, 80)
    server.build()
    receive(15)
    compare(server, 80)
    server.build()
    compare(server, 150)
    compare(start(home, built=False, **BRIDGE_ONLY), 8, scripted=True)
