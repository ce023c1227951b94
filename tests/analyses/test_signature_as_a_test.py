"""Thresholds, clinical predictors, risks, small panels, validation, and wrong new samples."""

import json
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score

import stabcore
from stabcore.analyses.signature.decision import with_figures
from stabcore.outcomes.survival import Survival
from tests.analyses.test_signature import BRIEF, by_the_manual, quietly

DECISION = {"positive": "case", "specificity": 0.9, "prevalence": 0.05}
SURVIVAL = {"time": "time", "event": "event"}


def patients(n, seed, effect=0.9):
    rng, is_case = np.random.default_rng(seed), np.arange(n) % 2 == 0
    values = rng.normal(size=(n, 30)) + effect * np.outer(is_case, np.arange(30) < 4)
    about = {"class": np.where(is_case, "case", "control"), "age": rng.normal(55, 9, n).round()}
    return pd.DataFrame(values).add_prefix("g").assign(**about, batch=rng.choice(["A", "B"], n))


def reads(n, seed, depth=1.0):
    rng, is_case = np.random.default_rng(seed), np.arange(n) % 2 == 0
    means = np.geomspace(300, 5, 80) * np.where(np.outer(is_case, np.arange(80) < 4), 1.8, 1)
    counts = rng.poisson(means * depth * rng.gamma(12, 1 / 12, (n, 80)) * rng.uniform(1, 2, (n, 1)))
    return (
        pd.DataFrame(counts)
        .add_prefix("g")
        .assign(**{"class": np.where(is_case, "case", "control")})
    )


def followed(n, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 30))).add_prefix("g").assign(index_=rng.normal(size=n))
    hazards = 0.2 * np.exp(0.45 * frame.iloc[:, :4].sum(axis=1) + frame.index_)
    ends, left = rng.exponential(1 / hazards), rng.uniform(2, 12, n)
    return frame.assign(time=np.minimum(ends, left), event=1 * (ends <= left)), hazards


@cache
def classifier():
    return stabcore.evaluate(patients(300, 0), "class", decision=DECISION, **BRIEF)


@cache
def with_age():
    return stabcore.evaluate(patients(300, 0), "class", clinical=["age"], **BRIEF).signature()


@cache
def of_reads(**job):
    return stabcore.evaluate(reads(80, 0), "class", **BRIEF, **job).signature()


@cache
def of_survival():
    return stabcore.evaluate(
        followed(400, 0)[0], **SURVIVAL, clinical=["index_"], horizon=3, **BRIEF
    )


def validated(model, *given, **fields):
    with warnings.catch_warnings(action="ignore"):
        return model.validate(*given, **fields)


def test_the_threshold_keeps_its_specificity_and_a_validation_counts_as_anyone_would():
    model, new = classifier().signature(), patients(3000, 1)
    predictions, is_case = quietly(model, new), new["class"] == "case"
    (cleared, alarms), (missed, found) = confusion_matrix(is_case, predictions.predicted == "case")
    assert cleared / (cleared + alarms) == pytest.approx(0.9, abs=0.05)
    assert model.decision.sensitivity.low < found / 1500 < model.decision.sensitivity.high

    validation = validated(model, new)
    figures = validation.decision
    assert (figures.sensitivity.value, figures.specificity.value) == (found / 1500, cleared / 1500)
    ends = stats.binomtest(found, found + missed).proportion_ci(method="wilson")
    assert (figures.sensitivity.low, figures.sensitivity.high) == pytest.approx(tuple(ends))
    assert figures.positive_predictive_value.value == pytest.approx(found / (found + 19 * alarms))
    assert figures.negative_predictive_value.value == pytest.approx(
        cleared / (cleared + missed / 19)
    )
    unbatched = new.drop(columns="batch")
    assert validated(model, unbatched).performance.value == pytest.approx(
        roc_auc_score(~is_case, quietly(model, unbatched).score)
    )
    slope = LogisticRegression(C=1e9).fit(predictions[["score"]], ~is_case).coef_.item()
    assert validation.calibration.slope == pytest.approx(slope, rel=0.01)
    odds = np.exp(-predictions.score.to_numpy()) / 19
    acted = odds / (1 + odds) >= 0.1
    by_hand = 0.05 * acted[is_case].mean() - 0.95 * acted[~is_case].mean() / 9
    assert next(r.signature for r in validation.net_benefit if r.risk == 0.1) == pytest.approx(
        by_hand
    )


