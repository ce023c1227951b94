"""What one owner's heavy use does to another's polls, and how soon a cancel takes hold.

Run `python -m benchmarks.isolation`, on Linux. One service with two workers is polled 100 times a
second: while idle, and while another owner does each heavy thing. The idle spells lie between the
busy ones, so that both meet the same noise.
"""

import http.client
import json
import multiprocessing
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sqlalchemy import select

from benchmarks.harness.calls import await_done, run_job
from benchmarks.harness.service import Service, connect, wait_until
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from stabcore.store.tables import ShardRow
from worker.settings import Settings

POLL_SECONDS = 0.01
IDLE_SECONDS = 2
BUSY_SECONDS = 6
MOST_TIMES_IDLE, MOST_TIMES_GOOD, MOST_CANCEL_SECONDS = 5, 2, 2
QUOTA_GB = 0.5
JSON = {"Content-Type": "application/json"}
LONG_SUMMARY = {
    "selectors": [{"method": "f_statistic"}],
    "resampling": {"scheme": "subsample", "repeats": 300},
    "top_k": [50],
    "permutations": 0,
}
LONG_LISTS = {"selectors": [{"method": "f_statistic"}], "top_k": [1000]}
EVERY_STAGE = {
    "selectors": [{"method": "svm_rfe"}, {"method": "relieff"}],
    "resampling": {"scheme": "cv", "folds": 3, "repeats": 2},
    "top_k": [10, 50],
    "forecast": {},
}


def poll(port, key, job_id, line):
    """In a process of its own. Each message that it gets is answered with the times since."""
    connection, seconds = http.client.HTTPConnection("127.0.0.1", port), []
    while True:
        if line.poll(POLL_SECONDS):
            line.recv()
            line.send(seconds)
            seconds = []
        began = time.perf_counter()
        connection.request("GET", f"/v1/jobs/{job_id}", headers={"Authorization": f"Bearer {key}"})
        reply = connection.getresponse()
        assert json.load(reply)["id"] == job_id
        seconds.append(time.perf_counter() - began)


