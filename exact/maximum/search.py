"""A guess at the rows that bind and their multipliers, in floating point of any precision.

For a fixed s, the multipliers that minimise the convex function

    φ(λ) = λ·b/s + Σ_j χ_j,   χ = exp(−λA),   λ ≥ 0 on inequalities,

make x = sχ feasible. Then Σχ falls as s grows, and is 1 at s*. The inner problem is solved by
Newton's method on an active set, the outer by Newton's method inside a bracket. Working with λ,
not x, costs nothing extra when entries of x* lie hundreds of orders of magnitude apart.

Only midpoints of balls are used here, and nothing here is trusted.
"""

from collections.abc import Sequence

from flint import arb, ctx

from maxgent.exact.balls import ball
from maxgent.exact.maximum.steps import Imprecise, solve_roughly, step_length
from maxgent.exact.maximum.system import Equations, Guess, System, dot


def search(system: System, log_s2: arb) -> Guess:
    """Return a guess good to about half the working precision, or raise `Imprecise`."""
    return _Search(system, log_s2).run()


class _Search:
    def __init__(self, system: System, log_s2: arb) -> None:
        self._system = system
        self._tolerance = arb(2) ** -(ctx.prec // 4)
        self._damping = 1 + self._tolerance**3
        self._steps_left = 200 + 2 * ctx.prec + 20 * len(system.forms)
        self._log_s2 = self._log_sum = log_s2.mid()
        equalities = [i for i, equality in enumerate(system.equalities) if equality]
        self._inequalities = Equations(
            system, [i for i, equality in enumerate(system.equalities) if not equality]
        )
        self._activate(dict.fromkeys(system.independent(equalities), arb(0)))

    def run(self) -> Guess:
        low, high = None, self._log_s2
        while True:
            chi = self._project()
            total = sum(chi, arb(0))
            excess, here = total.log().mid(), self._log_sum
            # ln Σχ falls no faster than ln s grows, so the root lies beyond here + excess.
            low, high = (here + excess, high) if excess > 0 else (low, here + excess)
            targets = self._targets()
            drift = self._solve(chi, targets)
            slope = dot(targets, drift).mid()
            reach = 2 + 4 * abs(excess) + self._log_s2 - here
            step = (excess * total / slope).mid() if slope > 0 else reach
            if abs(step) < self._tolerance:
                break
            there = here + step.max(-reach).min(reach)
            slack = abs(step) / 2**10
            if low is not None and (there > high + slack if step > 0 else there < low - slack):
                there = (low + high) / 2
            self._log_sum = there.mid()
            if abs(there - here) < 1:
                self._advance(drift, (there - here).mid())
        small = self._tolerance * self._tolerance
        multipliers = {
            i: (value + step * change).mid()
            for (i, value), change in zip(self._active.items(), drift, strict=True)
        }
        binding = {i: v for i, v in multipliers.items() if self._system.equalities[i] or v > small}
        return Guess(binding, (here + step).mid())

    def _activate(self, multipliers: dict[int, arb]) -> None:
        self._active = multipliers
        self._equations = Equations(self._system, list(multipliers))

    def _chi(self) -> list[arb]:
        return [entry.mid() for entry in self._equations.chi(list(self._active.values()))]

    def _targets(self) -> list[arb]:
        inverse = (-self._log_sum).exp()
        return [b * inverse for b in self._equations.bounds]

    def _solve(self, chi: Sequence[arb], right: Sequence[arb]) -> list[arb]:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Imprecise
        matrix = self._equations.curvature(chi)
        # On the way, so many entries of χ may vanish that the matrix turns singular.
        for i in range(len(right)):
            matrix[i, i] *= self._damping
        return solve_roughly(matrix, right)

    def _project(self) -> list[arb]:
        """Minimise φ at the present s, and return χ."""
        while True:
            size = self._newton_step()
            # Rows may enter before the last digits are in, but a swap needs those digits.
            if size is None or size > 1 / 16:
                continue
            chi, settled = self._chi(), size < self._tolerance
            violated = self._violated(chi, self._tolerance**1.5 if settled else size)
            if not (violated and self._enter(violated, may_swap=settled)) and settled:
                return chi

    def _newton_step(self) -> arb | None:
        """Take one step. Return the full step's largest change in ln χ; `None` if rows left."""
        equations, chi, targets = self._equations, self._chi(), self._targets()
        residual = [a - b for a, b in zip(equations.times(chi), targets, strict=True)]
        direction = self._solve(chi, residual)
        limits = self._limits(direction)
        if stuck := {i for i, limit in limits.items() if limit.is_zero()}:
            self._activate({i: v for i, v in self._active.items() if i not in stuck})
            return None
        falls = [fall.mid() for fall in equations.combination(direction)]
        size = max(map(abs, falls))
        limit = min(limits.values(), default=arb.pos_inf())
        length = arb(1)
        if size > 1 / 4:
            length = step_length(chi, falls, dot(targets, direction), limit)
        return size if self._advance(direction, length) else None

    def _limits(self, direction: Sequence[arb]) -> dict[int, arb]:
        """Return, for each inequality, the length of step that brings its multiplier to 0."""
        return {
            i: (-value / change).mid()
            for (i, value), change in zip(self._active.items(), direction, strict=True)
            if change < 0 and not self._system.equalities[i]
        }

    def _advance(self, direction: Sequence[arb], length: arb) -> bool:
        """Move the multipliers; stop where one reaches 0, drop its row, and return `False`."""
        if length < 0:
            direction, length = [-change for change in direction], -length
        limits = self._limits(direction)
        first = min(limits, key=limits.__getitem__, default=None)
        whole = first is None or limits[first] > length
        length = length if first is None or whole else limits[first]
        for i, change in zip(self._active, direction, strict=True):
            value = (self._active[i] + length * change).mid()
            self._active[i] = value if self._system.equalities[i] or value > 0 else arb(0)
        if not whole:
            self._activate({i: v for i, v in self._active.items() if i != first})
        return whole

    def _violated(self, chi: Sequence[arb], tolerance: arb) -> list[int]:
        """List the rows that sχ breaks by more than a relative `tolerance`, worst first."""
        rows, inverse = self._inequalities, (-self._log_sum).exp()
        excesses = {}
        for i, left, b in zip(rows.rows, rows.times(chi), rows.bounds, strict=True):
            if i not in self._active and (excess := (left - b * inverse).mid()) > 0:
                terms = dot([*map(abs, self._system.balls()[i])], [*chi, inverse])
                excesses[i] = (excess / terms).mid()
        violated = (i for i, excess in excesses.items() if excess > tolerance)
        return sorted(violated, key=excesses.__getitem__, reverse=True)

    def _enter(self, violated: Sequence[int], may_swap: bool) -> bool:
        """Make some of the `violated` rows active, keeping the active rows independent."""
        active = list(self._active)
        entering = self._system.independent([*active, *violated])[len(active) :]
        if entering:
            self._activate(self._active | dict.fromkeys(entering, arb(0)))
        elif may_swap:
            # The row is a combination of active ones: shift weight onto it, which leaves χ alone.
            (weights,) = self._system.coordinates(active, violated[:1])
            direction = [-ball(weight).mid() for weight in weights]
            if not (limits := self._limits(direction)):
                raise Imprecise
            length = min(limits.values())
            self._advance(direction, length)
            self._activate(self._active | {violated[0]: length})
        return bool(entering) or may_swap
