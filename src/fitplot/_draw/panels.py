"""Drawing a display over several Axes, as one figure with one legend."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from fitplot._core.types import Label
from fitplot._draw.axes import AxesGrid, is_next_to, list_axes, size_in_points
from fitplot._draw.display import Display
from fitplot._draw.header import taken_by_legend
from fitplot._draw.keys import Entry, legend_arguments, neutral_key, polish
from fitplot._draw.legend import WAITING, LegendRequest, draw_legend, move_outside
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
    check_panel_count(grid, len(parts))
    every = list_axes(grid)
    panels = every[: len(parts)]
    figure = panels[0].figure
    plots = {ax for ax in figure.axes if ax.get_label() != "<colorbar>"}
    is_ours = plots == set(every) and _can_hold_legend(figure.figure)

    _share_axes(panels)
    placed = zip(parts.values(), panels, strict=True)
    requests = [_draw_part(draw, whole, part, ax) for part, ax in placed]
    title_font = font_points(mpl.rcParams["axes.titlesize"])
    for ax, title in zip(panels, titles, strict=True):
        if not ax.get_title():
            ax.set_title(break_line(title, size_in_points(ax)[0], title_font))
        _keep_outer_labels(ax, panels)
    for spare in every[len(parts) :]:
        spare.set_visible(False)

    with _laid_out(figure.figure, is_ours):
        if add_bar:
            add_bar(panels)
        legend, note = _draw_legends(panels, requests, is_ours)
        if figure.figure.get_layout_engine() and panels[0].name != "3d":
            for ax in panels:
                _trim_slack(ax)
    for part in parts.values():
        part._join(whole, dict(parts), legend, note)
    return next(iter(parts.values()))


def _draw_part(
    draw: Callable[[D, Axes], object], whole: D, part: D, ax: Axes
) -> list[LegendRequest]:
    """Draw one panel. Return the legend that it asks for, if any, as a list."""
    part._take_axes(ax)
    part._whole = whole
    requests: list[LegendRequest] = []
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
            if not getattr(ax, f"get_shared_{name}_axes")().joined(ax, first):
                getattr(ax, f"share{name}")(first)


def _keep_outer_labels(ax: Axes, panels: list[Axes]) -> None:
    """Like `Axes.label_outer`, but by where the other panels of this call lie."""
    if ax.name == "3d":
        return
    has_left = any(is_next_to(other, ax, 0) for other in panels)
    has_below = any(is_next_to(other, ax, 1) for other in panels)
    ax.tick_params(labelleft=not has_left, labelbottom=not has_below)
    for axis, is_inner in (ax.xaxis, has_below), (ax.yaxis, has_left):
        axis.get_offset_text().set_visible(not is_inner)
        if is_inner:
            axis.set_label_text("")


def _can_hold_legend(figure: Figure) -> bool:
    """Only constrained layout leaves room for a figure's legend."""
    return isinstance(figure.get_layout_engine(), ConstrainedLayoutEngine | None)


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


def _trim_slack(ax: Axes) -> None:
    """Shrink the frame of a square panel to the square, for a layout engine to grow.

    Constrained layout takes any slack round a square for margin, and would leave too
    little room for the title and the legends.
    """
    ax.set_position(ax.get_position())
    ax.set_in_layout(True)  # which set_position has switched off


# ---- What the panels have in common


def _draw_legends(
    panels: list[Axes], requests: list[list[LegendRequest]], is_ours: bool
) -> tuple[Legend | None, Text | None]:
    """Draw each panel's own entries, and once those in common; likewise the notes.

    Returns the legend and the note in common. They go under the panels if the figure
    `is_ours`. Otherwise the first panel has those entries, and each keeps its note.
    """
    asked = [request for own in requests for request in own]
    common = _common_entries(Paper(panels[0]), asked, len(panels))
    note = _take_common_note(panels) if is_ours else ""
    taken = {entry.wordings[0] for entry in common}
    shared = None
    for ax, own in zip(panels, requests, strict=True):
        for request in own:
            entries = [e for e in request.entries if e.wordings[0] not in taken]
            if not is_ours and shared is None:
                shared = draw_legend(ax, request._replace(entries=entries + common))
            elif entries:
                draw_legend(
                    ax, request._replace(entries=_without_lone_key(ax, entries))
                )

    if any(taken_by_legend(ax).above for ax in panels):  # Panels must look alike.
        for ax in panels:
            move_outside(ax)

    if not is_ours:
        return shared, None
    if common:
        request = asked[0]._replace(entries=common)
        shared = _draw_footer(panels[0].figure, request, note)
        return shared, shared.get_title() if note else None
    return None, _write_under(panels[0].figure, note) if note else None


def _without_lone_key(ax: Axes, entries: list[Entry]) -> list[Entry]:
    """Blank the key of a panel's only entry, if its title already names that model."""
    if len(entries) == 1 and list(recall(ax, MODELS)) == [entries[0].artist]:
        return [entries[0]._replace(key=(Line2D([], [], visible=False),))]
    return entries


def _write_under(figure: Figure | SubFigure, note: str) -> Text:
    """Write a note under the panels, once, after any label that is there."""
    earlier = [line for line in figure.get_supxlabel().splitlines() if line not in note]
    return figure.supxlabel("\n".join([*earlier, note]), size=small_font())


def _common_entries(
    paper: Paper, asked: list[LegendRequest], n_panels: int
) -> list[Entry]:
    """List the entries that all panels have, and those, such as classes, of a topic."""
    by_label: dict[str, list[Entry]] = {}
    # The fullest panel comes first, so that classes keep their order.
    for request in sorted(asked, key=lambda request: -len(request.entries)):
        for entry in request.entries:
            by_label.setdefault(entry.wordings[0], []).append(entry)
    common = []
    for alike in by_label.values():
        entry = max(alike, key=lambda entry: len(entry.key))
        if entry.explains and len({_color(one.key[0]) for one in alike}) > 1:
            entry = entry._replace(key=(neutral_key(paper, entry.artist),))
        # What a band is may differ between models, so it must be said of all.
        if len(alike) >= n_panels or (entry.topic and not entry.explains):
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
    return fit_remarks(common, size_in_points(panels[0].figure)[0])


def _draw_footer(
    figure: Figure | SubFigure, request: LegendRequest, note: str
) -> Legend:
    """Draw a legend under the panels, where it leaves the top to a `suptitle`."""
    for earlier in list(figure.legends):
        if earlier.get_gid() == _FOOTER:
            earlier.remove()
    title = "\n".join(filter(None, [note, request.title]))
    layout = request._replace(title=title).layouts(legend_font())[0]
    style = legend_arguments(request.entries, layout)
    style["frameon"] = False
    style["alignment"] = "center"
    style["borderaxespad"] = 0.2
    style["borderpad"] = 0.7  # which keeps it off the labels of x
    style["ncols"] = layout.columns_across(size_in_points(figure)[0])
    legend = figure.legend(loc="outside lower center", **style)
    legend.set_gid(_FOOTER)
    polish(legend, layout.font)
    return legend
