"""Every figure is the features' own, on samples that nothing was tuned on."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, roc_auc_score

import stabcore
from api.cli.main import main
from benchmarks.claims import trial
from tests.analyses.test_signature import BRIEF, quietly, shifted
from tests.analyses.test_signature_as_a_test import (
    DECISION,
    classifier,
    followed,
    of_reads,
    of_survival,
    patients,
    reads,
    validated,
)

ONE_PASS = BRIEF | {"resampling": {"repeats": 1}, "classifiers": ["ridge"], "measures": ["dice"]}


def codes(found):
    return [each.code for each in found.warnings]


@pytest.mark.parametrize("kind", ["classes", "survival", "response"])
def test_a_covariate_that_predicts_the_outcome_earns_noise_nothing(kind):
    figures = []
    for rng in map(np.random.default_rng, range(10)):
        cause = rng.normal(size=150)
        outcome = {
            "classes": {"y": cause > 0},
            "survival": {"time": np.exp(-cause), "event": rng.random(150) < 0.8},
            "response": {"response": cause},
        }[kind]
        drug = {"drug": cause + 0.3 * rng.normal(size=150)}
        done = stabcore.evaluate(rng.normal(size=(150, 40)), **outcome, covariates=drug, **ONE_PASS)
        figures += done.metrics.query("metric in ('auc', 'c_index', 'r2')").value.tolist()
    if kind == "response":
        assert np.mean(figures) < 0
    else:
        assert np.mean(figures) == pytest.approx(0.5, abs=0.04)


def test_calls_by_the_batch_alone_have_a_balanced_accuracy_of_chance():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    late = (y == 1) ^ (np.arange(200) % 20 < 2)
    runs = (
        stabcore.evaluate(rng.normal(size=(200, 40)), y, batches=late, **ONE_PASS)
        for _ in range(10)
    )
    found = pd.concat(each.metrics for each in runs).query("metric == 'balanced_accuracy'")
    assert found.value.mean() == pytest.approx(0.5, abs=0.05)


def test_a_signature_reads_no_covariate_and_its_claim_holds_without_them():
    def drawn(n, seed):
        rng = np.random.default_rng(seed)
        X, y = shifted(rng, n, 1.2)
        age = rng.normal(size=n) + y
        X.iloc[:, :4] += np.outer(age, [1, -1, 1, -1])
        return X.assign(age=50 + 8 * age, drug=np.where(rng.random(n) < 0.7 * y, "y", "n")), y

    model = stabcore.evaluate(*drawn(300, 0), covariates=["age", "drug"], **BRIEF).signature()
    new, labels = drawn(3000, 1)
    scores = quietly(model, new[model.inputs]).score
    assert (model.terms, quietly(model, new.assign(drug="y")).score.equals(scores)) == ([], True)
    assert model.performance.value == pytest.approx(roc_auc_score(labels, scores), abs=0.03)
    assert model.performance.value > 0.9


def in_two_batches(effect):
    """One has a tenth of cases and the other nine tenths, and its markers are higher."""
    new = patients(600, 1, effect).drop(columns="batch")
    late = (new["class"] == "case") ^ (np.arange(600) % 20 < 2)
    new.iloc[:, :4] += 1.0 * late.to_numpy()[:, None]
    return new.assign(plate=1 + late)


@pytest.mark.parametrize("as_file", [False, True])
def test_a_validation_compares_samples_within_their_batches(as_file, tmp_path):
    model, new = classifier().signature(), in_two_batches(0)
    new.to_csv(tmp_path / "new.csv", index_label="sample")
    found, scores = validated(model, tmp_path / "new.csv" if as_file else new), quietly(model, new)
    is_control = new["class"] == "control"
    each = [
        roc_auc_score(is_control[own], scores.score[own])
        for own in (new.plate == 1, new.plate == 2)
    ]
    assert roc_auc_score(is_control, scores.score) > 0.8
    assert found.performance.value == pytest.approx(np.mean(each))
    assert found.performance.low < 0.5 < found.performance.high
    assert [(row.column, row.level) for row in found.subgroups] == [("plate", "1"), ("plate", "2")]
    assert [row.performance.value for row in found.subgroups] == pytest.approx(each)


def test_batches_of_one_class_each_leave_a_validation_nothing_to_compare():
    new = patients(60, 1).assign(batch=lambda frame: np.where(frame["class"] == "case", "A", "B"))
    found = validated(classifier().signature(), new)
    assert (found.performance, "nothing_to_compare" in codes(found)) == (None, True)


@pytest.mark.parametrize("job", [{}, {"clinical": ["age"]}])
def test_a_test_set_judges_the_signature_that_the_study_gives_without_it(job):
    own, new, job = patients(80, 0), patients(40, 1), BRIEF | job | {"decision": DECISION}
    alone = stabcore.evaluate(own, "class", **job).signature()
    done = stabcore.evaluate(own, "class", test=(new, "class"), **job)
    model, expected = done.signature(), validated(alone, new)
    assert (model.weights, model.intercepts) == (alone.weights, alone.intercepts)
    assert model.decision == expected.decision
    assert done.result.performance.value == pytest.approx(expected.performance.value)
    assert (done.validation.calls, done.validation.calibration.slope) == (
        expected.calls,
        pytest.approx(expected.calibration.slope),
    )
    held = done.archive.held_out
    drawn = pd.Series(np.diff(held.predictions)[:, 0], held.samples)[list(map(str, new.index))]
    np.testing.assert_allclose(drawn, quietly(model, new).score)


@pytest.mark.parametrize("kind", ["measured", "counted"])
def test_a_validation_leaves_out_the_studys_own_samples(kind, tmp_path):
    model, make, n = (
        (classifier().signature(), patients, 300) if kind == "measured" else (of_reads(), reads, 80)
    )
    own, new, path = make(n, 0), make(500, 1), tmp_path / "mixed.csv"
    pd.concat([own[:30], new], ignore_index=True).to_csv(path, float_format="%.8g")
    found = validated(model, path)
    assert (found.n_samples, found.warnings[0].count) == (500, 30)
    assert found.performance.value == pytest.approx(validated(model, new).performance.value)
    with pytest.raises(stabcore.InputError, match="No other sample is left"):
        model.validate(own)


def test_samples_that_are_alike_by_chance_are_not_taken_for_the_studys():
    def genotypes(seed):
        X, y = shifted(np.random.default_rng(seed), 200, 1.5)
        return 1 * (X.iloc[:, :8] > 0.5), y

    assert (
        validated(stabcore.evaluate(*genotypes(0), **BRIEF).signature(), *genotypes(1)).n_samples
        == 200
    )


def test_calls_and_subgroups_are_counted_as_anyone_would(tmp_path):
    def drawn(n, seed):
        frame = patients(n, seed).drop(columns="batch")
        frame = frame.assign(sex=np.where(np.arange(n) // 2 % 2, "female", "male"))
        # The markers rise only in men.
        frame.loc[(frame.sex == "female") & (frame["class"] == "case"), :"g3"] -= 0.9
        return frame

    done = stabcore.evaluate(drawn(400, 0), "class", subgroups=["age"], **BRIEF)
    model, new = done.signature(), drawn(500, 1)
    found, said = validated(model, new), quietly(model, new)
    counts = confusion_matrix(new["class"], said.predicted).ravel().tolist()
    assert [each.count for each in found.calls] == counts
    ends = stats.binomtest(counts[0], 250).proportion_ci(method="wilson")
    assert (found.calls[0].share.low, found.calls[0].share.high) == pytest.approx(tuple(ends))
    middle = f"{new.age.median():g}"
    groups = {"male": new.sex == "male", "female": new.sex == "female"}
    groups |= {
        f"above {middle}": new.age > float(middle),
        f"at most {middle}": new.age <= float(middle),
    }
    assert {each.level: each.performance.value for each in found.subgroups} == pytest.approx(
        {
            n: roc_auc_score(new["class"][own] == "control", said.score[own])
            for n, own in groups.items()
        }
    )
    held_out = {each.level: each.performance for each in done.validation.subgroups}
    assert held_out["female"].low < 0.5 < held_out["female"].high < held_out["male"].low
    assert sum(each.count for each in done.validation.calls) == 400

    done.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    (tmp_path / "model.json").write_text(model.model_dump_json())
    new.to_csv(tmp_path / "new.csv", index_label="sample")
    files = [str(tmp_path / each) for each in ("model.json", "new.csv")]
    printed = CliRunner().invoke(main, ["validate", *files]).stdout
    assert all(each in text for each in ("sex: female", "Called case") for text in (page, printed))
    with pytest.raises(stabcore.InputError, match="no column 'stage' to make subgroups"):
        stabcore.evaluate(new, "class", subgroups=["stage"])


def test_the_calibration_slope_of_a_reversed_cohort_is_that_of_a_logistic_regression():
    model, new = classifier().signature(), patients(400, 1, effect=-0.9)
    fit = LogisticRegression(C=1e12, tol=1e-10)
    slope = fit.fit(quietly(model, new)[["score"]], new["class"]).coef_.item()
    assert validated(model, new).calibration.slope == pytest.approx(slope, rel=1e-5)
    assert slope < 0
    assert validated(model, patients(40, 1, effect=9)).calibration.slope is None


def test_no_risk_is_observed_at_a_horizon_past_the_follow_up():
    new = followed(300, 1)[0]
    new = new.assign(event=new.event * (new.time < 0.5), time=np.minimum(new.time, 0.5))
    found = validated(of_survival().signature(), new)
    assert (found.calibration.overall, found.calibration.groups, found.net_benefit) == (
        None,
        [],
        [],
    )
    assert "short_follow_up" in codes(found)
    assert found.performance.value > 0.7


def test_a_prognostic_marker_is_not_called_predictive_and_a_predictive_one_is():
    def t_of(tests):
        return next(each.statistic for each in tests[:] if each.feature == "x0")

    assert np.mean([t_of(trial(seed)[1]) for seed in range(16)]) == pytest.approx(0, abs=0.5)
    verdict, tests = trial(0, interaction=-0.9)
    assert (verdict.conclusion, tests[:1][0].feature, t_of(tests) > 4) == ("signal", "x0", True)


def test_an_interaction_with_the_cohort_has_no_signature():
    X, y = shifted(np.random.default_rng(0), 120, 0)
    is_north = np.arange(120) < 60
    X.iloc[:, :4] += 2.0 * (is_north & (y == 1))[:, None]
    job = {"contrast": {"interaction": "cohort"}, "permutations": 1, "forecast": None}
    done = stabcore.evaluate(X.assign(cohort=np.where(is_north, "N", "S")), y, "panel", **job)
    assert (done.result.verdict.conclusion, done.result.performance) == ("signal", None)
    with pytest.raises(stabcore.InputError, match="An interaction has no signature"):
        done.signature()


def test_a_nearly_empty_feature_does_not_turn_off_a_test_sets_rescaling():
    def drawn(seed):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(90, 30))
        y = X[:, :4].sum(axis=1) + rng.normal(size=90)
        X[1:, 29] = np.nan
        return X, y

    (X, y), (new, truth) = drawn(4), drawn(1)
    result = stabcore.evaluate(X, response=y, test=(new + 3, truth), **BRIEF).result
    assert "test_set_rescaled" in codes(result)
    assert result.performance.value > 0.65


def test_a_signature_holds_nothing_about_fewer_than_five_subjects():
    frame, rng = reads(80, 0), np.random.default_rng(0)
    notes = ["none"] * 77 + ["twin of the mayor", "HIV positive", "moved to Leeds"]
    about = {"comment": notes, "batch": ["A", "B"] * 2 + ["A"] * 37 + ["B"] * 37 + ["Mrs Li"] * 2}
    frame = frame.assign(**about, age=rng.uniform(20, 90, 80).round(3))
    given = {"covariates": ["comment"], "clinical": ["age"]}
    model = stabcore.evaluate(frame, "class", **given, **BRIEF).signature()
    text = model.model_dump_json()
    assert {each.level or each.column for each in model.terms} == {"A", "B", "age"}
    for private in ("mayor", "HIV", "Leeds", "Mrs Li", frame.age.min(), frame.age.max()):
        assert str(private) not in text
    counts, reference = frame[model.inputs].to_numpy(), model.steps[0]["reference"]
    assert (np.abs(counts - reference) < 1e-6).mean(axis=1).max() < 0.1


def test_no_range_of_a_signature_ends_at_a_samples_value():
    model, values = classifier().signature(), patients(300, 0)
    known, own = model.training_range, values[model.features].to_numpy()
    assert not np.isclose(own, np.array([known.lows, known.highs])[:, None], 0, 1e-9).any()
    np.testing.assert_allclose(known.highs, own.max(axis=0), atol=0.3)


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_sample_id_cannot_steer_the_terminal(options, tmp_path):
    name, new = "a\x1b[2J\x9b1m\x07", patients(4, 1)
    new.set_axis([name, *"bcd"]).to_csv(tmp_path / "new.csv", index_label="sample")
    (tmp_path / "model.json").write_text(classifier().signature().model_dump_json())
    files = [str(tmp_path / each) for each in ("model.json", "new.csv")]
    printed = CliRunner().invoke(main, ["predict", *files, *options]).stdout
    assert "[2J" in printed
    assert not set(printed) & set("\x1b\x9b\x07")
    if options:
        assert json.loads(printed)["items"][0]["sample"] == name


def test_no_patients_value_follows_from_a_signatures_figures():
    rng, labels = np.random.default_rng(0), np.arange(61) % 2
    values = rng.normal(size=(61, 8)) + 2.0 * labels[:, None] * (np.arange(8) < 3)
    values[5, 0] = 23.4567
    model = stabcore.evaluate(values, labels, **BRIEF | {"top_k": [3]}).signature()
    at, steps = model.features.index("x0"), {step["step"]: step for step in model.steps}
    gap = model.training_range.means[at] - steps["standardize"]["means"][at]
    assert abs(steps["clip"]["highs"][at] + 61 * gap - 23.4567) > 0.1
    assert not np.isin(steps["median_imputation"]["medians"], values).any()


def test_a_list_without_weight_and_a_horizon_in_other_units_are_named():
    def drawn(seed):
        rng = np.random.default_rng(seed)
        frame = (
            pd.DataFrame(rng.normal(size=(150, 6))).add_prefix("g").assign(age=rng.normal(size=150))
        )
        return frame.assign(months=rng.exponential(np.exp(-frame.age - frame.g0)) + 0.01, event=1)

    about = {"time": "months", "event": "event", "clinical": ["age"], "horizon": 1}
    done = stabcore.evaluate(drawn(0), lists={"idle": ["g4"]}, **about, **BRIEF | {"top_k": [1]})
    (unused,) = (each for each in done.result.warnings if each.code == "list_adds_nothing")
    assert unused.message.startswith("The list of 'idle' adds too little")
    with pytest.raises(stabcore.InputError, match="horizon is in months"):
        done.signature().validate(
            drawn(1).rename(columns={"months": "days"}), time="days", event="event"
        )
