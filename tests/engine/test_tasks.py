"""Outside selectors, without a service."""

import io
import shlex
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from benchmarks.harness.outside import PROGRAMS, SETS, T_TEST, t_test
from stabcore.base.errors import InputError
from stabcore.base.outside import CommandError
from stabcore.data.dataset import Dataset
from stabcore.engine.study import run_study
from stabcore.engine.tasks import Columns, Tasks
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.report.page import render_report

N, P = 48, 30
CLASSES = np.arange(N) < N // 2
BRIEF = {"resampling": {"repeats": 2}, "permutations": 2, "top_k": [2, 10], "forecast": None}


def data(values=None, **about):
    if values is None:
        values = np.random.default_rng(0).normal(size=(N, P))
        values[CLASSES, :8] += np.linspace(3, 1, 8)
    outcome = {"labels": np.where(CLASSES, "case", "control").tolist()}
    if about.keys() & {"responses", "times"}:
        outcome = {}
    names = {"features": [f"g{j}" for j in range(P)], "samples": [f"id{i}" for i in range(N)]}
    about = {name: list(map(str, each)) for name, each in about.items()}
    return Dataset.build(values, **names | outcome | about)


def figures(result, selector):
    return {
        (row.metric, row.k, row.sample_size): (row.value, row.low, row.chance, row.p_value)
        for row in result.metrics
        if row.selector == selector and row.metric != "replication"
    }


def files(dataset, **study):
    tasks = Tasks(make_plan(StudySpec(selectors=[T_TEST], **BRIEF | study), dataset.outline))
    texts = (b"".join(tasks.csv(number, dataset, "level")) for number in range(len(tasks.all)))
    return tasks.all, [pd.read_csv(io.BytesIO(text)) for text in texts]


@pytest.mark.parametrize(
    ("about", "study"),
    [
        ({}, {"forecast": {}, "sample_sizes": [30, N], "permutations": 5, "max_permutations": 8}),
        ({"cohorts": np.arange(N) % 3}, {"resampling": {"scheme": "halves", "repeats": 2}}),
        ({}, {"resampling": {"scheme": "bootstrap", "repeats": 4, "compare": "reference"}}),
    ],
)
def test_a_t_test_gets_the_figures_of_the_f_statistic(about, study, monkeypatch):
    spec = StudySpec(selectors=[{"method": "f_statistic"}, T_TEST], **BRIEF | study)
    # The forecast extrapolates at a pace that is known only for the built-in selectors.
    monkeypatch.setattr(type(spec.selectors[1]), "growth", spec.selectors[0].growth)
    result = run_study(spec, data(**about), external=PROGRAMS).result
    own, outside = figures(result, "f_statistic"), figures(result, "t")
    assert {"spearman", "dice", "auc"} <= {metric for metric, _, _ in own}
    assert outside == own
    forecasts = [row.value for row in result.metrics if row.metric == "replication"]
    assert len(forecasts) == 12 * ("forecast" in study)
    assert forecasts[:6] == forecasts[6:]


def test_sets_of_any_size_get_stability_a_chance_level_and_performance():
    spec = StudySpec(selectors=[SETS], **BRIEF | {"permutations": 19})
    study = run_study(spec, data(), external=PROGRAMS)
    sets = [set(study.archive.ranking("sets", at).features) for at in range(6)]
    assert len(set(map(len, sets))) > 1
    pairs = [(sets[r + a], sets[r + b]) for r in (0, 3) for a, b in ((0, 1), (0, 2), (1, 2))]
    rows = figures(study.result, "sets")
    dice, _, chance, p_value = rows["dice", None, N]
    assert dice == pytest.approx(np.mean([2 * len(a & b) / (len(a) + len(b)) for a, b in pairs]))
    assert (chance, p_value) == (0, 0.05)
    auc, _, chance, p_value = rows["auc", None, N]
    assert (auc, chance, p_value) == (
        pytest.approx(1, abs=0.02),
        pytest.approx(0.5, abs=0.02),
        0.05,
    )
    assert rows["nogueira", None, N][2] == pytest.approx(0, abs=0.01)
    assert rows["spearman", None, N][0] is None
    assert study.archive.signature.features[0] in ("g0", "g1", "g2")
    page = render_report(study.result, study.archive)
    assert f"Sets of {min(map(len, sets))} to {max(map(len, sets))}" in page
    assert f"{dice:.2f} (0.00)" in page


