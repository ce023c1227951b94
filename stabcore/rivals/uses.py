"""Give each candidate its use. Units come first, since they change what counts as evidence."""

from dataclasses import dataclass, field, replace

import numpy as np

from stabcore.base.rivals import Rival, Use
from stabcore.data.design import joined, own_groups
from stabcore.outcomes.adjustment import Adjustment
from stabcore.rivals.candidates import Candidate
from stabcore.rivals.evidence import Action, Baseline

# A column that leaves less of the outcome's variation restates it.
LEAST_LEFT = 0.2
# A covariate by name stays one, even if it does not seem to act, while it leaves this much.
CHEAP = 0.75
# Columns that go with the outcome share the first level, as only they can fake a signal. A form
# that is more than a slope must pass the second, and no column needs more than the third.
LEVEL, STRICT, STRICTEST = 0.05, 0.01, 0.002
HIGHEST_DEGREE, FEWEST_VALUES_FOR_A_CURVE = 4, 7
FEWEST_CROSSING_UNITS, LARGEST_CROSSING_UNIT = 6, 10
# Nobody recorded a part of an id as a fact. So it must act plainly, with this mean F, and as a term
# it must have few levels and leave this much of the outcome.
PLAINLY, MOST_ID_LEVELS, LEFT_BY_IDS = 1.8, 6, 0.5
# A column of this many levels takes a good part of any outcome.
MANY_LEVELS = 50

IDLE = "It does not act on the features among samples of one outcome."


