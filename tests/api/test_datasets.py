import gzip

import pytest

from benchmarks.harness.calls import get_items, get_json, run_job
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from tests.fixtures.problems import problem

TABLE = "id,class,a,b\ns1,x,1,2\ns2,y,3,NA\ns3,x,5,6\n"


def upload(client, text, **fields):
    content = text.encode() if isinstance(text, str) else text
    return client.http.post("/v1/datasets", files={"file": ("table.csv", content)}, data=fields)


@pytest.fixture
def stores_nothing(service, client):
    def stored():
        blobs = {path for path in service.blobs() if path.parent.parent.name == "datasets"}
        return blobs, get_items(client, "/v1/datasets")

    before = stored()
    yield
    assert stored() == before


def test_an_upload_is_described_and_can_be_read_back(client):
    response = upload(client, TABLE)
    assert response.status_code == 201
    described = response.json()
    expected = {
        "name": "table.csv",
        "n_samples": 3,
        "n_features": 2,
        "classes": {"x": 2, "y": 1},
        "n_missing": 1,
    }
    assert {key: described[key] for key in expected} == expected
    assert [warning["code"] for warning in described["warnings"]] == ["tiny_classes"]
    assert get_json(client, response.headers["location"]) == described


def test_csv_gzipped_tsv_and_json_give_one_data_set(client):
    as_json = {
        "features": ["a", "b"],
        "samples": ["s1", "s2", "s3"],
        "labels": ["x", "y", "x"],
        "values": [[1, 2], [3, None], [5, 6]],
    }
    tsv = TABLE.replace(",", "\t").replace("class", "outcome")
    responses = [
        upload(client, TABLE),
        upload(client, gzip.compress(tsv.encode()), label="outcome"),
        client.http.post("/v1/datasets", json=as_json),
    ]
    assert len({response.json()["sha256"] for response in responses}) == 1


@pytest.mark.usefixtures("stores_nothing")
@pytest.mark.parametrize(
    ("text", "fields", "kind", "place"),
    [
        (TABLE + "s4,y,1\n", {}, "ragged-row", {"row": 5}),
        (TABLE + "s4,y,1,high\n", {}, "not-a-number", {"row": 5, "column": "b"}),
        (TABLE.replace(",y,", ",x,"), {}, "one-class", {"column": "class", "pointer": "/label"}),
        (TABLE, {"label": "outcome"}, "no-label-column", {"pointer": "/label"}),
        (TABLE, {"lable": "class"}, "unknown-field", {"pointer": "/lable"}),
    ],
)
def test_a_bad_file_is_refused_with_its_place(client, text, fields, kind, place):
    assert problem(upload(client, text, **fields), 422, kind).items() >= place.items()


@pytest.mark.usefixtures("stores_nothing")
@pytest.mark.parametrize(
    ("change", "kind", "pointer"),
    [
        ({"values": [[1, 2], [3], [5, 6], [7, 8]]}, "ragged-row", "/values/1"),
        ({"values": [[1, 2], [3, "high"], [5, 6], [7, 8]]}, "invalid-field", "/values/1/1"),
        ({"labels": ["x"] * 4}, "one-class", "/labels"),
        ({"labels": ["x", "y"]}, "shape-mismatch", "/labels"),
        ({"labels": None}, "no-outcome", "/labels"),
        ({"labels": [1.5, 2, 7, 9]}, "ambiguous-outcome", "/responses"),
        (
            {"labels": None, "times": [1, 2, 3, 4], "events": [1, 2, 2, 1]},
            "unknown-event",
            "/event_value",
        ),
        ({"covariates": {"age": [50]}}, "shape-mismatch", "/covariates"),
        ({"values": []}, "empty-dataset", "/values"),
        ({"true_features": ["g9"]}, "unknown-feature", "/true_features"),
        ({"relevant_features": ["g0"]}, "missing-field", "/true_features"),
        ({"a/b": 1}, "unknown-field", "/a~1b"),
    ],
)
def test_bad_json_is_refused_with_its_place(client, change, kind, pointer):
    response = client.http.post("/v1/datasets", json=toy_data(4, 2) | change)
    assert problem(response, 422, kind)["pointer"] == pointer


@pytest.mark.usefixtures("stores_nothing")
def test_a_form_without_a_file_is_refused(client):
    response = client.http.post("/v1/datasets", files={"label": (None, "class")})
    assert problem(response, 422, "missing-field")["pointer"] == "/file"
    response = client.http.post("/v1/datasets", files={"file": (None, "table.csv")})
    assert "must hold a file" in problem(response, 422, "invalid-field")["detail"]


