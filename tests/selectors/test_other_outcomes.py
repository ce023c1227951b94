"""The one-feature tests and mRMR under each kind of outcome, in bags, against R and slow twins."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from stabcore.kernels.arrays import dense
from stabcore.outcomes.survival import Survival
from stabcore.sampling.bags import Bags
from stabcore.selection.rules import select
from stabcore.selectors import SELECTORS
from tests.selectors import twins
from tests.selectors.references import OUTCOME_KINDS, drawn, frame, r_values, real, unlabelled

FITTING = [
    (method, kind)
    for method, selector in SELECTORS.items()
    for kind in OUTCOME_KINDS
    if kind.split()[-1] in selector.outcomes
]


def scores_under(outcome, method, values, **settings):
    ranking = select(SELECTORS[method](**settings), unlabelled(values), outcome).ranking
    return ranking.by_feature(ranking.scores)


@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize(
    ("method", "kind", "twin"),
    [
        ("f_statistic", "continuous", lambda x, y: twins.regression_f(x, y.response)),
        ("wilcoxon", "continuous", lambda x, y: twins.spearman(x, y.response)),
        ("wilcoxon", "three classes", lambda x, y: twins.wilcoxon(x, y.codes)),
        ("cox_score", "survival", twins.cox_score),
        ("mrmr", "continuous", lambda x, y: twins.pick(x, twins.regression_f(x, y.response))),
        ("mrmr", "survival", lambda x, y: twins.pick(x, twins.cox_score(x, y) ** 2)),
    ],
)
def test_bags_as_counts_equal_copied_rows(method, kind, twin, as_sparse):
    values, outcome = drawn(kind, n=40, d=70)
    # Ties, and zeros between the negative and the positive values.
    values = values.round(1) * (np.abs(values) > 0.5)
    training = unlabelled(values, as_sparse)
    x = dense(training.columns).T
    for bags in (Bags.whole(outcome), Bags.drawn(training, outcome, 3)):
        copies = [np.repeat(np.arange(40), bag.astype(int)) for bag in bags.counts]
        expected = [twin(x[rows], outcome.take(rows)) for rows in copies]
        scores = SELECTORS[method]().score(training, bags)
        np.testing.assert_allclose(scores, expected, rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize("kind", OUTCOME_KINDS[:3])
def test_the_moderated_t_of_a_bag_is_that_of_its_copied_rows(kind):
    values, outcome = drawn(kind, d=300)
    values *= np.random.default_rng(0).lognormal(0, 0.3, 300)
    training = unlabelled(values)
    bags = Bags.drawn(training, outcome, 3)
    scores = SELECTORS["moderated_t"]().score(training, bags)
    for counts, found in zip(bags.counts, scores, strict=True):
        rows = np.repeat(np.arange(30), counts.astype(int))
        design = outcome.response[:, None] if kind == "continuous" else np.eye(3)[outcome.codes, 1:]
        expected = twins.moderated(values[rows][:, training.features], design[rows])
        np.testing.assert_allclose(found, expected, rtol=1e-7)


@pytest.mark.parametrize("case", ["t_plain", "F_plain", "t_continuous"])
def test_moderated_t_equals_limma(reference_dir, case):
    fit = r_values(reference_dir)["limma"][case]
    values, outcome = real(reference_dir, fit["data"]["file"])
    values = np.log2(values[:, :300]) if fit["data"]["transform"] == "log2" else values[:, :300]
    scores = scores_under(outcome, "moderated_t", values)
    np.testing.assert_allclose(scores, np.abs(fit.get("t") or fit["F"]), rtol=1e-7)


def test_cox_scores_and_concordance_equal_survival(reference_dir):
    fits = r_values(reference_dir)["coxph"]
    table = frame(reference_dir, fits["data"]["file"]).dropna(subset="debulking")
    values = table.loc[:, "ebv-miR-BART10":].to_numpy(float)[:, :300]
    outcome = Survival(table["time"].to_numpy(float), table["event"].to_numpy(bool))
    scores = scores_under(outcome, "cox_score", values)
    np.testing.assert_allclose(scores, np.abs(fits["score_breslow"]["z"]), rtol=0, atol=1e-8)
    concordance = outcome.scoring.assess(values.T[:, :, None])[:, 0]
    np.testing.assert_allclose(concordance, fits["concordance"]["c"], rtol=0, atol=1e-8)


@pytest.mark.parametrize(
    ("kind", "forest"),
    [("three classes", RandomForestClassifier), ("continuous", RandomForestRegressor)],
)
def test_a_forest_grown_in_parts_has_the_importances_of_one_grown_whole(kind, forest, monkeypatch):
    grown, fit = [], forest.fit
    monkeypatch.setattr(forest, "fit", lambda *given: grown.append(fit(*given)))
    values, outcome = drawn(kind)
    training = unlabelled(values)
    (scores,) = SELECTORS["random_forest"](trees=60).score(training, Bags.whole(outcome))
    whole = forest(60, max_features="sqrt", random_state=grown[0].random_state)
    fit(whole, training.columns.T, outcome.target(kind == "continuous"))
    np.testing.assert_array_equal(scores, whole.feature_importances_)


@pytest.mark.parametrize(
    "variant", [{"ensemble": {"bags": 3}}, {"groups": {"keep_ungrouped": True}}], ids=str
)
@pytest.mark.parametrize(("method", "kind"), [each for each in FITTING if "classes" not in each[1]])
def test_ensembles_and_groups_find_a_true_feature(method, kind, variant):
    values, outcome = drawn(kind, n=120, d=20)
    settings = variant | ({"trees": 20} if method == "random_forest" else {})
    chosen = select(SELECTORS[method](**settings), unlabelled(values), outcome)
    assert chosen.ranking.order[0] < 3
