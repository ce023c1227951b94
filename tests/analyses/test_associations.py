"""Each feature's test, against R's limma and survival, and against plain loops."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stabcore
from benchmarks.verdicts.answers import answer
from stabcore.analyses.associations.replication import replication
from stabcore.analyses.associations.testing import FeatureTests, benjamini_hochberg
from stabcore.analyses.associations.units import UnitDesign
from stabcore.data.dataset import Dataset
from stabcore.data.samples import Samples
from stabcore.data.table import Column
from stabcore.data.view import DataView
from stabcore.preprocessing import Pipeline, Preprocessing
from tests.making import dataset, draw, oracle, public_table


def texts(values):
    return list(map(str, values))


def built(values, **roles):
    """`roles` are columns by name; `age` and `debulking` are covariates."""
    known = {"age": "covariate", "debulking": "covariate"}
    columns = [Column(name=n, role=known.get(n, n), values=texts(v)) for n, v in roles.items()]
    return Dataset.build(
        np.asarray(values, float),
        features=[f"f{j}" for j in range(values.shape[1])],
        samples=[f"s{i:04}" for i in range(len(values))],
        columns=columns,
    )


def textbook_tests(data, trend=False):
    samples = Samples.of(data.outline.table, adjusted=["age", "debulking", "batch"])
    return FeatureTests(
        Pipeline(Preprocessing(), DataView(data, samples)), UnitDesign.of(samples), trend
    )


def limma_input(reference_dir, name):
    expected = oracle(reference_dir)["limma"][name]
    table = public_table(reference_dir, expected["data"]["file"])
    if name == "t_paired":
        table = table.groupby("class").head(22)
    roles = {
        role: table.pop(c)
        for c, role in {"class": "label", "y": "response", "subject": "subject"}.items()
        if c in table
    }
    values, rows = table.select_dtypes("number").to_numpy(float), np.arange(len(table))
    if "covariates" in name:
        roles |= {"age": 40 + 37 * rows % 41, "batch": rows % 3}
    if name == "t_paired":
        roles["subject"] = roles["label"].groupby(roles["label"]).cumcount()
    if "TMM" in expected["data"]["transform"]:
        key = "paired_mirna" if "pairs" in name else "SRP029880"
        sizes = (values.sum(axis=1) * oracle(reference_dir)["normalisation"][key]["tmm"])[:, None]
        prior = 2 * sizes / sizes.mean()
        values = np.log2((values + prior) / (sizes + 2 * prior) * 1e6)
        roles.setdefault("label", [sample[:4] for sample in table.index])
    values = np.log2(values) if expected["data"]["transform"] == "log2" else values
    return built(values[:, :300], **roles), expected


@pytest.mark.parametrize(
    "name",
    [
        *("t_plain", "t_covariates", "t_paired", "F_plain", "F_covariates", "t_continuous"),
        *("t_trend", "t_logcpm_no_trend", "t_trend_real_pairs"),
    ],
)
def test_the_moderated_statistics_equal_limma(reference_dir, name):
    data, expected = limma_input(reference_dir, name)
    tests = textbook_tests(data, trend="trend=TRUE" in expected["call"])
    # A constant feature is not tested, where limma gives it t = 0.
    statistics, p_values = np.zeros(300), np.ones(300)
    statistics[tests.tested], p_values[tests.tested] = tests.textbook()
    theirs = np.array(expected.get("t") or expected["F"])
    signed = name == "t_continuous"
    np.testing.assert_allclose(statistics, theirs if signed else abs(theirs), rtol=1e-6, atol=1e-6)
    assert tests.prior[0] == pytest.approx(expected["df_prior"], rel=1e-6)
    np.testing.assert_allclose(p_values[:10], expected.get("p_first10") or expected["p"][:10], 1e-5)
    np.testing.assert_allclose(benjamini_hochberg(p_values)[:10], expected["bh_first10"], 1e-5)
    if folds := np.array(expected.get("logFC_first10", [])).tolist():
        effects = tests.described["effect"][:10]
        np.testing.assert_allclose(effects, folds if signed else np.abs(folds), atol=1e-6)


@pytest.mark.parametrize("adjusted", [False, True])
def test_cox_scores_and_hazard_ratios_equal_survival(reference_dir, adjusted):
    expected = oracle(reference_dir)["coxph"]
    table = public_table(reference_dir, expected["data"]["file"]).dropna(subset="debulking")
    roles = table[["time", "event", *["age", "debulking"] * adjusted]].to_dict("series")
    tests = textbook_tests(built(table.iloc[:, 6:306], **roles))
    theirs = expected["score_efron_covariates" if adjusted else "score_efron"]["z"]
    np.testing.assert_allclose(tests.textbook()[0], theirs, atol=1e-8)
    if not adjusted:
        ratios = np.exp(expected["fit_efron_first10"]["coef"])
        np.testing.assert_allclose(tests.described["effect"][:10], ratios, rtol=1e-6)
        errors = expected["fit_efron_first10"]["se"]
        np.testing.assert_allclose(tests.described["standard_error"][:10], errors, rtol=1e-5)


def test_a_small_study_gets_every_shuffle_once_and_the_pooled_p_of_a_plain_loop():
    values, labels = np.random.default_rng(0).standard_t(3, (9, 30)), np.arange(9) < 4
    tests = textbook_tests(built(values, label=labels))
    shuffles = tests.units.shuffles(999, np.random.default_rng(0))
    splits = [np.isin(range(9), chosen) for chosen in combinations(range(9), 4)]
    real, *null = (stats.f_oneway(values[each], values[~each]).statistic for each in splits)
    assert len(shuffles) == len(splits)
    pooled = (np.ravel(null)[:, None] >= real / tests.inflations).mean(axis=0)
    np.testing.assert_allclose(tests.under_shuffles(shuffles)[1], pooled, atol=0.002)


def test_subjects_with_one_outcome_are_tested_by_their_means():
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(12), rng.integers(1, 5, 12))
    values = rng.normal(size=(len(subjects), 8))
    means = pd.DataFrame(values).groupby(subjects).mean().to_numpy()
    statistics, p_values = textbook_tests(
        built(values, label=subjects % 2, subject=subjects)
    ).textbook()
    expected = stats.ttest_ind(means[::2], means[1::2])
    np.testing.assert_allclose([statistics, p_values], [abs(expected.statistic), expected.pvalue])


def test_a_missing_covariate_costs_no_sample():
    values, labels = draw(d=8)
    ages = [str(40 + at % 17) if at % 5 else "" for at in range(30)]
    units = textbook_tests(built(values, label=labels, age=ages)).units
    assert units.contrast.freedom == 30 - 4  # The mean, the class, the age and whether it is known.


def test_with_several_classes_the_one_that_stands_apart_is_named(reference_dir):
    table = public_table(reference_dir, "srbct.csv.gz")
    done = stabcore.evaluate(
        table,
        "class",
        "f_statistic",
        permutations=0,
        classifiers=[],
        resampling={"repeats": 1},
        preprocessing={},
        covariates=[],
    )
    row = done.associations.set_index("feature").loc["810057"]
    assert (row.stands_apart, row.direction, row.higher_in) == ("NB", "lower", "EWS")
    assert row.standardized_effect == pytest.approx(-3.55, abs=0.01)
    assert row.class_means == pytest.approx(table.groupby("class")["810057"].mean().to_dict())


def test_no_feature_is_a_discovery_where_the_verdict_finds_nothing():
    for seed in range(20):
        values = np.random.default_rng(seed).lognormal(0, 2, (30, 400)) - 1
        verdict, associations = answer(dataset(values, np.arange(30) < 4))
        assert verdict.n_discoveries == sum(each.q_value <= 0.05 for each in associations[:])
        assert verdict.conclusion == "signal" or not verdict.n_discoveries


def test_replication_is_the_rate_at_which_second_studies_agree():
    rng = np.random.default_rng(0)
    means = rng.laplace(0, 2, 200_000) * (rng.random(200_000) < 0.1)
    first, second = rng.normal(means, size=(2, 200_000))
    said = replication(2 * stats.norm.sf(abs(first)))
    agreed = second * np.sign(first) > 1.96
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        inside = (said >= low) & (said < low + 0.2)
        assert said[inside].mean() == pytest.approx(agreed[inside].mean(), abs=0.04)


def test_a_small_class_that_varies_more_gets_welch_s_statistic():
    rng, labels = np.random.default_rng(0), np.arange(100) < 20
    values = rng.normal(size=(100, 40)) * np.where(labels[:, None], rng.uniform(1, 5, 40), 1)
    tests = textbook_tests(built(values, label=labels))
    welch = stats.ttest_ind(values[labels], values[~labels], equal_var=False).statistic
    ratios = tests.textbook()[0] / np.sqrt(tests.inflations) / abs(welch)
    assert np.median(ratios) == pytest.approx(1, abs=0.05)
    assert np.median(tests.inflations) > 2
    assert (textbook_tests(built(values, label=np.arange(100) % 2)).inflations == 1).all()
