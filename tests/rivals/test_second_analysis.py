"""A sheet neither erases a finding nor invents one, and the verdict asks where it must."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind, zscore

import stabcore
from benchmarks.verdicts.answers import answer, uploaded, uploaded_with_a_sheet
from benchmarks.verdicts.scenarios import classes, noise, shifted, study
from benchmarks.verdicts.sheet_scenarios import SCENARIOS
from stabcore.intake import read_table
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from tests.making import public_table
from tests.rivals.test_rivals import BRIEF, evaluated

CHOICE = "the choice of features"


def drawn(name, seed=0):
    return SCENARIOS[name](np.random.default_rng(seed))


def test_a_consequence_leaves_the_list_the_tests_and_the_signature_as_they_are():
    table = drawn("mediator").table
    asked, alone = evaluated(table), evaluated(table.drop(columns="crp_band"))
    verdict = asked.result.verdict
    assert (verdict.conclusion, verdict.depends_on) == ("depends", ["crp_band"])
    assert alone.result.verdict.conclusion == "signal"
    assert alone.result.adjusted is None
    own = ["feature", "q_value", "effect"]
    pd.testing.assert_frame_equal(asked.associations[own], alone.associations[own])
    assert asked.signature().weights == alone.signature().weights
    assert asked.signature().terms == []


def test_one_field_answers_the_question_and_a_settled_job_asks_it_again():
    data = uploaded(drawn("mediator"))
    assert answer(data, decline=["crp_band"])[0].conclusion == "signal"
    assert answer(data, covariates=["crp_band"])[0].conclusion == "no_signal"
    assert answer(data, covariates=[])[0].conclusion == "signal"
    settled = make_plan(StudySpec(), data.outline).spec
    assert (settled.covariates, settled.second_analysis) == ([], True)
    assert answer(data, **settled.model_dump(mode="json"))[0].conclusion == "depends"


def test_the_adjusted_effects_and_their_share_are_those_of_least_squares():
    table = drawn("four_weak_confounders").table
    done = evaluated(table, preprocessing={})
    second, tests = done.result.adjusted, done.associations.set_index("feature")
    assert (done.result.verdict.conclusion, second.conclusion) == ("depends", "no_signal")
    assert set(second.columns) == {"statin", "fasting", "coffee", "antacid"}

    def slopes(values, columns):
        model = np.c_[table["class"] == "case", np.ones(100), table[columns] == "yes"]
        return np.linalg.lstsq(model, values)[0][0]

    signs = np.where(tests.stands_apart == "case", 1, -1)
    expected = signs * slopes(table[tests.index], second.columns)
    np.testing.assert_allclose(tests.adjusted_effect, expected, atol=1e-9)
    assert tests.adjusted_q_value.min() > 0.05
    leading = zscore(table[tests.index[: min(20, done.result.verdict.n_discoveries)]])
    plain = slopes(leading, [])
    shares = [second.share_explained, second.shares["statin"]]
    for share, columns in zip(shares, [second.columns, ["statin"]], strict=True):
        kept = slopes(leading, columns) @ plain / (plain @ plain)
        assert share == pytest.approx(1 - kept, abs=1e-3)


def test_a_signal_that_only_the_second_analysis_finds_stands_beside_no_signal():
    result = evaluated(drawn("collider").table).result
    assert (result.verdict.conclusion, result.adjusted.conclusion) == ("no_signal", "signal")
    assert (
        "With an adjustment for 'admitted' there would seem to be a signal" in result.verdict.text
    )


@pytest.mark.parametrize(
    ("name", "upload", "cause"),
    [
        ("batch_called_site", uploaded_with_a_sheet, "v2"),
        ("curved_age", uploaded_with_a_sheet, "v2"),
        ("nanostring_background", uploaded, "sample depth"),
        ("one_class_from_one_clinic", uploaded, "clinic"),
        ("response_goes_with_diet", uploaded, "diet"),
        ("therapy_follows_the_prognosis", uploaded, "treated"),
        ("filtered_on_the_outcome", uploaded, CHOICE),
    ],
)
def test_the_verdict_names_a_cause_that_is_not_known_to_come_first(name, upload, cause):
    data = upload(drawn(name))
    assert answer(data)[0].depends_on == [cause]
    assert answer(data, decline=[cause])[0].conclusion == "signal"


@pytest.mark.parametrize(
    ("name", "conclusion"),
    [
        ("thirty_idle_columns", "signal"),
        ("panel_of_true_markers", "signal"),
        ("dates_with_the_day_first", "no_signal"),
    ],
)
def test_nothing_is_asked_without_need(name, conclusion):
    assert answer(uploaded(drawn(name)))[0].conclusion == conclusion


def test_a_contrast_decides_which_columns_go_with_its_outcome():
    data = uploaded(drawn("one_class_from_one_clinic"))
    far, near = ([["type0"], [other]] for other in ("type2", "type1"))
    assert answer(data, contrast={"classes": far})[0].depends_on == ["clinic"]
    assert answer(data, contrast={"classes": near})[1][:1][0].adjusted_effect is None


def test_picked_features_have_no_performance_that_is_called_held_out(tmp_path):
    evaluated(drawn("filtered_on_the_outcome").table).report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "in 100</strong> on samples that may have helped to pick the features" in page
    assert "on held-out samples" not in page


def test_a_column_that_restates_the_outcome_is_named_with_its_counts(tmp_path):
    case, kiosk = classes(30, 30), np.repeat(["A", "B"], [32, 28])
    values = shifted(noise(np.random.default_rng(0), 60), case, 10, 2)
    done = evaluated(study(values, case, kiosk=kiosk).table)
    verdict = done.result.verdict
    assert (verdict.conclusion, verdict.not_ruled_out) == ("signal", ["kiosk"])
    assert done.evidence.n_samples.tolist() == [2, 30, 28, 0]
    done.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "There is a signal, but kiosk cannot be ruled out." in page
    assert "in 2 of 30 (case) and 30 of 30 (control)" in page


def test_a_real_confounder_is_shown_as_a_biologist_would_check_it(reference_dir, tmp_path):
    frame = public_table(reference_dir, "pred_hiv_gut.csv.gz")
    done = stabcore.evaluate(frame, "class", "f_statistic", **BRIEF)
    assert done.result.verdict.depends_on == ["msm"]
    done.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 'id="adjusted-effects"' in page
    assert "23 of 27 (Neg) and 73 of 128 (Pos)" in page


def test_a_real_clinical_sheet_keeps_the_finding(reference_dir):
    files = (reference_dir / f"studies/sheet_breast_{n}.csv.gz" for n in ("values", "samples"))
    data = read_table(*files, label="er_status_measured_by_ihc").dataset
    verdict = answer(data)[0]
    assert (verdict.conclusion, verdict.n_discoveries > 170) == ("depends", True)
    assert verdict.adjusted_for == ["cohort", "age_at_diagnosis"]
    assert answer(data, decline=verdict.depends_on)[0].conclusion == "signal"


def test_a_place_in_a_family_is_no_visit():
    """Each family has a proband, who is a case, a sibling, who may be one, and two parents."""
    rng, family, place = np.random.default_rng(0), np.arange(80) // 4, np.arange(80) % 4
    case = (place == 0) | ((place == 1) & (family % 3 == 0))
    values = noise(rng, 20)[family] + noise(rng, 80) + np.outer(place > 1, rng.normal(size=300))
    places = np.array(["proband", "sibling", "mother", "father"])[place]
    made = study(shifted(values, case, 10, 2), case, kin=[f"F{n}" for n in family], place=places)
    verdict = answer(uploaded(made))[0]
    assert (verdict.has_signal, verdict.adjusted_for) == (True, ["kin"])


def test_another_form_of_the_event_is_no_further_column():
    made = drawn("therapy_follows_the_prognosis")
    made.table = made.table.assign(treated=np.where(made.table["event"], "died", "left"))
    assert answer(uploaded(made))[1][:1][0].adjusted_effect is None


def test_a_short_list_that_was_picked_on_the_outcome_is_noticed():
    case, values = classes(40, 40), noise(np.random.default_rng(0), 80, 3000)
    best = np.argsort(ttest_ind(values[case], values[~case]).pvalue)[:15]
    assert answer(uploaded(study(values[:, best], case)))[0].depends_on == [CHOICE]
