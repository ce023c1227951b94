"""The sample-size paper's microarray study, from uploaded file to Table 4, over HTTP."""

import csv

import numpy as np
import pytest

from stabcore.presets import CONVENTIONAL
from tests.service.harness import Service

STUDY = {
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
def run(reference_dir, tmp_path_factory):
    with Service("serve", tmp_path_factory.mktemp("service"), workers=2) as service:

        def run(name, study):
            with (reference_dir / "data" / f"{name}.csv.gz").open("rb") as file:
                upload = service.client.post("/v1/datasets", files={"file": file})
            job = service.client.run(upload.raise_for_status().json()["id"], study)
            metrics = service.client.read(f"/v1/jobs/{job}/result")["metrics"]
            return {(row["selector"], row["metric"]): row["value"] for row in metrics}

        yield run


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
