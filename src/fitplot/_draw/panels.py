"""Drawing a display over several Axes, as one figure with one legend."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from fitplot._core.arrays import first_of, grouped
from fitplot._core.prose import joined
from fitplot._core.types import Label
from fitplot._draw.axes import (
    AxesGrid,
    is_next_to,
    list_axes,
    move,
    sharing,
    size_in_points,
)
from fitplot._draw.colorbar import colorbar_axes
from fitplot._draw.display import Display
from fitplot._draw.header import arrange_header, taken_by_legend
from fitplot._draw.keys import Entry, legend_arguments, neutral_key, polish
from fitplot._draw.legend import WAITING, LegendRequest, draw_legend, place_again
from fitplot._draw.memory import MODELS, memory_of, recall, remember
from fitplot._draw.notes import fit_remarks, remarks_of, write_note
from fitplot._draw.paper import Paper
from fitplot._draw.text import break_line, font_points, legend_font, small_font

D = TypeVar("D", bound=Display)

_FOOTER = "legend of the panels"  # its id, by which a later call replaces it


def check_panel_count(grid: AxesGrid, n_parts: int) -> None:
    """Refuse too few Axes, or several with nothing to split by (0 parts)."""
    n_axes = len(list_axes(grid))
    if not n_parts:
        raise ValueError(
            f"ax may be several Axes only for a dict of models, or with by=. Got "
            f"{n_axes} Axes and nothing to split by. Pass one Axes."
        )
    if n_axes < n_parts:
        raise ValueError(
            f"ax must have an Axes for each of the {n_parts} panels. Got {n_axes}. "
            f"Make more, as with plt.subplots(1, {n_parts})."
        )


def draw_panels(
    whole: D,
    grid: AxesGrid,
    parts: Mapping[Label, D],
    titles: Sequence[str],
    draw: Callable[[D, Axes], object],
    add_bar: Callable[[list[Axes]], object] | None = None,
) -> D:
    """Draw each part of a display on an Axes of its own; return the first part.

    `titles` are escaped. `draw` is given a part that has taken its Axes. The legends
    wait until all are drawn, and `add_bar` has given the panels their one colorbar.
    """
    n_parts = len(parts)
    check_panel_count(grid, n_parts)
    every = list_axes(grid)
    panels = every[:n_parts]
    first = panels[0]
    page = first.figure.figure  # which may hold subfigures
    is_ours = _fills_figure(every)

    _share_axes(panels)
    requests = _draw_parts(whole, parts.values(), panels, draw)
    title_font = font_points(mpl.rcParams["axes.titlesize"])
    for ax, title in zip(panels, titles, strict=True):
        if not ax.get_title():
            ax.set_title(break_line(title, size_in_points(ax)[0], title_font))
        _keep_outer_labels(ax, panels)
    for spare in every[n_parts:]:
        spare.set_visible(False)

    with _laid_out(page, is_ours):
        if add_bar:
            add_bar(panels)
        legend, note = _draw_legends(panels, requests, is_ours)
        if page.get_layout_engine() and first.name != "3d":
            # The engine would take any slack round a square panel for margin, and
            # leave too little room for the title and the legends.
            for ax in panels:
                move(ax, ax.get_position())

    whole._panels = parts
    for part in parts.values():
        part._join(parts, legend, note)
    return first_of(parts.values())


def _draw_parts(
    whole: D, parts: Iterable[D], panels: list[Axes], draw: Callable[[D, Axes], object]
) -> dict[Axes, LegendRequest]:
    """Draw each panel, and return the legends that they ask for."""
    requests: dict[Axes, LegendRequest] = {}
    for part, ax in zip(parts, panels, strict=True):
        part._take_axes(ax)
        part._whole = whole
        remember(ax, WAITING, ax.patch, requests)
        try:
            draw(part, ax)
        finally:
            memory_of(ax).facts_in(WAITING).clear()
    return requests


# ---- The axes


def _share_axes(panels: list[Axes]) -> None:
    """Tie the limits together, so that the outer labels stay true of every panel."""
    first, *others = panels
    for ax in others:
        for name in "xy":
            if first not in sharing(ax, name):
                getattr(ax, f"share{name}")(first)


def _keep_outer_labels(ax: Axes, panels: list[Axes]) -> None:
    """Like `Axes.label_outer`, but by where the other panels of this call lie."""
    if ax.name == "3d":
        return
    has_left, has_below = np.any([is_next_to(other, ax) for other in panels], axis=0)
    ax.tick_params(labelleft=not has_left, labelbottom=not has_below)
    for axis, is_inner in (ax.xaxis, has_below), (ax.yaxis, has_left):
        axis.get_offset_text().set_visible(not is_inner)
        if is_inner:
            axis.set_label_text("")


def _fills_figure(grid: list[Axes]) -> bool:
    """Whether the grid has its figure to itself, and a legend would get room there.

    Only constrained layout leaves room for a figure's legend.
    """
    figure = grid[0].figure
    plots = set(figure.axes) - colorbar_axes(figure)
    engine = figure.figure.get_layout_engine()
    return plots == set(grid) and isinstance(engine, ConstrainedLayoutEngine | None)


@contextmanager
def _laid_out(figure: Figure, is_ours: bool) -> Iterator[None]:
    """Lay out a figure with no engine just once, so the user can still adjust it."""
    if figure.get_layout_engine() or not is_ours:
        yield
        return
    engine = ConstrainedLayoutEngine()
    figure.set_layout_engine(engine)
    try:
        yield
        engine.execute(figure)
    finally:
        figure.set_layout_engine(None)


# ---- What the panels have in common


def _draw_legends(
    panels: list[Axes], requests: dict[Axes, LegendRequest], is_ours: bool
) -> tuple[Legend | None, Text | None]:
    """Draw each panel's own entries, and once those in common; likewise the notes.

    Returns the legend and the note in common. They go under the panels if the figure
    `is_ours`. Otherwise the first panel has those entries, and each keeps its note.
    """
    figure = panels[0].figure
    common = _common_entries(panels, requests.values())
    note = _take_common_note(panels) if is_ours else ""
    taken = {entry.label for entry in common}
    shared = None
    for ax, request in requests.items():
        own = [entry for entry in request.entries if entry.label not in taken]
        if not (is_ours or shared):
            shared = draw_legend(ax, request._replace(entries=own + common))
        elif own:
            draw_legend(ax, request._replace(entries=_without_lone_key(ax, own)))

    if any(taken_by_legend(ax).above for ax in panels):  # Panels must look alike.
        for ax in panels:
            place_again(ax, outside=True)

    if is_ours and common:
        request = first_of(requests.values())._replace(entries=common)
        footer = _draw_footer(figure, request, note)
        return footer, footer.get_title() if note else None
    return shared, _write_under(figure, note) if note else None


def _without_lone_key(ax: Axes, entries: list[Entry]) -> list[Entry]:
    """Blank the key of a panel's only entry, if its title already names that model."""
    entry, *others = entries
    if not others and list(recall(ax, MODELS)) == [entry.artist]:
        return [entry._replace(key=(Line2D([], [], visible=False),))]
    return entries


