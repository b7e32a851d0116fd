"""Speed and memory of ROC figures, against scikit-learn's in the same run."""

import tracemalloc
from functools import partial

import numpy as np
from sklearn.metrics import RocCurveDisplay, roc_auc_score

from fitplot import compare_roc, compute_roc, plot_roc

from timing import draw_and_save, print_table, typical_times

SIZES = (10**3, 10**6, 10**7)


def make_scores(n, positive_share=0.5):
    """Labels, and probabilities with an AUC of about 0.8."""
    rng = np.random.default_rng(0)
    y = (rng.random(n) < positive_share).astype(int)
    return y, 1 / (1 + np.exp(-rng.normal(size=n) - 1.2 * y))


def figure_jobs(y, scores):
    """Call plus PDF: scikit-learn's, then ours with its interval."""
    return (
        partial(
            draw_and_save, lambda ax: RocCurveDisplay.from_predictions(y, scores, ax=ax)
        ),
        partial(draw_and_save, lambda ax: plot_roc(ax, y_true=y, y_score=scores)),
    )


def peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def figure_row(label, y, scores):
    jobs = figure_jobs(y, scores)
    theirs, ours = typical_times(*jobs, repeats=15, patience=5)
    memory = " / ".join(f"{peak_megabytes(job):.1f}" for job in jobs)
    return label, f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.2f}", memory


def figure_rows():
    for n in SIZES:
        yield figure_row(f"{n:,}", *make_scores(n))
    yield figure_row("1,000,000, 1% positive", *make_scores(10**6, 0.01))
    y, scores = make_scores(10**6)
    yield figure_row("1,000,000, two decimals", y, scores.round(2))


def paired_row(n=10**6):
    y, a = make_scores(n)
    b = a + np.random.default_rng(1).normal(scale=0.1, size=n)
    theirs, ours = typical_times(
        lambda: (roc_auc_score(y, a), roc_auc_score(y, b)),
        lambda: compare_roc(compute_roc(y, a), compute_roc(y, b)),
    )
    return f"{n:,}", f"{theirs:.3f}", f"{ours:.3f}", f"{theirs / ours:.1f}"


def band_rows():
    for n in SIZES:
        roc = compute_roc(*make_scores(n))
        times = typical_times(roc.band, partial(roc.band, "simultaneous"))
        yield f"{n:,}", *(f"{time:.3f}" for time in times)


def main():
    header = ["Scores (call and PDF)", "`RocCurveDisplay` (s)", "`plot_roc` (s)"]
    memory = "Peak MB, theirs / ours"
    print_table([*header, "Times as fast", memory], figure_rows())
    header = ["Scores", "Two `roc_auc_score` (s)", "Two curves and paired test (s)"]
    print_table([*header, "Times as fast"], [paired_row()])
    print_table(["Scores", "Pointwise band (s)", "Simultaneous band (s)"], band_rows())


if __name__ == "__main__":
    main()
