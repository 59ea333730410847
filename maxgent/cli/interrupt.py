"""Ctrl-C ends the process within a second, even while the main thread is inside a compiler."""

import os
import signal
import socket
import threading
import time
from typing import NoReturn

STATUS = 130
_GRACE = 0.8
"""Seconds for the main thread to stop by itself, and to save a checkpoint."""


def watch() -> None:
    """Leave shortly after SIGINT, whether or not `KeyboardInterrupt` could be raised."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())

    def wait() -> None:
        while signal.SIGINT not in reader.recv(1):
            pass
        time.sleep(_GRACE)
        leave()

    threading.Thread(target=wait, daemon=True).start()


def leave() -> NoReturn:
    """End the process now. An orderly exit would free LLVM under a thread that still compiles."""
    os._exit(STATUS)
