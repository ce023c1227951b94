"""What an expert would run by hand. Each peer gets Stabcore's own preprocessing, and equal classes.

A peer takes samples × features to train on, their outcome, and samples to predict. It returns its
predictions, and its features with the best first, or None if it uses them all.
"""

import warnings

import numpy as np
from glmnet import ElasticNet, LogitNet
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import KFold
from sksurv.linear_model import CoxnetSurvivalAnalysis

from benchmarks.reference import preprocessed
from stabcore.outcomes.adjustment import Adjustment
from stabcore.predictors.base import Lists
from stabcore.predictors.ridge import RIDGE

INNER_FOLDS, TREES = 5, 300


def matrices(data, train, test):
    """The training and the test samples, after the assay's steps and standardised."""
    fitted = preprocessed(data, train).fit(slice(None), gaps_to_come=True)
    x, new = fitted.values, fitted.apply(fitted.chunk.data, test)
    spreads = np.where(np.ptp(x, axis=0) > 1e-12, x.std(axis=0), np.inf)
    return (x - x.mean(axis=0)) / spreads, (new - x.mean(axis=0)) / spreads


def by_t(x, outcome):
    """All features by their t, F or Cox score, best first."""
    statistics, _ = outcome.relevance(np.ones((1, len(x))))(x.T.copy(), x.T**2)
    return np.argsort(-statistics[0], kind="stable")


def top(k):
    def peer(x, outcome, new):
        chosen = by_t(x, outcome)[:k]
        lists = Lists(x[:, chosen].T, new[:, chosen].T, [k])
        return RIDGE.predict(lists, outcome, outcome.balancing_weights)[0], chosen

    return peer


def net(l1_ratio):
    """At the λ of least cross-validated deviance, or for survival of the highest C-index."""

    def peer(x, outcome, new):
        with warnings.catch_warnings(action="ignore"):
            predictions, weights = NETS[outcome.kind](l1_ratio, x, outcome, new)
        sizes = np.abs(np.atleast_2d(weights)).sum(axis=0)
        return predictions, np.argsort(-sizes)[: np.count_nonzero(sizes)]

    return peer


def _tuned(kind, l1_ratio, scoring):
    return kind(
        l1_ratio, n_lambda=50, n_splits=INNER_FOLDS, scoring=scoring, cut_point=0, random_state=0
    )


def _logistic(l1_ratio, x, outcome, new):
    model = _tuned(LogitNet, l1_ratio, "log_loss").fit(x, outcome.codes, outcome.balancing_weights)
    return outcome.scoring.predictions(new @ model.coef_.T + model.intercept_), model.coef_


def _linear(l1_ratio, x, outcome, new):
    model = _tuned(ElasticNet, l1_ratio, "mean_squared_error").fit(x, outcome.response)
    return model.predict(new)[:, None], model.coef_


def _cox(l1_ratio, x, outcome, new):
    y = outcome.target(True)
    whole = CoxnetSurvivalAnalysis(l1_ratio=l1_ratio, n_alphas=30, alpha_min_ratio=0.1).fit(x, y)
    merits = np.zeros(len(whole.alphas_))
    for train, test in KFold(INNER_FOLDS, shuffle=True, random_state=0).split(x):
        inner = CoxnetSurvivalAnalysis(l1_ratio=l1_ratio, alphas=whole.alphas_)
        risks = (x[test] @ inner.fit(x[train], y[train]).coef_).T[:, :, None]
        merits[: len(risks)] += outcome.take(test).scoring.assess(risks)[:, 0]
    weights = whole.coef_[:, merits.argmax()]
    return (new @ weights)[:, None], weights


NETS = {"classes": _logistic, "continuous": _linear, "survival": _cox}


def _as_numbers(outcome):
    """Columns of 0 and 1 for classes, the response, or martingale residuals."""
    if outcome.kind == "continuous":
        return outcome.response[:, None]
    return outcome.contrast(Adjustment.of(np.empty((len(outcome), 0)))).columns


def ridge(x, outcome, new):
    """Least squares, with the penalty of the least leave-one-out error."""
    model = RidgeCV(x.shape[1] * np.geomspace(0.01, 100, 13))
    model.fit(x, _as_numbers(outcome), outcome.balancing_weights)
    return model.predict(new).reshape(len(new), -1), None


def forest(x, outcome, new):
    if outcome.kind == "classes":
        model = RandomForestClassifier(TREES, class_weight="balanced", random_state=0)
        return model.fit(x, outcome.codes).predict_proba(new), None
    model = RandomForestRegressor(TREES, max_features="sqrt", min_samples_leaf=3, random_state=0)
    return model.fit(x, _as_numbers(outcome)[:, 0]).predict(new)[:, None], None


PEERS = {
    "Top 10 by t": top(10),
    "Top 20 by t": top(20),
    "Lasso": net(1),
    "Elastic net": net(0.5),
    "Ridge": ridge,
    "Random forest": forest,
}
