"""How each kind of outcome is drawn: against a feature, and against held-out predictions."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from markupsafe import Markup

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes import Outcome
from stabcore.outcomes.base import quantile_groups
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.continuous import Continuous
from stabcore.outcomes.survival import Survival
from stabcore.report.charts.base import GUIDE
from stabcore.report.charts.svg import (
    BLUE,
    DOT,
    GREY,
    INK,
    VERMILION,
    Axis,
    Canvas,
    Look,
    Plot,
    facet_letters,
)
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import labels, number

# A curve is drawn through this many points at most.
MOST_POINTS = 1500
MOST_GROUPS = 12
UNIT = Axis(-0.03, 1.03, {0: "0", 0.5: "0.5", 1: "1"})
BASELINE = re.compile(r"control|ctrl|normal|healthy|untreated|placebo|wt\b", re.IGNORECASE)
LOW, HIGH = Look(BLUE, None), Look(VERMILION, None)
# Blue and vermilion stand for good and poor survival, and a feature's high values may be either.
LOW_VALUES, HIGH_VALUES = Look(GREY, None, dashes="4 2"), Look(INK, None)


@dataclass(frozen=True)
class SampleGroups:
    names: list[str]
    codes: Ints
    looks: list[Look]

    @classmethod
    def of(cls, values: Sequence[str]) -> "SampleGroups":
        """The smallest of very many groups are drawn as one."""
        names = sorted(name for name, _ in Counter(values).most_common(MOST_GROUPS))
        codes = {name: code for code, name in enumerate(names)}
        looks = [Look.numbered(code) for code in range(len(names))]
        names = [name or "Not given" for name in names]
        if len(set(values)) > len(names):
            names, looks = [*names, "Others"], [*looks, Look(GREY, hollow=True)]
        return cls(names, np.array([codes.get(value, MOST_GROUPS) for value in values]), looks)

    @property
    def keys(self) -> list[tuple[str, Look]]:
        return list(zip(labels(self.names, 28), self.looks, strict=True))


class OutcomePlots(ABC):
    """The plots that differ with the kind of outcome, for some samples."""

    features_caption: ClassVar[str]
    held_out_caption: ClassVar[str]
    effect_is_ratio: ClassVar[bool] = False

    @abstractmethod
    def grouping(self) -> SampleGroups:
        """What the samples are coloured by."""

    @abstractmethod
    def features(self, values: Mapping[str, Floats]) -> Markup: ...

    @abstractmethod
    def held_out(self, predictions: Floats, columns: list[str]) -> Markup: ...

    @abstractmethod
    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        """The features' effects on an axis with 0 for none, and its title, with {} for theirs."""


@dataclass(frozen=True)
class ClassPlots(OutcomePlots):
    outcome: Classes

    features_caption = "A dot is a sample, and a bar is a median. Groups are in the legend's order."
    held_out_caption = (
        "The ROC curve shows how many samples of a class are caught, for each share of the others "
        "that is wrongly taken with them."
    )

    def grouping(self) -> SampleGroups:
        return SampleGroups.of([self.outcome.names[code] for code in self.outcome.codes])

    def features(self, values: Mapping[str, Floats]) -> Markup:
        return _strip_facets(values, self.grouping(), "Value")

    def held_out(self, predictions: Floats, columns: list[str]) -> Markup:
        canvas, titles = Canvas(), ("1 − specificity", "Sensitivity")
        names = [name for name in self.grouping().names if name in columns]
        if len(columns) == 2:
            names = _baseline_first(names)[-1:]
            canvas.legend([(labels(names, 28)[0], LOW), ("Guessing", GUIDE)])
            plots = [canvas.plot(UNIT, UNIT, titles)]
        else:
            canvas.legend([("Each class against the others", LOW), ("Guessing", GUIDE)])
            plots = canvas.facets(_names(names), [(UNIT, UNIT)] * len(names), titles)
        for plot, name in zip(plots, names, strict=True):
            members = self.outcome.codes == self.outcome.names.index(name)
            plot.curve([0, 1], [0, 1], GUIDE, width=1)
            plot.curve(*_thinned(*roc(predictions[:, columns.index(name)], members)), LOW)
        return canvas.svg()

    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        if len(sides) > 2:
            return effects, "{}, for the group that stands apart"
        names = _baseline_first(sides)
        signs = np.where(higher_in == sides.index(names[1]), 1, -1)
        first, second = labels(names, 16)
        return signs * effects, f"{{}}, {second} − {first}"


