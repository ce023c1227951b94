"""What the benchmarks need of the HTTP API."""

import time

import httpx

from benchmarks import reference


class Portal(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=f"{url}/v1", timeout=600, trust_env=False)

    def call(self, method, path, **options):
        response = self.request(method, path, **options)
        if response.is_error:
            raise SystemExit(f"{method} {path}: {response.text}")
        return response.json()

    def upload(self, name, **fields):
        with reference.path_of(name).open("rb") as file:
            return self.call("POST", "/datasets", files={"file": file}, data=fields)["id"]

    def generate(self, **spec):
        return self.call("POST", "/datasets/synthetic", json=spec)["id"]

    def submit(self, dataset_id, job):
        return self.call("POST", "/jobs", json={"dataset_id": dataset_id, **job})["id"]

    def result(self, job_id, on_progress=lambda share: None, poll_seconds=0.05):
        while not (job := self.call("GET", f"/jobs/{job_id}"))["done"]:
            on_progress(job["progress"])
            time.sleep(poll_seconds)
        return self.call("GET", f"/jobs/{job_id}/result")

    def seconds(self, dataset_id, job, poll_seconds=0.05):
        """From submitting a job to holding its result."""
        start = time.perf_counter()
        self.result(self.submit(dataset_id, job), poll_seconds=poll_seconds)
        return time.perf_counter() - start
