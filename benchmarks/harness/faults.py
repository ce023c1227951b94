"""A deployment on real servers, and the things that can go wrong with it.

Each fault submits a job, strikes where it hurts, and mends only what an operator or a process
manager would. `Cluster.losses` then says which accepted jobs did not end as they should.
"""

import itertools
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from unittest.mock import patch

import httpx
import obstore
import psutil
import redis
from obstore.store import from_url
from sqlalchemy import func, select

from benchmarks.harness.calls import await_done, run_job
from benchmarks.harness.deployment import Deployment
from benchmarks.harness.relay import Relay
from benchmarks.harness.servers import small_disk
from benchmarks.harness.service import Service, free_port, wait_until
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from stabcore.client import ServiceError
from stabcore.store import Store
from stabcore.store.leases import CRASH_LIMIT
from stabcore.store.tables import ShardRow
from worker.broker import QUEUE, SOCKET_SECONDS

LEASE_SECONDS = 2
DAMAGED = "values.npz", "result.v1.json", "outline.v3.json"
HARMS = "cut", "flip", "lose"


class Cluster(Deployment):
    """One API, and two `stabcore worker` commands of one worker each."""

    def __init__(self, stack, folder, postgres, broker, s3):
        self.postgres, self.broker = postgres, broker
        self._stack, self._folder, self._port = stack, folder, free_port()
        self.relay = stack.enter_context(Relay(s3))
        stack.enter_context(patch.dict(os.environ, s3.environment(self.relay.port)))
        urls = {"database_url": postgres.new_url(), "blob_url": s3.new_url()}
        self.settings = urls | {"broker_url": broker.new_url(), "lease_seconds": LEASE_SECONDS}
        self.store = Store(**urls)
        stack.enter_context(closing(self.store.database))

        self.start_api()
        self.workers = [self.start_worker(), self.start_worker()]
        super().__init__(stack, self.client)
        self.deployments = [self]
        self.damages = itertools.cycle(zip(DAMAGED * 3, sorted(HARMS * 3), strict=True))

    @cached_property
    def on_small_disk(self):
        """A `stabcore serve` beside the cluster, with its tables, queue and blobs on one disk."""
        disk = self._stack.enter_context(small_disk(200))
        service = self._stack.enter_context(Service("serve", disk / "data", workers=1))
        self.deployments.append(Deployment(self._stack, service.client))
        return disk, self.deployments[-1]

    def start_api(self):
        service = Service("api", self._folder, port=self._port, **self.settings)
        self.api = self._stack.enter_context(service)
        self.client = self.api.client

    def start_worker(self):
        service = Service("worker", self._folder, workers=1, **self.settings)
        return self._stack.enter_context(service)

    def leased(self, **which):
        with self.store.database.reading() as session:
            return session.scalars(select(ShardRow).filter_by(state="leased", **which)).all()

    def crashes(self):
        with self.store.database.reading() as session:
            return session.scalar(select(func.sum(ShardRow.crashes)))

    def keep_busy(self):
        """Submit a job unless shards are waiting. Returns None, so as to chain with `or`."""
        if not self.store.leases.count_waiting(1):
            self.submit()

    def freeze_holder(self, **which):
        """Stop a worker process that holds a lease, and return it and its shard. None if none."""
        for shard in self.leased(**which):
            with suppress(psutil.NoSuchProcess):
                process = psutil.Process(int(shard.worker.rpartition(":")[2]))
                process.suspend()
                time.sleep(0.1)  # For a commit that was already on its way.
                if held := self.leased(worker=shard.worker, **which):
                    return process, held[0]
                process.resume()
        return None

    def freeze_busy_worker(self):
        """Never for a shard's last life: its job would rightly fail, which has its own test."""

        def freeze():
            holders = (self.freeze_holder(crashes=n) for n in range(CRASH_LIMIT - 1))
            return next(filter(None, holders), None)

        self.submit()
        return wait_until(lambda: freeze() or self.keep_busy())

    def await_expiry(self, shard):
        lease = {name: getattr(shard, name) for name in ("job_id", "position", "attempt")}
        wait_until(lambda: not self.leased(**lease))


@contextmanager
def running_cluster(folder, postgres, broker, s3):
    with ExitStack() as stack:
        yield Cluster(stack, folder, postgres, broker, s3)


def kill_a_worker_child(cluster):
    process, shard = cluster.freeze_busy_worker()
    process.kill()
    cluster.await_expiry(shard)


def kill_a_whole_worker(cluster):
    process, shard = cluster.freeze_busy_worker()
    (worker,) = (each for each in cluster.workers if process in each.descendants())
    worker.kill()
    cluster.workers[cluster.workers.index(worker)] = cluster.start_worker()
    cluster.await_expiry(shard)


def pause_a_worker_past_its_lease(cluster):
    process, shard = cluster.freeze_busy_worker()
    cluster.await_expiry(shard)
    # It wakes once its successor has finished, so that a late write could do harm.
    await_done(cluster.client, shard.job_id)
    process.resume()


