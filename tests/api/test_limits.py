import pytest

from api.jobs import service
from api.jobs.schemas import JobRequest
from benchmarks.harness.studies import QUICK_STUDY
from stabcore.base.errors import InputError
from stabcore.data.table import SampleTable, columns_of
from stabcore.engine.schedule import Schedule
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from tests.report.making import write_table
from worker.settings import Settings


@pytest.mark.parametrize(
    ("limit", "field", "unit", "kind"),
    [
        ("max_job_cpu_hours", "cpu_seconds", 3600, "job-too-large"),
        ("max_job_memory_gb", "memory_bytes", 1e9, "job-needs-too-much-memory"),
    ],
)
def test_a_limit_applies_to_the_dry_runs_figure(store, dataset, limit, field, unit, kind):
    # A forecast that was not asked for would be dropped to fit the limit.
    request = JobRequest(dataset_id=store.datasets.add(dataset).id, **QUICK_STUDY, forecast=None)
    needed = getattr(service.estimate(store, Settings(), request), field) / unit
    with pytest.raises(InputError, match=f"STABCORE_{limit.upper()}") as refusal:
        service.submit(store, Settings(**{limit: 0.99 * needed}), request, None)
    assert refusal.value.kind == kind
    assert store.jobs.newest(1) == []
    assert service.submit(store, Settings(**{limit: 1.01 * needed}), request, None).id


def test_the_defaults_admit_ensembles_on_a_methylation_array(dataset):
    outline = dataset.outline.model_copy(
        update={
            "features": [f"cg{at}" for at in range(850_000)],
            "table": SampleTable(
                ids=[f"s{at}" for at in range(200)],
                columns=columns_of({"labels": ["case", "control"] * 100}),
            ),
        }
    )
    selectors = [{"method": name, "ensemble": {"bags": 40}} for name in ("svm_rfe", "relieff")]
    plan = Schedule(make_plan(StudySpec(selectors=selectors), outline))
    assert 2e9 < plan.memory_bytes < Settings().max_job_memory_gb * 1e9
    assert plan.seconds < Settings().max_job_cpu_hours * 3600


def test_a_validation_takes_a_file_as_large_as_an_upload(client, job_id, tmp_path):
    path = write_table(tmp_path / "wide.csv", n_samples=60, n_features=3000, seed=1)
    assert path.stat().st_size > 1_000_000
    assert client.validate(job_id, path).n_samples == 60
