"""The list and its signature on generated studies whose answer is known."""

import numpy as np
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.lists import JOB
from benchmarks.markdown import table
from benchmarks.verdicts.hard_scenarios import SCENARIOS as HARD
from benchmarks.verdicts.scenarios import classes, noise, one_marker, shifted, study

FIRST_SEED = 1000


def three_markers(rng):
    case = classes(30, 30)
    return study(shifted(noise(rng, 60, 2000), case, 3, 1.5), case, 3)


def studies(make, draws):
    for draw in range(draws):
        scenario = make(np.random.default_rng(FIRST_SEED + draw))
        yield scenario, stabcore.evaluate(scenario.table.set_index("sample"), "class", **JOB)


def lengths(draws):
    yield "Scenario", "Mean length", "Lists of 3 or fewer", "Share that are markers", "Recall"
    for make in (one_marker, three_markers):
        figures = []
        for scenario, done in studies(make, draws):
            listed = done.result.recommendation.features
            hits = len(set(listed) & set(scenario.markers))
            shares = hits / max(1, len(listed)), hits / len(scenario.markers)
            figures.append((len(listed), len(listed) <= 3, *shares))
        length, *shares = np.mean(figures, axis=0)
        yield f"`{make.__name__}`", f"{length:.1f}", *(f"{each:.0%}" for each in shares)


def designs(draws):
    yield "Scenario", "AUC on new samples", "Claimed", "Largest gap"
    for name in (each for each in HARD if each.startswith("signature_")):
        figures = []
        for scenario, done in studies(HARD[name], draws):
            scores = done.signature().predict(scenario.new.set_index("sample")).score
            true = roc_auc_score(scenario.new["class"] == "control", scores)
            figures.append((true, done.result.performance.value))
        means, gap = np.mean(figures, axis=0), np.abs(np.diff(figures)).max()
        yield f"`{name}`", *(f"{each:.3f}" for each in (*means, gap))


def tables(draws):
    return [table(lengths(draws)), table(designs(draws))]
