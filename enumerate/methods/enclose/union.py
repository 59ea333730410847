"""The weight of a union of disjoint regions, of which most may be negligible."""

import heapq
from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import count, islice
from math import inf

import numpy as np

from maxgent.enumerate.geometry.region import Region
from maxgent.enumerate.methods.enclose.box import UPPER, height_at_peak
from maxgent.enumerate.methods.enclose.branch_and_bound import (
    BranchAndBound,
    Summand,
    bounded,
    round_effort,
    stacked,
)
from maxgent.enumerate.methods.enclose.coordinates import (
    Coordinates,
    fitted_coordinates,
    plain_coordinates,
)
from maxgent.enumerate.methods.enclose.elementary import log_sum
from maxgent.enumerate.methods.enclose.interval import EMPTY, UNKNOWN, Interval
from maxgent.enumerate.methods.enclose.level import BELOW

MEMORY = 100 * 2**20
"""Bytes for the regions that wait for coordinates of their own, and for those that have them."""


class RegionUnion:
    """Bounds that only ever tighten. A region gets coordinates of its own once it matters."""

    def __init__(
        self, whole: Region, parts: Iterable[Region | None], summand: Summand, pool: Executor
    ) -> None:
        """Take parts of `whole` that are `tightened`, each with at most one band more."""
        self.bounds = UNKNOWN
        self.work = 0.0
        """The effort so far, as in `round_effort`. Unlike time, it is the same in every run."""
        self._summand, self._pool = summand, pool
        self._row_count = len(whole.conditions()) + 1
        m = len(whole.variables)
        self._search = BranchAndBound(m, self._row_count, summand, pool)
        self._batch = min(32, 2 + round_effort(m) // 32)
        self._parts = iter(parts)
        self._listed = False
        self._listing_work = 0
        self._waiting: list[tuple[float, int, Region]] = []
        self._order = count()
        self._most_waiting = 2 + MEMORY // (16 * self._row_count * (m + 5))
        self._fits_left = self._most_waiting // 2
        self._dropped = EMPTY

    @property
    def finished(self) -> bool:
        """Whether more work would gain nothing."""
        tight = self.bounds.width < 1e-9 + 1e-12 * abs(self.bounds.lower) < inf
        return tight or (self._listed and self._search.exhausted and not self._worth_fitting())

    def step(self) -> None:
        """Do a fraction of a second of work."""
        # Until the list ends there is no upper bound, so it gets most of the effort.
        if not self._listed and (self._listing_work <= 0.8 * self.work or not self._has_work()):
            self._list()
        elif self._worth_fitting():
            self._fit()
        elif not self._search.exhausted:
            self.work += 8 + self._search.refine()
        waiting = log_sum(np.array([-entry[0] for entry in self._waiting]), 1.0)
        rest = Interval(-inf, waiting if self._listed else inf)
        self.bounds &= self._search.bounds + self._dropped + rest

    def _has_work(self) -> bool:
        return self._worth_fitting() or not self._search.exhausted

    def _worth_fitting(self) -> bool:
        if not self._waiting or self._fits_left <= 0:
            return False
        return self._search.exhausted or -self._waiting[0][0] > self._search.largest_gap - 2

    def _list(self) -> None:
        """Give the next few regions a quick upper bound, and let them wait in order of it."""
        parts = list(islice(self._parts, self._batch))
        self._listed = len(parts) < self._batch
        self._listing_work += 32 * len(parts)
        self.work += 32 * len(parts)
        systems = [
            plain_coordinates(part, self._summand.log_prior) for part in parts if part is not None
        ]
        if not systems:
            return
        polytopes, indices = stacked(systems, self._row_count), np.arange(len(systems))
        corners = np.array([coordinates.box for coordinates in systems])
        batch = bounded(polytopes, indices, corners, self._summand, self._pool)
        for coordinates, upper in zip(systems, batch.bounds[:, UPPER].tolist(), strict=True):
            if upper > -inf:
                heapq.heappush(self._waiting, (-upper, next(self._order), coordinates.region))
        if len(self._waiting) > self._most_waiting:
            self._waiting.sort()
            uppers = [-entry[0] for entry in self._waiting[self._most_waiting // 2 :]]
            self._dropped += Interval(-inf, log_sum(np.array(uppers), 1.0))
            del self._waiting[self._most_waiting // 2 :]

    def _fit(self) -> None:
        """Give the heaviest waiting regions fitted coordinates, and start to cut them."""
        systems: list[Coordinates] = []
        uppers = []
        log_prior, far = self._summand.log_prior, self._summand.side == BELOW
        threshold = -self._waiting[0][0] - 2
        while self._waiting and -self._waiting[0][0] >= threshold and len(systems) < self._batch:
            key, _, region = heapq.heappop(self._waiting)
            plain = plain_coordinates(region, log_prior)
            x = np.clip(height_at_peak(plain.rows, *plain.box)[1], *plain.box)
            coordinates = fitted_coordinates(region, log_prior, x, far_from_peak=far)
            if coordinates is not None:
                systems.append(coordinates)
                uppers.append(-key)
            self.work += 128
            self._fits_left -= 1
        if systems:
            self._search.add(systems, uppers)
