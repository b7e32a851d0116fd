"""Maps: projections on which a place goes back to the nearest real row."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from fitplot._core.arrays import finite_rows
from fitplot._core.labels import as_numbers
from fitplot._core.sampling import sample_by_class
from fitplot._core.table import Cells, Table
from fitplot._core.types import Array, Bools, Floats, Ints, Points, Rows
from fitplot._core.view.directions import Compression
from fitplot._core.view.encoding import Matrix, coordinates
from fitplot._core.view.projection import (
    NUMBER_AXES,
    Arrangement,
    AskedProjection,
    Projection,
    bulk_of,
)
from fitplot._core.view.survey import Survey, average_class

_MOST_EMBEDDED = 2000  # rows, on which t-SNE takes a few seconds
_MOST_EMBEDDED_WIDE = 1200  # as the model then takes long over each row too
_NEIGHBOURS = 10  # that vote on a row's class
_HELD_OUT = slice(1, None, 4)  # every fourth row is kept to judge the map
_LEAST_ROWS = 10  # fewer have no neighbourhoods
_SAME_PLACE = 1e-9  # rows that are closer count as one
_TINY = 1e-100  # for a distance of 0, whose inverse square must be finite
_PERPLEXITY = 30  # t-SNE's usual

# The veil is clear within a reach of any row, and full at a few times that.
_LEAST_REACH = 0.025  # of the window
_REACH = 1.5  # times the spacing that nine rows in ten are within
_FULL_VEIL = 3

_WAY_BACK = (
    "Each place shows the prediction for the nearest anchor row (fitplot's own rule). "
    "Three quarters of the sampled rows may be anchors, if they are predicted like "
    "their neighbours in the picture (Wilson 1972)."
)


class Embedding(NamedTuple):
    """Places the rows of X where they were put, and other rows among those."""

    points: Points  # of every row of X
    compression: Compression  # to the space in which rows have their neighbours
    fingerprint: Floats  # X's first coordinate there, by which it is known again
    known: Floats  # the embedded rows in that space
    places: Points  # and in the picture

    def of(self, table: Table) -> Points:
        """Return each row's two coordinates."""
        compressed = self.compression.of(table)
        is_as_long = table.n_rows == self.fingerprint.size
        if is_as_long and np.allclose(self.fingerprint, compressed[:, 0], atol=0):
            return self.points.copy()
        return _among(self.known, self.places, compressed)


@dataclass(frozen=True)
class Map(Projection):
    """A place goes back to the nearest of some real rows: the anchors."""

    points: Points  # of every row of X
    is_used: Bools  # for every row of X: whether it could become an anchor
    anchors: Points
    anchor_values: Matrix  # their varying columns
    cells: Cells  # the same as X has them, unless it is sparse

    @property
    def where(self) -> str:
        return "on a t-SNE map" if self.arrangement.kind == "tsne" else "on a map"

    @property
    def is_veiled(self) -> bool:
        """Whether space far from any row has no meaning; on a plane's axes it has."""
        return self.arrangement.kind in ("tsne", "given")

    @property
    def floats(self) -> list[int]:
        return []  # its rows are real ones

    def rows(self, points: Points) -> Rows:
        _, nearest = KDTree(self.anchors).query(points)
        own = {j: cells[nearest] for j, cells in self.cells.items()}
        return self.template.repeat_with(self.columns, self.anchor_values[nearest], own)

    def cell_edges(self) -> Array:
        """Return the anchors' Voronoi diagram, in the unit square."""
        window = shapely.box(*self.limits.T.ravel())
        sites = shapely.multipoints(self.anchors)
        edges = shapely.voronoi_polygons(sites, extend_to=window, only_edges=True)
        inside = shapely.clip_by_rect(edges, *window.bounds)
        return shapely.get_parts(shapely.transform(inside, self.to_unit))

    def nearness(self, points: Points) -> Floats:
        """Tell how near rows are to places in the unit square, from 1 down to 0."""
        tree = KDTree(self.to_unit(self.points[self.is_used]))
        to_next_row, _ = tree.query(tree.data, k=[2])  # the nearest is the row itself
        reach = max(_REACH * np.quantile(to_next_row, 0.9), _LEAST_REACH)
        distances, _ = tree.query(points)
        return np.interp(distances, [reach, _FULL_VEIL * reach], [1, 0])

    def fair_places(self, sample: Table, rows: Ints) -> Points:
        return np.where(self.is_used[rows, None], np.nan, self.points[rows])

    def can_judge(self, points: Points) -> Bools:
        """Leave out the rows that made the map, on which it flatters itself."""
        if np.array_equal(points, self.points):
            return ~self.is_used
        distances, _ = KDTree(self.points[self.is_used]).query(points)
        return distances > _SAME_PLACE


def make_map(survey: Survey, arrangement: Arrangement) -> Map:
    """Choose anchors among the survey's rows."""
    table = survey.table
    encoding = survey.encoding
    points = arrangement.locate(table)

    # Shuffled, as the order of X may follow the picture's; and then sorted by class.
    first_codes, *_ = survey.codes
    order = np.random.default_rng(0).permutation(_embedded(survey))
    order = order[np.argsort(first_codes[order], kind="stable")]
    used = np.delete(order, _HELD_OUT)
    candidates = survey.rows[used]

    # Wilson's editing: a stray row would be a speck of its class in another's region.
    support = sum(
        _is_like_neighbours(points[candidates], codes[used], votes_itself=True)
        for codes in survey.codes
    )
    anchors = candidates[support == np.max(support)]
    real = table.take(anchors)
    return Map(
        **survey.held._asdict(),
        columns=encoding.columns,
        names=arrangement.names,
        scales=NUMBER_AXES,
        coded=encoding.coded,
        arrangement=arrangement,
        way_back=_WAY_BACK,
        points=points,
        is_used=np.isin(table.every_row, candidates),
        anchors=points[anchors],
        anchor_values=coordinates(real, encoding.columns, encoding.coded),
        cells={} if table.is_sparse else {j: real.column(j) for j in encoding.columns},
    )


