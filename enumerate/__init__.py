"""Counting over C(δ): the walk, series, barvinok and enclosures."""
