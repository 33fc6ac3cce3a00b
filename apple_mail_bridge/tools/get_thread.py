from apple_mail_bridge.core.ids import MessageId
from apple_mail_bridge.core.model import Reply
from apple_mail_bridge.message.reader import Body
from apple_mail_bridge.reading.reader import Opened, Stop
from apple_mail_bridge.service import Call
from apple_mail_bridge.toolkit import content, paging, replies, selecting
from apple_mail_bridge.toolkit.definition import Tool

_MOST_A_PAGE = 60
# Earlier messages are opened again on a later page, to know what is merely quoted.
_CONTEXT_MESSAGES = 20
_BODY_BYTES = 8000
# Finding quotations takes far more time and memory than the text itself.
_COMPARED_CHARS = 200_000
_TIME_BUDGET = Stop("time_budget", "Time ran out; next_cursor gives the later messages.")


async def get_thread(call: Call, id: str, cursor: str | None) -> Reply:
    from apple_mail_bridge.message.quotes import without_quotes

    cursors = paging.Cursors("thread", id)
    after = cursors.read(cursor).get("after")
    start, *_ = await selecting.message_ids(call, [id])
    thread = await call.reader.thread(start)
    earlier = [e for e in thread.envelopes if after and e.position <= tuple(after)]
    ahead = thread.envelopes[len(earlier) :]
    # The page comes first, so that it is the context that goes without if time is short.
    asked = ahead[:_MOST_A_PAGE] + earlier[: -_CONTEXT_MESSAGES - 1 : -1]
    results = await call.reader.open([MessageId.of(envelope) for envelope in asked])
    opened = [
        (Opened(envelope, result.message, result.attachments, result.text_only), result.body)
        for envelope, result in zip(asked, results, strict=False)
        if isinstance(result, Opened)
    ]
    opened.sort(key=lambda pair: pair[0].envelope.position)
    texts = without_quotes([body.text[:_COMPARED_CHARS] for _, body in opened])
    shown = [
        (one.envelope.position, {**_row(one, body, text), **content.caveats(one, body)})
        for (one, body), text in zip(opened, texts, strict=True)
        if not after or one.envelope.position > tuple(after)
    ]

    def page(count: int) -> Reply:
        stop, next_cursor = thread.stop, None
        if count and shown[count - 1][0] < ahead[-1].position:
            is_short = count == len(shown) and len(results) < len(ahead[:_MOST_A_PAGE])
            stop = stop or (_TIME_BUDGET if is_short else paging.SIZE_LIMIT)
            next_cursor = cursors.write({"after": shown[count - 1][0]})
        return {
            "messages": [row for _, row in shown[:count]],
            "total": None if thread.stop else len(thread.envelopes),
            **paging.ending(stop, next_cursor),
            "source": call.reader.source,
        }

    reply = paging.largest_fitting(len(shown), page)
    replies.audit_messages(call, reply["messages"])
    return reply


def _row(opened: Opened, body: Body, text: str) -> Reply:
    listed = content.recipients(opened, "to", "cc") | content.attachments(opened)
    row = replies.summary(opened.envelope) | {
        name: items for name, items in listed.items() if items
    }
    row["body"] = text
    if paging.byte_size(text) > _BODY_BYTES or len(body.text) > _COMPARED_CHARS:
        # JSON doubles a newline, a quote or a backslash, and nothing else that is left.
        row["body"] = text.encode()[: _BODY_BYTES // 2].decode(errors="ignore")
        row["body_cut"] = "read_messages gives all of it"
    return row


TOOL = Tool(
    name="get_thread",
    command="thread",
    title="Read a thread",
    description=(
        "The conversation of a message across mailboxes, oldest first. Bodies omit what they "
        "merely quote; inline answers stay."
    ),
    params=(selecting.ID, paging.CURSOR),
    run=get_thread,
    untrusted=True,
)
