"""The recommendation, as a result gives it."""

from itertools import takewhile

import numpy as np

from stabcore.analyses.base import Workspace
from stabcore.analyses.recommendation import ListComparison
from stabcore.analyses.signature.answering import Figures
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.base.results import (
    AS_WELL,
    Choice,
    LengthPerformance,
    Metric,
    Recommendation,
    Rule,
    Verdict,
)
from stabcore.kernels.arrays import finite_or_none

# A member of the list is of its core if this share of the replicates' lists have it too.
CORE_FREQUENCY = 0.8


def recommend(
    work: Workspace,
    verdict: Verdict | None,
    comparison: ListComparison,
    metrics: list[Metric],
    size: int,
    figures: Figures,
) -> Recommendation:
    """`metrics` are those at this sample size."""
    plan, rows = work.plan, {(row.metric, row.selector, row.k): row for row in metrics}
    features = np.array(figures.features, dtype=np.int64)

    def choice(position: int, column: int) -> Choice:
        name, k = plan.selectors[position].title, plan.top_k[column]
        keys = (
            (comparison.stability_metric, name, k if comparison.by_length else None),
            (comparison.performance_metric or "", name, k),
        )
        calls = {rows[key].above_chance for key in keys if key in rows}
        both = np.array([comparison.stability, comparison.performance])[:, position, column]
        stability, accuracy = finite_or_none(both)
        return Choice(
            selector=name,
            k=k if comparison.by_length else None,
            stability=stability,
            accuracy=rows[keys[1]].value if keys[1] in rows else accuracy,
            above_chance=False if False in calls else None if calls != {True} else True,
        )

    position, column = winner = comparison.winner()
    runs = SelectorRuns(work, plan.splits[-1], position)
    tops = [runs.rankings[each].order[: plan.top_k[column]] for each in runs.splits.replicates]
    frequencies = np.mean([np.isin(features, top) for top in tops], axis=0)
    rule: Rule = "panel" if plan.selectors[position].method == "panel" else "most_stable"
    return Recommendation(
        rule="pair" if verdict and verdict.pair else rule,
        stability_metric=comparison.stability_metric,
        accuracy_metric=comparison.performance_metric,
        sample_size=size,
        choices=[choice(*at) for at in dict.fromkeys([winner, *comparison.unbeaten()])],
        features=[work.data.features[at] for at in features],
        core=[work.data.features[at] for at in features[frequencies >= CORE_FREQUENCY - 1e-9]],
        shortest=shortest_as_good(figures.lengths, plan.top_k[column], len(features)),
        near_ties=[plan.selectors[at].title for at, _ in comparison.near_ties()],
        standard_error=comparison.error if comparison.has_performance else None,
        note=_note(verdict, comparison),
    )


def shortest_as_good(lengths: list[LengthPerformance], k: int, n_listed: int) -> int | None:
    """Going down from k. One lucky length below a dip does not count."""
    values = {each.k: each.value for each in lengths if each.k <= k}
    if k not in values:
        return None
    good = takewhile(lambda own: values[own] >= values[k] - AS_WELL, sorted(values, reverse=True))
    return min(*good, n_listed)


def _note(verdict: Verdict | None, comparison: ListComparison) -> str:
    if verdict and not verdict.has_signal:
        return f"The verdict is `{verdict.conclusion}`. Trust none of these lists."
    if comparison.eligible.sum() == 1:
        return "The list was not picked for its figures, so they are not flattered by the choice."
    if not comparison.has_performance:
        return "Chosen on stability alone, since the job measured no performance for it."
    optimism = "The winner's own figure is optimistic, as it was picked on the same splits."
    return optimism + (" `performance` is free of that." if verdict else "")
