"""The locked model, its performance, and cohorts."""

import re
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.verdicts.hard_scenarios import SCENARIOS
from stabcore.analyses.held_out import Fold
from stabcore.analyses.recommendation import ListComparison
from stabcore.analyses.signature.performance import Assessment
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.table import Column, SampleTable
from stabcore.data.terms import encode_terms
from tests.making import as_classes, public_table

MANUAL = Path(__file__).parents[2] / "docs" / "signatures.md"
BRIEF = {"top_k": [4], "resampling": {"repeats": 2}, "permutations": 1, "forecast": None}
BRIEF |= {"selectors": "panel"}
KINDS = [
    *("five_against_five_counts", "one_wild_sample", "on_or_off", "relative_abundances"),
    *("one_of_four_classes", "three_platforms", "survival_beyond_age", "response_beyond_age"),
]


def drawn(name, seed=0):
    scenario = SCENARIOS[name](np.random.default_rng(seed))
    return scenario.table.set_index("sample"), scenario.upload or {"y": "class"}


@cache
def trained(name, **job):
    table, outcome = drawn(name)
    return stabcore.evaluate(table, **outcome, **BRIEF | job), table


def quietly(model, X):
    with warnings.catch_warnings(action="ignore"):
        return model.predict(X)


def by_the_manual(model, new):
    """The linear predictors by the program in the manual, and that program's functions."""
    program = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1], program)
    columns = [
        Column(name=n, role="covariate", values=list(map(str, new[n])))
        for n in dict.fromkeys(term.column for term in model.terms)
        if n in new
    ]
    design = encode_terms(model.terms, SampleTable(ids=list(map(str, new.index)), columns=columns))
    values = new[model.inputs].to_numpy(float)
    names = (model.visits.subject_column, model.visits.visit_column) if model.visits else ()
    followed = [new[name].to_numpy(str) for name in names]
    given = model.model_dump(mode="json"), values, design, *followed
    return program["linear_predictors"](*given), program


def shifted(rng, n, effect=1.0):
    labels = np.arange(n) % 2
    values = rng.normal(size=(n, 60)) + effect * labels[:, None] * (np.arange(60) < 4)
    return pd.DataFrame(values).add_prefix("g"), labels


@pytest.mark.parametrize(
    ("name", "job"),
    [
        *((name, {}) for name in KINDS),
        (KINDS[5], {"selectors": "mrmr"}),
        (KINDS[0], {"assay": "sparse_counts"}),
        ("ct_undetermined", {}),
        ("one_taxon_blooms", {}),
    ],
)
def test_the_manuals_program_gives_the_predictions_from_the_json_alone(name, job):
    done, table = trained(name, **job)
    model = done.signature()
    new = table.assign(**{feature: 1.3 * table[feature] for feature in model.features[::2]})
    linear = by_the_manual(model, new)[0]

    loaded = stabcore.LockedModel.model_validate_json(model.model_dump_json())
    served = quietly(loaded, new.iloc[:, ::-1])
    if len(model.classes) > 2:
        np.testing.assert_allclose(
            pd.DataFrame(list(served.probabilities)), softmax(linear, axis=1)
        )
    else:
        np.testing.assert_allclose(served.score, linear[:, 0], atol=1e-9)
    alone = [quietly(model, new.iloc[[row]]).score[0] for row in (0, 7)]
    np.testing.assert_allclose(alone, served.score[[0, 7]], rtol=1e-12)


def test_probabilities_are_calibrated_and_the_performance_holds_on_new_samples():
    rng = np.random.default_rng(0)
    model = stabcore.evaluate(*shifted(rng, 300, 0.8), **BRIEF).signature()
    new, labels = shifted(rng, 4000, 0.8)
    predictions = quietly(model, new)
    shares = np.array([each["1"] for each in predictions.probabilities])
    for low in (0, 0.25, 0.5, 0.75):
        inside = (shares >= low) & (shares < low + 0.25)
        assert shares[inside].mean() == pytest.approx(labels[inside].mean(), abs=0.07)
    assert model.performance.low < roc_auc_score(labels, predictions.score) < model.performance.high
    assert predictions.outlier.mean() < 0.001


