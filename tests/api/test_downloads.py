import csv
import io

import httpx
import pandas as pd
import pytest

from stabcore.base.records import RankingRecord
from stabcore.client import ServiceError
from stabcore.report import spreadsheets
from stabcore.report.labels import Labels
from tests.report.making import FORMULA, SCRIPT, unzipped


@pytest.fixture
def read(client, job_id, tmp_path):
    def read(what, **query):
        client.download(job_id, what, tmp_path / what, **query)
        return pd.read_csv(tmp_path / what, float_precision="round_trip")

    return read


def test_the_metrics_table_is_the_result(client, job_id, read):
    expected = pd.DataFrame(client.result(job_id).model_dump()["metrics"])
    table = read("metrics.csv")
    assert list(table) == list(expected)
    columns = ["selector", "metric", "k", "value", "low", "chance", "p_value"]
    pd.testing.assert_frame_equal(table[columns], expected[columns], check_exact=True)


def test_the_shortlist_is_by_default_the_recommended_one(client, job_id, read):
    best = client.result(job_id).recommendation.choices[0]
    table = read("features.csv")
    assert set(zip(table.selector, table.k, strict=True)) == {(best.selector, best.k)}
    records = list(client.features(job_id, selector="E-relieff", k=8))
    table = read("features.csv", selector="E-relieff", k=8)
    assert list(table.feature) == [each.feature.replace(FORMULA, f"'{FORMULA}") for each in records]
    assert list(table.frequency) == [each.frequency for each in records]


def test_rankings_have_a_row_a_feature(client, job_id, read):
    assert len(read("rankings.csv")) == 2 * (9 + 1) * 20
    which = {"selector": "f_statistic", "replicate": "full", "top": 4}
    [ranking], table = client.rankings(job_id, **which), read("rankings.csv", **which)
    assert (list(table.score), list(table["rank"])) == (ranking.scores, ranking.ranks)
    assert SCRIPT in set(table.feature)


@pytest.mark.parametrize(
    ("what", "query"),
    [("rankings.csv", "selector"), ("rankings.csv", "replicate"), ("features.csv", "k")],
)
def test_a_wrong_query_is_refused_before_the_stream_starts(read, what, query, tmp_path):
    with pytest.raises(ServiceError) as refusal:
        read(what, **{query: "99"})
    assert (refusal.value.problem.status, refusal.value.problem.parameter) == (422, query)
    assert not (tmp_path / what).exists()


@pytest.mark.parametrize("name", ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", " \r\n=1"])
def test_no_text_cell_starts_a_formula_and_numbers_stay_numbers(name):
    record = RankingRecord(
        selector=name, replicate=0, features=[name], scores=[-1.5], ranks=[1], members=[[name, "b"]]
    )
    _, row = csv.reader(
        io.StringIO("".join(spreadsheets.rankings([record], Labels({name: name}))), newline="")
    )
    assert row == [f"'{name}", "0", "1.0", f"'{name}", "-1.5", f"'{name} | b", f"'{name}"]


def test_the_report_is_served_as_a_page_with_the_jobs_tags(url, job_id):
    reply = httpx.get(f"{url}/v1/jobs/{job_id}/report", trust_env=False, timeout=None)
    assert reply.headers["content-type"] == "text/html; charset=utf-8"
    assert "<dt>&lt;b&gt;tag</dt><dd>&lt;i&gt;value</dd>" in reply.text
    assert "cohort.csv" in reply.text


def test_the_download_for_a_paper_holds_what_the_other_routes_serve(client, job_id, tmp_path):
    reply = client.http.get(f"/v1/jobs/{job_id}/paper.zip")
    assert reply.headers["content-type"] == "application/octet-stream"
    assert reply.headers["content-disposition"] == f'attachment; filename="{job_id}-paper.zip"'
    files = unzipped(reply.content)
    for name, route in {"report.html": "report", "all-features.csv": "associations.csv"}.items():
        assert files[name].encode() == client.http.get(f"/v1/jobs/{job_id}/{route}").content
    client.download(job_id, "paper.zip", tmp_path / "again.zip")
    assert (tmp_path / "again.zip").read_bytes() == reply.content
