"""Whole studies, timed from the public call."""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks import reference
from benchmarks.speed import peers
from benchmarks.speed.contest import AS_RELEASED, TEN_SELECTORS, Contest
from benchmarks.speed.rows import Row, against, duration
from benchmarks.speed.versions import CURRENT, RELEASE, ROOT, released

STANDARD = {"forecast": {}}
USUAL_IMPORTS = "import pandas, sklearn.svm, matplotlib.pyplot"


def microarray(name):
    data = reference.load(name)
    return np.array(data.values), data.outline.table.outcome().codes


def rna_seq():
    files = reference.folder() / "files"
    sheet = pd.read_csv(files / "SRP029880.colData.tsv", sep="\t")
    counts = pd.read_csv(files / "SRP029880.raw_counts.tsv", sep="\t")[sheet.index]
    return counts.to_numpy(float).T.copy(), sheet["group"].to_numpy(str)


def ten():
    for name, runs in (("colon", 3), ("leukemia", 2), ("lung", 1)):
        work, data = f"Ten selectors, {name.title()}", microarray(name)
        ours = CURRENT.evaluate(*data, TEN_SELECTORS | AS_RELEASED, runs).cpu
        before = released().evaluate(*data, TEN_SELECTORS, runs).cpu
        contest = Contest(reference.load(name), TEN_SELECTORS | AS_RELEASED)
        packages = contest.peers(peers.PACKAGES)
        expert = packages | contest.peers(peers.BY_HAND)
        for rival, times in (("the packages", packages), ("expert NumPy", expert)):
            total = len(contest.replicates) * sum(times.values())
            yield against(f"{work}, against {rival}", ours, total)
        yield against(f"{work}, against {RELEASE}", ours, before)


def standard():
    # Five against five are too few for a forecast, in either release.
    for name, data, job in (
        ("Leukemia", microarray("leukemia"), STANDARD),
        ("SRP029880", rna_seq(), {}),
    ):
        work = f"Standard study, {name}"
        ours, before = (each.evaluate(*data, job, 3) for each in (CURRENT, released()))
        yield against(f"{work}, against {RELEASE}", ours.cpu, before.cpu)
        both = CURRENT.evaluate(*data, job | {"workers": 2}, 3)
        yield against(f"{work}, two cores against one", both.elapsed, ours.elapsed)


def command():
    """Elapsed time, as the user waits. The first run finds no compiled kernels."""
    example = ROOT / "docs" / "examples" / "cohort.csv"
    with TemporaryDirectory() as folder:

        def run(version, cache):
            arguments = "-m", "api", "run", example, "--report", f"{folder}/r.html"
            return version.python(*arguments, NUMBA_CACHE_DIR=f"{folder}/{cache}")[1]

        work = f"The first `stabcore run` ever, against {RELEASE}"
        yield against(work, run(CURRENT, "current"), run(released(), "released"))
        warm = min(run(CURRENT, "current") for _ in range(3))
    imports = min(CURRENT.python("-c", USUAL_IMPORTS)[1] for _ in range(3))
    detail = f"{duration(warm)} against {duration(imports)}"
    yield Row("A later `stabcore run`", warm / imports, "× the usual imports", detail)


def dense_values(n_samples):
    rng = np.random.default_rng(0)
    values, labels = rng.normal(size=(n_samples, 3000)), rng.integers(2, size=n_samples)
    values[:, :20] += 0.3 * labels[:, None]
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


def biobank():
    for title, make, n_samples in (
        ("50,000 × 3,000 dense values", dense_values, 50_000),
        ("10,000 × 20,000 sparse counts", sparse_counts, 10_000),
    ):
        tenth = CURRENT.evaluate(*make(n_samples // 10), STANDARD)
        values, labels = make(n_samples)
        whole = CURRENT.evaluate(values, labels, STANDARD)
        parts = (values.data, values.indices) if sparse.issparse(values) else (values,)
        size = sum(part.nbytes for part in parts)
        detail = f"{duration(whole.cpu)} against {duration(tenth.cpu)}"
        yield Row(
            f"{title}: time", whole.cpu / tenth.cpu, "× that of a tenth of the samples", detail
        )
        detail = f"{whole.peak / 1e9:.2f} GB for a matrix of {size / 1e9:.2f} GB"
        yield Row(
            f"{title}: memory", (whole.peak - 5e8) / size, "× the matrix, plus 0.5 GB", detail
        )