@dataclass(frozen=True)
class ContinuousPlots(OutcomePlots):
    outcome: Continuous
    title: str = "Response"

    features_caption = "A dot is a sample."
    held_out_caption = "A perfect model would put every dot on the line."

    def grouping(self) -> SampleGroups:
        response = self.outcome.response
        codes = quantile_groups(response, 3)
        parts = [response[codes == code] for code in range(codes.max() + 1)]
        names = [f"{number(part.min())} to {number(part.max())}" for part in parts]
        looks = [
            Look(colour, Look.numbered(at).shape)
            for at, colour in enumerate((BLUE, GREY, VERMILION))
        ]
        return SampleGroups(names, codes, looks[: len(names)])

    def features(self, values: Mapping[str, Floats]) -> Markup:
        canvas, response = Canvas(), self.outcome.response
        axes = [(Axis.around(response, 3), Axis.around(own, 3)) for own in values.values()]
        plots = canvas.facets(_names(values), axes, (self.title, "Value"))
        for plot, own in zip(plots, values.values(), strict=True):
            plot.dots(response, own, Look(BLUE, DOT), opacity=0.6)
        return canvas.svg()

    def held_out(self, predictions: Floats, columns: list[str]) -> Markup:
        canvas, pairs = Canvas(), _thinned(self.outcome.response, predictions[:, 0])
        axis = Axis.around(np.concatenate(pairs))
        plot = canvas.plot(axis, axis, ("Observed response", "Predicted response"))
        plot.curve([axis.low, axis.high], [axis.low, axis.high], GUIDE, width=1)
        plot.dots(*pairs, Look(), opacity=0.65)
        return canvas.svg()

    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        return effects, "{}"


@dataclass(frozen=True, kw_only=True)
class OrderedPlots(ContinuousPlots):
    """The response is a class's place in the `order`, from 1."""

    order: list[str]

    features_caption = ClassPlots.features_caption
    held_out_caption = "A dot is a sample, and the bar is its class's median prediction."

    def grouping(self) -> SampleGroups:
        places, codes = np.unique(self.outcome.response.astype(np.int64), return_inverse=True)
        names = [self.order[place - 1] for place in places]
        return SampleGroups(names, codes, list(map(Look.numbered, range(len(names)))))

    def features(self, values: Mapping[str, Floats]) -> Markup:
        return _strip_facets(values, self.grouping(), "Value")

    def held_out(self, predictions: Floats, columns: list[str]) -> Markup:
        return _strip_facets({"": predictions[:, 0]}, self.grouping(), "Predicted place")


@dataclass(frozen=True)
class SurvivalPlots(OutcomePlots):
    outcome: Survival

    features_caption = "These are Kaplan-Meier curves, with the samples split at the median value."
    held_out_caption = (
        "These are Kaplan-Meier curves, with the samples split at the median predicted risk. A "
        "tick is a censored time."
    )
    effect_is_ratio = True

    def grouping(self) -> SampleGroups:
        looks = [Look(BLUE, hollow=True), Look(VERMILION)]
        return SampleGroups(["Censored", "Event"], self.outcome.events.astype(np.int64), looks)

    def features(self, values: Mapping[str, Floats]) -> Markup:
        canvas = Canvas()
        canvas.legend([("Low values", LOW_VALUES), ("High values", HIGH_VALUES)])
        axes = [(self._time_axis(3), UNIT)] * len(values)
        plots = canvas.facets(_names(values), axes, ("Time", "Without an event"))
        for plot, own in zip(plots, values.values(), strict=True):
            self._halves(plot, own, (LOW_VALUES, HIGH_VALUES), with_ticks=False)
        return canvas.svg()

    def held_out(self, predictions: Floats, columns: list[str]) -> Markup:
        canvas, upper = Canvas(), _upper_half(predictions[:, 0])
        canvas.legend(
            [(f"Lower risk ({(~upper).sum():,})", LOW), (f"Higher risk ({upper.sum():,})", HIGH)]
        )
        plot = canvas.plot(self._time_axis(5), UNIT, ("Time", "Share without an event"))
        self._halves(plot, predictions[:, 0], (LOW, HIGH), with_ticks=True)
        return canvas.svg()

    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        ratios = np.where(effects > 0, effects, np.nan)
        return np.log2(ratios), "log₂ {}"

    def _time_axis(self, n_ticks: int) -> Axis:
        return Axis.around([0, self.outcome.times.max()], n_ticks, 0.02)

    def _halves(self, plot: Plot, values: Floats, looks: Sequence[Look], with_ticks: bool) -> None:
        upper = _upper_half(values)
        for members, look in zip((~upper, upper), looks, strict=True):
            times, events = self.outcome.times[members], self.outcome.events[members]
            steps, shares = _thinned(*kaplan_meier(times, events))
            plot.curve(np.r_[0, steps.repeat(2)], np.r_[1, shares].repeat(2)[:-1], look)
            if with_ticks:
                censored = np.isin(steps, times[~events])
                plot.dots(steps[censored], shares[censored], Look(look.colour, "m-.5-3.5h1v7h-1z"))


