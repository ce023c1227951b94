"""Have a release store a job of each kind, and keep its files and its replies for the tests.

    python -m tests.upgrade.write_release NAME CHECKOUT

CHECKOUT is a folder with that release's source. PostgreSQL must be installed. Each tarball holds
the data folder, `record.json` and, for PostgreSQL, `dump.sql`. They are written once a release.
"""

import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing, contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.harness.calls import await_done, get_items, get_json, run_job
from benchmarks.harness.servers import Postgres, program
from benchmarks.harness.service import Service, connect, wait_until
from benchmarks.harness.studies import toy_data
from tests.fixtures.receiver import Receiver
from tests.upgrade.design_studies import run_an_interaction, run_design_studies, submit_again
from tests.upgrade.replies import RELEASES, changed_reruns, computed, reply
from tests.upgrade.signature_studies import run_signature_studies, write_sparse_arff

PLAIN = {
    "selectors": [{"method": "f_statistic"}, {"method": "svm_rfe"}],
    "resampling": {"scheme": "cv", "folds": 2, "repeats": 2},
    "top_k": [3, 5],
    "permutations": 3,
}
VARIANTS = [{"method": "relieff", "ensemble": {"bags": 4}}, {"method": "mrmr", "groups": {}}]
# It leaves the steps, the covariates and the forecast to the defaults, which a release may change.
WAITING = PLAIN | {"selectors": PLAIN["selectors"] + VARIANTS, "seed": 7}
TABLES = (
    "rankings",
    "replicates",
    "metrics.csv",
    "rankings.csv",
    "associations",
    "associations.csv",
)


def upload_all(client, folder):
    rng = np.random.default_rng(0)
    labels, genes = ["case", "control"] * 16, [f"gene_{at:02}" for at in range(12)]
    values = rng.normal(size=(32, 12))
    values[::2, :3] += 1.5
    values[:, 4] = values[:, 0] + rng.normal(scale=0.2, size=32)
    samples = pd.Index([f"s{at}" for at in range(32)], name="sample")
    table = pd.DataFrame(values.round(2), samples, genes).assign(group=labels)
    table.iloc[5, 7] = np.nan
    table.to_csv(folder / "cohort.csv")
    # Two samples of one class from each patient.
    patients = [f"p{at // 4}-{at % 2}" for at in range(32)]
    table.assign(patient=patients, plate=["A"] * 16 + ["B"] * 16).to_csv(folder / "design.csv")

    ones = values > 0.6
    pd.DataFrame(ones.astype(int), samples, genes).assign(group=labels).to_csv(folder / "ones.csv")
    stored = pd.DataFrame(values.round(2) * ones, samples, genes)
    write_sparse_arff(folder / "sparse.arff", stored, labels)
    return {
        "cohort": client.upload(folder / "cohort.csv").id,
        "design": client.upload(folder / "design.csv", subject="patient", batch="plate").id,
        "binary": client.upload(folder / "ones.csv").id,
        "sparse": client.upload(folder / "sparse.arff").id,
        "synthetic": client.generate(n_features=12, n_samples=30, n_true=3, n_test=20).id,
        "json": client.upload_values(**toy_data(12, 6)).id,
    }


def run_all(client, datasets, webhook):
    halves = {"scheme": "halves", "repeats": 3}
    studies = {
        "plain": ("cohort", PLAIN | {"tags": {"lims_batch": "B-17"}, "webhook": webhook}),
        "ensemble and groups": ("cohort", PLAIN | {"selectors": VARIANTS}),
        "ses": ("binary", {"preset": "ses", "resampling": {"repeats": 4}, "permutations": 3}),
        "forecast": ("cohort", PLAIN | {"forecast": {}, "resampling": halves}),
        "subjects and batches": ("design", PLAIN | {"forecast": {}}),
        "sample sizes": ("cohort", PLAIN | {"sample_sizes": [16, 32]}),
        "synthetic": ("synthetic", PLAIN),
        "sparse": ("sparse", PLAIN),
    }
    jobs = {name: run_job(client, datasets[data], study) for name, (data, study) in studies.items()}
    delivery = f"/v1/jobs/{jobs['plain']}/webhook"
    wait_until(lambda: get_json(client, delivery)["status"] == "delivered")
    return jobs


def fail_a_job(client, data_dir, dataset_id):
    """Its matrix is unreadable for as long as it runs."""
    matrix = data_dir / "blobs/datasets" / dataset_id / "values.npz"
    sound = matrix.read_bytes()
    matrix.write_bytes(b"damaged")
    job = await_done(client, client.submit(dataset_id, **PLAIN).id)
    matrix.write_bytes(sound)
    assert job.status == "failed"
    return job.id


