"""Where to cut a probability, and what a test with that cut finds and clears."""

from math import sqrt

import numpy as np
from scipy.special import expit, logit

from stabcore.analyses.signature.performance import WIDENING
from stabcore.base.results import Calls, Interval
from stabcore.base.validation import Decision, Threshold
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes.scoring import wilson

FIGURES = "sensitivity", "specificity", "positive_predictive_value", "negative_predictive_value"


def threshold_for(
    decision: Decision, probabilities: Floats, is_positive: Flags, units: Ints, share: float
) -> Threshold:
    """From held-out probabilities of the positive class, which is this `share` of the study.

    `units` numbers the subject of each, as one may have been held out several times.
    """
    prevalence = decision.prevalence or share
    cut = float(expit(logit(share) - logit(prevalence)))
    for rate, side in ((decision.specificity, ~is_positive), (decision.sensitivity, is_positive)):
        if rate and (n := len(np.unique(units[side]))):
            # The j-th lowest of n lies above j / (n + 1) of new samples, on average.
            level = np.clip((rate * (n + 1) - 0.5) / n, 0, 1)
            cut = float(
                np.quantile(probabilities[side], level if decision.specificity else 1 - level)
            )
    unknown = dict.fromkeys(FIGURES)
    bare = {"positive": decision.positive, "prevalence": prevalence, "study_prevalence": share}
    rule = Threshold.model_validate(bare | unknown | {"threshold": cut})
    return with_figures(rule, probabilities, is_positive, units, WIDENING)


def with_figures(
    rule: Threshold, probabilities: Floats, is_positive: Flags, units: Ints, widening: float = 1
) -> Threshold:
    """The same threshold, with its figures on these samples, and intervals this much wider."""
    is_right = (probabilities >= rule.threshold) == is_positive
    found, cleared = (
        (float(is_right[side].mean()), len(np.unique(units[side])) / widening**2)
        if side.any()
        else None
        for side in (is_positive, ~is_positive)
    )
    figures = [each and wilson(*each) for each in (found, cleared)]
    if found and cleared:
        figures.append(_predictive_value(found, cleared, rule.prevalence))
        figures.append(_predictive_value(cleared, found, 1 - rule.prevalence))
    estimates = dict.fromkeys(FIGURES) | {
        name: each and estimate(each) for name, each in zip(FIGURES, figures, strict=False)
    }
    return rule.model_copy(update=estimates)


def calls_of(
    names: list[str], actual: Ints, predicted: Ints, rows: Ints, units: Ints, widening: float
) -> list[Calls]:
    """Each class by each call. The arrays have an entry for each time a sample was scored."""
    found = []
    for code in np.unique(actual):
        own = actual == code
        shares = np.bincount(predicted[own], minlength=len(names)) / own.sum()
        # Rounding the running sum keeps the counts' total.
        counts = np.diff(np.round(shares.cumsum() * len(np.unique(rows[own]))), prepend=0)
        size = len(np.unique(units[own])) / widening**2
        found += [
            Calls(actual=names[code], predicted=name, count=n, share=estimate(wilson(share, size)))
            for name, n, share in zip(names, counts.tolist(), shares.tolist(), strict=True)
        ]
    return found


def units_of(samples: Samples) -> Ints:
    subjects = samples.design.subjects
    return np.arange(len(samples)) if subjects is None else subjects


def estimate(figures: tuple[float, float, float]) -> Interval:
    return Interval(**dict(zip(("value", "low", "high"), figures, strict=True)))


def _predictive_value(
    own: tuple[float, float], other: tuple[float, float], prevalence: float
) -> tuple[float, float, float] | None:
    """Of a call for one side, from each side's share that is called rightly and its size.

    The interval is that of the likelihood ratio, from the two shares' own (Donner and Zou 2012).
    """
    hits, alarms = prevalence * own[0], (1 - prevalence) * (1 - other[0])
    if not hits + alarms:
        return None
    right, wrong, odds = wilson(*own), wilson(1 - other[0], other[1]), prevalence / (1 - prevalence)
    lowest = odds * _least_ratio(right, wrong)
    return hits / (hits + alarms), lowest / (1 + lowest), odds / (odds + _least_ratio(wrong, right))


def _least_ratio(above: tuple[float, float, float], below: tuple[float, float, float]) -> float:
    """The lower end for a ratio of two shares, each given with its interval."""
    (first, low, _), (second, _, high) = above, below
    own, other = low * (2 * first - low), high * (2 * second - high)
    if own <= 0:
        return 0
    return own / (first * second + sqrt(max(0, (first * second) ** 2 - own * other)))
