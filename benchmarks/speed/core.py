"""The core in this process, on one thread."""

import tracemalloc

import numpy as np

from benchmarks import reference
from benchmarks.speed import peers
from benchmarks.speed.contest import PLAIN, TEN_SELECTORS, Contest, seconds
from benchmarks.speed.rows import Row, against, duration
from benchmarks.speed.versions import CURRENT
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.engine.study import run_study
from stabcore.planning.presets import CONVENTIONAL
from stabcore.planning.spec import StudySpec
from stabcore.selection.groups import grouping_of
from stabcore.selectors.base import Groups


def plain():
    square = generate(SyntheticSpec(n_features=1000, n_samples=1000))[0]
    job = {"selectors": [{"method": method} for method in CONVENTIONAL]} | PLAIN
    for title, data in (("Leukemia", reference.load("leukemia")), ("1,000 × 1,000", square)):
        contest = Contest(data, job)
        packages, by_hand = contest.peers(peers.PACKAGES), contest.peers(peers.BY_HAND)
        for method, ours in contest.alone().items():
            theirs = min(packages[method], by_hand.get(method, np.inf))
            yield against(f"`{method}`, {title}", ours, theirs)


def groups():
    contest = Contest(reference.load("lung"), {})
    fresh = [contest.training_set(contest.replicates[0])[0] for _ in range(2)]
    ours = min(seconds(grouping_of, training, Groups()) for training in fresh)
    x = fresh[0].columns.astype(np.float32)
    # The quicker of BLAS's two routes, into memory that is already mapped.
    out = np.ones((len(x), len(x)), dtype=np.float32)
    product = min(seconds(np.matmul, x, other, out, repeats=2) for other in (x.T, x.T.copy()))
    detail = f"{duration(ours)} against {duration(product)}"
    yield Row("Group finder, one Lung training set", ours / product, "× a product", detail)


def ses():
    data, job = reference.load("hiva"), {"preset": "ses", "permutations": 0}
    contest = Contest(data, job)
    total = len(contest.replicates) * sum(contest.peers(peers.PACKAGES).values())
    ours = CURRENT.evaluate(data.values, data.outline.table.outcome().codes, job).cpu
    yield against("`ses`, HIVA, against the packages", ours, total)


def scaling():
    spec = StudySpec.model_validate(TEN_SELECTORS | PLAIN | {"resampling": {"repeats": 1}})
    times, peaks = [], []
    for n_features in (5000, 50_000):
        data = generate(SyntheticSpec(n_features=n_features, n_samples=100, n_test=20))[0]
        times.append(seconds(run_study, spec, data, repeats=2))
        tracemalloc.start()
        run_study(spec, data)
        peaks.append(tracemalloc.get_traced_memory()[1] + data.values.nbytes)
        tracemalloc.stop()
    work = "Ten selectors, 5,000 to 50,000 features"
    detail = " to ".join(map(duration, times))
    yield Row(f"{work}: time", times[1] / times[0], "×", detail)
    detail = " to ".join(f"{peak / 1e6:.0f} MB" for peak in peaks)
    yield Row(f"{work}: memory", peaks[1] / peaks[0], "×", detail)
