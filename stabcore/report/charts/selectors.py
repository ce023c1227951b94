"""The selectors' figures: side by side, against list length and against sample size."""

from collections.abc import Iterator

from stabcore.base.results import CROSS_COHORT, Metric
from stabcore.measures import MEASURES
from stabcore.report.charts.base import Chart
from stabcore.report.charts.metrics import Curve, MetricColumn, curves, dot_plot
from stabcore.report.charts.svg import DOT, VERMILION, Look
from stabcore.report.findings import FullFindings, defined
from stabcore.report.words.formatting import axis_title, counted, first_of, metric_title, percent

# Past this, a chart has a facet for the answer's selector and for the first of the others.
MOST_FACETS = 18
FORECAST = Look(VERMILION, DOT)
LENGTH, SIZE = "Features in the list, k", "Samples in the study"


def performance_against_k(findings: FullFindings) -> Iterator[Chart]:
    metric, guessing = findings.accuracy_metric, _guessing(findings)
    rows = findings.column(metric) if findings.offers_list else []
    if not metric or not rows or len(findings.top_k) < 2:
        return
    yield Chart(
        "performance-against-k",
        "Prediction against list length",
        "Once a curve levels off, a longer list adds nothing. These figures are not corrected "
        f"for picking the winner.{_interval_note(rows)}{_facet_note(findings)}",
        curves(
            _by_k(findings, metric),
            "k",
            (LENGTH, findings.title_of(metric)),
            None if guessing is None else ("Guessing", guessing),
            findings.row(metric) if findings.above_chance else None,
        ),
    )


def stability_against_k(findings: FullFindings) -> Iterator[Chart]:
    metric = findings.stability_metric
    rows = findings.column(metric)
    if not rows or MEASURES[metric].on != "sets" or len(findings.top_k) < 2:
        return
    yield Chart(
        "stability-against-k",
        "Stability against list length",
        f"This is how well resamples agree on the top k.{_chance_note(findings, rows)}"
        f"{_interval_note(rows)}{_facet_note(findings)}",
        curves(
            _by_k(findings, metric),
            "k",
            (LENGTH, axis_title(metric)),
            chosen=findings.row(metric) if findings.above_chance else None,
        ),
    )


def side_by_side(findings: FullFindings) -> Iterator[Chart]:
    metric, names = findings.stability_metric, findings.selectors
    if not (rows := findings.column(metric)):
        return
    columns = [MetricColumn(metric_title(metric), [findings.row(metric, name) for name in names])]
    what = f"its top {findings.k:,}" if rows[0].k else "the order of all features"
    caption = f"A line is a selector, and shows how well resamples agree on {what}."
    if not MEASURES[metric].higher_is_better:
        caption += " Lower is more stable."
    accuracy = findings.accuracy_metric
    if findings.offers_list and accuracy and findings.column(accuracy):
        figures = [findings.row(accuracy, name) for name in names]
        columns.append(MetricColumn(findings.title_of(accuracy), figures, _guessing(findings)))
        caption += " A list can be stable and useless, so beside that is how well it predicts."
    has_winner = findings.above_chance and len(names) > 1
    yield Chart(
        "selectors",
        "Stability and prediction" if len(columns) > 1 else "Stability",
        caption + _chance_note(findings, rows) + _interval_note(rows),
        dot_plot(
            [findings.titles[name] for name in names],
            columns,
            names.index(findings.selector) if has_winner else None,
        ),
    )


def stability_against_sample_size(findings: FullFindings) -> Iterator[Chart]:
    metric, names, sizes = findings.stability_metric, _facet_names(findings), findings.sample_sizes
    measured = {n: defined([findings.row(metric, n, None, size) for size in sizes]) for n in names}
    if findings.offers_list and len(sizes) > 1 and any(measured.values()):
        at_k = f" Lists hold {counted(findings.k, 'feature')}." * (MEASURES[metric].on == "sets")
        facets = [(findings.titles[n], [Curve("Real outcome", measured[n])]) for n in names]
        yield Chart(
            "stability-against-sample-size",
            "Stability against sample size",
            "This is the agreement among resamples of a subset of that size. If it still climbs, "
            f"more samples would help.{at_k}{_facet_note(findings)}",
            curves(facets, "sample_size", (SIZE, axis_title(metric))),
        )


def forecast(findings: FullFindings) -> Iterator[Chart]:
    rows = {name: defined(findings.forecast(name)) for name in _facet_names(findings)}
    if not findings.offers_list or not any(rows.values()):
        return
    caption = (
        f"This is the share of the top {findings.k:,} that two studies of that size are forecast "
        "to have in common, with its 90% interval. It is about more samples from the same source."
    )
    if across := defined([findings.row(f"{CROSS_COHORT}dice")]):
        caption += f" Between this study's cohorts, the overlap is {percent(across[0].value)}."
    elif findings.above_chance:
        caption += " Plan a study at the same site by this."
    need = findings.need
    yield Chart(
        "forecast",
        "Would more samples help?",
        caption + _facet_note(findings),
        curves(
            [(findings.titles[n], [Curve("Forecast", rows[n], FORECAST, False)]) for n in rows],
            "sample_size",
            (SIZE, axis_title("dice")),
            (f"Target, {percent(need.target)}", need.target) if need else None,
        ),
    )


def _by_k(findings: FullFindings, metric: str) -> list[tuple[str, list[Curve]]]:
    return [
        (findings.titles[name], [Curve("Real outcome", defined(rows))])
        for name in _facet_names(findings)
        for rows in [[findings.row(metric, name, k) for k in findings.top_k]]
    ]


def _guessing(findings: FullFindings) -> float | None:
    """What guessing gives, where lists were compared by a score that has such a level."""
    score = findings.outcome.performance
    return score.chance if (findings.accuracy_metric or "").endswith(score.name) else None


def _facet_names(findings: FullFindings) -> list[str]:
    names = list(dict.fromkeys([findings.selector, *findings.selectors]))[:MOST_FACETS]
    return sorted(names, key=findings.selectors.index)


def _facet_note(findings: FullFindings) -> str:
    return first_of(len(_facet_names(findings)), len(findings.selectors), "selectors")


def _chance_note(findings: FullFindings, rows: list[Metric]) -> str:
    if all(row.chance is None for row in rows):
        return ""
    note = " Grey is what shuffled outcomes give: resamples share samples, so even noise agrees."
    return note + " Among so many figures, a gap can be luck." * (not findings.offers_list)


def _interval_note(rows: list[Metric]) -> str:
    has_interval = any(row.low is not None for row in rows)
    return " The pale band is the 95% resampling error." if has_interval else ""
