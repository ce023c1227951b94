"""A running job's verdict, answer and signature."""

import pandas as pd
import pytest

from benchmarks.harness.studies import ENDLESS_STUDY
from stabcore.client import ServiceError
from tests.fixtures.service import WIDE

SLOW = [{"method": "panel"}, *ENDLESS_STUDY["selectors"]]


def test_a_running_job_has_its_answer_and_scores_new_samples(client, wide_id, tmp_path):
    job = client.submit(wide_id, selectors=SLOW, top_k=[3, 10])
    assert (job.verdict, job.answer) == (None, None)
    job = client.wait(job.id, until="answer")
    assert (job.status, job.verdict.conclusion) == ("running", "signal")
    assert sorted(job.answer.features) == ["g0", "g1", "g2"]
    signature = client.signature(job.id)
    assert signature.features == job.answer.features
    assert signature.performance == job.answer.performance
    assert len(client.signature(job.id, k=10).features) == 10
    pd.DataFrame(WIDE["values"], WIDE["samples"], WIDE["features"]).to_csv(tmp_path / "new.csv")
    scored = client.predict(job.id, tmp_path / "new.csv").items
    assert [each.predicted for each in scored] == WIDE["labels"]
    with pytest.raises(ServiceError, match="still running"):
        client.result(job.id)

    client.cancel(job.id)
    assert client.wait(job.id).answer == job.answer
    with pytest.raises(ServiceError, match="canceled"):
        client.signature(job.id)


def test_a_finished_job_has_the_answer_of_its_result(client, job_id):
    answer, result = client.job(job_id).answer, client.result(job_id)
    assert answer.features == result.recommendation.features != []
    assert answer.performance == result.performance
