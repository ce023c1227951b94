"""The standard study on generated data of a methylation array's size, and of a biobank's."""

import numpy as np
from scipy import sparse

from benchmarks.speed.rows import Row, against, duration
from benchmarks.speed.versions import CURRENT, RELEASE, released

STANDARD = {"forecast": {}}
# Ten selections on training sets, of the standard study's 111.
ONE_REPEAT = {"resampling": {"repeats": 1}, "permutations": 2, "forecast": None}


def dense_values(n_samples, n_features, effect):
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(n_samples, n_features)), rng.integers(2, size=n_samples)
    values[:, :20] += effect * labels[:, None]
    return values, labels


def sparse_counts(n_samples):
    """About a twentieth of the counts are not zero."""
    rng = np.random.default_rng(0)
    labels, rates = rng.integers(2, size=n_samples), rng.lognormal(-4, 1.5, 20_000)
    rates[:20] = 1
    by_class = np.array([rates, rates * np.where(np.arange(20_000) < 20, 1.5, 1)])
    chunks = np.array_split(labels, n_samples // 250)
    counts = sparse.vstack([sparse.csr_array(rng.poisson(by_class[each])) for each in chunks])
    return counts.astype(float), labels


def _compared(values, labels, job):
    work = _title(values, job)
    ours, before = (each.evaluate(values, labels, job) for each in (CURRENT, released()))
    yield against(f"{work}, against {RELEASE}", ours.cpu, before.cpu)
    for name in ("kept", "stored"):
        now, then = getattr(ours, name), getattr(before, name)
        detail = f"{now / 1e6:,.0f} MB against {then / 1e6:,.0f} MB"
        yield Row(f"{work}: arrays {name}", now / then, f"× those of {RELEASE}", detail)
    yield from _alone(work, ours, values.nbytes)


def _alone(work, ours, size):
    detail = f"{duration(ours.answer)} of {duration(ours.cpu)}"
    yield Row(f"{work}: the answer", ours.answer / ours.cpu, " of the time", detail)
    detail = f"{ours.peak / 1e9:.2f} GB for a matrix of {size / 1e9:.2f} GB"
    yield Row(f"{work}: memory", (ours.peak - 5e8) / size, "× the matrix, plus 0.5 GB", detail)


def _title(values, job):
    return "{:,} × {:,}".format(*values.shape) + ", one repeat" * (job is ONE_REPEAT)


def wide(brief):
    yield from _compared(*dense_values(100, 100_000 if brief else 450_000, 1.3), STANDARD)


def tall(brief):
    yield from _compared(*dense_values(5000, 1000, 0.3), STANDARD)


def biobank(brief):
    yield from _compared(*dense_values(50_000, 3000, 0.3), ONE_REPEAT if brief else STANDARD)


def counts(brief):
    (values, labels), job = sparse_counts(10_000), ONE_REPEAT if brief else STANDARD
    size = values.data.nbytes + values.indices.nbytes
    yield from _alone(f"{_title(values, job)}, sparse", CURRENT.evaluate(values, labels, job), size)
