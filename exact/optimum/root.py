"""The maximum of G(y) + y·ln q on an affine set Ay = b, by the interval Newton method.

With independent rows, the unknowns z = (λ, ln s) solve

    F(z) = (Aχ − b/s, Σχ − 1) = 0,   χ = q·exp(−λA).

At a root, y = sχ is positive, lies on the rows and has gradient ln(q/χ) = λA. As G is
concave, and strictly so except along rays, y is the one maximum. If b = 0 no root is isolated.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import arb, arb_mat, ctx

from maxgent.exact import deadline
from maxgent.exact.errors import Undecided
from maxgent.exact.numbers.balls import MOST_BITS, magnitude, precision
from maxgent.exact.numbers.linear import column
from maxgent.exact.optimum.equations import Equations, Pivoting
from maxgent.exact.optimum.steps import Imprecise, solve_roughly
from maxgent.exact.optimum.system import Guess, System

_TRIES = 6


@dataclass(frozen=True)
class Point:
    """Balls around the maximum, with errors of relative size about 2^−bits."""

    bits: int
    box: list[arb]
    multipliers: list[arb]
    log_sum: arb
    chi: list[arb]
    s: arb
    y: list[arb]


class Root:
    """A proved root of F near a guess; the constructor raises `Imprecise` if it finds none."""

    def __init__(self, system: System, guess: Guess) -> None:
        self._system = system
        self.rows, self.careful = list(guess.multipliers), guess.careful
        self._guard = ctx.prec // 2
        with precision(ctx.prec + self._guard):
            self._pivoting = None
            if guess.careful:
                chi = Equations(system, self.rows).chi(list(guess.multipliers.values()))
                self._pivoting = Pivoting(system, self.rows, chi)
            equations = Equations(system, self.rows, self._pivoting)
            self._point = _point(equations, self._isolate(equations, guess))

    def point(self) -> Point:
        """Enclose the maximum to the working precision or better."""
        wanted = ctx.prec
        while (known := self._point).bits < wanted:
            deadline.check("the search for x*")
            with precision(min(2 * max(known.bits, self._guard), wanted) + self._guard):
                equations = Equations(self._system, self.rows, self._pivoting)
                box = _contract(equations, known.box)
                if box is not None and _accuracy(box) > known.bits:
                    self._point = _point(equations, box)
            if self._point.bits < min(known.bits + 16, wanted):
                if self._guard > max(MOST_BITS, 64 * self._system.height):
                    raise Undecided(f"x* is too ill-conditioned to enclose to {wanted} bits")
                self._guard *= 2
        return self._point

    def _isolate(self, equations: Equations, guess: Guess) -> list[arb]:
        z = [*equations.from_given(list(guess.multipliers.values())), guess.log_sum]
        for _ in range(_TRIES):
            deadline.check("the search for x*")
            step = solve_roughly(*_linearise(equations, z, z))
            size = max(map(abs, step))
            if not size < 1:
                break
            z = [(value + change).mid() for value, change in zip(z, step, strict=True)]
            box = [arb(value, size + arb(2) ** (-3 * self._guard // 2)) for value in z]
            # A box that its Newton image falls inside holds exactly one root.
            image = _contract(equations, box)
            if image is not None and all(map(arb.contains_interior, box, image)):
                return image
        raise Imprecise


def _contract(equations: Equations, box: Sequence[arb]) -> list[arb] | None:
    """Return z − F′(box)⁻¹F(z) for the centre z: it contains every root in `box`."""
    centre = [value.mid() for value in box]
    matrix, residual = _linearise(equations, box, centre)
    step = matrix.solve(column(residual), nonstop=True).entries()
    image = [value + change for value, change in zip(centre, step, strict=True)]
    return image if all(value.is_finite() for value in image) else None


def _linearise(
    equations: Equations, box: Sequence[arb], centre: Sequence[arb]
) -> tuple[arb_mat, list[arb]]:
    """Return −F′(box) and F(centre), with the same exact factor on each row of both."""
    chi, inverse = equations.chi(box[:-1]), (-box[-1]).exp()
    lines = equations.curvature(chi).tolist()
    matrix = [[*line, -b * inverse] for line, b in zip(lines, equations.bounds, strict=True)]
    matrix.append([*equations.times(chi), arb(0)])

    chi, inverse = equations.chi(centre[:-1]), (-centre[-1]).exp()
    pairs = zip(equations.times(chi), equations.bounds, strict=True)
    residual = [*(left - b * inverse for left, b in pairs), sum(chi, arb(-1))]

    # Rows on tiny variables alone would otherwise drown in the rounding errors of the others.
    sizes = [max(entry.abs_upper() for entry in line) for line in matrix]
    if not all(size.is_finite() and size > 0 for size in sizes):
        return arb_mat(len(box), len(box)), residual
    return (
        arb_mat([[a / size for a in line] for line, size in zip(matrix, sizes, strict=True)]),
        [entry / size for entry, size in zip(residual, sizes, strict=True)],
    )


def _accuracy(box: Sequence[arb]) -> int:
    radius = max(value.rad() for value in box)
    return ctx.prec if radius.is_zero() else min(ctx.prec, -magnitude(radius))


def _point(equations: Equations, box: list[arb]) -> Point:
    chi, s = equations.chi(box[:-1]), box[-1].exp()
    multipliers, y = equations.to_given(box[:-1]), [s * entry for entry in chi]
    return Point(_accuracy(box), box, multipliers, box[-1], chi, s, y)
