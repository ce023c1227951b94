"""The default study at every size, to find where a study costs more than a larger one."""

from itertools import combinations, pairwise, product

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

import stabcore
from benchmarks.reference import FIGURES
from benchmarks.speed.contest import seconds
from benchmarks.speed.large import ONE_REPEAT
from benchmarks.speed.rows import Row, duration
from stabcore.engine.warmup import warm_up

DOUBLING = (6, 10, 20, 40, 80, 160, 320, 625, 1250, 2500, 5000, 10_000)
# Either side of the size at which the predictors stop running on all features.
SAMPLES = sorted((*DOUBLING, 3000, 3100))
FEATURES = (30, 400, 20_000)
# Ten features differ by so many standard deviations.
SIGNALS = {"weak": 0.3, "strong": 2.0}
# Larger matrices have one repeat. The largest whole study is run both ways.
MOST_VALUES = 625 * 20_000


def sizes():
    warm_up()
    curves = {}
    for n_features, signal in product(FEATURES, SIGNALS):
        whole = [n for n in SAMPLES if n * n_features <= MOST_VALUES]
        for job, counts in (({}, whole), (ONE_REPEAT, [n for n in SAMPLES if n >= whole[-1]])):
            if len(counts) > 1:
                times = {n: _seconds(n, n_features, SIGNALS[signal], job) for n in counts}
                curves[n_features, signal, bool(job)] = times
                work = f"{n_features:,} features, {signal} signal" + ", one repeat" * bool(job)
                yield from _worst(work, times)
    _chart(curves).savefig(FIGURES / "sizes.png", dpi=110)


def _seconds(n_samples, n_features, effect, job):
    values, labels = (
        np.random.default_rng(0).normal(size=(n_samples, n_features)),
        np.arange(n_samples) % 2,
    )
    values[:, :10] += effect * labels[:, None]

    def study():
        stabcore.evaluate(values, labels, **job)

    first = seconds(study)
    return min(first, seconds(study)) if first < 10 else first


def _worst(work, times):
    def row(title, unit, figures):
        (one, other), figure = max(figures.items(), key=lambda each: each[1])
        detail = " and ".join(f"{duration(times[n])} at {n:,}" for n in (one, other))
        return Row(f"{work}: {title}", figure, unit, detail)

    cliffs = {(few, many): times[few] / times[many] for few, many in combinations(times, 2)}
    yield row("a study against a larger one", "× at most", cliffs)
    steps = pairwise(n for n in times if n in DOUBLING)
    growth = {(a, b): (times[b] / times[a]) ** (1 / np.log2(b / a)) for a, b in steps}
    yield row("twice the samples", "× at most", growth)
    print("<!--", work, *(f"{n}: {each:.2f}" for n, each in times.items()), "-->")


def _chart(curves):
    figure = Figure(figsize=(7.5, 4.5), layout="constrained")
    axes = figure.subplots()
    for (n_features, signal, is_brief), times in curves.items():
        axes.loglog(
            list(times),
            list(times.values()),
            color=f"C{FEATURES.index(n_features) + is_brief}",
            linestyle="-" if signal == "strong" else "--",
            marker=".",
            label=f"{n_features:,} features, {signal} signal" + ", one repeat" * is_brief,
        )
    axes.set(xlabel="Samples", ylabel="CPU seconds on one core", title="The default study")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)
    axes.legend(fontsize=8, frameon=False)
    return figure
