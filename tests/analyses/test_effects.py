"""Effects with their standard errors and intervals, against values from R."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import linregress

import stabcore
from benchmarks.verdicts.answers import answer
from stabcore.intake.frames import take_data
from tests.analyses.test_associations import built, textbook_tests

JOB = {"permutations": 0, "classifiers": [], "resampling": {"repeats": 1}, "forecast": None}


def followed():
    """A strong marker that goes with age, and times that are mostly tied."""
    rng = np.random.default_rng(0)
    age, values = rng.normal(size=300), rng.normal(size=(300, 2))
    values[:, 0] += 0.7 * age
    times = np.ceil(4 * rng.exponential(np.exp(-1.2 * values[:, 0] - 0.8 * age)))
    return values, {"time": np.minimum(times, 12), "event": 1 * (times <= 12), "age": age}


def measured():
    rng, labels = np.random.default_rng(0), np.arange(12) % 2
    values = rng.normal(size=(12, 60)) * rng.lognormal(0, 0.4, 60) + labels[:, None]
    return values, {"label": labels, "age": rng.normal(size=12)}


def reads(seed=0):
    """Ten genes are nearly off in one class, and 150 times as high in the other."""
    rng, labels = np.random.default_rng(seed), np.arange(24) % 2
    means = np.tile(rng.lognormal(5, 1, 600), (24, 1))
    means[:, :10] = np.where(labels[:, None], 90, 0.6)
    return rng.poisson(means * rng.gamma(20, 1 / 20, means.shape)), labels


def test_hazard_ratios_beside_a_covariate_equal_coxph():
    values, roles = followed()
    tests = textbook_tests(built(values, **roles))
    found = tests.described
    # coxph(Surv(time, event) ~ x + age), with R's survival 3.5.
    np.testing.assert_allclose(np.log(found["effect"]), [0.866783, -0.02401845], rtol=1e-5)
    np.testing.assert_allclose(found["standard_error"], [0.08065646, 0.07032477], rtol=1e-4)
    np.testing.assert_allclose([found["low"][0], found["high"][0]], [2.031347, 2.786724], rtol=1e-4)
    _, low, high = np.log(tests.units.contrast.intervals(values, np.zeros(2, int)))
    spread = tests.units.adjustment.residuals(values).std(axis=0)
    np.testing.assert_allclose((high - low) / 3.92 / spread, found["standard_error"], rtol=1e-4)


def test_intervals_equal_limmas():
    values, roles = measured()
    tests = textbook_tests(built(values, **roles))
    found, widths = tests.described, np.sqrt(tests.inflations)
    # topTable(eBayes(lmFit(x, model.matrix(~ label + age))), 2, confint = TRUE), limma 3.54.
    margins = (found["high"] - found["effect"]) / widths
    np.testing.assert_allclose(margins[:3], [1.427974, 1.639193, 1.056479], rtol=1e-5)
    robust_t = tests.textbook()[0] / widths
    np.testing.assert_allclose(found["effect"] / found["standard_error"], robust_t)


def test_a_slopes_interval_is_that_of_least_squares():
    values, roles = measured()
    tests = textbook_tests(built(values[:, :2], response=roles["age"]))
    errors = tests.described["standard_error"] / np.sqrt(tests.inflations)
    np.testing.assert_allclose(errors, [linregress(roles["age"], x).stderr for x in values.T[:2]])


def test_large_fold_changes_of_counts_are_edgers(tmp_path):
    done = stabcore.evaluate(*reads(), "f_statistic", **JOB)
    found = done.associations.set_index("feature").loc[[f"x{j}" for j in range(10)]]
    # glmFit after calcNormFactors and estimateDisp, edgeR 3.40.
    theirs = [6.96, 6.98, 6.45, 6.8, 6.78, 6.59, 7.09, 7.43, 6.45, 7.16]
    assert found.effect.mean() == pytest.approx(np.mean(theirs), abs=0.05)
    assert (abs(found.effect - theirs) < found.standard_error / 2).all()
    done.report(tmp_path / "report.html")
    assert "old change" in (tmp_path / "report.html").read_text("utf-8")


def test_the_intervals_of_fold_changes_cover_the_truth():
    rows = []
    for seed in range(4):
        counts, labels = reads(seed)
        rows += map(dict, answer(take_data(counts, {"label": labels}).dataset)[1][:])
    found = pd.DataFrame(rows)
    is_changed = found.feature.isin([f"x{j}" for j in range(10)])
    changed, others = found[is_changed], found[~is_changed]
    assert ((changed.low < np.log2(150)) & (np.log2(150) < changed.high)).mean() >= 0.9
    assert (others.low < 0).mean() == pytest.approx(0.95, abs=0.02)
