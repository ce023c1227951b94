"""Compile every kernel, or load it from the cache, before the first job needs it."""

from typing import Any

import numpy as np
from scipy import sparse

from stabcore.data.dataset import Dataset
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.engine.study import run_study
from stabcore.planning.spec import StudySpec
from stabcore.selectors import SELECTORS


def warm_up() -> None:
    """Runs tiny studies that reach each kernel, on continuous and on sparse 0/1 data."""
    continuous, _ = generate(SyntheticSpec(n_features=24, n_samples=24, n_true=2, group_size=3))
    outline = continuous.outline
    binary = Dataset.build(
        sparse.csr_array(continuous.values > 0),
        features=outline.features,
        samples=outline.samples,
        columns=outline.table.columns,
    )
    built_in = [
        name
        for name, kind in SELECTORS.items()
        if kind.__module__.startswith("stabcore.") and name not in ("cox_score", "random_forest")
    ]
    variants: list[dict[str, Any]] = [
        {},
        {"ensemble": {"bags": 2}},
        {"groups": {"finder": "consensus", "runs": 2}},
    ]
    for data in (continuous, binary):
        methods = [name for name in built_in if data is binary or name != "diff_criterion"]
        job = {
            "selectors": [{"method": name, **variant} for name in methods for variant in variants],
            "resampling": {"scheme": "halves", "repeats": 1},
            "top_k": [2] if data is binary else [3],
            "measures": ["matched_correlation", "kendall"] if data is binary else ["yu"],
            "permutations": 0,
            "forecast": None,
        }
        run_study(StudySpec.model_validate(job), data)

    # The verdict, the signature and the forecast, for each kind of outcome.
    cause = continuous.values[:, 0]
    for outcome in (
        {"labels": cause > np.median(cause)},
        {"responses": cause},
        {"times": np.exp(cause), "events": np.arange(len(cause)) % 6 > 0},
    ):
        fields: dict[str, Any] = {name: list(map(str, each)) for name, each in outcome.items()}
        data = Dataset.build(
            continuous.values, features=outline.features, samples=outline.samples, **fields
        )
        job = {
            "resampling": {"scheme": "halves", "repeats": 1},
            "top_k": [2],
            "permutations": 1,
            "forecast": None,
        }
        run_study(StudySpec.model_validate(job), data)
    # Many samples have their own SVM, and their own search for neighbours.
    job |= {"selectors": [{"method": "svm_rfe"}], "forecast": {"multiples": [1]}}
    many, _ = generate(SyntheticSpec(n_features=6, n_samples=2000, n_true=2, group_size=3))
    run_study(StudySpec.model_validate(job), many)
