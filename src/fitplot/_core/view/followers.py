"""Finding columns that were made from others: x**2, log x, x*y, splines, months."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from fitplot._core.powers import exponents
from fitplot._core.sampling import sample_rows
from fitplot._core.scale import LINEAR, Scale
from fitplot._core.table import MOST_HAND_MADE, Table
from fitplot._core.types import Floats, Ints
from fitplot._core.view import relations
from fitplot._core.view.relations import Function

_MOST_DEGREE = 20
_MOST_ROWS, _MOST_CELLS, _MATCHED_ROWS = 2000, 2_000_000, 400
_TESTED_ROWS, _MOST_PRODUCTS = 20_000, 20_000
_MOST_SOURCES = 80  # that are searched from, which bounds the time for a wide table
_FUNCTIONS: list[Function] = [np.log, np.log1p, np.sqrt, np.exp, np.reciprocal, np.abs]
# Each part of a date counts one unit within another, from a first number.
_CALENDAR = [("Y", "", 1970), ("M", "Y", 1), ("D", "W", 0), ("h", "D", 0)]
_CALENDAR += [("D", "M", 1), ("D", "Y", 1)]

Term = tuple[list[int], Function]  # some columns, and a formula in them


class Rule(NamedTuple):
    """How to compute a column, or several, from others, in their scales' numbers."""

    targets: list[int]
    sources: list[int]
    function: Function
    is_product: bool = False  # of powers of its sources

    @property
    def columns(self) -> list[int]:
        return self.targets + self.sources

    def apply(self, known: dict[int, Floats]) -> None:
        """Add the targets to the columns that are known."""
        with np.errstate(all="ignore"):
            found = self.function(*(known[j] for j in self.sources))
        known.update(zip(self.targets, np.atleast_2d(found), strict=True))


