"""Counting over C(δ): queries, the methods that answer them, and the choice among those."""
