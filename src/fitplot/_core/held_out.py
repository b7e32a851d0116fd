"""Reading ``test=(X, y)``: more rows to draw, which the model was not fitted on."""

from fitplot._core.data import Data
from fitplot._core.model.model import Model
from fitplot._core.prose import listing
from fitplot._core.table import Table
from fitplot._core.types import Rows, Vector

HeldOut = tuple[Rows, Vector] | None


def read_test(test: HeldOut, model: Model, table: Table) -> Data | None:
    """Check the pair, and that its rows have the columns of `table`, which is X."""
    match test:
        case None:
            return None
        case (X, y) if y is not None:
            return _read_pair(X, y, model, table)
    raise TypeError(f"test must be a pair (X, y). Got {test!r:.60}.")


def _read_pair(X: Rows, y: Vector, model: Model, table: Table) -> Data:
    try:
        data = Data.read(model.read_table(X), y)
    except (TypeError, ValueError) as error:
        raise type(error)(f"In test=(X, y): {error}") from None
    own = data.X
    is_renamed = own.is_named and table.is_named and own.keys != table.keys
    if own.n_columns != table.n_columns or is_renamed:
        raise ValueError(
            f"test must have the columns of X, in their order: {listing(table.keys)}. "
            f"Got {listing(own.keys)}."
        )
    return data
