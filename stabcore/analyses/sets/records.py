"""From the sets' tests and standing to their records, with the repetitive ones folded."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.analyses.associations.families import Family
from stabcore.analyses.associations.set_tests import membership
from stabcore.base.sets import SetRecord
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.contrast import Effects

MOST_MEMBERS, MOST_FOLDED = 20, 3000


def described(
    family: Family, effects: Floats, tests: Effects, places: Ints
) -> Iterator[tuple[int, dict[str, Any]]]:
    """For these sets of one family, the fields that follow from their tests and their members."""
    own, data = family.tests, family.tests.whole.data
    rows, samples = sparse.csr_array(membership(own)), data.samples
    names = data.outline.sets.names if data.outline.sets else []
    for at in places.tolist():
        members = rows.indices[rows.indptr[at] : rows.indptr[at + 1]]
        leaders = own.start + own.tested[_leading(members, effects)]
        side = own.units.contrast.sides[tests["higher_in"][at]]
        yield (
            at,
            {
                "set": names[at],
                "size": len(members),
                "direction": f"higher {'in' if samples.outcome.class_sizes else 'with'} {side}",
                "higher_in": side,
                "q_value": tests["q_value"][at],
                "p_value": tests["p_value"][at],
                "members": [data.features[each] for each in leaders.tolist()],
                "pattern": family.pattern if samples.design.course else None,
            },
        )


def _leading(members: Ints, effects: Floats) -> Ints:
    """Those that go its way at least as far as its mean does. `effects` are contrasts × all."""
    own = effects[:, members]
    along = own.sum(axis=1) @ own
    order = np.argsort(-along, kind="stable")[:MOST_MEMBERS]
    return np.asarray(members[order[along[order] >= min(along.mean(), along.max())]])


def folded(records: list[SetRecord], members: sparse.csr_array, n_passing: int) -> list[SetRecord]:
    """A set that passes goes under the best one that holds most of its members.

    `records` and the rows of `members` are in their order, with those that pass first.
    """
    passing = members[: min(n_passing, MOST_FOLDED)]
    shared, heads = (passing @ passing.T).toarray(), np.zeros(passing.shape[0], bool)
    under: dict[int, list[SetRecord]] = {at: [] for at in range(len(records))}
    for at, row in enumerate(shared):
        holders = np.flatnonzero(heads & (2 * row > row[at]))
        if len(holders):
            under[int(holders[0])].append(records[at])
            del under[at]
        heads[at] = not len(holders)
    return [
        records[at].model_copy(update={"folded": own}) if own else records[at]
        for at, own in under.items()
    ]
