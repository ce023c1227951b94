"""Prints the tables of docs/trust.md about the verdict and the associations."""

import argparse

from benchmarks.verdicts import known, random_lists, real, real_sheets, sets

PARTS = {
    "scenarios": known.scenarios,
    "hard": known.hard,
    "sheet": known.in_a_sheet,
    "misleading": known.misleading,
    "fresh": known.fresh,
    "real": real_sheets.real_sheets,
    "sets": sets.errors_and_power,
    "cost-of-sets": sets.cost,
    "random-lists": random_lists.beside_r,
    "random": real.random_labels,
    "planted": real.planted,
    "shuffled": real.shuffled_outcomes,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--part", action="append", choices=PARTS, help="by default, all of them")
parser.add_argument("--draws", type=int, default=100)
parser.add_argument("--scenario", action="append", help="only these, in place of the parts")
parser.add_argument("--seed", type=int, default=1000)
arguments = parser.parse_args()
if arguments.scenario:
    known.hard(arguments.draws, arguments.seed, arguments.scenario)
for part in arguments.part or ([] if arguments.scenario else PARTS):
    PARTS[part](arguments.draws, arguments.seed)
