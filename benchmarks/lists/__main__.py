"""Set the default list beside its peers, and print the tables of docs/trust.md."""

import argparse
import warnings
from itertools import groupby

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.lists import blocks, generated
from benchmarks.lists.judging import PANEL, REFERENCE, SHORTEST, peers, stabcore
from benchmarks.lists.peers import PEERS
from benchmarks.lists.populations import JUDGING, TUNING, trials
from benchmarks.markdown import table

METHODS = [PANEL, SHORTEST, REFERENCE, *PEERS]


def dice(first, second):
    return 2 * len(set(first) & set(second)) / max(1, len(first) + len(second))


def by_setting(found, figure):
    """Each population and size counts the same. Without a signal there is no list to compare."""
    offered = {trial: each for trial, each in found.items() if each[PANEL]["true"] is not None}
    settings = groupby(offered, lambda trial: (trial.name, trial.size))
    return {key: np.mean([figure(offered[trial]) for trial in own]) for key, own in settings}


def pairs(found):
    """The two pilots of each draw."""
    pilots = [each for trial, each in found.items() if trial.size]
    return list(zip(pilots[::2], pilots[1::2], strict=True))


def against_peers(found):
    yield "Method", "Performance on new samples", "Overlap", "Features"
    for name in METHODS:
        true = np.mean(list(by_setting(found, lambda each, name=name: each[name]["true"]).values()))
        if next(iter(found.values()))[name]["list"] is None:
            yield name, f"{true:.3f}", "", "all"
            continue
        overlap = np.mean([dice(a[name]["list"], b[name]["list"]) for a, b in pairs(found)])
        length = np.mean([len(each[name]["list"]) for each in found.values()])
        yield name, f"{true:.3f}", f"{overlap:.2f}", f"{length:.0f}"
    as_long = [[each["by t"][: len(each[PANEL]["list"])] for each in pair] for pair in pairs(found)]
    yield "By t, at Stabcore's length", "", f"{np.mean([dice(*each) for each in as_long]):.2f}", ""


def by_population(found):
    yield "Population", "Pilot", *METHODS, "Claimed"
    columns = [by_setting(found, lambda each, name=name: each[name]["true"]) for name in METHODS]
    columns.append(by_setting(found, lambda each: each[PANEL]["claimed"]))
    for name, size in columns[0]:
        yield name, size or "", *(f"{column[name, size]:.3f}" for column in columns)


def claims(found):
    own = [each[PANEL] for each in found.values() if each[PANEL]["true"] is not None]
    pilots = [each for each in own if each in (p[PANEL] for pair in pairs(found) for p in pair)]
    # Where the classes do not overlap, any slope fits them worse than a steeper one.
    slopes = [each["slope"] for each in pilots if each["true"] < 0.999]
    again = {True: [], False: []}
    for pair in pairs(found):
        for first, second in (pair, pair[::-1]):
            for feature in first[PANEL]["list"] if "core" in first[PANEL] else ():
                again[feature in first[PANEL]["core"]].append(feature in second[PANEL]["list"])
    return (
        f"{len(own)} of {len(found)} training sets had a signal. In the pilots, claimed less true "
        f"is {np.mean([each['claimed'] - each['true'] for each in pilots]):+.3f}, the interval "
        f"covers {np.mean([each['covered'] for each in pilots]):.0%}, and the calibration slope is "
        f"{np.mean(slopes):.2f} on average (median {np.median(slopes):.2f}). The other pilot's "
        f"list has {np.mean(again[True]):.0%} of the core and {np.mean(again[False]):.0%} of the "
        "rest."
    )


def real(names, arguments):
    chosen = [each for name in names for each in trials(name, arguments.pairs, arguments.repeats)]
    found = {trial: stabcore(trial) | peers(trial) for trial in chosen}
    return [table(against_peers(found)), table(by_population(found)), claims(found)]


PARTS = {
    "tuning": lambda arguments: real(TUNING, arguments),
    "judging": lambda arguments: real(JUDGING, arguments),
    "blocks": lambda arguments: blocks.tables(arguments.repeats),
    "generated": lambda arguments: generated.tables(arguments.draws),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="by default, all")
    parser.add_argument("--pairs", type=int, default=3, help="of pilots, at each size")
    parser.add_argument("--repeats", type=int, default=2, help="of the outer folds")
    parser.add_argument("--draws", type=int, default=20, help="of each generated study")
    arguments = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in arguments.part or PARTS:
            print(f"## {part.capitalize()}", *PARTS[part](arguments), "", sep="\n\n", flush=True)