@pytest.mark.parametrize(("found", "cleared"), [(0.9, 0.9), (0.6, 0.97), (0.97, 0.7)])
def test_the_predictive_values_intervals_cover_the_truth_in_small_studies(found, cleared):
    rng, is_positive, rule = (
        np.random.default_rng(0),
        np.arange(50) < 20,
        classifier().signature().decision,
    )
    truths = found / (found + 19 * (1 - cleared)), cleared / (cleared + (1 - found) / 19)
    covered = []
    for _ in range(300):
        called = 1.0 * (rng.random(50) < np.where(is_positive, found, 1 - cleared))
        own = with_figures(rule, called, is_positive, np.arange(50))
        values = own.positive_predictive_value, own.negative_predictive_value
        covered.append([v.low <= true <= v.high for v, true in zip(values, truths, strict=True)])
    assert (np.mean(covered, axis=0) > 0.91).all()


def test_a_validation_of_the_size_that_is_advised_has_about_that_width():
    (size,) = (
        e.n_samples for e in classifier().archive.validation.samples_needed if e.width == 0.1
    )
    found = validated(classifier().signature(), patients(size, 2)).performance
    assert found.high - found.low == pytest.approx(0.1, rel=0.25)


def test_a_perfect_signature_is_not_promised_a_narrow_interval_from_a_handful():
    done = stabcore.evaluate(patients(300, 0, effect=4), "class", **BRIEF)
    size = done.archive.validation.samples_needed[-1]
    found = validated(done.signature(), patients(size.n_samples + 1, 1, effect=4)).performance
    assert 0.75 * size.width < found.high - found.low <= size.width


def test_a_clinical_index_stays_in_the_model_and_the_risks_are_the_true_ones():
    model, (new, hazards) = of_survival().signature(), followed(1500, 1)
    assert sorted(model.features) == ["g0", "g1", "g2", "g3"]
    assert np.abs(quietly(model, new).risk - (1 - np.exp(-3 * hazards))).mean() < 0.07
    found = validated(model, new)
    assert found.performance.value > found.clinical_performance.value + 0.02
    seen = stats.CensoredData.right_censored(new.time, new.event == 0)
    assert found.calibration.overall.observed.value == pytest.approx(
        stats.ecdf(seen).cdf.evaluate(3)
    )
    assert all(row.signature > row.clinical for row in found.net_benefit if 0.3 <= row.risk <= 0.6)
    with pytest.raises(stabcore.InputError, match="predicts from 'index_' too"):
        model.predict(new.drop(columns="index_"))


def test_the_manuals_program_gives_the_risks_and_the_calls():
    model, new = of_survival().signature(), followed(50, 1)[0]
    linear, program = by_the_manual(model, new)
    np.testing.assert_allclose(
        program["risk"](model.model_dump(), linear), quietly(model, new).risk
    )
    model, new = classifier().signature(), patients(300, 1)
    called = program["is_positive"](model.model_dump(), by_the_manual(model, new)[0])
    assert (called == (quietly(model, new).predicted == "case")).all()


def test_hazards_that_are_not_proportional_are_called_out_and_others_seldom():
    def doubted(seed, fades):
        rng = np.random.default_rng(seed)
        scores = rng.normal(size=200)
        times = rng.exponential(np.exp(-scores))
        if fades:
            times = np.where(times < 0.4, times, 0.4 + rng.exponential(size=200))
        return [each.message for each in Survival(times, times < 3).scoring.doubts(scores[:, None])]

    assert all("fades with time" in "".join(doubted(seed, True)) for seed in range(10))
    assert sum(bool(doubted(seed, False)) for seed in range(100)) <= 11


def test_a_panel_needs_ten_more_features_and_resists_a_change_of_depth():
    model, new = of_reads(), reads(600, 1)
    panel = new[model.features + model.steady]
    assert (len(model.inputs), len(set(model.steady) - set(model.features))) == (80, 10)
    found = quietly(model, panel)
    first, second = (roc_auc_score(new["class"], s.score) for s in (quietly(model, new), found))
    assert second > first - 0.015
    assert found.predicted.notna().all()
    np.testing.assert_allclose(quietly(model, 3 * panel).score, found.score, atol=0.1)


@pytest.mark.parametrize(
    ("changed", "flag"),
    [
        ({"age": lambda frame: 12 * frame.age}, "term_range"),
        ({"age": lambda frame: 2020 - frame.age}, "term_range"),
        ({"age": -999}, "term_range"),
        ({"batch": "C"}, "new_level"),
        ({f"g{j}": np.nan for j in range(30)}, "empty"),
    ],
)
def test_a_wrong_column_is_flagged_in_every_sample(changed, flag):
    model, new = with_age(), patients(200, 1)
    assert quietly(model, new).outlier.mean() < 0.03
    with pytest.warns(UserWarning, match="Do not trust|lack"):
        assert all(flag in each for each in model.predict(new.assign(**changed)).reasons)


