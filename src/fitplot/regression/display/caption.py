"""The sentences of a regression figure's caption."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from fitplot._core.arrays import grouped
from fitplot._core.prose import count, paragraph, series
from fitplot.regression.display import words
from fitplot.regression.display.picture import (
    PictureRequest,
)
from fitplot.regression.fit_set import FitSet
from fitplot.regression.result import Regression, Tag
from fitplot.regression.sampling import AVERAGE_STOPS
from fitplot.regression.subgroups import PERCENTILES

_PERCENTILES = f"its {series(f'{p}th' for p in PERCENTILES)} percentiles"


def sentences(request: PictureRequest) -> list[str]:
    """Say what is drawn, the view, the points, and then the methods."""
    fits = request.fits
    return [
        _subject(fits),
        _left_out(fits),
        *_splits(fits, request.has_panels),
        *_of_each(fits, lambda fit: words.view_without_by(fit).sentences()),
        _stops(fits.first),
        *_points(request),
        *_of_each(fits, lambda fit: fit._remarks),
        *_bands(fits),
        *(_summary(fits) if request.summary else []),
    ]


def _tags(fits: FitSet, kind: str) -> dict[Tag, Regression]:
    """Return the tags of one kind in order, each with a fit that has it."""
    return {tag: fit for fit in fits for tag in fit._tags if tag.kind == kind}


def _subject(fits: FitSet) -> str:
    """Say what is predicted, by which models, along what, and with how many rows."""
    fit = fits.first
    of_target = "" if fit.target == "y" else f" of {fit.target}"
    classes = [tag.text for tag in _tags(fits, "class")]
    rows = count(fits.counts.own, "row")
    if classes:
        what = f"Probability of each class{of_target} ({series(classes)}) predicted"
    elif fit._is_risk:
        what = f"Probability of {fit._event} predicted"
        if fits.counts.positive:
            rows = f"{rows} ({fits.counts.positive:,} of that class)"
    else:
        what = f"Predictions{of_target}"
    return f"{what} by {_models(fits)} along {series(fit.names)}, with {rows}."


def _models(fits: FitSet) -> str:
    """Name a lone model, or those of a dict as "Name (Class)"."""
    named = _tags(fits, "model").items()
    texts = [fit._description.called(tag.text) for tag, fit in named]
    return series(texts) if texts else fits.first._description.in_words


def _left_out(fits: FitSet) -> str:
    n_missing = fits.first._n_missing
    n_other = fits.first._n_given - n_missing - fits.counts.own
    reasons = {"with a missing value": n_missing, "of other levels": n_other}
    texts = [f"{count(n, 'row')} {why}" for why, n in reasons.items() if n > 0]
    return f"Left out: {series(texts)}." if texts else ""


def _splits(fits: FitSet, has_panels: bool) -> Iterator[str]:
    """Say what a panel stands for, and at which values `by` is held."""
    first = fits.first
    each = "curve" if first._is_curve and not first._is_categorical else "fit"
    if has_panels:
        tag = first._tags[0]
        if tag.is_by:
            each = "panel"
        else:
            yield f"Each panel shows one {tag.kind}."
    by = first._by_tag
    if by is None:
        return

    sizes = series(
        f"{part._by_tag.text} ({count(part._counts.own, 'row')})"
        for part in fits.subgroups
        if part._by_tag
    )
    if by.kind == "level":
        column = f"level of {by.title}" if by.title else "subgroup"
        yield f"There is a {each} for each {column}: {sizes}."
    else:
        where = _PERCENTILES if by.kind == "percentile" else "these values"
        yield (
            f"There is a {each} with {by.title} at each of {where}, and each row goes "
            f"with the nearest: {sizes}."
        )
    windows = {fit._view.window for fit in fits}
    if len(windows) > 1 and not first._asked[0]:
        yield "Each curve spans its own rows."


def _of_each(fits: FitSet, say: Callable[[Regression], Iterable[str]]) -> Iterator[str]:
    """Give what is true of all fits, and then what is true of some, by name."""
    owners = grouped((text, fit) for fit in fits for text in dict.fromkeys(say(fit)))
    by_owners = grouped((FitSet(own), text) for text, own in owners.items())
    yield from by_owners.pop(fits, [])
    for own, texts in by_owners.items():
        yield f"For {_names(own, fits)}: {paragraph(texts)}"


def _names(own: Sequence[Regression], fits: FitSet) -> str:
    """Name some of the fits by the tags that no other has, or else by all theirs."""
    others = {tag for fit in fits if fit not in own for tag in fit._tags}
    names = []
    for fit in own:
        tags = [tag for tag in fit._tags if tag not in others] or fit._tags
        names.append(", ".join(tag.text for tag in tags))
    return series(dict.fromkeys(names))


def _stops(fit: Regression) -> str:
    """Say how coarsely an average is known. Any other fit is finer than print."""
    if not fit._view.is_average or fit._is_categorical:
        return ""
    if fit._is_curve:
        return (
            f"It is computed at up to {AVERAGE_STOPS} values, joined by straight lines."
        )
    return f"It is computed on a lattice of {fit.shape[0]} by {fit.shape[1]} points."


def _points(request: PictureRequest) -> Iterator[str]:
    fits = request.fits
    counts = fits.counts
    # Where classes share an Axes, the picture says how it draws their rows.
    if counts.drawn and not request.panels[0].shows_classes:
        yield from _of_each(fits, lambda fit: [_meaning_of_points(fit)])
    yield from request.sentences
    if not counts.drawn:
        return

    if counts.tested:
        yield f"Open markers are {count(counts.tested, 'test row')}."
    if counts.is_sample:
        yield f"A random sample of {counts.drawn:,} of {counts.inside:,} rows is drawn."
    if counts.beyond:
        yield f"Beyond the limits: {count(counts.beyond, 'row')}."
    if counts.unanswered:
        yield f"With no prediction, so not drawn: {count(counts.unanswered, 'row')}."
    if request.residuals:
        yield "Stems join the points to the fit."


def _meaning_of_points(fit: Regression) -> str:
    if fit._is_risk:
        return "Points are the observed outcomes: 1 for the class, and 0 otherwise."
    if fit._is_ratio:
        return (
            "Points are partial residuals on the scale of the log link: the drawn fit "
            "times each row's observed over its predicted value."
        )
    if fit._is_partial:
        return (
            "Points are partial residuals: the drawn fit plus the model's error on "
            "each row."
        )
    return "Points are the observed values."


def _bands(fits: FitSet) -> Iterator[str]:
    yield from _of_each(fits.banded, lambda fit: fit._band_sentences)
    bare = [fit for fit in fits if not fit.band_name]
    if fits.banded and bare:
        yield f"No band can be computed for {_names(bare, fits)}."


def _summary(fits: FitSet) -> Iterator[str]:
    first = fits.first
    if any(fit._has_r_squared for fit in fits):
        name = "R² (Efron 1978)" if first._is_risk else "R²"
        n_rows = first._counts.own
        rows = "each fit's own rows" if first._by_tag else count(n_rows, "row")
        weighted = ", weighted by sample_weight" if first._has_weights else ""
        yield f"{name} is that of the whole model on {rows}{weighted}."

    def equation(fit: Regression) -> Iterator[str]:
        if words.has_long_equation(fit):
            yield f"The equation is {fit.equation()}."

    yield from _of_each(fits, equation)
