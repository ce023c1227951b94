"""Every example of a request in the OpenAPI document is one that the service accepts."""

import json
import re
from pathlib import Path

import pytest
import yaml

from benchmarks.harness.studies import QUICK_STUDY, toy_data
from tests.report.making import write_table

DOCUMENT = yaml.load((Path(__file__).parents[2] / "openapi.yaml").read_bytes(), yaml.CSafeLoader)
OPERATIONS = {
    f"{method.upper()} {path}": operation
    for path, methods in DOCUMENT["paths"].items()
    for method, operation in methods.items()
}


def query_of(operation):
    given = [each for each in operation.get("parameters", []) if each["in"] == "query"]
    return {p["name"]: p["schema"]["examples"][0] for p in given if "examples" in p["schema"]}


def body_of(operation):
    """Its media type and its schema."""
    [(media, content)] = operation["requestBody"]["content"].items()
    return media, DOCUMENT["components"]["schemas"][content["schema"]["$ref"].split("/")[-1]]


@pytest.fixture(scope="module")
def genes_id(client):
    """A data set with the features that the examples name."""
    data = toy_data(n_samples=26)
    data["features"][:2] = "TP53", "MYC"
    return client.upload_values(**data).id


@pytest.fixture(scope="module")
def studied_id(client, genes_id):
    return client.wait(client.submit(genes_id, **QUICK_STUDY | {"top_k": [10]}).id).id


@pytest.mark.parametrize("name", [n for n, each in OPERATIONS.items() if query_of(each)])
def test_the_examples_of_a_query(client, studied_id, name):
    method, path = name.format(job_id=studied_id).split()
    reply = client.http.request(method, path, params=query_of(OPERATIONS[name]))
    assert reply.is_success, reply.text


@pytest.mark.parametrize("name", [n for n, each in OPERATIONS.items() if "requestBody" in each])
def test_the_example_of_a_body(client, name, genes_id, toy_id, job_id, tmp_path):
    media, schema = body_of(OPERATIONS[name])
    ids, jobs = {"job_id": job_id, "dataset_id": genes_id}, []
    if "{task_id}" in name:
        jobs.append(client.submit(genes_id, selectors=[{"method": "external", "name": "own"}]).id)
        ids = {"job_id": jobs[0], "task_id": next(client.tasks(jobs[0])).id}
    # Where a body has no example as a whole, /docs makes up a value for each field that lacks one.
    example = schema.get("examples", [None])[0] or {
        name: field["examples"][0]
        for name, field in schema["properties"].items()
        if field.get("format") != "binary"
    }
    if media == "application/json":
        stored = iter([genes_id, toy_id])
        text = re.sub(r"ds_\w{32}", lambda _: next(stored), json.dumps(example))
        body = {"json": json.loads(text)}
    else:
        new = write_table(tmp_path / "new.csv", seed=1)
        body = {"data": example, "files": {"file": new.read_bytes()}}
    reply = client.http.request(*name.format(**ids).split(), **body)
    assert reply.is_success, reply.text
    for each in [*jobs, *([reply.json()["id"]] if reply.status_code == 202 else [])]:
        client.cancel(each)
