"""The features that a selector chose, with what a lab needs to judge each one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.analyses.associations.table import Associations
from stabcore.analyses.stability.false_picks import expected_false
from stabcore.base.records import FeatureRecord, Substitute
from stabcore.kernels.arrays import Flags, Floats, Ints, finite_or_none, spans
from stabcore.kernels.ranking import Ranking
from stabcore.measures.similarity import Correlations

LEAST_CORRELATION = 0.6
MOST_SUBSTITUTES = 3
# Substitutes are sought for this many features from the top, since the cost is quadratic.
FEATURES_WITH_SUBSTITUTES = 1000
# Two features replace each other where the correlation of their picks is this many standard errors
# below zero, and the one is picked at least this many times as often without the other as with it.
LEAST_AVOIDANCE, LEAST_RATIO = 1.645, 2


@dataclass(frozen=True)
class Shortlists:
    """Of one selector at one sample size."""

    rankings: list[Ranking]
    on_all_samples: Ranking
    longest: int
    associations: Associations
    similarity: Correlations
    n_candidates: int | None
    """Given where the bound on false picks applies."""
    has_places: bool = True
    """False where the verdict advises no list."""

    def at(self, k: int) -> list[FeatureRecord]:
        """The features in any top k, most often selected first."""
        final = self.on_all_samples.top(k)
        features = np.unique(np.concatenate([final, *(each.order[:k] for each in self.rankings)]))
        if not len(features):
            return []
        columns = np.searchsorted(self._features, features)
        selected, ranks = self._places[0][:, columns] < k, self._places[1][:, columns]
        n = len(self.rankings)
        median = (ranks[(n - 1) // 2] + ranks[n // 2]) / 2
        hashes = self.similarity.name_hashes[features]
        order = np.lexsort((hashes, median, -selected.sum(axis=0)))
        features, selected = features[order], selected[:, order]
        outside = int(0.025 * n)
        rank_columns = (
            finite_or_none(each[order]) for each in (median, ranks[outside], ranks[-1 - outside])
        )
        effects = self.associations.fields(features, FeatureRecord)
        names = [effect["feature"] for effect in effects]
        substitutes = _substitutes(selected, self.similarity.directions(features), names)
        places = {feature: place for place, feature in enumerate(final.tolist(), 1)}
        records = []
        for at, (frequency, middle, low, high) in enumerate(
            zip(selected.mean(axis=0).tolist(), *rank_columns, strict=True)
        ):
            bound = expected_false(k, self.n_candidates, frequency, n // 2)
            records.append(
                FeatureRecord(
                    **effects[at],
                    frequency=frequency,
                    median_rank=middle,
                    rank_low=low,
                    rank_high=high,
                    place=places.get(int(features[at])) if self.has_places else None,
                    substitutes=substitutes.get(at, []),
                    expected_false=None if bound is None else bound.expected,
                    assumption=None if bound is None else bound.assumption,
                )
            )
        return records

    @cached_property
    def _features(self) -> Ints:
        everything = (self.on_all_samples, *self.rankings)
        return np.unique(np.concatenate([each.order[: self.longest] for each in everything]))

    @cached_property
    def _places(self) -> tuple[Floats, Floats]:
        """Replicates × `_features`: the place from 0, and each feature's mid-ranks in order."""
        places, ranks = np.empty((2, len(self.rankings), len(self._features)))
        for at, ranking in enumerate(self.rankings):
            place = np.full(len(self.similarity.name_hashes), -1)
            place[ranking.order] = np.arange(len(ranking.order))
            own = place[self._features]
            places[at] = np.where(own < 0, np.inf, own)
            ranks[at] = np.append(ranking.mid_ranks, np.inf)[own]
        return places, np.sort(ranks, axis=0)


def _substitutes(
    selected: Flags, directions: Floats, names: list[str]
) -> dict[int, list[Substitute]]:
    found: dict[int, list[Substitute]] = {}
    chosen = selected.astype(np.float64)
    counts, n = chosen.sum(axis=0), len(chosen)
    for span in spans(min(len(names), FEATURES_WITH_SUBSTITUTES), len(names)):
        correlations = (directions[span] @ directions.T).round(12)
        together, own = chosen[:, span].T @ chosen, counts[span, None]
        instead = (counts - together) / np.maximum(n - own, 1)
        spreads = np.sqrt(own * (n - own) * counts * (n - counts))
        avoid = np.sqrt(n) * (own * counts - n * together) > LEAST_AVOIDANCE * spreads
        rows, others = np.nonzero(
            (abs(correlations) >= LEAST_CORRELATION)
            & avoid
            & (instead * own >= LEAST_RATIO * together)
        )
        order = np.lexsort((-abs(correlations[rows, others]), -instead[rows, others], rows))
        first_few = np.arange(len(rows)) - np.searchsorted(rows, rows) < MOST_SUBSTITUTES
        for row, other in zip(
            rows[first_few].tolist(), others[order][first_few].tolist(), strict=True
        ):
            substitute = Substitute(
                feature=names[other],
                correlation=correlations[row, other],
                frequency=instead[row, other],
            )
            found.setdefault(span.start + row, []).append(substitute)
    return found
