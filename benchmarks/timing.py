"""Timing and tables for the benchmarks."""

import io
import time

import numpy as np
from matplotlib.figure import Figure


def draw_and_save(draw, format="pdf", projection=None):
    """Call `draw(ax)` on a new figure and save it; return its result and the size."""
    figure = Figure()
    result = draw(figure.add_subplot(projection=projection))
    file = io.BytesIO()
    figure.savefig(file, format=format)
    return result, file.tell()


def typical_times(*jobs, repeats=7, patience=2.0):
    """Return each job's median time in seconds.

    The jobs take turns, equally often, so that a busy machine slows them alike. The
    best time would favour short jobs, which can slip between its hiccups. After three
    rounds, they stop once `patience` seconds have passed.
    """
    rounds = []
    while len(rounds) < repeats and (len(rounds) < 3 or np.sum(rounds) < patience):
        rounds.append([time_once(job)[0] for job in jobs])
    return np.median(rounds, axis=0).tolist()


def time_once(job):
    """Return the seconds that a job takes, and its result."""
    start = time.perf_counter()
    result = job()
    return time.perf_counter() - start, result


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def print_table(header, rows):
    """Print a Markdown table, a row at a time."""
    print("\n| " + " | ".join(header) + " |")
    print("|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
