"""The service behind a real nginx, as part of another site."""

import re
from pathlib import Path

import httpx
import pytest

from benchmarks.harness.calls import await_done, get_json
from benchmarks.harness.servers import Nginx
from benchmarks.harness.service import Service, connect, run_command
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from tests.fixtures.problems import problem

DOCS = Path(__file__).parents[2] / "docs" / "deploying.md"
ORIGIN = "https://portal.example.org"


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    """nginx has the docs' own recipe."""
    folder = tmp_path_factory.mktemp("portal")
    key = run_command("keys", "create", "lab", data_dir=folder).stdout.strip()
    recipe = re.search(r"```nginx\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    with Service("serve", folder, workers=1, root_path="/stabcore", cors_origins=ORIGIN) as service:
        address = f"127.0.0.1:{service.client.http.base_url.port}"
        with (
            Nginx(recipe.replace("127.0.0.1:8000", address)) as nginx,
            connect(f"{nginx.url}/stabcore", key) as client,
        ):
            client.site, client.key, client.service = nginx.url, key, service
            yield client


def test_a_job_runs_and_every_location_keeps_the_prefix(portal):
    uploaded = portal.http.post("/v1/datasets", json=toy_data(60, 2000))
    job = portal.http.post("/v1/jobs", json={"dataset_id": uploaded.json()["id"], **QUICK_STUDY})
    for reply in (uploaded, job):
        assert reply.headers["location"].startswith("/stabcore/v1/")
        assert get_json(portal, portal.site + reply.headers["location"])["id"] == reply.json()["id"]
    assert await_done(portal, job.json()["id"]).status == "succeeded"
    assert portal.result(job.json()["id"]).metrics
    assert portal.http.get("/v1/jobs/", follow_redirects=True).url.path == "/stabcore/v1/jobs"


def test_the_key_is_needed_with_the_prefix_and_without(portal):
    for path in ("/stabcore/v1/jobs", "/v1/jobs"):
        problem(portal.service.client.http.get(path), 401, "missing-key")
    assert portal.http.get("/metrics").status_code == 403
    assert portal.service.client.http.get("/metrics").status_code == 200


def test_the_console_and_the_docs_load_all_that_they_need(portal, browser):
    page, replies = browser.new_page(), {}
    page.on("response", lambda reply: replies.update({httpx.URL(reply.url).path: reply.status}))
    page.add_init_script(f"sessionStorage.setItem('stabcore-key', '{portal.key}')")
    for path, last in (("/stabcore", "/v1/jobs"), ("/stabcore/docs", "/openapi.json")):
        with page.expect_response(lambda reply, last=last: last in reply.url):
            page.goto(portal.site + path, wait_until="networkidle")
    assert replies.pop("/stabcore") == 301
    assert replies.keys() >= {"/stabcore/v1/jobs", "/stabcore/openapi.json"}
    assert set(replies.values()) == {200}
    assert get_json(portal, "/openapi.json")["servers"] == [{"url": "/stabcore"}]


@pytest.mark.parametrize("origin", [ORIGIN, "https://elsewhere.example"])
def test_only_a_listed_origin_may_call(portal, origin):
    asking = {"Origin": origin, "Access-Control-Request-Method": "POST"}
    asking["Access-Control-Request-Headers"] = "authorization, content-type, idempotency-key"
    preflight = portal.service.client.http.options("/v1/jobs", headers=asking)
    assert preflight.is_success == (origin == ORIGIN)
    refusal = portal.http.post("/v1/jobs", json={}, headers={"Origin": origin})
    allowed = refusal.headers.get("access-control-allow-origin")
    assert allowed == (ORIGIN if origin == ORIGIN else None)


@pytest.mark.parametrize("setting", [{"root_path": "/stabcore"}, {"cors_origins": ORIGIN}])
def test_neither_setting_works_without_a_key(tmp_path, setting):
    ended = run_command("api", "--port", 0, data_dir=tmp_path, **setting)
    assert (ended.returncode, "needs an API key" in ended.stderr) == (1, True)


def test_without_keys_a_bare_proxy_is_refused(url):
    with Nginx(f"location / {{ proxy_pass {url}; }}") as nginx, connect(nginx.url) as proxied:
        problem(proxied.http.get("/v1/datasets"), 403, "foreign-host")