@dataclass
class Examination:
    model: Baseline
    candidates: list[Candidate]
    rivals: dict[str, Rival] = field(default_factory=dict)

    def decide(self) -> list[Rival]:
        self._degrees = {each: int(each.numbers is not None) for each in self.candidates}
        self._linked = {each for each in self.candidates if self._is_linked(each)}
        for each in self.candidates:
            if each.source == "declared":
                self._take_term(each, Action(), "It was declared a covariate.")
        for each in self._open():
            if self._only_numbers_its_levels(each):
                self._degrees[each] = 0
                self._linked |= {each} if self._is_linked(each) else set()
        for each in self._strongest_first([c for c in self._open() if self._could_be_unit(c)]):
            self._try_as_unit(each)
        for each in self._open():
            is_wide = each.codes.max() >= MOST_ID_LEVELS
            if each.source == "ids" and (is_wide or self._left(each) < LEFT_BY_IDS):
                self._rule(each, "none", Action(), "It is too close to the outcome, or too fine.")
        for each in self._strongest_first(self._open()):
            self._try_as_term(each)
        return [self.rivals[each.name] for each in self.candidates]

    def _open(self) -> list[Candidate]:
        return [each for each in self.candidates if each.name not in self.rivals]

    def _strongest_first(self, candidates: list[Candidate]) -> list[Candidate]:
        if len(candidates) < 2:
            return candidates
        untested = {c: self.model.action_of(c.tested(self._degrees[c]), np.inf) for c in candidates}
        # A column of the files goes before what is only read from the ids or the values.
        return sorted(
            candidates,
            key=lambda c: (c.source in ("ids", "values"), -round(untested[c].strength, 4)),
        )

    def _is_linked(self, each: Candidate) -> bool:
        if not self._degrees[each] and each.codes.max() >= MANY_LEVELS:
            return True
        forms = [self._degrees[each], *[2] * self._may_curve(each)]
        return any(self.model.goes_with_outcome(each.matrix(form), LEVEL) for form in forms)

    def _level(self, each: Candidate) -> float:
        if each in self._linked:
            return max(
                STRICTEST, (STRICT if each.source == "values" else LEVEL) / len(self._linked)
            )
        return max(STRICTEST, min(STRICT, LEVEL / len(self.candidates)))

    def _action(self, each: Candidate) -> Action:
        least = PLAINLY if each.source == "ids" else 0
        return self.model.action_of(each.tested(self._degrees[each]), least)

    def _may_curve(self, each: Candidate) -> bool:
        return bool(self._degrees[each] and each.codes.max() + 1 >= FEWEST_VALUES_FOR_A_CURVE)

    def _only_numbers_its_levels(self, each: Candidate) -> bool:
        """Cage 2 does not lie between cages 1 and 3."""
        n_levels = each.codes.max() + 1
        if each.source != "column" or each.numbers is None:
            return False
        if not 2 < n_levels <= 0.75 * len(each.codes):
            return False
        degree = min(HIGHEST_DEGREE, max(1, n_levels // 4))
        return self.model.with_terms(each.matrix(degree)).action_of(each.tested(0)).at(STRICTEST)

    def _degree(self, each: Candidate) -> tuple[int, Action]:
        """The highest power that adds to those below it, and what the last one adds."""
        degree, last = self._degrees[each], Action()
        for power in range(2, HIGHEST_DEGREE + 1) if self._may_curve(each) else ():
            added = self.model.with_terms(each.matrix(power - 1)).action_of(each.matrix(power))
            if added.at(STRICT if power == 2 else STRICTEST):
                degree, last = power, added
        return degree, last

    def _could_be_unit(self, each: Candidate) -> bool:
        """Whether it holds whole subjects, in groups that are nested in the outcome or small."""
        if self._degrees[each] or each.source == "named":
            return False
        groups, outcome = own_groups(each.texts), self.model.subset.samples.outcome
        n_groups, subjects = groups.max() + 1, self.model.subjects
        if (
            joined(groups, subjects).max() + 1 < n_groups
            or np.mean(np.array(each.texts) == "") > 0.5
        ):
            return False
        if any(len(set(groups[own.members])) < 2 for own in outcome.groups):
            return False
        cells = np.unique(np.column_stack([groups, outcome.levels]), axis=0)
        is_pure = (np.bincount(cells[:, 0]) == 1)[groups]
        if n_groups < FEWEST_CROSSING_UNITS:
            return bool(is_pure.all())
        is_small = len(groups) <= min(1.5 * len(cells), LARGEST_CROSSING_UNIT * n_groups)
        return bool(is_pure.mean() > 0.5 or is_small)

    def _try_as_unit(self, each: Candidate) -> None:
        if not self._could_be_unit(each):
            return  # It crosses a unit that was found since.
        action = self._action(each)
        if not action.at(self._level(each)):
            self._rule(each, "none", action, IDLE)
            return
        self._rule(each, "unit", action, "Samples that share it are alike, and count as one unit.")
        self.model = replace(
            self.model, subjects=joined(own_groups(each.texts), self.model.subjects)
        )

    def _try_as_term(self, each: Candidate) -> None:
        action, left = self._action(each), self._left(each)
        acts = action.at(self._level(each))
        if left < LEAST_LEFT and each.source != "values":
            self._rule_on_restating(each, action, acts)
        elif each.source != "named" and not self._has_room_for(each):
            self._rule(each, "none", action, "There are too few samples to adjust for it too.")
        elif each.source == "values" and not (acts and self._follows(each)):
            self._rule(each, "none", action, "It does not account for the features' differences.")
        elif acts or (each in self._linked and self._degree(each)[0] > 1):
            self._take_term(each, action, "It acts on the features among samples of one outcome.")
        elif each.source == "named" and (left >= CHEAP or action.at(2 * LEVEL)):
            self._take_term(each, action, "It is named like a covariate.")
        else:
            self._rule(each, "none", action, IDLE)

    def _has_room_for(self, each: Candidate) -> bool:
        """The terms may take half of the units' degrees of freedom."""
        model = self.model.with_terms(each.matrix(self._degrees[each]))
        keys = np.column_stack([model.subjects, model.subset.samples.outcome.levels])
        return bool(2 * Adjustment.of(model.terms).basis.shape[1] <= len(np.unique(keys, axis=0)))

    def _follows(self, each: Candidate) -> bool:
        return self.model.explained_by(each.matrix(1)[:, 1:]) > 0.5

    def _rule_on_restating(self, each: Candidate, action: Action, acts: bool) -> None:
        """A number varies within the outcomes enough to be cleared, and a few levels do not."""
        sizes = np.bincount(each.codes)
        if not self._degrees[each] and len(sizes) > len(each.codes) / 2:
            self._rule(each, "none", action, "It has too many levels to adjust for.")
        elif each.column.technical and (acts or not self._degrees[each] or len(sizes) <= 3):
            reason = "It is technical, and nearly coincides with the outcome."
            self._rule(each, "restates_outcome", action, reason, confounds=True)
        else:
            reason = "It nearly restates the outcome, so adjusting would remove the question."
            self._rule(each, "restates_outcome", action, reason)

    def _take_term(self, each: Candidate, action: Action, reason: str) -> None:
        degree, curve = self._degree(each)
        if degree > 1:
            self._degrees[each], reason = degree, f"{reason[:-1]}, and enters as a curve."
            action = action if action.at(curve.p_value or 0) else curve
        self._rule(each, "term", action, reason)
        self.model = self.model.with_terms(each.matrix(degree))

    def _left(self, each: Candidate) -> float:
        if not self._degrees[each]:
            return self.model.outcome_left_within(each.codes)
        return self.model.outcome_left(each.matrix(self._degrees[each]))

    def _rule(
        self, each: Candidate, use: Use, action: Action, reason: str, confounds: bool = False
    ) -> None:
        if reason == IDLE and action.p_value is None:
            reason = "The outcome and the columns that are used leave nothing of it."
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
