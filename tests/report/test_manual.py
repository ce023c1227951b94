"""The manual's examples run as they are written, against this test's own service."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.harness.service import PATIENCE_SECONDS, STABCORE, environment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ADDRESS = "http://127.0.0.1:8000"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)


def pages_with(language, pattern=""):
    found = {
        page.name: [block for block in blocks(page, language) if re.search(pattern, block)]
        for page in PAGES
    }
    return [pytest.param(name, code, id=name) for name, code in found.items() if code]


@pytest.fixture
def runnable(url, client, job_id, tmp_path, monkeypatch):
    """Sets up a reader's folder, and points a page's examples at the service."""
    shutil.copytree(ROOT / "docs/examples", tmp_path / "docs/examples")
    example = pd.read_csv(ROOT / "docs/examples/cohort.csv", index_col=0)
    example.pop("class").rename("group").to_csv(tmp_path / "samples.csv")
    example.T.to_csv(tmp_path / "counts.tsv", sep="\t")
    monkeypatch.chdir(tmp_path)

    def another_dataset(match):
        return client.generate(n_features=100, n_samples=40, seed=match.start()).id

    def runnable(examples):
        code = re.sub(r"(http://)?localhost:8000", ADDRESS, "\n".join(examples))
        assert set(re.findall(r"\w+://[\w.:-]+", code)) <= {ADDRESS}
        code = re.sub("ds_…", another_dataset, code)
        return code.replace(ADDRESS, url).replace("job_…", job_id)

    yield runnable
    for job in client.jobs(status=["queued", "running"]):
        client.cancel(job.id)


def execute(*command):
    settings = environment() | {"PYTHONPATH": str(ROOT), "NO_PROXY": "127.0.0.1"}
    ended = subprocess.run(
        command, env=settings, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert ended.returncode == 0, ended.stderr
    return ended.stdout


@pytest.mark.parametrize(("page", "examples"), pages_with("sh", r"\bcurl |stabcore (run|predict)"))
def test_shell_examples(page, examples, runnable, url, program):
    for needed in ("curl", "jq"):
        program(needed)
    # The README's command runs its study itself. The others save those seconds.
    service = "" if page == "README.md" else f"--url {url}"
    prelude = f"""
        set -euo pipefail
        curl() {{ command curl --fail --connect-to ::{url.removeprefix("http://")} "$@"; }}
        stabcore() {{ {shlex.join(STABCORE)} "$@" $([ "$1" != run ] || echo {service}); }}
    """
    assert execute("bash", "-c", prelude + runnable(examples))
    assert_outputs_exist(examples)


# The other two pages show parts of programs, which test_signature and test_vendors run.
@pytest.mark.parametrize(
    ("page", "examples"),
    [each for each in pages_with("python") if each.id not in ("signatures.md", "data.md")],
)
def test_python_examples(page, examples, runnable, capsys, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    exec(compile(runnable(examples), page, "exec"), {"__name__": "manual"})
    assert capsys.readouterr().out
    assert_outputs_exist(examples)


def test_the_r_client(runnable, r_with):
    rscript = r_with("httr2", "jsonlite")
    Path("example.R").write_text(runnable(blocks(ROOT / "docs/integrating.md", "r")[:1]))
    assert "g1_0" in execute(rscript, "example.R")


@pytest.mark.thorough
def test_the_selector_in_r(runnable, r_with):
    """With 7 tasks, as each starts R anew."""
    r_with("glmnet")
    page = ROOT / "docs/integrating.md"
    assert blocks(page, "r")[1] == Path("docs/examples/lasso.R").read_text()
    (command,) = blocks(page, "bash")
    brief = {"resampling": {"repeats": 1}, "permutations": 1, "forecast": None}
    Path("brief.json").write_text(json.dumps(brief))
    arguments = shlex.split(command.replace("\\\n", ""))[1:]
    result = json.loads(execute(*STABCORE, *arguments, "--study", "brief.json", "--json"))
    aucs = [
        row for row in result["metrics"] if (row["selector"], row["metric"]) == ("lasso", "auc")
    ]
    assert aucs[-1]["value"] > max(0.8, aucs[-1]["chance"])
    assert "lasso ran outside Stabcore" in Path("report.html").read_text()


def assert_outputs_exist(examples):
    for name in re.findall(r"report\.html|shortlist\.csv|result\.json", "".join(examples)):
        assert Path(name).stat().st_size > 500
