"""Jobs over HTTP, on the embedded service."""

import io
import re
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import numpy as np
import psutil
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from api.embedded import embedded_service
from benchmarks import reference
from benchmarks.service import Portal
from benchmarks.speed.contest import TEN_SELECTORS, Contest
from benchmarks.speed.rows import Row, duration

TINY = {"selectors": [{"method": "f_statistic"}, {"method": "svm"}]}


@contextmanager
def warm_service(workers):
    with embedded_service(workers=workers) as url, Portal(url) as portal:
        portal.tiny_id = portal.generate(n_features=100, n_samples=30)
        portal.seconds(portal.tiny_id, TINY)
        yield portal


def peak_of_workers():
    """The highest resident memory that any of this process's descendants has had, on Linux."""
    children = psutil.Process().children(recursive=True)
    statuses = "".join(Path(f"/proc/{child.pid}/status").read_text() for child in children)
    return 1024 * max(map(int, re.findall(r"VmHWM:\s+(\d+)", statuses)))


def overhead():
    core = Contest(reference.load("leukemia"), TEN_SELECTORS).together()
    with warm_service(1) as portal:
        dataset_id = portal.upload("leukemia")
        served = min(portal.seconds(dataset_id, TEN_SELECTORS, 0.1) for _ in range(2))
        tiny = median(portal.seconds(portal.tiny_id, TINY, 0.01) for _ in range(5))
    detail = f"{duration(served)} against {duration(core)} for the selections alone"
    work = "Ten selectors on Leukemia over HTTP, less 1 s"
    yield Row(work, (served - 1) / core, "× the core", detail, at_most=1.3)
    yield Row("A tiny job, submit to result", tiny, " s", "30 × 100, two selectors", at_most=1)


def workers():
    job, times = TEN_SELECTORS | {"resampling": {"repeats": 20}}, []
    for count in (1, 2):
        with warm_service(count) as portal:
            times.append(portal.seconds(portal.upload("lung"), job, 0.2))
    detail = f"{duration(times[1])} against {duration(times[0])}"
    yield Row("Two workers against one, Lung", times[0] / times[1], "×", detail, at_least=1.7)


def memory():
    rng = np.random.default_rng(0)
    ones, file = (
        sparse.random_array((1754, 16_969), density=0.01, rng=rng, format="csr"),
        io.BytesIO(),
    )
    dump_svmlight_file((ones > 0).astype(int), rng.random(1754) < 0.285, file, zero_based=False)
    with warm_service(2) as portal:
        upload = {"files": {"file": ("sparse.svmlight", file.getvalue())}}
        took = portal.seconds(portal.call("POST", "/datasets", **upload)["id"], {"preset": "ses"})
        work = "`ses`, 1,754 × 16,969 with 1% ones"
        yield Row(work, peak_of_workers() / 1e9, " GB a worker", duration(took), at_most=1)
    with warm_service(2) as portal:
        took = portal.seconds(portal.upload("lung"), {"preset": "stability_study"}, 0.5)
        work = "`stability_study`, Lung"
        yield Row(work, peak_of_workers() / 1e9, " GB a worker", duration(took), at_most=1.5)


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
    with warm_service(2) as portal:
        took = portal.seconds(portal.generate(n_features=850_000, n_samples=200, n_test=20), job, 1)
        peak = peak_of_workers()
    detail = f"{peak / 1e9:.2f} GB a worker; {duration(took)}"
    work = "200 × 850,000, three selectors and their ensembles"
    yield Row(work, peak / (200 * 850_000 * 8), "× the matrix", detail, at_most=3)
