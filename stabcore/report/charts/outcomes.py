"""How each kind of outcome is drawn: against a feature, and against held-out predictions."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from markupsafe import Markup

from stabcore.base.signature import HeldOut
from stabcore.base.vocabulary import Role
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes import Outcome
from stabcore.outcomes.base import quantile_groups
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.classes.positive import control_first, positive_class
from stabcore.outcomes.continuous import Continuous
from stabcore.outcomes.survival import Survival
from stabcore.report.charts.base import GUIDE, UNIT, as_title, with_column
from stabcore.report.charts.listed import ListedValues
from stabcore.report.charts.roc import roc
from stabcore.report.charts.svg import (
    BLUE,
    DOT,
    GREY,
    INK,
    QUIET,
    VERMILION,
    Axis,
    Canvas,
    Look,
    Plot,
    facet_letters,
)
from stabcore.report.findings import FullFindings
from stabcore.report.words.effects import signed_changes
from stabcore.report.words.formatting import decimal, labels, number, series

# A curve is drawn through this many points at most.
MOST_POINTS = 1500
MOST_GROUPS = 12
KAPLAN_MEIER = (
    "A Kaplan-Meier curve is the share of a group that has had no event by each time, so a lower "
    "curve is a worse outlook."
)
R2_MEANS = "the share of the outcome's variance that the predictions explain"
C_MEANS = "the share of pairs in which the one with the higher predicted risk had the event first"
AT_RISK = "The numbers at risk, under the axis, count those still followed and without an event."
LOW, HIGH = Look(BLUE, None), Look(VERMILION, None)
# Blue and vermilion stand for good and poor survival, and a feature's high values may be either.
LOW_VALUES, HIGH_VALUES = Look(QUIET, None, dashes="4 2"), Look(INK, None)


@dataclass(frozen=True)
class SampleGroups:
    names: list[str]
    codes: Ints
    looks: list[Look]

    @classmethod
    def of(cls, values: Sequence[str], order: Sequence[str] = ()) -> "SampleGroups":
        """By default in alphabetical order. The smallest of very many groups are drawn as one."""
        largest = dict(Counter(values).most_common(MOST_GROUPS))
        names = [name for name in order or sorted(largest) if name in largest]
        codes = {name: code for code, name in enumerate(names)}
        looks = [Look.numbered(code) for code in range(len(names))]
        names = [name or "Not given" for name in names]
        if len(set(values)) > len(names):
            names, looks = [*names, "Others"], [*looks, Look(GREY, hollow=True)]
        return cls(names, np.array([codes.get(value, MOST_GROUPS) for value in values]), looks)

    @property
    def keys(self) -> list[tuple[str, Look]]:
        return list(zip(labels(self.names, 28), self.looks, strict=True))

    @property
    def colours(self) -> list[str]:
        return [look.colour for look in self.looks]


class OutcomePlots(ABC):
    """The plots that differ with the kind of outcome, for some samples."""

    order_caption: ClassVar[str]
    effect_is_ratio: ClassVar[bool] = False

    @abstractmethod
    def grouping(self) -> SampleGroups:
        """What the samples are coloured by."""

    @abstractmethod
    def order(self, best: Floats) -> Floats:
        """What the samples of a group are sorted by, given the best feature's values."""

    @abstractmethod
    def features(self, names: list[str], listed: ListedValues) -> tuple[Markup, str]:
        """A plot a feature, and the sentences that explain them."""

    @abstractmethod
    def held_out(self, findings: FullFindings, record: HeldOut) -> tuple[Markup, str]:
        """The predictions, and the sentences that explain them."""

    @abstractmethod
    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        """The features' effects on an axis with 0 for none, and its title, with {} for theirs."""


@dataclass(frozen=True)
class ClassPlots(OutcomePlots):
    outcome: Classes
    asked: str | None
    """The class that the job's test is to find."""

    order_caption = "Within a class, the columns are in the order of the list's first feature."

    def grouping(self) -> SampleGroups:
        names = self.outcome.names
        return SampleGroups.of([names[code] for code in self.outcome.codes], self._ordered(names))

    def order(self, best: Floats) -> Floats:
        return best

    def features(self, names: list[str], listed: ListedValues) -> tuple[Markup, str]:
        return _strips_of(names, listed, self.grouping())

    def held_out(self, findings: FullFindings, record: HeldOut) -> tuple[Markup, str]:
        return roc(findings, record)

    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        if len(sides) > 2:
            return effects, "{}, for the group that stands apart"
        names = self._ordered(sides)
        signs = np.where(higher_in == sides.index(names[1]), 1, -1)
        first, second = labels(names, 20)
        return signs * effects, f"{{}}, {second} − {first}"

    def _ordered(self, classes: list[str]) -> list[str]:
        """The positive class comes last."""
        positive = positive_class(classes, self.asked)
        return sorted(control_first(classes), key=lambda name: name == positive)


