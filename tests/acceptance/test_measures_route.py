import pytest

from tests.service.harness import Service, problem


def test_outside_selections_are_scored_over_http(tmp_path):
    sets = [["TP53", "MYC"], ["TP53", "EGFR"]]
    with Service("api", tmp_path) as service:
        reply = service.client.post("/v1/measures", json={"n_features": 10, "sets": sets})
        refusal = service.client.post("/v1/measures", json={"n_features": 2, "sets": sets})
    values = {row["metric"]: row["value"] for row in reply.json()["metrics"]}
    assert (values["dice"], values["kuncheva"]) == pytest.approx((0.5, (10 - 4) / (2 * 8)))
    assert problem(refusal, 422, "unknown-feature")["pointer"] == "/sets/1/1"
