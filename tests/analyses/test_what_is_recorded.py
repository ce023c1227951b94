"""A result says what its design and its tests were."""

import numpy as np
import pandas as pd

import stabcore

BRIEF = {"resampling": {"repeats": 1}, "permutations": 1, "forecast": None, "top_k": [2]}
CLASSES = np.arange(48) % 2


def evaluated(values, **about):
    return stabcore.evaluate(values, CLASSES, "f_statistic", **BRIEF, **about)


def frame(n_features):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(48, n_features))).add_prefix("g")
    return values.assign(g0=values.g0 + 3 * CLASSES, g1=values.g1 + 3 * CLASSES)


def test_a_paired_verdict_counts_its_pairs_and_the_features_that_it_could_not_test():
    text = evaluated(frame(10).assign(g9=1.5), subjects=np.arange(48) // 2).result.verdict.text
    assert text.startswith(
        "The study has 24 pairs, compared within each subject. The '0' and '1' samples differ (p"
    )
    assert "Of 10 features, 2 pass a false discovery rate of 5%" in text
    assert "Of the others, 1 was too rare or constant to test." in text


def test_what_a_whole_cohort_lacks_is_neither_adjusted_for_nor_given_an_effect():
    is_south = np.arange(48) >= 32
    values = frame(10).assign(
        g0=lambda own: own.g0.where(~is_south, 0),
        site=np.repeat(["north", "east", "south"], 16),
        age=np.where(is_south, np.nan, np.random.default_rng(1).normal(60, 9, 48)),
    )
    done = evaluated(values, cohorts="site", covariates=["age"])
    [notice] = [each for each in done.result.warnings if each.code == "incomplete_covariates"]
    assert "'age' for 16 of the 48 samples, including everyone in 'south'." in notice.message
    unknown = [
        (item.cohort, each.feature)
        for item in done.archive.cohorts.items
        for each in item.effects
        if (each.effect, each.low, each.high) == (None, None, None)
    ]
    assert unknown == [("south", "g0")]


def test_the_procedure_follows_the_values():
    counts = np.random.default_rng(0).poisson(np.geomspace(3, 900, 60), (48, 60))
    found = [evaluated(each).archive.procedures for each in (frame(10), frame(60), counts)]
    assert [(own.is_moderated, own.has_trend, own.n_shuffles) for [own] in found] == [
        (False, False, 999),
        (True, False, 999),
        (True, True, 999),
    ]
