"""Seeded random questions for `count`, each of which can be made as large as wanted."""

from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random

from shapes import table as margins

from maxgent.api.options.query import query_for
from maxgent.enumerate.query import sum_form
from maxgent.exact.weight import Multinomial, Unit
from maxgent.formats.problems import load


def row(coefficients):
    terms = (f"{a:+} x{i}" for i, a in enumerate(coefficients, 1) if a)
    return " ".join(terms).removeprefix("+")


def knapsack(random, m, n):
    weights = random.sample(range(1, random.choice([20, 60, 400]) * 2 ** max(0, m - 9)), m)
    return f"{row(weights)} {random.choice(['<=', '<=', '='])} {n * sum(weights) // m}"


def dice(random, m, n):
    mean = 1 + (m - 1) * random.uniform(0.3, 0.7)
    return f"{row([1] * m)} = {n}; {row(range(1, m + 1))} = {round(n * mean)}"


def table(random, m, n):
    def shares(count):
        weights = [random.uniform(1, 3) for _ in range(count)]
        parts = [1 + int(n * weight / sum(weights)) for weight in weights[1:]]
        return [n + count - sum(parts), *parts]

    height = random.choice([2, 3, 3, 4]) if m > 5 else random.choice([2, 3])
    rows, columns = shares(height), shares(max(3, round(m / (height - 1))))
    rows[0] += sum(columns) - sum(rows)
    return margins(rows, columns)


def bands(random, m, n):
    rows = [f"{row([1] * m)} {random.choice(['<=', '='])} {n}"]
    for _ in range(random.randint(1, 2)):
        weights = [1 + random.randrange(9) for _ in range(m)]
        middle, spread = n * sum(weights) / m, random.uniform(0.02, 0.2)
        rows.append(f"{int(middle * (1 - spread))} <= {row(weights)} <= {int(middle * 1.02) + 1}")
    return "; ".join(rows)


def dense(random, m, n):
    rows = [[random.randint(1, 9) for _ in range(m)] for _ in range(random.randint(2, 3))]
    return "; ".join(f"{row(a)} <= {int(n * sum(a) / m * random.uniform(0.9, 1.1))}" for a in rows)


def mixed(random, m, n):
    signed = [-3, -2, -1, 1, 2, 3]
    rows = [random.choices(signed, k=m) for _ in range(random.randint(1, 4))]
    cuts = [f"{row(a)} <= {int(n * random.uniform(0.1, 0.7))}" for a in rows]
    return "; ".join([f"{row([1] * m)} <= {n}", *cuts])


def chain(random, m, n):
    reach = random.randint(2, 3)
    m += random.choice([0, 1, m])
    links = [[0] * i + random.choices([1, 1, 2], k=reach) for i in range(m - reach + 1)]
    return "; ".join(f"{row(a)} <= {int(n * reach / m * random.uniform(1, 1.6))}" for a in links)


def box(random, m, n):
    sides = [f"x{i + 1} <= {1 + int(n / m * random.uniform(1, 3))}" for i in range(m)]
    return "; ".join(sides + random.choice([[], [f"{row([1] * m)} <= {n}"]]))


FAMILIES = (knapsack, dice, table, bands, dense, mixed, chain, box)
KINDS = ("points", "whole", "by sum", "prior", "eta", "theta", "points, theta")


@dataclass(frozen=True)
class Job:
    """Job `number` of a seed, with sums of about `n`. The families and kinds take turns."""

    seed: int
    number: int
    n: int = 24
    more_variables: int = 0

    @property
    def family(self):
        return FAMILIES[self.number % len(FAMILIES)]

    @property
    def kind(self):
        return KINDS[self.number % len(KINDS)]

    def _random(self, purpose):
        return Random(f"{self.seed} {self.number} {purpose}")

    @property
    def text(self):
        m = self._random("variables").randint(4, 9) + self.more_variables
        return self.family(self._random("rows"), m, self.n)

    @property
    def split(self):
        level = self._random("split").choice
        if self.kind == "eta":
            return {"eta": level(["0.003", "0.01", "0.03", "0.1"])}
        return {"theta": level(["0.03", "0.1", "0.2"])} if "theta" in self.kind else {}

    def query(self):
        problem, split = load(self.text), self.split
        query = query_for(problem, 0, split.get("eta"), split.get("theta"), False)
        if self.kind == "prior":
            rates = self._random("prior").choices(range(1, 10), k=len(query.region.variables))
            return replace(query, weight=Multinomial(tuple(map(Fraction, rates))), points=False)
        if self.kind == "by sum":
            return replace(query, grouping=sum_form(query.region))
        return replace(query, weight=Unit()) if "points" in self.kind else query

    def __str__(self):
        levels = "".join(f" = {level}" for level in self.split.values())
        return f"job {self.number}, {self.family.__name__}, {self.kind}{levels}"
