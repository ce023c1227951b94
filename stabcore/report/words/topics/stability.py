"""How well the resamples agree on the list."""

from collections.abc import Iterator

from stabcore.base.results import Metric
from stabcore.measures import MEASURES
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import (
    decimal,
    measure_name,
    percent,
    probability,
    series,
    shared_by,
)
from stabcore.report.words.topics.base import Point, Topic

SHUFFLED = "With the outcomes shuffled, so that there is nothing to find, it is"
MEASURE_SOURCES = {
    "dice": "Dice 1945",
    "kuncheva": "Kuncheva 2007",
    "lustgarten": "Lustgarten, Gopalakrishnan and Visweswaran 2009",
    "nogueira": "Nogueira, Sechidis and Brown 2018",
    "matched_correlation": "after Yu, Ding and Loscalzo 2008",
    "davis": "Davis et al. 2006",
    "novovicova": "Novovičová, Somol and Pudil 2009",
    "somol": "Somol and Novovičová 2010",
    "zucknick": "Zucknick, Richardson and Stronach 2008",
    "sechidis": "Sechidis et al. 2020",
    "yu": "Yu, Han and Berens 2012",
} | {
    f"intersection_{kind}": "Bommert and Rahnenführer 2020"
    for kind in ("count", "mean", "greedy", "mbm")
}


def _points(findings: Findings) -> Iterator[Point]:
    row = findings.row(findings.stability_metric)
    if not row or row.value is None:
        return
    to_reference = findings.spec.resampling.compare == "reference"
    pair = "a resample and the whole data set" if to_reference else "two resamples"
    if row.metric == "dice":
        show, text = percent, f"{shared_by(findings.k)} {pair}."
    else:
        show = decimal
        what = f"top-{row.k:,} lists" if row.k else "rankings"
        best = 1 if MEASURES[row.metric].higher_is_better else 0
        text = (
            f"is the {measure_name(row.metric)} between the {what} of {pair}. Identical is {best}."
        )
    text += " A resample is a random part of your samples, on which the list is picked anew."
    if row.chance is None:
        text += " There is no chance level to hold it against, and noise alone can look stable."
    elif findings.has_signal and row.above_chance is False:
        text += (
            f" {SHUFFLED} {show(row.chance)}. The verdict stands, but which "
            "features come first is not settled: other lists could serve as well."
        )
    else:
        text += f" {SHUFFLED} {show(row.chance)}{_significance(row)}."
    yield Point("How stable is the list?", show(row.value), text)


def _significance(row: Metric) -> str:
    if row.above_chance is None:
        return ", with too few shuffles for a test"
    return (
        ""
        if row.above_chance
        else f", so this may be chance (p\xa0=\xa0{probability(row.p_value)})"
    )


def _methods(findings: FullFindings) -> Iterator[str]:
    lengths = f"the top {series(findings.top_k)} features"
    for kind, compared in (("sets", lengths), ("rankings", "whole rankings")):
        cited = [
            f"the {measure_name(name)}"
            + (f" ({MEASURE_SOURCES[name]})" if name in MEASURE_SOURCES else "")
            for name in findings.measures
            if MEASURES[name].on == kind
        ]
        if cited:
            yield f"Agreement on {compared} was measured by {series(cited)}."
    if findings.offers_list and findings.spec.resampling.scheme == "halves":
        yield (
            "Bounds on false picks came from stability selection (Meinshausen and Bühlmann 2010; "
            "Shah and Samworth 2013)."
        )


TOPIC = Topic(_methods, points=_points)