def _write_under(figure: Figure | SubFigure, note: str) -> Text:
    """Write a note under the panels, once, after any label that is there."""
    earlier = [line for line in figure.get_supxlabel().splitlines() if line not in note]
    return figure.supxlabel("\n".join([*earlier, note]), size=small_font())


def _common_entries(panels: list[Axes], asked: Iterable[LegendRequest]) -> list[Entry]:
    """List the entries that all panels have, and those, such as classes, of a topic."""
    # The fullest panel comes first, so that classes keep their order.
    asked = sorted(asked, key=lambda request: -len(request.entries))
    by_label = grouped((entry.label, entry) for one in asked for entry in one.entries)
    common = []
    for alike in by_label.values():
        entry = max(alike, key=lambda entry: len(entry.key))
        if entry.explains and len({_color(one.key[0]) for one in alike}) > 1:
            entry = entry._replace(key=(neutral_key(Paper(panels[0]), entry.artist),))
        # What a band is may differ between models, so it must be said of all.
        if len(alike) >= len(panels) or (entry.topic and not entry.explains):
            common.append(entry)
    return common


def _color(artist: Artist) -> bytes:
    name = "color" if isinstance(artist, Line2D) else "facecolor"
    return to_rgba_array(mpl.artist.getp(artist, name))[:1].tobytes()


def _take_common_note(panels: list[Axes]) -> str:
    """Take out of the panels' notes what they all say, and word it for the figure."""
    each = [remarks_of(ax) for ax in panels]
    common = [r for r in each[0].values() if all(r in own.values() for own in each)]
    if not common:
        return ""
    for ax, remarks in zip(panels, each, strict=True):
        write_note(ax, {topic: r for topic, r in remarks.items() if r not in common})
        arrange_header(ax)
    return fit_remarks(common, size_in_points(panels[0].figure)[0])


def _draw_footer(
    figure: Figure | SubFigure, request: LegendRequest, note: str
) -> Legend:
    """Draw a legend under the panels, where it leaves the top to a `suptitle`."""
    for earlier in list(figure.legends):
        if earlier.get_gid() == _FOOTER:
            earlier.remove()
    title = joined("\n", [note, request.title])
    layout = request._replace(title=title).layouts(legend_font())[0]
    style = legend_arguments(request.entries, layout) | {
        "frameon": False,
        "alignment": "center",
        "borderaxespad": 0.2,
        "borderpad": 0.7,  # which keeps it off the labels of x
        "ncols": layout.columns_across(size_in_points(figure)[0]),
    }
    legend = figure.legend(loc="outside lower center", **style)
    legend.set_gid(_FOOTER)
    polish(legend, layout.font)
    return legend
