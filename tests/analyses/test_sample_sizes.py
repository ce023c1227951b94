"""Synthetic data, known truth, test sets, sample sizes and the comparison of selectors."""

import numpy as np
import pytest
from scipy import stats
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from stabcore.analyses.measurement import Measurement, tabulate
from stabcore.base.errors import InputError
from stabcore.data.dataset import Dataset
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from tests.making import PLAIN, dataset, draw, figure, study

F_ONLY = [{"method": "f_statistic"}]


@pytest.mark.parametrize(("d", "relevant"), [(10, 10), (100, 50), (1000, 100), (5000, 200)])
def test_the_generator_has_the_papers_designs(d, relevant):
    data, test = generate(SyntheticSpec(n_features=d, n_samples=30))
    truth, names = data.outline.truth, data.outline.features
    assert (len(truth.true_features), len(truth.relevant_features)) == (10, relevant)
    assert (data.values.shape, test.values.shape) == ((30, d), (500, d))
    for part in (data, test):
        total = part.values[:, np.isin(names, truth.true_features)].sum(axis=1)
        assert (
            part.outline.table.get("label") == np.where(total > 0, "positive", "negative").tolist()
        )


def test_members_correlate_within_a_group_alone_and_sizes_share_one_structure():
    large, test = generate(SyntheticSpec(n_features=100, n_samples=5000))
    group = np.array([name.split("_")[0] for name in large.outline.features])
    correlation, together = np.corrcoef(large.values.T), group[:, None] == group
    assert correlation[together].min() > 0.48
    assert np.abs(correlation[~together]).max() < 0.07
    small, same_test = generate(SyntheticSpec(n_features=100, n_samples=50))
    np.testing.assert_array_equal(small.values, large.values[:50])
    assert same_test.outline == test.outline
    assert not np.isin(test.values, large.values).any()


def test_precision_recall_and_test_set_accuracy_follow_from_the_rankings():
    data, test = generate(SyntheticSpec(n_features=100, n_samples=60))
    # Features are matched by name, not by position.
    reordered = Dataset.build(
        test.values[:, ::-1],
        features=test.outline.features[::-1],
        samples=test.outline.samples,
        labels=test.outline.table.get("label"),
    )
    done = study(data, reordered, selectors=F_ONLY, top_k=[8], **PLAIN)
    lists = [done.archive.ranking("f_statistic", number, 8).features for number in range(6)]
    for kind, known in data.outline.truth:
        hits, kind = np.mean([len(set(top) & set(known)) for top in lists]), kind.split("_")[0]
        assert figure(done, "f_statistic", f"precision_{kind}").value == pytest.approx(hits / 8)
        assert figure(done, "f_statistic", f"recall_{kind}").value == pytest.approx(
            hits / len(known)
        )
    accuracies = []
    for each, top in zip(done.archive.replicates(), lists, strict=True):
        rows, columns = (
            np.isin(data.outline.samples, each.train),
            np.isin(data.outline.features, top),
        )
        model = make_pipeline(MinMaxScaler(), SVC(kernel="linear", tol=1e-8))
        model.fit(data.values[rows][:, columns], np.array(data.outline.table.get("label"))[rows])
        accuracies.append(model.score(test.values[:, columns], test.outline.table.get("label")))
    assert figure(done, "f_statistic", "svm_accuracy").value == pytest.approx(np.mean(accuracies))


@pytest.mark.parametrize(
    ("options", "words"),
    [({"d": 39}, "lacks features.*'f39'"), ({"classes": 3}, "has classes.*'2'"), ({}, "itself")],
)
def test_a_test_set_that_does_not_fit_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        make_plan(StudySpec(), dataset(*draw()).outline, dataset(*draw(**options)).outline)


def test_sample_sizes_rerun_the_design_on_stratified_subsets():
    values, labels = draw(n=240)
    done = study(dataset(values, labels), selectors=F_ONLY, sample_sizes=[24, 240])
    replicates = done.archive.replicates()
    assert [each.replicate for each in replicates] == list(range(12))
    assert [each.sample_size for each in replicates] == [24] * 6 + [240] * 6
    for each in replicates:
        cohort = [int(name[1:]) for name in each.train + each.test]
        assert len(set(cohort)) == each.sample_size
        assert labels[cohort].mean() == pytest.approx(labels.mean(), abs=0.03)
    few, many = (figure(done, "f_statistic", "dice", sample_size=n).value for n in (24, 240))
    assert few < 0.7 < 0.95 < many


def test_a_subset_is_compared_with_its_own_reference():
    resampling = {"scheme": "subsample", "repeats": 3, "compare": "reference"}
    done = study(dataset(*draw(n=60)), selectors=F_ONLY, sample_sizes=[30], resampling=resampling)
    reference, *lists = (
        set(done.archive.ranking("f_statistic", each, 5).features) for each in ("full-30", 0, 1, 2)
    )
    expected = np.mean([len(top & reference) / 5 for top in lists])
    assert figure(done, "f_statistic", "dice").value == pytest.approx(expected)


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_standings_follow_paired_t_tests_against_the_best(higher_is_better):
    rng = np.random.default_rng(0)
    repeats = rng.random(10) / 2 + rng.normal(np.linspace(0.1, 0.2, 40)[:, None], 0.02, (40, 10))
    shared = {"metric": "m", "k": 1, "sample_size": 9, "undefined": ""}
    rows = tabulate(
        [
            Measurement(
                selector=str(i),
                value=r.mean(),
                repeats=r,
                higher_is_better=higher_is_better,
                **shared,
            )
            for i, r in enumerate(repeats)
        ]
    )
    best = (np.argmax if higher_is_better else np.argmin)(repeats.mean(axis=1))
    expected = np.where(
        stats.ttest_rel(repeats, repeats[best], axis=1).pvalue < 0.01, "worse", "tied"
    )
    expected[best] = "best"
    assert [row.standing for row in rows] == expected.tolist()
    assert set(expected) == {"best", "tied", "worse"}


def test_without_repeats_to_test_nothing_is_called_a_tie():
    shared = {"metric": "m", "k": 1, "sample_size": 9, "undefined": ""}
    rows = tabulate([Measurement(selector=str(at), value=at, **shared) for at in (0.1, 0.9)])
    assert [row.standing for row in rows] == [None, "best"]


def test_presets_stand_for_the_papers_studies_and_given_fields_win():
    def settled(data, **job):
        return make_plan(StudySpec.model_validate(job), data.outline).spec

    first = settled(dataset(*draw(d=200)), preset="stability_study")
    assert (len(first.selectors), first.top_k, first.resampling.folds) == (15, [50], 3)
    assert settled(generate(SyntheticSpec())[0], preset="stability_study").top_k == [10]
    second = settled(dataset(*draw(binary=True)), preset="ses", resampling={"fraction": 0.7})
    assert second.measures == ["kendall", "spearman", "hamming", "cosine"]
    assert second.resampling.model_dump(exclude_none=True) == {
        "scheme": "subsample",
        "repeats": 100,
        "fraction": 0.7,
        "compare": "reference",
    }
