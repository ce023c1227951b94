"""An SVM that calls every sample the larger class ranks nothing, and no list is made of that."""

import numpy as np
import pytest

from stabcore.report.findings import FullFindings
from stabcore.report.words.answer import answer
from tests.making import dataset, figure, ranking_of, study, warnings_of

SVMS = ["svm", "svm_rfe"]


def weak_and_unequal():
    labels = (np.arange(600) < 60).astype(int)
    values = np.random.default_rng(0).normal(size=(600, 12))
    values[:, :2] += 0.7 * labels[:, None]
    values[:, -2:] = 1
    return values, labels


@pytest.mark.parametrize("method", SVMS)
@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("ensemble", [None, {"bags": 2}])
def test_every_feature_scores_nothing(method, exact, ensemble):
    ranking = ranking_of(method, *weak_and_unequal(), exact=exact, ensemble=ensemble)
    assert ranking.scores.tolist() == [0] * 12


@pytest.mark.parametrize("method", SVMS)
def test_a_study_offers_no_list_and_says_why(method):
    job = {"selectors": [{"method": method}], "measures": ["dice", "spearman"], "top_k": [2]}
    done = study(dataset(*weak_and_unequal()), permutations=20, **job)
    assert done.result.verdict.conclusion == "signal"
    assert done.result.recommendation.features == []
    assert not any(each.place for each in done.archive.shortlist(method, 2))
    assert figure(done, method, "spearman").value is None
    (why,) = warnings_of(done, "no_list")
    told = answer(FullFindings(done.result, done.archive))
    assert (told.headline, told.advice) == ("There is a signal.", why.message)
