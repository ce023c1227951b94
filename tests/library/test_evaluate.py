import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import (
    RFE,
    SelectFromModel,
    SelectKBest,
    SequentialFeatureSelector,
    VarianceThreshold,
    chi2,
    f_regression,
)
from sklearn.linear_model import Ridge, RidgeClassifier, RidgeClassifierCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stabcore
from stabcore.planning.spec import StudySpec
from tests.report.making import AWKWARD, cohort

FRAME = cohort(n_features=8)
X, y = FRAME.drop(columns="class"), FRAME["class"]
SMALL = {"top_k": [4], "resampling": {"repeats": 1}, "permutations": 0, "classifiers": []}


def full_ranking(selector, data=X):
    done = stabcore.evaluate(data, y, selector, features=X.columns, **SMALL)
    return done.archive.ranking(done.archive.selectors[0], "full")


@pytest.mark.parametrize("ensemble", [None, {"bags": 4}])
@pytest.mark.parametrize("data", [X, sparse.csr_array(X.clip(lower=0))], ids=["frame", "sparse"])
def test_scikit_learns_f_test_ranks_as_ours_does(data, ensemble):
    theirs = full_ranking(
        stabcore.SklearnSelector(estimator=SelectKBest(k=1), ensemble=ensemble), data
    )
    ours = full_ranking({"method": "f_statistic", "ensemble": ensemble}, data)
    assert theirs.selector == ("E-SelectKBest" if ensemble else "SelectKBest")
    assert theirs.features == ours.features
    assert theirs.scores == pytest.approx(ours.scores)


@pytest.mark.parametrize(
    "estimator",
    [
        RFE(RidgeClassifier(), n_features_to_select=6),
        SelectFromModel(RidgeClassifier()),
        RidgeClassifierCV(),
        ExtraTreesClassifier(20),
        make_pipeline(StandardScaler(), SelectKBest(k=1)),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_each_kind_of_estimator_gives_a_repeatable_ranking_without_ties(estimator):
    ranking = full_ranking(estimator)
    assert set(ranking.features[:4]) == set(AWKWARD)
    assert ranking.ranks[:6] == [1, 2, 3, 4, 5, 6]
    assert full_ranking(estimator) == ranking
    assert not hasattr(estimator, "n_features_in_")


def test_a_selector_without_scores_ties_what_it_keeps():
    estimator = SequentialFeatureSelector(RidgeClassifier(), n_features_to_select=2, cv=2)
    assert full_ranking(estimator).ranks == [1.5] * 2 + [5.5] * 6


def test_undefined_scores_rank_last_and_infinite_ones_first():
    def scores(values, _labels):
        return np.array([np.nan, np.inf, -5, *range(values.shape[1] - 3)])

    ranking = full_ranking(SelectKBest(scores, k=1))
    assert ranking.scores[1:-1] == [4, 3, 2, 1, 0, -5]
    assert ranking.ranks == list(range(1, 9))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (KNeighborsClassifier(), "does not score features"),
        (make_pipeline(PCA(2), RidgeClassifier()), "must keep every column"),
        (SelectKBest, "nor an estimator object"),
    ],
)
def test_what_cannot_rank_the_features_is_refused(estimator, message):
    with pytest.raises(ValueError, match=message):
        full_ranking(estimator)


def test_a_job_cannot_name_an_estimator():
    with pytest.raises(ValueError, match="sklearn"):
        StudySpec.model_validate_json('{"selectors": [{"method": "sklearn", "estimator": "x"}]}')


@pytest.mark.parametrize(
    ("data", "labels", "kind"),
    [
        (X.assign(g5=["<0.1", *X.g5[1:]]), y, "not-a-number"),
        (X, "tissue", "unknown-column"),
        (X, y[::-1], "index-mismatch"),
        (X, y.where(y.index == "none"), "no-label-column"),
        (X, y[:5].to_numpy(), "shape-mismatch"),
        (X, None, "no-outcome"),
        (X.to_numpy()[:, 0], y, "shape-mismatch"),
    ],
)
def test_data_that_cannot_be_used_is_refused(data, labels, kind):
    with pytest.raises(stabcore.InputError) as refusal:
        stabcore.evaluate(data, labels, **SMALL)
    assert refusal.value.kind == kind


