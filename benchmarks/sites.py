"""Train a signature on one cohort, and move it to each other cohort of the same question.

python -m benchmarks.sites [--half settling|reported] [--cache FOLDER]
"""

import argparse
import subprocess
import tempfile
import warnings
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from shutil import which

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.reference import folder

# The method's constants were settled on the first half alone.
HALVES = {
    "settling": ("tb_qpcr", "alzheimer_csf", "crc", "ovarian_histology", "immunotherapy"),
    "reported": (
        "tb",
        "covid_olink",
        "lung_metabolites",
        "prostate",
        "stemcells",
        "crc_metabolites",
    ),
}
ABOUT = ["cohort", "site", "age", "sex", "smoking", "bmi", "country"]
CONTROLS = r"(?i)control|normal|healthy|latent|ltbi|ward|non|other|hesc|^no"
DRAWS, PEER_FEATURES, N_PAIRS = 4, 500, 9
GLMNET = """
suppressMessages(library(glmnet)); set.seed(0)
for (stem in commandArgs(TRUE)) {
  own <- as.matrix(read.csv(paste0(stem, ".train"), header = FALSE))
  new <- as.matrix(read.csv(paste0(stem, ".new"), header = FALSE))
  fit <- suppressWarnings(cv.glmnet(own[, -1], own[, 1], family = "binomial", alpha = 0.5,
    foldid = rank(own[, 1], ties.method = "random") %% 5 + 1, nlambda = 30,
    weights = ifelse(own[, 1] == 1, 1 - mean(own[, 1]), mean(own[, 1]))))
  write(predict(fit, new, s = "lambda.min"), paste0(stem, ".scores"), 1)
}
"""


def cohorts_of(family):
    """Each cohort's features and classes. The stem cells' two pluripotent types are compared."""
    table = pd.read_csv(folder() / "studies" / f"cohorts_{family}.csv.gz", index_col=0)
    table = table[table["class"] != "Fibroblast"]
    features = table.drop(columns=[*ABOUT, "class"], errors="ignore")
    return {name: (features.loc[own.index], own["class"]) for name, own in table.groupby("cohort")}


def signature_of(X, y, path):
    """None where the study finds no signal."""
    if not path.exists():
        study = stabcore.evaluate(X, y, selectors=["panel"], forecast=None)
        has_one = study.result.verdict.has_signal
        path.write_text(study.signature().model_dump_json() if has_one else "")
    return stabcore.LockedModel.model_validate_json(text) if (text := path.read_text()) else None


def balanced(truth, calls):
    truth, calls = np.asarray(truth), np.asarray(calls)
    return float(np.mean([np.mean(calls[truth == each] == each) for each in np.unique(truth)]))


def best_cut(is_second, scores):
    """Midway between the true classes."""
    scores = np.asarray(scores)
    cut = (scores[is_second].mean() + scores[~is_second].mean()) / 2
    return balanced(is_second, scores > cut)


def mixed(is_second, share, rng):
    """The largest batch with this share of the second class."""
    first, second = (rng.permutation(np.flatnonzero(is_second == each)) for each in (False, True))
    size = min(len(first) / (1 - share), len(second) / share)
    return np.r_[first[: round(size * (1 - share))], second[: round(size * share)]]


def called(site, X):
    """The calls of a site's signature, as its samples come one at a time."""
    return site.predict(X).score.to_numpy() > 0


