"""One selector on one training set: groups, bags, and the rules that every ranking obeys."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from stabcore.kernels.arrays import Flags, Floats, Ints, dense
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.ranking import Ranking, mid_ranks, sort_scores
from stabcore.outcomes import Outcome
from stabcore.outcomes.classes import Classes
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selection.external import External, gives_sets
from stabcore.selection.groups import grouping_of
from stabcore.selectors.base import Groups, Selector


@dataclass(frozen=True)
class Selection:
    """A ranking, and where a predictor finds its features."""

    ranking: Ranking
    training: TrainingSet
    positions: Ints
    """Rows of `training.columns`, best first. Idle features have none."""
    n_ungrouped: int = 0


def select(
    selector: Selector, training: TrainingSet, outcome: Outcome, shuffle: int | None = None
) -> Selection:
    """Rank the features of a training set, whose samples have this outcome.

    If that is shuffled, the number of the `shuffle` finds an outside selector's answer.
    """
    scaling = selector.takes(outcome)
    if selector.groups:
        return _select_groups(selector, selector.groups, training, outcome)
    if isinstance(selector, External):
        (scores,) = selector.score(training, Bags.whole(outcome), shuffle)
        positions = np.argsort(-scores)[: np.count_nonzero(scores)]
        scores = scores[positions]
    else:
        scores = _merged(
            selector, training, outcome, lambda bags: selector.score(training.scaled(scaling), bags)
        )
        positions, scores = _order(selector, training, outcome, scores)
    order = training.features[positions]
    if len(positions) == training.n_features and not gives_sets(selector):
        order, scores = _append_idle(order, scores, training.idle)
    return Selection(Ranking(order, scores), training, positions)


def _select_groups(
    selector: Selector, settings: Groups, training: TrainingSet, outcome: Outcome
) -> Selection:
    grouping = grouping_of(training, settings)
    reduced = grouping.virtual if settings.feature == "virtual" else grouping.representatives

    def score(bags: Bags) -> Floats:
        if settings.ranking == "drags":
            return grouping.means(selector.score(training, bags))
        return selector.score(reduced.scaled(selector.takes(outcome)), bags)

    positions, scores = _order(
        selector, reduced, outcome, _merged(selector, reduced, outcome, score)
    )
    members, offsets = grouping.members_of(positions)
    ranking = Ranking(reduced.features[positions], scores, training.features[members], offsets)
    return Selection(ranking, reduced, positions, training.n_features - len(grouping.members))


def _merged(
    selector: Selector, training: TrainingSet, outcome: Outcome, score: Callable[[Bags], Floats]
) -> Floats:
    """One score a feature: from the training set itself, or from the bags of an ensemble."""
    if not training.n_features:
        return np.empty(0)
    ensemble = selector.ensemble
    bags = Bags.drawn(training, outcome, ensemble.bags) if ensemble else Bags.whole(outcome)
    # Ranks are read from the bits of contiguous float64, and are written over the scores.
    scores = np.require(score(bags), np.float64, ["C", "W", "E"])
    if scores.shape != (len(bags), training.n_features):
        raise ValueError(
            f"{selector.title} gave scores of shape {scores.shape}, not bags × features, "
            f"{len(bags), training.n_features}."
        )
    if not np.isfinite(scores.sum()):
        raise ArithmeticError(f"{selector.title} gave a score that is not finite.")
    if not ensemble or ensemble.aggregation == "mean_score" or not scores.any():
        merged = scores.mean(axis=0)
    elif ensemble.aggregation == "frequency":
        picked = selector.ranks_all | (scores > 0)
        top = min(ensemble.top, max(1, training.n_features // 2))
        merged = (picked & (mid_ranks(scores) <= top)).mean(axis=0)
    elif selector.ranks_all:
        merged = training.n_features + 1 - mid_ranks(scores).mean(axis=0)
    else:
        # A pick's score is already depth + 1 less its rank.
        merged = scores.mean(axis=0)
    return np.asarray(merged)


def _order(
    selector: Selector, training: TrainingSet, outcome: Outcome, scores: Floats
) -> tuple[Ints, Floats]:
    perfect = np.array([False])
    if isinstance(outcome, Classes):
        key = ("is the class", outcome.codes.tobytes())
        perfect = training.shared(key, lambda: _is_the_class(training, outcome.codes))
    if perfect.any() and not perfect.all():
        others = scores[~perfect].max()
        scores[perfect] = max(scores[perfect].max(), others + 1e-6 * max(1, abs(others)))
    counts_picks = not selector.ranks_all and not (
        selector.ensemble and selector.ensemble.aggregation == "frequency"
    )
    if not counts_picks:
        return sort_scores(scores)
    picked = np.flatnonzero(scores)
    positions, sorted_scores = sort_scores(scores[picked])
    return picked[positions], sorted_scores


def _append_idle(order: Ints, scores: Floats, idle: Ints) -> tuple[Ints, Floats]:
    """Idle features score 0, or just under the lowest score where that is not above 0.

    Where no feature has a score, they tie with the rest, so that two such rankings do not agree.
    """
    lowest = scores[-1] if scores.any() else 1.0
    floor = 0.0 if lowest > 0 else lowest - 1e-6 * max(1, -lowest)
    return np.concatenate([order, idle]), np.concatenate([scores, np.full(len(idle), floor)])


def _is_the_class(training: TrainingSet, labels: Ints) -> Flags:
    """Features with one value in each class, and another in every other."""
    firsts = (labels == np.arange(labels.max() + 1)[:, None]).argmax(axis=1)
    candidates: Ints | slice = slice(None)
    if training.is_sparse:
        # At most one class can be the zeros.
        zeros = training.n_samples - np.diff(training.columns.indptr)  # type: ignore[union-attr]
        candidates = np.flatnonzero(np.isin(zeros, [0, *np.bincount(labels)]))
    found = np.zeros(training.n_features, dtype=bool)
    rows = dense(training.columns[candidates])
    constant = np.empty(len(rows), dtype=bool)
    _constant_within_classes(rows, firsts[labels], constant)
    if constant.any():
        constant[constant] = np.diff(np.sort(rows[:, firsts][constant])).all(axis=1)
        found[candidates] = constant
    return found


@lean_kernel
def _constant_within_classes(columns: Floats, first_of_class: Ints, found: Flags) -> None:
    for j in range(len(columns)):
        i = len(first_of_class) - 1
        while i >= 0 and columns[j, i] == columns[j, first_of_class[i]]:
            i -= 1
        found[j] = i < 0
