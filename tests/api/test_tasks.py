"""Outside selectors over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.harness.calls import await_done, get_items
from benchmarks.harness.outside import PROGRAMS, T_TEST
from benchmarks.harness.service import Service
from benchmarks.harness.studies import toy_data
from stabcore.client import CommandError
from tests.analyses.test_designs import trial
from tests.fixtures.problems import problem

STUDY = {
    "selectors": [{"method": "f_statistic"}, T_TEST],
    "resampling": {"repeats": 2},
    "permutations": 2,
    "top_k": [2, 5],
    "forecast": None,
}
N_TASKS = 1 + 2 * 3 + 2 * 3


@pytest.fixture
def waiting(client, toy_id):
    job = client.submit(toy_id, **STUDY)
    yield job
    client.delete_job(job.id)


def post(client, job, task, features):
    path = f"/v1/jobs/{job.id}/tasks/{task.id}/answer"
    return client.http.post(path, json={"features": features})


@pytest.mark.thorough
def test_a_job_waits_through_a_restart_and_a_t_test_gets_the_figures_of_f(tmp_path, new_backend):
    settings = new_backend()
    with Service("api", tmp_path, **settings) as first:
        job = first.client.submit(first.client.upload_values(**toy_data()).id, **STUDY)
        task, file = next(first.client.tasks(job.id)), tmp_path / "task.csv"
        first.client.download_task(job.id, task.id, file)
        first.client.answer(job.id, task.id, PROGRAMS["t"](file))

    with Service("serve", tmp_path, workers=1, **settings) as second:
        client = second.client
        assert client.job(job.id).waiting_for.open_tasks == {"t": N_TASKS - 1}
        job = client.wait(job.id, external=PROGRAMS, workers=3)
        assert (job.status, job.waiting_for) == ("succeeded", None)
        own, outside = (
            [
                row.model_dump(exclude={"selector"})
                for row in client.result(job.id).metrics
                if row.selector == name
            ]
            for name in ("f_statistic", "t")
        )
        assert len(own) > 10
        assert outside == own
        assert client.answer(job.id, task.id, []).answered
        assert client.http.get(f"/v1/jobs/{job.id}/report").status_code == 200


def test_a_trials_tasks_hold_the_change_that_its_workers_go_by(client, tmp_path):
    trial(0).iloc[:, :43].to_csv(tmp_path / "trial.csv")
    job = client.submit(client.upload(tmp_path / "trial.csv", label="class").id, **STUDY)
    assert client.wait(job.id, external=PROGRAMS).verdict.pattern == "change"
    own, outside = (
        [set(each.features[:5]) for each in client.rankings(job.id, selector=name)]
        for name in ("f_statistic", "t")
    )
    assert outside == own


def test_a_waiting_job_says_what_for_and_offers_workers_nothing(client, toy_id, waiting):
    assert (waiting.status, waiting.waiting_for.open_tasks) == ("waiting", {"t": N_TASKS})
    hours = (waiting.waiting_for.until - waiting.created_at).total_seconds() / 3600
    assert hours == pytest.approx(24, abs=0.01)
    assert waiting.id in [job.id for job in client.jobs(status="waiting")]
    tasks = get_items(client, f"/v1/jobs/{waiting.id}/tasks", page_size=5)
    assert len({task.pop("id") for task in tasks}) == N_TASKS
    assert tasks == [{"selector": "t", "answered": False}] * N_TASKS
    dry_run = client.http.post("/v1/jobs?dry_run=true", json=STUDY | {"dataset_id": toy_id})
    assert dry_run.json()["n_tasks"] == N_TASKS
    assert client.job(waiting.id).started_at is None


def test_answers_come_at_once_and_twice_and_the_first_stands(client, waiting):
    tasks = list(client.tasks(waiting.id))
    client.answer(waiting.id, tasks[0].id, ["g1", "g0"])
    client.answer(waiting.id, tasks[0].id, ["g9"])
    assert client.job(waiting.id).waiting_for.open_tasks == {"t": N_TASKS - 1}
    twice = [task for task in tasks[:0:-1] for _ in range(2)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda task: client.answer(waiting.id, task.id, ["g1", "g0"]), twice))
    assert await_done(client, waiting.id).status == "succeeded"
    rankings = client.rankings(waiting.id, selector="t")
    assert {tuple(each.features) for each in rankings} == {("g1", "g0")}


def test_a_wrong_answer_names_the_feature(client, waiting):
    task = next(client.tasks(waiting.id))
    for name, kind in (("TP53", "unknown-feature"), ("g1", "repeated-feature")):
        refusal = problem(post(client, waiting, task, ["g1", name]), 422, kind)
        assert (repr(name) in refusal["detail"], refusal["pointer"]) == (True, "/features/1")
    assert not list(client.tasks(waiting.id, answered=True))
    problem(client.http.get(f"/v1/jobs/{waiting.id}/tasks/task_0/data.csv"), 404, "not-found")


def test_a_command_that_fails_leaves_the_job_waiting_until_it_is_canceled(client, waiting):
    with pytest.raises(CommandError, match=r"exited with 3\.\nOut of licences"):
        client.wait(waiting.id, external={"t": "sh -c 'echo Out of licences >&2; exit 3'"})
    task = next(client.tasks(waiting.id, answered=False))
    assert client.cancel(waiting.id).status == "canceled"
    problem(post(client, waiting, task, []), 409, "job-canceled")


def test_a_job_that_nobody_answers_fails_in_its_time(client, toy_id):
    job = client.submit(toy_id, **STUDY | {"selectors": [T_TEST | {"wait_hours": 1e-5}]})
    error = await_done(client, job.id).error
    assert error.type.endswith(":tasks-unanswered")
    assert f"{N_TASKS} tasks of 't'" in error.detail
