from typing import Any

from apple_mail_bridge.service import Call
from apple_mail_bridge.toolkit import paging, replies, selecting
from apple_mail_bridge.toolkit.definition import Param, Reply, Tool


async def search_messages(
    call: Call, sort: str | None, limit: int, cursor: str | None, **selection: Any
) -> Reply:
    query = selecting.build_query(**selection)
    cursors = paging.Cursors("search", sort, selection)
    hits = await call.reader.search(query.node, sort, limit, cursors.read(cursor))
    selecting.audit_scope(call, query.node, hits.coverage.catalog)
    rows = [{**replies.summary(e), "snippet": e.snippet} for e in hits.envelopes]
    coverage = replies.coverage_fields(call, hits.coverage, query.note)

    def page(count: int) -> Reply:
        next_cursor = cursors.write(hits.resume(count))
        # A gap in what was searched matters more than there being another page.
        stop = hits.coverage.stop
        if next_cursor and not stop:
            stop = paging.SIZE_LIMIT if count < len(rows) else paging.RESULT_LIMIT
        ending = paging.ending(stop, next_cursor)
        return {"messages": rows[:count], "total": hits.total, **ending, **coverage}

    reply = paging.largest_fitting(len(rows), page)
    replies.audit_messages(call, reply["messages"])
    return reply


TOOL = Tool(
    name="search_messages",
    command="search",
    title="Search mail",
    description=(
        "Search all accounts; gives summaries with ids. Trash and Junk are left out unless named "
        "or in:anywhere. total is exact or null; partial:true says why and how to go on."
    ),
    params=(
        selecting.query_param(
            'Gmail syntax: words "phrase" OR -not () prefix* from: to: cc: subject: body: '
            "filename: has:attachment is:unread|read|flagged|answered|bulk flag:red in: account: "
            "after: before: newer_than:7d older_than: larger:2M list: category: rfc822msgid:"
        ),
        selecting.ACCOUNT,
        selecting.MAILBOX,
        selecting.SINCE,
        selecting.UNTIL,
        Param("unread_only", "boolean", "", default=False),
        Param(
            "sort",
            "string",
            "Default: relevance for words, else newest",
            choices=("newest", "oldest", "relevance"),
        ),
        Param("limit", "integer", "1-100, default 20", default=20, bounds=(1, 100)),
        paging.CURSOR,
    ),
    run=search_messages,
    untrusted=True,
    columns=("date", "from", "subject", "mailboxes", "id"),
)
