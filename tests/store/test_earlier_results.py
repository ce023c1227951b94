"""What earlier versions did not record is worked out on loading."""

import json

import pytest

from stabcore.analyses.archive import shortlist_arrays
from stabcore.report.page import render_report
from stabcore.store.earlier_results import StoredArchive, load_result
from tests.report.making import cohort, known_study, study

LATER_FIELDS = ("place", "stands_apart", "direction", "effect", "standardized_effect")


def stored(done, index=None):
    archive = done.archive
    return StoredArchive(archive.outline, index or archive._index, archive._kept)


@pytest.mark.parametrize(
    ("make", "test"),
    [
        (lambda: known_study("classes"), "shuffles_with_pairs"),
        (lambda: known_study("survival"), "shuffles_with_pairs"),
        (lambda: known_study("confounded"), None),
        (
            lambda: study(cohort(48), subjects=[at // 4 * 2 + at % 2 for at in range(48)]),
            "shuffles",
        ),
        (lambda: study(cohort(6), resampling={"scheme": "subsample", "repeats": 2}), "textbook"),
    ],
)
def test_a_verdict_of_0_2_gets_the_test_that_ran(make, test):
    done = make()
    assert done.result.verdict.test == test
    content = done.result.model_dump_json(exclude={"verdict": {"test"}})
    assert "test" not in json.loads(content)["verdict"]
    assert load_result(content, stored(done)) == done.result


def test_a_job_without_permutations_is_not_taken_for_one_of_0_1():
    done = study(permutations=0)
    assert load_result(done.result.model_dump_json(), stored(done)) == done.result
    assert stored(done).shortlist("f_statistic") == done.archive.shortlist("f_statistic")


def test_a_shortlist_of_0_1_gets_its_places_and_effects():
    done = study(selectors=["f_statistic"], top_k=[4], permutations=0)
    today = done.archive.shortlist("f_statistic")
    bare = [each.model_copy(update=dict.fromkeys(LATER_FIELDS)) for each in today]
    kept = ("contents", "repeats", "samples", "sample_offsets")
    index = {name: done.archive._index[name] for name in kept} | shortlist_arrays(0, 4, 24, bare)
    archive = stored(done, index)
    assert archive.shortlist("f_statistic") == today
    result = load_result(done.result.model_dump_json(), archive)
    assert "Version 0.1 ran this study." in render_report(result, archive)
