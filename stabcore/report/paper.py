"""All that a paper needs of a study, as one ZIP file that is the same each time it is made.

Its tables, figures and methods are the page's own objects, so the two cannot disagree.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from stabcore.analyses.archive import Archive
from stabcore.base.results import LEVEL, Result
from stabcore.report import charts, page, spreadsheets
from stabcore.report.charts.base import Chart
from stabcore.report.findings import FullFindings
from stabcore.report.words import checklist, comparison
from stabcore.report.words.formatting import printable
from stabcore.report.words.methods import methods, references
from stabcore.report.words.topics import samples
from stabcore.report.words.topics.base import Table

LONGEST_NAME = 60
UNIX, READABLE = 3, 0o100644 << 16
OPENING = """\
This folder holds what a paper needs of one Stabcore study. Start with report.html.

The files in tables/ and figures/ are the report's own, with its rounding. The other CSV files have
every digit. In a CSV file, a name that starts with =, +, - or @ has an apostrophe before it, so
that no spreadsheet runs it as a formula.
"""


@dataclass(frozen=True)
class File:
    path: str
    about: str
    """For the README. A table's or a figure's is its legend."""
    pieces: Iterable[str]
    section: str = ""
    """The slug of the report's section that shows it."""


def render_paper(result: Result, archive: Archive, **about: Any) -> bytes:
    """The ZIP file. `about` are the further arguments of `render_report`."""
    findings = FullFindings(result, archive)
    report = page.render_report(result, archive, **about)
    paragraphs = methods(findings)
    files = [
        File("report.html", "The report, which needs no network.", [report]),
        File("methods.txt", "The methods and their references.", _methods(findings, paragraphs)),
        *_records(findings),
        *_uploads(about.get("uploads")),
        *_exhibits(findings),
    ]
    places = defaultdict(list, {title: [f"methods.txt, under {title}"] for title in paragraphs})
    for each in files:
        places[each.section or each.path].append(each.path)
    items = spreadsheets.any_table(checklist.HEADER, checklist.rows(findings, places))
    files.insert(2, File("tripod-ai.csv", checklist.ABOUT, items))
    contents = (f"\n{each.path}\n    {printable(each.about)}\n" for each in files)
    return _zipped([File("README.txt", "", [OPENING, *contents]), *files])


def _methods(findings: FullFindings, paragraphs: dict[str, str]) -> Iterator[str]:
    yield from (f"{title}\n{printable(text)}\n\n" for title, text in paragraphs.items())
    yield from (f"{line}\n" for line in ("References", *references(findings)))


def _records(findings: FullFindings) -> Iterator[File]:
    """As on the page, a study without a signal has no list, and no figure of prediction."""
    archive, labels = findings.archive, findings.labels
    if listed := findings.listed:
        text = spreadsheets.features(findings.selector, findings.k, findings.sample_size, listed)
        yield File("list.csv", "The report's list of features, best first.", text)
    if findings.has_signal:
        about = f"Every discovery: each feature with a q-value of {LEVEL} or less, listed or not."
        text = spreadsheets.associations(archive.associations, labels, highest_q=LEVEL)
        yield File("discoveries.csv", about, text)
    if len(archive.associations):
        text = spreadsheets.associations(archive.associations, labels)
        yield File("all-features.csv", "The test of every feature, smallest p first.", text)
    if sets := archive.sets:
        yield File("sets.csv", "The test of every set of features.", spreadsheets.sets(sets))
    if signature := findings.signature:
        about = "The fitted model. `stabcore predict` scores new samples with it."
        yield File("signature.json", about, [signature.model_dump_json()])
    tables = comparison.comparisons(findings)
    cells = [cell for each in tables for row in each.rows.values() for cell in row if cell]
    yield File("selectors.csv", "The selectors' figures, compared.", spreadsheets.metrics(cells))
    if rankings := comparison.rankings(findings):
        text = spreadsheets.rankings(rankings, labels)
        yield File("selectors-lists.csv", "Each selector's list on all samples.", text)
    job = page.as_json(findings.job)
    yield File("settings.json", "The study's settings, with every default filled in.", [job])


def _uploads(options: dict[str, Any] | None) -> Iterator[File]:
    if options:
        about = "The options that the data was read with, beside the defaults."
        yield File("upload-options.json", about, [page.as_json(options)])


def _exhibits(findings: FullFindings) -> Iterator[File]:
    """The tables and the figures, each numbered in the page's order."""
    sections = page.sections(findings)
    tables = [(section.slug, table) for section, _ in sections for table in section.tables]
    # The page leaves out some columns of a wide sheet.
    shown = [table for _, table in tables]
    whole = (each for each in samples.characteristics(findings) if each not in shown)
    tables += [("samples", replace(t, title=f"{t.title}, with every column")) for t in whole]
    figures = [("", chart) for chart in charts.leading(findings)]
    figures += [(section.slug, chart) for section, own in sections for chart in own]
    for number, (slug, table) in enumerate(tables, 1):
        yield File(f"tables/{_name(number, table.title)}.csv", _legend(table), _csv(table), slug)
    for number, (slug, chart) in enumerate(figures, 1):
        yield File(f"figures/{_name(number, chart.slug)}.svg", _legend(chart), [chart.svg], slug)


def _name(number: int, title: str) -> str:
    """A title may hold any text of the user's, and a file's name only what every system takes."""
    words = re.findall("[a-z0-9]+", title.lower())
    return "-".join([f"{number:02}", *words])[:LONGEST_NAME].rstrip("-")


def _legend(exhibit: Table | Chart) -> str:
    return f"{exhibit.title}{'.' * (not exhibit.title.endswith('?'))} {exhibit.caption}"


def _csv(table: Table) -> Iterator[str]:
    has_notes = any(under for _, under, _ in table.rows)
    rows = ([name, *figures, *[under] * has_notes] for name, under, figures in table.rows)
    return spreadsheets.any_table([*table.header, *["Note"] * has_notes], rows)


def _zipped(files: Iterable[File]) -> bytes:
    content = io.BytesIO()
    with ZipFile(content, "w") as folder:
        for each in files:
            # It records neither the time nor the system that made it.
            entry = ZipInfo(each.path)
            entry.create_system, entry.external_attr = UNIX, READABLE
            entry.compress_type = ZIP_DEFLATED
            with folder.open(entry, "w") as file:
                file.writelines(piece.encode() for piece in each.pieces)
    return content.getvalue()
