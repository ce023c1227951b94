"""Chance levels, study designs with subjects and batches, and the recommendation."""

import numpy as np
import pytest

from stabcore.base.errors import InputError
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import prepare
from tests.making import dataset, draw, figure, microarray, pipeline, study, warnings_of

F_ONLY = [{"method": "f_statistic"}]
SCHEMES = ["cv", "halves", "subsample", "bootstrap"]
# Repeat measures of 12 patients, then 6 patients with a sample of each class.
SUBJECTS = np.r_[np.repeat(np.arange(12), np.arange(12) % 3 + 1), np.repeat(np.arange(12, 18), 2)]
LABELS = np.r_[SUBJECTS[:24] % 2, np.arange(12) % 2]


def no_signal(seed):
    """Every other data set has strongly correlated features."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(30, 3)) @ rng.normal(size=(3, 100))
    return dataset(rng.normal(size=(30, 100)) + seed % 2 * factors, np.arange(30) % 2)


@pytest.mark.thorough
def test_p_values_hold_their_level_without_signal():
    job = {"selectors": F_ONLY, "measures": ["dice", "spearman"], "classifiers": ["svm"]}
    p_values = [
        [
            row.p_value
            for row in study(
                no_signal(seed), resampling={}, permutations=20, seed=seed, **job
            ).result.metrics
        ]
        for seed in range(200)
    ]
    assert np.mean(np.array(p_values) <= 0.05, axis=0).max() <= 0.08


def test_on_leukemia_the_f_statistic_gets_the_smallest_p(reference_dir):
    job = {"selectors": F_ONLY, "resampling": {}, "top_k": [50], "permutations": 20}
    done = study(microarray(reference_dir, "leukemia"), **job)
    assert {row.p_value for row in done.result.metrics} == {1 / 21}
    assert not warnings_of(done, "no_better_than_chance")


def test_chance_is_the_figure_of_data_without_signal():
    job = {"selectors": F_ONLY, "top_k": [20], "measures": ["dice"], "classifiers": []}
    plain = [study(no_signal(2 * seed), **job).result.metrics[0].value for seed in range(40)]
    signal = dataset(*draw(d=100, signal=3))
    chance = figure(study(signal, permutations=100, **job), "f_statistic", "dice").chance
    assert chance == pytest.approx(np.mean(plain), abs=0.03)
    assert chance > 0.3  # Well above k/d, since training sets overlap.


def test_a_selector_no_better_than_chance_is_called_so():
    done = study(no_signal(0), selectors=F_ONLY, permutations=20)
    assert figure(done, "f_statistic", "dice").above_chance is False
    assert "no better than chance" in warnings_of(done, "no_better_than_chance")[0].message
    assert "Trust none" in done.result.recommendation.note


@pytest.mark.parametrize("compare", ["pairwise", "reference"])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_strong_signal_beats_chance_under_every_scheme(scheme, compare):
    resampling = {"scheme": scheme, "repeats": 4, "compare": compare}
    data = dataset(*draw(n=40, d=100, signal=4))
    done = study(data, selectors=F_ONLY, resampling=resampling, permutations=20)
    for metric in ("dice", "svm_accuracy"):
        row = figure(done, "f_statistic", metric)
        assert (row.p_value, row.above_chance) == (1 / 21, True)


def test_few_permutations_give_no_verdict_and_none_give_no_chance():
    data = dataset(*draw(signal=4))
    few, none = (
        figure(study(data, selectors=F_ONLY, permutations=b), "f_statistic", "dice") for b in (5, 0)
    )
    assert (few.p_value, few.above_chance) == (1 / 6, None)
    assert (none.chance, none.p_value) == (None, None)


def test_labels_are_shuffled_inside_each_fold():
    plan = make_plan(StudySpec(), dataset(*draw(classes=3)).outline)
    labels, design = plan.samples.outcome.codes, plan.splits[0]
    shuffled = design.shuffled(13, plan.samples, 0).codes
    assert design.rerun_by(13) == design.repeats[3]
    assert (shuffled != labels).any()
    for replicate in design.repeats[3]:
        assert sorted(shuffled[replicate.test]) == sorted(labels[replicate.test])


@pytest.mark.parametrize("scheme", SCHEMES)
def test_splits_bags_and_permutations_respect_subjects(scheme):
    data = dataset(draw(n=36)[0], LABELS, subjects=[f"p{each:02}" for each in SUBJECTS])
    plan = make_plan(StudySpec(resampling={"scheme": scheme}, sample_sizes=[30, 36]), data.outline)

    def one_a_subject(values, subjects):
        return all(len(set(values[subjects == each])) == 1 for each in set(subjects))

    for design in plan.splits:
        for each in design.replicates:
            assert not set(SUBJECTS[each.train]) & set(SUBJECTS[each.test])
            assert one_a_subject(np.bincount(each.train, minlength=36), SUBJECTS)
            training = prepare(pipeline(data, each.train), 0, each.key)
            bags = Bags.drawn(training, plan.samples.outcome.take(each.train), 3)
            assert all(one_a_subject(counts, SUBJECTS[each.train]) for counts in bags.counts)
        shuffles = np.array([design.shuffled(b, plan.samples, 0).codes for b in range(20)])
        assert all(one_a_subject(labels[:24], SUBJECTS[:24]) for labels in shuffles)
        assert (shuffles[:, 24::2] != shuffles[:, 25::2]).all()
        assert (shuffles[:, :24] != LABELS[:24]).any()
        assert (shuffles[:, 24:] != LABELS[24:]).any()


def test_repeat_measures_do_not_pass_for_signal():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(20), 3)
    values = rng.normal(size=(20, 200))[patient] + 0.1 * rng.normal(size=(60, 200))
    leaky, sound = (
        figure(study(data, selectors=F_ONLY, permutations=20), "f_statistic", "knn_accuracy")
        for subjects in (None, list(map(str, patient)))
        for data in [dataset(values, patient % 2, subjects=subjects)]
    )
    assert (leaky.above_chance, sound.above_chance) == (True, False)


def test_a_class_of_too_few_subjects_is_refused():
    data = dataset(draw(n=12)[0], np.arange(12) // 6, subjects=list("aaaaaacdefgh"))
    with pytest.raises(InputError, match="Class '0' has 1 subject"):
        make_plan(StudySpec(), data.outline)


@pytest.mark.parametrize("confounded", [True, False])
def test_a_batch_that_predicts_the_class_is_reported(confounded):
    labels = np.arange(40) % 2
    batches = np.where(np.arange(40) < 4, 1 - labels, labels) if confounded else np.arange(40) // 10
    done = study(dataset(draw(n=40)[0], labels, batches=list(map(str, batches))), selectors=F_ONLY)
    messages = [warning.message for warning in warnings_of(done, "batch_predicts_class")]
    assert ["90% of the samples right, against 50%" in each for each in messages] == [
        True
    ] * confounded
