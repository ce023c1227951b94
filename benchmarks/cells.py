"""Prints the figures of docs/meaning.md about single cells. The comparison needs R and edgeR."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse, stats

from benchmarks.markdown import table
from benchmarks.reference import folder
from benchmarks.verdicts.answers import answer, discoveries
from stabcore.intake import read_table
from stabcore.intake.frames import take_data

EDGER = """
suppressMessages(library(edgeR))
sums <- read.csv("sums.csv", check.names = FALSE)
for (own in split(sums, sums$cell_type)) {
  design <- model.matrix(~ donor + class, own); y <- DGEList(t(own[, -(1:3)]))
  y <- calcNormFactors(y[filterByExpr(y, group = own$class), , keep.lib.sizes = FALSE])
  found <- topTags(glmQLFTest(glmQLFit(estimateDisp(y, design), design)), Inf)$table
  cat(sprintf("%s:%s,%g,%g\\n", own$cell_type[1], rownames(found), found$logFC, found$PValue),
      sep = "")
}
"""


def beside_edger(_):
    path = folder() / "studies/cells_kang.csv.gz"
    data = read_table(path, cell_type="cell_type").dataset
    sums = pd.read_csv(path).groupby(["cell_type", "donor", "class"]).sum(numeric_only=True)
    with tempfile.TemporaryDirectory() as place:
        sums.loc[[each.name for each in data.outline.blocks[:-1]]].to_csv(Path(place, "sums.csv"))
        Path(place, "tests.R").write_text(EDGER)
        printed = subprocess.check_output(["Rscript", "tests.R"], cwd=place, text=True)
    rows = [line.split(",") for line in printed.splitlines()]
    theirs = pd.DataFrame(rows, columns=["feature", "fold", "p"]).set_index("feature").astype(float)
    theirs["q"] = stats.false_discovery_control(theirs.p)
    verdict, associations = answer(data)
    ours = pd.DataFrame(map(dict, associations[:])).set_index("feature")
    own, other = set(ours.index[: verdict.n_discoveries]), set(theirs.index[theirs.q <= 0.05])
    both = ours.join(theirs, how="inner")
    folds = both.effect.where(both.higher_in == "stim", -both.effect)
    print(
        f"Stabcore finds {len(own)} of {len(ours)} and edgeR {len(other)} of {len(theirs)}, with "
        f"{len(own & other)} in common. Of the {len(both)} that both test, the fold changes "
        f"correlate by {folds.corr(both.fold):.3f}, and the p-values' ranks by "
        f"{both.p_value.corr(both.p, method='spearman'):.2f}. Of edgeR's other discoveries, "
        f"{len(other - set(ours.index))} are too rare for Stabcore to test.\n"
    )


def generated(rng, more_cells=1, n_donors=12, n_genes=500):
    """Donors differ in every gene and in their mix of types. Cases have `more_cells` of type a."""
    levels = np.exp(rng.normal(-2, 1.5, n_genes) + rng.normal(0, 0.5, (3, n_genes)))
    parts = []
    for donor in range(n_donors):
        for name, own in zip("abc", levels, strict=True):
            n_cells = int(
                rng.lognormal(3.7, 0.4) * (more_cells if donor % 2 and name == "a" else 1)
            )
            means = own * rng.lognormal(0, 0.3, n_genes) * rng.lognormal(0, 0.4, (n_cells, 1))
            cells = pd.DataFrame(rng.poisson(means * rng.gamma(2, 0.5, means.shape)))
            about = {"donor": f"d{donor}", "cell_type": name, "class": "xy"[donor % 2]}
            parts.append(cells.add_prefix("g").assign(**about))
    return pd.concat(parts, ignore_index=True)


def findings(cells):
    about = {"label": "class", "subject": "donor", "cell_type": "cell_type"}
    verdict, associations = answer(take_data(cells, about).dataset)
    genes = [not a.feature.startswith("composition:") for a in discoveries(associations, verdict)]
    return [verdict.conclusion in ("signal", "depends"), np.mean(genes or [False])]


def errors(draws):
    melanoma = pd.read_csv(folder() / "studies/cells_melanoma.csv.gz", index_col=0)
    classes = melanoma.groupby("donor")["class"].first()

    def relabelled(rng):
        drawn = dict(zip(classes.index, rng.permutation(classes), strict=True))
        return melanoma.assign(**{"class": melanoma.donor.map(drawn)})

    rows = [["Cells", "`signal`", "Genes among the discoveries"]]
    for title, draw in {
        "`cells_melanoma`, with the donors' labels shuffled": relabelled,
        "Generated counts of 12 donors, with random labels": generated,
        "The same, but cases have four times the cells of one type": lambda rng: generated(rng, 4),
    }.items():
        found = [findings(draw(np.random.default_rng(seed))) for seed in range(draws)]
        rows.append([title, *(f"{share:.1%}" for share in np.mean(found, axis=0))])
    print(table(rows), end="\n\n", flush=True)


def write_large(path, n_cells=500_000, n_genes=20_000, n_donors=40, step=5000):
    """Each cell has one gene of every 20. In cases, type 0 has thrice as much of the first 40."""
    rng, a_cell = np.random.default_rng(0), n_genes // 20
    donors, types = rng.integers(n_donors, size=n_cells), rng.integers(10, size=n_cells)
    texts = {"donor": donors, "cell_type": types, "class": donors % 2}
    obs = pd.DataFrame({n: pd.Categorical([f"{n} {at}" for at in v]) for n, v in texts.items()})
    obs = obs.assign(pct_counts_mt=rng.random(n_cells)).rename(index="cell{}".format)
    var = pd.DataFrame(index=[f"g{at}" for at in range(n_genes)])
    anndata.AnnData(sparse.csr_matrix((n_cells, n_genes)), obs, var).write_h5ad(path)
    with h5py.File(path, "r+") as file:
        matrix = file["X"]
        del matrix["data"], matrix["indices"], matrix["indptr"]
        matrix["indptr"] = np.arange(n_cells + 1) * a_cell
        data = matrix.create_dataset("data", n_cells * a_cell, np.float32)
        indices = matrix.create_dataset("indices", n_cells * a_cell, np.int32)
        for start in range(0, n_cells, step):
            rows, own = slice(start, start + step), slice(start * a_cell, (start + step) * a_cell)
            counts = rng.integers(1, 4, (step, a_cell), np.int8)
            counts[(types[rows] == 0) & (donors[rows] % 2 == 1), :2] *= 3
            genes = 20 * np.arange(a_cell) + rng.integers(20, size=(step, a_cell), dtype=np.int8)
            data[own], indices[own] = counts.ravel(), genes.ravel()


def large(_):
    """A whole default study by the command, in one process."""
    with tempfile.TemporaryDirectory() as place:
        write_large(path := Path(place, "cells.h5ad"))
        command = [sys.executable, "-m", "api", "run", path, "--cell-type", "cell_type"]
        start = time.monotonic()
        subprocess.run([*command, "--workers", "1"], check=True)
        seconds, size = time.monotonic() - start, path.stat().st_size
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"A file of {size / 1e9:.1f} GB took {seconds:.0f} s and {peak / 1e9:.2f} GB.\n")


PARTS = {"edger": beside_edger, "errors": errors, "large": large}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="by default, all of them")
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    for part in arguments.part or PARTS:
        PARTS[part](arguments.draws)
