"""Data whose best features have names that a page or a spreadsheet might run."""

import numpy as np
import pandas as pd

SCRIPT = "<script>alert(1)</script>"
FORMULA = "=SUM(1,2)"
AWKWARD = [SCRIPT, FORMULA, r"$\frac$ [bold]β", '"><img src=x>']
QUICK = {
    "selectors": [{"method": "f_statistic"}, {"method": "relieff", "ensemble": {"bags": 3}}],
    "resampling": {"repeats": 3},
    "top_k": [4, 8],
}


def cohort(n_samples=24, n_features=20, effect=3.0):
    """A data frame whose last column is the class."""
    values = np.random.default_rng(3).normal(size=(n_samples, n_features)).round(3)
    values[::2, : len(AWKWARD)] += effect
    features = [*AWKWARD, *(f"g{at}" for at in range(len(AWKWARD), n_features))]
    samples = pd.Index([f"s{at}" for at in range(n_samples)], name="sample")
    frame = pd.DataFrame(values.round(3), samples, features)
    return frame.assign(**{"class": ["<b>case", "control"] * (n_samples // 2)})


def write_table(path, **options):
    cohort(**options).to_csv(path)
    return path
