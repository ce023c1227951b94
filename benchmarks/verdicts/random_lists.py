"""`random_share` on `surv_nki`, beside 1,000 random lists that R scores on the same folds."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import stabcore
from benchmarks.markdown import table
from benchmarks.reference import folder

LENGTH, N_GIVEN, N_FOLDS = 20, 5, 9
COXPH = """
library(survival); set.seed(1)
d <- read.csv("data.csv"); y <- Surv(d$time, d$event); x <- as.matrix(d[, -(1:2)])
rows <- function(file) lapply(strsplit(readLines(file), " "), as.integer)
folds <- rows("folds.txt")
score <- function(genes) mean(sapply(folds, function(test) {
  z <- scale(x[-test, genes])
  fit <- coxph(y[-test] ~ ridge(z, theta = length(genes) / 2, scale = FALSE))
  risk <- scale(x[test, genes], scale = attr(z, "scaled:scale")) %*% coef(fit)
  concordancefit(y[test], risk, reverse = TRUE, std.err = FALSE)$concordance
}))
given <- rows("lists.txt"); random <- replicate(1000, score(sample(ncol(x), length(given[[1]]))))
for (genes in given) { own <- score(genes); cat(own, mean(random >= own), "\\n") }
"""


def beside_r(draws, first_seed):
    frame = pd.read_csv(folder() / "studies/surv_nki.csv.gz", index_col=0)
    genes, rng = frame.columns[2:], np.random.default_rng(first_seed)
    lists = {f"list {at}": list(rng.choice(genes, LENGTH, replace=False)) for at in range(N_GIVEN)}
    job = {"selectors": "panel", "permutations": 1, "forecast": None, "lists": lists}
    done = stabcore.evaluate(frame, time="time", event="event", **job)
    folds = [
        frame.index.astype(str).get_indexer(r.test) for r in done.archive.replicates()[:N_FOLDS]
    ]
    places = {"folds": folds, "lists": list(map(genes.get_indexer, lists.values()))}
    with tempfile.TemporaryDirectory() as place:
        frame.to_csv(Path(place, "data.csv"), index=False)
        for name, rows in places.items():
            Path(place, f"{name}.txt").write_text(
                "".join(f"{' '.join(map(str, r + 1))}\n" for r in rows)
            )
        Path(place, "score.R").write_text(COXPH)
        printed = subprocess.check_output(["Rscript", "score.R"], cwd=place, text=True)
    theirs = [[np.nan] * 2, *np.loadtxt(printed.splitlines())]
    rows = [
        [each.name, *(f"{n:.2f}" for n in (each.performance.value, own, each.random_share, share))]
        for each, (own, share) in zip(done.result.lists, theirs, strict=True)
    ]
    print(table([["List", "C-index", "In R", "`random_share`", "In R"], *rows]), end="\n\n")
