"""Each cohort has the assay that was declared, or its vendor's, or that of its own values."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.verdicts.answers import answer, discoveries
from benchmarks.verdicts.scenarios import classes, counts, noise
from stabcore.engine.study import run_study
from stabcore.intake import combine, read_table
from stabcore.intake.frames import take_data
from stabcore.planning.spec import StudySpec
from tests.analyses.test_signature import by_the_manual
from tests.intake.test_invariance import as_file
from tests.making import public_table
from tests.readers.writers import read, refusal

BRIEF = {"resampling": {"repeats": 1}, "permutations": 1, "forecast": None, "top_k": [5]}
LEVELS = np.random.default_rng(0).normal(8, 2, 60)
PLATFORMS = {
    "reads": lambda logs, rng: rng.poisson(2**logs * rng.lognormal(0, 0.4, (len(logs), 1))),
    "array": lambda logs, rng: (0.8 * logs + 1).round(3),
    "cycles": lambda logs, rng: (36 - logs + rng.normal(0, 0.7, (len(logs), 1))).round(2),
}


def cohorts(*platforms, seed=0):
    """Five features are twice as high in the cases."""
    rng, case, parts = np.random.default_rng(seed), classes(12, 12), []
    for name in platforms:
        logs = LEVELS + 0.5 * noise(rng, 24, 60) + np.outer(case, np.arange(60) < 5)
        about = {"sample": [f"{name}{at}" for at in range(24)], "cohort": name}
        about["class"] = np.where(case, "case", "control")
        values = pd.DataFrame(PLATFORMS[name](logs, rng)).add_prefix("g")
        parts.append(pd.DataFrame(about).join(values))
    return pd.concat(parts, ignore_index=True)


def assays(data):
    return data.outline.blocks[0].cohort_assays


@pytest.mark.parametrize("platforms", [("reads", "cycles"), ("array", "cycles"), PLATFORMS])
def test_markers_have_one_direction_on_every_platform(platforms):
    data = read_table(as_file(cohorts(*platforms))).dataset
    right = {"reads": "counts", "array": "other", "cycles": "ct"}
    assert assays(data) == {name: right[name] for name in platforms}
    verdict, tests = answer(data)
    found = {(each.feature, each.higher_in) for each in discoveries(tests, verdict)}
    assert found >= {(f"g{at}", "case") for at in range(5)}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_signature_gives_a_new_sample_the_steps_of_its_assay():
    table, new = (cohorts(*PLATFORMS, seed=seed).set_index("sample") for seed in (0, 1))
    model = stabcore.evaluate(table, "class", **BRIEF).signature()
    model = stabcore.LockedModel.model_validate_json(model.model_dump_json())
    for given in (new, new.drop(columns="cohort")):
        scores = model.predict(given).score.to_numpy()
        assert roc_auc_score(new["class"] == "control", scores) > 0.9
        assert model.predict(given[-1:]).score.tolist() == [scores[-1]]
        np.testing.assert_allclose(by_the_manual(model, given)[0][:, 0], scores)


def test_a_cohorts_assay_can_be_declared():
    text = cohorts("reads", "array").to_csv(index=False)
    declared = read(text, cohort_assays=["array=log_intensities"]).dataset
    assert assays(declared) == {"reads": "counts", "array": "log_intensities"}
    assert refusal(text, cohort_assays=["chip=ct"]).candidates == ["array", "reads"]


def test_combining_keeps_declared_assays_and_the_features_labels():
    def uploaded(name, assay):
        table = cohorts("array", seed=len(name)).set_index("sample").add_prefix(name, axis=0)
        by_gene = table.iloc[:, 2:].T.rename_axis("gene_id").reset_index()
        by_gene.insert(1, "symbol", [f"SYM{at}" for at in range(60)])
        return read_table(
            as_file(by_gene), as_file(table["class"].reset_index()), assay=assay
        ).dataset

    same, _ = combine({n: uploaded(n, "log_intensities") for n in ("a", "bb")})
    assert (same.outline.assay, same.outline.feature_labels[:2]) == (
        "log_intensities",
        ["SYM0", "SYM1"],
    )
    mixed, warnings = combine({"a": uploaded("a", "log_intensities"), "bb": uploaded("bb", None)})
    assert assays(mixed) == {"a": "log_intensities", "bb": "other"}
    assert "mixed_assays" in [each.code for each in warnings]


@pytest.mark.parametrize("n_features", [12, 30])
@pytest.mark.parametrize("reads", [1.5e3, 2e4])
def test_the_depth_of_a_small_panel_is_no_signal(n_features, reads):
    found, case = [], classes(15, 15)
    for rng in map(np.random.default_rng, range(10)):
        depth = reads * np.where(case, 1.5, 1) * rng.lognormal(0, 0.1, 30)
        values = counts(rng, rng.lognormal(0, 1.2, n_features), depth).astype(float)
        found.append(answer(take_data(values, {"label": case}).dataset)[0].conclusion)
    assert found.count("signal") <= 2


def test_counts_an_array_and_cycles_predict_each_other(reference_dir):
    table = public_table(reference_dir, "cohorts_tb_qpcr.csv.gz").reset_index()
    parts = {
        n: read_table(as_file(own.drop(columns="cohort"))).dataset
        for n, own in table.groupby("cohort")
    }
    spec = StudySpec(**BRIEF | {"top_k": None, "selectors": [{"method": "panel"}]})
    one, six = (
        run_study(spec, data).result.performance
        for data in (read_table(as_file(table)).dataset, combine(parts)[0])
    )
    assert (one.basis, one.value >= 0.9) == ("cohorts", True)
    assert six.value == pytest.approx(one.value, abs=1e-6)
