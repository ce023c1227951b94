import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import stabcore
from tests.making import METHODS, quick
from tests.report.making import AWKWARD, cohort

WRAPPED = {"method": "f_statistic", "groups": {}, "ensemble": {"bags": 3}}
FRAME = cohort()
X, y = FRAME.drop(columns="class"), FRAME["class"]


@pytest.mark.parametrize("selector", [*map(quick, METHODS), WRAPPED], ids=str)
def test_check_estimator(selector):
    steps = {"binarize": True} if selector["method"] == "diff_criterion" else None
    check_estimator(stabcore.SelectTop(selector, k=2, preprocessing=steps), on_skip=None)


@pytest.mark.parametrize("selector", ["E-relieff", "mrmr", "G-svm"])
def test_it_keeps_the_top_of_a_jobs_full_ranking(selector):
    done = stabcore.evaluate(
        X, y, selector, top_k=[6], resampling={"repeats": 1}, permutations=0, seed=4
    )
    full = done.archive.ranking(selector, "full")
    fitted = stabcore.SelectTop(selector, k=6, random_state=4).fit(X, y)
    assert list(X.columns[fitted.order_]) == full.features
    assert list(fitted.scores_[fitted.order_]) == full.scores
    assert set(fitted.get_feature_names_out()) == set(full.features[:6])


def test_a_pipeline_is_tuned_over_selectors_and_k():
    pipeline = make_pipeline(stabcore.SelectTop(), RidgeClassifier())
    grid = {"selecttop__selector": ["f_statistic", "svm_rfe"], "selecttop__k": np.array([2, 4])}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_score_ > 0.9
    assert set(search.best_estimator_[0].get_feature_names_out()) <= set(AWKWARD)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"k": 0}, "k must be"), ({"k": 0.5}, "k must be"), ({"selector": "magic"}, "f_statistic")],
)
def test_wrong_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        stabcore.SelectTop(**settings).fit(X, y)


def test_a_random_state_gives_the_seed():
    values, labels = np.random.default_rng(0).normal(size=(20, 30)), np.arange(20) % 2

    def picked(seed):
        selector = stabcore.SelectTop(
            "E-f_statistic", k=10, random_state=np.random.RandomState(seed)
        )
        return selector.fit(values, labels).get_support().tolist()

    assert picked(0) == picked(0) != picked(1)
