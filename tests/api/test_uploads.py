"""The upload form over HTTP. What each format means is tested in tests/readers."""

import asyncio
import http.client
import json

import numpy as np
import pytest
from fastapi import Request

from api.heavy import bodies
from api.problems import ApiError
from benchmarks.harness.calls import get_json, run_job
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from stabcore.readers import LIMITS
from tests.fixtures.problems import problem
from tests.readers.writers import Data, delimited

COUNTS = """gene s1 s2 s3 s4 s5 length
g1 1 20 3 40 5 900
g2 50 6 NA 8 7 800
g3 1 2 4 8 9 70
""".replace(" ", "\t")
SHEET = "id,arm,sex,who,run\ns5,c,f,p3,2\ns4,b,m,p2,2\ns3,a,m,p2,1\ns2,b,f,p1,2\ns1,a,f,p1,1\n"


def upload(client, file, annotations=None, **fields):
    files = {"file": ("table.txt", file)}
    if annotations is not None:
        files["annotations"] = ("sheet.csv", annotations)
    return client.http.post("/v1/datasets", files=files, data=fields)


def test_an_ambiguous_upload_offers_choices_and_the_reply_says_how_it_was_read(client):
    asked = problem(upload(client, COUNTS, SHEET), 422, "ambiguous-label")
    assert (asked["pointer"], asked["candidates"]) == ("/label", ["arm", "who", "run"])

    fields = {"subject": "who", "batch": "run", "classes": ["a", "b"], "ignore": ["g3", "length"]}
    response = upload(client, COUNTS, SHEET, label="arm", sheet="", **fields)
    reading = response.json()["reading"]
    roles = [(each["name"], each["role"]) for each in reading.pop("columns")]
    assert roles == [("arm", "label"), ("who", "subject"), ("run", "batch"), ("sex", "covariate")]
    assert reading == {
        "format": "tsv",
        "vendor": None,
        "orientation": "features_in_rows",
        "sheet": None,
        "sample_ids": {"source": "file", "name": "gene"},
        "label": {"source": "annotations", "name": "arm"},
        "response": None,
        "time": None,
        "event": None,
        "events": None,
        "subject": {"source": "annotations", "name": "who"},
        "batch": {"source": "annotations", "name": "run"},
        "cohort": None,
        "visit": None,
        "cells": None,
        "covariates": [{"source": "annotations", "name": "sex"}],
        "visits": [],
        "sets": [],
        "metadata": [],
        "ignored": ["length", "g3"],
        "ignored_samples": ["length"],
        "label_candidates": [],
        "preview": {
            "samples": ["s1", "s2", "s3", "s4"],
            "labels": ["a", "b", "a", "b"],
            "features": ["g1", "g2"],
            "feature_labels": None,
            "values": [[1, 50], [20, 6], [3, None], [40, 8]],
        },
    }
    assert get_json(client, response.headers["location"]) == response.json()


def test_the_form_on_the_docs_page_starts_blank_and_works_with_a_file_alone(client):
    schema = get_json(client, "/openapi.json")["components"]["schemas"]["FileUpload"]
    file, _, *others = schema["properties"]
    filled_in = {name: schema["properties"][name]["examples"][0] for name in others}
    assert (file, any(filled_in.values())) == ("file", False)
    table = "id,class,a\ns1,x,1\ns2,y,3\n"
    assert upload(client, table, **dict.fromkeys(others, "")).status_code == 201


def test_a_field_that_takes_one_value_may_not_be_given_two(client):
    response = upload(client, COUNTS, SHEET, label=["arm", "sex"])
    assert problem(response, 422, "invalid-field")["pointer"] == "/label"


def test_json_is_audited_too(client):
    data = toy_data(12, 4)
    data["features"][1] = "g0"
    for at, row in enumerate(data["values"]):
        row[3] = at
    reply = client.http.post("/v1/datasets", json=data).json()
    assert reply["reading"]["preview"]["features"] == ["g0", "g0__2", "g2"]
    assert [each["code"] for each in reply["warnings"]] == ["repeated_features", "running_index"]
    assert client.http.post("/v1/datasets", json=data | {"keep": ["g3"]}).json()["n_features"] == 4


def test_a_study_uses_truth_given_by_name_and_a_test_set_uploaded_apart(client):
    toy = toy_data(48)
    toy["values"] = np.array(toy["values"])
    train, test = (
        Data(toy["features"], *(toy[part][half] for part in ("samples", "labels", "values")))
        for half in (slice(24), slice(24, None))
    )
    test.features, test.values = test.features[::-1], test.values[:, ::-1]
    train_id = upload(
        client, delimited(train.by_sample()), true_features=["g0", "g1", "g2"]
    ).json()["id"]
    test_id = upload(client, delimited(test.by_feature(label=False)), test.sheet()).json()["id"]

    job_id = run_job(client, train_id, QUICK_STUDY | {"top_k": [3], "test_dataset_id": test_id})
    metrics = get_json(client, f"/v1/jobs/{job_id}/result")["metrics"]
    assert {row["value"] for row in metrics if row["metric"] == "precision_true"} == {1}
    accuracies = [row["value"] for row in metrics if "accuracy" in row["metric"]]
    # With the test set's columns out of line, it would be about a half.
    assert min(accuracies) > 0.8


@pytest.mark.parametrize(
    ("media_type", "limit"),
    [
        ("multipart/form-data; boundary=x", LIMITS.file_bytes),
        ("application/json", LIMITS.json_bytes),
    ],
)
def test_a_body_that_announces_too_much_is_refused_unread(client, media_type, limit):
    connection = http.client.HTTPConnection(client.http.base_url.host, client.http.base_url.port)
    headers = {"Content-Type": media_type, "Content-Length": str(limit + 1)}
    connection.request("POST", "/v1/datasets", headers=headers)
    response = connection.getresponse()
    assert response.status == 413
    assert f"{limit:,} bytes" in json.load(response)["detail"]
    connection.close()


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(monkeypatch):
    sent = []

    async def endless():
        sent.append(b"0" * 10)
        return {"type": "http.request", "body": sent[-1], "more_body": True}

    async def take_in():
        scope = {"type": "http", "path": "/v1/datasets", "headers": []}
        async with bodies.spooled(Request(scope, endless)):
            pass

    monkeypatch.setattr(bodies, "LIMITS", type(LIMITS)(json_bytes=25))
    with pytest.raises(ApiError, match="limit of 25 bytes"):
        asyncio.run(take_in())
    assert len(sent) == 3
