"""The simulator's own files in a home folder. All lie outside `Library`, which is Mail's."""

SWITCHES = "simulator.json"
RUNS = "simulator-runs.jsonl"
HANGING_PID = "simulator-hanging.pid"
# What the mail servers know and Mail's files do not show: whole messages, and mailbox roles.
SERVER = "simulator-server"
SERVER_ROLES = f"{SERVER}/roles.json"


def server_copy(home: str, rowid: int) -> str:
    return f"{home}/{SERVER}/{rowid}.eml"
