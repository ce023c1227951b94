"""Whole studies, timed from the public call."""

from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks import reference
from benchmarks.speed import peers
from benchmarks.speed.contest import PLAIN, TEN_SELECTORS, Contest
from benchmarks.speed.large import STANDARD, dense_values
from benchmarks.speed.rows import Row, against, duration
from benchmarks.speed.versions import CURRENT, RELEASE, ROOT, released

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
        ours = CURRENT.evaluate(*data, TEN_SELECTORS | PLAIN, runs).cpu
        contest = Contest(reference.load(name), TEN_SELECTORS | PLAIN)
        packages = contest.peers(peers.PACKAGES)
        expert = packages | contest.peers(peers.BY_HAND)
        for rival, times in (("the packages", packages), ("expert NumPy", expert)):
            total = len(contest.replicates) * sum(times.values())
            yield against(f"{work}, against {rival}", ours, total)


def standard():
    # Five against five are too few for a forecast, in either release.
    for name, data, job in (
        ("Leukemia", microarray("leukemia"), STANDARD),
        ("SRP029880", rna_seq(), {}),
        ("1,200 × 300", dense_values(1200, 300, 0.3), STANDARD),
        ("2,500 × 400", dense_values(2500, 400, 0.3), STANDARD),
    ):
        work, runs = f"Standard study, {name}", 3 if len(data[1]) < 1000 else 1
        ours, before = (each.evaluate(*data, job, runs) for each in (CURRENT, released()))
        yield against(f"{work}, against {RELEASE}", ours.cpu, before.cpu)


def cores():
    """In the library, with the second process started by an earlier study."""
    data = microarray("lung")
    one, two = (CURRENT.evaluate(*data, {"workers": count}, 2).elapsed for count in (1, 2))
    yield against("Standard study, Lung, two cores against one", two, one)


def command():
    """Elapsed time, as the user waits. The first run finds no compiled kernels."""
    example = ROOT / "docs" / "examples" / "cohort.csv"
    with TemporaryDirectory() as folder:

        def run(version, cache, until=None):
            arguments = "-m", "api", "run", example, "--report", f"{folder}/r.html"
            return version.seconds_until(until, *arguments, NUMBA_CACHE_DIR=f"{folder}/{cache}")

        (answer, whole), (_, before) = run(CURRENT, "new", "The answer"), run(released(), "old")
        work = "The first `stabcore run` ever"
        yield against(f"{work}: its answer, against all of {RELEASE}'s", answer, before)
        yield against(f"{work}, against {RELEASE}", whole, before)
        warm = min(run(CURRENT, "new")[1] for _ in range(3))
    imports = min(CURRENT.python("-c", USUAL_IMPORTS)[1] for _ in range(3))
    detail = f"{duration(warm)} against {duration(imports)}"
    yield Row("A later `stabcore run`", warm / imports, "× the usual imports", detail)
