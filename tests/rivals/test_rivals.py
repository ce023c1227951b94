"""What is made of each column, and that the whole study follows it."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.verdicts.answers import answer, uploaded, uploaded_with_a_sheet
from benchmarks.verdicts.hard_scenarios import SCENARIOS
from benchmarks.verdicts.scenarios import classes, noise, shifted, study
from stabcore.analyses.signature.model import predict_file
from stabcore.intake import combine, read_table
from stabcore.outcomes.adjustment import Adjustment
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.rivals.evidence import Stratum

BRIEF = {"resampling": {"repeats": 2}, "permutations": 2, "forecast": None, "top_k": [5]}


def drawn(name, seed=0):
    return SCENARIOS[name](np.random.default_rng(seed))


def uses(data):
    return {rival.column: (rival.use, rival.degree) for rival in data.outline.table.rivals}


def evaluated(table, **job):
    return stabcore.evaluate(table.set_index("sample"), "class", "f_statistic", **BRIEF | job)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("batch_called_site", {"site": ("term", 0)}),
        ("degraded_rna", {"RIN": ("term", 1)}),
        ("curved_age", {"age": ("term", 2)}),
        ("cages", {"cage": ("unit", 0)}),
        ("matched_pairs", {"pair": ("unit", 0)}),
        ("replicates_in_ids", {"first part of the id": ("unit", 0)}),
        ("nanostring_background", {"sample depth": ("none", 1)}),
        ("obese_against_lean", {"bmi": ("restates_outcome", 1)}),
        ("idle_columns", {f"question_{j}": ("none", 0) for j in range(25)}),
        ("only_noise", {}),
    ],
)
def test_a_column_gets_its_use(name, expected):
    assert uses(uploaded(drawn(name))) == expected


def test_a_name_plays_no_part_and_numbers_may_be_levels():
    made = drawn("cages")
    made.table["cage"] = made.table["cage"].str[1:]
    assert uses(uploaded_with_a_sheet(made)) == {"v2": ("unit", 0)}


def test_visits_come_first_under_any_name():
    assert uses(uploaded_with_a_sheet(drawn("dropout"))) == {"v2": ("unit", 0), "v3": ("term", 0)}


def test_of_two_crossing_columns_the_subjects_are_the_unit_and_not_the_visits():
    rng, who, when = np.random.default_rng(0), np.arange(63) // 7, np.arange(63) % 7
    values = np.vstack(
        [noise(rng, 23), noise(rng, 63) + noise(rng, 9)[who] + 2 * noise(rng, 7)[when]]
    )
    columns = {
        "who": [f"p{n}" for n in (*range(10, 33), *who)],
        "tube": [""] * 23 + [f"T{n}" for n in when],
    }
    assert uses(uploaded(study(values, classes(23, 63), **columns)))["who"] == ("unit", 0)


def test_a_few_large_groups_are_no_units_and_no_name_holds_an_id():
    rng, group = np.random.default_rng(0), np.arange(56) % 5
    made = study(noise(rng, 56) + noise(rng, 5)[group], group > 1)
    made.table["sample"] = [f"MRN70{each}_{at}" for at, each in enumerate(group)]
    assert uses(uploaded(made)) == {"first part of the id": ("restates_outcome", 0)}
    made.table.insert(2, "subtype", [f"type {each}" for each in group])
    assert uses(uploaded(made)) == {"subtype": ("restates_outcome", 0)}


def test_the_test_of_a_column_holds_its_level_on_correlated_features():
    rng, case = np.random.default_rng(0), classes(30, 30)
    values = noise(rng, 60) + np.outer(rng.normal(size=60), rng.normal(size=300))
    known = Adjustment.of(1.0 * case[:, None])
    stratum = Stratum(values, sparse.eye_array(60, format="csr"), known)
    columns = (rng.permutation(np.eye(3)[np.arange(60) % 3]) for _ in range(2000))
    p_values = np.array([stratum.action_of(each, each[:, :0]).p_value for each in columns])
    assert 0.025 < np.mean(p_values <= 0.05) < 0.06
    assert np.mean(p_values <= 0.01) < 0.015


def test_a_factorial_study_of_eight_samples_is_adjusted_for_its_other_factor():
    rng, case, second = np.random.default_rng(0), classes(4, 4), np.arange(8) % 2 == 1
    values = shifted(noise(rng, 8), case, 30, 4) + 5 * np.outer(second, rng.normal(size=300))
    data = uploaded(study(values, case, kind=np.where(second, "basal", "luminal")))
    assert uses(data) == {"kind": ("term", 0)}
    assert answer(data)[0].n_discoveries >= 20


def test_the_verdict_names_the_column_that_took_a_signal_away_and_a_job_may_decline_it():
    data = uploaded(drawn("batch_called_site"))
    verdict, _ = answer(data)
    assert (verdict.conclusion, verdict.adjusted_for) == ("no_signal", ["site"])
    assert "Without 'site'" in verdict.text
    for job in ({"decline": ["site"]}, {"covariates": []}, {"preset": "stability_study"}):
        assert answer(data, **job)[0].conclusion == "signal"


def test_a_declared_covariate_is_obeyed_and_a_technical_twin_of_the_class_confounds():
    made = drawn("obese_against_lean")
    made.upload = {"covariates": ["bmi"]}
    assert answer(uploaded(made))[0].adjusted_for == ["bmi"]
    for name, conclusion in (("run_date", "confounded"), ("treated_with", "signal")):
        twin = drawn("one_marker")
        twin.table.insert(2, name, ["x"] * 31 + ["y"] * 29)
        assert answer(uploaded(twin))[0].conclusion == conclusion


def test_a_unit_stays_together_in_splits_and_a_settled_job_keeps_it():
    outline = uploaded(drawn("cages")).outline
    settled = make_plan(StudySpec(), outline).spec.model_dump(mode="json")
    plan = make_plan(StudySpec(**settled), outline)
    cages = np.array(plan.samples.table.texts("cage"))
    assert all(not set(cages[r.train]) & set(cages[r.test]) for r in plan.splits[0].replicates)


def test_a_signature_scores_new_samples_with_or_without_the_rival(tmp_path):
    table = drawn("signature_under_a_batch").table.rename(columns={"batch": "where"})
    done = evaluated(table.iloc[::2], covariates=["where"])
    new = table.iloc[1::2].set_index("sample")
    assert list(done.rivals.use) == ["term"]
    for given in (new, new.drop(columns="where")):
        scores = done.signature().predict(given.drop(columns="class")).score
        assert roc_auc_score(new["class"] == "control", scores) > 0.9
    done.report(tmp_path / "report.html")
    assert "Could something else explain it?" in (tmp_path / "report.html").read_text()


def test_a_signature_works_out_the_depth_of_new_samples():
    table = drawn("nanostring_background").table
    table.loc[table["class"] == "case", ["f0", "f1", "f2"]] += 3000
    done = evaluated(table, covariates=["sample depth"])
    assert done.result.verdict.adjusted_for == ["sample depth"]
    file = io.BytesIO(table.to_csv(index=False).encode())
    assert not predict_file(done.archive.signature, file).warnings


@pytest.mark.parametrize("digits", [4, 1])
def test_copies_in_a_second_cohort_are_no_evidence(digits):
    table = drawn("only_noise").table
    tables = {"a": table, "b": table.iloc[1:-1].round(digits)}
    files = {name: io.BytesIO(each.to_csv(index=False).encode()) for name, each in tables.items()}
    data, warnings = combine({name: read_table(file).dataset for name, file in files.items()})
    assert [(each.code, each.count) for each in warnings] == [("duplicate_samples", 38)]
    assert len(set(data.outline.table.texts("copies"))) == 40
    assert answer(data)[0].conclusion == "no_signal"
    assert answer(data, covariates=["cohort"])[0].adjusted_for == ["cohort", "copies"]
    assert make_plan(StudySpec(preset="stability_study"), data.outline).spec.covariates == []


def test_a_test_set_is_scored_without_the_samples_that_it_repeats():
    first, second = (drawn("one_marker", seed).table.set_index("sample") for seed in (0, 1))
    results = [
        evaluated(first.reset_index(), test=(test.drop(columns="class"), test["class"])).result
        for test in (second, pd.concat([second, first.iloc[::2].add_prefix("t", axis=0)]))
    ]
    assert results[0].performance == results[1].performance
    assert [n.count for n in results[1].warnings if n.code == "test_set_copies"] == [30]


def test_a_marker_with_an_odd_name_stays_a_feature():
    made = drawn("one_marker")
    made.table = made.table.rename(columns={"f0": "the_marker"})
    assert "the_marker" in uploaded(made).outline.features