def test_the_order_of_a_set_changes_nothing():
    spec = StudySpec(selectors=[SETS], **BRIEF)
    results = [
        run_study(
            spec, data(), external={"sets": lambda path, s=step: t_test(path)[:6][::s]}
        ).result
        for step in (1, -1)
    ]
    assert results[0] == results[1]


@pytest.mark.parametrize(
    "about",
    [
        {"cohorts": np.arange(N) % 2},
        {"responses": np.arange(N)},
        {"times": np.arange(N) + 1, "events": np.arange(N) % 4 > 0},
    ],
)
@pytest.mark.parametrize("rivals", [[], [{"method": "mrmr"}]])
def test_a_selector_that_picks_nothing_is_judged_and_not_recommended(about, rivals):
    spec = StudySpec(selectors=[SETS, *rivals], **BRIEF)
    study = run_study(spec, data(**about), external={"sets": lambda path: []})
    assert study.result.verdict.conclusion == "signal"
    assert figures(study.result, "sets")["dice", None, N][0] == 0
    assert bool(study.result.recommendation.features) == bool(rivals)
    assert bool(study.archive.signature) == bool(rivals)
    assert render_report(study.result, study.archive)


def test_neither_ids_nor_rows_tell_a_shuffled_task():
    tasks, frames = files(data())
    assert sum(task.fitting.shuffle is not None for task in tasks) == 6
    for frame in frames:
        assert list(frame["sample"]) == [f"s{at + 1}" for at in range(len(frame))]
        # The data set has all its cases first.
        assert (frame["label"] != frame["label"].shift()).sum() > len(frame) / 4
    assert {tuple(frame["label"].value_counts()) for frame in frames[1:]} == {(16, 16)}


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_a_file_has_the_values_and_outcomes_of_its_samples(layout):
    counts = np.random.default_rng(0).poisson(0.5, (N, P)) * 7.0
    counts[:, 0] = 1 + 3 * np.arange(N)
    dataset = data(layout(counts), times=counts[:, 0], events=counts[:, 0] % 2 == 0)
    _, (everyone, *_) = files(dataset, preprocessing={})
    assert list(everyone.columns[:3]) == ["sample", "time", "event"]
    everyone = everyone.sort_values("time")
    assert (everyone[dataset.outline.features].to_numpy() == counts).all()
    assert (everyone["time"] == everyone["g0"]).all()
    assert (everyone["event"] == (everyone["g0"] % 2 == 0)).all()


def test_a_name_that_looks_like_a_formula_is_text_and_is_found_either_way():
    columns = Columns(["a", "=b"])
    assert columns.of(["'=b", "a"], "x").tolist() == columns.of(["=b", "a"], "x").tolist() == [1, 0]


@pytest.mark.parametrize(
    ("command", "error", "words"),
    [
        ("import sys; sys.exit('No such package.')", CommandError, "exited with 1.\nNo such pack"),
        ("print('g1'); print('TP53')", InputError, "answer of t, 'TP53' is not a feature"),
        (None, CommandError, "The command of t cannot be run.*no-such-program"),
    ],
)
def test_a_command_that_fails_shows_its_own_error(command, error, words):
    command = shlex.join([sys.executable, "-Sc", command]) if command else "no-such-program"
    with pytest.raises(error, match=words):
        run_study(StudySpec(selectors=[T_TEST], **BRIEF), data(), external={"t": command})
