"""A small panel is not normalised by default, yet its depth alone must give no signal."""

import numpy as np
import pandas as pd
import pytest

import stabcore

BRIEF = {"resampling": {"repeats": 1}, "permutations": 1, "forecast": None, "top_k": [3]}
CLASSES = np.arange(40) % 2


def panel_of_counts(n_markers, is_new=False):
    """The cases are sequenced more deeply."""
    rng = np.random.default_rng(1)
    means = np.outer(np.exp(rng.normal(0.35 * CLASSES, 0.2)), np.exp(rng.normal(6, 1, 30)))
    means[CLASSES == 1, :n_markers] *= 3
    means = np.vstack([means] * (1 + is_new))
    return pd.DataFrame(rng.negative_binomial(30, 30 / (30 + means))[-40:]).add_prefix("g")


@pytest.mark.parametrize("assay", [None, "counts"])
def test_the_depth_of_a_small_panel_is_no_signal(assay):
    done = stabcore.evaluate(panel_of_counts(0), CLASSES, "f_statistic", assay=assay, **BRIEF)
    assert done.result.verdict.conclusion == "no_signal"
    assert [each.code for each in done.warnings] == ["uneven_levels"]


def test_naming_the_assay_other_leaves_the_depth_in():
    done = stabcore.evaluate(panel_of_counts(0), CLASSES, "f_statistic", assay="other", **BRIEF)
    assert done.result.verdict.conclusion == "signal"


def test_markers_are_found_beside_it_and_score_new_samples():
    counts = panel_of_counts(3)
    done = stabcore.evaluate(counts, CLASSES, "f_statistic", **BRIEF)
    assert sorted(done.result.recommendation.features) == ["g0", "g1", "g2"]
    assert (
        done.signature().validate(panel_of_counts(3, is_new=True), CLASSES).performance.value > 0.95
    )
