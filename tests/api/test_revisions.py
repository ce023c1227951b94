"""A revision is what an upload of the same files with the changed options would be."""

import json

import numpy as np
import pytest

from benchmarks.harness.calls import get_items, get_json, run_job
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from tests.fixtures.files import holding
from tests.fixtures.problems import problem

N = 24
IDS = [f"s{at}" for at in range(N)]
ABOUT = {
    "class": ["", "", *["tumour", "normal"] * 11],
    "relapse": ["yes", "yes", "no"] * 8,
    "months": [3.5 + 7 * at % 23 for at in range(N)],
    "died": [1, 1, 0, 1] * 6,
    "stage": ["I", "II", "II", "III", "I", "III"] * 4,
    "run": ["a"] * 12 + ["b"] * 12,
}


def table(columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def measured(prefix, seed, n_rows=N):
    values = np.random.default_rng(seed).poisson(30, (12, n_rows))
    return {f"{prefix}{at}": own for at, own in enumerate(values)}


def of_cells():
    donors = np.repeat(range(N), 40)
    about = {"sample": IDS, "class": ABOUT["class"], "relapse": ABOUT["relapse"]}
    cells = {"cell": [f"c{at}" for at in range(len(donors))], "kind": ["T", "B"] * (20 * N)}
    about = {name: np.take(own, donors) for name, own in about.items()}
    return table(cells | about | measured("g", 3, len(donors)))


GENES = ("file", ("genes.csv", table({"id": IDS} | measured("g", 0))))
SHEET = ("annotations", ("samples.csv", table({"id": IDS} | ABOUT)))
LIPIDS = ("blocks", ("lipids.csv", table({"id": IDS} | measured("l", 1))))
SETS = ("sets", ("paths.gmt", "first\t\tg0\tg1\tg2\tg3\tg4\tg5\n"))
ONE_TABLE = ("file", ("all.csv", table({"id": IDS} | ABOUT | measured("g", 0))))
CELLS = ("file", ("cells.csv", of_cells()))
CLASS, SURVIVAL = {"label": "class"}, {"time": "months", "event": "died"}


def created(response):
    assert response.status_code == 201, response.text
    return response.json()


def upload(client, files, **fields):
    return created(client.http.post("/v1/datasets", files=files, data=fields))


def revise(client, dataset, **changes):
    path, headers = f"/v1/datasets/{dataset['id']}/revisions", {"Content-Type": "application/json"}
    return client.http.post(path, content=json.dumps(changes), headers=headers)


def content(dataset):
    return dataset | dict.fromkeys(["id", "created_at", "revised_from"])


@pytest.mark.parametrize(
    ("files", "before", "changes", "after"),
    [
        (
            [GENES, SHEET, SETS],
            CLASS | {"ignore": ["s5"], "name": "First"},
            {"batch": ["run"], "assay": "other"},
            CLASS | {"ignore": ["s5"], "name": "First", "batch": ["run"], "assay": "other"},
        ),
        (
            [GENES, SHEET],
            CLASS | {"ignore": ["s5"], "name": "First", "assay": "other"},
            {"ignore": [], "name": "", "assay": None},
            CLASS,
        ),
        (
            [GENES, SHEET, LIPIDS],
            CLASS,
            {"block_assays": ["lipids=other"], "ignore": ["s7"]},
            CLASS | {"block_assays": ["lipids=other"], "ignore": ["s7"]},
        ),
        ([GENES, SHEET], CLASS, SURVIVAL | {"label": None}, SURVIVAL),
        (
            [ONE_TABLE],
            SURVIVAL,
            {"response": "g3", "time": None, "event": None},
            {"response": "g3"},
        ),
        ([GENES, SHEET], CLASS | {"clinical": ["stage"]}, {"clinical": None}, CLASS),
        (
            [GENES, SHEET],
            CLASS | {"covariates": ["run"]},
            {"clinical": ["stage"]},
            CLASS | {"covariates": ["run"], "clinical": ["stage"]},
        ),
        (
            [CELLS],
            CLASS | {"cell_type": "kind"},
            {"label": "relapse"},
            {"label": "relapse", "cell_type": "kind"},
        ),
    ],
    ids=["roles", "unset", "blocks", "survival", "feature", "not clinical", "clinical", "cells"],
)
def test_a_revision_equals_an_upload_with_the_merged_options(client, files, before, changes, after):
    first = upload(client, files, **before)
    response = revise(client, first, **changes)
    revised = created(response)
    assert content(revised) == content(upload(client, files, **after)) != content(first)
    assert (revised["options"], revised["revised_from"]) == (after, first["id"])
    assert revised["files"] == [{"field": field, "name": name} for field, (name, _) in files]
    assert get_json(client, response.headers["location"]) == revised
    assert get_json(client, f"/v1/datasets/{first['id']}") == first


def test_a_new_outcome_brings_back_samples_even_once_the_first_data_set_is_gone(client):
    first = upload(client, [GENES, SHEET], **CLASS)
    second = client.revise(first["id"], ignore=["s9"])
    client.delete_dataset(first["id"])
    third = client.revise(second.id, label="relapse")
    assert (first["n_samples"], second.n_samples, third.n_samples) == (N - 2, N - 3, N - 1)
    assert client.result(run_job(client, third.id, QUICK_STUDY)).metrics


def test_json_is_revised_by_the_names_of_its_columns(client):
    data = toy_data(n_samples=N)
    about = {"stage": ABOUT["stage"], "relapse": ABOUT["relapse"]}
    first = created(client.http.post("/v1/datasets", json=data | {"covariates": about}))
    assert first["options"] == {"label": "label", "covariates": ["stage", "relapse"]}
    assert (first["revisable"], first["files"]) == (True, [])

    changes = {"covariates": about, "clinical": ["stage"], "assay": "other", "name": "Second"}
    again = created(client.http.post("/v1/datasets", json=data | changes))
    del changes["covariates"]
    assert content(created(revise(client, first, **changes))) == content(again)
    other = created(revise(client, first, label="relapse", covariates=[], ignore=["s0"]))
    assert other["classes"] == {"no": 8, "yes": 15}
    refusal = problem(revise(client, first, header_row=2), 422, "invalid-field")
    assert refusal["pointer"] == "/header_row"


@pytest.mark.parametrize(
    ("changes", "kind", "pointer"),
    [
        ({"label": "outcome"}, "no-label-column", "/label"),
        ({"ignore": ["s99"]}, "unknown-column", "/ignore"),
        ({"covariates": ["class"]}, "invalid-field", "/covariates"),
        ({"header_row": 0}, "invalid-field", "/header_row"),
        ({"block_assays": ["counts"]}, "invalid-field", "/block_assays/0"),
        ({"sheet": "\ud800"}, "invalid-field", "/sheet"),
        ({"lable": None}, "unknown-field", "/lable"),
        ({"file": "other.csv"}, "unknown-field", "/file"),
    ],
)
def test_a_bad_revision_is_refused_with_its_place(client, changes, kind, pointer):
    first = upload(client, [GENES, SHEET], **CLASS)
    before = get_items(client, "/v1/datasets")
    assert problem(revise(client, first, **changes), 422, kind)["pointer"] == pointer
    assert get_items(client, "/v1/datasets") == before


def test_a_data_set_without_files_says_why_it_cannot_be_revised(client):
    first = upload(client, [GENES, SHEET], **CLASS)
    final = created(revise(client, first, revisable=False, ignore=["s3"]))
    generated = client.generate(n_features=20, n_samples=20, n_test=20).model_dump()
    combined = client.combine([first["id"], final["id"]]).model_dump()
    assert combined["options"]["dataset_ids"] == [first["id"], final["id"]]
    for each, cause in ((final, "`revisable`"), (generated, "generated"), (combined, first["id"])):
        assert not each["revisable"]
        assert cause in problem(revise(client, each), 409, "not-revisable")["detail"]


def test_a_column_that_is_left_out_is_stored_only_while_a_revisable_data_set_is(service, client):
    sheet = table({"id": IDS, "name": [f"Zq7patient{each}" for each in IDS]} | ABOUT)
    files = [GENES, ("annotations", ("samples.csv", sheet))]
    first = upload(client, files, **CLASS, ignore=["name"])
    second = client.revise(first["id"], batch="run")
    client.revise(second.id, revisable=False)
    upload(client, files, **CLASS, revisable=False)
    for each in (first["id"], second.id):
        assert holding(service.data_dir / "blobs", "Zq7patient")
        client.delete_dataset(each)
    assert holding(service.data_dir / "blobs", "Zq7patient") == []


def test_a_changed_file_is_not_read(service, client):
    first = upload(client, [GENES, SHEET], **CLASS)
    stored = service.data_dir / "blobs" / "datasets" / first["id"] / "file-1"
    stored.write_bytes(stored.read_bytes().replace(b"tumour", b"normal", 1))
    assert "file-1" in problem(revise(client, first), 500, "damaged-data")["detail"]
