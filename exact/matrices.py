"""Read matrices and vectors exactly, from lists, NumPy arrays and sympy matrices."""

from collections.abc import Mapping, Set, Sized
from fractions import Fraction
from typing import Any

from maxgent.exact import limits
from maxgent.exact.errors import InputError
from maxgent.exact.rational import rational


def items(array: Any, name: str) -> list[Any]:
    """List `array` along its first axis."""
    if hasattr(array, "toarray"):
        limits.check_shape(*array.shape)
        array = array.toarray()
    if hasattr(array, "__array__"):
        import numpy

        # A sympy matrix iterates over entries, and a data frame over labels; an array, over rows.
        # `tolist` would not do: it widens a float32, and so changes its shortest decimal.
        array = numpy.asarray(array)
        if array.ndim:
            return list(array)
    elif isinstance(array, Sized) and not isinstance(array, str | bytes | Mapping | Set):
        limits.check(len(array), limits.MAX_ENTRIES, f"entries in {name}")
        return list(array)  # type: ignore[call-overload,no-any-return]
    raise InputError(f"{name} must be a list or an array, not {type(array).__name__}")


class Matrices:
    """Reads the systems A·x = b and A·x ≤ b of one problem."""

    def __init__(self) -> None:
        self._budget = limits.DigitBudget()
        self._known: dict[tuple[type, object], Fraction] = {}

    def system(self, a: Any, b: Any, kind: str) -> list[tuple[tuple[Fraction, ...], Fraction]]:
        """Pair each row of A_`kind` with its entry of b_`kind`."""
        a_name, b_name = f"A_{kind}", f"b_{kind}"
        rows = [] if a is None else items(a, a_name)
        bounds = [] if b is None else self._flat(b, b_name)
        if len(rows) != len(bounds):
            raise InputError(f"{a_name} has {len(rows)} rows, but {b_name} has {len(bounds)}")
        limits.check_shape(len(rows), len(items(rows[0], f"{a_name}[0]")) if rows else 0)
        vectors = (self._vector(row, f"{a_name}[{i}]") for i, row in enumerate(rows))
        return list(zip(vectors, self._vector(bounds, b_name), strict=True))

    def _flat(self, vector: Any, name: str) -> list[Any]:
        """List a vector that may be given as a matrix of one row or one column."""
        entries = items(vector, name)
        if entries and isinstance(entries[0], Sized) and not isinstance(entries[0], str):
            limits.check_shape(len(entries), 1)
            rows = [items(row, f"{name}[{i}]") for i, row in enumerate(entries)]
            if len(rows) > 1 and any(len(row) != 1 for row in rows):
                raise InputError(f"{name} must be a vector, not a matrix")
            return [entry for row in rows for entry in row]
        return entries

    def _vector(self, vector: Any, name: str) -> tuple[Fraction, ...]:
        numbers = []
        for j, entry in enumerate(items(vector, name)):
            # With the type in the key, True is not 1 and the float 0.1 is not its binary value.
            key = (type(entry), entry)
            try:
                number = self._known[key]
            except KeyError:
                number = self._known[key] = rational(entry, f"{name}[{j}]")
                self._budget.spend(number)
            except TypeError:
                raise InputError(f"{name}[{j}] must be a number, not {key[0].__name__}") from None
            numbers.append(number)
        return tuple(numbers)
