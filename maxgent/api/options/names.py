"""Options that list names, such as `claim` and `panel`."""

from collections.abc import Iterable


def names_in(given: object) -> list[str]:
    """Return each name once. The option may repeat, and each of its values may have commas.

    >>> names_in("a, b"), names_in(["b,c", "b"])
    (['a', 'b'], ['b', 'c'])
    """
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return list(dict.fromkeys(name.strip() for each in several for name in str(each).split(",")))
