"""What a study is about, and what a feature's effect is, for its outcome and its question."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from stabcore.base.question import Question
from stabcore.base.records import FeatureEffect
from stabcore.outcomes import Outcome
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.classes.positive import control_first
from stabcore.outcomes.continuous import Continuous
from stabcore.outcomes.survival import Survival
from stabcore.report.words.formatting import series

ADJUSTED = {"correlation": "partial correlation"}
# Subjects are "on" such a treatment, and "in" any other group.
ARMS = re.compile("placebo|drug|vehicle", re.IGNORECASE)


@dataclass(frozen=True)
class EffectWords:
    """Each as it stands in a sentence."""

    kind: type[Outcome]
    question: Question | None
    is_adjusted: bool
    gives_fold_changes: bool = False

    @property
    def order(self) -> list[str] | None:
        return self.question.order if self.question else None

    @property
    def interaction(self) -> str | None:
        return self.question.interaction if self.question else None

    @property
    def noun(self) -> str:
        if self.interaction:
            return "the interaction"
        return "the class's place in the order" if self.order else self.kind.wording.noun

    @property
    def effect(self) -> str:
        if self.interaction:
            return "interaction"
        if self.gives_fold_changes and self.kind is Classes:
            return "log₂ fold change"
        return "change per class" if self.order else self.kind.wording.effect

    @property
    def standardized(self) -> str:
        if self.interaction and self.kind is Classes:
            return "interaction in SDs"
        plain = self.kind.wording.standardized_effect
        return ADJUSTED.get(plain, plain) if self.is_adjusted else plain

    def direction(self, feature: FeatureEffect) -> str:
        """With several classes, it names the one that stands apart."""
        if feature.pattern == "change" and feature.changes and not self.interaction:
            return changes_in_words(feature.changes)
        lead, rises = "change " * (feature.pattern == "change"), (feature.effect or 0) > 0
        if feature.stands_apart:
            than = " than expected" * bool(self.interaction)
            return f"{lead}{feature.direction}{than} in {feature.stands_apart}"
        if self.interaction:
            return f"{lead}{'positive' if rises else 'negative'} interaction"
        if self.order:
            return f"{lead}{'rises' if rises else 'falls'} from {self.order[0]} to {self.order[-1]}"
        if self.kind is Continuous:
            return f"{lead}{'rises' if rises else 'falls'} as the response rises"
        return f"{lead}higher with {feature.higher_in}"


def changes_in_words(changes: Mapping[str, float]) -> str:
    """Such as "rose 1.6 on drug and 0.1 on placebo"."""
    names, parts, said = control_first(changes)[::-1], [], ""
    where = "on" if any(ARMS.search(name) for name in names) else "in"
    for name, figure in zip(names, signed_changes(changes[name] for name in names), strict=True):
        verb = {"+": "rose ", "−": "fell "}.get(figure[0])
        moved = f"{verb * (verb != said)}{figure[1:]}" if verb else "did not change"
        parts.append(f"{moved} {where} {name}")
        said = verb or ""
    return series(parts)


def signed_changes(changes: Iterable[float]) -> list[str]:
    """All to the decimal that gives the largest two digits. Only 0 has no sign."""
    # Sums in another order must not round the other way.
    values = [float(f"{each:.9g}") for each in changes]
    largest = max((abs(each) for each in values if abs(each) > 1e-12), default=1)
    digits = max(0, 1 - math.floor(math.log10(largest)))
    texts = (f"{each:+,.{digits}f}" if round(each, digits) else "0" for each in values)
    return ["–" if text == "+nan" else text.replace("-", "−") for text in texts]


def kind_of(feature: FeatureEffect) -> type[Outcome]:
    """The kind of outcome that a record is about, where no data set is at hand to tell."""
    if feature.stands_apart:
        return Classes
    return Survival if feature.higher_in.endswith("survival") else Continuous
