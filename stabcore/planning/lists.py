"""Find the features of a job's given lists, and refuse lists that cannot be scored."""

from typing import NamedTuple

from stabcore.base.errors import InputError
from stabcore.base.lists import LONGEST_LIST, RECOMMENDED
from stabcore.base.model import listing
from stabcore.data.feature_names import NameIndex
from stabcore.data.outline import Outline
from stabcore.planning.spec import StudySpec


class MatchedList(NamedTuple):
    name: str
    columns: list[int]
    unmatched: list[str]


def matched_lists(spec: StudySpec, outline: Outline) -> list[MatchedList]:
    """`spec` is settled."""
    if not spec.lists:
        return []
    indices, found = NameIndex.of_blocks(outline), []
    for at, given in enumerate(spec.lists):
        if given.name in (RECOMMENDED, *(each.name for each in spec.lists[:at])):
            message = f"The name {given.name!r} is taken. Give this list another."
            raise InputError("repeated-name", message, pointer=f"/lists/{at}/name")
        hits = {name: [j for index in indices for j in index.find(name)] for name in given.features}
        columns = list(dict.fromkeys(j for own in hits.values() for j in own))
        if not 0 < len(columns) <= LONGEST_LIST:
            message = (
                f"The list {given.name!r} matches {len(columns):,} features, and needs 1 to "
                f"{LONGEST_LIST:,}. It has names such as {listing(given.features, 3)}, and the "
                f"features are called {listing(outline.features, 3)}."
            )
            raise InputError("unknown-feature", message, pointer=f"/lists/{at}/features")
        found.append(MatchedList(given.name, columns, [n for n, own in hits.items() if not own]))
    return found
