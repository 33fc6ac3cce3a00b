"""Makes documents on all the machine's cores, in the order asked for."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context, parent_process

from apple_mail_bridge.core.settings import Settings
from apple_mail_bridge.index.documents import Fields, make_documents
from apple_mail_bridge.store.connection import Connection

BATCH_MESSAGES = 200
# Below this, starting processes takes longer than it saves.
_WORTH_A_POOL = 1500
# Each worker needs about 50 MB.
_MOST_WORKERS = 5


def batches(
    settings: Settings, connection: Connection, numbers: Sequence[int]
) -> Iterator[tuple[Sequence[int], list[Fields]]]:
    """Each batch of numbers, with the documents of those that still exist."""
    cut = [numbers[i : i + BATCH_MESSAGES] for i in range(0, len(numbers), BATCH_MESSAGES)]
    if len(numbers) < _WORTH_A_POOL:
        yield from ((batch, make_documents(settings, connection.view(), batch)) for batch in cut)
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    under_way: deque[tuple[Sequence[int], Future[list[Fields]]]] = deque()
    with ProcessPoolExecutor(workers, get_context("spawn"), _end_with_parent) as pool:
        for batch in cut:
            under_way.append((batch, pool.submit(_work, settings, batch)))
            # Few batches run ahead of the writer, which keeps memory flat.
            while len(under_way) > (0 if batch is cut[-1] else 2 * workers):
                done, future = under_way.popleft()
                yield done, future.result()


def _work(settings: Settings, numbers: Sequence[int]) -> list[Fields]:
    return make_documents(settings, _connection(settings).view(), numbers)


_connection = cache(Connection)


def _end_with_parent() -> None:
    def watch() -> None:
        parent = parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    gc.disable()  # Making documents leaves no cycles worth the collector's time.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
