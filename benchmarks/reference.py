"""The papers' public data sets, from the folder that STABCORE_REFERENCE_DIR names."""

import json
import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from stabcore.data.dataset import Dataset
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.intake import read_table
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.assays import steps_for

# Where long benchmarks keep what lets them resume, and where the manual's plots go.
RUNS = Path(__file__).parent / "runs"
FIGURES = Path(__file__).parent.parent / "docs" / "figures"


def folder() -> Path:
    path = Path(os.environ.get("STABCORE_REFERENCE_DIR", ""))
    if not (path / "data").is_dir():
        raise SystemExit("Set STABCORE_REFERENCE_DIR to the reference folder; see docs/papers.md.")
    return path


def path_of(name: str) -> Path:
    return next((folder() / "data").glob(f"{name}.*.gz"))


@cache
def load(name: str) -> Dataset:
    return read_table(path_of(name)).dataset


def upload(client, name, **fields):
    return client.upload(path_of(name), **fields)


@cache
def study(name: str) -> Dataset:
    """A data set of the folder `studies`, with its outcome and its subjects and nothing else."""
    listed = {
        each["file"]: each for each in json.loads((folder() / "studies/manifest.json").read_text())
    }
    if f"{name}.csv.gz" not in listed:
        return load(name)
    about = listed[f"{name}.csv.gz"]
    frame = pd.read_csv(folder() / "studies" / about["file"])
    fields = {
        "class": "labels",
        "y": "responses",
        "time": "times",
        "event": "events",
        "subject": "subjects",
    }
    values = frame.iloc[:, about["first_feature_index"] :]
    return Dataset.build(
        values.to_numpy(float),
        features=list(values.columns),
        samples=list(map(str, frame["sample"])),
        **{
            field: list(map(str, frame[column]))
            for column, field in fields.items()
            if column in frame
        },
    )


def part_of(data, rows):
    about = data.outline.table.take(rows)
    features = data.outline.features
    return Dataset.build(
        data.values[rows], features=features, samples=about.ids, columns=about.columns
    )


def cells(*kinds):
    data = study("large_pbmc_cells")
    return part_of(data, np.flatnonzero(np.isin(data.outline.table.get("label"), kinds)))


def preprocessed(data, rows=None):
    """The assay's steps, fitted on these rows."""
    return Pipeline(steps_for(data.outline), DataView(data, Samples.of(data.outline.table)), rows)
