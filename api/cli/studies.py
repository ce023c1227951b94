"""A study for the command line: run in this process, or by a service."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from rich.console import Console
from rich.text import Text

from api.cli.exits import Exit, stop
from api.cli.terminal import print_notices, print_reading
from stabcore.base.errors import InputError
from stabcore.base.outside import CommandError, Programs
from stabcore.base.records import FeatureRecord
from stabcore.base.resources import DatasetInfo, Job
from stabcore.base.results import Answer, Result, Verdict
from stabcore.base.signature import Signature
from stabcore.library.progress import announcing_compilation, progress_bar
from stabcore.report.findings import Findings
from stabcore.report.words.formatting import decimal, metric_title, printable

if TYPE_CHECKING:
    from stabcore.client import Client
    from stabcore.intake import Reading


@dataclass(frozen=True)
class Finished:
    findings: Findings
    shortlist: list[FeatureRecord]
    signature: Signature | None
    writers: dict[str, Callable[[Path], object]]
    """By the name of the route that serves the same file."""
    signature_of: Callable[[str], Signature | None]
    """A given list's, by its name."""


def run_here(
    console: Console,
    upload: dict[str, Any],
    tested: dict[str, Any],
    study: dict[str, Any],
    external: Programs,
    workers: int,
) -> Finished:
    """`upload` and `tested` are the arguments of `read_table`, for the data and any test set."""
    from stabcore.engine.study import FirstAnswer, run_study
    from stabcore.intake import read_table
    from stabcore.planning.plan import make_plan
    from stabcore.planning.profile import profile_of
    from stabcore.planning.spec import StudySpec
    from stabcore.report import spreadsheets
    from stabcore.report.labels import Labels

    def read(fields: dict[str, Any]) -> "Reading":
        return read_table(**{name: each for name, each in fields.items() if each not in (None, ())})

    def tell(first: FirstAnswer) -> None:
        if first.is_early:
            _print_answer(console, first.verdict, first.answer)

    name = " + ".join(each.name for each in (upload["file"], *upload["blocks"]))
    tags = study.pop("tags", {})
    with announcing_compilation(console):
        reading = read(upload)
        outline = reading.dataset.outline
        about: dict[str, Any] = {
            "n_samples": len(outline.samples),
            "n_features": len(outline.features),
        }
        about |= {"n_missing": outline.n_missing, "sha256": outline.sha256} | profile_of(outline)
        stored = {"id": "", "test_dataset_id": None, "created_at": datetime.now(UTC)}
        how = {"name": name, "warnings": reading.warnings, "reading": reading.layout}
        print_reading(
            console,
            DatasetInfo.model_validate({**about, **stored, **how, "classes": outline.classes}),
        )
        test, uploads = None, {"data": reading.options}
        if tested:
            test = (other := read(tested)).dataset
            uploads["test_set"] = other.options
            print_notices(console, other.warnings, "In the test set: ")
        plan = make_plan(StudySpec(**study), outline, test.outline if test else None)
        try:
            with progress_bar(console) as show:
                done = run_study(
                    plan.spec,
                    reading.dataset,
                    test,
                    external=external,
                    workers=workers,
                    progress=show,
                    on_answer=tell,
                )
        except (CommandError, InputError) as error:
            stop(Exit.JOB_FAILED, str(error))

    findings, archive = Findings(done.result), done.archive
    focus = findings.selector, findings.k, findings.sample_size
    labels = Labels.of(archive.outline)
    shortlist = labels.on(archive.shortlist(*focus))

    told: dict[str, Any] = {"name": name, "audit": reading.warnings, "tags": tags}
    told["uploads"] = uploads

    def report() -> list[str]:
        from stabcore.report.page import render_report

        return [render_report(done.result, archive, **told)]

    def write_paper(path: Path) -> None:
        from stabcore.report.paper import render_paper

        path.write_bytes(render_paper(done.result, archive, **told))

    def writer(text: Callable[[], Any]) -> Callable[[Path], object]:
        return lambda path: path.write_bytes("".join(text()).encode())

    writers = {
        "report": writer(report),
        "paper.zip": write_paper,
        "features.csv": writer(lambda: spreadsheets.features(*focus, shortlist)),
        "associations.csv": writer(lambda: spreadsheets.associations(archive.associations, labels)),
        "sets.csv": writer(lambda: spreadsheets.sets(archive.sets or [])),
    }
    return Finished(
        findings, shortlist, archive.signature, writers, partial(archive.signature_of, None)
    )


def run_there(
    console: Console,
    client: "Client",
    dataset: DatasetInfo,
    study: dict[str, Any],
    external: Programs | None = None,
    workers: int | None = None,
) -> Finished:
    """An interrupt cancels the job, and so does an outside selector that fails."""
    import httpx

    from stabcore.client import ServiceError
    from stabcore.client.client import Download

    print_reading(console, dataset)
    job = client.submit(dataset.id, **study)
    try:
        with progress_bar(console) as show:
            wait = partial(client.wait, job.id, lambda now: show(*_state(now)), workers=workers)
            job = wait(external=external, until="answer")
            if job.answer and not job.done:
                _print_answer(console, job.verdict, job.answer)
                job = wait(external=external)
    except (CommandError, KeyboardInterrupt, ServiceError) as error:
        if isinstance(error, ServiceError) and error.problem.status != 422:
            raise
        with suppress(ServiceError, httpx.TransportError):
            client.cancel(job.id)
        if isinstance(error, KeyboardInterrupt):
            raise
        stop(Exit.JOB_FAILED, str(error))
    if job.status != "succeeded":
        stop(Exit.JOB_FAILED, job.error.detail if job.error else "The job was canceled.")
    result: Result = client.result(job.id)

    try:
        signature = client.signature(job.id)
    except ServiceError as error:
        if error.kind != "no-signature":
            raise
        signature = None

    def writer(what: Any) -> Callable[[Path], object]:
        return lambda path: client.download(job.id, what, path)

    writers = {what: writer(what) for what in get_args(Download)}
    return Finished(
        Findings(result),
        list(client.features(job.id)),
        signature,
        writers,
        partial(client.signature, job.id, None),
    )


def _print_answer(console: Console, verdict: Verdict | None, answer: Answer) -> None:
    """In short, among the messages. The findings give it in full once the study is over."""
    lines = [verdict.text] if verdict else []
    if answer.features:
        lines.append(f"The list to take: {', '.join(answer.labels or answer.features)}.")
    if found := answer.performance:
        figures = f"{decimal(found.value)} (95%: {decimal(found.low)} to {decimal(found.high)})"
        is_doubted = verdict and verdict.doubts_features and found.basis != "test_set"
        lines.append(
            f"{'Apparent' if is_doubted else 'Held-out'} {metric_title(found.metric)}: {figures}."
        )
    console.print(Text("The answer, while the rest of the study goes on:", "bold"))
    for line in lines:
        console.print(Text(printable(line)))


def _state(job: Job) -> tuple[float, str]:
    if not job.waiting_for:
        return job.progress, job.status
    left = job.waiting_for.open_tasks
    return 1 - sum(left.values()) / job.waiting_for.n_tasks, "answering tasks"
