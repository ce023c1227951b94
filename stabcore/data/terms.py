"""Batches, cohorts and covariates as the terms of a linear model."""

from collections.abc import Sequence

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.signature import Term
from stabcore.data.table import Column, SampleTable
from stabcore.kernels.arrays import Floats

# Each level is a column of a dense matrix.
MAX_TERMS = 2000


def terms_of(columns: Sequence[Column]) -> list[Term]:
    """A missing value is a level of its own, so that it costs no sample."""
    terms = []
    for column in columns:
        levels = list(dict.fromkeys(column.values))
        if column.role == "covariate" and all(map(_is_number, filter(None, levels))):
            terms.append(Term(column=column.name))
            levels = [level for level in levels if not level]
        terms += [Term(column=column.name, level=level) for level in levels]
        if len(terms) > MAX_TERMS:
            message = f"{column.name!r} takes the design past the limit of {MAX_TERMS:,} levels."
            raise InputError("job-too-large", message, pointer="/covariates")
    return terms


def encode_terms(terms: Sequence[Term], table: SampleTable) -> Floats:
    """Samples × terms. NaN where a value is missing, is a new level, or has no column."""
    encoded = np.full((len(table.ids), len(terms)), np.nan)
    for column in table.columns if terms else ():
        own = [(at, term.level) for at, term in enumerate(terms) if term.column == column.name]
        levels = [level for _, level in own]
        # A covariate that only numbers its levels was stored with its name, as in "lane 2".
        spelled = {text: f"{column.name} {text}" for text in column.values if text not in levels}
        values = np.array([spelled.get(text, text) for text in column.values], dtype=object)
        known = np.isin(values, np.array(levels, dtype=object)) | (None in levels)
        for at, level in own:
            if level is None:
                encoded[:, at] = [_number(text, column) for text in column.values]
            else:
                encoded[known, at] = values[known] == level
    return encoded


def _is_number(text: str) -> bool:
    try:
        return "_" not in text and bool(np.isfinite(float(text)))
    except ValueError:
        return False


def _number(text: str, column: Column) -> float:
    if text and not _is_number(text):
        message = f"{column.name!r} was a number in the study, and here it is {text!r}."
        raise InputError("not-a-number", message, column=column.name)
    return float(text) if text else np.nan
