"""How often two swapped labels are the only suspects, and how often a clean study has any."""

import click
import numpy as np

import stabcore
from benchmarks.markdown import table

N_SAMPLES, N_FEATURES, N_MARKERS = 60, 500, 10


def suspects(seed, shift, swapped):
    codes = np.arange(N_SAMPLES) % 2
    values = np.random.default_rng(seed).normal(size=(N_SAMPLES, N_FEATURES))
    values[:, :N_MARKERS] += shift * codes[:, None]
    codes[swapped] = 1 - codes[swapped]
    done = stabcore.evaluate(values, codes, "panel", permutations=1, forecast=None)
    return [done.archive.outline.samples.index(each.sample) for each in done.result.suspects]


@click.command(help=__doc__)
@click.option("--draws", default=100)
def main(draws):
    rows = [("Shift of each marker", "Clean, and no suspect", "Just the two swapped", "Any other")]
    for shift in (1, 2, 3):
        clean = [suspects(seed, shift, []) for seed in range(draws)]
        swapped = [set(suspects(seed, shift, [7, 20])) for seed in range(draws)]
        shares = (
            [not each for each in clean],
            [each == {7, 20} for each in swapped],
            [bool(each - {7, 20}) for each in swapped],
        )
        rows.append((f"{shift} SD", *(f"{np.mean(each):.0%}" for each in shares)))
    print(table(rows))


if __name__ == "__main__":
    main()