def test_the_luck_of_the_best_of_many_useless_lists_is_taken_out():
    corrected, plain = [], []
    for seed in range(10):
        outcome, scores = (
            as_classes(np.arange(40) % 2),
            np.random.default_rng(seed).normal(size=(50, 40, 1)),
        )
        predictions = outcome.scoring.predictions(scores)
        figures = outcome.scoring.assess(predictions)[:, 2:]
        everyone = np.ones((50, 1), dtype=bool)
        comparison = ListComparison("dice", np.zeros((50, 1)), 1, "auc", figures, 0, everyone)
        assessment = Assessment(Samples(outcome, Design.empty(40)), "resampling", 0)
        folds = [Fold(np.arange(40), predictions)]
        optimism = assessment.optimism(folds, comparison)
        found = assessment.performances(folds, optimism)[figures.argmax()]
        assert found.uncorrected == pytest.approx(figures.max())
        corrected.append(found.value), plain.append(found.uncorrected)
    assert np.mean(plain) > 0.67
    assert np.mean(corrected) == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("name", ["survival_beyond_age", "response_beyond_age"])
def test_the_features_add_to_the_covariates(name):
    added = trained(name)[0].signature().added_value
    assert added.covariates == ["age"]
    assert added.covariates_alone < added.with_features
    assert added.low < added.with_features - added.covariates_alone < added.high


def test_too_little_of_the_list_is_refused_by_name_and_a_far_sample_is_flagged():
    done, table = trained("one_of_four_classes")
    model = done.signature()
    with pytest.raises(stabcore.InputError, match=repr(model.features[1])):
        model.predict(table.drop(columns=model.features[:3]))
    new = table[model.features][:3] + np.array([[0], [8], [0]])
    with pytest.warns(UserWarning, match="'s1'"):
        assert list(model.predict(new).outlier) == [False, True, False]


def test_a_normalised_signature_does_without_a_feature_and_calls_no_centred_values():
    done, table = trained("one_wild_sample")
    whole, fewer, centred = (
        quietly(done.signature(), each)
        for each in (table, table.drop(columns="f299"), table.iloc[:, 1:] - 5000)
    )
    np.testing.assert_allclose(fewer.score, whole.score, atol=0.05 * whole.score.std())
    assert centred.predicted.isna().all()


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1, 3), (20, 0)])
def test_a_test_set_on_another_scale_works(factor, offset):
    rng = np.random.default_rng(0)
    (X, y), (new, labels) = shifted(rng, 60, 1.5), shifted(rng, 60, 1.5)
    result = stabcore.evaluate(X, y, test=(factor * new + offset, labels), **BRIEF).result
    assert min(row.value for row in result.metrics if "accuracy" in row.metric and row.k) > 0.8
    was_rescaled = "test_set_rescaled" in [each.code for each in result.warnings]
    assert was_rescaled == ((factor, offset) != (1, 0))


def test_a_test_set_of_one_class_is_not_taken_for_another_scale():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    X, new = rng.normal(size=(60, 6)) + 3 * y[:, None], rng.normal(size=(40, 6)) + 3
    labels = np.r_[np.ones(39, int), 0]
    result = stabcore.evaluate(X, y, test=(new, labels), **BRIEF).result
    assert "test_set_rescaled" not in [each.code for each in result.warnings]


def test_a_left_out_cohorts_outcomes_change_none_of_its_predictions():
    table, _ = drawn("three_platforms")
    own = table["study"] == "S0"
    changed = table.copy()
    changed.loc[own, "class"] = table.loc[own, "class"].to_numpy()[::-1]
    job = BRIEF | {"selectors": {"method": "f_statistic", "ensemble": {"bags": 3}}}
    before, after = (
        pd.DataFrame(held.predictions, held.samples).loc[table.index]
        for each in (table, changed)
        for held in [stabcore.evaluate(each, "class", **job).archive.held_out]
    )
    np.testing.assert_allclose(after[own], before[own], atol=1e-5)
    assert np.abs(after[~own] - before[~own]).to_numpy().max() > 0.1