def plots_of(outcome: Outcome, findings: FullFindings) -> OutcomePlots:
    """`outcome` is that of some of the study's samples."""
    if isinstance(outcome, Continuous):
        if order := findings.words.order:
            return OrderedPlots(outcome, order=order)
        is_product = findings.words.interaction
        return ContinuousPlots(outcome, "Product of the two" if is_product else "Response")
    if isinstance(outcome, Survival):
        return SurvivalPlots(outcome)
    assert isinstance(outcome, Classes)
    return ClassPlots(outcome)


def roc(scores: Floats, members: Flags) -> tuple[Floats, Floats]:
    """The shares of the others and of the members at or above each distinct score, from (0, 0)."""
    levels = np.unique(-scores, return_inverse=True)[1]
    others, own = (np.r_[0, np.bincount(levels, flags).cumsum()] for flags in (~members, members))
    return others / max(1, others[-1]), own / max(1, own[-1])


def kaplan_meier(times: Floats, events: Flags) -> tuple[Floats, Floats]:
    """Each distinct time, and the share that is without an event just after it."""
    steps, places, leaving = np.unique(times, return_inverse=True, return_counts=True)
    return steps, np.cumprod(1 - np.bincount(places, events) / leaving[::-1].cumsum()[::-1])


def _strip_facets(values: Mapping[str, Floats], grouping: SampleGroups, title: str) -> Markup:
    canvas, x = Canvas(), Axis(-0.6, len(grouping.names) - 0.4, {})
    canvas.legend((label, Look(look.colour)) for label, look in grouping.keys)
    axes = [(x, Axis.around(own, 3)) for own in values.values()]
    plots = canvas.facets(_names(values), axes, ("", title))
    for plot, own in zip(plots, values.values(), strict=True):
        _strips(plot, own, grouping)
    return canvas.svg()


def _strips(plot: Plot, values: Floats, grouping: SampleGroups) -> None:
    """Each group's values side by side, with a bar at their median."""
    for code, look in enumerate(grouping.looks):
        own = values[grouping.codes == code]
        # The golden ratio spreads any number of dots evenly, and the same way each time.
        jitter = (np.arange(len(own)) * 0.618 + 0.5) % 1 - 0.5
        plot.dots(code + 0.55 * jitter, own, Look(look.colour, DOT), opacity=0.7)
        plot.curve([code - 0.38, code + 0.38], np.median(own), Look(INK, None), width=1.4)


def _upper_half(values: Floats) -> Flags:
    """Where most samples share the highest value, it is those."""
    upper = values > np.median(values)
    return np.asarray(upper if upper.any() else values == values.max())


def _thinned(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    kept = np.linspace(0, len(xs) - 1, min(len(xs), MOST_POINTS)).round().astype(np.int64)
    return xs[kept], ys[kept]


def _names(names: Collection[str]) -> list[str]:
    return labels(list(names), facet_letters(len(names)))


def _baseline_first(classes: list[str]) -> list[str]:
    """Readers expect a case to be set against its control, whichever the alphabet has first."""
    return sorted(classes, key=lambda name: (not BASELINE.match(name), name))