def paths(client):
    """Every route that reads what is stored, with each selector's shortlist asked for by name."""
    yield from ("/v1/datasets", "/v1/jobs", "/v1/jobs?tag=lims_batch:B-17")
    for dataset in client.datasets():
        yield f"/v1/datasets/{dataset.id}"
    for job in client.jobs():
        url = f"/v1/jobs/{job.id}"
        yield from (url, f"{url}/result", f"{url}/webhook")
        if job.status != "succeeded":
            continue
        yield from (f"{url}/{table}" for table in TABLES)
        shortest = f"signature?k={job.spec['top_k'][0]}"
        optional = (f"{url}/{part}" for part in ("signature", shortest, "validation", "cohorts"))
        yield from (path for path in optional if client.http.get(path).is_success)
        selectors = sorted({each["selector"] for each in get_items(client, f"{url}/rankings")})
        sizes = ["", *(f"&sample_size={size}" for size in job.spec["sample_sizes"] or ())]
        for table, selector, k, size in product(
            ("features", "features.csv"), selectors, job.spec["top_k"][-1:], sizes
        ):
            yield f"{url}/{table}?selector={selector}&k={k}{size}"


@contextmanager
def running(command, data_dir, **settings):
    """Stops as an operator would stop it before an upgrade."""
    with Service(command, data_dir, workers=1, log_level="ERROR", **settings) as service:
        yield service
        service.process.terminate()
        service.process.wait()


def forget_the_host(kept):
    """Queued messages name the machine that sent them, and shards the one that ran them."""
    host = socket.gethostname()
    updates = {
        "queue": "UPDATE kombu_message SET payload = replace(payload, '@' || ?, '@host')",
        "state": "UPDATE shards SET worker = replace(worker, ? || ':', 'host:')",
    }
    for file in kept.glob("data/*.sqlite"):
        with closing(sqlite3.connect(file, isolation_level=None)) as database:
            database.execute(updates[file.stem], [host])
            database.execute("VACUUM")
    for dump in kept.glob("*.sql"):
        dump.write_text(dump.read_text().replace(f"\t{host}:", "\thost:"))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def write(tarball, folder, **settings):
    data_dir, kept = folder / "data", folder / "kept"
    with (
        Receiver() as receiver,
        running("serve", data_dir, webhook_hosts=receiver.address, **settings) as service,
    ):
        key = service.command("keys", "create", "lab")
        with connect(service.client.http.base_url, key) as client:
            datasets = upload_all(client, folder)
            jobs = run_all(client, datasets, receiver.webhook("/"))
            signatures = run_signature_studies(client, folder) | run_design_studies(client, folder)
            jobs["interaction"] = run_an_interaction(client, signatures)
            jobs["failed"] = fail_a_job(client, data_dir, datasets["json"])

    with (
        running("api", data_dir, **settings) as api,
        connect(api.client.http.base_url, key) as client,
    ):
        jobs["canceled"] = client.cancel(client.submit(datasets["cohort"], **PLAIN).id).id
        order = {"idempotency_key": "order 1"} | WAITING
        jobs["waiting"] = client.submit(datasets["design"], **order).id
        submit_again(client, signatures)
        record = {"key": key, "jobs": jobs, "order": order, "signatures": signatures}
        record["replies"] = {path: reply(client, path) for path in paths(client)}

    shutil.copytree(data_dir, kept / "data", ignore=shutil.ignore_patterns("*-reserve"))
    if url := settings.get("database_url"):
        dump = [program("pg_dump"), "--no-owner", "--no-privileges", "-f", kept / "dump.sql", url]
        subprocess.run(dump, check=True)
    forget_the_host(kept)

    with (
        running("serve", data_dir, **settings) as service,
        connect(service.client.http.base_url, key) as client,
    ):
        record["waiting"] = computed(client, jobs["waiting"])
        assert changed_reruns(client, record, folder) == []
    (kept / "record.json").write_text(json.dumps(record))
    with tarfile.open(tarball, "w:xz") as files:
        for path in sorted(kept.iterdir()):
            files.add(path, path.name, filter=anonymous)


def main(name, checkout):
    # The services are then the release's, while this process keeps the code that it has loaded.
    os.chdir(checkout)
    os.environ["PYTHONPATH"] = os.getcwd()
    with TemporaryDirectory() as folder:
        write(RELEASES / f"{name}-sqlite.tar.xz", Path(folder))
    with TemporaryDirectory() as folder, Postgres() as postgres:
        write(RELEASES / f"{name}-postgresql.tar.xz", Path(folder), database_url=postgres.new_url())


if __name__ == "__main__":
    main(*sys.argv[1:])
