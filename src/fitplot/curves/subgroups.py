"""Splitting the rows by the levels of `by=`."""

from dataclasses import replace

import numpy as np

from fitplot._core import prose
from fitplot._core.data import Data, Grouping, check_length, read_grouping
from fitplot._core.messages import warn
from fitplot._core.types import Column, Label, Vector
from fitplot.curves.kind import C
from fitplot.curves.rows import ScoredRows


def read_subgroups(data: Data, by: Column | Vector) -> Grouping:
    """Read `by=`, which must give each row one of a few levels."""
    subgroups = read_grouping(by, data.X, "by")
    check_length("by", subgroups.table.n_rows, data.y_name, data.n_rows)
    subgroups.check_levels()
    missing = np.count_nonzero(subgroups.codes < 0)
    if missing:
        raise ValueError(
            f"by must have a value for every row. Got {missing} missing of "
            f"{data.n_rows}. Drop those rows, or give them a level such as 'unknown'."
        )
    return subgroups


def split(models: list[ScoredRows[C]], subgroups: Grouping) -> list[ScoredRows[C]]:
    """Give each model's rows in each subgroup, leaving out those of only one class."""
    parts = []
    left_out = {}
    for rows in models:
        codes = subgroups.codes[rows.positions]
        for code, level in enumerate(subgroups.levels):
            name = _name(level, subgroups.name)
            mask = codes == code
            outcomes = rows.outcomes.compress(mask)
            if np.any(outcomes != outcomes[:1]):  # Some differ from the first.
                parts.append(replace(rows.part(mask, name), level=level))
            else:
                left_out[name] = f"{name} ({prose.count(len(outcomes), 'row')})"
    if not parts:
        raise ValueError(
            "by must have a subgroup with both positive and negative rows. Got none. "
            "Join some of its levels."
        )
    if left_out:
        remark = (
            "A curve needs both positive and negative rows, so the figure leaves out "
            f"{prose.series(left_out.values())}."
        )
        warn(f"{remark} To show those rows, join their subgroup to another in by.")
        parts[0] = replace(parts[0], remarks=[*parts[0].remarks, remark])
    return parts


def _name(level: Label, column: str) -> str:
    """Name a level. A bare 0 or True would tell a reader nothing without its column."""
    if isinstance(level, str):
        return level
    return prose.joined(" = ", [column, prose.level_name(level)])
