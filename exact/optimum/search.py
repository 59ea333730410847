"""A guess at the rows that bind and their multipliers, in floating point of any precision.

For a fixed s, the multipliers that minimise the convex function

    φ(λ) = λ·b/s + Σ_j χ_j,   χ = q·exp(−λA),   λ ≥ 0 on inequalities,

make x = sχ feasible. Then Σχ falls as s grows, and is 1 at s*. The inner problem is solved by
Newton's method on an active set, the outer by Newton's method inside a bracket. Working with λ,
not x, costs nothing extra when entries of x* lie hundreds of orders of magnitude apart.

With a prior, a whole segment of a ray can be maximal. The search takes q slightly larger than it
is, which favours the far end of that segment.

Balls serve here as floats with an unbounded exponent, and nothing here is trusted.
"""

from collections.abc import Sequence

from flint import arb, ctx

from maxgent.exact import deadline
from maxgent.exact.numbers.balls import ball
from maxgent.exact.numbers.linear import dot
from maxgent.exact.optimum.equations import Equations, Pivoting
from maxgent.exact.optimum.steps import Imprecise, solve_roughly, step_length
from maxgent.exact.optimum.system import Guess, System


def search(system: System, log_s2: arb, careful: bool) -> Guess:
    """Return a guess good to about half the working precision, or raise `Imprecise`.

    A `careful` search recombines the rows at every step: see `Pivoting`.
    """
    return _ActiveSetSearch(system, log_s2, careful).run()


