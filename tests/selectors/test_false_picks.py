"""The bound on false picks: against R's stabs, and on data whose true features are known."""

import numpy as np
import pytest

from stabcore.analyses.stability.false_picks import EXCHANGEABLE, UNIMODAL, expected_false
from tests.making import dataset, draw, study
from tests.selectors.references import r_values

HALVES = {"scheme": "halves", "repeats": 10}


def test_the_bound_equals_that_of_stabs(reference_dir):
    cases = r_values(reference_dir)["stabs"]["cases"]
    unimodal = [each for each in cases if each["assumption"] == "unimodal"]
    assert len(unimodal) == 13
    for case in unimodal:
        result = case["result"]
        bound = expected_false(result["q"], case["given"]["p"], result["cutoff"], case["B"])
        assert (float(f"{bound.expected:.3g}"), bound.assumption) == (result["PFER"], UNIMODAL)


@pytest.mark.parametrize(("k", "frequency"), [(5, 0.55), (20, 0.7), (30, 0.9)])
def test_outside_its_range_the_bound_is_meinshausen_and_buhlmanns(k, frequency):
    expected = pytest.approx(k**2 / (2 * frequency - 1) / 40)
    assert expected_false(k, 40, frequency, 10) == (expected, EXCHANGEABLE)


def test_each_row_of_a_shortlist_has_the_bound_at_its_frequency():
    done = study(dataset(*draw(n=45)), selectors=[{"method": "f_statistic"}], resampling=HALVES)
    records = done.archive.shortlist("f_statistic")
    assert records[0].frequency > 0.5 > records[-1].frequency
    for each in records:
        bound = expected_false(5, 40, each.frequency, 10) if each.frequency > 0.5 else (None, None)
        assert (each.expected_false, each.assumption) == bound


@pytest.mark.thorough
@pytest.mark.parametrize("method", ["f_statistic", "svm"])
@pytest.mark.parametrize("signal", [0, 1])
def test_mean_false_picks_stay_under_the_bound(method, signal):
    job = {"resampling": HALVES, "top_k": [15], "measures": ["dice"], "classifiers": []}
    false_picks, levels = np.zeros((60, 4)), np.array([0.55, 0.6, 0.7, 0.8])
    bounds = [expected_false(15, 300, level, 10).expected for level in levels]
    for seed in range(60):
        data = dataset(*draw(seed, n=40, d=300, signal=signal))
        done = study(data, selectors=[{"method": method}], seed=seed, **job)
        for each in done.archive.shortlist(method):
            false_picks[seed] += (each.frequency >= levels) * (int(each.feature[1:]) >= 5 * signal)
    assert false_picks.any()
    assert (false_picks.mean(axis=0) < bounds).all()
