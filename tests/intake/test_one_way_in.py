"""A messy table means the same however it arrives, and however its values are held."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import stabcore
from stabcore.intake import read_table
from stabcore.intake.frames import take_data

STUDY = {"selectors": [{"method": "f_statistic"}], "top_k": [4], "resampling": {"repeats": 1}}
STUDY |= {"permutations": 1}
N, FEATURES = 36, [f"g{at}" for at in range(60)]
ASSAYS = ["intensities", "counts", "sparse_counts", "other"]


def messy_values(rng, assay):
    """Features and labels, with a random choice of the faults that the audit knows."""
    case = np.arange(N) % 2
    logs = rng.normal(0, 0.5, (N, 60)) + rng.normal(0, 1.5, 60)
    logs[:, :4] += 2 * case[:, None]
    values = {
        "intensities": np.exp(logs + 9).round(2) * (rng.random(logs.shape) > 0.05),
        "counts": rng.poisson(np.exp(logs + 3)),
        "sparse_counts": rng.poisson(np.exp(logs - 1.5)),
        "other": logs.round(3),
    }[assay]
    X = pd.DataFrame(values, columns=FEATURES, dtype=float)
    labels = np.where(case, "case", "control").astype(object)
    for at, label in enumerate(["QC", None, "Control", "n/a"]):
        labels[at] = label if rng.random() < 0.6 else labels[at]
    faults = {"counter": np.arange(N), "arm01": case, "flat": 3, "Total": X.sum(axis=1).round()}
    X = X.assign(**{name: each for name, each in faults.items() if rng.random() < 0.6})
    if rng.random() < 0.5:
        X.iloc[rng.integers(N, size=5), 9] = np.nan
    if rng.random() < 0.3:
        X.iloc[7] = np.nan
    if rng.random() < 0.3:
        X.iloc[10] = X.iloc[12]
    return X.astype(float), labels


def messy_table(seed):
    rng = np.random.default_rng(seed)
    X, labels = messy_values(rng, ASSAYS[seed % 4])
    about = {
        "age": np.where(rng.random(N) < 0.1, np.nan, rng.integers(30, 80, N)),
        "Sex": rng.choice(["F", "M", "unknown"], N),
        "plate": np.arange(N) // 18 + 1,
        "lane": rng.integers(1, 3, N),
        "stage": rng.integers(1, 5, N),
        "depth": rng.normal(30, 3, N).round(1),
        "site": rng.choice(["north", "south", None], N),
        "notes": [f"seen on ward {at}" for at in range(N)],
        "drawn": pd.date_range("2020-01-01", periods=N),
        "carrier": rng.random(N) < 0.5,
    }
    table = X.assign(**{k: v for k, v in about.items() if rng.random() < 0.6}, diagnosis=labels)
    table = table[rng.permutation(table.columns)]
    table.insert(0, "sample", [f"s{at}" for at in range(N)])
    return table


@pytest.mark.parametrize("seed", range(24))
def test_a_frame_gives_the_data_set_and_the_warnings_of_its_file(seed, tmp_path):
    table = messy_table(seed)
    table.to_csv(tmp_path / "t.csv", index=False)
    file = read_table(tmp_path / "t.csv", label="diagnosis")
    for frame in (table, table.set_index("sample"), pd.read_csv(tmp_path / "t.csv")):
        before = frame.copy()
        held = take_data(frame, {"label": "diagnosis"})
        assert held.dataset.outline == file.dataset.outline
        assert held.warnings == file.warnings
        pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("seed", range(2))
def test_the_library_gives_the_result_and_the_warnings_of_an_upload(seed, client, tmp_path):
    table = messy_table(seed)
    table.to_csv(tmp_path / "t.csv", index=False)
    dataset = client.upload(tmp_path / "t.csv", label="diagnosis")
    done = stabcore.evaluate(table, "diagnosis", **STUDY)
    assert done.warnings == dataset.warnings != []
    assert done.result == client.result(client.wait(client.submit(dataset.id, **STUDY).id).id)


@pytest.mark.parametrize("seed", range(4))
def test_json_gives_the_data_set_and_the_warnings_of_an_array(seed, client):
    X, labels = messy_values(np.random.default_rng(seed), ASSAYS[seed])
    held = take_data(X.to_numpy(), {"label": labels}, X.columns)
    dataset = client.upload_values(
        values=np.where(X.isna(), None, X).tolist(),
        labels=labels.tolist(),
        features=list(X.columns),
        samples=list(range(1, N + 1)),
    )
    assert (dataset.sha256, dataset.warnings) == (held.dataset.outline.sha256, held.warnings)


def figures(result):
    """Every number and word of a result, by its path."""
    if isinstance(result, dict | list):
        parts = result.items() if isinstance(result, dict) else enumerate(result)
        return {f"{key}/{path}": v for key, part in parts for path, v in figures(part).items()}
    return {"": result}


@pytest.mark.parametrize("seed", range(8))
def test_dense_and_sparse_values_give_the_same_assay_warnings_and_result(seed):
    assay = ASSAYS[seed % 4]
    X, labels = messy_values(np.random.default_rng(seed), assay)
    one, other = (
        stabcore.evaluate(values, labels, features=X.columns, **STUDY)
        for values in (X.to_numpy(), sparse.csr_array(X))
    )
    assert one.archive.outline.assay == other.archive.outline.assay == assay
    assert one.warnings == other.warnings
    assert one.result.provenance.job == other.result.provenance.job
    ours, theirs = (figures(e.result.model_dump(exclude={"provenance"})) for e in (one, other))
    assert ours == pytest.approx(theirs)
