"""The methods paragraph says what ran."""

import re

import numpy as np
import pytest

from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.answer import answer
from stabcore.report.words.methods import references
from stabcore.report.words.references import REFERENCES
from stabcore.report.words.topics import TOPICS
from stabcore.report.words.topics.selection import FINDERS
from stabcore.report.words.topics.stability import MEASURE_SOURCES
from stabcore.selectors import SELECTORS
from tests.report.making import cohort, known_study, study


def methods(done, result=None):
    findings = FullFindings(result or done.result, done.archive)
    return " ".join(sentence for topic in TOPICS for sentence in topic.methods(findings))


def test_the_methods_paragraph_has_the_real_settings_and_no_others():
    done = study(
        selectors=[{"method": "svm_rfe", "c": 0.5, "ensemble": {"bags": 3}}, "G-f_statistic"],
        resampling={"scheme": "halves", "repeats": 2},
        preprocessing={"variance_filter": 0.25},
        subjects=np.arange(24) // 2,
        classifiers=["knn"],
        permutations=0,
        forecast=None,
        seed=7,
    )
    text = methods(done)
    for said in (
        "(seed 7)",
        "2 stratified splits into two disjoint halves",
        "one subject were kept together",
        "25% least variable",
        "SVM-RFE (c = 0.5, step = 0.1; Guyon",
        "For SVM-RFE ensemble, the results on 3 bootstrap bags",
        "For F statistic on groups, correlated features",
        "top 4 and 8 features",
        "3 nearest neighbours on the held-out samples",
    ):
        assert said in text
    assert not re.search("permutation|forecast|linear SVM|imputed|cross-validation", text)


def test_the_methods_paragraph_covers_the_tests_the_signature_and_the_cohorts():
    done = known_study("cohorts")
    text = methods(done)
    for said in (
        f"with terms for {' and '.join(done.result.provenance.job['covariates'])}.",
        "For prediction, the features were corrected for cohort alone.",
        "The signature does not use age, for which the tests adjusted.",
        "each class counted equally",
        "permuted 999 times, within each cohort.",
        "That figure compares samples only within each cohort.",
        "Benjamini and Hochberg",
        "selected and fitted on the others",
        "Its AUC was estimated on cohorts that the model had not seen",
        "against a model of age alone",
    ):
        assert said in text


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("shuffles", ["one permutation test"]),
        ("shuffles_with_pairs", ["one permutation test", "products of two features"]),
        ("textbook", ["assume normal errors"]),
        (None, []),
    ],
)
def test_the_test_that_is_described_is_the_one_that_the_verdict_records(test, expected):
    done = known_study("classes")
    verdict = done.result.verdict.model_copy(update={"test": test})
    text = methods(done, done.result.model_copy(update={"verdict": verdict}))
    said = re.findall("one permutation test|products of two features|assume normal errors", text)
    assert said == expected


def citations(text):
    return set(re.findall(r"(?:^|\(|; |after )([A-Z][^();=\d]+ (?:19|20)\d\d)(?=$|[;)])", text))


@pytest.mark.parametrize("kind", ["cohorts", "classes", "continuous", "survival", "no_signal"])
def test_the_references_are_those_that_the_methods_cite(kind):
    done = known_study(kind)
    cited = citations(methods(done))
    assert len(cited) > 3
    listed = references(FullFindings(done.result, done.archive))
    assert listed == sorted(REFERENCES[each] for each in cited)


def test_every_selector_and_measure_has_its_reference():
    own = (each.citation for each in SELECTORS.values())
    cited = set().union(*map(citations, (*own, *MEASURE_SOURCES.values(), *FINDERS.values())))
    assert len(cited) > 20
    assert cited <= REFERENCES.keys()


def test_a_threshold_that_misses_most_of_a_class_in_the_test_set_is_called_out():
    frame = cohort(n_samples=48, effect=3)
    elsewhere = cohort(n_samples=48, effect=3, seed=4)
    elsewhere.iloc[:, :4] -= 2.2
    told = answer(Findings(study(frame, test=(elsewhere, "class"), test_scale="as_is").result))
    assert "It misses too many “<b>case” samples to be used as it is." in told.points[0].text
    assert any("does not suit the new cohort" in each for each in told.steps)


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({}, ["a probability of 0.5. That threshold is the default", "of 50%, as in the study"]),
        ({"specificity": 0.975}, ["set for a specificity of 97.5%, on the predictions on held"]),
        ({"sensitivity": 0.9, "prevalence": 0.002}, ["sensitivity of 90%", "prevalence of 0.2%."]),
        ({"prevalence": 0.1}, ["a probability of 0.9. That threshold was not tuned"]),
    ],
)
def test_the_methods_say_how_the_threshold_came_about(asked, said):
    done = study(decision={"positive": "control", **asked})
    text, cut = methods(done), done.archive.signature.decision.threshold
    assert f"called control from a probability of {cut:.3g}." in text
    assert [each for each in said if each not in text] == []


def test_errors_at_a_threshold_that_was_asked_for_are_put_down_to_it():
    done = study(cohort(60, effect=0.9), decision={"positive": "control", "specificity": 0.99})
    text = answer(Findings(done.result)).points[0].text
    assert "the threshold that you asked for, which is set for a specificity of 99%." in text
    assert "At that threshold, most “control” samples get the wrong class." in text
    assert "to be used as it is" not in text


def test_the_methods_name_panels_search_its_weights_and_what_is_not_ruled_out():
    frame = cohort(48).assign(ward=["a", "b"] * 23 + ["b", "b"])
    frame["ward"] = frame.ward.where(frame.index != "s1", "a")
    text = methods(study(frame, selectors=["panel"]))
    assert re.search(r"forward search.*the first \d features that this search, called Panel", text)
    assert "In fitting the signature, the classes were not reweighted." in text
    assert "nearly coincides with ward, which therefore cannot be ruled out" in text
