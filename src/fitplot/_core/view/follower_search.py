"""Finding columns that were made from others: x**2, log x, x*z, splines, months.

A column follows only where it must: it is a function of the columns that are plotted
or named, or the product of two others. Nothing here depends on the order of a frame's
columns.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from fitplot._core.model.model import Model
from fitplot._core.sampling import sample_rows
from fitplot._core.scale import Scale
from fitplot._core.table import Table
from fitplot._core.types import Floats, Ints
from fitplot._core.view import follower_evidence as evidence
from fitplot._core.view import follower_formulas as formulas
from fitplot._core.view.follower_formulas import Function
from fitplot._core.view.holding import categories, scale_of_levels
from fitplot._core.view.view import Known, read_columns

# The sample's size. A formula must hold on all of it, but is sought in its first rows.
_MOST_ROWS = 20_000
_MOST_CELLS = 2_000_000
_LEAST_ROWS = 200
_SHOWN_ROWS = 100  # of the named levels, which a sample of X could otherwise lack
_MATCHED_ROWS = 400  # with a formula
_CURVE_ROWS = 2000  # through which a spline is laid

# These bound the time for a wide table.
_MOST_PAIRS = 2000  # of open columns: all that 44 of them have
_MOST_PARTNERS = 300  # of one column
_MOST_KNOWN = 12  # that are combined with others

_SKETCH_SIZE = 32  # sums that stand for a column, in estimating its correlations
_LIKE = 0.999  # the correlation from which a formula is worth a full test
_LIKENESS_DECIMALS = 13  # beyond which correlations differ by rounding alone
_MOST_TESTED = 3  # formulas for one column, of those that are compared at once
# Sorted by its source, a curve moves about once across its range, where shuffled rows
# move as far in every few steps. This leaves room for some 30 turns.
_MOST_STEPS = 100
_MOST_SHARE = 0.6  # of the shuffled rows' moves, which is the bound for few rows


class Follower(NamedTuple):
    """How to compute a column from others, in the numbers of their scales."""

    target: int
    sources: list[int]
    formula: Function  # in the sources
    fitted: Function = np.asarray  # the way from its values to the target's

    @property
    def is_polynomial(self) -> bool:
        """Whether the target is made of products of powers of the sources."""
        function = getattr(self.formula, "func", self.formula)  # within a partial
        return function in (formulas.monomial, formulas.bilinear)

    @np.errstate(all="ignore")
    def __call__(self, known: Known) -> Floats:
        return self.fitted(self.formula(*(known[j] for j in self.sources)))


def downstream(followers: Iterable[Follower], columns: Iterable[int]) -> list[Follower]:
    """Pick the followers, in order, that change when `columns` do."""
    moving = set(columns)
    picked = []
    for follower in followers:
        if moving.intersection(follower.sources):
            moving.add(follower.target)
            picked.append(follower)
    return picked


def affordable(table: Table, rows: Ints) -> Ints:
    """Sample as many of `rows` as are worth searching or fitting, given their width."""
    most = np.clip(_MOST_CELLS // table.n_columns, _LEAST_ROWS, _MOST_ROWS)
    return sample_rows(rows, most)


class Search:
    """A search from the known columns outwards, in a shuffled sample of the rows.

    Every column starts open. It is known once it is plotted or named, or follows.
    Followers are made from known columns only, so they apply in the order found.
    """

    @np.errstate(all="ignore")
    def __init__(
        self, model: Model, table: Table, axes: dict[int, Scale], shown: Ints
    ) -> None:
        """Read a sample of X that has some `shown` rows. `axes` are those plotted."""
        every = set() if table.is_wide_and_sparse else table.every_column
        others = every.difference(axes, model.unused_columns(table), table.constants)
        levelled = categories(model, table, others)
        rows = _sampled_rows(table, axes, shown) if others else np.arange(1)
        sample = table.take(rows)
        self._row = sample.take(np.arange(1))  # which knows the time zones

        self.scales = dict(axes)
        # What is made from a column tends to have a longer name, so those come last.
        for j in sorted(others, key=lambda j: (len(table.name(j)), table.name(j))):
            if j not in levelled:
                self.scales[j] = Scale.of(sample, j)
                continue
            # The 1 of a flag may be too rare for the sample.
            scale = scale_of_levels(table if j in table.flags else sample, j)
            if scale.levels:
                self.scales[j] = scale

        self.known: list[int] = []
        self.open = [*self.scales]
        self.followers: list[Follower] = []
        self.values = read_columns(sample, self.scales)
        self._flags = table.flags
        self._columns = np.array(self.open)  # those of the matrix
        self._matrix = np.column_stack([v[:_CURVE_ROWS] for v in self.values.values()])
        self._sketches = _sketches(self._matrix[:_MATCHED_ROWS])

    def close(self, columns: Collection[int]) -> None:
        """Keep some columns from becoming followers."""
        self.open = [j for j in self.open if j not in columns]

    @np.errstate(all="ignore")
    def settle(self, columns: Iterable[int]) -> None:
        """Take some columns as known, and find all their functions, breadth first."""
        queue = [j for j in columns if j in self.scales]
        self.close(queue)
        searched = []

        def adopt(search: Iterator[Follower]) -> None:
            found = [*search] if self.open else []  # the search is lazy
            targets = [follower.target for follower in found]
            self.followers += found
            self.close(targets)
            queue.extend(targets)

        while queue:
            j = queue.pop(0)
            self.known.append(j)
            searched.append(j)
            pairs = [[k, j] for k in self.known[:_MOST_KNOWN]]
            for sources, functions in [
                ([[j]], [*formulas.OF_ONE, *self._calendar(j)]),
                (pairs, [*formulas.PRODUCTS, *formulas.RATIOS]),
                (pairs, [formulas.bilinear]),
            ]:
                adopt(self._formulas(sources, functions, self.open))
            while searched and not queue:  # only what has no formula is interpolated
                adopt(self._curves(searched.pop(0)))

    @np.errstate(all="ignore")
    def relations(self, most_pairs: int = _MOST_PAIRS) -> list[Follower]:
        """Find the sums and products of two columns, of which at least one is open."""
        known = self._amounts(self.known)[:_MOST_KNOWN]
        unknown = self._amounts(self.open)
        if not unknown:
            return []
        firsts = known + unknown[: max(2, most_pairs // len(unknown))]
        targets = {*self.known, *self.open}
        found: list[Follower] = []
        for j in firsts:
            # An open column has been paired already with those before it.
            start = unknown.index(j) if j in unknown else 0
            pairs = [[j, k] for k in unknown[start:][:_MOST_PARTNERS]]
            for functions in formulas.PRODUCTS, [formulas.bilinear]:
                matches = self._formulas(pairs, functions, targets)
                found += filter(self._needs_both, matches)
                # A plain product needs no second explanation.
                targets -= {f.target for f in found if f.formula is formulas.PRODUCT}
        return found

    def products(self, relations: list[Follower]) -> list[Follower]:
        """Pick a relation for each open column that is surely a product, in order."""
        found = [f for f in relations if f.target in self.open and self._is_product(f)]
        # Of two columns that could each be made from the other, neither is.
        links = {(f.target, j) for f in found for j in f.sources}
        found = [f for f in found if links.isdisjoint(product(f.sources, [f.target]))]

        # Factors come before their products.
        waiting = {follower.target for follower in found}
        ordered: list[Follower] = []
        while True:
            for follower in found:
                if follower.target in waiting and waiting.isdisjoint(follower.sources):
                    waiting.remove(follower.target)
                    ordered.append(follower)
                    break
            else:
                return ordered

    def _is_product(self, relation: Follower) -> bool:
        """Whether a relation multiplies two columns, which may have been centred."""
        values, u, v = self._complete(relation.target, *relation.sources)
        if relation.formula is formulas.bilinear:
            return evidence.is_better(relation.formula(u, v), np.c_[u, v], values)
        is_plain = relation.formula is formulas.PRODUCT
        return is_plain and not evidence.is_numerator(values, u, v)

    def _needs_both(self, relation: Follower) -> bool:
        """Whether a relation says more than that its target is a copy of one source."""
        values, u, v = self._complete(relation.target, *relation.sources)
        terms = relation.formula(u, v)
        return all(evidence.is_better(terms, x, values) for x in (u, v))

    def _amounts(self, columns: list[int]) -> list[int]:
        """Pick the columns that can be multiplied: numbers, and flags of 0 and 1."""
        return [j for j in columns if self.scales[j].is_number or j in self._flags]

    def _calendar(self, column: int) -> list[Function]:
        return formulas.calendar(self._row, column, self.scales[column])

    def _formulas(
        self,
        sources: list[list[int]],
        functions: list[Function],
        targets: Collection[int],
    ) -> Iterator[Follower]:
        """Find the `targets` that are one of the `functions` of one of the `sources`.

        Each is tested against the few that correlate best with it.
        """
        tried = [*product(functions, sources)]
        made = [
            function(*(self.values[j][:_MATCHED_ROWS] for j in columns))
            for function, columns in tried
        ]
        # The multiple correlation (column, formula), as a formula may have parts.
        parts = np.split(_sketches(np.column_stack(made)), len(tried), axis=1)
        likeness = np.linalg.norm(self._sketches.T @ np.linalg.qr(parts).Q, axis=2).T
        has_match = (likeness > _LIKE).any(axis=1)

        for place in np.flatnonzero(has_match & np.isin(self._columns, [*targets])):
            target = self._columns.item(place)
            own = likeness[place]
            # Rounded, so that the simpler of two formulas that are equal comes first.
            ranked = np.argsort(-own.round(_LIKENESS_DECIMALS), kind="stable")
            alike = (tried[k] for k in ranked[own[ranked] > _LIKE])
            others = ((f, columns) for f, columns in alike if target not in columns)
            for function, columns in islice(others, _MOST_TESTED):
                values, *inputs = self._complete(target, *columns)
                fitted = evidence.formula(function, inputs, values)
                if fitted:
                    yield Follower(target, columns, function, fitted)
                    break

    def _curves(self, source: int) -> Iterator[Follower]:
        """Find the columns that are steps or smooth curves along one, or its parts."""
        x = self.values[source][:_CURVE_ROWS]
        is_discrete = self.scales[source].discrete
        n_known: int = np.isfinite(x).sum()
        most_moves = min(_MOST_STEPS / max(n_known, 1), _MOST_SHARE) * self._moves
        unexplained = set(self.open)

        parts: list[Function] = [*self._calendar(source), np.asarray]
        for part in parts:
            keys = part(x)
            order = np.lexsort((x, keys))[:n_known]
            is_calm = _moves(self._matrix[order]) < most_moves
            for j in filter(unexplained.__contains__, self._columns[is_calm].tolist()):
                column = self.values[j]
                rows = order[np.isfinite(column[order])]
                # Repeated rows are no evidence, but they must agree.
                is_new = is_discrete | (np.diff(x[rows], prepend=np.nan) != 0)
                is_changed = np.diff(column[rows], prepend=np.nan) != 0
                if rows.size < 2 or (is_changed & ~is_new).any():
                    continue

                distinct = rows[is_new]
                along = keys[distinct]
                values = column[distinct]
                fitted = None
                if part is np.asarray and not (is_discrete or self.scales[j].discrete):
                    fitted = evidence.curve(along, values)
                fitted = fitted or evidence.steps(along, values, rows.size)
                if fitted:
                    unexplained.remove(j)
                    yield Follower(j, [source], part, fitted)

    @cached_property
    def _moves(self) -> Floats:
        """How far each column moves between shuffled rows."""
        return _moves(self._matrix)

    def _complete(self, *columns: int) -> Floats:
        """Return (columns, rows) for the rows of the sample where none is missing."""
        values = np.array([self.values[j] for j in columns])
        return values[:, np.isfinite(values).all(axis=0)]


def _sampled_rows(table: Table, axes: dict[int, Scale], shown: Ints) -> Ints:
    """Pick the ends of the axes, some `shown` rows, and then any others, each once."""
    # The ends come first, so that followers are known all along the axes.
    along = map(np.ma.masked_invalid, read_columns(table, axes).values())
    ends = [end for x in along for end in (x.argmin(), x.argmax())]
    shuffled = np.random.default_rng(0).permutation
    own = shuffled(sample_rows(shown, _SHOWN_ROWS))
    others = shuffled(affordable(table, table.every_row))
    return np.fromiter(dict.fromkeys([*ends, *own, *others]), int)


def _sketches(columns: Floats) -> Floats:
    """Sum centred columns over runs of shuffled rows, and scale them to length 1.

    Products of these count sketches are quick estimates of correlations.
    """
    is_known = np.isfinite(columns)
    means = columns.sum(axis=0, where=is_known) / is_known.sum(axis=0)
    centred = np.where(is_known, columns - means, 0)
    n_rows = len(columns)
    starts = range(0, n_rows, 1 + n_rows // _SKETCH_SIZE)
    sums = np.add.reduceat(centred, starts)
    return np.nan_to_num(sums / np.linalg.norm(sums, axis=0), posinf=0, neginf=0)


def _moves(matrix: Floats) -> Floats:
    """Return the mean step of each column from one row to the next."""
    return np.nansum(np.abs(np.diff(matrix, axis=0)), axis=0) / len(matrix)
