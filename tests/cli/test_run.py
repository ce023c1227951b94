"""`stabcore run`: what it prints, and its exit codes."""

import json
import shlex
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from api.cli.predict import predict, validate
from api.cli.run import run
from benchmarks.harness.service import STABCORE, environment, free_port
from benchmarks.harness.studies import ENDLESS_STUDY
from benchmarks.verdicts.sheet_scenarios import SCENARIOS
from stabcore.client import Client
from tests.analyses.test_designs import omics
from tests.analyses.test_signature_as_a_test import patients
from tests.report.making import AWKWARD, write_table

ONE = "--selector", "f_statistic", "-k", "4"
HERE = {"where": ()}


@pytest.fixture
def invoke(url):
    before = signal.getsignal(signal.SIGTERM)

    def invoke(*options, command=run, where=("--url", url)):
        return CliRunner().invoke(command, [*where, *map(str, options)])

    yield invoke
    signal.signal(signal.SIGTERM, before)


def test_it_prints_the_answer_and_writes_the_files(invoke, table, tmp_path):
    report, shortlist = tmp_path / "report.html", tmp_path / "shortlist.csv"
    ended = invoke(table, *ONE, "--require-signal", "--report", report, "--shortlist", shortlist)
    assert ended.exit_code == 0, ended.output
    assert "There is a signal. Take these 4 features." in ended.stdout
    assert "same source" in " ".join(ended.stdout.split())
    assert all(name in ended.stdout for name in AWKWARD)
    assert "There is a signal" in report.read_text()
    assert '"f_statistic",4,24' in shortlist.read_text()


@pytest.mark.parametrize("where", [HERE, {}], ids=["here", "served"])
def test_every_field_is_an_option_and_labels_stand_beside_names(invoke, tmp_path, where):
    values = np.random.default_rng(0).normal(size=(12, 24)).round(2)
    values[0, :12] += 6
    ids = [f"{group}{at}" for group in ("wt", "ko") for at in range(12)]
    frame = pd.DataFrame(values, [f"P{at}" for at in range(12)], ids).rename_axis("protein")
    frame.insert(0, "symbol", [f"Sy{at}" for at in range(12)])
    file, report, shortlist = (tmp_path / name for name in ("x.csv", "r.html", "s.csv"))
    frame.to_csv(file)
    outputs = "--report", report, "--shortlist", shortlist
    ended = invoke(file, *ONE, "--label-pattern", "^([a-z]+)", "--missing", "x", *outputs, **where)
    assert "Sy0 (P0)" in ended.stdout, ended.output
    assert "Sy0 (P0)" in report.read_text()
    # A service may have finished before the first poll that could have shown its answer.
    assert "The list to take: Sy0, " in ended.stderr or not where
    assert pd.read_csv(shortlist).set_index("feature").label["P0"] == "Sy0"


def test_noise_exits_with_5_and_stdout_is_the_result_alone(invoke, tmp_path):
    small = write_table(tmp_path / "noise.csv", n_samples=12, effect=0)
    (study := tmp_path / "study.json").write_text('{"seed": 3, "top_k": [9]}')
    ended = invoke(
        small, *ONE, "--study", study, "--preprocess", "binarize", "--json", "--require-signal"
    )
    assert ended.exit_code == 5
    job = json.loads(ended.stdout)["provenance"]["job"]
    assert (job["seed"], job["top_k"], job["forecast"]) == (3, [4], None)
    assert job["preprocessing"]["binarize"]


def test_noise_gets_no_shortlist(invoke, tmp_path):
    noise, shortlist = write_table(tmp_path / "noise.csv", effect=0), tmp_path / "shortlist.csv"
    ended = invoke(noise, *ONE, "--shortlist", shortlist, **HERE)
    assert "No shortlist was written" in ended.stderr
    assert not shortlist.exists()


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--label", "tissue"], 3, "See --label."),
        (["--selector", "magic"], 3, "f_statistic"),
        (["-k", "99"], 3, "only 20 features"),
        (["--report", "no/such/folder.html"], 2, "not a folder"),
        (["--study", __file__], 2, "not JSON"),
    ],
)
@pytest.mark.parametrize("where", [{}, HERE], ids=["service", "here"])
def test_a_refusal_names_its_cause(invoke, table, options, code, message, where):
    ended = invoke(table, *options, **where)
    assert (ended.exit_code, ended.stdout) == (code, "")
    assert message in ended.stderr


