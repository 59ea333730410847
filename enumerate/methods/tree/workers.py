"""Who does a step: NumPy if the job is small, and otherwise compiled kernels on every core."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from maxgent.enumerate.methods.tree.layout import BEYOND, Ints, Scratch
from maxgent.enumerate.runtime import tasks
from maxgent.enumerate.runtime.control import Control
from maxgent.enumerate.runtime.progress import Stopwatch

Answer = TypeVar("Answer")

MOST_VECTORISED = 5 * 10**5
"""The most pairs or entries in a step that NumPy does."""
_SCRATCH_ENTRIES = 2**24
"""Shared among the threads. Each takes 32 bytes, once it is used."""
_MOST_THREADS = 16
_CHUNK_SECONDS = 0.02
_WORTH_THREADS = 0.015


class Workers:
    """The threads of one job, with their working space and the job's progress line."""

    def __init__(self, control: Control, *, wide: bool, compiled: bool) -> None:
        self.threads = min(tasks.workers(replace(control, client=None)), _MOST_THREADS)
        self.control = replace(control, client=None, threads=self.threads)
        self.dtype = np.dtype(complex if wide else float)
        self.state = ""
        """What the progress line says last."""
        self._compiled, self._local = compiled or wide, threading.local()

    def compiled(self, size: float) -> bool:
        """Tell whether a step of this size goes to the kernels. Once one has, all do."""
        self._compiled |= size > MOST_VECTORISED
        return self._compiled

    def halve(self) -> bool:
        """Go on with half of the threads, if that gives each more space."""
        if self.threads <= 2:
            return False
        self.threads, self._local = (self.threads + 1) // 2, threading.local()
        self.control = replace(self.control, threads=self.threads)
        return True

    def scratch(self, pairs: int) -> Scratch:
        """Return the calling thread's space, for states with at most so many pairs."""
        if not hasattr(self._local, "scratch"):
            size = _SCRATCH_ENTRIES // max(2, self.threads)
            kinds = (np.int64, self.dtype, np.int32, np.int32, np.int64, self.dtype)
            self._local.scratch = Scratch(*(np.empty(size, kind) for kind in kinds))
            self._local.scratch.keys[0] = BEYOND
        scratch: Scratch = self._local.scratch
        return scratch._replace(pairs=np.empty(4 * pairs, np.int64))

    def sifted(self) -> Ints:
        """Return the calling thread's room for what `sift` finds. New pages would cost more."""
        if not hasattr(self._local, "sifted"):
            self._local.sifted = np.empty((6, 2**18), np.int64)
        room: Ints = self._local.sifted
        return room

    def each(
        self,
        job: str,
        work: Callable[[slice], Answer],
        count: int,
        seconds: float,
        *,
        serial: bool = False,
    ) -> Iterator[Answer]:
        """Do `work` on slices of range(`count`), which should take one core `seconds` in all."""
        watch = Stopwatch(self.control, job)
        watch.state = self.state
        alone = serial or self.threads == 1 or seconds < _WORTH_THREADS
        chunks = min(count, int(seconds / _CHUNK_SECONDS) + (1 if alone else 4 * self.threads))
        slices = (slice(count * k // chunks, count * (k + 1) // chunks) for k in range(chunks))
        watch.tick(0)
        answers = (
            map(work, slices)
            if alone
            else tasks.threaded(work, slices, self.control, lambda: watch.tick(done))
        )
        done = 0.0
        for place, answer in enumerate(answers, 1):
            watch.tick(done := place / chunks)
            yield answer