def test_deleting_erases_the_blobs_but_never_from_under_a_job(service, client):
    dataset_id = client.upload_values(**toy_data()).id
    job_id = run_job(client, dataset_id, QUICK_STUDY)
    assert (
        job_id in problem(client.http.delete(f"/v1/datasets/{dataset_id}"), 409, "in-use")["detail"]
    )

    for path in (f"jobs/{job_id}", f"datasets/{dataset_id}"):
        folder = service.data_dir / "blobs" / path
        assert folder.exists()
        assert client.http.delete(f"/v1/{path}").status_code == 204
        assert not [blob for blob in service.blobs() if folder in blob.parents]
        problem(client.http.get(f"/v1/{path}"), 404, "not-found")


def test_synthetic_data_brings_its_truth_and_its_test_set(client):
    response = client.http.post("/v1/datasets/synthetic", json={"n_features": 100, "n_samples": 40})
    assert response.status_code == 201
    made = response.json()
    assert (made["n_samples"], made["n_features"]) == (40, 100)

    job_id = run_job(client, made["id"], QUICK_STUDY)
    held_out_id = client.submit(made["id"], **QUICK_STUDY | {"test_dataset_id": None}).id
    assert client.job(job_id).test_dataset_id == made["test_dataset_id"]
    assert client.job(held_out_id).test_dataset_id is None
    result = get_json(client, f"/v1/jobs/{job_id}/result")
    assert "precision_true" in {row["metric"] for row in result["metrics"]}

    for path in (f"jobs/{job_id}", f"jobs/{held_out_id}", f"datasets/{made['id']}"):
        assert client.http.delete(f"/v1/{path}").status_code == 204
    problem(client.http.get(f"/v1/datasets/{made['test_dataset_id']}"), 404, "not-found")


def test_json_takes_survival_and_a_design(client):
    about = {
        "labels": None,
        "times": [5, 2.5, None, 8],
        "events": [True, 0, 1, "dead"],
        "cohorts": ["a", "b", "a", None],
        "covariates": {"age": [61, None, 50, 48.5]},
        "assay": "log_intensities",
    }
    made = client.http.post("/v1/datasets", json=toy_data(4, 2) | about).json()
    assert made["outcome_summary"] == "2 events, longest follow-up 8"
    assert (made["n_samples"], made["assay"]) == (3, "log_intensities")
    assert made["roles"] == {
        "time": "time",
        "event": "event",
        "cohort": "cohort",
        "age": "covariate",
    }


@pytest.mark.parametrize("outcome", ["continuous", "survival"])
def test_synthetic_data_has_any_outcome(client, outcome):
    spec = {"outcome": outcome, "n_features": 20, "n_samples": 20, "n_test": 20}
    assert client.http.post("/v1/datasets/synthetic", json=spec).json()["outcome"] == outcome


def test_data_sets_are_combined_as_cohorts(client):
    other = "id,class,c,b,age\ns1,y,1,20,50\ns2,x,3,40,61\n"
    ids = [upload(client, text).json()["id"] for text in (TABLE, other, other.replace("x", "X2"))]

    def combined(*ids, **fields):
        return client.http.post("/v1/datasets/combined", json={"dataset_ids": ids, **fields})

    made = client.combine(ids[:2], cohorts=["Wien", "Paris"]).model_dump(mode="json")
    assert (made["n_features"], made["classes"], made["n_missing"]) == (1, {"x": 3, "y": 2}, 1)
    assert made["roles"] == {"cohort": "cohort", "class": "label", "age": "covariate"}
    unshared = [each["message"] for each in made["warnings"] if each["code"] == "unshared_features"]
    assert [each[-4:] for each in unshared] == ["'a'.", "'c'."]
    problem(combined(ids[0], ids[0]), 422, "repeated-name")
    problem(combined(ids[0], ids[2]), 422, "outcome-mismatch")
    problem(combined(*ids[:2], cohorts=["Wien"]), 422, "shape-mismatch")
    problem(combined(ids[0], "ds_none"), 404, "not-found")


def test_pages_go_newest_first_and_ignore_later_uploads(client):
    ids = [client.upload_values(**toy_data(4, 2)).id for _ in range(4)]
    first = get_json(client, "/v1/datasets", page_size=2)
    client.upload_values(**toy_data(4, 2))
    second = get_json(client, "/v1/datasets", page_size=2, page_token=first["next_page_token"])
    assert [item["id"] for item in first["items"] + second["items"]] == ids[::-1]
