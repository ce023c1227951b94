"""What a study is about, and what a feature's effect is, for its outcome and its question."""

from dataclasses import dataclass

from stabcore.base.question import Question
from stabcore.base.results import FeatureEffect
from stabcore.outcomes import Outcome
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.continuous import Continuous
from stabcore.outcomes.survival import Survival

ADJUSTED = {"correlation": "partial correlation"}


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
        lead, rises = "change " * (feature.pattern == "change"), (feature.effect or 0) > 0
        if feature.stands_apart:
            than = " than expected" * bool(self.interaction)
            return f"{lead}{feature.direction}{than} in {feature.stands_apart}"
        if self.interaction:
            return f"{lead}{'positive' if rises else 'negative'} interaction"
        if self.order:
            return f"{lead}{'rises' if rises else 'falls'} from {self.order[0]} to {self.order[-1]}"
        return f"{lead}higher with {feature.higher_in}"


def kind_of(feature: FeatureEffect) -> type[Outcome]:
    """The kind of outcome that a record is about, where no data set is at hand to tell."""
    if feature.stands_apart:
        return Classes
    return Survival if feature.higher_in.endswith("survival") else Continuous
