"""Compare the candidate forecasts with the truth, and print the tables of docs/trust.md."""

import argparse
from pathlib import Path

import numpy as np
from rich.progress import track
from scipy.special import expit, logit

from benchmarks import reference
from benchmarks.forecast.evidence import METHODS, MULTIPLES, gather
from benchmarks.forecast.populations import JUDGING, NOISE, TUNING
from benchmarks.markdown import table
from stabcore.analyses.forecast.curve import outlook
from stabcore.selectors import SELECTORS


def _logit(overlap):
    return logit(np.clip(overlap, 0.005, 0.995))


def baseline(row):
    """The halves' overlap, along a line of slope 0.9 in logit against log n."""
    return expit(_logit(row["halves"]) + 0.9 * np.log(2 * row["multiple"]))


def served(row):
    return outlook(row["halves"], row["chance"], SELECTORS[row["method"]].growth, row["multiple"])


CANDIDATES = {"Baseline": baseline, "**Stabcore**": lambda row: served(row).value}
SIZES = [f"{multiple}n".removeprefix("1") for multiple in MULTIPLES]


def mean(rows, figure, **conditions):
    return np.mean([figure(row) for row in rows if conditions.items() <= row.items()])


def errors(rows):
    yield "Selector", *CANDIDATES, "Covered", "Width"
    for name, which in [*((f"`{each}`", {"method": each}) for each in METHODS), ("All", {})]:
        misses = (
            mean(rows, lambda row, f=forecast: abs(f(row) - row["truth"]), **which)
            for forecast in CANDIDATES.values()
        )
        covered = mean(rows, lambda r: served(r).low <= r["truth"] <= served(r).high, **which)
        width = mean(rows, lambda row: served(row).high - served(row).low, **which)
        yield name, *(f"{each:.3f}" for each in misses), f"{covered:.0%}", f"{width:.2f}"


def noise(rows):
    yield "On pure noise", *SIZES
    figures = {"k/d": lambda row: row["chance"], "Truth": lambda row: row["truth"]} | CANDIDATES
    for name, figure in figures.items():
        yield name, *(f"{mean(rows, figure, multiple=m):.3f}" for m in MULTIPLES)


def evidence(populations, folder):
    listed = track(populations.items(), "Drawing pilots", transient=True)
    return [row for name, (make, sizes) in listed for row in gather(name, make, sizes, folder)]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "--folder", type=Path, default=reference.RUNS / "forecast", help="state to resume"
)
parser.add_argument("--all", action="store_true", help="add the populations it was shaped on")
arguments = parser.parse_args()
folder = arguments.folder
folder.mkdir(parents=True, exist_ok=True)
for title, populations in [("Judging", JUDGING), *[("Tuning", TUNING)] * arguments.all]:
    found = evidence(populations, folder)
    print(f"\n{title}: mean absolute error\n")
    print(table(errors(found)))
print("\n" + table(noise(evidence(NOISE, folder))))
