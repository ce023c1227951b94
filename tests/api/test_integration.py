"""What a LIMS relies on: idempotency, filters, dry runs, limits, many clients."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.harness.calls import (
    await_done,
    await_progress,
    get_items,
    get_json,
    outcome,
    run_job,
)
from benchmarks.harness.service import connect
from benchmarks.harness.studies import GLACIAL_STUDY, QUICK_STUDY
from tests.fixtures.problems import problem

TINY_STUDY = QUICK_STUDY | {"selectors": [{"method": "f_statistic"}], "classifiers": []}


def together(client, n_clients, act):
    """Each of the clients acts at the same moment, on a connection of its own."""
    barrier = Barrier(n_clients)

    def one(number):
        with connect(client.http.base_url) as own:
            get_json(own, "/healthz")
            barrier.wait()
            return act(own, number)

    with ThreadPoolExecutor(n_clients) as pool:
        return list(pool.map(one, range(n_clients)))


def test_20_simultaneous_submissions_with_one_key_make_one_job(client, toy_id):
    body = {"dataset_id": toy_id, **TINY_STUDY, "tags": {"race": "1"}}
    key = {"Idempotency-Key": "order 4711"}
    replies = together(client, 20, lambda own, _: own.http.post("/v1/jobs", json=body, headers=key))
    (job,) = get_items(client, "/v1/jobs", tag="race:1")
    assert {(reply.status_code, reply.json()["id"]) for reply in replies} == {(202, job["id"])}

    respelt = json.dumps(body, sort_keys=True, indent=2)
    again = client.http.post(
        "/v1/jobs", content=respelt, headers=key | {"Content-Type": "application/json"}
    )
    assert again.json()["id"] == job["id"]
    changed = client.http.post("/v1/jobs", json=body | {"seed": 1}, headers=key)
    assert job["id"] in problem(changed, 422, "idempotency-key-reused")["detail"]


def test_a_refused_submission_does_not_use_up_its_key(client, toy_id):
    key = {"Idempotency-Key": "second try"}
    body = {"dataset_id": toy_id, **TINY_STUDY}
    assert (
        client.http.post("/v1/jobs", json=body | {"top_k": [999]}, headers=key).status_code == 422
    )
    assert client.http.post("/v1/jobs", json=body, headers=key).status_code == 202


def test_200_small_jobs_from_20_clients_all_succeed(client, toy_id):
    def submit_ten(own, _):
        return [own.submit(toy_id, **TINY_STUDY | {"seed": seed}).id for seed in range(10)]

    batches = together(client, 20, submit_ten)
    assert len({job_id for batch in batches for job_id in batch}) == 200
    for same_seed in zip(*batches, strict=True):
        assert {await_done(client, job_id).status for job_id in same_seed} == {"succeeded"}
        assert len({client.http.get(f"/v1/jobs/{each}/result").content for each in same_seed}) == 1


def test_jobs_are_filtered_by_all_tags_and_any_status(client, toy_id, wide_id):
    first = run_job(client, toy_id, TINY_STUDY | {"tags": {"plate": "P:1", "by": "100%_"}})
    second = client.submit(wide_id, **GLACIAL_STUDY | {"tags": {"plate": "P:1"}}).id
    client.http.post(f"/v1/jobs/{second}/cancel")
    await_done(client, second)

    def found(**filters):
        return [job["id"] for job in get_items(client, "/v1/jobs", page_size=1, **filters)]

    assert found(tag="plate:P:1") == [second, first]
    assert found(tag=["plate:P:1", "by:100%_"]) == [first]
    assert found(tag="plate:P:1", status="canceled") == [second]
    assert found(tag="plate:P:1", status=["canceled", "succeeded"]) == [second, first]
    assert found(tag="plate:P") == found(tag="by:%") == []
    for name, value in (("tag", "plate"), ("tag", "a:\0"), ("status", "done")):
        refusal = problem(client.http.get("/v1/jobs", params={name: value}), 422, "invalid-field")
        assert refusal["parameter"] == name


def test_a_dry_run_checks_and_estimates_but_stores_nothing(client, toy_id):
    def dry_run(**changes):
        body = {"dataset_id": toy_id, **QUICK_STUDY, "tags": {"dry": "yes"}, **changes}
        return client.http.post("/v1/jobs?dry_run=true", json=body)

    small, large = dry_run(), dry_run(permutations=200)
    assert small.status_code == 200
    assert 0 < 5 * small.json()["cpu_seconds"] < large.json()["cpu_seconds"]
    assert 0 < 5 * small.json()["disk_bytes"] < large.json()["disk_bytes"]
    assert small.json()["spec"] == client.job(client.submit(toy_id, **QUICK_STUDY).id).spec
    assert dry_run(top_k=[999]).json()["pointer"] == "/top_k/0"
    problem(
        client.http.post("/v1/jobs?dryrun=true", json={"dataset_id": toy_id}), 422, "unknown-field"
    )
    assert get_items(client, "/v1/jobs", tag="dry:yes") == []


def test_a_small_job_gets_past_shards_that_hold_every_worker(client, toy_id, wide_id):
    alone = outcome(client, run_job(client, toy_id, QUICK_STUDY))
    huge = client.submit(wide_id, **GLACIAL_STUDY).id
    await_progress(client, huge)
    assert outcome(client, run_job(client, toy_id, QUICK_STUDY)) == alone
    assert client.job(huge).progress < 0.1, "a long shard has ended"
    client.http.post(f"/v1/jobs/{huge}/cancel")
    assert await_done(client, huge).status == "canceled"


def test_metrics_count_jobs_and_requests(client, toy_id):
    run_job(client, toy_id, TINY_STUDY)
    for job in get_items(client, "/v1/jobs", status=["queued", "running"]):
        await_done(client, job["id"])
    families = text_string_to_metric_families(client.http.get("/metrics").text)
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in families
        for sample in family.samples
    }
    succeeded = len(get_items(client, "/v1/jobs", status="succeeded"))
    assert values["stabcore_jobs", "succeeded"] == succeeded
    assert values["stabcore_http_request_seconds_count", "POST", "submit_job", "202"] >= succeeded
    assert values["stabcore_shards", "waiting"] == values[("stabcore_backlog_seconds",)] == 0
    assert values[("stabcore_datasets",)] == len(get_items(client, "/v1/datasets"))


@pytest.mark.parametrize("field", [{"tags": {"a": "\0"}}, {"tags": {"\ud800": "a"}}])
def test_text_that_no_database_can_hold_is_refused(client, toy_id, field):
    body = json.dumps({"dataset_id": toy_id, **field})
    reply = client.http.post("/v1/jobs", content=body, headers={"Content-Type": "application/json"})
    problem(reply, 422, "invalid-field")
