"""Who may call what: with no keys at all, and with keys."""

import json
import re

import pytest

from benchmarks.harness.calls import get_items, get_json
from benchmarks.harness.service import Service, connect, run_command
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from tests.fixtures.problems import problem
from tests.fixtures.receiver import SECRET

JOB = {"dataset_id": "ds_0"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, new_backend, receiver):
    """An API with no workers. It starts without keys, and gets one for each of two owners."""
    folder = tmp_path_factory.mktemp("guarded")
    settings = new_backend() | {"webhook_hosts": receiver.address, "max_unfinished_jobs": 3}
    with (folder / "log").open("w") as log, Service("api", folder, log=log, **settings) as service:
        service.keyless_id = service.client.upload_values(**toy_data()).id
        service.keys = {name: service.command("keys", "create", name) for name in ("lab", "other")}
        yield service


@pytest.fixture
def lab(guarded):
    with connect(guarded.client.http.base_url, guarded.keys["lab"]) as client:
        yield client
        for job in get_items(client, "/v1/jobs"):
            client.http.delete(f"/v1/jobs/{job['id']}")


@pytest.fixture
def other(guarded):
    with connect(guarded.client.http.base_url, guarded.keys["other"]) as client:
        yield client


def operations(client):
    paths = get_json(client, "/openapi.json")["paths"]
    return [(method, path) for path in paths if path.startswith("/v1") for method in paths[path]]


def test_every_route_needs_a_key_once_one_exists(guarded):
    client = guarded.client
    assert len(operations(client)) > 15
    for method, path in operations(client):
        url = re.sub(r"{\w+}", guarded.keyless_id, path)
        refusal = client.http.request(method, url, content="{ not even JSON")
        problem(refusal, 401, "missing-key")
        assert refusal.headers["www-authenticate"] == "Bearer"
        guess = {"Authorization": "Bearer stab_guess"}
        problem(client.http.request(method, url, headers=guess), 401, "invalid-key")
    for path in ("/healthz", "/readyz", "/metrics", "/docs"):
        assert client.http.get(path).status_code == 200


def test_no_route_shows_or_changes_another_owners_things(lab, other, receiver):
    dataset_id = lab.upload_values(**toy_data()).id
    fields = {"webhook": receiver.webhook("/unused"), "tags": {"a": "b"}}
    job_id = lab.submit(dataset_id, selectors=[{"method": "external", "name": "x"}], **fields).id
    ids = {"dataset_id": dataset_id, "job_id": job_id, "task_id": next(lab.tasks(job_id)).id}
    ids["site"] = "Pune"
    for method, path in operations(other):
        reply = other.http.request(method, path.format(**ids))
        if "{" in path:
            # Word for word what an id that never existed gets.
            absent = other.http.request(method, path.format(**dict.fromkeys(ids, "x_0")))
            problem(reply, 404, "not-found")
            assert re.sub(f"{dataset_id}|{job_id}", "x_0", reply.text) == absent.text
        else:
            assert dataset_id not in reply.text
            assert job_id not in reply.text

    assert get_items(other, "/v1/jobs", tag="a:b") == []
    own_id = other.upload_values(**toy_data()).id
    for body in ({"dataset_id": dataset_id}, {"dataset_id": own_id, "test_dataset_id": dataset_id}):
        for url in ("/v1/jobs", "/v1/jobs?dry_run=true"):
            problem(other.http.post(url, json=body), 422, "unknown-dataset")
    assert lab.job(job_id).status == "waiting"
    assert get_json(lab, f"/v1/datasets/{dataset_id}")["id"] == dataset_id


def test_a_key_for_local_reaches_the_keyless_data_until_it_is_revoked(guarded, lab):
    key = guarded.command("keys", "create", "local")
    with connect(guarded.client.http.base_url, key) as local:
        assert [each["id"] for each in get_items(local, "/v1/datasets")] == [guarded.keyless_id]
        listed = guarded.command("keys", "list")
        assert key not in listed
        guarded.command("keys", "revoke", re.search(r"(\w+)\tlocal", listed)[1])
        problem(local.http.get("/v1/datasets"), 401, "invalid-key")
    assert lab.http.get("/v1/datasets").status_code == 200


