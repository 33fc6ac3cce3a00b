from typing import Any

from apple_mail_bridge.compose.params import MESSAGE
from apple_mail_bridge.core.model import Reply
from apple_mail_bridge.service import Call
from apple_mail_bridge.toolkit.definition import Param, Tool


async def prepare_send(call: Call, **arguments: Any) -> Reply:
    from apple_mail_bridge import pipeline
    from apple_mail_bridge.compose import request, sending

    message = await request.build(call, request.Request(**arguments))
    return await pipeline.submit(call, *await sending.plan(call, message))


TOOL = Tool(
    name="prepare_send",
    command="send",
    title="Prepare to send",
    description=(
        "Preview a new message, reply, forward or saved draft. Sends nothing: commit_action with "
        "its token asks the user, then sends."
    ),
    params=(*MESSAGE, Param("draft", "string", "Id of a saved draft to send")),
    run=prepare_send,
    groups=("send",),
    read_only=False,
    untrusted=True,
)
