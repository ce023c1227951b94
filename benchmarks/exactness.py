"""What each saving of the default study changes, against the error of the figure that it changes.

Each study runs twice on the same splits: as it is, and with the saving undone.
"""

from unittest.mock import patch

import numpy as np

import stabcore
from benchmarks import reference
from benchmarks.markdown import table
from stabcore.engine.study import run_study
from stabcore.planning.spec import StudySpec
from stabcore.solvers import svm

SCORES = ("auc", "svm_auc", "knn_auc")
LENGTHS = (5, 20, 50)
NO_SHUFFLES = {"permutations": 0, "forecast": None}


def metrics(data, **job):
    found = run_study(StudySpec.model_validate(job), data).result.metrics
    return {(each.selector, each.metric, each.k): each for each in found}


def rows(saving, name, quick, exact, selectors):
    """The error is half the width of the interval that the result gives the figure."""
    for title, wanted in (("Dice", ["dice"]), ("AUC", SCORES)):
        keys = [(each, metric, k) for each in selectors for metric in wanted for k in LENGTHS]
        changes = np.array([quick[key].value - exact[key].value for key in keys])
        errors = np.array([(exact[key].high - exact[key].low) / 2 for key in keys])
        yield saving, name, title, *summed_up(changes, errors)


def summed_up(changes, errors):
    within = f"{np.sum(abs(changes) <= errors + 1e-4)} of {len(changes)}"
    return f"{changes.mean():+.4f}", f"{abs(changes).max():.4f}", f"{errors.mean():.4f}", within


def descent():
    selectors = [{"method": "svm"}, {"method": "svm_rfe"}]
    for name in ("large_lung_mirna", "large_glioma_methylation", "cohorts_crc"):
        data = reference.study(name)
        quick = metrics(data, selectors=selectors, **NO_SHUFFLES)
        with patch.object(svm, "WORTH_DESCENT", np.inf):
            exact = metrics(data, selectors=selectors, **NO_SHUFFLES)
        yield from rows("SVMs by descent", name, quick, exact, ("svm", "svm_rfe"))


def settings():
    cells = reference.study("large_pbmc_cells")
    kept = np.sort(np.random.default_rng(0).permutation(len(cells.outline.samples))[:3000])
    data, methods = reference.part_of(cells, kept), ("relieff", "svm_rfe")
    quick = metrics(data, **NO_SHUFFLES)
    exact = metrics(data, selectors=[{"method": each} for each in methods], **NO_SHUFFLES)
    for saving, method in zip(("Fewer probes", "SVM-RFE's step and C"), methods, strict=True):
        yield from rows(saving, "3,000 of large_pbmc_cells", quick, exact, [method])


def borrowed_chance():
    """The error is half the width of a 95% interval, from how far five other seeds move it."""
    methods = ("f_statistic", "relieff", "mrmr", "svm_rfe")
    own = {"selectors": [{"method": each} for each in methods]}
    keys = [(each, metric, k) for each in methods for metric in SCORES for k in LENGTHS]
    for name in ("colon", "leukemia", "prostate", "stabl_covid"):
        data, job = reference.study(name), {"forecast": None, "max_permutations": 0}
        quick, exact = metrics(data, **job), metrics(data, **job, **own)
        levels = [metrics(data, seed=seed, **job, **own) for seed in range(1, 6)]
        errors = 2.57 * np.std([[each[key].chance for key in keys] for each in levels], 0, ddof=1)
        changes = np.array([quick[key].chance - exact[key].chance for key in keys])
        yield "The panel's shuffles", name, "AUC by chance", *summed_up(changes, errors)


def false_calls(n_draws=100):
    """The share of AUCs that are called above chance where Colon's labels are shuffled."""
    data, calls = reference.study("colon"), []
    for seed in range(n_draws):
        labels = np.random.default_rng(seed).permutation(data.outline.table.outcome().codes)
        found = stabcore.evaluate(data.values, labels, seed=seed, forecast=None).result.metrics
        calls += [m.p_value <= 0.05 for m in found if m.metric in SCORES and m.selector != "panel"]
    return np.mean(calls)


if __name__ == "__main__":
    header = "Saving", "Data", "Figure", "Mean change", "Largest", "Mean error", "Within its error"
    print(table([header, *descent(), *settings(), *borrowed_chance()]))
    print(f"\nWith shuffled labels, {false_calls():.1%} of the AUCs are called above chance.")
