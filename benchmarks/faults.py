"""Inject random faults into a deployment on real Redis, PostgreSQL and S3, and count lost jobs.

Run `python -m benchmarks.faults`. It needs what `make test-cluster` needs.
"""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.deployment import OUTSIDE, STUDIES
from benchmarks.harness.faults import FAULTS, SLOW, running_cluster
from benchmarks.harness.servers import S3, Postgres, Redis

# Faults come at random gaps up to this long, without waiting for earlier jobs to end.
GAP_SECONDS = 0.3


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    weights = [1 if fault in SLOW else 3 for fault in FAULTS]
    faults = [*FAULTS, *chance.choices(FAULTS, weights, k=options.faults - len(FAULTS))]
    chance.shuffle(faults)

    with (
        TemporaryDirectory() as folder,
        Postgres() as postgres,
        Redis() as broker,
        S3() as s3,
        running_cluster(Path(folder), postgres, broker, s3) as cluster,
    ):
        began = time.monotonic()
        for number, fault in enumerate(faults, 1):
            print(f"{number:4} {time.monotonic() - began:5.0f} s  {fault.__name__}", flush=True)
            fault(cluster)
            time.sleep(chance.uniform(0, GAP_SECONDS))
        losses, accepted, outside, listed = {}, 0, 0, 0
        for deployment in cluster.deployments:
            losses |= deployment.losses()
            accepted += len(deployment.accepted)
            outside += sum(STUDIES[at] is OUTSIDE for at in deployment.accepted.values())
            listed += len(list(deployment.client.jobs()))
        doubled = listed - accepted
        print(dict(Counter(fault.__name__ for fault in faults)))
        print(
            f"{len(faults)} faults in {time.monotonic() - began:.0f} s, {accepted} jobs "
            f"({outside} with outside selectors), "
            f"{cluster.crashes()} shards rerun after a crash, {len(losses)} jobs lost or changed, "
            f"{doubled} doubled"
        )
    for job_id, cause in losses.items():
        print(job_id, cause)
    return 1 if losses or doubled else 0


if __name__ == "__main__":
    sys.exit(main())
