"""A data folder that an earlier release wrote opens whole."""

import re
import shutil

import pytest

from benchmarks.harness.service import Service, connect, run_command
from tests.fixtures.problems import problem
from tests.report.making import unzipped
from tests.upgrade.replies import (
    BEFORE_0_3,
    NAMES,
    RELEASES,
    changed_figures,
    changed_predictions,
    changed_replies,
    changed_reruns,
    changed_validations,
    differences,
    reply,
    unpack,
)


@pytest.fixture(scope="module", params=NAMES)
def old(request, tmp_path_factory):
    """The API on an old folder. It has no worker, so that the waiting job goes on waiting."""
    folder = tmp_path_factory.mktemp("upgrade")
    record = unpack(RELEASES / f"{request.param}-sqlite.tar.xz", folder)
    shutil.copytree(folder / "data", folder / "untouched")
    assert run_command("migrate", data_dir=folder / "data").returncode == 0
    with (
        Service("api", folder / "data") as service,
        connect(service.client.http.base_url, record["key"]) as client,
    ):
        service.record, service.owner, service.untouched = record, client, folder / "untouched"
        service.release = request.param
        yield service


def test_every_reply_is_the_same(old):
    assert changed_replies(old.owner, old.record) == []


def test_stored_signatures_give_the_same_scores_and_validations(old, tmp_path):
    assert changed_predictions(old.owner, old.record, tmp_path) == []
    assert changed_validations(old.owner, old.record, tmp_path) == []


def test_a_revision_is_refused_with_its_cause(old):
    stored = list(old.owner.datasets())
    assert stored
    for each in stored:
        response = old.owner.http.post(f"/v1/datasets/{each.id}/revisions", json={"name": "New"})
        assert "before 0.4" in problem(response, 409, "not-revisable")["detail"]
        assert not each.revisable


def test_the_key_is_still_needed(old):
    problem(old.client.http.get("/v1/jobs"), 401, "missing-key")


def test_an_order_that_is_sent_again_finds_its_job(old):
    waiting = old.owner.job(old.record["jobs"]["waiting"])
    assert old.owner.submit(waiting.dataset_id, **old.record["order"]).id == waiting.id


def test_each_report_names_its_shortlist(old):
    studies = old.record.get("signatures", ())
    finished = [job.id for job in old.owner.jobs(status="succeeded")]
    assert len(finished) == 8 + ("interaction" in old.record["jobs"]) + len(studies)
    for job_id in finished:
        page = old.owner.http.get(f"/v1/jobs/{job_id}/report").raise_for_status().text
        shortlist = reply(old.owner, f"/v1/jobs/{job_id}/features.csv")["body"]
        assert shortlist
        assert [row["feature"] for row in shortlist[:5] if row["feature"] not in page] == []
        paper = old.owner.http.get(f"/v1/jobs/{job_id}/paper.zip").raise_for_status().content
        assert unzipped(paper)["report.html"] == page
        if old.release in BEFORE_0_3:  # They did none of this.
            assert not re.search("outcome in it|widened by|was calibrated|only within each", page)


def test_the_waiting_jobs_give_what_their_release_gave(old, tmp_path):
    with (
        Service("serve", old.untouched, workers=1) as service,
        connect(service.client.http.base_url, old.record["key"]) as client,
    ):
        assert changed_figures(client, old.record, old.release) == []
        assert changed_reruns(client, old.record) == []


def test_the_comparison_allows_new_fields_and_nothing_else():
    before = {"rows": [{"value": 0.5, "low": None}]}
    assert not list(differences(before, {"rows": [{"value": 0.5, "low": None, "new": 1}]}))
    for rows in ([], [{"value": 0.5}], [{"value": 0.5 + 1e-15, "low": None}], before["rows"] * 2):
        assert len(list(differences(before, {"rows": rows}))) == 1
