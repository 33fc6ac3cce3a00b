"""Reading, flagging, junking and moving messages, and undoing that."""

from apple_mail_bridge.actions.definition import Action
from apple_mail_bridge.actions.triage.planning import plan_moves, reverse
from apple_mail_bridge.actions.triage.running import work

__all__ = ["ACTION", "plan_moves"]

# Every step starts from a look at how things stand, so going on is the same as starting.
ACTION = Action(perform=work, resume=work, reverse=reverse, seconds=15)
