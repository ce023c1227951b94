"""Measure the tables of docs/speed.md. Run it on a quiet machine."""

import argparse

from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.speed import core, elastic_net, features, large, served, sizes, studies

USUAL = (
    *(studies.standard, elastic_net.answer, studies.ten, studies.cores, served.workers),
    *(studies.command, elastic_net.net, core.plain),
)
LARGE = (large.wide, large.tall, large.biobank, large.counts)
FURTHER = (core.groups, core.ses, core.scaling, served.overhead, served.memory, served.methylation)
FURTHER += (features.features, sizes.sizes)
PARTS = {part.__name__: part for part in (*USUAL, *LARGE, *FURTHER)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, help="measure these parts alone")
parser.add_argument("--whole", action="store_true", help="run the large studies in full")
given = parser.parse_args()

threadpool_limits(1)
print("BLAS kernels:", *{pool.get("architecture", "") for pool in threadpool_info()})
print("\n| Work | Measured | Detail |\n| --- | --- | --- |")
for part in map(PARTS.get, given.only) if given.only else (*USUAL, *LARGE):
    for row in part(brief=not given.whole) if part in LARGE else part():
        print(row, flush=True)
