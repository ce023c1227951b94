"""A test set may repeat samples of the data set, and those would not be held out."""

from dataclasses import replace

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.rivals.copies import COMPARED_FEATURES, repeated_in
from stabcore.rivals.excerpt import Excerpt


def without_training_samples(
    samples: Samples, test: Dataset, data: Dataset
) -> tuple[Samples, list[Notice]]:
    """The test set's `samples` less the copies. Raises InputError if too few are left."""
    own = Excerpt.of(data).columns(COMPARED_FEATURES)
    place = {name: at for at, name in enumerate(test.outline.features)}
    theirs = [place[data.outline.features[at]] for at in own]
    copies = repeated_in(test.values[:, theirs], data.values[:, own])
    if not len(copies):
        return samples, []
    stored = np.arange(len(samples)) if samples.order is None else samples.order
    kept, names = (
        np.flatnonzero(~np.isin(stored, copies)),
        [test.outline.samples[i] for i in copies],
    )
    message = f"These samples of the test set repeat samples of the data set: {listing(names)}."
    if not all(group.members[kept].any() for group in samples.outcome.groups):
        message += " Too few others are left to take a performance on."
        raise InputError("test-set-mismatch", message, pointer="/test_dataset_id")
    outcome, table, given = samples.outcome.take(kept), samples.table.take(kept), samples.design
    design = replace(Design.of(table, outcome.levels, given.adjusted, False), terms=given.terms)
    notice = Notice(
        code="test_set_copies", message=f"{message} They were left out of it.", count=len(copies)
    )
    return Samples(outcome, design, stored[kept]), [notice]
