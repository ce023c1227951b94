"""Small data sets and studies for the core's tests."""

import csv
import gzip
import json
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from stabcore.data.dataset import Dataset
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.engine.study import run_study
from stabcore.outcomes.classes import Classes
from stabcore.planning.spec import StudySpec
from stabcore.preprocessing import Pipeline, Preprocessing
from stabcore.sampling.training import prepare
from stabcore.selection.rules import select
from stabcore.selectors import SELECTORS

METHODS = [name for name, selector in SELECTORS.items() if "classes" in selector.outcomes]
# The values as they are and every sample of one weight, as in another tool's plain call.
PLAIN = {"preprocessing": {}, "class_weight": "none"}


def quick(method):
    """A selector's fields. A forest of the usual size would take most of the tests' time."""
    return {"method": method} | ({"trees": 3} if method == "random_forest" else {})


def dataset(values, labels, features=None, **design):
    n, d = values.shape
    return Dataset.build(
        values,
        features=features or [f"f{j}" for j in range(d)],
        samples=[f"s{i:04}" for i in range(n)],
        labels=[str(label) for label in labels],
        **design,
    )


def draw(seed=0, n=30, d=40, classes=2, binary=False, signal=1.0):
    """Values and labels, with the first five features each raised in one class."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(n) * 3 // 2 % (classes + 1) % classes)
    values = rng.normal(size=(n, d)) + 0.5 * rng.normal(size=(n, 1))
    values[:, :5] += signal * (labels[:, None] == np.arange(1, 6) % classes)
    return ((values > 0.6).astype(float) if binary else values), labels


def draw_for(method, **options):
    return draw(binary=method == "diff_criterion", **options)


def as_classes(labels):
    return Classes([str(code) for code in range(max(labels) + 1)], np.asarray(labels, np.int64))


def pipeline(data, rows=None, **steps):
    return Pipeline(Preprocessing(**steps), DataView(data, Samples.of(data.outline.table)), rows)


def training_set(values, labels, seed=0, as_sparse=False, **steps):
    data = dataset(sparse.csr_array(values) if as_sparse else values, labels)
    return prepare(pipeline(data, **steps), seed, (0,))


def ranking_of(method, values, labels, as_sparse=False, **settings):
    training = training_set(values, labels, as_sparse=as_sparse)
    return select(SELECTORS[method](**settings), training, as_classes(labels)).ranking


def scores_of(method, values, labels, **settings):
    ranking = ranking_of(method, values, labels, **settings)
    return ranking.by_feature(ranking.scores)


def study(data, test=None, **job):
    brief = {"permutations": 0, "resampling": {"repeats": 2}, "top_k": [5], "forecast": None}
    return run_study(StudySpec.model_validate(brief | job), data, test)


def figure(done, selector, metric, k=None, sample_size=None):
    (row,) = (
        row
        for row in done.result.metrics
        if (row.selector, row.metric) == (selector, metric)
        and k in (None, row.k)
        and sample_size in (None, row.sample_size)
    )
    return row


def warnings_of(done, code):
    return [warning for warning in done.result.warnings if warning.code == code]


def rows_of(samples):
    return np.array([int(name[1:]) for name in samples], dtype=int)


@cache
def microarray(reference_dir, name):
    with gzip.open(reference_dir / "data" / f"{name}.csv.gz", "rt") as file:
        header, *rows = csv.reader(file)
    values = np.array([row[2:] for row in rows], dtype=float)
    return dataset(values, [row[1] for row in rows], features=header[2:])


@cache
def oracle(reference_dir):
    return json.loads((reference_dir / "oracles" / "r_packages.json").read_text())


def public_table(reference_dir, name):
    """A public data set as a frame, a row a sample."""
    if name.startswith("SRP"):
        return pd.read_csv(reference_dir / "files" / name, sep="\t").drop(columns="width").T
    return pd.read_csv(next(reference_dir.glob(f"*/{name}")), index_col=0)


def single_cells(seed=0, n_donors=12, n_cells=20, types=("B", "NK", "T")):
    """Counts of 60 genes. In ill donors, T cells have four times as much of the first four."""
    rng, parts = np.random.default_rng(seed), []
    for donor in range(n_donors):
        for name in types:
            means = rng.lognormal(0.5, 0.15, 60)
            means[:4] *= 4 if donor % 2 and name == "T" else 1
            counts = pd.DataFrame(rng.poisson(means, (n_cells + rng.integers(10), 60)))
            about = {"donor": f"d{donor:02}", "class": ("healthy", "ill")[donor % 2]}
            parts.append(counts.add_prefix("g").assign(**about, cell_type=name))
    return pd.concat(parts, ignore_index=True).rename(index="c{}".format).rename_axis("barcode")
