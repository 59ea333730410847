"""The problems that counting is timed on."""

from random import Random
from typing import NamedTuple


class Shape(NamedTuple):
    name: str
    problem: str
    scales: str
    """From small to large. At the last, baseline.c needs some tens of seconds."""
    order: str = ""
    """The peers' loops, from the outermost: equalities close early, and long loops are inside.

    If empty, the variables in the order of their ranges.
    """
    delta: str = "0"
    eta: str = "0.05"
    theta: str = "0.15"


def table(rows: list[int], columns: list[int]) -> str:
    cells = [[f"t{i}{j}" for j in range(len(columns))] for i in range(len(rows))]
    lines = zip([*cells, *zip(*cells, strict=True)], rows + columns, strict=True)
    return "; ".join(f"{' + '.join(line)} = {total}" for line, total in lines)


def random_rows(seed: int, m: int, rows: int, least: int, most: int, bound: int) -> str:
    """Draw coefficients from `least` to `most`, and each bound within a twelfth of `bound`."""
    draw, lines = Random(seed).randint, []
    for _ in range(rows):
        terms = " + ".join(f"{draw(least, most)} x{i + 1}" for i in range(m)).replace("+ -", "- ")
        lines.append(f"{terms} <= {bound + draw(-bound // 12, bound // 12)}")
    return "; ".join(lines)


TWELVE = [f"x{i}" for i in range(1, 13)]

SHAPES = [
    Shape("network", "network", "15 23", "x4 x5 x6 x2 x1 x3", delta="0.01"),
    Shape("knapsack", "3a + 5b + 7c + 11d + 13e + 17f <= 100", "3.2 8", "f e d c b a"),
    Shape(
        "table 3×4",
        table([10, 14, 12], [7, 11, 8, 10]),
        "2 4",
        "t00 t01 t02 t03 t10 t20 t11 t21 t12 t22 t13 t23",
    ),
    Shape(
        "dice",
        "a + b + c + d + e + f = 100; a + 2b + 3c + 4d + 5e + 6f = 450",
        "1.4 2.7",
        "f e d c b a",
    ),
    Shape("box", "a <= 6; b <= 8; c <= 9; d <= 11; e <= 14", "2.5 7", "a b c d e"),
    Shape(
        "mixed signs",
        "2a - b + 3c - d + e <= 20; -a + 2b - c + 3d - 2e <= 15; a + b + c + d + e <= 30; "
        "a - 2b + c + d - e >= -25",
        "2.8 7.8",
        "c d a b e",
    ),
    Shape(
        "12 variables",
        f"{' + '.join(TWELVE)} <= 16; x1 + 2x2 + x3 + 3x4 + x5 + x6 <= 14; "
        "x5 + x6 + x7 + 2x8 + x9 + x10 <= 12",
        "0.9 1.625",
        "x4 x2 x8 x5 x6 x1 x3 x7 x9 x10 x11 x12",
    ),
    Shape(
        "12 variables, dense",
        "; ".join(
            f"{' + '.join(map('{} {}'.format, row, TWELVE))} <= {bound}"
            for row, bound in [
                ([3, 5, 2, 7, 4, 6, 1, 8, 3, 5, 2, 4], 60),
                ([6, 2, 7, 1, 5, 3, 8, 2, 4, 7, 3, 1], 62),
                ([2, 7, 4, 3, 8, 1, 5, 6, 7, 2, 1, 3], 58),
            ]
        ),
        "1 1.85",
        "x5 x8 x7 x9 x10 x2 x3 x4 x1 x6 x12 x11",
    ),
    Shape("11 variables, 3 dense rows", random_rows(111, 11, 3, 1, 9, 150), "1.12"),
    Shape("10 variables, 5 dense rows", random_rows(110, 10, 5, 1, 9, 190), "1.1"),
    Shape("20 variables, 4 dense rows", random_rows(120, 20, 4, 1, 9, 72), "1.15"),
    Shape(
        "7 variables, 4 mixed rows",
        f"{random_rows(107, 7, 4, -3, 5, 80)}; {' + '.join(TWELVE[:7])} <= 70",
        "1.18",
    ),
    Shape(
        "2 variables",
        "x + y <= 100; x >= 47; y >= 49",
        "100 1000",
        "y x",
        eta="1/99",
        theta="0.01",
    ),
    Shape(
        "3 variables",
        "x + y + z <= 100; 19.9 <= x <= 20.1; 29.9 <= y <= 30.1; 49.88 <= z <= 50.12",
        "200 1000",
        "x y z",
        eta="0.001",
        theta="0.001",
    ),
    Shape(
        "3 variables, fixed sum",
        "x + y + z = 100; 20 <= x <= 20.2; 30 <= y <= 30.2",
        "200 1000",
        "x y z",
        eta="0.0006",
        theta="0.004",
    ),
]
