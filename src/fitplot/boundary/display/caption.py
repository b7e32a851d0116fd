"""The caption of a boundary figure, from which a reader could make it again."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest

import numpy as np

from fitplot._core.arrays import grouped
from fitplot._core.prose import as_text, count, series
from fitplot._core.types import Label
from fitplot._core.view.choice import RULE
from fitplot._core.view.maps import Map
from fitplot.boundary.agreement import rounded_percent
from fitplot.boundary.result import Boundary

# A name such as "MixedLM" does not match, and so keeps its capitals.
_FIRST_WORD = re.compile(r"^[A-Z][a-z]*\b")


@dataclass
class Caption:
    """Some boundaries, and what a display has done with them."""

    boundaries: Mapping[str, Boundary]  # by the name of the model, or of the level
    is_filled: bool
    is_thinned: bool = False
    has_panels: bool = False
    class_names: Mapping[Label, str] = field(default_factory=dict)

    def sentences(self) -> list[str]:
        """Say what is drawn, on which rows, in which view, and by what methods."""
        first = self._first
        is_chosen = first._provenance.is_view_ours and not first._view.is_whole
        return [
            self._subject(),
            *self._rows(),
            *self._unseen_rows(),
            RULE if is_chosen else "",
            # Columns that follow `by` are held at other values in each panel.
            *self._for_each(lambda own: own._view.sentences()),
            *self._for_each(lambda own: own._provenance.remarks),
            *self._for_each(self._losses),
            *self._agreement(),
            *self._for_each(self._methods),
            self._errors(),
        ]

    @cached_property
    def _all(self) -> list[Boundary]:
        return [*self.boundaries.values()]

    @cached_property
    def _first(self) -> Boundary:
        return self._all[0]

    @cached_property
    def _parts(self) -> list[Boundary]:
        """Those that have each row once: models share theirs, unlike levels of `by`."""
        return self._all if self._first._level else [self._first]

    # ---- Telling the boundaries apart

    @cached_property
    def _named(self) -> list[tuple[str, Boundary]]:
        """Each boundary, with its name within a sentence."""
        return [(str(own._level or name), own) for name, own in self.boundaries.items()]

    def _for_each(self, describe: Callable[[Boundary], list[str]]) -> Iterator[str]:
        """Give each one's sentences in step, with "For a and b" unless all agree."""
        names = [name for name, _ in self._named]
        for versions in zip_longest(*map(describe, self._all), fillvalue=""):
            owners = grouped(zip(versions, names, strict=True))
            for sentence, own_names in owners.items():
                if own_names == names:
                    yield sentence
                elif sentence:
                    rest = _FIRST_WORD.sub(lambda word: word[0].lower(), sentence)
                    yield f"For {series(own_names)}, {rest}"

    def _label(self, boundary: Boundary, label: Label) -> str:
        """Name a label within a sentence, as in "class setosa" or "cluster 2"."""
        if boundary._is_clustering:
            return f"cluster {as_text(label)}"
        usual = boundary._groups.get(label, as_text(label))
        return f"class {self.class_names.get(label, usual)}"

    def _one_or_each(self, boundary: Boundary, labels: list[Label]) -> str:
        if len(labels) == 1:
            return self._label(boundary, *labels)
        return f"each {boundary._noun}"

    # ---- What is drawn

    def _subject(self) -> str:
        first = self._first
        what = "Decision regions" if self.is_filled else "Decision boundaries"
        if all(own._is_clustering for own in self._all):
            what = "Clusters" if self.is_filled else "Borders between the clusters"
        where = first._view.where
        if first._level:
            levels = [
                f"{as_text(own._level.value)} ({count(own._provenance.n_rows, 'row')})"
                for own in self._all
                if own._level
            ]
            which = f"for {count(len(levels), 'level')}"
            if self.has_panels:
                which = "in a panel for each level"
            return (
                f"{what} of {first._model.in_words} {where}, {which} of "
                f"{first._level.column}: {series(levels)}."
            )
        models = series(own._model.called(name) for name, own in self._named)
        panels = ", in a panel each" if self.has_panels else ""
        return f"{what} of {models} {where}{panels}."

    def _rows(self) -> Iterator[str]:
        """Count the rows, and say how they are drawn."""
        first = self._first
        labelling = first._markers.labelling
        shown = np.concatenate([own._markers.rows for own in self._parts])
        rows = count(self._n_rows, "row")
        marked_by = "observed class"
        if labelling.are_groups and first._is_clustering:
            marked_by = "cluster"
        elif labelling.are_predicted:
            marked_by = "the model's prediction"
        if shown.size:
            which = "those rows" if first._level else rows
            yield f"Points are {which}, marked by {marked_by}."
        else:
            yield f"The figure is based on {rows}, not drawn."
        if first._provenance.named_levels:
            yield f"These are the rows with {series(first._provenance.named_levels)}."

        n_unlabelled = np.sum(labelling.codes[shown] < 0).item()
        if n_unlabelled:
            yield f"Grey points are {count(n_unlabelled, 'row')} with no label."
        n_test = sum(own._markers.test_rows.size for own in self._parts)
        if n_test:
            yield f"Open markers are {count(n_test, 'test row')}."
        if shown.size and first._view.has_category:
            yield "Points are spread out within each level of a category."
        if self.is_thinned:
            yield "Overlapping points are thinned at random, and rare classes least."

    def _unseen_rows(self) -> Iterator[str]:
        """Count the rows that have no place in the picture, or lie outside it."""
        n_missing = sum(own._provenance.n_missing for own in self._parts)
        if self._first._level:
            n_missing += self._first._level.n_missing
        if n_missing:
            yield f"Left out: {count(n_missing, 'row')} with a missing value."
        if self._n_beyond:
            yield f"{count(self._n_beyond, 'row lies', 'rows lie')} beyond the frame."

    @cached_property
    def _n_rows(self) -> int:
        return sum(own._provenance.n_rows for own in self._parts)

    @cached_property
    def _n_beyond(self) -> int:
        return sum(own._provenance.n_beyond for own in self._parts)

    # ---- How far the view can be trusted

    def _losses(self, boundary: Boundary) -> list[str]:
        lost = boundary._provenance.agreement.lost
        if not lost:
            return []
        labels = series(self._label(boundary, label) for label in lost)
        return [f"The view loses {labels}: under half is reproduced."]

    def _agreement(self) -> Iterator[str]:
        """State each share, overall and of the worst class, and how it is judged."""
        owners = grouped(
            (self._shares(own), name)
            for name, own in self._named
            if own._provenance.agreement.by_label
        )
        if not owners:
            return

        shares = []
        what = " of the predictions"  # which is said once
        for (overall, worst), names in owners.items():
            whose = f" for {series(names)}" if len(names) < len(self._named) else ""
            shares.append(f"{overall}{what}{whose}{worst}")
            what = ""
        yield f"The view reproduces {'; '.join(shares)}."

        n_judged = sum(own._provenance.agreement.n_judged for own in self._parts)
        if 0 < n_judged < self._n_rows:
            yield f"This is judged on {n_judged:,} of the rows."
        if self._n_beyond:
            yield from self._for_each(_verdict_beyond)

    def _shares(self, boundary: Boundary) -> tuple[str, str]:
        """Word the overall share, and that of the worst class if it differs."""
        agreement = boundary._provenance.agreement
        label, share = agreement.worst
        overall = rounded_percent(agreement.overall)
        least = rounded_percent(share)
        if least == overall:
            return overall, ""
        return overall, f" ({least} for {self._label(boundary, label)}, the worst)"

    # ---- Methods

    def _methods(self, boundary: Boundary) -> list[str]:
        """Explain the borders and each overlay, with "" for one that is not there."""
        return [
            self._borders(boundary),
            self._curves(boundary),
            self._shading(boundary),
            self._levels(boundary),
            _margins(boundary),
        ]

    def _borders(self, boundary: Boundary) -> str:
        if boundary.exact:
            return "The borders are exact."
        if isinstance(boundary._view, Map):  # whose own sentences say how
            return "Regions fade far from any row." if boundary._view.is_veiled else ""
        traced = "The borders are traced from the model's predictions"
        if boundary._lanes or boundary._view.has_category:
            return f"{traced} by bisection."
        # The finest grid of all is named, so that one sentence serves every model.
        cells = (own._shapes.partition.tiling.cell for own in self._all)
        finest = min(filter(None, cells), default=None)
        size = f" of up to {round(1 / finest):,} cells a side" if finest else ""
        return f"{traced}, on a grid{size}."

    def _curves(self, boundary: Boundary) -> str:
        curves = boundary._overlays.curves
        if curves is None:
            return ""
        labels = curves.drawn_labels
        subject = "The curve gives" if len(labels) == 1 else "Curves give"
        return f"{subject} the probability of {self._one_or_each(boundary, labels)}."

    def _shading(self, boundary: Boundary) -> str:
        grid = boundary._overlays.shading
        if grid is None or not self.is_filled:
            return ""
        predicted = f"the predicted {boundary._noun}"
        if grid.is_probability:
            return f"Shading deepens with the probability of {predicted}."
        lead = " over its nearest rival" if len(grid.values) > 2 else ""
        has_own_scale = self.has_panels and not boundary._level
        scale = ", on a scale for each model" if has_own_scale else ""
        return f"Shading deepens with the score of {predicted}{lead}{scale}."

    def _levels(self, boundary: Boundary) -> str:
        contours = boundary._overlays.levels
        if not contours:
            return ""
        what = boundary._overlays.quantity
        whose = self._one_or_each(boundary, list(contours))
        by_level, *_ = contours.values()
        levels = series(f"{level:g}" for level in by_level)
        return f"Labelled lines mark where the {what} of {whose} is {levels}."

    def _errors(self) -> str:
        counts = []
        for name, boundary in self._named:
            rows = boundary._overlays.error_rows
            if rows is not None:
                whose = f"for {name}" if len(self._named) > 1 else "in all"
                counts.append(f"{rows.size:,} {whose}")
        if not counts:
            return ""
        each = series(counts)
        return (
            f"Crosses mark rows that are misclassified on all their features: {each}."
        )


def _verdict_beyond(boundary: Boundary) -> list[str]:
    """Say how the agreement counts the rows beyond the frame, if it does."""
    if not boundary._provenance.agreement.counts_beyond:
        return []
    if boundary._shapes.partition.rule:
        return ["Rows beyond the frame are judged too, by the borders' equation."]
    return ["Rows beyond the frame count as not reproduced."]


def _margins(boundary: Boundary) -> str:
    parts = []
    if boundary._overlays.margins:
        parts.append("dashed lines mark the margins, at scores of 1 and −1")
    if boundary._overlays.support_rows is not None:
        parts.append("rings mark the support vectors")
    return f"{', and '.join(parts).capitalize()}." if parts else ""