@dataclass(frozen=True)
class ContinuousPlots(OutcomePlots):
    outcome: Continuous
    response: str
    """As it stands in a sentence."""

    order_caption = "The columns run from the lowest response to the highest, in thirds."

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

    def order(self, best: Floats) -> Floats:
        return self.outcome.response

    def features(self, names: list[str], listed: ListedValues) -> tuple[Markup, str]:
        canvas, response = Canvas(), self.outcome.response
        axes = [(Axis.around(response, 3), Axis.around(own, 3)) for own in listed.values.T]
        titles = as_title(self.response), as_title(listed.scale)
        for plot, own in zip(
            canvas.facets(_names(names), axes, titles), listed.values.T, strict=True
        ):
            plot.dots(*_thinned(response, own), Look(BLUE, DOT), opacity=0.6)
        return canvas.svg(), f"A dot is a {'subject' if listed.is_change else 'sample'}."

    def held_out(self, findings: FullFindings, record: HeldOut) -> tuple[Markup, str]:
        canvas, pairs = Canvas(), _thinned(self.outcome.response, np.ravel(record.predictions))
        axis = Axis.around(np.concatenate(pairs))
        plot = canvas.plot(axis, axis, (f"Observed {self.response}", f"Predicted {self.response}"))
        plot.curve([axis.low, axis.high], [axis.low, axis.high], GUIDE, width=1)
        plot.dots(*pairs, Look(), opacity=0.65)
        text = "A dot is a sample, and a perfect model would put every dot on the line."
        return canvas.svg(), text + _figure(findings, R2_MEANS)

    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        return effects, "{}"


@dataclass(frozen=True, kw_only=True)
class OrderedPlots(ContinuousPlots):
    """The response is a class's place among the `classes`, from 1."""

    classes: list[str]

    order_caption = "The classes are in their order."

    def grouping(self) -> SampleGroups:
        places, codes = np.unique(self.outcome.response.astype(np.int64), return_inverse=True)
        names = [self.classes[place - 1] for place in places]
        return SampleGroups(names, codes, list(map(Look.numbered, range(len(names)))))

    def features(self, names: list[str], listed: ListedValues) -> tuple[Markup, str]:
        return _strips_of(names, listed, self.grouping())

    def held_out(self, findings: FullFindings, record: HeldOut) -> tuple[Markup, str]:
        title = f"Predicted {self.response}"
        svg = _strips([""], np.array(record.predictions), self.grouping(), title, is_change=False)
        text = "A dot is a sample, and the bar is its class's median prediction."
        return svg, text + _figure(findings, R2_MEANS)


@dataclass(frozen=True)
class SurvivalPlots(OutcomePlots):
    outcome: Survival
    time: str
    """The title of its axis."""

    order_caption = (
        "Each group runs from the shortest time to the longest. Censored ones had no event while "
        "they were followed."
    )
    effect_is_ratio = True

    def grouping(self) -> SampleGroups:
        looks = [Look(BLUE, hollow=True), Look(VERMILION)]
        return SampleGroups(["Censored", "Event"], self.outcome.events.astype(np.int64), looks)

    def order(self, best: Floats) -> Floats:
        return self.outcome.times

    def features(self, names: list[str], listed: ListedValues) -> tuple[Markup, str]:
        canvas, value = Canvas(), "change" if listed.is_change else "value"
        canvas.legend([(f"Low {value}s", LOW_VALUES), (f"High {value}s", HIGH_VALUES)])
        axes = [(self._time_axis(3), UNIT)] * len(names)
        plots = canvas.facets(_names(names), axes, (self.time, "Share without an event"), n_notes=2)
        for plot, own in zip(plots, listed.values.T, strict=True):
            self._halves(plot, own, (LOW_VALUES, HIGH_VALUES), first_line=0, with_ticks=False)
        split = f"The samples are split at each feature's median {value}."
        return canvas.svg(), f"{split} {KAPLAN_MEIER} {AT_RISK} The low half's come first."

    def held_out(self, findings: FullFindings, record: HeldOut) -> tuple[Markup, str]:
        canvas = Canvas()
        canvas.legend([("Lower predicted risk", LOW), ("Higher predicted risk", HIGH)])
        plot = canvas.plot(self._time_axis(5), UNIT, (self.time, "Share without an event"))
        canvas.text(2, canvas.bottom + 3, "Number at risk", size=11, font_weight=600)
        self._halves(plot, np.ravel(record.predictions), (LOW, HIGH), 2.5, with_ticks=True)
        canvas.bottom += 42
        return canvas.svg(), (
            f"The samples are split at the median predicted risk. {KAPLAN_MEIER} A tick marks "
            f"someone whose follow-up ended without an event. {AT_RISK}{_figure(findings, C_MEANS)}"
        )

    def signed(self, effects: Floats, higher_in: Ints, sides: list[str]) -> tuple[Floats, str]:
        ratios = np.where(effects > 0, effects, np.nan)
        return np.log2(ratios), "log₂ {}"

    def _time_axis(self, n_ticks: int) -> Axis:
        return Axis.around([0, self.outcome.times.max()], n_ticks, 0.02)

    def _halves(
        self, plot: Plot, values: Floats, looks: Sequence[Look], first_line: float, with_ticks: bool
    ) -> None:
        """The two curves, and their numbers at risk from that line of the notes."""
        ticks = list(plot.x.ticks)
        for line, (members, look) in enumerate(zip(_split(values), looks, strict=True)):
            times, events = self.outcome.times[members], self.outcome.events[members]
            at_risk = [f"{np.count_nonzero(times >= tick):,}" for tick in ticks]
            plot.figures_under(first_line + line, ticks, at_risk, [look.colour] * len(ticks))
            if not members.any():
                continue
            steps, shares = _thinned(*kaplan_meier(times, events))
            plot.curve(np.r_[0, steps.repeat(2)], np.r_[1, shares].repeat(2)[:-1], look)
            if with_ticks:
                censored = np.isin(steps, times[~events])
                plot.dots(steps[censored], shares[censored], Look(look.colour, "m-.5-3.5h1v7h-1z"))


