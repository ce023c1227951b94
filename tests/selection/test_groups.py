"""The group finders against slow twins and planted structure, and selection among groups."""

import tracemalloc

import numpy as np
import pytest
from pydantic import ValidationError
from scipy import sparse, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn.feature_selection import f_classif
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from stabcore.data.design import encode
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.selection.groups import dense, grouping, grouping_of
from stabcore.selection.groups.consensus import average_linkage
from stabcore.selectors import SELECTORS
from stabcore.selectors.base import Groups
from tests.making import (
    METHODS,
    PLAIN,
    dataset,
    figure,
    quick,
    rows_of,
    study,
    training_set,
    warnings_of,
)


def slow_groups(columns, cap=0.9):
    """The finder as it is defined: every point walks alone, on a full distance matrix."""
    points = stats.zscore(columns, axis=1) / np.sqrt(columns.shape[1])
    radius = min(np.sort(cdist(points, points))[:, 5].mean(), cap)

    def reach(centre):
        return tuple(np.flatnonzero(np.linalg.norm(points - centre, axis=1) <= radius))

    peaks = set()
    for point in points:
        members = reach(point)
        while members != (members := reach(points[list(members)].mean(axis=0))):
            pass
        peaks.add(members)
    taken = []
    for members in sorted(peaks, key=lambda members: (-len(members), members[0], sum(members))):
        centre = points[list(members)].mean(axis=0)
        if all(np.linalg.norm(centre - other) > radius for other in taken):
            taken.append(centre)
    distances = cdist(points, taken)
    return np.where(distances.min(axis=1) <= radius, distances.argmin(axis=1), -1)


def partition(numbers):
    return {frozenset(np.flatnonzero(numbers == each)) for each in set(numbers) - {-1}}


def tangled(seed, n=15, d=150):
    """Features that mix a few factors, so that groups overlap and walks are long."""
    rng = np.random.default_rng(seed)
    mixing = rng.normal(size=(4, d)) ** 3
    return rng.normal(size=(n, 4)) @ mixing + rng.normal(size=(n, d)), np.arange(n) % 2


def found(training, **settings):
    groups = grouping_of(training, Groups(**settings))
    return np.split(training.features[groups.members], groups.offsets[1:-1])


def planted(n_features, n_samples=200, **options):
    return generate(SyntheticSpec(n_features=n_features, n_samples=n_samples, **options))[0]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("as_sparse", [False, True])
def test_the_finder_equals_a_plain_mean_shift(seed, as_sparse, monkeypatch):
    # A small pool, so that walkers take turns as they do on real data.
    for module in ("mean_shift", "bandwidth"):
        monkeypatch.setattr(f"stabcore.selection.groups.{module}.PRODUCT_CELLS", 3000)
    columns = np.maximum(tangled(seed, n=12 + 4 * seed)[0].T, 0) + np.eye(150, 12 + 4 * seed)
    columns = columns[np.ptp(columns, axis=1) > 0]
    given = sparse.csr_array(columns) if as_sparse else columns
    groups = partition(dense.dense_groups(given, Groups(), lambda: None))
    assert groups == partition(slow_groups(columns))
    assert 5 < len(groups) < 130


@pytest.mark.parametrize(
    ("n_features", "finder"),
    [(100, "dense"), (1000, "dense"), (5000, "dense"), (100, "consensus"), (1000, "consensus")],
)
def test_planted_groups_are_recovered(n_features, finder):
    data = planted(n_features)
    training = training_set(data.values, encode(data.outline.table.get("label")))
    names = np.array(data.outline.features)
    groups = found(training, finder=finder)
    assert set(data.outline.truth.true_features) <= {names[group[0]] for group in groups}
    origins = [{name.split("_")[0] for name in names[group]} for group in groups]
    assert all(len(origin) == 1 for origin in origins)
    # The radius is a mean distance, so the loosest members of a planted group lie outside it.
    cores = [group for group in groups if len(group) > 1]
    assert len(cores) == n_features // SyntheticSpec(n_features=n_features).members
    assert sum(map(len, cores)) > 0.9 * n_features


@pytest.mark.parametrize("finder", ["dense", "consensus"])
def test_independent_noise_is_left_alone(finder):
    noise = np.random.default_rng(0).normal(size=(100, 1000))
    assert len(found(training_set(noise, np.arange(100) % 2), finder=finder)) == 1000


def test_no_features_by_features_matrix_is_held():
    data = planted(12_000, n_samples=60)
    training = training_set(data.values, encode(data.outline.table.get("label")))
    found(training_set(*tangled(0)))  # Compiling allocates too.
    tracemalloc.start()
    found(training)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 / 2  # Half a byte a pair.


