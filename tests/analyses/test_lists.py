"""Given lists are scored on the study's folds, beside the recommended list and random ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stabcore
from stabcore.client import ServiceError

BRIEF = {"resampling": {"repeats": 2}, "permutations": 1, "forecast": None, "top_k": [5]}
LISTS = {"true/1": ["G0", "g1", "g2", "lost"], "noise": ["g50", "g51", "g52"]}


def drawn(seed=0, n_markers=5, n=80):
    rng, labels = np.random.default_rng(seed), np.arange(n) % 2
    values = rng.normal(size=(n, 200)) + 1.2 * np.outer(labels, np.arange(200) < n_markers)
    ids = pd.Index([f"s{seed}-{at}" for at in range(n)], name="sample")
    return pd.DataFrame(values.round(4), ids).add_prefix("g"), np.array(["a", "b"])[labels]


@pytest.mark.parametrize("basis", ["resampling", "cohorts", "test_set"])
def test_a_true_list_beats_random_ones_and_its_signature_scores_new_samples(basis, tmp_path):
    more = {"cohorts": {"cohorts": np.repeat(["x", "y"], 40)}, "test_set": {"test": drawn(2)}}
    done = stabcore.evaluate(*drawn(), "panel", lists=LISTS, **BRIEF, **more.get(basis, {}))
    recommended, true, noise = done.result.lists
    assert (recommended.name, recommended.performance) == ("recommended", done.result.performance)
    assert (true.features, true.unmatched) == (["g0", "g1", "g2"], ["lost"])
    assert max(recommended.random_share, true.random_share) < 0.02 < noise.random_share
    assert true.performance.basis == basis
    gap = noise.performance.value - recommended.performance.value
    assert noise.difference.value == pytest.approx(gap)
    assert noise.difference.high < 0
    X, y = drawn(1, n=1000)
    model = done.signature(list="true/1")
    assert model.features == true.features
    auc = roc_auc_score(y == "b", model.predict(X.assign(cohort="x")).score)
    assert true.performance.low < auc < true.performance.high
    done.report(tmp_path / "report.html")
    assert "How do your own lists do?" in (tmp_path / "report.html").read_text("utf-8")


def test_the_report_says_so_where_most_lists_predict(tmp_path):
    X, y = drawn(n_markers=0)
    X += np.random.default_rng(0).normal(2.0 * (y == "b"), 1)[:, None] * np.resize([1, -1], 200)
    done = stabcore.evaluate(X, y, "panel", **BRIEF)
    assert done.lists.random_share[0] > 0.1
    done.report(tmp_path / "report.html")
    assert "Of random lists of this length" in (tmp_path / "report.html").read_text("utf-8")


def test_a_list_is_scored_without_a_signal():
    done = stabcore.evaluate(*drawn(n_markers=0), "panel", lists=LISTS, **BRIEF)
    assert done.result.verdict.conclusion == "no_signal"
    assert (done.lists.name.tolist(), done.result.lists[0].difference) == (list(LISTS), None)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"lists": {"mine": ["BRCA1"]}}, "such as 'BRCA1'.*called 'g0'"),
        ({"lists": {"recommended": ["g1"]}}, "is taken"),
        ({"lists": LISTS, "classifiers": []}, "takes `classifiers`"),
    ],
)
def test_a_list_that_cannot_be_scored_is_refused(job, words):
    with pytest.raises(stabcore.InputError, match=words):
        stabcore.evaluate(*drawn(), **job)


def test_the_service_serves_a_lists_signature(client, tmp_path):
    for seed in (0, 1):
        X, y = drawn(seed)
        X.assign(**{"class": y}).to_csv(tmp_path / f"{seed}.csv")
    settings = BRIEF | {"selectors": [{"method": "f_statistic"}, {"method": "relieff"}]}
    job = client.wait(
        client.submit(client.upload(tmp_path / "0.csv").id, lists=LISTS, **settings).id
    )
    assert client.signature(job.id, list="true/1").features == ["g0", "g1", "g2"]
    found = [client.validate(job.id, tmp_path / "1.csv", list=name).performance for name in LISTS]
    assert found[0].value > 0.85 > found[1].high
    with pytest.raises(ServiceError, match="no list 'other'"):
        client.signature(job.id, list="other")
