"""Heavy requests: where they run, how they share, and what goes wrong around them."""

import asyncio
import socket
from contextlib import AsyncExitStack, ExitStack
from unittest.mock import AsyncMock, Mock

import numpy as np
import pytest

from api.heavy import bodies, turns
from api.heavy.middleware import HeavyRequests, is_heavy
from api.problems import ApiError
from benchmarks.harness.calls import get_json, run_job
from benchmarks.harness.service import Service, wait_until
from benchmarks.harness.studies import QUICK_STUDY
from stabcore.client import Client
from tests.fixtures.problems import problem
from worker.settings import Settings

LIGHT = {"cancel_job", "delete_site", "get_result", "get_webhook", "list_methods"} | {
    f"{verb}_{noun}{'s' * (verb == 'list')}"
    for verb in ("get", "list", "delete")
    for noun in ("job", "dataset")
}


@pytest.fixture
def shared(monkeypatch):
    monkeypatch.setattr(turns, "HeavyProcess", lambda _: Mock(ready=AsyncMock()))
    return turns.Turns(Settings(heavy_processes=3))


def test_only_quick_routes_run_beside_the_polls(client):
    beside = {
        operation["operationId"]
        for path, operations in get_json(client, "/openapi.json")["paths"].items()
        for method, operation in operations.items()
        if path.startswith("/v1") and not is_heavy({"method": method.upper(), "path": path})
    }
    assert beside == LIGHT


def test_one_owner_never_takes_the_last_process(shared):
    async def take_turns():
        async with AsyncExitStack() as stack:
            held = [await stack.enter_async_context(shared.turn("busy")) for _ in range(2)]
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(stack.enter_async_context(shared.turn("busy")), 0.05)
            return [*held, await stack.enter_async_context(shared.turn("other"))]

    assert len(set(asyncio.run(take_turns()))) == 3


def test_an_owners_waiting_requests_are_bounded(shared):
    with ExitStack() as stack:
        for _ in range(turns.MOST_REQUESTS):
            stack.enter_context(shared.admitted("busy"))
        with pytest.raises(ApiError) as refusal:
            stack.enter_context(shared.admitted("busy"))
        assert refusal.value.problem.status == 429
        stack.enter_context(shared.admitted("other"))
    with shared.admitted("busy"):
        pass


def test_a_client_that_leaves_in_mid_upload_is_no_server_error(client):
    head = "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\nhalf"
    with socket.create_connection(("127.0.0.1", client.http.base_url.port)) as connection:
        connection.sendall(head.encode())
    wait_until(lambda: 'status="499"' in client.http.get("/metrics").text)


def test_a_body_that_stalls_gives_up_its_place(shared, monkeypatch):
    monkeypatch.setattr(bodies, "STALLED_SECONDS", 0.05)
    scope = {"type": "http", "method": "POST", "path": "/v1/datasets", "headers": []}
    scope["state"], sent = {"owner": "slow"}, AsyncMock()

    async def upload():
        pieces = asyncio.Queue()
        pieces.put_nowait({"type": "http.request", "body": b"half", "more_body": True})
        await HeavyRequests(None, shared, None)(scope, pieces.get, sent)

    async def uploads():
        await asyncio.gather(*(upload() for _ in range(turns.MOST_REQUESTS)))

    asyncio.run(uploads())
    starts = [call.args[0] for call in sent.call_args_list if "status" in call.args[0]]
    assert [start["status"] for start in starts] == [408] * turns.MOST_REQUESTS
    with shared.admitted("slow"):
        pass


def test_an_upload_that_a_stop_cuts_off_is_told_to_try_again(tmp_path):
    head = "POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999\r\n\r\nhalf"
    with Service("api", tmp_path) as service:
        with socket.create_connection(("127.0.0.1", service.client.http.base_url.port)) as line:
            line.sendall(head.encode())
            service.client.http.get("/readyz")  # By now the upload has begun.
            service.process.terminate()
            reply = line.makefile().read()
        assert service.process.wait() == 0
    assert reply.startswith("HTTP/1.1 503")
    assert "retry-after" in reply
    assert "urn:stabcore:problem:unavailable" in reply


def test_a_process_that_died_is_replaced(service, client, toy_id):
    for process in service.running("api.heavy"):
        process.kill()
    # A request that meets a process as it dies is told so, and may be sent again.
    with Client(str(client.http.base_url), trust_env=False) as retrying:
        assert retrying.submit(toy_id, **QUICK_STUDY).id


def test_damage_is_named_even_if_it_is_found_in_the_middle_of_a_download(service, client, toy_id):
    job_id = run_job(client, toy_id, QUICK_STUDY)
    *_, last = client.rankings(job_id, selector="f_statistic", replicate=5)
    scores = np.array(last.scores[:4])
    for blob in service.blobs():
        if job_id in blob.parts and "scratch" not in blob.parts:
            content = blob.read_bytes()
            for stored in (scores.tobytes(), scores.astype(np.float32).tobytes()):
                content = content.replace(stored, stored[::-1])
            blob.write_bytes(content[:-9] if blob.suffix == ".json" else content)
    assert next(client.rankings(job_id, selector="f_statistic", replicate=0))
    for part in ("result", "report", "rankings", "rankings.csv"):
        refusal = problem(client.http.get(f"/v1/jobs/{job_id}/{part}"), 500, "damaged-data")
        assert f"jobs/{job_id}/" in refusal["detail"]
    client.delete_job(job_id)


def test_a_variable_sets_the_number_of_processes(monkeypatch):
    monkeypatch.setenv("STABCORE_HEAVY_PROCESSES", "5")
    assert Settings().environment()["STABCORE_HEAVY_PROCESSES"] == "5"
