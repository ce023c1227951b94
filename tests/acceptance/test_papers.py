"""The two papers' studies on their public data, from uploaded file to figures, over HTTP."""

import csv

import numpy as np
import pytest

from benchmarks.harness.calls import get_items, get_json, run_job
from benchmarks.harness.service import Service
from benchmarks.papers.studies import BINARY
from stabcore.planning.presets import CONVENTIONAL, FOR_BINARY
from tests.measures.test_measures import ON_RANKS

STUDY = {
    "preset": "stability_study",
    "selectors": [
        {"method": method, **variant}
        for variant in ({}, {"ensemble": {}})
        for method in CONVENTIONAL
    ],
    "top_k": [50],
    "measures": ["dice", "matched_correlation", "spearman"],
    "classifiers": ["svm"],
    "permutations": 0,
}


@pytest.fixture(scope="module")
def client(reference_dir, tmp_path_factory):
    with Service("serve", tmp_path_factory.mktemp("service"), workers=2) as service:
        yield service.client


@pytest.fixture
def run(reference_dir, client):
    """Gives a study's figures; `run.url` is then its job."""

    def run(name, study):
        with next((reference_dir / "data").glob(f"{name}*.gz")).open("rb") as file:
            fields = BINARY[name][1] if name in BINARY else {}
            upload = client.http.post("/v1/datasets", files={"file": file}, data=fields)
        run.url = f"/v1/jobs/{run_job(client, upload.raise_for_status().json()['id'], study)}"
        metrics = get_json(client, f"{run.url}/result")["metrics"]
        return {(row["selector"], row["metric"]): row["value"] for row in metrics}

    return run


@pytest.mark.thorough
def test_table_4_is_reproduced(reference_dir, run):
    ours = {name: run(name, STUDY) for name in ("colon", "leukemia", "prostate", "lung")}
    with (reference_dir / "papers" / "table4.csv").open() as file:
        distances = [
            abs(ours[row["dataset"]][row["selector"], metric] - float(row[metric]))
            for row in csv.DictReader(file)
            if row["selector"].removeprefix("E-") in CONVENTIONAL
            for metric in (*STUDY["measures"], "svm_accuracy")
            if row[metric]
        ]
    assert len(distances) == 152
    assert sum(distance <= 0.05 for distance in distances) >= 142
    assert np.mean(distances) <= 0.02


@pytest.mark.parametrize("name", ["lymphoma", "srbct"])
def test_sets_of_several_classes_run(run, name):
    figures = run(name, STUDY | {"resampling": {"repeats": 2}})
    accuracies = [value for (_, metric), value in figures.items() if metric == "svm_accuracy"]
    assert len(accuracies) == 11
    assert min(accuracies) > 0.85


def test_ses_on_lucas0_ranks_all_its_features_and_gives_the_manuals_figures(client, run):
    figures = run("lucas0", {"preset": "ses", "permutations": 0})
    assert len(get_items(client, f"{run.url}/rankings", replicate="full")[0]["features"]) == 11
    kendalls = [figures[selector, "kendall"] for selector in FOR_BINARY]
    assert kendalls == pytest.approx([0.72, 0.92, 0.93], abs=0.005)


@pytest.mark.parametrize("name", ["hiva", "lucas0", "relathe", "basehock", "pcmac", "mnist5k"])
def test_ses_equals_scipy_on_the_served_rankings(client, run, name):
    figures = run(name, {"preset": "ses", "resampling": {"repeats": 3}, "permutations": 0})
    for selector in FOR_BINARY:
        *halves, full = (
            np.array(ranking["scores"])[np.argsort(ranking["features"])]
            for ranking in get_items(client, f"{run.url}/rankings", selector=selector)
        )
        for measure in ("kendall", "spearman", "hamming", "cosine"):
            expected = np.mean([ON_RANKS[measure](half, full) for half in halves])
            assert figures[selector, measure] == pytest.approx(expected, abs=1e-12)
