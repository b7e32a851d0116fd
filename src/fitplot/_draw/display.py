"""What all six displays share: their Axes, legend, panels and caption."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Literal, Self, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

from fitplot._core.prose import paragraph
from fitplot._core.types import Label
from fitplot._draw.axes import AxesArgument, check_axes, first_axes, get_axes, is_grid
from fitplot._draw.legend import check_legend


class Display(ABC):
    """A result that can be drawn."""

    ax_: Axes
    figure_: Figure
    note_: Text | None = None
    _legend: Legend | None = None
    # If it is one panel of several: the display that was split, and all its parts.
    _whole: Self | None = None
    _panels: Mapping[Label, Self] = {}

    @property
    def legend_(self) -> Legend | None:
        """The legend: of panels, the one that they share, if there is one."""
        if self._legend and self._legend.axes:
            return self._legend.axes.get_legend()  # a later call may have replaced it
        return self._legend

    @property
    def panels(self) -> dict[Label, Self]:
        """The display of each panel, by model name or level; empty for one Axes."""
        return dict(self._panels)

    def caption(self) -> str:
        """Describe the figure in a paragraph of plain text, to paste under it.

        It says what is drawn, of which model and on how many rows; every choice that
        fitplot made; and each method, with its source. Any panel's is that of all.
        """
        whole = self._whole or self
        return paragraph(whole._sentences())

    @abstractmethod
    def _sentences(self) -> list[str]:
        """Return the caption's sentences, each with its full stop."""

    def _start_plot(
        self, ax: AxesArgument, call: str, legend: object, *, flat: bool = True
    ) -> Self:
        """Check `ax` and `legend`, and return the display that `plot` is to draw.

        Given several Axes, any panel draws the whole figure again.
        """
        check_axes(ax, call, flat=flat)
        check_legend(legend)
        return self._whole if self._whole and is_grid(ax) else self

    def _take_axes(
        self, ax: AxesArgument, projection: Literal["3d"] | None = None
    ) -> Axes:
        """Stop being a panel, and take the one Axes to draw on, or make it."""
        self._whole = None
        self._panels = {}
        self.ax_ = get_axes(first_axes(ax), projection)
        self.figure_ = cast(Figure, self.ax_.get_figure(root=True))
        return self.ax_

    def _join(
        self,
        panels: Mapping[Label, Self],
        legend: Legend | None,
        note: Text | None,
    ) -> None:
        """Learn of the other `panels`, and of the legend and note that they share."""
        self._panels = panels
        self._legend = legend or self.ax_.get_legend()
        if note and not (self.note_ and self.note_.get_text()):
            self.note_ = note
