"""Give each candidate its use. Units come first, since they change what counts as evidence.

Values cannot tell a confounder from a consequence. So a column becomes a term only if it is
declared, comes before the outcome or is balanced over it. A job's second analysis takes the rest.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

import numpy as np

from stabcore.base.results import LEVEL
from stabcore.base.rivals import LEAST_LEFT, NOT_KNOWN_FIRST, RESTATES, Rival, Use
from stabcore.data.design import joined, own_groups
from stabcore.outcomes.adjustment import Adjustment
from stabcore.rivals.candidates import Candidate
from stabcore.rivals.evidence import Action, Baseline

# A covariate by name stays one, even if it does not seem to act, while it leaves this much.
CHEAP = 0.75
# Only a column that goes with the outcome can fake a signal, so any other needs more evidence.
STRICT, STRICTEST = 0.01, 0.002
HIGHEST_DEGREE, FEWEST_VALUES_FOR_A_CURVE = 4, 7
# Nobody recorded a part of an id as a fact, or a number as a level. It must act with this mean F.
PLAINLY = 1.8

IDLE = "Among samples of one outcome, the features do not differ with it."
ACTS = "Even among samples of one outcome, the features differ with it."


@dataclass
class Examination:
    model: Baseline
    candidates: list[Candidate]
    rivals: dict[str, Rival] = field(default_factory=dict)

    def decide(self, declared: Collection[str]) -> list[Rival]:
        """Of the parts of the ids, only those that could explain anything."""
        self._degrees = {each: int(each.numbers is not None) for each in self.candidates}
        for each in self.candidates:
            if each.source == "declared" or each.name in declared:
                self._settle_degree(each)
                self._take_term(each, Action(), "It was declared a covariate.")
        for each in filter(self._only_numbers_its_levels, self._open()):
            self._degrees[each] = 0
        units = self._strongest_first(list(filter(self._could_be_unit, self._open())))
        # Subjects and visits cross, and both act. There are more of the subjects.
        for each in sorted(
            units, key=lambda c: (c.source == "ids", -sum(np.bincount(c.codes) > 1))
        ):
            self._try_as_unit(each)
        for each in self._strongest_first(self._open()):
            self._try_as_term(each)
        return [self.rivals[each.name] for each in self.candidates if self._is_worth_keeping(each)]

    def _open(self) -> list[Candidate]:
        return [each for each in self.candidates if each.name not in self.rivals]

    def _strongest_first(self, candidates: list[Candidate]) -> list[Candidate]:
        """But a column of the files goes before what is only read from the ids or the values."""
        return sorted(
            candidates,
            key=lambda c: (c.source in ("ids", "values"), -round(self._action(c).strength, 4)),
        )

    def _action(self, each: Candidate) -> Action:
        return self.model.action_of(each.tested(self._degrees[each]))

    def _acts(self, each: Candidate, action: Action) -> bool:
        is_plain = each.source != "ids" or action.strength >= PLAINLY
        return is_plain and action.at(LEVEL if self._is_linked(each) else STRICT)

    def _is_linked(self, each: Candidate) -> bool:
        if self._left(each) < LEAST_LEFT:
            return True
        return self.model.goes_with_outcome(each.tested(self._degrees[each]), LEVEL)

    def _comes_first(self, each: Candidate) -> bool:
        """Visits show by their form too: subjects of one outcome share a few, and none has any
        twice. In a family, such a column may well say who the patient is."""
        subjects, n_samples = self.model.subjects, len(each.codes)
        size = n_samples / (subjects.max() + 1)
        is_once = len(np.unique(np.column_stack([subjects, each.codes]), axis=0)) == n_samples
        is_once &= self.model.matched_sets is None
        return each.column.comes_first or bool(
            is_once and size > 1.5 and each.codes.max() < 2 * size
        )

    def _is_balanced(self, each: Candidate) -> bool:
        """Whether each level has the study's mix of outcomes, but for about one sample."""
        n_terms = 1 if self._degrees[each] else each.codes.max()
        explained = 1 - min(self._left(each), self.model.outcome_left_within(each.codes))
        return bool(explained <= 5 * n_terms / len(each.codes) ** 2)

    def _only_numbers_its_levels(self, each: Candidate) -> bool:
        """Cage 2 does not lie between cages 1 and 3."""
        n_levels = each.codes.max() + 1
        if each.source != "column" or each.numbers is None:
            return False
        if not 2 < n_levels <= 0.75 * len(each.codes):
            return False
        curve = each.matrix(min(HIGHEST_DEGREE, max(1, n_levels // 4)))
        action = self.model.action_of(each.tested(0), curve)
        return action.at(STRICTEST) and action.strength >= PLAINLY

    def _settle_degree(self, each: Candidate) -> Action:
        """Takes the highest power that adds to those below it, and gives what that adds."""
        last = Action()
        if self._degrees[each] and each.codes.max() + 1 >= FEWEST_VALUES_FOR_A_CURVE:
            for power in range(2, HIGHEST_DEGREE + 1):
                added = self.model.action_of(each.matrix(power), each.matrix(power - 1))
                if added.at(STRICT if power == 2 else STRICTEST):
                    self._degrees[each], last = power, added
        return last

    def _could_be_unit(self, each: Candidate) -> bool:
        """Whether it holds whole subjects in many small groups, as no subtype does."""
        if self._degrees[each] or each.source == "named":
            return False
        groups, outcome = own_groups(each.texts), self.model.subset.samples.outcome
        sizes = np.bincount(groups)
        if (
            sizes.max() == 1
            or np.mean(np.array(each.texts) == "") > 0.5
            or any(len(set(groups[own.members])) < 2 for own in outcome.groups)
            or joined(groups, self.model.subjects).max() < groups.max()
        ):
            return False
        sizes = sizes[sizes > 1]
        # The size of the group that a typical sample is in.
        n_groups, size = len(sizes), (sizes**2).sum() / sizes.sum()
        is_nested = self.model.outcome_left_within(groups) < 1e-9
        if n_groups >= 2.5 * size or (is_nested and each.column.comes_first):
            return True
        # Fewer groups will do where they look planned, as cages and matched sets do.
        is_small = size <= 3 or (n_groups >= 6 and size <= max(10, n_groups))
        return is_small and (is_nested or self._is_balanced(each))

    def _try_as_unit(self, each: Candidate) -> None:
        if not self._could_be_unit(each):
            return  # It crosses a unit that was found since.
        if self._acts(each, action := self._action(each)):
            reason = "Samples that share it are alike, and count as one unit."
            self._rule(each, "unit", action, reason)
            subjects = joined(own_groups(each.texts), self.model.subjects)
            self.model = replace(self.model, subjects=subjects)
        else:
            self._rule(each, "none", action, IDLE)

    def _try_as_term(self, each: Candidate) -> None:
        action, curve = self._action(each), self._settle_degree(each)
        action = curve if curve.p_value and not action.at(curve.p_value) else action
        if not self._degrees[each] and each.codes.max() >= len(each.codes) / 2:
            self._rule(each, "none", action, "It has too many levels to adjust for.")
            return
        acts, left = self._acts(each, action), self._left(each)
        if self.model.matched_sets is not None:
            left = min(left, self.model.outcome_left_in_sets(each.matrix(self._degrees[each])))
        if left < LEAST_LEFT:
            self._rule_on_restating(each, action, acts)
        elif each.source == "named" and (acts or left >= CHEAP):
            self._take_term(
                each, action, ACTS if acts else "By its name, it is a usual thing to adjust for."
            )
        elif not acts:
            self._rule(each, "none", action, IDLE)
        elif not (self._comes_first(each) or self._is_balanced(each)):
            self._rule(each, "none", action, NOT_KNOWN_FIRST)
        elif not self._has_room_for(each):
            self._rule(each, "none", action, "There are too few samples to adjust for it too.")
        else:
            why = "comes before" if self._comes_first(each) else "is balanced over"
            self._take_term(each, action, f"{ACTS} It {why} the outcome.")

    def _has_room_for(self, each: Candidate) -> bool:
        """The terms may take half of the units' degrees of freedom."""
        model = self.model.with_terms(each.matrix(self._degrees[each]))
        keys = np.column_stack([model.subjects, model.subset.samples.outcome.levels])
        return bool(2 * Adjustment.of(model.terms).basis.shape[1] <= len(np.unique(keys, axis=0)))

    def _rule_on_restating(self, each: Candidate, action: Action, acts: bool) -> None:
        """A number varies within the outcomes enough to be cleared, and a few levels do not."""
        if each.column.technical and (acts or not self._degrees[each] or each.codes.max() < 3):
            reason = "It is technical, and nearly coincides with the outcome."
            self._rule(each, "restates_outcome", action, reason, confounds=True)
        else:
            self._rule(each, "restates_outcome", action, RESTATES)

    def _is_worth_keeping(self, each: Candidate) -> bool:
        """Most parts of an id only number the samples, or repeat their class."""
        rival = self.rivals[each.name]
        if each.source != "ids" or rival.is_used:
            return True
        if rival.use == "restates_outcome":
            return self._acts(each, self._action(each))
        return 5 * each.codes.max() < len(each.codes) and self._is_linked(each)

    def _take_term(self, each: Candidate, action: Action, reason: str) -> None:
        self._rule(
            each, "term", action, reason + " It enters as a curve." * (self._degrees[each] > 1)
        )
        self.model = self.model.with_terms(each.matrix(self._degrees[each]))

    def _left(self, each: Candidate) -> float:
        if not self._degrees[each]:
            return self.model.outcome_left_within(each.codes)
        return self.model.outcome_left(each.matrix(self._degrees[each]))

    def _rule(
        self, each: Candidate, use: Use, action: Action, reason: str, confounds: bool = False
    ) -> None:
        if reason == IDLE and action.p_value is None:
            reason = "The outcome and the columns that are used leave nothing of it."
        elif reason == IDLE and action.at(LEVEL):
            reason = "The features differ with it too little to adjust for it."
        self.rivals[each.name] = Rival(
            column=each.name,
            use=use,
            source=each.source,
            p_value=action.p_value and round(action.p_value, 4),
            outcome_left=round(self._left(each), 3),
            degree=self._degrees[each],
            of_features=len(self.model.subset.whole.outline.features)
            if each.source == "values"
            else None,
            confounds=confounds,
            reason=reason,
        )
