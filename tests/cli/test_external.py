"""`stabcore run --external`, with a t test in awk."""

import json

import numpy as np
import pandas as pd
import psutil
import pytest

import stabcore
from benchmarks.harness.outside import significant
from benchmarks.harness.service import is_alive, run_command, wait_until

T_TEST = """
awk -F, '
NR == 1 { for (j = 3; j <= NF; j++) name[j] = $j; next }
{ g = $2 == "case"; n[g]++; for (j = 3; j <= NF; j++) { s[g, j] += $j; q[j] += $j * $j } }
END {
    for (j in name) {
        within = q[j] - s[0, j] ^ 2 / n[0] - s[1, j] ^ 2 / n[1]
        printf "%.12f %s\\n", (s[0, j] / n[0] - s[1, j] / n[1]) ^ 2 / within, name[j]
    }
}' "$1" | sort -rn | cut -d " " -f 2
"""
STUDY = {"resampling": {"repeats": 2}, "permutations": 3, "top_k": [2, 5], "forecast": None}


@pytest.fixture
def frame():
    values = np.random.default_rng(0).normal(size=(30, 20))
    values[:15, :4] += 2.5
    samples = pd.Index([f"S{at}" for at in range(30)], name="sample")
    frame = pd.DataFrame(values, samples, [f"g{at}" for at in range(20)])
    return frame.assign(label=["case"] * 15 + ["control"] * 15)


@pytest.fixture(params=["here", "there"])
def run(request, tmp_path, frame):
    frame.to_csv(tmp_path / "cohort.csv")
    (tmp_path / "study.json").write_text(json.dumps(STUDY))
    where = ["--url", request.getfixturevalue("url")] if request.param == "there" else []
    common = ["run", tmp_path / "cohort.csv", "--study", tmp_path / "study.json", "--json", *where]
    return lambda *options: run_command(*common, *options)


def test_a_t_test_in_another_program_gets_the_figures_of_f(run, tmp_path):
    (tmp_path / "t test.sh").write_text(T_TEST)
    ended = run("--selector", "f_statistic", "--external", f"t=sh '{tmp_path}/t test.sh'")
    assert ended.returncode == 0, ended.stderr
    rows = json.loads(ended.stdout)["metrics"]
    own, outside = (
        [row | {"selector": None} for row in rows if row["selector"] == name]
        for name in ("f_statistic", "t")
    )
    assert len(own) > 10
    assert outside == own


def test_a_command_that_fails_shows_its_own_error(run):
    ended = run("--external", "t=sh -c 'echo Error in library: >&2; echo no Boruta >&2; exit 2'")
    assert ended.returncode == 1
    assert "The command of t exited with 2.\n  Error in library:\n  no Boruta\n" in ended.stderr


def test_the_library_takes_a_function_of_the_file(frame):
    sets = {"method": "external", "name": "sets", "ranked": False}
    study = stabcore.evaluate(frame, "label", [sets], external={"sets": significant}, **STUDY)
    assert study.archive.selectors == ["sets"]
    assert set(study.archive.ranking("sets", "full").features) == {"g0", "g1", "g2", "g3"}


def test_a_silent_command_is_stopped_with_its_children_after_wait_hours(frame, tmp_path):
    (tmp_path / "slow.sh").write_text(f"sleep 600 &\necho $! >> {tmp_path}/children\nwait\n")
    selector = {"method": "external", "name": "slow", "wait_hours": 2 / 3600}
    with pytest.raises(RuntimeError, match="No answer came"):
        stabcore.evaluate(frame, "label", selector, external={"slow": f"sh {tmp_path}/slow.sh"})
    (child,) = map(int, (tmp_path / "children").read_text().split())
    wait_until(lambda: not psutil.pid_exists(child) or not is_alive(psutil.Process(child)))
