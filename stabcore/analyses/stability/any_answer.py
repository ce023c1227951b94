"""Measures for an outside selector, which may answer with few features or none."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan, nan
from typing import Any

from stabcore.kernels.arrays import Ints
from stabcore.kernels.ranking import Ranking
from stabcore.measures import Context, Measure
from stabcore.measures.base import Item
from stabcore.selection.external import External
from stabcore.selectors import Selector


def as_for(selector: Selector, measure: Measure) -> Measure:
    return for_any_answer(measure) if isinstance(selector, External) else measure


def for_any_answer(measure: Measure) -> Measure:
    """Where an empty list leaves the measure undefined, the lists agree on nothing.

    A good selector finds nothing in most shuffles, and would otherwise have no chance level.
    """
    nothing = 0 if measure.higher_is_better else measure.bounds[1]

    def prepare(item: Item) -> tuple[int, Any]:
        return len(item.order if isinstance(item, Ranking) else item), item

    def pair(first: tuple[int, Any], second: tuple[int, Any], context: Context) -> float:
        shortest = min(first[0], second[0])
        if measure.on == "rankings" and shortest < context.n_features:
            return nan
        value = measure.score([first[1], second[1]], context)
        return nothing if isnan(value) and not shortest else value

    def collection(lists: Sequence[Ints], context: Context) -> float:
        value = measure.score(lists, context)
        return nothing if isnan(value) and not min(map(len, lists)) else value

    if measure.pair is None:
        return replace(measure, collection=collection)
    return replace(measure, prepare=prepare, pair=pair)
