"""A point of a region, by a short search. It shows that a set is not empty without weighing it."""

from maxgent.enumerate.geometry.propagation import propagate, terms_of, tightened
from maxgent.enumerate.geometry.region import Region

_STEPS_A_VARIABLE = 30


def witness(region: Region) -> tuple[int, ...] | None:
    """Halve the box, depth first, and narrow each half. `None` proves nothing."""
    if (narrow := tightened(region)) is None:
        return None
    m = len(narrow.variables)
    rows = narrow.conditions()
    forms = [terms_of(row.coefficients) for row in rows[m:]]
    boxes = [([row.low for row in rows], [row.high for row in rows])]
    for _ in range(_STEPS_A_VARIABLE * (m + 1)):
        if not boxes:
            break
        lower, upper = boxes.pop()
        if not propagate(forms, lower, upper):
            continue
        if (corner := tuple(lower[:m])) in narrow:
            return corner
        if free := [i for i in range(m) if lower[i] < upper[i]]:
            i = min(free, key=lambda i: upper[i] - lower[i])
            middle = (lower[i] + upper[i]) // 2
            boxes.append(([*lower[:i], middle + 1, *lower[i + 1 :]], upper.copy()))
            boxes.append((lower, [*upper[:i], middle, *upper[i + 1 :]]))
    return None