def test_an_absent_service_exits_with_4(invoke, table, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: None)
    ended = invoke(table, "--url", f"http://127.0.0.1:{free_port()}")
    assert ended.exit_code == 4
    assert "does not answer" in ended.stderr


def test_a_job_that_someone_cancels_exits_with_1(invoke, table, monkeypatch):
    wait = Client.wait
    monkeypatch.setattr(Client, "wait", lambda self, job, *_, **__: wait(self, self.cancel(job).id))
    ended = invoke(table, "--selector", "E-svm_rfe")
    assert ended.exit_code == 1
    assert "canceled" in ended.stderr


def test_sigterm_cancels_the_job(invoke, client, table, tmp_path, monkeypatch):
    (study := tmp_path / "study.json").write_text(json.dumps(ENDLESS_STUDY))
    with monkeypatch.context() as patch:
        patch.setattr(Client, "job", lambda *_: signal.raise_signal(signal.SIGTERM))
        assert invoke(table, "--study", study).exit_code == 130
    assert client.wait(next(client.jobs()).id).status == "canceled"


def test_without_a_url_it_writes_the_files_that_a_service_gives(invoke, table, tmp_path):
    written = []
    for where in ({}, HERE):
        paths = {name: tmp_path / name for name in ("shortlist", "associations", "signature")}
        options = [part for name, path in paths.items() for part in (f"--{name}", path)]
        ended = invoke(table, *ONE, *options, "--json", **where)
        assert ended.exit_code == 0, ended.output
        written.append([json.loads(ended.stdout), *(path.read_bytes() for path in paths.values())])
    assert written[0] == written[1]


def test_without_a_url_no_part_of_the_service_is_loaded(table):
    code = (
        "import sys; from api.cli.run import run;"
        f"run({[str(table), *ONE]}, standalone_mode=False);"
        "print({'celery', 'fastapi', 'sqlalchemy', 'httpx', 'worker'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")


def test_predict_gives_one_table_from_a_file_and_from_a_job(invoke, client, table, tmp_path):
    signature, new = tmp_path / "s.json", write_table(tmp_path / "new.csv", n_samples=12)
    assert invoke(table, *ONE, "--signature", signature).exit_code == 0
    here = invoke(signature, new, command=predict, **HERE)
    assert here.stdout == invoke(next(client.jobs()).id, new, command=predict).stdout
    assert here.stdout.startswith("sample,score,predicted,outlier,n_missing,probability_")
    assert len(here.stdout.splitlines()) == 13
    assert invoke(table, new, command=predict, **HERE).exit_code == 2


@pytest.mark.parametrize("where", [HERE, {}], ids=["here", "served"])
def test_a_signature_with_a_threshold_is_tested_and_validated(invoke, client, tmp_path, where):
    study, new, signature = (tmp_path / name for name in ("study.csv", "new.csv", "s.json"))
    patients(80, 0, effect=1.5).to_csv(study, index_label="sample")
    patients(100, 1, effect=1.5).to_csv(new, index_label="sample")
    options = "--positive", "case", "--specificity", 0.9, "--clinical", "age", "--test", new
    ended = invoke(study, *ONE, *options, "--signature", signature, "--json", **where)
    claimed = json.loads(ended.stdout)["performance"]
    assert claimed["basis"] == "test_set"
    named = signature if where else next(client.jobs()).id
    found = json.loads(invoke(named, new, "--json", command=validate, **where).stdout)
    assert found["performance"]["value"] == pytest.approx(claimed["value"], abs=0.04)
    assert found["decision"]["specificity"]["value"] > 0.8
    printed = invoke(named, new, command=validate, **where).stdout
    assert all(words in printed for words in ("Sensitivity", "Net benefit", "The clinical model"))


