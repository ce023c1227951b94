"""The part of a data set that a job studies, with the outcome that its question makes.

Everything after this sees an ordinary data set. An interaction is one too: its classes are the
cells of the two factors, and it adjusts for each factor alone, which leaves just the interaction.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn, Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.question import Question
from stabcore.data.dataset import Dataset
from stabcore.data.numbers import is_plain_number
from stabcore.data.outline import Outline
from stabcore.data.table import Column, SampleTable
from stabcore.kernels.arrays import Ints

# A column of numbers with no more values than this is a factor, and its cells are classes.
MOST_LEVELS, MOST_CELLS = 6, 100


@dataclass(frozen=True, eq=False)
class Scope:
    outline: Outline
    rows: Ints | None = None
    """Of the whole data set; None for all."""
    columns: Ints | None = None
    main_effects: tuple[str, ...] = ()
    """The columns that the question needs the study to adjust for."""
    n_outside: int = 0
    """The samples of the whole data set that are not among the `rows`."""

    @classmethod
    def of(
        cls, whole: Outline, question: Question | None, blocks: Sequence[str] | None = None
    ) -> Self:
        """Raises InputError for a question or a block that the data set cannot answer to."""
        if not question and not blocks:
            return cls(whole)
        outline, columns = _of_blocks(whole, blocks) if blocks else (whole, None)
        kept = np.ones(len(whole.samples), dtype=bool)
        if blocks:
            kept[list(set.intersection(*(set(block.absent) for block in outline.blocks)))] = False
        if question:
            kept &= _bears_on(question, whole.table)
        if not kept.any():
            _refuse("No sample is left of those that the job asks about.")
        rows = None if kept.all() else np.flatnonzero(kept)
        outline = outline if rows is None else outline.of_samples(rows.tolist())
        table = outline.table
        main_effects: tuple[str, ...] = ()
        if question and question.interaction:
            table, main_effects = _interaction(table, question.interaction)
        elif question:
            table = _relabelled(table, question)
        outline = outline.model_copy(update={"table": table})
        return cls(outline, rows, columns, main_effects, len(whole.samples) - len(table.ids))

    def applied_to(self, whole: Dataset) -> Dataset:
        values = whole.values if self.columns is None else whole.values[:, self.columns]
        return Dataset(self.outline, values if self.rows is None else values[self.rows])


def check_classes(question: Question, table: SampleTable) -> None:
    """A study needs each class that it names, whereas a test set may lack some."""
    known = sorted(set(table.get("label") or ()))
    if known and (unknown := [name for name in question.named if name not in known]):
        message = f"There is no class {listing(unknown)}. The classes are {listing(known, 20)}."
        raise InputError("unknown-class", message, pointer="/contrast", candidates=known)


def _of_blocks(whole: Outline, names: Sequence[str]) -> tuple[Outline, Ints]:
    known = [block.name for block in whole.blocks if block.name]
    if unknown := [name for name in names if name not in known]:
        message = f"The data set has no block {listing(unknown)}. " + (
            f"It has {listing(known, 20)}." if known else "It is one table."
        )
        raise InputError("unknown-block", message, pointer="/blocks", candidates=known or None)
    numbers = [at for at, name in enumerate(known) if name in names]
    return whole.of_blocks(numbers), np.r_[tuple(whole.spans[at] for at in numbers)]


def _bears_on(question: Question, table: SampleTable) -> list[bool]:
    if not question.interaction:
        if (labels := table.get("label")) is None:
            _refuse("`classes` and `order` are for classes, and this outcome has none.")
        return [label in question.outcomes for label in labels]
    own = (*table.outcome().roles, "subject")
    known = [c.name for c in table.columns if c.role not in own and (c.role or c.varies)]
    if question.interaction not in known:
        message = f"The data set has no column {question.interaction!r} for an interaction. " + (
            f"It has {listing(known, 20)}." if known else "Name it in the upload's `covariates`."
        )
        pointer = "/contrast/interaction"
        raise InputError("unknown-column", message, pointer=pointer, candidates=known or None)
    return list(map(bool, table.texts(question.interaction) or ()))


def _relabelled(table: SampleTable, question: Question) -> SampleTable:
    label = table.column("label")
    assert label
    values = list(map(question.outcomes.__getitem__, label.values))
    new = Column(name=label.name, role="response" if question.order else "label", values=values)
    return table.model_copy(update={"columns": [new if c is label else c for c in table.columns]})


def _interaction(table: SampleTable, name: str) -> tuple[SampleTable, tuple[str, ...]]:
    outcome, texts, labels = table.outcome(), table.texts(name) or [], table.get("label")
    own, levels = next(c for c in table.columns if c.role in outcome.roles), sorted(set(texts))
    are_numbers = all(map(is_plain_number, levels))
    is_factor = labels is not None and (not are_numbers or len(levels) <= MOST_LEVELS)
    if len(levels) < 2:
        _refuse(f"{name!r} is the same in every sample, so no effect can differ with it.")
    if labels and is_factor:
        first, second = _spelled(own.name, labels), _spelled(name, texts)
        cells = list(map("{} × {}".format, first, second))
        if len(set(cells)) < len(set(first)) + len(levels):
            _refuse(f"An interaction needs two classes at each of two levels of {name!r}.")
        if len(set(cells)) > MOST_CELLS:
            _refuse(f"The classes and {name!r} make more than {MOST_CELLS} combinations.")
        main = {own.name: first}
        asked = Column(name=f"{own.name} × {name}", role="label", values=cells)
    elif outcome.n_contrasts == 1 and (are_numbers or len(levels) == 2):
        # The product of two single terms is the interaction's own term.
        numbers = np.array([float(t) if are_numbers else t == levels[1] for t in texts], float)
        terms = outcome.main_effect(numbers, len(levels) <= MOST_LEVELS)
        main = {own.name + end: list(map(repr, each.tolist())) for end, each in terms.items()}
        targets, second = terms[""], texts
        products = (targets - targets.mean()) * (numbers - numbers.mean()) / numbers.std()
        values = list(map(repr, products.tolist()))
        asked = Column(name=f"{own.name} × {name}", role="response", values=values)
    else:
        _refuse(
            f"An interaction of {outcome.wording.noun} with {name!r} needs classes and levels, or "
            "else one contrast of each: a number, or two levels."
        )
    others = [c for c in table.columns if c.role not in outcome.roles]
    if not any(c.name == name and c.role in ("batch", "cohort") for c in others):
        others = [c for c in others if c.name != name]
        others.append(Column(name=name, role="covariate", values=second))
    alone = [Column(name=title, role="covariate", values=each) for title, each in main.items()]
    fields = {
        "columns": [asked, *alone, *others],
        "rivals": [rival for rival in table.rivals if rival.column != name],
    }
    return table.model_copy(update=fields), (*main, name)


def _spelled(name: str, texts: list[str]) -> list[str]:
    """So that numbers stay levels."""
    return [f"{name} {text}" if is_plain_number(text) else text for text in texts]


def _refuse(message: str) -> NoReturn:
    raise InputError("invalid-field", message, pointer="/contrast")
