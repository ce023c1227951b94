"""What outside selectors are asked, and how their answers enter a plan.

All tasks follow from the plan, so they are offered at once, before any shard runs. So their
files cannot wait for the survey, and whoever makes them asks its `pattern_of` once for all.
"""

import csv
import io
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic_core import to_json

from stabcore.analyses.base import Fitting
from stabcore.analyses.survey import Survey, pattern_of
from stabcore.base.cells import inert
from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.outside import Errand, Programs, run_errands
from stabcore.base.question import Pattern
from stabcore.data.dataset import Dataset
from stabcore.engine.schedule import Schedule
from stabcore.kernels.arrays import Floats, Ints, dense, spans
from stabcore.kernels.randomness import stream
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline
from stabcore.sampling.training import TrainingSet, prepare
from stabcore.selection.external import External

# Undoing the scaling costs the last digit, and a count must stay a whole number.
DIGITS = 14


class OutsideTask(NamedTuple):
    selector: External
    fitting: Fitting


class Tasks:
    """A plan's tasks, by number. The numbers tell which are shuffled, so no caller sees them."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan

    @cached_property
    def all(self) -> list[OutsideTask]:
        plan = self._plan
        outside = [selector for selector in plan.selectors if isinstance(selector, External)]
        if not outside:
            return []
        fittings = [each for analysis in Schedule(plan).analyses for each in analysis.fittings()]
        return [OutsideTask(selector, fitting) for selector in outside for fitting in fittings]

    def csv(self, number: int, data: Dataset, pattern: Pattern) -> Iterator[bytes]:
        """The task's file, in pieces: `sample`, the outcome, and the preprocessed features.

        Real ids, or the rows' own order, would show whether the outcome is shuffled. So the rows
        come in random order, under ids that hold in this file alone.
        """
        plan, fitting = self._plan, self.all[number].fitting
        seed, outcome = plan.spec.seed, plan.samples.outcome
        if fitting.splits and fitting.shuffle is not None:
            outcome = fitting.splits.shuffled(fitting.shuffle, plan.samples, seed)
        view, _ = Survey(pattern=pattern).views(plan, data)
        training = prepare(Pipeline(plan.spec.steps, view, fitting.rows), seed, fitting.key)

        shuffle = 0 if fitting.shuffle is None else 1 + fitting.shuffle
        order = stream(seed, "task", shuffle, *fitting.key).permutation(len(fitting.rows))
        rows = fitting.rows[order].tolist()
        ids = {row: f"s{at}" for at, row in enumerate(dict.fromkeys(rows), 1)}
        entries = outcome.take(fitting.rows[order]).entries()
        about = [_line(cells) for cells in zip(map(ids.get, rows), *entries, strict=True)]
        names = [view.features[column] for column in training.features]
        return _pieces(_line(["sample", *outcome.roles, *names]), about, training, order)

    def answered(self, answer_of: Callable[[int], Ints]) -> Plan:
        """The plan, with outside selectors that read their answers by the tasks' numbers."""
        plan = self._plan
        numbers = {(s.name, on.key, on.shuffle): at for at, (s, on) in enumerate(self.all)}

        def answer(name: str, key: tuple[int, ...], shuffle: int | None) -> Ints:
            return answer_of(numbers[name, key, shuffle])

        selectors = [
            each.answered(partial(answer, each.name)) if isinstance(each, External) else each
            for each in plan.selectors
        ]
        return replace(plan, spec=plan.spec.model_copy(update={"selectors": selectors}))

    def answered_here(
        self, data: Dataset, programs: Programs, workers: int, progress: Callable[[float], object]
    ) -> Plan:
        """The same, once these programs have run on every task."""
        if lacking := sorted({task.selector.name for task in self.all} - programs.keys()):
            message = f"No command was given for the outside selector {listing(lacking)}."
            raise InputError("no-answers", message, pointer="/external")
        answers: dict[int, Ints] = {}
        columns, pattern = Columns(self._plan.outline.features), pattern_of(self._plan, data)

        def save(number: int, path: Path) -> None:
            with path.open("wb") as file:
                file.writelines(self.csv(number, data, pattern))

        def keep(number: int, names: list[str]) -> None:
            answers[number] = columns.of(names, self.all[number].selector.name)

        errands = [
            Errand(task.selector.name, partial(save, number), partial(keep, number))
            for number, task in enumerate(self.all)
        ]
        random.SystemRandom().shuffle(errands)
        hours = max((task.selector.wait_hours for task in self.all), default=None)
        run_errands(errands, programs, workers, progress, hours)
        return self.answered(answers.__getitem__)


class Columns:
    """Finds features by their names, or by what a task's file calls them."""

    def __init__(self, features: Sequence[str]) -> None:
        self._columns = {inert(name): column for column, name in enumerate(features)}
        self._columns |= {name: column for column, name in enumerate(features)}

    def of(self, names: Sequence[str], selector: str) -> Ints:
        """Raises InputError for a name that is unknown or comes twice."""
        found: dict[int, None] = {}
        for at, name in enumerate(names):
            column = self._columns.get(name)
            if column is None or column in found:
                kind, fault = "unknown-feature", "is not a feature of the data set"
                if column is not None:
                    kind, fault = "repeated-feature", "stands twice"
                message = f"In the answer of {selector}, {name[:200]!r} {fault}."
                raise InputError(kind, message, pointer=f"/features/{at}")
            found[column] = None
        return np.array(list(found), dtype=np.int32)


def _line(cells: Sequence[object]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(map(inert, cells))
    return text.getvalue().removesuffix("\r\n").encode()


def _pieces(
    header: bytes, about: list[bytes], training: TrainingSet, order: Ints
) -> Iterator[bytes]:
    yield header + b"\n"
    for span in spans(len(order), max(1, training.n_features)):
        values = training.origins + training.ranges * dense(training.columns[:, order[span]]).T
        rounded = _rounded(values, abs(training.origins) + training.ranges)
        lines = (
            b",".join(filter(None, [start, to_json(row.tolist())[1:-1]])) + b"\n"
            for start, row in zip(about[span], rounded, strict=True)
        )
        yield b"".join(lines)


def _rounded(values: Floats, sizes: Floats) -> Floats:
    """`sizes` bound each column's values."""
    scales = 10.0 ** np.clip(DIGITS - np.ceil(np.log10(sizes)), -300, 300)
    rounded: Floats = np.round(values * scales) / scales + 0.0  # The sum turns −0 into 0.
    return rounded
