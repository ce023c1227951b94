"""The default answer on studies whose answer is known. `make verdicts` gives the error rates."""

import numpy as np
import pytest
from scipy.stats import binom

import stabcore
from benchmarks.verdicts.answers import answer, uploaded
from benchmarks.verdicts.known import judged
from benchmarks.verdicts.sheet_scenarios import BEFORE, SCENARIOS
from stabcore.analyses.measurement import Measurement
from stabcore.intake import read_table
from tests.making import dataset, draw, figure, public_table, study

BRIEF = {"resampling": {"repeats": 2}, "permutations": 2, "forecast": None}
NULLS = [
    name for name in BEFORE if SCENARIOS[name](np.random.default_rng(0)).conclusion == "no_signal"
]


def frame_of(name, seed=0):
    return SCENARIOS[name](np.random.default_rng(seed)).table.set_index("sample")


@pytest.mark.thorough
def test_the_null_scenarios_together_raise_false_alarms_at_about_five_percent():
    alarms = np.array([[not judged(name, seed)[0] for seed in range(5)] for name in NULLS])
    # A true rate of 5% passes each bound 999 times in 1,000, and one of 20% fails the first.
    assert alarms.sum() <= binom.ppf(0.999, alarms.size, 0.05) < 0.13 * alarms.size
    assert alarms.sum(axis=1).max() <= 3


@pytest.mark.parametrize("name", [name for name in BEFORE if name not in NULLS])
def test_a_scenario_gets_its_verdict_and_its_markers(name):
    right, false, recall, wrong_way, _ = np.array(
        [judged(name, seed) for seed in range(3)], float
    ).T
    assert right.all()
    assert not wrong_way.any()
    if not np.isnan(recall).all():
        assert recall.mean() >= 0.8
        assert false.mean() <= 0.25


@pytest.mark.parametrize("name", ["batch_only", "before_and_after"])
def test_the_library_and_any_selectors_give_the_verdict_of_the_upload(name):
    expected, _ = answer(uploaded(SCENARIOS[name](np.random.default_rng(0))))
    assert stabcore.evaluate(frame_of(name), "class", "svm", **BRIEF).result.verdict == expected


def test_without_the_adjustment_the_batch_passes_for_the_class():
    done = stabcore.evaluate(frame_of("batch_only"), "class", "f_statistic", covariates=[], **BRIEF)
    assert (done.result.verdict.conclusion, done.result.provenance.job["covariates"]) == (
        "signal",
        [],
    )


def test_selectors_are_adjusted_for_the_design_too():
    for name in ("markers_under_a_batch", "before_and_after"):
        markers = SCENARIOS[name](np.random.default_rng(0)).markers
        done = stabcore.evaluate(
            frame_of(name), "class", "f_statistic", top_k=[len(markers)], **BRIEF
        )
        assert sorted(done.result.recommendation.features) == sorted(markers)


def test_without_a_signal_there_is_no_list_and_no_signature_but_every_ranking():
    done = stabcore.evaluate(frame_of("batch_is_class"), "class", "f_statistic", **BRIEF)
    assert "'batch'" in done.result.verdict.text
    assert (done.result.recommendation.features, done.result.performance) == ([], None)
    assert len(done.archive.ranking("f_statistic", "full").features) == 300
    assert {each.place for each in done.archive.shortlist("f_statistic")} == {None}
    with pytest.raises(stabcore.InputError, match="cannot be told apart"):
        done.signature()


def test_an_interaction_is_found_and_its_pair_is_the_list():
    result = stabcore.evaluate(frame_of("interaction"), "class", "relieff", **BRIEF).result
    assert "'f0' with 'f1'" in result.verdict.text
    assert sorted(result.recommendation.features) == ["f0", "f1"]


@pytest.mark.parametrize(
    "name", ["five_against_five_counts", "one_of_four_classes", "three_platforms"]
)
@pytest.mark.parametrize("has_ids", [True, False])
def test_reordering_the_samples_and_renaming_the_classes_changes_no_figure(name, has_ids):
    table = frame_of(name)
    other = table.sample(frac=1, random_state=0).replace({"class": {"case": "z", "control": "a"}})
    job = {
        "selectors": ["svm", {"method": "relieff", "ensemble": {"bags": 3}}],
        "top_k": [3],
        **BRIEF,
    }
    first, second = (
        stabcore.evaluate(each if has_ids else each.reset_index(drop=True), "class", **job)
        for each in (table, other)
    )
    assert first.result.metrics == second.result.metrics
    verdicts = (each.result.verdict.model_dump(exclude={"text"}) for each in (first, second))
    assert next(verdicts) == next(verdicts)
    for field in ("recommendation", "performance"):
        assert getattr(first.result, field) == getattr(second.result, field)
    assert list(first.associations.q_value) == list(second.associations.q_value)


