"""Populations for pilots. The forecast was shaped on TUNING, and never on JUDGING."""

from functools import partial

import numpy as np

from benchmarks import reference
from benchmarks.lists import populations as large
from stabcore.data.dataset import Dataset
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.kernels.arrays import dense

SIZE = 3000


def named(values, labels, assay=None):
    return Dataset.build(
        values,
        features=[f"f{j}" for j in range(values.shape[1])],
        samples=[f"s{i}" for i in range(len(values))],
        labels=[str(label) for label in labels],
        assay=assay,
    )


def real(name):
    data = reference.load(name)
    return named(dense(data.values), data.outline.table.get("label"))


def paper(**options):
    return generate(SyntheticSpec(n_samples=SIZE, **options))[0]


def shifted(d, n_shifted, effect, spread="exponential", block=1, factors=0, classes=2, share=None):
    """Normal noise, correlated in blocks or through factors, with some features shifted."""
    rng = np.random.default_rng([d, n_shifted, block, factors, classes])
    labels = rng.choice(classes, SIZE, p=share and [1 - share, share])
    values = rng.normal(size=(SIZE, d))
    if block > 1:
        values = (values + np.repeat(rng.normal(size=(SIZE, d // block)), block, axis=1)) / 2**0.5
    if factors:
        values += rng.normal(size=(SIZE, factors)) @ rng.normal(size=(factors, d)) / factors**0.5
        values /= values.std(axis=0)
    sizes = {
        "equal": np.ones(n_shifted),
        "exponential": rng.exponential(size=n_shifted),
        "normal": rng.normal(size=n_shifted),
        "heavy": rng.standard_t(3, size=n_shifted),
    }[spread]
    raised_in = rng.integers(classes, size=n_shifted)
    values[:, :n_shifted] += effect * sizes * (labels[:, None] == raised_in)
    return named(values, labels)


def counts(d, n_changed, log_fold):
    """Logged negative binomial counts, as from RNA-seq."""
    rng = np.random.default_rng([d, n_changed])
    labels = rng.integers(2, size=SIZE)
    folds = np.r_[rng.laplace(0, log_fold, n_changed), np.zeros(d - n_changed)]
    means = np.exp(rng.normal(3, 1.5, d) + labels[:, None] * folds + rng.normal(0, 0.2, (SIZE, 1)))
    shapes = rng.uniform(1, 6, d)
    return named(np.log2(1 + rng.poisson(rng.gamma(shapes, means / shapes))), labels)


# Each population's maker, and the sizes of its pilots.
TUNING = {
    **{name: (make, (30, 60)) for name, make in large.LARGE.items() if name in large.TUNING},
    "NK against cytotoxic T": (partial(reference.cells, "CD56+ NK", large.CYTOTOXIC), (30, 60)),
    "digits": (partial(real, "mnist5k_odd_even_binary"), (60,)),
    "Prostate": (partial(real, "prostate"), (24,)),
    "planted groups": (partial(paper, n_features=1000), (60,)),
    "100 uneven shifts": (partial(shifted, 2000, 100, 0.4), (60,)),
    "shifts under factors": (partial(shifted, 2000, 300, 0.3, "heavy", factors=5), (60,)),
    "counts": (partial(counts, 2000, 300, 0.25), (60,)),
    "three classes": (partial(shifted, 1500, 90, 0.5, classes=3), (60,)),
}
JUDGING = {
    **{name: (make, (30, 60)) for name, make in large.LARGE.items() if name in large.JUDGING},
    "NK against B": (partial(reference.cells, "CD56+ NK", "CD19+ B"), (30, 60)),
    "cytotoxic against helper T": (
        partial(reference.cells, large.CYTOTOXIC, large.HELPER),
        (30, 60),
    ),
}
NOISE = {"noise": (partial(shifted, 1000, 0, 0, block=20, factors=3), (60,))}
