"""The report speaks of each design in its own words, and says only what was done."""

import csv
import io
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import stabcore
from stabcore.base.results import SampleSizeNeed
from stabcore.report import spreadsheets
from stabcore.report.charts.svg import BLUE, VERMILION
from stabcore.report.findings import Findings

from .making import known_study
from .test_page import charts, report, terminal, words

BRIEF = {"resampling": {"repeats": 2}, "permutations": 1, "forecast": None, "top_k": [2]}
N = 48
CLASSES, SECOND = np.tile(["a", "b"], N // 2), np.arange(N) % 2


def noise(n_features=8, seed=0):
    values = np.random.default_rng(seed).normal(size=(N, n_features))
    return pd.DataFrame(values).add_prefix("g").rename(index="s{}".format)


def marked(effect, **about):
    values = noise(**about)
    return values.assign(g0=values.g0 + effect, g1=values.g1 - effect)


def evaluated(values, *outcome, **about):
    return stabcore.evaluate(values, *outcome, **{"selectors": ["f_statistic"]} | BRIEF | about)


def changed(done, **fields):
    return replace(done, result=done.result.model_copy(update=fields))


def as_of_0_2(done):
    job = {
        name: each for name, each in done.result.provenance.job.items() if name != "max_features"
    }
    return changed(done, provenance=done.result.provenance.model_copy(update={"job": job}))


@cache
def paired_counts():
    means = np.geomspace(1, 3000, 80) * np.ones((N, 1))
    means[:, 0], means[SECOND == 1, -2:] = 0.01, 9000
    counts = np.random.default_rng(0).poisson(means)
    return evaluated(counts, CLASSES, subjects=np.arange(N) // 2, assay="counts")


def test_a_paired_study_says_so_and_regresses_no_subject_out():
    text = words(report(paired_counts())).partition("The settings")[0]
    assert "The study had 24 pairs, compared within each subject." in text
    assert "permuted 999 times within subjects" in text
    assert not re.search("regressed out|djust(s|ed) for|with terms", text)


def test_the_methods_have_the_filters_the_trend_and_the_ties():
    done = paired_counts()
    text, n_tested = words(report(done)), len(done.associations)
    assert n_tested < 80
    for said in (
        f"80 features, {n_tested} tested",
        f"Not tested {80 - n_tested} features",
        "about 40 reads or more",
        "Their prior followed a trend",
    ):
        assert said in text
    assert "Efron's method for ties" in words(report(known_study("survival")))
    assert "Smyth" not in words(report(known_study("classes")))


def test_an_earlier_result_is_not_credited_with_later_methods():
    done = known_study("cohorts")
    later = "with the outcome in the model", "only within each", "widened", "Platt"
    now, then = words(report(done)), words(report(as_of_0_2(done)))
    assert [said for said in later if said in now and said not in then] == list(later)
    assert "For selection and prediction, these terms were regressed out" in then


def test_a_tie_that_no_test_found_gets_no_mark():
    done = known_study("cohorts")
    rows = [
        row.model_copy(update={"standing": "tied" if row.metric == "cross_cohort_dice" else None})
        for row in done.result.metrics
    ]
    assert not re.search("☆|paired t-test", words(report(changed(done, metrics=rows))))


def test_the_first_screen_has_three_figures_one_chart_and_what_to_do_and_all_else_is_folded():
    first, _, rest = report(known_study("cohorts")).partition('<details class="fold">')
    assert re.findall(r'<section id="(\w+)"', first) == ["answer", "shortlist"]
    assert first.count('class="point"') == 3
    assert "What the study took into account. It adjusts for cohort and age." in words(first)
    assert "What does it add to age?" in rest
    assert first.count("<figure") == 1
    assert "What to do next Measure the 4 features of the list." in words(first)
    assert " open" not in "".join(re.findall("<details[^>]*>", rest))


def test_a_trend_is_told_in_its_classes():
    places = np.arange(N) % 3
    stages = np.array(["mild", "bad", "worst"])[places]
    values = marked(2 * places).assign(age=noise(seed=1).g0.to_numpy())
    order = {"order": ["mild", "bad", "worst"]}
    done = evaluated(values, stages, covariates=["age"], contrast=order)
    for text in (words(report(done)), terminal(done)):
        assert "g0 rises from mild to worst" in text
        assert "g1 falls from mild to worst" in text
        assert "Partial" in text
        assert not re.search("higher response|a response from", text)
    assert charts(report(done))["features"][:3] == order["order"]


def test_an_interaction_has_no_class_and_says_what_its_sign_means():
    is_old = np.arange(N) // 2 % 2
    values = marked(4 * SECOND * is_old).assign(group=np.array(["young", "old"])[is_old])
    cells = evaluated(values, CLASSES, contrast={"interaction": "group"})
    for text in (words(report(cells)), terminal(cells)):
        assert "g0 higher than expected in a × young" in text
        assert "Interaction" in text
        assert "An interaction has no signature" in text
        assert not re.search("the class|Effect size", text)

    response = noise(seed=1).g0.to_numpy()
    values = marked(4 * response * is_old).assign(group=values.group)
    text = words(report(evaluated(values, response=response, contrast={"interaction": "group"})))
    assert "g0 negative interaction" in text
    assert "positive if the feature goes more with a higher response where group is young" in text


def test_the_list_is_not_set_against_a_column_that_was_only_found():
    half = np.arange(N) // 2 % 2
    values = marked(3 * SECOND).add(2 * half, axis=0).assign(split=np.array(["x", "y"])[half])
    done = evaluated(values, CLASSES)
    assert done.archive.signature.added_value.covariates == ["split"]
    assert "What does it add" not in words(report(done)) + terminal(done)


@pytest.mark.parametrize("blocks", [None, ["set_rna"]])
def test_new_samples_are_told_the_blocks_that_they_need(blocks):
    frames = {"set_rna": marked(3 * SECOND), "set_dna": noise(seed=1)}
    done = evaluated(frames, CLASSES, blocks=blocks)
    for text in (words(report(done)), terminal(done)):
        assert "For this list, new samples need only set_rna." in text
    assert ("g0" if blocks else "rna:g0") in charts(report(done))["features"]


def test_a_sample_size_is_given_once_for_each_purpose():
    done = known_study("cohorts")
    findings = Findings(done.result)
    needs = [
        SampleSizeNeed(selector=findings.selector, k=k, target=0.5, sample_size=size, reason=None)
        for k, size in ((1, 60), (2, 117), (findings.k, None), (findings.k + 1, 90))
    ]
    done = changed(done, sample_size_needed=needs)
    for text in (words(report(done)), terminal(done)):
        assert re.findall(r"needs (?:about|more than) ([\d,]+) samples", text) == [
            f"{done.result.validation_size:,}",
            str(findings.forecast()[-1].sample_size),
        ]


def test_the_selection_map_starts_with_the_whole_list():
    done = evaluated(marked(3 * SECOND, n_features=90), CLASSES, top_k=[30])
    listed, drawn = done.result.recommendation.features, charts(report(done))["selection-map"]
    assert drawn[1:31] == listed


def test_the_colours_of_good_and_poor_survival_mean_nothing_else():
    page = report(known_study("survival"))
    held_out, features = (
        page.partition(f'<figure id="{slug}"')[2].partition("</svg>")[0]
        for slug in ("held-out", "features")
    )
    for colour in (BLUE, VERMILION):
        assert colour in held_out
        assert colour not in features


def test_the_first_columns_of_the_csv_are_those_of_the_table():
    done = known_study("classes")
    records = done.archive.shortlist(*(focus := ("f_statistic", 4, 48)))
    rows = csv.reader(io.StringIO("".join(spreadsheets.features(*focus, records))))
    _, _, named, direction, effect, *_ = next(row for row in rows if row[0] == "g5")
    assert (named, direction, round(float(effect))) == ("c", "lower", -5)


def test_a_column_that_acts_and_is_declined_is_not_ruled_out():
    half = np.array(["x", "y"])[np.arange(N) // 2 % 2]
    values = marked(3 * SECOND).add(2 * (half == "x"), axis=0).assign(split=half)
    text = words(report(evaluated(values, CLASSES, decline=["split"])))
    assert "It does not rule out split" in text
