"""A job's signature, transferred to a site over HTTP."""

import pytest

from stabcore.client import ServiceError
from tests.analyses.test_sites import counts, cycles


def written(path, X, y):
    X.assign(**{"class": y}).to_csv(path, index_label="sample")
    return path


def test_a_site_is_made_used_and_deleted(client, tmp_path):
    study = client.upload(written(tmp_path / "study.csv", *counts(60, 0)))
    brief = {"top_k": [2, 4], "resampling": {"repeats": 2}, "permutations": 2, "forecast": None}
    job = client.wait(client.submit(study.id, selectors=[{"method": "panel"}], **brief).id).id
    batch, new = (written(tmp_path / f"{seed}.csv", *cycles(40, seed)) for seed in (1, 2))
    assert {each.predicted for each in client.predict(job, new, assay="ct").items} == {None}

    made = client.transfer(job, batch, k=4, name="Pune 2")
    assert (made.signature.site.n_known, made.warnings[0].code) == (40, "other_assay")
    assert client.sites(job) == ["Pune 2"]
    assert client.signature(job, site="Pune 2") == made.signature
    assert client.predict(job, new, site="Pune 2").items[0].predicted in ("case", "control")
    calls = client.validate(job, new, site="Pune 2").calls
    assert sum(each.count for each in calls if each.actual == each.predicted) >= 32
    with pytest.raises(ServiceError, match="already"):
        client.transfer(job, batch, name="Pune 2")
    with pytest.raises(ServiceError, match="alone"):
        client.signature(job, k=2, site="Pune 2")

    client.delete_site(job, "Pune 2")
    assert client.http.get(f"/v1/jobs/{job}/signature?site=Pune 2").status_code == 404
