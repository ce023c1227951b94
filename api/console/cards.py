"""A finished study's answer for its card, in the report's own words and figures."""

from fastapi import APIRouter

from api.results.routes import JobArchive, JobResult
from stabcore.base.model import Model, Notice
from stabcore.report.findings import FullFindings
from stabcore.report.words.answer import Opening, answer, cautions
from stabcore.report.words.topics.base import Table
from stabcore.report.words.topics.decision import threshold_table

router = APIRouter(prefix="/v1/console", include_in_schema=False)


class Card(Model):
    answer: Opening
    cautions: list[Notice]
    threshold: Table | None


# As a POST, it works through the job's outputs in a heavy request's process.
@router.post("/jobs/{job_id}/card")
def make_card(result: JobResult, archive: JobArchive) -> Card:
    findings = FullFindings(result, archive)
    rule = findings.signature.decision if findings.signature else None
    return Card(
        answer=answer(findings),
        cautions=cautions(findings),
        threshold=threshold_table(rule) if rule else None,
    )