def plots_of(outcome: Outcome, findings: FullFindings) -> OutcomePlots:
    """`outcome` is that of some of the study's samples."""
    if isinstance(outcome, Continuous):
        if order := findings.words.order:
            return OrderedPlots(outcome, response_of(findings), classes=order)
        return ContinuousPlots(outcome, response_of(findings))
    if isinstance(outcome, Survival):
        return SurvivalPlots(outcome, f"{as_title(_column(findings, 'time'))}, in the file's units")
    assert isinstance(outcome, Classes)
    return ClassPlots(outcome, rule.positive if (rule := findings.spec.decision) else None)


def response_of(findings: FullFindings) -> str:
    """What a continuous outcome is, as it stands in the title of an axis."""
    if findings.words.interaction:
        return "product of the two factors"
    if order := findings.words.order:
        return f"place in the order (1 to {len(order)})"
    return _column(findings, "response")


def kaplan_meier(times: Floats, events: Flags) -> tuple[Floats, Floats]:
    """Each distinct time, and the share that is without an event just after it."""
    steps, places, leaving = np.unique(times, return_inverse=True, return_counts=True)
    return steps, np.cumprod(1 - np.bincount(places, events) / leaving[::-1].cumsum()[::-1])


def _column(findings: FullFindings, role: Role) -> str:
    column = findings.outline.table.column(role)
    return with_column(role, column.name if column else None)


def _figure(findings: FullFindings, meaning: str) -> str:
    """The signature's own performance, in sentences that follow others."""
    if not (figure := findings.result.performance):
        return ""
    score = findings.outcome.performance.title
    text = f" The {score} is {decimal(figure.value)}: {meaning}."
    if findings.strata and not findings.is_earlier:
        within = series(findings.strata)
        text += f" The chart pools all samples, whereas the {score} is taken within each {within}."
    return text


def _strips_of(
    names: list[str], listed: ListedValues, grouping: SampleGroups
) -> tuple[Markup, str]:
    svg = _strips(names, listed.values, grouping, as_title(listed.scale), listed.is_change)
    if listed.is_change:
        return svg, "A dot is a subject. The bar, and the figure under it, is the group's mean."
    return (
        svg,
        "A dot is a sample, and a bar is a group's median. Under it is the number of samples.",
    )


def _strips(
    names: list[str], values: Floats, grouping: SampleGroups, title: str, is_change: bool
) -> Markup:
    """For each column of values, the groups side by side, with a bar at the middle of each."""
    canvas, places = Canvas(), np.arange(len(grouping.names))
    canvas.legend((label, Look(look.colour)) for label, look in grouping.keys)
    axes = [(Axis(-0.6, len(places) - 0.4, {}), Axis.around(own, 3)) for own in values.T]
    for plot, column in zip(canvas.facets(_names(names), axes, ("", title)), values.T, strict=True):
        groups = [column[(grouping.codes == code) & np.isfinite(column)] for code in places]
        middles = [(np.mean if is_change else np.median)(g) if len(g) else np.nan for g in groups]
        figures = signed_changes(middles) if is_change else [f"{len(own):,}" for own in groups]
        plot.figures_under(-1, places, figures, grouping.colours)
        for code, own, middle, colour in zip(
            places, groups, middles, grouping.colours, strict=True
        ):
            # The golden ratio spreads any number of dots evenly, and the same way each time.
            jitter = (np.arange(len(own)) * 0.618 + 0.5) % 1 - 0.5
            plot.dots(*_thinned(code + 0.55 * jitter, own), Look(colour, DOT), opacity=0.7)
            plot.curve([code - 0.38, code + 0.38], middle, Look(INK, None), width=1.4)
    return canvas.svg()


def _split(values: Floats) -> tuple[Flags, Flags]:
    """The lower half and the upper one. Where most samples share the highest value, it is those."""
    known = np.isfinite(values)
    upper = values > np.median(values[known]) if known.any() else known
    upper = upper if upper.any() else values == np.fmax.reduce(values)
    return known & ~upper, upper


def _thinned(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    kept = np.linspace(0, len(xs) - 1, min(len(xs), MOST_POINTS)).round().astype(np.int64)
    return xs[kept], ys[kept]


def _names(names: Collection[str]) -> list[str]:
    return labels(list(names), facet_letters(len(names)))