def test_rare_cases_weigh_as_much_as_the_rest():
    rng, labels = np.random.default_rng(0), np.arange(200) < 20
    data = dataset(rng.normal(size=(200, 20)) + 0.6 * labels[:, None] * (np.arange(20) < 5), labels)
    balanced, plain = (
        figure(
            study(data, selectors=[{"method": "f_statistic"}], class_weight=weights),
            "f_statistic",
            "svm_balanced_accuracy",
        ).value
        for weights in ("balanced", "none")
    )
    assert (plain, balanced > 0.6) == (0.5, True)


def test_a_close_call_gets_more_shuffles_and_no_other_does():
    job = {"selectors": [{"method": "f_statistic"}], "measures": ["dice"], "classifiers": []}
    job |= {"resampling": {}, "permutations": 20, "top_k": [12]}
    n_close = 0
    for seed in range(8):
        data = dataset(*draw(seed, d=100, signal=1.6))
        brief, full = (
            figure(study(data, **job, max_permutations=most), "f_statistic", "dice")
            for most in (0, None)
        )
        is_close = 1 / 21 < brief.p_value <= 4 / 21
        n_close += is_close
        assert (brief.above_chance is None) == is_close
        assert full.above_chance is not None
        assert (full != brief) == is_close
        # The shuffles come eight at a time, and stop once five were as good.
        counts = range(28, 101, 8) if is_close else [20]
        drawn = [n for n in counts if round(full.p_value * (n + 1), 9).is_integer()]
        assert drawn
        assert drawn[-1] in (20, 100) or full.p_value * (drawn[-1] + 1) > 5.5
    assert 0 < n_close < 8


def test_stopping_the_shuffles_early_changes_no_call(monkeypatch):
    job = {"selectors": [{"method": "f_statistic"}], "measures": ["dice"], "classifiers": []}
    job |= {"resampling": {}, "permutations": 20, "top_k": [12]}
    studies = [dataset(*draw(seed, d=100, signal=1.6)) for seed in range(16)]
    stopped = [figure(study(data, **job), "f_statistic", "dice") for data in studies]
    monkeypatch.setattr(Measurement, "could_pass", lambda self, n: True)
    whole = [figure(study(data, **job), "f_statistic", "dice") for data in studies]
    assert stopped != whole
    assert [each.above_chance for each in stopped] == [each.above_chance for each in whole]


def test_beside_the_panel_a_selector_has_its_own_stability_by_chance_and_the_panels_auc():
    job = {"selectors": [{"method": "panel"}, {"method": "svm"}], "max_permutations": 0}
    done = study(dataset(*draw(0, d=100, signal=4)), **job, permutations=20)
    panel, other = (
        {name: figure(done, each, name) for name in ("dice", "auc", "accuracy")}
        for each in ("panel", "svm")
    )
    assert other["auc"].chance == panel["auc"].chance == pytest.approx(0.5, abs=0.1)
    assert other["dice"].chance != panel["dice"].chance
    assert (other["accuracy"].chance, other["auc"].above_chance) == (None, True)


@pytest.mark.parametrize("seed", range(3))
def test_real_tumours_give_a_signal_under_any_seed(reference_dir, seed):
    files = reference_dir / "files"
    counts = read_table(files / "SRP029880.raw_counts.tsv", files / "SRP029880.colData.tsv")
    pairs = read_table(reference_dir / "studies" / "paired_lung_mirna.csv.gz")
    for reading, least in ((counts, 2000), (pairs, 150)):
        verdict, _ = answer(reading.dataset, seed=seed)
        assert (verdict.conclusion, verdict.n_discoveries > least) == ("signal", True)


@pytest.mark.parametrize(
    "name", ["surv_nki", "surv_sorlie", "cont_riboflavin", "cont_labor_proteomics"]
)
def test_real_responses_and_survival_times_give_a_signal_and_a_signature(reference_dir, name):
    outcome = {"response": "y"} if name.startswith("cont") else {"time": "time", "event": "event"}
    result = stabcore.evaluate(
        public_table(reference_dir, f"{name}.csv.gz"), **outcome, **BRIEF
    ).result
    assert result.verdict.conclusion == "signal"
    assert result.performance.metric == ("r2" if "response" in outcome else "c_index")
    assert result.performance.value > (0.3 if "response" in outcome else 0.62)