class _ActiveSetSearch:
    def __init__(self, system: System, log_s2: arb, careful: bool) -> None:
        self._system, self._careful = system, careful
        self._tolerance = arb(2) ** -(ctx.prec // 4)
        self._noise = self._tolerance**3
        self._bias = self._tolerance if system.prior_height else arb(0)
        self._steps_left = (1000 if careful else 150) + 20 * len(system.forms)
        self._log_s2 = self._log_sum = log_s2.mid()
        equalities = [i for i, equality in enumerate(system.equalities) if equality]
        self._inequalities = Equations(
            system, [i for i, equality in enumerate(system.equalities) if not equality]
        )
        self._activate(dict.fromkeys(system.independent(equalities), arb(0)))

    def run(self) -> Guess:
        low, high, last = None, self._log_s2, arb.pos_inf()
        while True:
            deadline.check("the search for x*")
            chi, equations = self._project()
            total = sum(chi, arb(0))
            excess, here = total.log().mid(), self._log_sum
            # ln Σχ falls no faster than ln s grows, so the root lies beyond here + excess.
            low, high = (here + excess, high) if excess > 0 else (low, here + excess)
            targets = self._targets(equations)
            drift = self._solve(equations, chi, targets)
            slope = dot(targets, drift).mid()
            drift = _floats(equations.to_given(drift))
            reach = 2 + 4 * abs(excess) + self._log_s2 - here
            # Σχ stays level while only rows with b = 0 bind.
            step = (excess * total / slope).mid() if slope > 0 else reach if excess > 0 else -reach
            if abs(step) < self._tolerance:
                return self._guess(drift, step)
            there = here + step.max(-reach).min(reach)
            if low is not None:
                slack = abs(step) / 2**10
                outside = there > high + slack if step > 0 else there < low - slack
                if outside or 2 * abs(step) > last:
                    there = (low + high) / 2
            elif last < abs(step) < 1:
                # Steps that grow from a tiny start would take long to pass the root.
                there = here - abs(step).sqrt()
            self._log_sum = there.mid()
            change = (there - here).mid()
            last = abs(change)
            if max(map(abs, _floats(self._given.combination(drift)))) * abs(change) < 4:
                self._advance([(change * rate).mid() for rate in drift], arb(1))

    def _guess(self, drift: Sequence[arb], step: arb) -> Guess:
        # A row with a negligible multiplier most likely has multiplier 0, and is not needed.
        least = arb.neg_inf() if self._careful else self._tolerance**2
        pairs = zip(self._active.items(), drift, strict=True)
        moved = {i: (value + step * rate).mid() for (i, value), rate in pairs}
        kept = {
            i: value for i, value in moved.items() if self._system.equalities[i] or value > least
        }
        return Guess(kept, (self._log_sum + step).mid(), self._careful)

    def _activate(self, multipliers: dict[int, arb]) -> None:
        self._active = multipliers
        self._given = Equations(self._system, list(multipliers))

    def _state(self) -> tuple[list[arb], Equations]:
        """Return χ, and the active rows in the form to compute with."""
        system, given = self._system, self._given
        exponents = given.combination(list(self._active.values()))
        powers = [(self._bias - exponent).mid().exp() for exponent in exponents]
        chi = [entry.mid() for entry in system.times_prior(powers)]
        if not all(entry > 0 for entry in chi):
            raise Imprecise
        if self._careful:
            return chi, Equations(system, given.rows, Pivoting(system, given.rows, chi))
        return chi, given

    def _targets(self, equations: Equations) -> list[arb]:
        inverse = (-self._log_sum).exp()
        return [b * inverse for b in equations.bounds]

    def _solve(self, equations: Equations, chi: Sequence[arb], right: Sequence[arb]) -> list[arb]:
        self._steps_left -= 1
        if self._steps_left < 0:
            raise Imprecise
        matrix = equations.curvature(chi)
        # On the way, so many entries of χ may vanish that the matrix turns singular.
        for i in range(len(right)):
            matrix[i, i] *= 1 + self._noise
        return solve_roughly(matrix, right)

    def _project(self) -> tuple[list[arb], Equations]:
        """Minimise φ at the present s, and return the state."""
        size = None
        while True:
            deadline.check("the search for x*")
            chi, equations = self._state()
            # Rows may enter before the last digits are in, but a swap needs those digits.
            if size is not None and size < 1 / 16:
                settled = size < self._tolerance
                violated = self._violated(equations, chi, self._tolerance**1.5 if settled else size)
                if violated and self._enter(violated, may_swap=settled):
                    size = None
                    continue
                if settled:
                    return chi, equations
            size = self._newton_step(equations, chi)

    def _newton_step(self, equations: Equations, chi: Sequence[arb]) -> arb | None:
        """Take one step. Return the full step's largest change in ln χ; `None` if rows left."""
        targets = self._targets(equations)
        residual = [a - b for a, b in zip(equations.times(chi), targets, strict=True)]
        # Rounding errors in the large entries would hide the tiny ones from the line search.
        step = [
            d if abs(d) > self._noise else arb(0) for d in self._solve(equations, chi, residual)
        ]
        direction = _floats(equations.to_given(step))
        limits = self._limits(direction)
        if stuck := {i for i, limit in limits.items() if limit.is_zero()}:
            self._activate({i: v for i, v in self._active.items() if i not in stuck})
            return None
        falls = _floats(equations.combination(step))
        size, length = max(map(abs, falls)), arb(1)
        if size > 1 / 4:
            limit = min(limits.values(), default=arb.pos_inf())
            length = step_length(chi, falls, dot(targets, step), limit)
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

    def _violated(self, equations: Equations, chi: Sequence[arb], tolerance: arb) -> list[int]:
        """List the rows that sχ breaks by more than a relative `tolerance`, worst first."""
        rows, point = self._inequalities, [*chi, (-self._log_sum).exp()]
        if pivoting := equations.pivoting:
            reduced = {i: pivoting.hull.reduce(self._system.forms[i]) for i in rows.rows}
            forms = {i: {j: arb(a) for j, a in enumerate(f) if a} for i, f in reduced.items()}
        else:
            triples = zip(rows.rows, rows.times(chi), self._targets(rows), strict=True)
            forms = {i: self._system.balls()[i] for i, left, right in triples if left > right}
        terms = {i: [a * point[j] for j, a in form.items()] for i, form in forms.items()}
        excesses = {
            i: (excess / sum(map(abs, own), arb(0))).mid()
            for i, own in terms.items()
            if i not in self._active and (excess := sum(own, arb(0))) > 0
        }
        violated = (i for i, excess in excesses.items() if excess > tolerance)
        return sorted(violated, key=excesses.__getitem__, reverse=True)

    def _enter(self, violated: Sequence[int], may_swap: bool) -> bool:
        """Make some of the `violated` rows active, keeping the active rows independent."""
        deadline.check("the search for x*")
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


def _floats(values: Sequence[arb]) -> list[arb]:
    """Round balls to floats, and to 0 where rounding errors are all that is left."""
    return [arb(0) if value.contains(0) else value.mid() for value in values]