def kilobytes(process, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


def bodies():
    """By name: the route, a good body, and one of as many cells that are all wrong."""
    data = toy_data(200, 15_000)
    data["values"] = np.round(data["values"], 3).tolist()
    quoted = data | {"values": [list(map(str, row)) for row in data["values"]]}
    rng = np.random.default_rng(0)
    sets = [rng.choice(900_000, 11_000, replace=False).tolist() for _ in range(1000)]
    lists = {"n_features": 900_000, "measures": ["nogueira"], "sets": sets}
    floats = lists | {"sets": [list(map(float, each)) for each in sets]}
    pairs = {"upload": ("/v1/datasets", data, quoted), "measures": ("/v1/measures", lists, floats)}
    return {
        name: (path, *(json.dumps(each, separators=(",", ":")).encode() for each in both))
        for name, (path, *both) in pairs.items()
    }


class Bench:
    def __init__(self, stack):
        folder = Path(stack.enter_context(TemporaryDirectory()))
        settings = {"workers": 2, "log_level": "ERROR", "max_storage_gb": QUOTA_GB}
        self.service = stack.enter_context(Service("serve", folder, **settings))
        self.store = Settings(data_dir=folder, database_url=None, blob_url=None).open_store()
        stack.enter_context(closing(self.store.database))
        url = self.service.client.http.base_url
        keys = [self.store.keys.create(owner) for owner in ("heavy", "polling")]
        time.sleep(1)
        self.heavy, polling = (stack.enter_context(connect(url, key)) for key in keys)
        job_id = run_job(polling, polling.upload_values(**toy_data()).id, QUICK_STUDY)

        self._line, its_end = multiprocessing.Pipe()
        poller = multiprocessing.Process(target=poll, args=(url.port, keys[1], job_id, its_end))
        poller.start()
        its_end.close()
        stack.callback(poller.kill)
        self.idle, self.busy, self.refusals, self.cancels = [], {}, {}, {}

    def _polls(self):
        self._line.send(None)
        return self._line.recv()

    @contextmanager
    def watched(self, name):
        self._polls()
        time.sleep(IDLE_SECONDS)
        self.idle += self._polls()
        yield
        self.busy[name] = self._polls()

    def cost(self, path, body, status):
        """The least time of a request, sent for a while, and the most memory that it added."""
        seconds, added = [], []
        while sum(seconds) < BUSY_SECONDS:
            heavy = self.service.running("api.heavy")
            for process in heavy:
                Path(f"/proc/{process.pid}/clear_refs").write_text("5")  # Resets the peak.
            before = sum(kilobytes(process, "VmRSS") for process in heavy)
            began = time.perf_counter()
            reply = self.heavy.http.post(path, content=body, headers=JSON)
            seconds.append(time.perf_counter() - began)
            assert reply.status_code // 100 == status // 100, reply.text
            added.append(sum(kilobytes(process, "VmHWM") for process in heavy) - before)
            if reply.status_code == 201:
                self.heavy.delete_dataset(reply.json()["id"])
        return np.array([min(seconds), max(added)])

    def send_bodies(self):
        for name, (path, good, bad) in bodies().items():
            with self.watched(f"{name}, {len(good) / 1e6:.0f} MB, good"):
                accepted = self.cost(path, good, 200)
            with self.watched(f"{name}, {len(bad) / 1e6:.0f} MB, bad"):
                self.refusals[name] = self.cost(path, bad, 422) / accepted

    def flood_with_dry_runs(self):
        body = {"dataset_id": self.heavy.generate(n_samples=200, n_features=20_000).id}

        def dry_run(_):
            self.heavy.http.post("/v1/jobs?dry_run=true", json=body).raise_for_status()

        with self.watched("48 dry runs at once"), ThreadPoolExecutor(48) as pool:
            ends = time.monotonic() + BUSY_SECONDS
            while time.monotonic() < ends:
                list(pool.map(dry_run, range(48)))

    def shards(self, job_id):
        with self.store.database.reading() as session:
            return session.scalars(select(ShardRow).filter_by(job_id=job_id)).all()

    def await_stage(self, job_id, stage):
        """Until a worker is in that stage, or past it. The summary is stage None."""
        last = self.store.jobs.get(job_id).n_shards
        there = ShardRow.position == last if stage is None else ShardRow.stage == stage
        query = select(ShardRow.position).filter_by(job_id=job_id).where(there)

        def has_begun():
            with self.store.database.reading() as session:
                return session.execute(query.where(ShardRow.attempt > 0).limit(1)).first()

        wait_until(has_begun)

    def cancel(self, name, job_id):
        began = time.perf_counter()
        self.heavy.cancel(job_id)
        if await_done(self.heavy, job_id).status == "canceled":
            self.cancels[name] = time.perf_counter() - began
        else:
            print(f"{name}: the job had ended before its cancel")
        self.heavy.delete_job(job_id)

    def run_jobs(self):
        tall = self.heavy.generate(n_samples=1000, n_features=200).id
        with self.watched("300 repeats on 1,000 × 200"):
            job_id = self.heavy.submit(tall, **LONG_SUMMARY).id
            self.await_stage(job_id, None)
            self.cancel("the summary of 300 repeats", job_id)
        large = self.heavy.generate(n_samples=5000, n_features=2000).id
        with self.watched("k = 1,000 on 5,000 × 2,000"):
            job_id = self.heavy.submit(large, **LONG_LISTS).id
            time.sleep(BUSY_SECONDS)
            self.cancel("k = 1,000 on 5,000 × 2,000", job_id)

    def cancel_in_each_stage(self):
        dataset_id = self.heavy.generate(n_samples=60, n_features=2000).id
        first = self.heavy.submit(dataset_id, **EVERY_STAGE).id
        stages = sorted({shard.stage for shard in self.shards(first)})
        self.heavy.delete_job(first)
        for stage in stages:
            job_id = self.heavy.submit(dataset_id, **EVERY_STAGE).id
            self.await_stage(job_id, stage)
            self.cancel(f"stage {stage}", job_id)

    def fill_the_quota(self):
        body = {"n_samples": 200, "n_features": 10_000}
        with self.watched("uploads until the quota is reached"):
            while (reply := self.heavy.http.post("/v1/datasets/synthetic", json=body)).is_success:
                pass
        assert reply.json()["type"].endswith(":quota-exceeded"), reply.text


def main() -> int:
    with ExitStack() as stack:
        bench = Bench(stack)
        bench.send_bodies()
        bench.flood_with_dry_runs()
        bench.run_jobs()
        bench.cancel_in_each_stage()
        bench.fill_the_quota()

    idle = np.percentile(bench.idle, 99)
    print(f"Idle: p99 of {len(bench.idle)} polls is {1000 * idle:.1f} ms")
    slowdowns = {name: np.percentile(each, 99) / idle for name, each in bench.busy.items()}
    for name, ratio in slowdowns.items():
        print(f"{name:36} p99 of {len(bench.busy[name]):4} polls is {ratio:.1f} times that")
    for name, (seconds, memory) in bench.refusals.items():
        print(f"{name}: a bad body takes {seconds:.2f} of the time, {memory:.2f} of the memory")
    for name, seconds in bench.cancels.items():
        print(f"Cancel in {name}: {seconds:.2f} s")
    return int(
        max(slowdowns.values()) > MOST_TIMES_IDLE
        or np.max(list(bench.refusals.values())) > MOST_TIMES_GOOD
        or max(bench.cancels.values()) > MOST_CANCEL_SECONDS
    )


if __name__ == "__main__":
    sys.exit(main())
