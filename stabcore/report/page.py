"""The report: one HTML file that needs no network, and is the same each time it is made."""

import json
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from stabcore.analyses.archive import Archive
from stabcore.base.model import Notice
from stabcore.base.results import Result
from stabcore.report import spreadsheets
from stabcore.report.charts import CHARTS, leading
from stabcore.report.charts.base import Chart
from stabcore.report.findings import FullFindings, standing
from stabcore.report.words import comparison, formatting, listing
from stabcore.report.words.answer import answer, cautions, notices
from stabcore.report.words.methods import methods, references
from stabcore.report.words.topics import TOPICS, data, rivals, second
from stabcore.report.words.topics.base import Section
from stabcore.sampling.resampling import FULL

POINTS_SHOWN = 3
FILTERS = (
    *("capital", "counted", "decimal", "metric_title", "effect", "percent"),
    *("first_of", "probability", "series", "why_undefined"),
)

_templates = Environment(
    loader=PackageLoader("stabcore.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {name: getattr(formatting, name) for name in FILTERS}
_templates.filters["standing"] = standing


def render_report(
    result: Result,
    archive: Archive,
    *,
    name: str | None = None,
    audit: Sequence[Notice] = (),
    job_id: str | None = None,
    tags: Mapping[str, str] | None = None,
    uploads: Mapping[str, Mapping[str, Any]] | None = None,
) -> str:
    """`name` and `audit` are the data set's name and the warnings of its upload. `uploads` has the
    options that were given to read the `data`, and any `test_set`."""
    findings = FullFindings(result, archive)
    focus, listed = (findings.selector, findings.k, findings.sample_size), findings.listed
    comparisons = list(comparison.comparisons(findings))
    rankings, beside_answer = comparison.rankings(findings), cautions(findings)
    told, rows = answer(findings), listing.rows(findings)
    return _templates.get_template("report.html").render(
        name=name or "Unnamed data",
        job_id=job_id,
        tags=tags or {},
        findings=findings,
        answer=told,
        points=told.points[:POINTS_SHOWN],
        more_points=told.points[POINTS_SHOWN:],
        ruled_out=" ".join(rivals.ruled_out(findings)),
        checks=" ".join(second.counts(findings)),
        studied=data.studied(findings),
        what_went_in=list(data.what_went_in(findings)),
        cautions=beside_answer,
        audit=audit,
        notes=_by_code(notice for notice in notices(findings) if notice not in beside_answer),
        rows=rows,
        key=list(listing.key(findings, rows)),
        n_in_list=len(archive.ranking(findings.selector, FULL, findings.k).features),
        list_csv="".join(spreadsheets.features(*focus, listed[: comparison.MOST_ATTACHED])),
        sections=sections(findings),
        leading=list(leading(findings)),
        comparisons=comparisons,
        cells=[cell for each in comparisons for row in each.rows.values() for cell in row if cell],
        rankings=rankings,
        rankings_csv="".join(spreadsheets.rankings(rankings, findings.labels)),
        steps=partial(comparison.steps, findings),
        methods=methods(findings),
        references=references(findings),
        job_json=as_json(findings.job),
        uploads_json=uploads and as_json(uploads),
        data_url=_data_url,
    )


def sections(findings: FullFindings) -> list[tuple[Section, list[Chart]]]:
    """Those that have something to show, with their charts."""
    found = [
        (section, [chart for draw in CHARTS.get(section.slug, ()) for chart in draw(findings)])
        for topic in TOPICS
        for section in topic.sections(findings)
    ]
    return [(section, charts) for section, charts in found if section.tables or charts]


def as_json(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, indent=1, ensure_ascii=False)


def _by_code(notices: Iterable[Notice]) -> list[list[Notice]]:
    groups: dict[str, list[Notice]] = {}
    for notice in notices:
        groups.setdefault(notice.code, []).append(notice)
    return list(groups.values())


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"
