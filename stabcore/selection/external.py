"""A selector that the caller runs. A study only reads its answers."""

from collections.abc import Callable
from typing import ClassVar, Literal, Self, get_args

import numpy as np
from pydantic import Field, PrivateAttr, model_validator

from stabcore.base.errors import InputError
from stabcore.base.vocabulary import OutcomeKind
from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.ranking import sort_scores
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Selector
from stabcore.selectors.f_statistic import relevance

Answers = Callable[[tuple[int, ...], int | None], Ints]
"""From a training set's key and the number of a shuffle, if any, to the data set's columns."""


class External(Selector):
    """A selector that you run yourself, on each of the job's tasks."""

    method: Literal["external"] = "external"
    name: str = Field(min_length=1, max_length=80, pattern=r"^[^\x00]*$", examples=["boruta"])
    """Its name in the tasks and the results."""
    ranked: bool = True
    """False if its answers are sets in no order. Rows whose `k` is null then judge the whole sets,
    and a top k holds those of a set's features that do best in a test of each alone."""
    wait_hours: float = Field(default=24, gt=0, le=720)
    """The job fails if this long passes without a new answer."""

    outcomes: ClassVar[tuple[str, ...]] = get_args(OutcomeKind)
    _answers: Answers | None = PrivateAttr(default=None)

    @model_validator(mode="after")
    def _is_not_wrapped(self) -> Self:
        if self.ensemble or self.groups:
            raise ValueError("An `external` selector takes neither `ensemble` nor `groups`")
        return self

    def answered(self, answers: Answers) -> Self:
        copy = self.model_copy()
        copy._answers = answers
        return copy

    def score(self, training: TrainingSet, bags: Bags, shuffle: int | None = None) -> Floats:
        """The answer's features count down to 1, and the rest get 0."""
        picks, scores = self._picks(training, bags, shuffle), np.zeros((1, training.n_features))
        scores[0, picks] = np.arange(len(picks), 0, -1)
        return scores

    def _picks(self, training: TrainingSet, bags: Bags, shuffle: int | None) -> Ints:
        if self._answers is None:
            message = f"Nothing was given to run the outside selector {self.name!r}."
            raise InputError("no-answers", message, pointer="/selectors")
        positions = training.positions_of(self._answers(training.key, shuffle))
        if self.ranked or not len(positions):
            return positions
        positions = np.sort(positions)
        return positions[sort_scores(relevance(training, bags)[0][0, positions])[0]]

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        return 3e-3 + super().seconds(shape, n_bags)

    @property
    def gives_full_ranking(self) -> bool:
        """It may, which only its answers can tell."""
        return self.ranked


def gives_sets(selector: Selector) -> bool:
    return isinstance(selector, External) and not selector.ranked
