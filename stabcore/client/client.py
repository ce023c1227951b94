"""A typed client for the HTTP API. It retries where that is safe, and pages by itself."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeVar
from urllib.parse import quote

import httpx
from pydantic import ValidationError

from stabcore.base.cohorts import Cohorts
from stabcore.base.model import Model
from stabcore.base.outside import Errand, Programs, run_errands
from stabcore.base.problems import Problem, make_problem
from stabcore.base.records import Association, FeatureRecord, RankingRecord, ReplicateRecord
from stabcore.base.resources import DatasetInfo, Job, Task
from stabcore.base.results import Result
from stabcore.base.sets import SetRecord
from stabcore.base.signature import Predictions, Signature, SiteNames, Transferred
from stabcore.base.validation import Validation
from stabcore.client.retries import retrying

Reply = TypeVar("Reply", bound=Model)
Download = Literal[
    "report", "paper.zip", "metrics.csv", "features.csv", "associations.csv", "sets.csv",
    "rankings.csv",
]  # fmt: skip


class ServiceError(Exception):
    """The service refused a request."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.detail)
        self.problem = problem

    @property
    def kind(self) -> str:
        """The last part of the problem's `type`, such as `not-found`."""
        return self.problem.type.rpartition(":")[2]


class Client:
    """Raises `ServiceError` for a refusal, and `httpx.TransportError` if nothing answers.

    Further options, such as `verify`, go to `httpx.Client`. That client is `http`, which sends any
    request with the key, and neither retries nor raises for a refusal.
    """

    def __init__(
        self,
        url: str = "http://127.0.0.1:8000",
        key: str | None = None,
        *,
        retries: int = 5,
        **options: Any,
    ) -> None:
        self._retries = retries
        # A large upload is answered only once it has been parsed.
        options.setdefault("timeout", httpx.Timeout(900, connect=10))
        self.http = httpx.Client(base_url=url, **options)
        if key:
            self.http.headers["Authorization"] = f"Bearer {key}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.http.close()

    def upload(
        self, file: str | Path, annotations: str | Path | None = None, **fields: Any
    ) -> DatasetInfo:
        """Store a file. `fields` are those of the upload form, such as `label` or `sets`."""
        return self._post_form(DatasetInfo, "/datasets", file, annotations, fields)

    def upload_values(self, **fields: Any) -> DatasetInfo:
        """Store `features`, `samples`, `labels` and `values`, given as lists."""
        return self._ask(DatasetInfo, "POST", "/datasets", repeatable=False, json=fields)

    def generate(self, **fields: Any) -> DatasetInfo:
        """Generate a data set whose true features are known."""
        return self._ask(DatasetInfo, "POST", "/datasets/synthetic", repeatable=False, json=fields)

    def combine(self, dataset_ids: Sequence[str], **fields: Any) -> DatasetInfo:
        """Join stored data sets into one, in which each is a cohort."""
        body = fields | {"dataset_ids": list(dataset_ids)}
        return self._ask(DatasetInfo, "POST", "/datasets/combined", repeatable=False, json=body)

    def revise(self, dataset_id: str, /, **changes: Any) -> DatasetInfo:
        """Store a new data set from this one's upload, with changed fields. None unsets one."""
        path = f"/datasets/{dataset_id}/revisions"
        return self._ask(DatasetInfo, "POST", path, repeatable=False, json=changes)

    def datasets(self) -> Iterator[DatasetInfo]:
        return self._list(DatasetInfo, "/datasets", {})

    def delete_dataset(self, dataset_id: str) -> None:
        self._send("DELETE", f"/datasets/{dataset_id}")

    def submit(
        self, dataset_id: str, /, *, idempotency_key: str | None = None, **study: Any
    ) -> Job:
        """Queue a study. However often the request is sent, it makes one job."""
        headers = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        body = study | {"dataset_id": dataset_id}
        return self._ask(Job, "POST", "/jobs", json=body, headers=headers)

    def job(self, job_id: str) -> Job:
        return self._ask(Job, "GET", f"/jobs/{job_id}")

    def jobs(self, **filters: Any) -> Iterator[Job]:
        return self._list(Job, "/jobs", filters)

    def wait(
        self,
        job_id: str,
        watch: Callable[[Job], object] = lambda job: None,
        *,
        external: Programs | None = None,
        workers: int | None = None,
        until: Literal["done", "answer"] = "done",
    ) -> Job:
        """Poll until the job is done, in whichever way, or has its answer. `watch` sees each poll.

        `external` answers the tasks of outside selectors, `workers` at a time. For each name it has
        a command, or a function from the path of a task's file to feature names. If one fails, its
        error is raised, and the job goes on waiting with the answers so far.
        """
        pause = 0.1
        while True:
            job = self.job(job_id)
            watch(job)
            if job.done or (until == "answer" and job.answer):
                return job
            if job.waiting_for and external and external.keys() & job.waiting_for.open_tasks.keys():
                self._answer_tasks(job_id, external, workers, watch)
            time.sleep(pause)
            pause = min(1.0, 1.2 * pause)

    def tasks(self, job_id: str, **query: Any) -> Iterator[Task]:
        """Those of the job's outside selectors, by `selector` and `answered`."""
        return self._list(Task, f"/jobs/{job_id}/tasks", query)

    def download_task(self, job_id: str, task_id: str, to: str | Path) -> None:
        """Save a task's data as CSV."""
        Path(to).write_bytes(self._send("GET", f"/jobs/{job_id}/tasks/{task_id}/data.csv").content)

    def answer(self, job_id: str, task_id: str, features: Iterable[str]) -> Task:
        """Give a task's features, best first. Of two answers, the first stands."""
        path = f"/jobs/{job_id}/tasks/{task_id}/answer"
        return self._ask(Task, "POST", path, json={"features": list(features)})

    def cancel(self, job_id: str) -> Job:
        return self._ask(Job, "POST", f"/jobs/{job_id}/cancel")

    def delete_job(self, job_id: str) -> None:
        self._send("DELETE", f"/jobs/{job_id}")

    def result(self, job_id: str) -> Result:
        return self._ask(Result, "GET", f"/jobs/{job_id}/result")

    def features(self, job_id: str, **query: Any) -> Iterator[FeatureRecord]:
        """The shortlist, by `selector`, `k` and `sample_size`."""
        return self._list(FeatureRecord, f"/jobs/{job_id}/features", query)

    def associations(self, job_id: str) -> Iterator[Association]:
        """Every tested feature, smallest p first."""
        return self._list(Association, f"/jobs/{job_id}/associations", {})

    def sets(self, job_id: str) -> Iterator[SetRecord]:
        """The sets of features, best first."""
        return self._list(SetRecord, f"/jobs/{job_id}/sets", {})

    def signature(
        self, job_id: str, k: int | None = None, list: str | None = None, site: str | None = None
    ) -> Signature:
        """Of one of the job's `lists`, of the recommended ranking's first k, or for a `site`."""
        path = _of_signature(f"/jobs/{job_id}/signature", k, {"list": list, "site": site})
        return self._ask(Signature, "GET", path)

    def predict(
        self,
        job_id: str,
        file: str | Path,
        annotations: str | Path | None = None,
        k: int | None = None,
        **fields: Any,
    ) -> Predictions:
        """Apply the job's signature to a file of new samples. Nothing is stored."""
        path = _of_signature(f"/jobs/{job_id}/predictions", k, fields)
        return self._post_form(Predictions, path, file, annotations, fields, repeatable=True)

    def validate(
        self,
        job_id: str,
        file: str | Path,
        annotations: str | Path | None = None,
        k: int | None = None,
        **fields: Any,
    ) -> Validation:
        """Judge the job's signature on a file of samples whose outcome is known."""
        path = _of_signature(f"/jobs/{job_id}/validation", k, fields)
        return self._post_form(Validation, path, file, annotations, fields, repeatable=True)

    def transfer(
        self,
        job_id: str,
        file: str | Path,
        annotations: str | Path | None = None,
        k: int | None = None,
        *,
        name: str,
        **fields: Any,
    ) -> Transferred:
        """Lock the signature for the site of this batch. Other calls then take `site=name`."""
        path = _of_signature(f"/jobs/{job_id}/sites", k, fields)
        return self._post_form(Transferred, path, file, annotations, fields | {"name": name})

    def sites(self, job_id: str) -> Sequence[str]:
        return self._ask(SiteNames, "GET", f"/jobs/{job_id}/sites").items

    def delete_site(self, job_id: str, name: str) -> None:
        self._send("DELETE", f"/jobs/{job_id}/sites/{quote(name, safe='')}")

    def held_out_validation(self, job_id: str) -> Validation:
        """The same figures on the study's own held-out samples."""
        return self._ask(Validation, "GET", f"/jobs/{job_id}/validation")

    def cohorts(self, job_id: str) -> Cohorts:
        return self._ask(Cohorts, "GET", f"/jobs/{job_id}/cohorts")

    def rankings(self, job_id: str, **query: Any) -> Iterator[RankingRecord]:
        """By `selector`, `replicate` and `top`."""
        return self._list(RankingRecord, f"/jobs/{job_id}/rankings", query)

    def replicates(self, job_id: str) -> Iterator[ReplicateRecord]:
        return self._list(ReplicateRecord, f"/jobs/{job_id}/replicates", {})

    def download(self, job_id: str, what: Download, to: str | Path, **query: Any) -> None:
        """Save the report, `paper.zip` or a table. One that breaks off leaves `to` as it was."""
        body = self._send("GET", f"/jobs/{job_id}/{what}", params=_given(query)).content
        Path(to).write_bytes(body)

    def _answer_tasks(
        self, job_id: str, programs: Programs, workers: int | None, watch: Callable[[Job], object]
    ) -> None:
        try:
            errands = [
                Errand(
                    task.selector,
                    partial(self.download_task, job_id, task.id),
                    partial(self.answer, job_id, task.id),
                )
                for task in self.tasks(job_id, answered=False, page_size=1000)
                if task.selector in programs
            ]
            run_errands(errands, programs, workers, lambda _: watch(self.job(job_id)))
        except ServiceError as error:
            # The job has ended, or an upgrade has given it new tasks. The next poll tells which.
            if error.kind not in ("job-failed", "job-canceled", "not-found", "other-release"):
                raise

    def _post_form(
        self,
        model: type[Reply],
        path: str,
        file: str | Path,
        annotations: str | Path | None,
        fields: dict[str, Any],
        *,
        repeatable: bool = False,
    ) -> Reply:
        paths = [*_given({"file": file, "annotations": annotations}).items()]
        for field in ("blocks", "sets", "feature_map"):
            given = fields.pop(field, None) or ()
            paths += [
                (field, each) for each in ([given] if isinstance(given, str | Path) else given)
            ]
        with ExitStack() as stack:
            files = [(field, stack.enter_context(open(each, "rb"))) for field, each in paths]
            form = {"files": files, "data": _given(fields)}
            return self._ask(model, "POST", path, repeatable=repeatable, **form)

    def _list(self, model: type[Reply], path: str, query: dict[str, Any]) -> Iterator[Reply]:
        query = _given(query)
        while True:
            page = self._send("GET", path, params=query).json()
            yield from (_parse(model, item) for item in page["items"])
            if page["next_page_token"] is None:
                return
            query["page_token"] = page["next_page_token"]

    def _ask(self, model: type[Reply], method: str, path: str, **request: Any) -> Reply:
        return _parse(model, self._send(method, path, **request).json())

    def _send(
        self, method: str, path: str, *, repeatable: bool = True, **request: Any
    ) -> httpx.Response:
        send = retrying(self._retries, repeatable=repeatable)
        return _checked(send(self.http.request, method, f"/v1{path}", **request))


def _checked(response: httpx.Response) -> httpx.Response:
    if response.is_success:
        return response
    try:
        problem = Problem.model_validate_json(response.content, extra="ignore")
    except ValidationError:
        # A proxy's own page, or another program at that address.
        detail = f"{response.url} answered {response.status_code} {response.reason_phrase}."
        problem = make_problem(response.status_code, "unexpected-reply", detail)
    raise ServiceError(problem)


def _parse(model: type[Reply], fields: Any) -> Reply:
    """A newer service may send fields that this client does not know."""
    return model.model_validate(fields, extra="ignore")


def _of_signature(path: str, k: int | None, fields: dict[str, Any]) -> str:
    """Takes the `list` and the `site` out of the fields."""
    query = {name: fields.pop(name, None) for name in ("list", "site")}
    return str(httpx.URL(path, params=_given({"k": k} | query)))


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, ())}