def test_only_a_hash_is_stored_and_the_last_revoked_key_still_counts(store):
    key = store.keys.create("lab")
    store.keys.revoke(store.keys.all()[0].id)
    (row,) = store.keys.all()
    assert row.revoked_at
    assert key[:-4] not in repr(vars(row))


def test_limits_and_idempotency_keys_are_each_owners_own(lab, other):
    def submit(client, dataset_id, key):
        body = {"dataset_id": dataset_id, **QUICK_STUDY}
        return client.http.post("/v1/jobs", json=body, headers={"Idempotency-Key": key})

    dataset_id = lab.upload_values(**toy_data()).id
    ids = [submit(lab, dataset_id, key).json()["id"] for key in "abc"]
    refusal = submit(lab, dataset_id, "d")
    problem(refusal, 429, "too-many-jobs")
    assert int(refusal.headers["retry-after"]) > 0
    assert submit(lab, dataset_id, "a").json()["id"] == ids[0]
    assert submit(other, other.upload_values(**toy_data()).id, "a").json()["id"] not in ids

    lab.http.post(f"/v1/jobs/{ids[0]}/cancel")
    assert submit(lab, dataset_id, "d").status_code == 202


def test_logs_are_json_with_job_ids_and_without_data_or_secrets(guarded, lab, receiver):
    data = toy_data()
    data["samples"][0] = "patient-zero"
    study = {"webhook": receiver.webhook("/private-path"), "tags": {"who": "patient-zero"}}
    job_id = lab.submit(lab.upload_values(**data).id, **study).id
    lab.http.post("/v1/datasets", json=data | {"samples": ["patient-zero"] * 24})
    lab.http.get("/v1/jobs?tag=who:patient-zero&page_size=0")
    lab.http.get("/v1/jobs/patient-zero")
    lab.http.get("/healthz")

    text = (guarded.data_dir / "log").read_text()
    events = [json.loads(line) for line in text.splitlines()]
    assert any(event.items() >= {"job_id": job_id, "owner": "lab"}.items() for event in events)
    assert any(event.get("status") == 422 for event in events)
    for private in ("patient-zero", "private-path", SECRET, *guarded.keys.values()):
        assert private not in text


def test_another_address_needs_a_key(guarded, tmp_path):
    ended = run_command("api", "--host", "127.0.0.2", "--port", 0, data_dir=tmp_path)
    assert ended.returncode == 1
    assert "needs an API key" in ended.stderr
    with Service("api", guarded.data_dir, "--host", "127.0.0.2", **guarded.settings) as second:
        assert second.client.http.base_url.host == "127.0.0.2"
        problem(second.client.http.get("/v1/jobs"), 401, "missing-key")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example:80"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"X-Forwarded-For": "127.0.0.1"},
        {"X-Real-IP": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
        {"Via": "1.1 proxy"},
    ],
)
def test_without_keys_a_foreign_host_is_refused(client, headers):
    for path in ("/v1/datasets", "/metrics"):
        problem(client.http.get(path, headers=headers), 403, "foreign-host")


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_without_keys_another_site_cannot_write(client, headers):
    problem(client.http.post("/v1/jobs", json=JOB, headers=headers), 403, "cross-site-request")


def test_the_services_own_page_can_write(client):
    headers = {"Host": "localhost:9", "Origin": "http://localhost:9"}
    headers["Sec-Fetch-Site"] = "same-origin"
    problem(client.http.post("/v1/jobs", json=JOB, headers=headers), 422, "unknown-dataset")


@pytest.mark.parametrize("send", [bytes, lambda body: iter([body[:9], body[9:]])])
def test_a_body_is_capped_whether_or_not_it_states_its_length(client, send):
    def post(path, size):
        body = json.dumps(JOB).encode().ljust(size)
        return client.http.post(
            path, content=send(body), headers={"content-type": "application/json"}
        )

    problem(post("/v1/jobs", 1_000_000), 422, "unknown-dataset")
    problem(post("/v1/jobs", 1_000_001), 413, "body-too-large")
    problem(post("/v1/measures", 2_000_000), 422, "unknown-field")
