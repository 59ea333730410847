"""Counting over C(δ): the walk, series, barvinok and enclosures."""

# numba's disk cache records the name under which a kernel was imported, and fails under any other.
if __name__ != "maxgent.enumerate":
    raise ImportError(f"import this package as maxgent.enumerate, not as {__name__}")
