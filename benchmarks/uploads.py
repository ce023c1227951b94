"""Time and memory of uploads, over HTTP to a real server. Needs Linux and curl.

python -m benchmarks.uploads            speed, scaling, memory and gzip bombs
python -m benchmarks.uploads --large    the largest tables that labs bring, once each
"""

import argparse
import gzip
import json
import re
import resource
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from benchmarks.harness.calls import get_json
from benchmarks.harness.service import Service
from stabcore.readers import LIMITS

MB = 1_000_000
REPEATS = 5
DISTINCT_ROWS = 50


def write_table(path: Path, n_samples: int, n_features: int, style: str, across: bool) -> None:
    """`across` is a row a sample. Rows are turns of a few random ones, to be quick to write."""
    rng = np.random.default_rng(0)
    samples = [f"s{at}" for at in range(n_samples)]
    labels = [("case", "control")[at % 2] for at in range(n_samples)]
    features = [f"f{at}" for at in range(n_features)]
    width = n_features if across else n_samples
    size = min(DISTINCT_ROWS, max(1, 2_000_000 // width)), width
    values = rng.negative_binomial(1, 0.005, size) if style == "%d" else rng.random(size)
    cells = [[style % value for value in row] for row in values.tolist()]
    with path.open("w") as file:
        if across:
            print("sample,class", *features, sep=",", file=file)
            names = [f"{sample},{label}" for sample, label in zip(samples, labels, strict=True)]
        else:
            print("probe", *samples, sep=",", file=file)
            print("class", *labels, sep=",", file=file)
            names = features
        for at, name in enumerate(names):
            row, turn = cells[at % len(cells)], at % width
            print(name, ",".join(row[turn:] + row[:turn]), sep=",", file=file)


def upload(service: Service, path: Path) -> dict[str, Any]:
    url = str(service.client.http.base_url.join("/v1/datasets"))
    command = ["curl", "-sS", "--noproxy", "*", "-F", f"file=@{path}", url]
    reply: dict[str, Any] = json.loads(subprocess.check_output(command))
    return reply


@contextmanager
def server() -> Iterator[Service]:
    """A new one for each measure of memory, with its imports done."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Service("api", Path(folder), log=subprocess.DEVNULL) as service,
    ):
        write_table(small := Path(folder) / "small.csv", 10, 10, "%.17g", across=True)
        assert upload(service, small)["n_samples"] == 10
        yield service


def processes(service: Service) -> list[psutil.Process]:
    """The server, and the processes in which it parses uploads."""
    return [psutil.Process(service.process.pid), *service.running("api.heavy")]


def peak_bytes(service: Service) -> int:
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in processes(service))
    return sum(1024 * int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses)


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def cpu_seconds(service: Service) -> float:
    return sum(sum(each.cpu_times()[:2]) for each in processes(service))


def report_memory(service: Service, idle: int, cells: int) -> None:
    peak, bound = peak_bytes(service), 3 * 8 * cells + 300 * MB
    print(
        f"  server's peak {peak / MB:,.0f} MB: {verdict(peak < bound)}; above idle "
        f"{(peak - idle) / MB:,.0f} MB: {verdict(peak - idle < bound)} (under {bound / MB:,.0f} MB)"
    )


def time_against_loadtxt(path: Path, n_features: int, style: str, across: bool) -> float:
    write_table(path, 200, n_features, style, across)
    skipped = {"skiprows": 1, "usecols": range(2, n_features + 2)}
    skipped = skipped if across else {"skiprows": 2, "usecols": range(1, 201)}
    ours, numpys, our_cpu, numpys_cpu = [], [], [], []
    with server() as service:
        idle = peak_bytes(service)

        def send() -> None:
            assert upload(service, path)["n_features"] == n_features

        for _ in range(REPEATS if n_features <= 20_000 else 2):
            start = time.process_time()
            numpys.append(seconds(lambda: np.loadtxt(path, delimiter=",", **skipped)))
            numpys_cpu.append(time.process_time() - start)
            start = cpu_seconds(service)
            ours.append(seconds(send))
            our_cpu.append(cpu_seconds(service) - start)
        ratio = min(ours) / min(numpys)
        print(
            f"200 × {n_features:,}, {style}, {'samples' if across else 'features'} in rows: "
            f"{min(ours):.2f} s, {ratio:.2f} × loadtxt (at most 2): {verdict(ratio <= 2)}; "
            f"CPU {min(our_cpu):.2f} s, {min(our_cpu) / min(numpys_cpu):.2f} × loadtxt"
        )
        report_memory(service, idle, 200 * n_features)
    return min(ours)


def speed(path: Path) -> None:
    time_against_loadtxt(path, 20_000, "%.17g", across=True)
    for across in (True, False):
        small, large = (time_against_loadtxt(path, n, "%.6f", across) for n in (20_000, 200_000))
        growth = large / small
        print(f"Ten times the cells: {growth:.1f} × the time (at most 12): {verdict(growth <= 12)}")


def bombs(path: Path) -> None:
    """The cap is on the memory that the process may write to."""
    row = b"0," * 999 + b"0\n"
    fillers = {
        "bytes": ((b"0" * 9999 + b"\n") * 100, LIMITS.file_bytes // MB + 1),
        "cells": (row * 500, LIMITS.cells // 490_000),
        "line": (b"0," * (MB // 2), 1000),
        "rows": (b"\n" * MB, 1000),
    }
    for name, (filler, copies) in fillers.items():
        path.write_bytes(gzip.compress(filler) * copies)
        with server() as service:
            for each in processes(service):
                each.rlimit(resource.RLIMIT_DATA, (1000 * MB,) * 2)
            start = time.perf_counter()
            reply = upload(service, path)
            took = time.perf_counter() - start
            print(
                f"Gzip of {path.stat().st_size / MB:.1f} MB past the limit on {name}, 1 GB cap: "
                f"{reply['status']} in {took:.1f} s, peak {peak_bytes(service) / MB:.0f} MB: "
                f"{verdict(reply['type'].endswith('too-large'))}\n  {reply['detail']}"
            )


def largest(path: Path, n_samples: int, n_features: int, style: str, across: bool) -> None:
    write_table(path, n_samples, n_features, style, across)
    with server() as service:
        idle, done, waits = peak_bytes(service), threading.Event(), []

        def poll() -> None:
            while not done.wait(0.05):
                waits.append(seconds(lambda: get_json(service.client, "/healthz")))

        (poller := threading.Thread(target=poll)).start()
        start = time.perf_counter()
        reply = upload(service, path)
        took = time.perf_counter() - start
        done.set()
        poller.join()
        assert (reply.get("n_samples"), reply.get("n_features")) == (n_samples, n_features), reply
        print(
            f"{n_samples:,} × {n_features:,}, {'samples' if across else 'features'} in rows, "
            f"{path.stat().st_size / MB:,.0f} MB: {took:.1f} s; /healthz meanwhile: median "
            f"{1000 * np.median(waits):.0f} ms, longest {1000 * max(waits):.0f} ms"
        )
        report_memory(service, idle, n_samples * n_features)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        if parser.parse_args().large:
            largest(path, 1100, 60_000, "%d", across=False)
            for across in (False, True):
                largest(path, 200, 850_000, "%.6f", across)
        else:
            speed(path)
            bombs(path)


if __name__ == "__main__":
    main()
