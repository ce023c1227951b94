"""Where to cut a probability, and what a test with that cut finds and clears."""

import numpy as np
from scipy.special import expit, logit

from stabcore.analyses.signature.performance import WIDENING
from stabcore.base.validation import Decision, Estimate, Threshold
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes.scoring import Z, wilson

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


def units_of(samples: Samples) -> Ints:
    subjects = samples.design.subjects
    return np.arange(len(samples)) if subjects is None else subjects


def estimate(figures: tuple[float, float, float]) -> Estimate:
    return Estimate(**dict(zip(("value", "low", "high"), figures, strict=True)))


def _predictive_value(
    own: tuple[float, float], other: tuple[float, float], prevalence: float
) -> tuple[float, float, float] | None:
    """Of a call for one side, from each side's share that is called rightly and its size.

    The interval is that of the log likelihood ratio, with two samples added to each count
    (Mercaldo, Lau and Zhou 2007).
    """
    hits, alarms = prevalence * own[0], (1 - prevalence) * (1 - other[0])
    if not hits + alarms:
        return None
    value, sizes = hits / (hits + alarms), np.array([own[1], other[1]])
    rates = (np.array([own[0], 1 - other[0]]) * sizes + 2) / (sizes + 4)
    margin = Z * np.sqrt(((1 - rates) / (rates * (sizes + 4))).sum())
    low, high = expit(logit(prevalence) + np.log(rates[0] / rates[1]) + np.array([-margin, margin]))
    return value, min(value, float(low)), max(value, float(high))