@pytest.mark.parametrize("seed", range(8))
def test_consensus_equals_scipys_average_linkage(seed):
    """With this many runs, no two merges tie."""
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, 6, 40)
    runs = (places[:, None] + rng.random(2001) + rng.normal(0, 0.1, (40, 2001)) + 9).astype(int)
    tree = hierarchy.linkage(pdist(runs, "hamming"), "average")
    expected = partition(hierarchy.fcluster(tree, 0.5, "distance"))
    assert partition(average_linkage(runs)) == expected
    assert 5 < len(expected) < 30


def test_the_representative_is_closest_to_the_mean_and_options_keep_or_drop_features():
    values, labels = tangled(3)
    training = training_set(values, labels)
    groups = found(training)
    points = stats.zscore(values).T
    for group in groups:
        distances = np.linalg.norm(points[group] - points[group].mean(axis=0), axis=1)
        assert distances[0] == pytest.approx(distances.min())
    n_grouped = sum(map(len, groups))
    assert n_grouped < 150
    assert len(found(training, keep_ungrouped=True)) == len(groups) + 150 - n_grouped
    assert len(found(training, min_size=3)) == sum(len(group) >= 3 for group in groups)


@pytest.mark.parametrize("settings", [{}, {"feature": "virtual"}, {"ranking": "drags"}])
def test_group_scores_and_accuracy_follow_from_the_served_members(settings):
    data = planted(100, n_samples=90)
    values, labels = data.values, encode(data.outline.table.get("label"))
    selectors = [{"method": "f_statistic", "groups": settings}]
    done = study(dataset(values, labels), selectors=selectors, resampling={"repeats": 1}, **PLAIN)
    accuracies = []
    for each in done.archive.replicates():
        train, test = rows_of(each.train), rows_of(each.test)
        ranking = done.archive.ranking("G-f_statistic", each.replicate)
        assert [members[0] for members in ranking.members] == ranking.features
        x = MinMaxScaler().fit(values[train]).transform(values)
        groups = list(map(rows_of, ranking.members))
        entering = groups if "feature" in settings else [group[:1] for group in groups]
        columns = np.column_stack([np.median(x[:, group], axis=1) for group in entering])
        expected = f_classif(columns[train], labels[train])[0]
        if "ranking" in settings:
            expected = [f_classif(x[train], labels[train])[0][group].mean() for group in groups]
        np.testing.assert_allclose(ranking.scores, expected, rtol=1e-6)
        top = MinMaxScaler().fit(columns[train]).transform(columns)[:, :5]
        fit = SVC(kernel="linear", tol=1e-8).fit(top[train], labels[train])
        accuracies.append(fit.score(top[test], labels[test]))
    assert figure(done, "G-f_statistic", "svm_accuracy").value == pytest.approx(np.mean(accuracies))


def test_groups_are_found_once_a_training_set_and_wrap_any_selector(monkeypatch):
    searches = []

    def spy(*arguments):
        searches.append(arguments)
        return dense.dense_groups(*arguments)

    monkeypatch.setattr(grouping, "dense_groups", spy)
    selectors = [
        quick(method) | {"groups": groups, "ensemble": ensemble}
        for method in METHODS
        for groups, ensemble in (({}, None), ({"feature": "virtual"}, {"bags": 3}))
    ]
    job = {"selectors": selectors, "preprocessing": {"binarize": True}, "permutations": 2}
    done = study(planted(100, n_samples=40), **job)
    assert len(searches) == 7
    assert done.archive.selectors[:2] == ["G-diff_criterion", "GE-diff_criterion"]
    assert figure(done, "GE-svm_rfe", "dice").value > 0
    assert figure(done, "GE-svm_rfe", "spearman").value is None


def test_too_few_groups_and_features_left_out_are_reported():
    selectors = [{"method": "f_statistic", "groups": {}}]
    done = study(dataset(*tangled(3)), selectors=selectors, top_k=[100])
    assert warnings_of(done, "short_list")[0].count == 6
    kept = [sum(map(len, done.archive.ranking("G-f_statistic", r).members)) for r in range(6)]
    assert warnings_of(done, "ungrouped_features")[0].count == np.ceil(150 - np.mean(kept))


def test_drags_needs_the_f_statistic():
    with pytest.raises(ValidationError, match="needs `f_statistic`"):
        SELECTORS["svm"](groups={"ranking": "drags"})
