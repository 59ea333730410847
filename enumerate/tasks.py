"""Independent pieces of work, run here or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from maxgent.enumerate.control import Control

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def workers(control: Control) -> int:
    """Return how many pieces can run at once."""
    if control.client is not None:
        return max(1, int(sum(control.client.nthreads().values())))
    return control.threads or os.cpu_count() or 1


def mapped(
    function: Callable[[Item], Answer], items: Iterable[Item], control: Control
) -> Iterator[Answer]:
    """Yield `function(item)` in order: from the cluster if there is one, else from this thread.

    `items` may be endless. A piece whose worker dies is run again by the scheduler.
    """
    client = control.client
    if client is None:
        yield from map(function, items)
        return
    futures = (client.submit(function, item, pure=False) for item in items)
    window = deque(islice(futures, 4 * workers(control)))
    try:
        while window:
            yield window[0].result()
            window.popleft()
            window.extend(islice(futures, 1))
    finally:
        client.cancel(list(window))