def test_frames_of_any_numeric_kind_give_the_same_figures_and_are_left_unchanged():
    counts = (X > 1).astype(int)
    kinds = [bool, "Int64", pd.SparseDtype(float, 0), float]
    frames = [counts.astype(kind) for kind in kinds]
    done = [stabcore.evaluate(frame, y, "diff_criterion", **SMALL) for frame in frames]
    assert [each.archive.outline.n_stored is None for each in done] == [True, True, False, True]
    for each in done[1:]:
        pd.testing.assert_frame_equal(each.metrics, done[0].metrics)
    assert frames[-1].equals(counts.astype(float))


def test_a_test_frame_is_matched_by_name_and_columns_can_name_the_design():
    frame = cohort(n_samples=48).assign(patient=np.arange(48) // 2)
    train, test = frame[:24], frame[24:]
    study = SMALL | {"classifiers": ["svm"], "subjects": "patient"}
    straight, reversed_ = (
        stabcore.evaluate(train, "class", "f_statistic", test=(each, "class"), **study)
        for each in (test, test.iloc[:, ::-1])
    )
    assert straight.result.metrics == reversed_.result.metrics
    assert len(set(straight.archive.outline.table.get("subject"))) == 12
    assert set(straight.shortlist().feature[:4]) == set(AWKWARD)


def test_importing_the_package_and_the_command_loads_nothing_heavy():
    code = "import sys, stabcore, api.cli.run; print({'numpy', 'httpx', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("ensemble", [None, {"bags": 3}])
@pytest.mark.parametrize(
    "held", [np.float32, np.int64, np.int8, np.asfortranarray], ids=lambda held: held.__name__
)
def test_scores_of_any_numeric_type_give_the_same_ranking(held, ensemble):
    def selector(convert):
        class Rounded(stabcore.Selector):
            def score(self, training, bags):
                sums = training.combine(bags.by_class)
                return convert(np.round(5 * abs(sums[::2] - sums[1::2])))

        return Rounded(method="rounded", ensemble=ensemble)

    plain, other = selector(np.float64), selector(held)
    assert set(full_ranking(plain).features[:4]) == set(AWKWARD)
    assert full_ranking(other) == full_ranking(plain)


@pytest.mark.parametrize(
    "estimator",
    [Ridge(), SelectFromModel(Ridge()), SelectKBest(f_regression, k=1)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_regressor_gets_the_numbers_that_the_classes_are_named_by(estimator):
    doses = np.tile([2, 10, 30], 10)
    values = np.random.default_rng(0).normal(size=(30, 8))
    values[:, 0] += doses
    values[:, 1] += 100 * np.tile([1, 0, 2], 10)  # The order of "10", "2" and "30" as text.
    done = stabcore.evaluate(values, doses, estimator, **SMALL)
    assert done.archive.ranking(done.archive.selectors[0], "full").features[0] == "x0"
    with pytest.raises(stabcore.InputError, match="have no order"):
        stabcore.evaluate(values, np.tile(["low", "mid", "high"], 10), estimator, **SMALL)


@pytest.mark.parametrize(
    "estimator",
    [SelectKBest(chi2, k=1), VarianceThreshold()],
    ids=lambda estimator: type(estimator).__name__,
)
def test_dense_and_sparse_copies_rank_alike(estimator):
    values = (X + np.arange(8)).where(X.abs() > 0.1, 0).to_numpy()
    held_dense, held_sparse = (
        full_ranking(estimator, m) for m in (values, sparse.csr_array(values))
    )
    assert held_sparse.features == held_dense.features
    assert held_sparse.scores == pytest.approx(held_dense.scores)


def test_a_variance_threshold_sees_the_real_variances():
    values = X * 3.0 ** np.arange(8)
    variances = values.var(ddof=0).sort_values(ascending=False)
    ranking = full_ranking(VarianceThreshold(), values)
    assert (ranking.features, ranking.scores) == (list(variances.index), pytest.approx(variances))


def test_whole_numbers_are_one_class_as_integers_and_as_floats():
    codes = pd.factorize(y)[0]
    job = SMALL | {"classifiers": ["svm"], "selectors": "f_statistic"}
    as_ints, as_floats = (
        stabcore.evaluate(X[:16], codes[:16], test=(X[16:], codes[16:].astype(kind)), **job)
        for kind in (int, float)
    )
    assert as_floats.result == as_ints.result
    assert as_ints.result.provenance.versions["scikit-learn"] == sklearn.__version__


def test_the_report_is_written_without_the_service(tmp_path):
    stabcore.evaluate(X, y, "f_statistic", **SMALL).report(tmp_path / "r.html", name="Pilot")
    assert "<title>Pilot" in (tmp_path / "r.html").read_text("utf-8")


def test_more_processes_change_no_byte(monkeypatch):
    class Local(stabcore.Selector):
        def seconds(self, shape, n_bags):
            return 1  # So that each run is a shard.

        def score(self, training, bags):
            if os.getpid() == parent:
                time.sleep(0 if marker.exists() else 0.3)  # Leaves work for the other process.
            else:
                marker.touch()
            return abs(np.diff(training.combine(bags.by_class), axis=0))

    monkeypatch.setattr("stabcore.engine.study.SECONDS_WORTH_SHARING", 0)
    with TemporaryDirectory() as folder:
        parent, marker = os.getpid(), Path(folder, "shared")
        job = {"selectors": [Local(method="local"), "svm"], "top_k": [4], "forecast": {}}
        shared = stabcore.evaluate(X, y, workers=2, progress=True, **job)
        assert marker.exists()
        assert shared.result == stabcore.evaluate(X, y, **job).result


def test_a_frames_columns_take_the_roles_that_their_names_say():
    frame = FRAME.assign(age=np.arange(24) % 7 + 40, sex=["F", "M", "M"] * 8)
    roles = stabcore.evaluate(frame, "class", **SMALL).archive.outline.table.columns
    assert [(each.name, each.role) for each in roles[1:]] == [
        ("age", "covariate"),
        ("sex", "covariate"),
    ]
    assert (
        "age" in stabcore.evaluate(frame, "class", keep=["age"], **SMALL).archive.outline.features
    )


def test_what_the_intake_left_out_is_in_the_warnings_and_the_report(tmp_path):
    frame = FRAME.assign(stage=np.arange(24) % 3, site=list("abc") * 8, copy=(y == "control") * 1)
    done = stabcore.evaluate(frame, "class", "f_statistic", **SMALL)
    assert done.archive.outline.features == list(X.columns)
    assert [notice.code for notice in done.warnings] == ["label_copy", "not_measurements"]
    assert (done.reading.metadata, done.reading.ignored) == (["stage", "site"], ["copy"])
    done.report(tmp_path / "r.html")
    assert "these describe the samples" in (tmp_path / "r.html").read_text("utf-8")


def test_a_test_set_is_audited_but_loses_no_feature_of_the_study():
    values, labels = np.c_[np.arange(24), X], y.to_numpy()
    held_out = values.copy()
    held_out[:, 1] = labels == "control"
    done = stabcore.evaluate(
        values, labels, "f_statistic", test=(held_out, ["QC", *labels[1:]]), **SMALL
    )
    assert done.archive.outline.features == [f"x{at}" for at in range(1, 9)]
    assert "In the test set: Samples labelled 'QC'" in done.warnings[-1].message


def test_a_signature_scores_each_row_of_the_frame_that_it_was_made_on():
    frame = cohort(48).astype({"g5": str}).assign(sex=["F", "M", "unknown"] * 16, note="none")
    frame.iloc[0, frame.columns.get_loc("class")] = "QC"
    model = stabcore.evaluate(frame, "class", "f_statistic", top_k=[4], permutations=1).signature()
    found = model.predict(frame)
    assert list(found["sample"]) == list(frame.index)
    cleaned = frame.astype({"g5": float}).replace({"sex": {"unknown": None}})
    assert list(found.score) == list(model.predict(cleaned).score)


@pytest.mark.parametrize("hold", [np.asarray, pd.DataFrame])
def test_a_signature_scores_an_array_that_still_has_what_the_audit_left_out(hold):
    frame = cohort(48, n_features=8)
    values = np.c_[np.arange(48), frame.drop(columns="class")]
    done = stabcore.evaluate(
        hold(values), list(frame["class"]), "f_statistic", top_k=[4], permutations=1
    )
    whole = done.signature().predict(values)
    without = done.signature().predict(values[:, 1:], features=done.archive.outline.features)
    assert list(whole.score) == list(without.score)
