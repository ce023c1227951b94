"""A dry run's estimates against what a worker really uses, over jobs of many shapes. Linux only."""

import multiprocessing
import re
import sys
import time
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks.markdown import table
from stabcore.analyses.base import ShardOutput
from stabcore.base.shorthand import selector_fields
from stabcore.data.dataset import Dataset
from stabcore.engine.execution import Execution
from stabcore.engine.warmup import warm_up
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.store.blobs import Blobs


def only(*names, repeats=2, permutations=0, **job):
    selectors = list(map(selector_fields, names))
    return {
        "selectors": selectors,
        "resampling": {"repeats": repeats},
        "permutations": permutations,
    } | job


BRIEF = {"resampling": {"repeats": 2}, "permutations": 2}
# Samples, features, the kind of data, and the job.
SHAPES = [
    (40, 100, "normal", {}),
    (60, 2000, "normal", {}),
    (60, 2000, "noise", {}),
    (60, 2000, "normal", {"forecast": {}}),
    (12, 20_000, "counts", BRIEF),
    (100, 10_000, "counts", BRIEF),
    (80, 3000, "intensities", BRIEF),
    (500, 3000, "sparse counts", BRIEF),
    (400, 5000, "binary", {"preset": "ses", "resampling": {"repeats": 10}, "permutations": 2}),
    (90, 2000, "5 classes", BRIEF),
    (150, 1000, "cohorts", BRIEF),
    (120, 3000, "pairs", BRIEF),
    (80, 3000, "response", {}),
    (200, 2000, "survival", BRIEF),
    (100, 1000, "survival", {"forecast": {}}),
    (600, 200, "normal", BRIEF),
    (
        60,
        1000,
        "normal",
        {"preset": "stability_study", "resampling": {"repeats": 3}, "permutations": 0},
    ),
    (60, 200_000, "normal", only("f_statistic", repeats=1)),
    (60, 5000, "normal", only("E-svm_rfe")),
    (60, 5000, "normal", only("E-mrmr")),
    (150, 3000, "normal", only("E-relieff")),
    (60, 5000, "normal", only("E-elastic_net")),
    (150, 2000, "survival", only("E-elastic_net", "E-cox_score", repeats=1)),
    (100, 5000, "response", only("E-wilcoxon", "E-moderated_t")),
    (100, 5000, "normal", only("E-mutual_information")),
    (100, 1000, "normal", only("random_forest", repeats=1)),
    (60, 6000, "normal", only("G-f_statistic")),
    (2500, 50, "normal", only("svm", repeats=1)),
    (20_000, 100, "normal", only("svm", "f_statistic", repeats=1)),
    (5000, 2000, "normal", only("f_statistic", repeats=1, top_k=[1000], classifiers=[])),
    (
        1000,
        200,
        "normal",
        only("f_statistic", top_k=[50], resampling={"scheme": "subsample", "repeats": 60}),
    ),
    (60, 3000, "normal", only("f_statistic", measures=["kendall", "yu", "sechidis"], top_k=[20])),
    (600, 200, "30 classes", BRIEF),
    (4000, 500, "normal", BRIEF),
]


def generated(n, p, kind):
    rng, rows = np.random.default_rng(0), np.arange(n)
    labels = rows % (int(kind.split()[0]) if kind.endswith("classes") else 2)
    values = rng.standard_normal((n, p))
    values[:, :10] += (kind != "noise") * 1.5 * (labels % 2)[:, None]
    cause, about = values[:, :10].mean(axis=1), {"labels": labels}
    match kind:
        case "counts":
            values = rng.poisson(np.exp(rng.normal(4, 2, p) + values / 2))
        case "sparse counts":
            values = sparse.csr_array(rng.poisson(np.exp(rng.normal(-2, 1.5, p) + values / 2)))
        case "intensities":
            values = np.exp(rng.normal(12, 2, p) + values / 2) * (rng.random((n, p)) > 0.02)
        case "binary":
            values = sparse.csr_array(values > 1.5)
        case "cohorts":
            about["cohorts"] = rows % 3
        case "pairs":
            about["subjects"] = rows // 2
        case "response":
            about = {"responses": cause}
        case "survival":
            about = {"times": rng.exponential(np.exp(-cause)), "events": rows % 3 > 0}
    return Dataset.build(
        values,
        features=[f"f{j}" for j in range(p)],
        samples=[f"s{i}" for i in rows],
        **{field: list(map(str, column)) for field, column in about.items()},
    )


def measured(n, p, kind, job):
    """As in a worker: the data is loaded, and each shard's output goes to the blob store."""
    data = generated(n, p, kind)
    Path("/proc/self/clear_refs").write_text("5")
    began = time.process_time()
    with TemporaryDirectory() as folder, threadpool_limits(1):
        blobs = Blobs(Path(folder).as_uri())
        execution = Execution(make_plan(StudySpec(**job), data.outline), data)

        @lru_cache(512)
        def outputs(at):
            return ShardOutput(blobs.arrays(f"a/b/{at}/kept"), blobs.arrays(f"a/b/{at}/scratch"))

        for at in range(len(execution.schedule.shards)):
            output = execution.run_shard(at, outputs)
            for name in ("kept", "scratch"):
                blobs.put_arrays(f"a/b/{at}/{name}", getattr(output, name))
        execution.summarise(outputs)
        stored = sum(blobs.sizes().values())
    peak = 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    return (
        time.process_time() - began,
        execution.schedule.seconds,
        peak,
        execution.schedule.memory_bytes,
        stored,
        execution.schedule.disk_bytes,
    )


if __name__ == "__main__":
    warm_up()
    rows, ratios = [], []
    for at in map(int, sys.argv[1:]) if sys.argv[1:] else range(len(SHAPES)):
        n, p, kind, job = SHAPES[at]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            seconds, expected, peak, allowed, stored, room = pool.apply(measured, SHAPES[at])
        names = [each["method"] for each in job.get("selectors", [])] or [
            job.get("preset", "default")
        ]
        ratios.append((seconds / expected, peak / allowed, stored / room))
        figures = seconds, ratios[-1][0], peak / 1e9, ratios[-1][1], stored / 1e6, ratios[-1][2]
        rows.append(
            [at, f"{n:,} × {p:,}, {kind}", ", ".join(names), *(f"{x:.2f}" for x in figures)]
        )
    titles = (each for what in ("CPU s", "Peak GB", "Disk MB") for each in (what, "÷ estimate"))
    print(table([["", "Data", "Selectors", *titles], *rows]))
    (low, _, emptiest), (high, most, fullest) = np.min(ratios, axis=0), np.max(ratios, axis=0)
    print(f"\nCPU: {low:.2f} to {high:.2f} of the estimate. Memory: at most {most:.2f} of it.")
    print(f"Disk: {emptiest:.2f} to {fullest:.2f} of the estimate.")
