"""Every library's frame gives the same picture, and by= and groups= read alike."""

from datetime import date, datetime
from decimal import Decimal

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from fitplot import compute_regression, plot_boundary, plot_regression, plot_roc

GENERATOR = np.random.default_rng(0)
DAYS = pd.date_range("2020-01-01", periods=3)
X = pd.DataFrame(
    {
        "dose": GENERATOR.normal(size=60),
        "site": GENERATOR.choice(list("bacde"), 60),
        "time": DAYS[GENERATOR.integers(0, 3, 60)],
        "local": DAYS[GENERATOR.integers(0, 3, 60)].tz_localize("Asia/Tokyo"),
        "day": DAYS[GENERATOR.integers(0, 3, 60)].date,
    }
)
DATES = ["time", "local", "day"]
Y = X.dose + GENERATOR.normal(size=60)
TABLE = pa.Table.from_pandas(X)
ENCODED = TABLE.set_column(1, "site", TABLE["site"].dictionary_encode())
FRAMES = {
    "pyarrow": TABLE,
    "pyarrow dictionary": ENCODED,
    "pandas on Arrow": ENCODED.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow(ENCODED),
}


def model_of(frame):
    """A function of every column, which insists on the dtypes of a frame."""
    schema = nw.from_native(frame).schema

    def model(rows):
        rows = nw.from_native(rows)
        assert rows.schema == schema
        days = [rows[name].to_numpy().astype("datetime64[D]") for name in DATES]
        is_first = rows["site"].to_numpy() == "a"
        return rows["dose"].to_numpy() + is_first + [2, 3, 5] @ np.array(days, float)

    return model


CALLS = [
    {"features": "site"},
    {"features": "day"},
    {"features": "site", "at": "average"},
    {"features": "site", "at": {"time": datetime(2020, 1, 3)}},
    {"features": "site", "at": {"time": np.datetime64("2020-01-03")}},
    {"features": "day", "at": {"site": "a", "local": X.local.max()}},
    {"features": "site", "at": {"day": date(2020, 1, 1)}},
]


@pytest.fixture(scope="module", params=CALLS, ids=str)
def with_pandas(request):
    """The options of a call, and its result."""
    return request.param, compute_regression(model_of(X), X, **request.param)


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_gives_what_pandas_does(kind, with_pandas):
    options, expected = with_pandas
    fit = compute_regression(model_of(FRAMES[kind]), FRAMES[kind], **options)
    assert_allclose(fit.grid, expected.grid)
    assert_allclose(fit.prediction, expected.prediction, rtol=1e-12)
    assert fit.held.get("dose") == expected.held.get("dose")


def legend_of(display):
    return " ".join(text.get_text() for text in display.legend_.get_texts())


@pytest.mark.parametrize("frame", [X, *FRAMES.values()], ids=["pandas", *FRAMES])
def test_dates_of_by_are_labelled_by_their_own_clock(frame):
    display = plot_regression(None, model_of(frame), frame, features="site", by="local")
    assert [key.day for key in display.regressions] == [1, 2, 3]
    assert "2020-01-01" in legend_of(display)
    assert "2019" not in legend_of(display)


def test_and_so_are_subgroups_of_a_score():
    legend = legend_of(plot_roc(None, y_true=Y > 0, y_score=X.dose, by=X.local))
    assert "2020-01-03" in legend
    assert "2019" not in legend


def on_dose(final, y):
    columns = make_column_transformer(("passthrough", ["dose"]))
    return make_pipeline(columns, final).fit(X, y)


def test_by_takes_a_columns_values_as_it_does_its_name():
    # The levels first occur as c, b, d, which is neither sorted nor the reverse.
    frame = X.loc[X.site.between("b", "d"), ["dose", "site"]]
    site = frame.site

    def model(rows):
        return rows.dose + (rows.site == "b")

    named = compute_regression(model, frame, features="dose", by="site")
    for values in site, site.to_numpy(), list(site), pl.Series(list(site)):
        given = compute_regression(model, frame, features="dose", by=values)
        assert list(given) == list(named) == ["b", "c", "d"]
        assert_allclose(given["b"].prediction, named["b"].prediction)


def test_groups_take_a_columns_name_as_they_do_its_values():
    line = on_dose(LinearRegression(), Y)
    named, given, without = (
        compute_regression(line, X, Y, band="confidence", groups=groups).lower
        for groups in ("site", X.site, None)
    )
    assert_allclose(named, given)
    assert not np.allclose(named, without)

    risk = on_dose(LogisticRegression(), Y > 0)
    named, given, without = (
        plot_roc(None, risk, X, Y > 0, groups=groups).table()
        for groups in ("site", X.site, None)
    )
    assert named == given != without


@pytest.mark.parametrize("argument", ["by", "groups"])
@pytest.mark.parametrize(
    ("given", "message"),
    [("ward", "'ward'.*'site'"), (X.site[:9], "9 and 60"), (X, "one value for each")],
    ids=["name", "length", "frame"],
)
def test_both_refuse_alike(argument, given, message):
    with pytest.raises(ValueError, match=f"{argument} .*{message}"):
        compute_regression(model_of(X), X, features="dose", **{argument: given})