@pytest.mark.parametrize("where", [HERE, {}], ids=["here", "served"])
def test_blocks_go_from_their_files_to_predictions(invoke, client, tmp_path, where):
    def files(prefix, n, seed, block="--block", sheet="--annotations"):
        frames, y = omics(n, seed)
        y.to_csv(paths := tmp_path / f"{prefix}sheet.csv", index_label="sample")
        for name in ("rna", "protein"):
            frames[name].to_csv(tmp_path / f"{prefix}{name}.csv")
        return tmp_path / f"{prefix}rna.csv", block, tmp_path / f"{prefix}protein.csv", sheet, paths

    signature, tested = (
        tmp_path / "s.json",
        files("t_", 40, 2, "--test-block", "--test-annotations"),
    )
    sides = "--compare", "control", "--compare", "case", "--signature", signature
    ended = invoke(*files("", 60, 0), *ONE, *sides, "--test", *tested, **where)
    printed = " ".join(ended.output.split())
    assert "Block protein (other): 12 features in 53 samples" in printed, ended.output
    assert "What each block finds" in printed
    assert "sets 'control' against 'case'" in printed
    named = signature if where else next(client.jobs()).id
    found = invoke(named, *files("new_", 100, 1), "--json", command=validate, **where)
    assert json.loads(found.stdout)["performance"]["value"] > 0.9, found.output


def test_a_first_run_says_that_it_compiles_and_gives_the_bytes_of_a_later_one(table, tmp_path):
    (study := tmp_path / "study.json").write_text('{"classifiers": [], "forecast": null}')
    options = *ONE, "--selector", "wilcoxon", "--study", study, "--json", "--workers", "2"
    first, later = (
        subprocess.run(
            [*STABCORE, "run", table, *options],
            env=environment() | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")},
            capture_output=True,
            text=True,
            check=True,
        )
        for _ in range(2)
    )
    assert [each.stderr.count("Compiling") for each in (first, later)] == [1, 0]
    assert first.stdout == later.stdout


@pytest.mark.parametrize("name", ["mediator", "nanostring_background"])
def test_depends_exits_with_5_and_prints_the_two_command_lines(invoke, tmp_path, name):
    SCENARIOS[name](np.random.default_rng(0)).table.to_csv(tmp_path / "a b.csv", index=False)
    ended = invoke(tmp_path / "a b.csv", *ONE, "--require-signal")
    assert ended.exit_code == 5, ended.output
    assert "The answer depends on" in ended.stdout
    follows, first = (shlex.split(n) for n in ended.stdout.splitlines() if "stabcore run" in n)
    assert invoke(*follows[2:], **HERE).exit_code == 0
    assert "No signal was found" in invoke(*first[2:], **HERE).stdout


def test_it_takes_sets_and_lists_and_writes_their_files(invoke, table, tmp_path):
    sets = {
        "signal": AWKWARD,
        **{f"idle {at}": [f"g{at + j}" for j in range(4)] for at in (4, 8, 12)},
    }
    (tmp_path / "s.gmt").write_text("\n".join("\t".join([n, "", *own]) for n, own in sets.items()))
    (tmp_path / "list.txt").write_text("\n".join(AWKWARD[:2]))
    given = "--sets", tmp_path / "s.gmt", "--list", f"mine={tmp_path}/list.txt", "--list", "b=g5,g6"
    written = "--set-tests", tmp_path / "sets.csv", "--signature", tmp_path / "s.json"
    ended = invoke(table, *ONE, *given, *written, "--signature-of", "mine", **HERE)
    assert ended.exit_code == 0, ended.output
    assert all(title in ended.stdout for title in ("Your lists", "The best sets"))
    assert pd.read_csv(tmp_path / "sets.csv").set[0] == "signal"
    assert json.loads((tmp_path / "s.json").read_text())["features"] == AWKWARD[:2]
