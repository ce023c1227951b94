import re
import subprocess
from pathlib import Path

import pytest
import yaml

from benchmarks.harness.calls import get_json
from benchmarks.harness.service import STABCORE
from tests.fixtures.problems import problem

OPENAPI = Path(__file__).parents[2] / "openapi.yaml"


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes(client, path):
    assert get_json(client, path) == {"status": "ok"}


def test_methods_lists_the_selectors(client):
    assert {"f_statistic", "svm_rfe", "mrmr"} <= {
        selector["name"] for selector in get_json(client, "/v1/methods")["selectors"]
    }


def test_the_docs_page_needs_no_other_host(client):
    page = client.http.get("/docs").text
    assert "://" not in page
    assets = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert {client.http.get(asset).status_code for asset in assets} == {200}


def test_the_routers_own_errors_are_problems_too(client):
    problem(client.http.get("/v1/nothing"), 404, "not-found")
    problem(client.http.put("/v1/methods"), 405, "method-not-allowed")


@pytest.mark.parametrize("path", ["/v1/jobs", "/v1/datasets"])
def test_a_body_that_is_not_json_is_explained(client, path):
    cut_short = client.http.post(
        path, content='{"a": ', headers={"content-type": "application/json"}
    )
    problem(cut_short, 422, "malformed-json")
    problem(client.http.post(path, data={"a": "1"}), 415, "unsupported-media-type")


def test_every_fault_of_a_request_is_listed(client):
    refusal = problem(client.http.post("/v1/jobs", json={"dataset": "x"}), 422, "unknown-field")
    assert [fault["pointer"] for fault in refusal["errors"]] == ["/dataset", "/dataset_id"]


def test_the_openapi_file_is_fresh(client):
    committed = yaml.safe_load(OPENAPI.read_bytes())
    assert committed == get_json(client, "/openapi.json"), "run `make openapi`"


def test_the_openapi_file_has_no_dangling_reference():
    text = subprocess.run([*STABCORE, "openapi"], capture_output=True, check=True).stdout.decode()
    schemas = yaml.safe_load(text)["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/([\w-]+)", text)) == set(schemas)
    # Two models of one name get their modules' names, and generators of clients fail on them.
    assert not [name for name in schemas if "__" in name]