def test_cohorts_figures_follow_from_their_lists_predictions_and_values():
    done, table = trained("three_platforms")
    held, rows = done.archive.held_out, done.cohorts.set_index("cohort")
    scores = pd.Series(np.array(held.predictions)[:, held.columns.index("case")], held.samples)
    for name, own in table.groupby("study"):
        assert rows.performance[name] == pytest.approx(
            roc_auc_score(own["class"] == "case", scores[own.index])
        )
        shared = [
            len(set(rows.features[name]) & set(each)) / 4 for each in rows.features.drop(name)
        ]
        assert rows.dice[name] == pytest.approx(np.mean(shared))
        first = rows.effects[name][0]
        case, control = (part[first["feature"]] for _, part in own.groupby("class"))
        pooled = np.sqrt((len(case) * case.var(ddof=0) + len(control) * control.var(ddof=0)) / 28)
        assert first["effect"] == pytest.approx(
            (case.mean() - control.mean()) / pooled * (1 - 3 / 111)
        )
    recommendation = done.result.recommendation
    assert (recommendation.accuracy_metric, done.result.performance.basis) == (
        "cross_cohort_auc",
        "cohorts",
    )
    assert recommendation.choices[0].accuracy == pytest.approx(rows.performance.mean())


@pytest.mark.parametrize(("name", "least"), [("cohorts_crc", 0.77), ("cohorts_prostate", 0.86)])
def test_real_cohorts_predict_each_other(reference_dir, name, least):
    table = public_table(reference_dir, f"{name}.csv.gz").drop(columns="country", errors="ignore")
    # Cohorts' figures do not depend on the resampling within the data set.
    job = {"resampling": {"repeats": 1}, "permutations": 0, "forecast": None}
    done = stabcore.evaluate(table, "class", ["f_statistic", "elastic_net", "panel"], **job)
    best = done.metrics.query("metric == 'cross_cohort_auc'").value.max()
    assert best >= least
    # The best of 21 figures owes something to luck, and the panel's does not.
    assert done.result.recommendation.choices[0].accuracy > best - 0.05


def test_new_samples_are_matched_to_a_second_numbered_batch():
    X, y = shifted(np.random.default_rng(0), 60, 1.5)
    frame = X.assign(plate=np.arange(60) // 30, lane=np.arange(60) // 2 % 3)
    model = stabcore.evaluate(frame, y, **BRIEF).signature()
    with warnings.catch_warnings(action="error"):
        scores = [model.predict(frame[:1].assign(lane=lane)).score[0] for lane in range(3)]
    assert len(set(scores)) == 3


def test_a_batch_that_goes_with_the_class_costs_the_signature_nothing_and_earns_it_nothing():
    rng = np.random.default_rng(0)
    offsets = rng.normal(size=60)

    def batched(n, effect):
        X, y = shifted(rng, n, effect)
        late = (y == 1) ^ (np.arange(n) % 20 < 2)
        return (X + np.outer(late, offsets)).assign(batch=np.where(late, "B", "A")), y

    done = stabcore.evaluate(*batched(200, 1.5), **BRIEF)
    new, labels = batched(2000, 1.5)
    true = roc_auc_score(labels, quietly(done.signature(), new).score)
    assert true > 0.96
    assert done.result.performance.value == pytest.approx(true, abs=0.04)
    job = BRIEF | {"resampling": {"repeats": 1}, "classifiers": ["ridge"], "measures": ["dice"]}
    # One draw's AUC has a standard deviation of 0.08. The batch alone would give 0.9.
    nulls = pd.concat(stabcore.evaluate(*batched(200, 0), **job).metrics for _ in range(16))
    means = nulls.query("metric == 'auc'").groupby("selector").value.mean()
    assert means.to_numpy() == pytest.approx(0.5, abs=0.06)


def test_a_paired_study_claims_what_single_new_samples_give():
    rng = np.random.default_rng(0)

    def paired(n):
        X, y = shifted(rng, 2 * n, 5)
        people = np.arange(2 * n) // 2
        return (0.3 * X + 5 * rng.normal(size=(n, 60))[people]).assign(patient=people), y

    done = stabcore.evaluate(*paired(40), **BRIEF)
    new, labels = paired(1000)
    true = roc_auc_score(labels, quietly(done.signature(), new).score)
    assert done.result.performance.value == pytest.approx(true, abs=0.05)
    assert done.result.performance.value <= done.result.performance.uncorrected
