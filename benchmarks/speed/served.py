"""Jobs over HTTP, on the embedded service."""

import re
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from api.embedded import embedded_service
from benchmarks import reference
from benchmarks.harness.service import connect
from benchmarks.speed.contest import PLAIN, TEN_SELECTORS
from benchmarks.speed.rows import Row, duration
from benchmarks.speed.studies import microarray
from benchmarks.speed.versions import CURRENT

TINY = {"selectors": [{"method": "f_statistic"}, {"method": "svm"}]}


def seconds(client, dataset, study, poll_seconds=0.05):
    """From submitting a job to holding its result."""
    start = time.perf_counter()
    finished(client, client.submit(dataset.id, **study), poll_seconds)
    return time.perf_counter() - start


def finished(client, job, poll_seconds=0.05):
    while not client.job(job.id).done:
        time.sleep(poll_seconds)
    client.result(job.id)
    return job


def tiny_dataset(client):
    return client.generate(n_features=100, n_samples=30)


@contextmanager
def warm_service(workers):
    with embedded_service(workers=workers) as url, connect(url) as client:
        seconds(client, tiny_dataset(client), TINY)
        yield client


def peak_of_workers():
    """The highest resident memory that any of this process's descendants has had, on Linux."""
    children = psutil.Process().children(recursive=True)
    statuses = "".join(Path(f"/proc/{child.pid}/status").read_text() for child in children)
    return 1024 * max(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses)))


def overhead():
    job = TEN_SELECTORS | PLAIN
    library = CURRENT.evaluate(*microarray("leukemia"), job, 2).elapsed
    with warm_service(1) as client:
        dataset = reference.upload(client, "leukemia")
        served = min(seconds(client, dataset, job, 0.1) for _ in range(2))
        tiny = median(seconds(client, tiny_dataset(client), TINY, 0.01) for _ in range(5))
    detail = f"{duration(served)} against {duration(library)}"
    work = "Ten selectors on Leukemia over HTTP"
    yield Row(work, served / library, "× the library", detail)
    yield Row("A tiny job, submit to result", tiny, " s", "30 × 100, two selectors")


def workers():
    job, times = {}, []
    for count in (1, 2):
        with warm_service(count) as client:
            dataset = reference.upload(client, "lung")
            times.append(min(seconds(client, dataset, job, 0.1) for _ in range(2)))
    detail = f"{duration(times[1])} against {duration(times[0])}"
    yield Row("Standard study, Lung, two workers against one", times[0] / times[1], "×", detail)


def memory():
    rng = np.random.default_rng(0)
    ones = sparse.random_array((1754, 16_969), density=0.01, rng=rng, format="csr")
    with TemporaryDirectory() as folder, warm_service(2) as client:
        file = f"{folder}/sparse.svmlight"
        dump_svmlight_file((ones > 0).astype(int), rng.random(1754) < 0.285, file, zero_based=False)
        took = seconds(client, client.upload(file), {"preset": "ses"})
        work = "`ses`, 1,754 × 16,969 with 1% ones"
        yield Row(work, peak_of_workers() / 1e9, " GB a worker", duration(took))
    with warm_service(2) as client:
        took = seconds(client, reference.upload(client, "lung"), {"preset": "stability_study"}, 0.5)
        work = "`stability_study`, Lung"
        yield Row(work, peak_of_workers() / 1e9, " GB a worker", duration(took))


def methylation():
    job = {
        "selectors": [
            {"method": method, **variant}
            for method in ("f_statistic", "svm", "relieff")
            for variant in ({}, {"ensemble": {}})
        ],
        "permutations": 0,
        "test_dataset_id": None,
    }
    with warm_service(2) as client:
        took = seconds(
            client, client.generate(n_features=850_000, n_samples=200, n_test=20), job, 1
        )
        peak = peak_of_workers()
    detail = f"{peak / 1e9:.2f} GB a worker; {duration(took)}"
    work = "200 × 850,000, three selectors and their ensembles"
    yield Row(work, peak / (200 * 850_000 * 8), "× the matrix", detail)