def test_logged_or_shallow_counts_are_flagged_and_ordinary_ones_are_not():
    model, new = of_reads(), reads(200, 1).drop(columns="class")
    assert quietly(model, new).outlier.mean() < 0.03
    for wrong in (np.log2(1 + new), reads(200, 1, depth=0.003)):
        assert quietly(model, wrong).outlier.all()


def test_a_new_batch_is_said_to_need_aligning_and_is_right_once_aligned():
    model, new = classifier().signature(), patients(400, 1).assign(batch="C")
    moved = new.assign(**{name: new[name] + 1.5 for name in model.features})
    with warnings.catch_warnings(record=True, action="always") as said:
        before, after = (model.predict(moved, align=each) for each in (False, True))
        model.predict(new[new["class"] == "case"])
    assert sum("again with `align`" in str(each.message) for each in said) == 1
    right = [
        (each.predicted == new["class"]).mean() for each in (before, after, quietly(model, new))
    ]
    assert right[0] < 0.65
    assert right[1] == pytest.approx(right[2], abs=0.03)
    assert not after.outlier.any()
    with pytest.raises(stabcore.InputError, match="to align one takes 8"):
        model.predict(moved[:3], align=True)


EDITS = {
    "a weight": lambda s: s["weights"][0].pop(),
    "the intercept": lambda s: s["intercepts"].clear(),
    "a feature": lambda s: s["features"].pop(),
    "an input": lambda s: s["inputs"].remove(s["features"][0]),
    "a class": lambda s: s["classes"].pop(),
    "the normalisation": lambda s: s["steps"].pop(0),
    "the logarithm": lambda s: s["steps"].pop(2),
    "a step's name": lambda s: s["steps"][1].update(step="guess"),
    "a step's field": lambda s: s["steps"][0].pop("reference"),
    "a step's number": lambda s: s["steps"][-2]["means"].pop(),
    "a range": lambda s: s["training_range"]["lows"].pop(),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_signature_that_lacks_a_part_is_refused_even_without_its_checksum(edit):
    fields = of_reads().model_dump(mode="json") | {"checksum": None}
    EDITS[edit](fields)
    with pytest.raises(ValueError, match="The signature cannot be used"):
        stabcore.LockedModel.model_validate(fields)


def test_the_checksum_sees_any_change_but_another_programs_way_with_numbers():
    text = of_reads().model_dump_json()
    rewritten = json.loads(
        text, parse_float=lambda n: int(f) if (f := float(n)).is_integer() else f
    )
    stabcore.LockedModel.model_validate_json(json.dumps(rewritten, sort_keys=True, indent=1))
    rewritten["steps"].pop()
    with pytest.raises(ValueError, match="has been changed"):
        stabcore.LockedModel.model_validate(rewritten)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"decision": {"positive": "Case"}}, "no class 'Case'"),
        ({"decision": DECISION | {"sensitivity": 0.9}}, "cannot fix both"),
        ({"horizon": 5}, "for survival"),
    ],
)
def test_a_question_that_does_not_fit_the_outcome_is_refused(job, words):
    with pytest.raises(ValueError, match=words):
        stabcore.evaluate(patients(40, 0), "class", **job)


def test_a_horizon_past_the_follow_up_is_refused():
    with pytest.raises(stabcore.InputError, match="follow-up"):
        stabcore.evaluate(followed(40, 0)[0], **SURVIVAL, horizon=60)


def test_the_report_shows_the_threshold_the_calibration_and_the_net_benefit(tmp_path):
    for done, words in ((classifier(), "At the threshold"), (of_survival(), "Clinical predictors")):
        done.report(tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text("utf-8")
        assert all(
            each in page for each in (words, "Calibration", "Net benefit", "validation study")
        )


def test_no_steady_feature_goes_with_the_class():
    rng, classes = np.random.default_rng(0), np.arange(60) % 2
    values = pd.DataFrame(rng.normal(8, 1, (60, 300))).add_prefix("g")
    values["g0"] += 4 * classes
    # Nothing varies less than these, and they are higher in one class.
    quiet = [f"g{at}" for at in range(1, 6)]
    values[quiet] = 9 + 0.1 * classes[:, None] + rng.normal(0, 0.1, (60, 5))
    brief = {"resampling": {"repeats": 2}, "top_k": [1], "forecast": None}
    steady = stabcore.evaluate(values, classes, "panel", **brief).archive.signature.steady
    assert len(steady) == 10
    assert not set(steady) & set(quiet)
