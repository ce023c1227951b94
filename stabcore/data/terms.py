"""Batches, cohorts, covariates and rivals as the terms of a linear model."""

from collections.abc import Sequence

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.rivals import Rival
from stabcore.base.signature import Term
from stabcore.data.column_names import namesake
from stabcore.data.levels import as_known
from stabcore.data.numbers import numbers_of
from stabcore.data.table import Column, SampleTable
from stabcore.data.units import checked_factor
from stabcore.kernels.arrays import Floats

# Each level is a column of a dense matrix.
MAX_TERMS = 2000


def terms_of(columns: Sequence[Column], rivals: Sequence[Rival] = ()) -> list[Term]:
    """A missing value is a level of its own, so that it costs no sample.

    A column that was examined as a rival enters in the form that was found for it.
    """
    terms, degrees = [], {rival.column: rival.degree for rival in rivals}
    for column in columns:
        levels = list(dict.fromkeys(column.values))
        if degree := degrees.get(column.name, int(column.kind != "levels")):
            terms.append(Term(column=column.name, unit=column.unit))
            levels = [level for level in levels if not level]
        if degree > 1:
            centre = float(np.nanmean(numbers_of(column.values)))
            terms += [
                Term(column=column.name, power=power, centre=centre)
                for power in range(2, degree + 1)
            ]
        terms += [Term(column=column.name, level=level) for level in levels]
        if len(terms) > MAX_TERMS:
            message = f"{column.name!r} takes the design past the limit of {MAX_TERMS:,} levels."
            raise InputError("job-too-large", message, pointer="/covariates")
    widths = {rival.column: rival.of_features for rival in rivals}
    return [term.model_copy(update={"of_features": widths.get(term.column)}) for term in terms]


def encode_terms(terms: Sequence[Term], table: SampleTable) -> Floats:
    """Samples × terms. NaN where a value is missing, is a new level, or has no column."""
    encoded = np.full((len(table.ids), len(terms)), np.nan)
    given = {column.name: column for column in table.columns}
    names = {term.column for term in terms}
    for name in names:
        if (found := name if name in given else namesake(name, given.keys() - names)) is None:
            continue
        column = given[found]
        own = [(at, term) for at, term in enumerate(terms) if term.column == name]
        levels = [term.level for _, term in own]
        spelled = as_known(column.values, list(filter(None, levels)), name)
        values = np.array(spelled, dtype=object)
        known = np.isin(values, np.array(levels, dtype=object)) | (None in levels)
        for at, term in own:
            if term.level is None:
                numbers = _checked_numbers(column, own[0][1].unit)
                encoded[:, at] = (numbers - term.centre) ** term.power
            else:
                encoded[known, at] = values[known] == term.level
    return encoded


def _checked_numbers(column: Column, unit: str) -> Floats:
    texts, name = column.values, column.name
    numbers = numbers_of(texts)
    for at in np.flatnonzero(np.isnan(numbers)).tolist():
        if texts[at]:
            message = f"{name!r} was a number in the study, and here it is {texts[at]!r}."
            raise InputError("not-a-number", message, column=name)
    return numbers * checked_factor(name, column.unit, unit)
