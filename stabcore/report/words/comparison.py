"""The selectors compared, in tables of their figures and of their lists."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from stabcore.base.records import RankingRecord
from stabcore.base.results import ALL_FEATURES, CROSS_COHORT, RECOVERY, Metric
from stabcore.measures import MEASURES
from stabcore.predictors import PREDICTORS
from stabcore.report.findings import Findings, FullFindings, defined
from stabcore.sampling.resampling import FULL

# As many as fit on a phone.
COLUMNS_A_TABLE = 4
# Of one selector's ranking: the features on the page, and those in the file that it carries.
MOST_SHOWN, MOST_ATTACHED = 200, 2000


@dataclass(frozen=True)
class MetricTable:
    title: str
    metrics: list[str]
    rows: dict[str, list[Metric | None]]


@dataclass(frozen=True)
class ListLength:
    """One selector's list of length k."""

    k: int
    added: list[str]
    """What it has beyond the list before it."""
    n_left_out: int
    stability: Metric | None
    performance: Metric | None


def comparisons(findings: FullFindings) -> Iterator[MetricTable]:
    """Without a list to offer there is no prediction, as the best of many would look like one."""
    kinds = {"Stability": findings.measures}
    if findings.offers_list:
        predictors = [PREDICTORS[name] for name in findings.spec.classifiers or []]
        scores = [each.metric(s) for each in predictors for s in findings.outcome.scores[:-3:-1]]
        kinds |= {
            "Across cohorts": [m for m in findings.metrics if m.startswith(CROSS_COHORT)],
            "Prediction": [metric for metric in scores if metric in findings.metrics],
            "Against the known truth": [m for m in RECOVERY.values() if m in findings.metrics],
        }
    for kind, metrics in kinds.items():
        for start in range(0, len(metrics), COLUMNS_A_TABLE):
            shown = metrics[start : start + COLUMNS_A_TABLE]
            rows = {name: [findings.row(m, name) for m in shown] for name in findings.selectors}
            if defined(unselected := [findings.row(m, ALL_FEATURES) for m in shown]):
                rows[ALL_FEATURES] = unselected
            has_k = any(m not in MEASURES or MEASURES[m].on == "sets" for m in shown)
            title = f"{kind}, top {findings.k:,}" if has_k else f"{kind} of the whole ranking"
            yield MetricTable(title, shown, rows)


def rankings(findings: FullFindings) -> list[RankingRecord]:
    """Each selector's on all samples, down to its longest list."""
    top = min(findings.top_k[-1], MOST_ATTACHED)
    names = findings.selectors if findings.offers_list else []
    return [findings.archive.ranking(name, FULL, top) for name in names]


def steps(findings: Findings, ranking: RankingRecord) -> Iterator[ListLength]:
    for start, k in pairwise([0, *findings.top_k]):
        added = ranking.features[start : min(k, MOST_SHOWN)]
        figures = (
            findings.row(metric, ranking.selector, k)
            for metric in (findings.stability_metric, findings.accuracy_metric)
        )
        yield ListLength(k, added, len(ranking.features[start:k]) - len(added), *figures)