class Search:
    """A search from the plotted columns outwards, on a sample of the rows.

    Every column starts open, and is settled when it gets a rule or is held. Rules use
    only settled columns, so they can be applied in the order in which they are found.
    """

    def __init__(
        self,
        table: Table,
        sample: Table,
        scales: dict[int, Scale],
        plotted: list[int],
        fixed: list[int],
    ) -> None:
        """Search the columns of `scales`. The `fixed` ones get no rule."""
        self.table, self.scales, self.plotted = table, scales, plotted
        self.values = {j: scale.encode(sample.column(j)) for j, scale in scales.items()}
        self.open = dict.fromkeys(j for j in scales if j not in (*plotted, *fixed))
        self.settled: list[int] = []
        self.rules: list[Rule] = []
        self.factors: dict[int, int] = {}  # for a product, its factor that is open
        self._columns = list(scales)
        self._matrix = np.array(list(self.values.values())).T
        self._tree = KDTree(_sketches(self._matrix[:_MATCHED_ROWS]))

    def follow_axes(self) -> None:
        """Find the functions of the plotted columns."""
        if len(self.plotted) == 2 and self.open:
            # All up to the highest degree, and then ratios such as x / y**2.
            powers = [*exponents(2, _MOST_DEGREE), *(exponents(2, 5) - 2)]
            self._match([(self.plotted, partial(_monomial, p)) for p in powers])
        self.settle([*self.plotted, *(rule.targets[0] for rule in self.rules)])
        if self.open and sum(not self.scales[j].discrete for j in self.plotted) == 2:
            self._follow_surfaces()
        most = len(self.plotted) + _MOST_PRODUCTS // len(self.scales)
        for j in self.settled[:most] if self.open else ():
            self._note_products(j)

    def settle(self, columns: Iterable[int]) -> None:
        """Take some columns as known, and find what follows them, breadth first."""
        queue = [j for j in columns if j in self.scales and j not in self.settled]
        for j in queue:
            self.open.pop(j, None)
        for j in queue:  # which grows
            n_rules = len(self.rules)
            is_needed = j in self.factors.values() or len(self.settled) < _MOST_SOURCES
            if self.open and is_needed:
                self._match(list(self._terms(j)))
                self._interpolate(j)
            self.settled.append(j)
            queue += [rule.targets[0] for rule in self.rules[n_rules:]]

    def follow_held(self, fixed: list[int], blocks: list[list[int]]) -> list[int]:
        """Hold the other columns in turn, factors first; list those with no rule."""
        self.settle(fixed)
        for block in blocks:  # whose open columns make way for those that are settled
            if taken := [j for j in block if j in self.settled and j not in fixed]:
                for j in [j for j in block if j in self.open]:
                    self.rules.append(Rule([j], [j, *taken], _unless_taken))
            self.settle(block)
        factors, held = set(self.factors.values()), []
        for j in sorted(self.open, key=lambda j: (j in self.factors, j not in factors)):
            if j in self.open:
                held.append(j)
                self.settle([j])
        return held

    def _terms(self, j: int) -> Iterator[Term]:
        """List the formulas to try in a column, alone or with a settled one."""
        for power in range(1, _MOST_DEGREE + 1):
            yield [j], partial(_monomial, [power])
        yield from (([j], function) for function in (*_FUNCTIONS, *self._calendar(j)))
        for k in self.settled[:_MOST_SOURCES]:
            for function in (np.multiply, np.add, np.subtract, np.divide):
                yield [k, j], function
            yield [j, k], np.divide

    def _calendar(self, j: int) -> list[Function]:
        if not self.scales[j].is_date:
            return []
        row = self.table.take(np.array([0]))
        return [partial(_date_part, row, j, self.scales[j], *u) for u in _CALENDAR]

    def _matches(self, terms: list[Term]) -> Iterator[Rule]:
        """Pair terms with columns by nearest sketch, and test the pairs."""
        some = [f(*(self.values[j][:_MATCHED_ROWS] for j in js)) for js, f in terms]
        sketches = _sketches(np.array(some).T)
        gaps, nearest = self._tree.query(sketches, 4, distance_upper_bound=0.02)
        tries: Counter[int] = Counter()
        # Rounded, so that the simpler of two terms that are equal comes first.
        order = np.argsort(gaps.round(9), axis=None, kind="stable")
        for place in order[: np.isfinite(gaps).sum()].tolist():
            k, j = place // 4, self._columns[nearest.flat[place]]
            if j in self.open and j not in terms[k][0] and tries[j] < 3:
                tries[j] += 1
                sources, term = terms[k]
                values, *x = self._on_more_rows([j, *sources])
                if function := relations.formula(term, term(*x), values):
                    is_product = getattr(term, "func", term) in (_monomial, np.multiply)
                    yield Rule([j], sources, function, is_product)

    def _on_more_rows(self, columns: list[int]) -> Floats:
        """Return columns on far more rows than the search has, where all are known."""
        rows = sample_rows(np.arange(self.table.n_rows), _TESTED_ROWS)
        values = [self.scales[j].encode(self.table.column(j)[rows]) for j in columns]
        return np.array(values)[:, np.isfinite(values).all(axis=0)]

    def _match(self, terms: list[Term]) -> None:
        for rule in self._matches(terms):
            self._take(rule)

    def _note_products(self, j: int) -> None:
        """Tell products from their factors, so that the factors are what is held."""
        others = self.scales.keys() - set(self.settled)
        for rule in self._matches([([j, k], np.multiply) for k in others]):
            product, _, factor = rule.columns
            # The factor is a ratio instead, if it comes later and moves more with j.
            ties = np.asarray(abs(np.corrcoef(self._on_more_rows(rule.columns))))
            if product > factor or ties[1, 0] > ties[1, 2]:
                self.factors.setdefault(product, factor)

    def _interpolate(self, j: int) -> None:
        """Find the columns that are steps or smooth curves along one."""
        x, is_discrete = self.values[j], self.scales[j].discrete
        for key in [*self._calendar(j), LINEAR.forward]:
            keys = key(x)
            order = np.lexsort((x, keys))[: np.isfinite(x).sum()]
            for k in self._calm_along(order):
                rows = order[np.isfinite(self.values[k][order])]
                is_new = np.append(True, np.diff(x[rows]) != 0) | is_discrete
                values = self.values[k][rows]
                if np.diff(values)[~is_new[1:]].any():
                    continue
                pair = keys[rows[is_new]], values[is_new]
                function = relations.steps(*pair)
                is_stepped = is_discrete or self.scales[k].discrete
                if key is LINEAR.forward and not is_stepped:
                    function = relations.curve(*pair) or function
                if function:
                    self._take(Rule([k], [j], partial(_chained, function, key)))

    def _follow_surfaces(self) -> None:
        """Find the columns that are smooth functions of both axes."""
        points = np.column_stack([self.values[j] for j in self.plotted])
        for k, function in relations.surfaces(points, self._matrix).items():
            if (j := self._columns[k]) in self.open and self.scales[j].is_number:
                values, *x = self._on_more_rows([j, *self.plotted])
                gaps = np.abs(function(*x) - values)
                # An exception to the rule stands out from the spline's own errors.
                if gaps.max() <= 1e4 * np.quantile(gaps, 0.99) + 1e-6 * np.ptp(values):
                    self._take(Rule([j], self.plotted, function))
                    self.settle([j])

    def _calm_along(self, order: Ints) -> list[int]:
        """List the open columns that move little from row to row, in this order."""
        if len(order) < 2 or len(self.settled) * self._matrix.size > 10 * _MOST_CELLS:
            return []
        moves, usual = (
            np.nansum(np.abs(np.diff(self._matrix[rows], axis=0)), axis=0)
            for rows in (order, np.sort(order))
        )
        is_calm = moves < min(0.6, 100 / len(order)) * usual
        return [j for j in np.array(self._columns)[is_calm].tolist() if j in self.open]

    def _take(self, rule: Rule) -> None:
        self.rules.append(rule)
        del self.open[rule.targets[0]]


