"""The time that one call has left."""

import time

# Hosts give up at 60 seconds; this leaves room to stop a child and still answer within 50.
CALL_SECONDS = 47.0
# Huge messages are slow to read, and a row in a list can do without its snippet.
SNIPPET_SECONDS = 3.0


class Budget:
    def __init__(self, seconds: float = CALL_SECONDS) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()

    def charge(self, seconds: float) -> None:
        """Count time that a program saw pass but this process did not, as in the simulator."""
        self._end -= max(0.0, seconds)
