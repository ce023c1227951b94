"""Resampling schemes, defaults, and the refusal of jobs that cannot run."""

import numpy as np
import pytest
from pydantic import ValidationError

from stabcore.base.errors import InputError
from stabcore.engine.schedule import Schedule
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from tests.making import dataset, draw

LABELS = np.repeat([0, 1, 2], [30, 18, 12])
OUTLINE = dataset(draw(n=60)[0], LABELS).outline


def plan(outline=OUTLINE, **job):
    return make_plan(StudySpec.model_validate(job), outline)


def repeats(**resampling):
    return plan(resampling=resampling).splits[0].repeats


@pytest.mark.parametrize(
    ("resampling", "parts"), [({}, 3), ({"folds": 6}, 6), ({"scheme": "halves"}, 2)]
)
def test_each_repeat_holds_out_every_sample_once_in_class_proportion(resampling, parts):
    drawn = repeats(**resampling)
    assert len({tuple(repeat[0].test) for repeat in drawn}) == 10
    for repeat in drawn:
        assert sorted(np.concatenate([each.test for each in repeat])) == list(range(60))
        for each in repeat:
            assert sorted([*each.train, *each.test]) == list(range(60))
            assert list(np.bincount(LABELS[each.test]) * parts) == [30, 18, 12]


def test_a_subsample_keeps_the_class_balance():
    for (each,) in repeats(scheme="subsample", fraction=1 / 3):
        assert list(np.bincount(LABELS[np.unique(each.train)])) == [10, 6, 4]


def test_a_bootstrap_draw_keeps_the_class_sizes_and_tests_on_the_rest():
    for (each,) in repeats(scheme="bootstrap"):
        assert list(np.bincount(LABELS[each.train])) == [30, 18, 12]
        assert set(each.test) == set(range(60)) - set(each.train) != set()


@pytest.mark.parametrize("job", [{}, {"preset": "ses", "preprocessing": {"binarize": True}}])
def test_a_settled_study_survives_json_and_plans_the_same(job):
    first = plan(**job)
    stored = first.spec.model_dump(mode="json")
    second = plan(**stored)
    assert second.spec.model_dump(mode="json") == stored
    assert Schedule(second).shard_of == Schedule(first).shard_of


def test_defaults_suit_the_data():
    wide = plan(dataset(*draw(d=500)).outline)
    assert wide.top_k == [1, 2, 3, 5, 10, 20, 50]
    assert plan(dataset(*draw(d=500)).outline, preset="stability_study").top_k == [50]
    assert len(wide.selectors) == 8
    narrow = plan(dataset(*draw(d=11, binary=True)).outline)
    assert narrow.top_k == [1, 2, 3, 5, 10, 11]
    assert "diff_criterion" in [selector.title for selector in narrow.selectors]


@pytest.mark.parametrize(
    ("job", "pointer", "words"),
    [
        ({"top_k": [5, 41]}, "/top_k/1", "only 40 features"),
        ({"resampling": {"folds": 13}}, "/resampling/folds", "Class '2' has 12 samples"),
        ({"resampling": {"scheme": "subsample", "fraction": 0.03}}, "/resampling", "none of class"),
        ({"selectors": [{"method": "diff_criterion"}]}, "/selectors/0", "binarize"),
        (
            {"selectors": [{"method": "svm"}, {"method": "svm", "c": 2}]},
            "/selectors/1/name",
            "taken",
        ),
        ({"selectors": [{"method": "mrmr", "depth": 3}]}, "/selectors/0", "less than k = 20"),
        ({"preprocessing": {"log2": True}}, "/preprocessing/log2", "values of 0 or more"),
        ({"sample_sizes": [61]}, "/sample_sizes/0", "has 60 samples"),
        ({"sample_sizes": [14]}, "/sample_sizes", "that works is 15"),
    ],
)
def test_a_job_that_cannot_run_is_refused_with_cause_and_place(job, pointer, words):
    with pytest.raises(InputError, match=words) as refusal:
        plan(**job)
    assert refusal.value.pointer == pointer


@pytest.mark.parametrize(
    "job",
    [
        {"selectors": [{"method": "lasso"}]},
        {"selectors": [{"method": "svm", "neighbors": 3}]},
        {"measures": ["overlap"]},
        {"resampling": {"scheme": "halves", "folds": 3}},
        {"resampling": {"scheme": "bootstrap", "repeats": 1}},
        {"preprocessing": {"threshold": 1}},
    ],
)
def test_settings_that_would_be_ignored_are_refused(job):
    with pytest.raises(ValidationError):
        StudySpec.model_validate(job)


@pytest.mark.parametrize(
    ("values", "labels", "words"),
    [
        ([[1.0], [2]], "aa", "Every sample is in class 'a'"),
        ([[1.0], [np.inf]], "ab", "Sample 's0001' has the value inf for feature 'f0'"),
        ([[np.nan], [np.nan]], "ab", "Every value is missing"),
        ([[1.0], [2]], "abc", "3 labels for 2 rows"),
    ],
)
def test_a_data_set_that_cannot_be_used_is_refused(values, labels, words):
    with pytest.raises(InputError, match=words):
        dataset(np.array(values), labels)


def test_a_study_gets_a_forecast_unless_it_is_small_or_a_preset_or_declines():
    small = dataset(*draw(n=12)).outline
    assert plan().forecast.multiples == [1, 2, 4]
    for other in (plan(small), plan(preset="stability_study"), plan(forecast=None)):
        assert other.spec.forecast is None


def test_a_confounded_study_does_a_small_part_of_the_usual_work():
    values = draw(n=60, d=2000)[0]
    confounded, crossed = (
        Schedule(plan(dataset(values, LABELS, batches=list(map(str, batches))).outline)).seconds
        for batches in (LABELS, np.arange(60) % 3)
    )
    assert confounded < crossed / 5
