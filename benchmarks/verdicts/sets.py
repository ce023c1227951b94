"""Sets on real samples with random labels: false alarms and power, beside limma's tests in R."""

import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import stabcore
from benchmarks.markdown import table
from benchmarks.reference import folder
from benchmarks.verdicts.answers import associations_run
from stabcore.analyses.associations.analysis import tests_of_sets
from stabcore.data.dataset import Dataset
from stabcore.intake import read_table

COLLECTIONS, N_SAMPLES, SHIFT = ("reactome", "wikipathways", "btm"), 30, 0.6
METHODS = ("Stabcore", "`fry`", "`camera`", "`camera`, correlations estimated", "Preranked")
# It prints, for each draw, each method's smallest q-value, or that of the planted set.
LIMMA = """
suppressMessages(library(limma))
x <- as.matrix(read.csv("values.csv", header = FALSE)); spread <- apply(x, 1, sd)
sets <- lapply(strsplit(readLines("sets.txt"), " "), as.integer); names(sets) <- seq_along(sets)
draws <- as.matrix(read.csv("draws.csv", header = FALSE))
for (at in seq_len(nrow(draws))) {
  planted <- draws[at, 1]; y <- x[, draws[at, -1]]; case <- seq_len(ncol(y)) %% 2 == 0
  if (planted) { own <- sets[[planted]]; y[own, case] <- y[own, case] + SHIFT * spread[own] }
  design <- cbind(1, case); t <- eBayes(lmFit(y, design))$t[, 2]
  found <- list(
    fry(y, sets, design, sort = "none"), cameraPR(t, sets, sort = FALSE),
    camera(y, sets, design, inter.gene.cor = NA, sort = FALSE),
    cameraPR(t, sets, inter.gene.cor = 0, sort = FALSE))
  cat(sapply(found, function(each) if (planted) each$FDR[planted] else min(each$FDR)), "\\n")
}
"""


def ours(data, planted, rows):
    values, is_case = data.values[rows], np.arange(len(rows)) % 2 == 1
    if planted:
        own = list(data.outline.sets.by_name().values())[planted - 1]
        values[np.ix_(is_case, own)] += SHIFT * data.values[:, own].std(axis=0, ddof=1)
    about = {"samples": list(map(str, rows)), "labels": list(map(str, is_case))}
    drawn = Dataset.build(values, features=data.outline.features, assay="other", **about)
    drawn = Dataset(drawn.outline.model_copy(update={"sets": data.outline.sets}), drawn.values)
    q_values = tests_of_sets(associations_run(drawn, preprocessing={}))["q_value"]
    return q_values[planted - 1] if planted else np.nanmin(q_values)


def theirs(data, draws):
    with tempfile.TemporaryDirectory() as place:
        np.savetxt(Path(place, "values.csv"), data.values.T, delimiter=",")
        np.savetxt(Path(place, "draws.csv"), [[p, *(rows + 1)] for p, rows in draws], "%d", ",")
        lines = (" ".join(map(str, own + 1)) for own in data.outline.sets.by_name().values())
        Path(place, "sets.txt").write_text("\n".join(lines) + "\n")
        Path(place, "tests.R").write_text(LIMMA.replace("SHIFT", str(SHIFT)))
        printed = subprocess.check_output(["Rscript", "tests.R"], cwd=place, text=True)
    return np.loadtxt(printed.splitlines())


def errors_and_power(draws, first_seed):
    rows = []
    for name in COLLECTIONS:
        files = folder() / "studies/sets_p53.csv.gz", folder() / f"sets/{name}.gmt"
        data, rng = read_table(files[0], sets=files[1]).dataset, np.random.default_rng(first_seed)
        sizes = np.array(data.outline.sets.sizes)
        planted = rng.choice(1 + np.flatnonzero((sizes >= 10) & (sizes <= 100)), draws)
        drawn = [
            (each, rng.choice(len(data.values), N_SAMPLES, replace=False))
            for each in (*[0] * 2 * draws, *planted)
        ]
        passes = np.c_[[ours(data, *each) for each in drawn], theirs(data, drawn)] <= 0.05
        rates = zip(passes[: 2 * draws].mean(axis=0), passes[2 * draws :].mean(axis=0), strict=True)
        rows.append([name, *(f"{false:.1%}; {found:.0%}" for false, found in rates)])
    print(table([["Collection", *METHODS], *rows]), end="\n\n", flush=True)


def cost(draws, first_seed):
    """Of 6,000 sets of 10 to 200 of 20,000 genes, in a default study of 60 samples."""
    rng, is_case = np.random.default_rng(first_seed), np.arange(60) % 2
    frame = pd.DataFrame(rng.normal(size=(60, 20_000))).add_prefix("g")
    frame.iloc[:, :100] += is_case[:, None]
    sizes = np.geomspace(10, 200, 6000).astype(int)
    sets = {f"set {at}": [f"g{j}" for j in rng.choice(20_000, n)] for at, n in enumerate(sizes)}
    seconds = []
    for given in ({"a": ["g1", "g2", "g3"]}, (), sets):  # The first compiles the kernels.
        start = time.process_time()
        stabcore.evaluate(frame, is_case, sets=given)
        seconds.append(time.process_time() - start)
    print(f"6,000 sets add {seconds[2] / seconds[1] - 1:.0%} to a default study.\n", flush=True)