def kill_the_api(cluster):
    """Just after one job was accepted, and in the middle of the next submission."""
    cluster.submit()
    key = next(cluster.keys)
    with ThreadPoolExecutor() as pool, suppress(httpx.TransportError):
        in_flight = pool.submit(cluster.post_job, key)
        time.sleep(0.02)
        cluster.api.kill()
        in_flight.result()
    cluster.start_api()
    cluster.submit(key)


def kill_and_empty_redis(cluster):
    cluster.broker.kill()
    cluster.submit()
    time.sleep(0.5)
    cluster.broker.start()


def freeze_redis(cluster):
    with cluster.broker.frozen():
        cluster.submit()
        time.sleep(SOCKET_SECONDS + 0.2)


def freeze_postgresql(cluster):
    """For longer than a lease, and until the API has said so."""
    cluster.submit()
    wait_until(lambda: cluster.leased() or cluster.keep_busy())
    with cluster.postgres.frozen(), ThreadPoolExecutor() as pool:
        time.sleep(0.3)
        paths = "/readyz", "/v1/jobs", "/healthz", "/metrics"
        replies = list(pool.map(cluster.client.http.get, paths))
    assert [reply.status_code for reply in replies] == [503, 503, 200, 200]
    assert "stabcore_database_up 0.0" in replies[-1].text
    wait_until(lambda: cluster.client.http.get("/readyz").is_success)


def restart_postgresql(cluster):
    cluster.submit()
    wait_until(lambda: cluster.leased() or cluster.keep_busy())
    cluster.postgres.kill()
    try:
        refusal = cluster.post_job(next(cluster.keys))
        assert (refusal.status_code, refusal.headers["retry-after"]) == (503, "2")
        assert cluster.client.http.get("/healthz").status_code == 200
        assert "stabcore_database_up 0.0" in cluster.client.http.get("/metrics").text
        time.sleep(LEASE_SECONDS + 0.2)
    finally:
        cluster.postgres.start()
    wait_until(lambda: cluster.client.http.get("/readyz").is_success)


def deliver_a_message_twice(cluster):
    cluster.submit()
    with redis.Redis.from_url(cluster.settings["broker_url"]) as queue:
        message = wait_until(lambda: queue.lindex(QUEUE, 0) or cluster.keep_busy())
        queue.lpush(QUEUE, message)


def fail_blob_writes(cluster):
    """For longer than the S3 client retries by itself."""
    before = cluster.relay.refused
    cluster.relay.failing = True
    try:
        cluster.submit()
        wait_until(lambda: cluster.relay.refused > before + 20)
    finally:
        cluster.relay.failing = False


def fill_the_disk(cluster):
    """To the last byte, under a running job. Deleting must still work."""
    disk, deployment = cluster.on_small_disk
    client, filler = deployment.client, disk / "filler"
    spare, job_id = client.upload_values(**toy_data()).id, deployment.submit()
    wait_until(lambda: client.job(job_id).status not in ("waiting", "queued"))
    try:
        # No more than is free now, or it would also take the reserve that the service gives up.
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            file.write(bytes(shutil.disk_usage(disk).free))
        assert client.http.get("/readyz").status_code == 503
        refusal = client.http.post("/v1/datasets/synthetic", json={"n_features": 200})
        assert refusal.json()["type"].endswith(":storage-full"), refusal.text
        client.delete_dataset(spare)
        time.sleep(1)
    finally:
        filler.unlink()
    assert client.http.get("/readyz").is_success


def damage_a_blob(cluster):
    """Each call takes the next kind of blob and of harm. Whatever needs the blob must name it."""
    client, blobs, (name, harm) = cluster.client, cluster.store.blobs, next(cluster.damages)
    cluster.submit()
    dataset_id = client.upload_values(**toy_data()).id
    job_id = run_job(client, dataset_id, QUICK_STUDY) if name.startswith("result") else None
    keys = blobs.keys(f"jobs/{job_id}" if job_id else f"datasets/{dataset_id}")
    (key,) = (key for key in keys if key.endswith(name))
    content = bytearray(blobs.get(key))
    content[len(content) // 2] ^= 1
    if harm == "lose":
        obstore.delete(from_url(cluster.settings["blob_url"]), key)
    else:
        blobs.put(key, bytes(content if harm == "flip" else content[: len(content) // 2]))

    try:
        if job_id:
            client.result(job_id)
        job_id = client.submit(dataset_id, **QUICK_STUDY).id
        problem = await_done(client, job_id).error
    except ServiceError as refusal:
        problem = refusal.problem
    assert problem, f"{harm} of {key} went unnoticed"
    assert problem.type.endswith(":damaged-data"), problem
    assert key in problem.detail, problem
    if job_id:
        client.delete_job(job_id)
    client.delete_dataset(dataset_id)


LETHAL = kill_a_worker_child, kill_a_whole_worker, pause_a_worker_past_its_lease
# Each of these takes five seconds or more.
SLOW = kill_a_whole_worker, kill_the_api, freeze_postgresql
FAULTS = (
    *LETHAL,
    kill_the_api,
    kill_and_empty_redis,
    freeze_redis,
    restart_postgresql,
    deliver_a_message_twice,
    fail_blob_writes,
    freeze_postgresql,
    fill_the_disk,
    damage_a_blob,
)
