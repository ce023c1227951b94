"""For each population: the true overlaps, and what each pilot's trials show."""

import json
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.forecast.populations import named
from benchmarks.reference import preprocessed
from stabcore.analyses.forecast.trials import Trials
from stabcore.planning.forecast import SPLITS
from stabcore.sampling.units import Units
from stabcore.selectors import SELECTORS

METHODS = ("f_statistic", "svm_rfe", "mrmr", "relieff", "elastic_net", "panel")
TOP_K = [10, 20, 50]
MULTIPLES = (1, 2, 4)
PILOTS_PER_SIZE = 4
# The truth is the mean over at least this many pairs of disjoint cohorts.
TRUE_PAIRS = 30


def gather(name, make, pilot_sizes, cache: Path):
    """One row for each pilot, selector, k and multiple that the population is large enough for."""
    path = cache / f"{name}.json"
    if not path.exists():
        with threadpool_limits(1):
            path.write_text(json.dumps(list(_rows(name, make(), pilot_sizes))))
    return json.loads(path.read_text())


def _rows(name, data, pilot_sizes):
    population, n_features = data.values.shape
    units, rng = Units.of(data.outline.table.outcome().strata, None), np.random.default_rng(0)

    labels = np.array(data.outline.table.get("label"))

    def draw(size):
        rows = units.subset(size / population, rng)
        part = named(data.values[rows], labels[rows], data.outline.assay)
        selectors = [SELECTORS[method]() for method in METHODS]
        return Trials(selectors, TOP_K, int(rng.integers(1 << 30))), preprocessed(part)

    truth = {}
    for size in sorted({n * multiple for n in pilot_sizes for multiple in MULTIPLES}):
        if (parts := min(population // size, 6)) >= 2:
            draws = range(-(-2 * TRUE_PAIRS // (parts * (parts - 1))))
            drawn = (draw(parts * size) for _ in draws)
            truth[size] = np.mean([trials.split(part, 0, parts) for trials, part in drawn], axis=0)

    for n in pilot_sizes:
        sizes = [n * multiple for multiple in MULTIPLES if n * multiple in truth]
        for _ in range(PILOTS_PER_SIZE):
            trials, pilot = draw(n)
            halves = np.mean([trials.split(pilot, number) for number in range(SPLITS)], axis=0)
            for size, selector, k in np.ndindex(len(sizes), *halves.shape):
                yield {
                    "population": name,
                    "method": METHODS[selector],
                    "k": TOP_K[k],
                    "multiple": MULTIPLES[size],
                    "chance": TOP_K[k] / n_features,
                    "halves": halves[selector, k],
                    "truth": truth[sizes[size]][selector, k],
                }