def moved(model, X, y):
    """The figures of one signature in one other cohort."""
    rng, is_second = np.random.default_rng(0), (y == model.classes[1]).to_numpy()
    plain, after = model.predict(X), model.transfer(X).predict(X)
    found = {
        "claimed": model.performance.value,
        "auc as it comes": roc_auc_score(is_second, plain.score),
        "auc": roc_auc_score(is_second, after.score),
        "best cut": best_cut(is_second, after.score),
        "transfer": balanced(y, after.predicted),
        "gets calls": plain.predicted.notna().all(),
    }
    found["below the interval"] = found["auc"] < model.performance.low
    if found["gets calls"]:
        found["loss if called"] = best_cut(is_second, plain.score) - balanced(y, plain.predicted)
    batches = [mixed(is_second, share, rng) for share in (0.2, 0.8) for _ in range(DRAWS // 2)]
    sites = [model.transfer(X.iloc[rows]) for rows in batches if len(rows) >= 8]
    found["20% or 80%"] = np.mean([balanced(is_second, called(s, X)) for s in sites] or np.nan)
    control = next(name for name in (*y[y.str.contains(CONTROLS)], model.classes[0]))
    figures, controls = [], np.flatnonzero(y == control)
    for _ in range(DRAWS if len(controls) >= 12 else 0):
        rows = rng.choice(controls, 8, replace=False)
        site, rest = model.transfer(X.iloc[rows], y.iloc[rows]), np.delete(np.arange(len(y)), rows)
        later = site.predict(X.iloc[rest])
        figures.append([balanced(is_second[rest], later.score > 0), later.predicted.notna().all()])
    if figures:
        found["eight controls"], found["called after eight"] = np.mean(figures, axis=0)
    fewer = {
        "list and steady": X[model.features + model.steady],
        "a tenth gone": X.drop(columns=rng.choice(X.columns, X.shape[1] // 10, replace=False)),
    }
    for name, own in fewer.items():
        try:
            found[name] = roc_auc_score(is_second, model.predict(own).score)
        except stabcore.InputError:
            found["refused"] = 1
    return {"refused": 0} | found


def at_home(X, y, path):
    """The figures of a signature of two thirds of a cohort, on the other third."""
    rng = np.random.default_rng(0)
    is_new = y.groupby(y).transform(lambda own: rng.permutation(len(own)) % 3 == 0).astype(bool)
    if len(y) < 50 or not (model := signature_of(X[~is_new], y[~is_new], path)):
        return {}
    X, y = X[is_new], y[is_new]
    batches = [X, *(X[y == name] for name in model.classes)]
    batches += [X.sample(n, random_state=n) for n in (1, 3, 8)]
    whole, panel = (
        roc_auc_score(y, model.predict(own).score) for own in (X, X[model.features + model.steady])
    )
    calls = [model.predict(own).predicted.notna().all() for own in batches]
    return {
        "own source called": np.mean(calls),
        "one class called": np.mean(calls[1:3]),
        "own auc": whole,
        "own list and steady": panel,
    }


def log_abundance(X, name):
    """The peers are told each cohort's scale."""
    values = X.to_numpy(float)
    if "qpcr" in name:
        values = -values
    elif np.nanmin(values) >= 0 and (np.nanmax(values) > 100 or np.mean(values == 0) > 0.3):
        values = np.log2(values + np.nanmin(values[values > 0]))
        values -= np.nanmean(values, axis=1, keepdims=True)
    return pd.DataFrame(values).fillna(pd.DataFrame(values).median()).fillna(0).to_numpy()


def z_scores(values):
    return (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)


def combat(batches):
    """Johnson, Li and Rabinovic (2007), with parametric priors and no covariates."""
    centre = np.vstack(batches).mean(axis=0)
    spread = np.vstack([own - own.mean(axis=0) for own in batches]).std(axis=0) + 1e-9
    for own in batches:
        z, n = (own - centre) / spread, len(own)
        means, variances = z.mean(axis=0), z.var(axis=0, ddof=1)
        m, s2, t2, scale = variances.mean(), variances.var(), means.var(), variances + 1e-9
        for _ in range(20):
            shift = (n * t2 * means + scale * means.mean()) / (n * t2 + scale)
            scale = ((m * s2 + m**3) / s2 + ((z - shift) ** 2).sum(0) / 2) / (n / 2 + 1 + m**2 / s2)
        yield (z - shift) / np.sqrt(scale)


def top_scoring_pairs(train, is_second, new):
    """The vote of the disjoint pairs whose order differs most by class (Tan et al. 2005)."""
    above = train[:, :, None] > train[:, None]
    merits, votes = above[is_second].mean(axis=0) - above[~is_second].mean(axis=0), []
    for _ in range(N_PAIRS):
        pair = list(np.unravel_index(merits.argmax(), merits.shape))
        votes.append(new[:, pair[0]] > new[:, pair[1]])
        merits[pair], merits[:, pair] = -1, -1
    return np.mean(votes, axis=0) > 0.5


def peers(train, is_second, new, truth, stem):
    """Their balanced accuracies. It leaves glmnet's inputs in files that start with `stem`."""
    ridge = LogisticRegression(C=10 / train.shape[1], class_weight="balanced", max_iter=500)
    ridge.fit(z_scores(train), is_second)
    ranks = rankdata(train, axis=0)
    order = np.argsort(-np.abs(ranks[is_second].mean(axis=0) - ranks[~is_second].mean(axis=0)))
    best = order[:PEER_FEATURES]
    own, other = combat([train, new])
    np.savetxt(f"{stem}.train", np.c_[is_second, own[:, best]], "%.4g", ",")
    np.savetxt(f"{stem}.new", other[:, best], "%.4g", ",")
    return {
        "ridge on z-scores": balanced(truth, ridge.predict(z_scores(new))),
        "top-scoring pairs": balanced(
            truth, top_scoring_pairs(train[:, best], is_second, new[:, best])
        ),
    }


def rows_of(family, cache, with_peers) -> Iterator[dict]:
    cohorts = cohorts_of(family)
    models = {n: signature_of(*own, cache / f"{family}-{n}.json") for n, own in cohorts.items()}
    for name, (X, y) in cohorts.items():
        yield {"family": family} | at_home(X, y, cache / f"{family}-{name}-part.json")
    found, truths = {}, {}
    for source, target in permutations(cohorts, 2):
        # The other pairs of that file are those of `tb`.
        if not (model := models[source]) or (family == "tb_qpcr") != ("qpcr" in source + target):
            continue
        stem, pair = str(cache / f"{family}-{source}-{target}"), (source, target)
        found[stem] = {"family": family, "from": source, "to": target}
        found[stem] |= moved(model, *cohorts[target])
        if with_peers:
            train, new = (log_abundance(cohorts[name][0], name) for name in pair)
            known, truths[stem] = ((cohorts[n][1] == model.classes[1]).to_numpy() for n in pair)
            found[stem] |= peers(train, known, new, truths[stem], stem)
    if truths and which("Rscript"):
        subprocess.run(["Rscript", "-e", GLMNET, *truths], check=True)
        for stem, truth in truths.items():
            found[stem]["ComBat and glmnet"] = balanced(truth, np.loadtxt(f"{stem}.scores") > 0)
    yield from found.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES)
    parser.add_argument("--cache", type=Path, help="A folder that keeps the trained signatures.")
    parser.add_argument("--without", nargs="+", default=[], help="Families to leave out.")
    parser.add_argument("--no-peers", action="store_true")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as scratch:
        (cache := given.cache or Path(scratch)).mkdir(exist_ok=True)
        for half in [given.half] if given.half else HALVES:
            families = [each for each in HALVES[half] if each not in given.without]
            rows = [r for each in families for r in rows_of(each, cache, not given.no_peers)]
            (table := pd.DataFrame(rows)).to_csv(cache / f"{half}.csv")
            # Each figure is held against the best cut, or the whole file, of the same pairs.
            for name in ("transfer", "20% or 80%", "eight controls"):
                table[f"loss: {name}"] = table["best cut"] - table[name]
            for name in ("list and steady", "a tenth gone"):
                table[f"loss: {name}"] = table["auc as it comes"] - table[name]
            means = table.drop(columns=["from", "to"]).set_index("family").astype(float)
            means = means.groupby("family").mean().T
            print(f"\n{half}: {table['to'].count()} pairs")
            print(means.assign(mean=means.mean(axis=1)).round(3).to_string())
            if len(cycles := table[(table["family"] == "tb_qpcr") & table["to"].notna()]):
                print(cycles[["from", "to", "auc as it comes", "auc"]].round(3).to_string())


if __name__ == "__main__":
    main()
