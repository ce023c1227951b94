"""Rerun both papers, print our figures beside theirs, and draw the plots of docs/papers.md."""

import argparse
from pathlib import Path

from benchmarks import markdown, reference
from benchmarks.papers import plots, tables
from benchmarks.papers.studies import run_missing

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--folder", type=Path, default=reference.RUNS / "papers", help="state to resume"
)
parser.add_argument("--workers", type=int)
options = parser.parse_args()
reference.folder()
options.folder.mkdir(parents=True, exist_ok=True)

figures = tables.Figures(run_missing(options.folder.resolve(), options.workers))
for table in tables.TABLES:
    print(f"\n{table.__doc__}\n\n{markdown.table(table(figures))}")
plots.draw(figures)
