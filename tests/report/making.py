"""Data whose best features have names that a page or a spreadsheet might run."""

import io
from functools import cache
from zipfile import ZipFile

import numpy as np
import pandas as pd

import stabcore

SCRIPT = "<script>alert(1)</script>"
FORMULA = "=SUM(1,2)"
AWKWARD = [SCRIPT, FORMULA, r"$\frac$ [bold]β", '"><img src=x>']
QUICK = {
    "selectors": [{"method": "f_statistic"}, {"method": "relieff", "ensemble": {"bags": 3}}],
    "resampling": {"repeats": 3},
    "top_k": [4, 8],
}


def cohort(n_samples=24, n_features=20, effect=3.0, seed=3):
    """A data frame whose last column is the class."""
    values = np.random.default_rng(seed).normal(size=(n_samples, n_features)).round(3)
    values[::2, : len(AWKWARD)] += effect
    features = [*AWKWARD, *(f"g{at}" for at in range(len(AWKWARD), n_features))]
    samples = pd.Index([f"s{at}" for at in range(n_samples)], name="sample")
    frame = pd.DataFrame(values.round(3), samples, features)
    return frame.assign(**{"class": ["<b>case", "control"] * (n_samples // 2)})


def study(frame=None, **settings):
    return stabcore.evaluate(cohort() if frame is None else frame, "class", **QUICK | settings)


@cache
def known_study(kind):
    """A small study with this verdict, outcome or design."""
    rng = np.random.default_rng(5)
    frame = cohort(n_samples=48, effect=2 * (kind == "cohorts"))
    values, classes = frame.drop(columns="class"), frame["class"].to_numpy()
    about = {"y": classes}
    if kind == "cohorts":
        frame = values.assign(cohort=np.repeat(["north", "south"], 24), age=rng.normal(60, 9, 48))
        values, about = frame, about | {"cohorts": "cohort", "covariates": ["age"], "forecast": {}}
    elif kind == "no_signal":
        about |= {"forecast": {}}
    elif kind == "confounded":
        about |= {"batches": classes}
    elif kind == "too_few_samples":
        values, about = values[:4] > 0, {"y": classes[:4]}
    elif kind == "classes":
        about = {"y": np.tile(list("abcd"), 12)}
        values.loc[about["y"] == "c", "g5"] -= 5
    elif kind == "continuous":
        about = {"response": values.g5 + rng.normal(0, 0.3, 48), "selectors": ["f_statistic"]}
    elif kind == "survival":
        times = rng.exponential(np.exp(-2 * values.g5))
        about = {"time": times, "event": rng.random(48) < 0.8, "selectors": ["cox_score"]}
    elif kind == "interaction":
        values = pd.DataFrame(rng.normal(size=(120, 6))).add_prefix("g")
        about = {"y": values.g0 * values.g1 > 0, "top_k": [2]}
    return stabcore.evaluate(values, **QUICK | about)


def unzipped(content):
    """Each file's text, by its path."""
    with ZipFile(io.BytesIO(content)) as folder:
        return {name: folder.read(name).decode() for name in folder.namelist()}


def write_table(path, **options):
    cohort(**options).to_csv(path)
    return path