def along_first(model, rows, **options):
    return compute_regression(model, rows, features=0, **options)


@pytest.mark.parametrize(
    ("cells", "held"),
    [
        ([True, False, True], True),
        ([Decimal(3), Decimal(1), None], Decimal(1)),
        ([[1], [2], [2]], [2]),
        ([None, None, None], None),
        ([date(2020, 1, day) for day in (9, 1, 2)], date(2020, 1, 2)),
    ],
    ids=["booleans", "decimals", "lists", "missing", "dates"],
)
def test_a_column_of_objects_is_held_at_its_typical_value(cells, held):
    rows = np.empty((3, 2), dtype=object)
    rows[:, 0] = [0.5, 1.5, 3]
    rows[:, 1] = cells
    assert along_first(lambda rows: rows[:, 0].astype(float), rows).held == {1: held}


DOSES = [0.5, 1.5, 3, 4]
VECTORS = np.arange(400) + np.array([[0], [7], [7], [9]])
EMBEDDED = {
    "pandas": pd.DataFrame({"dose": DOSES, "extra": list(VECTORS)}),
    "pyarrow": pa.table({"dose": DOSES, "extra": list(VECTORS)}),
    "polars": pl.DataFrame({"dose": DOSES, "extra": VECTORS}),
}
STRUCTS = pl.DataFrame({"dose": DOSES, "extra": [{"a": 1, "b": 2}] * 4})


def dose_of(rows):
    return np.asarray(rows["dose"])


@pytest.mark.parametrize("frame", EMBEDDED.values(), ids=EMBEDDED)
def test_an_embedding_is_held_whole_and_captioned_briefly(frame):
    def model(rows):
        return dose_of(rows) + np.stack(rows["extra"].to_numpy())[:, -1]

    display = plot_regression(None, model, frame, features="dose")
    fit = display.regression
    assert_allclose(fit.prediction, fit.grid[:, 0] + 406)
    assert "extra = [7, 8, 9, 10, 11, 12, ...] " in display.caption()


def test_the_text_in_a_held_list_is_captioned_as_written():
    tags = ["chronic obstructive pulmonary disease", "asthma"]
    frame = pd.DataFrame({"dose": DOSES, "tags": [tags] * 4})
    display = plot_regression(None, dose_of, frame, features="dose")
    assert f"tags = {tags} " in display.caption()


@pytest.mark.parametrize("frame", [*EMBEDDED.values(), STRUCTS])
@pytest.mark.parametrize("argument", ["features", "by", "groups"])
def test_cells_of_several_values_are_no_levels(frame, argument):
    with pytest.raises(TypeError, match=f"{argument}.* one value in a cell.* text"):
        compute_regression(dose_of, frame, **{"features": "dose", argument: "extra"})


@pytest.mark.parametrize("dtype", ["string", "boolean"])
def test_a_nullable_column_with_no_value_is_held_as_missing(dtype):
    frame = pd.DataFrame({"dose": DOSES, "extra": pd.array([None] * 4, dtype)})
    display = plot_boundary(None, lambda rows: dose_of(rows) > 2, frame, features=0)
    assert display.boundary.held["extra"] is pd.NA
    assert "extra = <NA>" in display.note_.get_text()


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "int64[pyarrow]"])
def test_a_nullable_constant_may_be_held_at_a_gap(dtype):
    frame = pd.DataFrame({"dose": DOSES, "age": pd.array([7] * 4, dtype)})
    fit = along_first(lambda rows: rows.age.fillna(-1), frame, at={"age": None})
    assert_allclose(fit.prediction, -1)
    assert list(fit.held) == ["age"]


@pytest.mark.parametrize(("value", "seen"), [(2.5, 2.5), (None, -1)])
def test_a_column_of_integers_may_be_held_at_a_fraction_or_a_gap(value, seen):
    frame = pd.DataFrame({"dose": [0.5, 1.5, 3], "age": [2, 7, 3]})
    fit = along_first(lambda rows: rows.age.fillna(-1), frame, at={"age": value})
    assert_allclose(fit.prediction, seen)


def test_a_flag_of_a_sparse_matrix_is_drawn_at_its_levels():
    rows = sparse.csc_array([[0, 2], [1, 7], [1, 3]])
    assert_allclose(along_first(lambda rows: rows @ [10, 1], rows).prediction, [3, 13])


def test_by_may_be_a_name_of_two_levels():
    frame = pd.DataFrame({("a", "dose"): [0.5, 1, 2, 3], ("a", "site"): list("pqpq")})
    fits = along_first(lambda rows: rows["a", "dose"], frame, by=("a", "site"))
    assert list(fits) == ["p", "q"]


@pytest.mark.parametrize(
    ("rows", "y", "message"),
    [
        (np.ones((2, 2, 2)), None, r"2-D array.*\(2, 2, 2\)"),
        (X[["dose"]], "dose", r"X\['dose'\]"),
    ],
    ids=["a cube", "a name as y"],
)
def test_rows_of_a_wrong_shape_are_refused(rows, y, message):
    with pytest.raises(ValueError, match=message):
        compute_regression(np.sin, rows, y)
