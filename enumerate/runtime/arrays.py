"""Steps in NumPy that several methods share."""

import numpy as np
from numpy.typing import NDArray


def ranges(
    starts: NDArray[np.int64], lengths: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the members of the given ranges, after the number of the range that each is in.

    >>> [part.tolist() for part in ranges(np.array([5, 3, 1]), np.array([2, 0, 1]))]
    [[0, 0, 2], [5, 6, 1]]
    """
    owners = np.repeat(np.arange(len(starts)), lengths)
    return owners, np.arange(len(owners)) + (starts + lengths - lengths.cumsum())[owners]
