"""The limits that hold where the user gives none."""

import math

from maxgent.enumerate.runtime.control import Control

EXACT_SECONDS = 900
"""With no time limit given, `auto` starts no exact count that should take longer."""
ENCLOSE_SECONDS = 60
"""With no time limit given, enclosures stop after this long…"""
ENCLOSE_WIDTH = 1.01
"""…and those of `count`, with no width or digits given either, once they are this tight."""


def longest_count(control: Control) -> float:
    """Return the greatest estimate with which `auto` starts an exact count."""
    return EXACT_SECONDS if control.remaining() == math.inf else control.remaining()
