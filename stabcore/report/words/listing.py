"""The list's rows, and the key to its columns."""

from collections.abc import Iterator
from dataclasses import dataclass

from stabcore.base.records import FeatureRecord
from stabcore.base.results import LEVEL
from stabcore.data.numbers import is_plain_number
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import series

MOST_LISTED = 100
UPPER_SIDES = {"continuous": "a higher response", "survival": "shorter survival"}


@dataclass(frozen=True)
class ListedFeature:
    record: FeatureRecord
    name: str
    direction: str
    stand_ins: list[str]
    """Each with its own direction, where that is another."""
    is_weak: bool
    """Whether it is no discovery by itself."""
    is_core: bool


def rows(findings: FullFindings) -> list[ListedFeature]:
    direction, name = findings.direction, findings.labels.beside
    outside = {each.feature: each for each in findings.shortlist if not each.place}
    core = findings.result.recommendation.core if findings.result.recommendation else []

    def stand_ins(record: FeatureRecord) -> Iterator[str]:
        for other in filter(None, (outside.get(each.feature) for each in record.substitutes)):
            own = direction(other)
            yield name(other.feature) + f" ({own})" * (own != direction(record))

    return [
        ListedFeature(
            each,
            name(each.feature),
            direction(each),
            list(stand_ins(each)),
            findings.has_signal and (each.q_value is None or each.q_value > LEVEL),
            each.feature in core,
        )
        for each in findings.listed[:MOST_LISTED]
    ]


def key(findings: FullFindings, shown: list[ListedFeature]) -> Iterator[tuple[str, str]]:
    """A term, and the rest of its sentences."""
    yield "Effects", _effects(findings)
    if findings.outcome.kind == "survival" and not findings.words.interaction:
        yield (
            "A hazard ratio",
            "is the factor on the rate of events for each unit more of the feature: 2 doubles it, "
            "and 0.5 halves it. Units differ between features, so compare and quote the ratio per "
            "SD.",
        )
    if "SD" in findings.words.standardized:
        yield "SD", "is the standard deviation, the usual spread between samples."
    if findings.words.interaction:
        yield "The interaction", _interaction(findings, findings.words.interaction)
    if any(row.record.pattern == "change" for row in shown):
        yield (
            "A change",
            "runs from a subject's first visit to the last, in the units of the values. Where the "
            "direction tells of one, the test and the effect are about it, and elsewhere they are "
            "about each subject's mean.",
        )
    if findings.has_signal:
        yield (
            "The q-value",
            "is the share of chance findings to expect among the features with evidence this "
            "strong or stronger. Up to 0.05, a feature counts as a discovery.",
        )
        yield (
            "Replication",
            "is the probability that a second study of this size, from the same source, finds the "
            "same direction at p\xa0<\xa00.05.",
        )
    yield "Picked in", f"is the share of resamples with the feature in their top {findings.k:,}."
    if any(row.is_core for row in shown):
        yield (
            "The core",
            "is picked in four of five, and is likeliest to be listed by another study.",
        )
    if any(row.stand_ins for row in shown):
        yield (
            "After “or”",
            "stand correlated features that are picked in a feature's place. One that has another "
            "direction has it in brackets.",
        )
    if assumptions := dict.fromkeys(filter(None, (row.record.assumption for row in shown))):
        yield (
            "False picks",
            "bounds their mean number among the features that are picked at least as often. It "
            f"assumes: {' '.join(assumptions)}",
        )


def _effects(findings: FullFindings) -> str:
    how = ["after preprocessing"]
    how += ["within subjects"] * bool(findings.pairing)
    how += [f"adjusted for {series(findings.terms)}"] if findings.terms else []
    text = f"are {series(how)}"
    text += ", and so is the spread that standardises them." if len(how) > 1 else "."
    if any("-fold" in findings.direction(each) for each in findings.listed):
        text += " They are on a log₂ scale, where 1 is twofold and 2 is fourfold."
    if findings.outcome.n_contrasts > 1 and not findings.words.interaction:
        text += " Each is for the class that is named, against all others."
    elif findings.outcome.class_sizes and not findings.words.interaction:
        text += " Each says how much higher the feature is in the class where it is higher."
    if any(each.low is not None for each in findings.listed):
        text += " The range under an effect is its 95% interval."
    return f"{text} Expect smaller ones in new samples, as these samples picked the features."


def _interaction(findings: FullFindings, column: str) -> str:
    if findings.outcome.class_sizes:
        return (
            "is how far the named combination lies from what the two factors, each by itself, "
            "would add up to."
        )
    asked = findings.uploaded_outcome
    side = UPPER_SIDES.get(asked.kind) or max(asked.class_sizes)
    levels = sorted(set(findings.outline.table.texts(column) or ()))
    where = "higher" if all(map(is_plain_number, levels)) else levels[-1]
    return f"is positive if the feature goes more with {side} where {column} is {where}."
