"""`evaluate` gives what the service gives, to the last digit."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

import stabcore
from tests.making import single_cells
from tests.report.making import QUICK, cohort

STUDY = QUICK | {
    "selectors": [*QUICK["selectors"], {"method": "svm_rfe"}, {"method": "mrmr", "groups": {}}],
    "permutations": 3,
    "seed": 5,
}


def assert_same(client, dataset, done, **study):
    job = client.wait(client.submit(dataset.id, **study).id)
    assert client.result(job.id) == done.result
    for served in client.rankings(job.id):
        assert served == done.archive.ranking(served.selector, served.replicate)
    choice = done.result.recommendation.choices[0]
    assert list(client.features(job.id)) == done.archive.shortlist(choice.selector, choice.k)


def test_a_data_frame_and_its_file(client, table):
    frame = pd.read_csv(table, index_col=0, float_precision="round_trip")
    study = STUDY | {"forecast": {"multiples": [1]}}
    assert_same(client, client.upload(table), stabcore.evaluate(frame, "class", **study), **study)


def test_an_array_with_gaps_subjects_truth_and_a_test_set_and_its_json(client):
    def upload(values, **design):
        rows = np.where(np.isnan(values), None, values).tolist()
        names = {"features": [f"x{at}" for at in range(20)], "samples": list(range(1, 25))}
        return client.upload_values(values=rows, labels=y.tolist(), **names, **design)

    both = cohort(n_samples=48).iloc[:, :-1].to_numpy()
    X, held_out, y = np.asfortranarray(both[:24]), both[24:], np.arange(24) % 2
    X[3, 2] = X[8, 11] = np.nan
    design = {"subjects": [at // 2 for at in range(24)], "true_features": ["x0", "x1"]}
    done = stabcore.evaluate(X, y, test=(held_out, y), **design, **STUDY)
    assert_same(client, upload(X, **design), done, test_dataset_id=upload(held_out).id, **STUDY)


def test_a_sparse_matrix_and_its_svmlight_file(client, tmp_path):
    X, y = sparse.csr_matrix(cohort().iloc[:, :-1] > 0.8, dtype=float), np.arange(24) % 2
    dump_svmlight_file(X, y, str(path := tmp_path / "sparse.svmlight"), zero_based=False)
    done = stabcore.evaluate(X, y, features=range(1, 21), **STUDY)
    assert done.archive.outline.n_stored == X.nnz
    assert_same(client, client.upload(path), done, **STUDY)


def test_single_cells_as_a_frame_a_file_and_json(client, tmp_path):
    cells, new = single_cells(), single_cells(seed=1)
    cells.to_csv(tmp_path / "cells.csv")
    new.rename(columns={"cell_type": "kind"}).to_csv(tmp_path / "new.csv")
    done = stabcore.evaluate(cells, "class", cell_types="cell_type", **QUICK)
    dataset = client.upload(tmp_path / "cells.csv", cell_type="cell_type")
    assert dataset.roles["cell_type"] == "cell_type"
    job = client.wait(client.submit(dataset.id, **QUICK).id)
    assert client.result(job.id) == done.result
    scored = client.predict(job.id, tmp_path / "new.csv", cell_type="kind")
    assert [each.score for each in scored.items] == list(done.signature().predict(new).score)
    genes = cells.filter(regex=r"g\d")
    lists = {"labels": cells["class"], "subjects": cells.donor, "cell_types": cells.cell_type}
    lists |= {"samples": cells.index, "features": genes.columns, "values": genes.to_numpy(float)}
    sent = client.upload_values(**{name: each.tolist() for name, each in lists.items()})
    assert sent.reading.preview == dataset.reading.preview
