"""Call out the selectors that do no better than with shuffled outcomes."""

from collections import defaultdict
from collections.abc import Iterator

from stabcore.analyses.recommendation import ListComparison
from stabcore.base.model import Notice
from stabcore.base.results import ALL_FEATURES, Metric
from stabcore.planning.plan import Plan


def chance_notices(
    plan: Plan, metrics: list[Metric], comparison: ListComparison, has_signal: bool
) -> Iterator[Notice]:
    """A selector is called out where it beats the shuffles at no k, and clearly fails at some.

    In a study with a signal, that says something of the selector only where another beats them.
    """
    calls = defaultdict(set)
    for row in metrics:
        if row.sample_size == plan.splits[-1].sample_size:
            calls[row.selector, row.metric].add(row.above_chance)
    qualities = {"stable": comparison.stability_metric, "accurate": comparison.performance_metric}
    if has_signal:
        beaten = {
            metric for (name, metric), own in calls.items() if True in own and name != ALL_FEATURES
        }
        qualities = {quality: metric for quality, metric in qualities.items() if metric in beaten}
    for selector in plan.selectors:
        if failed := [
            f"no more {quality} (`{metric}`)"
            for quality, metric in qualities.items()
            if metric and calls[selector.title, metric] - {None} == {False}
        ]:
            yield Notice(
                code="no_better_than_chance",
                selector=selector.title,
                message=f"{selector.title} is no better than chance: it is {' and '.join(failed)} "
                "than with shuffled outcomes, at the 5% level.",
            )