def embed(survey: Survey, asked: AskedProjection) -> Arrangement:
    """Put the rows of X where "tsne" puts them, or at the coordinates `asked` for."""
    if survey.rows.size < _LEAST_ROWS:
        raise ValueError(
            f"A map needs at least {_LEAST_ROWS} rows of X. Got {survey.rows.size}. "
            "Use projection='discriminant' or 'pca'."
        )
    cloud = survey.cloud
    compression = cloud.compression(cloud.neighbourhood)
    compressed = compression.of(survey.table)
    embedded = survey.rows[_embedded(survey)]
    known = compressed[embedded]

    kind: Literal["tsne", "given"]
    if isinstance(asked, str):
        kind = "tsne"
        places = _tsne(known)
        points = _among(known, places, compressed)
        points[embedded] = places
        names = ("t-SNE 1", "t-SNE 2")
        method = (
            "The axes are a t-SNE map (van der Maaten and Hinton 2008) of "
            f"{cloud.description}."
        )
        if embedded.size < survey.table.n_rows:
            method = (
                f"{method} Only {embedded.size:,} rows were embedded, and the others "
                "lie among their nearest neighbours."
            )
    else:
        kind = "given"
        points = _read_embedding(asked, survey.table.n_rows)
        names = ("Embedding 1", "Embedding 2")
        method = "The axes are the coordinates that were given for the rows."

    fingerprint = compressed[:, 0].copy()
    embedding = Embedding(points, compression, fingerprint, known, points[embedded])
    bulk = bulk_of(points[survey.rows], survey.codes)
    return Arrangement(kind, embedding.of, names, names, (method,), bulk)


def foreseen_agreement(survey: Survey) -> float:
    """Foresee t-SNE's agreement by a vote of neighbours, which is far quicker."""
    points = survey.cloud.project(survey.cloud.neighbourhood)
    return fmean(
        average_class(_is_like_neighbours(points, codes, votes_itself=False), codes)
        for codes in survey.codes
    )


def _read_embedding(given: object, n_rows: int) -> Points:
    """Check the user's coordinates for the rows of X."""
    shape = np.array(given, dtype=object).shape  # also of ragged lists
    if shape != (n_rows, 2):
        raise ValueError(
            "projection must be 'discriminant', 'pca', 'tsne', or two coordinates for "
            f"each row of X, of shape {n_rows, 2}. Got shape {shape}."
        )
    points = as_numbers(np.array(given), "projection", "Convert them.").astype(float)
    n_bad = np.count_nonzero(~finite_rows(points))
    if n_bad:
        raise ValueError(
            f"projection must be finite. Got {n_bad} row(s) with a missing or infinite "
            "coordinate. Drop them from X, y and projection."
        )
    if not np.ptp(points, axis=0).all():
        raise ValueError(
            "projection must spread the rows along both axes. Got a coordinate that is "
            "the same for all. Pass a two-dimensional embedding."
        )
    return points


def _is_like_neighbours(points: Floats, codes: Ints, votes_itself: bool) -> Bools:
    """Flag the rows whose own class wins the vote of their nearest neighbours.

    Each class has the same number of votes in all, or a rare one would lose everywhere.
    """
    from sklearn.neighbors import KNeighborsClassifier  # slow to import

    vote = KNeighborsClassifier(min(_NEIGHBOURS, 1 + codes.size // _NEIGHBOURS))
    shares = vote.fit(points, codes).predict_proba(points if votes_itself else None)
    classes, sizes = np.unique(codes, return_counts=True)
    return classes[np.argmax(shares / sizes, axis=1)] == codes


def _embedded(survey: Survey) -> Ints:
    """Return the positions in the sample of the rows that a map is made from."""
    most = _MOST_EMBEDDED_WIDE if survey.table.is_wide else _MOST_EMBEDDED
    first, *_ = survey.codes
    return sample_by_class(np.arange(first.size), first, most)


def _tsne(rows: Floats) -> Points:
    """Embed (n, k) rows in two dimensions."""
    from sklearn.manifold import TSNE  # slow to import, and seldom needed

    perplexity = min(_PERPLEXITY, (len(rows) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, max_iter=500, angle=0.8, random_state=0)
    # Under scikit-learn's global `transform_output`, the result is a frame.
    return np.array(tsne.fit_transform(rows), dtype=float)


def _among(known: Floats, places: Points, rows: Floats) -> Points:
    """Place rows by inverse-distance weighting of their nearest `known` ones.

    Of five, the three that lie together count, so that no row falls between clusters.
    """
    from sklearn.neighbors import NearestNeighbors  # a k-d tree is slow in this space

    distances, nearest = NearestNeighbors().fit(known).kneighbors(rows)
    neighbours = places[nearest]  # (rows, 5, 2)
    spread = np.linalg.norm(neighbours - neighbours[:, :1], axis=2)
    is_together = spread <= np.median(spread, axis=1, keepdims=True)
    weights = is_together / (distances + _TINY) ** 2
    weights /= weights.sum(axis=1, keepdims=True)
    return np.einsum("rk,rka->ra", weights, neighbours)