def telling_rows(table: Table, plotted: Sequence[Floats], chosen: Ints) -> Table:
    """Sample in random order, after the ends of each axis and some `chosen` rows."""
    ends = [
        np.nan_to_num(x * sign, nan=np.inf).argmin()
        for x in plotted
        for sign in (1, -1)
    ]
    most = np.clip(_MOST_CELLS // table.n_columns, 200, _MOST_ROWS)
    rows = np.arange(table.n_rows)
    some, more = (
        np.random.default_rng(0).permutation(sample_rows(*pair))
        for pair in ((chosen, 100), (rows, most))
    )
    return table.take(np.array(list(dict.fromkeys([*ends, *some, *more]))))


def likely_bases(table: Table, columns: list[int]) -> Iterator[list[int]]:
    """Propose one column, and then two, from which the rest may have been made."""
    if not 1 < len(columns) <= MOST_HAND_MADE:
        return
    dates = [j for j in columns if table.is_date(j)]
    for size in (1, 2)[: len(columns) - 1]:
        if not dates:
            roots = _root_columns(table.few_rows().numbers(columns), size)
            yield from ([columns[k] for k in chosen] for chosen in islice(roots, 3))
        yield sorted([*dates, *(j for j in columns if j not in dates)][:size])


def _root_columns(numbers: Floats, size: int) -> Iterator[tuple[int, ...]]:
    """Products of powers are sums of logarithms: of low rank, with whole weights."""
    logs = np.log(np.abs(numbers[(np.isfinite(numbers) & (numbers != 0)).all(axis=1)]))
    spread = np.linalg.svd(logs, compute_uv=False)
    if len(spread) > size and spread[size] <= 1e-4 * spread[0]:
        for chosen in combinations(range(logs.shape[1]), size):
            weights = np.linalg.lstsq(logs[:, chosen], logs)[0]
            if weights.min() > -0.01 and np.abs(weights - weights.round()).max() < 0.01:
                yield chosen


def _sketches(columns: Floats) -> Floats:
    """Project standardised columns at random, so that rescaled copies coincide."""
    is_known = np.isfinite(columns)
    filled = np.where(is_known, columns, 0)
    centred = (filled - filled.sum(axis=0) / is_known.sum(axis=0)) * is_known
    unit = np.nan_to_num(centred / np.linalg.norm(centred, axis=0), posinf=0, neginf=0)
    return np.abs(unit.T @ np.random.default_rng(0).normal(0, 0.35, (len(unit), 8)))


def _monomial(powers: Sequence[int], *x: Floats) -> Floats:
    return np.prod(
        [v ** int(power) for v, power in zip(x, powers, strict=True)], axis=0
    )


def _unless_taken(held: Floats, *others: Floats) -> Floats:
    """Keep a one-hot column at its held value, unless another of its block has a 1."""
    return held * (1 - np.max(np.broadcast_arrays(*others), axis=0))


def _chained(outer: Function, inner: Function, x: Floats) -> Floats:
    return np.where(np.isnan(x), np.nan, outer(inner(x)))


def _date_part(
    row: Table, column: int, scale: Scale, unit: str, within: str, first: int, x: Floats
) -> Floats:
    """Count years, or the months within a year and so on, by the local clock."""
    dates = row.local_times(column, scale.decode(x))
    if within == "W":  # numpy's weeks begin on Thursday
        dates = dates + np.timedelta64(3, "D")
    start = dates.astype(f"datetime64[{within}]") if within else np.datetime64("1970")
    passed = dates.astype(f"datetime64[{unit}]") - start
    return passed / np.ones((), passed.dtype) + first
