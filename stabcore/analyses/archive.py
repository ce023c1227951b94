"""Read a finished study from its stored arrays alone.

Nothing here plans or draws again, so a stored study opens the same in every later release.
"""

import json
from collections.abc import Callable
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from stabcore.analyses.associations.procedure import PROCEDURES, Procedure, Procedures
from stabcore.analyses.associations.table import Associations
from stabcore.analyses.stored_rankings import ranking_in
from stabcore.base.cohorts import Cohorts
from stabcore.base.errors import InputError
from stabcore.base.lists import RECOMMENDED
from stabcore.base.model import Model, listing
from stabcore.base.records import FeatureRecord, RankingRecord, ReplicateRecord
from stabcore.base.results import ALL_FEATURES, ReplicateId
from stabcore.base.sets import SetRecord
from stabcore.base.signature import HeldOut, Signature
from stabcore.base.validation import Validation
from stabcore.data.outline import Outline
from stabcore.data.table import SampleTable
from stabcore.kernels.arrays import Arrays, Ints
from stabcore.planning.plan import Plan

Record = TypeVar("Record", bound=Model)

SIGNATURE, HELD_OUT, COHORTS, VALIDATION = "signature", "held out", "cohorts", "validation"
OUTLINE, SETS, SET_ORDER = "outline", "sets", "order of the sets"
TESTED = "test set"
MOST_SETS_OF_A_FEATURE = 5
_SETS = TypeAdapter(list[SetRecord])
_SHORTLIST = TypeAdapter(list[FeatureRecord])


class _Contents(Model):
    selectors: list[str]
    top_k: list[int]
    sample_sizes: list[int]
    shards: list[tuple[ReplicateId, int]]
    """Each replicate, and the shard that holds its rankings."""


class Tested(Model):
    """The samples of a test set that were used, and how many of the others went."""

    table: SampleTable
    n_outside: int
    n_copies: int


def as_array(text: str) -> NDArray[np.uint8]:
    """Text, to store among arrays."""
    return np.frombuffer(text.encode(), dtype=np.uint8)


def address(replicate: ReplicateId, selector: int | None, permutation: int | None = None) -> str:
    """The prefix of one selection's arrays. `selector` is a position in the job, if any."""
    shuffled = "" if permutation is None else f"/shuffle-{permutation}"
    return f"{replicate}/{ALL_FEATURES if selector is None else selector}{shuffled}"


def contents_arrays(plan: Plan, shard_of: dict[ReplicateId, int]) -> dict[str, NDArray[Any]]:
    numbered = [
        (replicate, number, splits.sample_size)
        for splits in plan.splits
        for number, repeat in enumerate(splits.repeats)
        for replicate in repeat
    ]
    contents = _Contents(
        selectors=[selector.title for selector in plan.selectors],
        top_k=plan.top_k,
        sample_sizes=[splits.sample_size for splits in plan.splits],
        shards=sorted(shard_of.items(), key=lambda item: isinstance(item[0], str)),
    )
    parts = [part for replicate, _, _ in numbered for part in (replicate.train, replicate.test)]
    if (order := plan.samples.order) is not None:
        parts = [np.sort(order[part]) for part in parts]
    scoped = plan.spec.contrast or plan.spec.blocks
    return ({OUTLINE: as_array(plan.outline.model_dump_json())} if scoped else {}) | {
        "contents": as_array(contents.model_dump_json()),
        "repeats": np.array([(number, size) for _, number, size in numbered]),
        # Each replicate's training samples, then its test samples.
        "samples": np.concatenate(parts).astype(np.int32),
        "sample_offsets": np.cumsum([0, *map(len, parts)]),
    }


def shortlist_arrays(
    selector: int, k: int, sample_size: int, records: list[FeatureRecord]
) -> dict[str, NDArray[Any]]:
    text = as_array(_SHORTLIST.dump_json(records).decode())
    return {_shortlist_address(selector, k, sample_size): text}


def sets_array(records: list[SetRecord]) -> NDArray[np.uint8]:
    return as_array(_SETS.dump_json(records).decode())


def signature_arrays(by_length: dict[int, Signature], k: int) -> dict[str, NDArray[Any]]:
    """That of length k whole. The others point to its inputs and steps where theirs are equal,
    since a normalisation holds a number for every feature."""
    main = by_length[k]
    arrays = {SIGNATURE: as_array(main.model_dump_json())}
    for length, each in by_length.items():
        own = each.model_dump(
            mode="json", exclude={"inputs"} if each.inputs == main.inputs else None
        )
        own["steps"] = [main.steps.index(s) if s in main.steps else s for s in each.steps]
        arrays[f"{SIGNATURE}/{length}"] = as_array(json.dumps(own))
    return arrays


def signature_of_list(name: str) -> str:
    """Where a given list's is stored. Its name may hold anything, so it is spelled in hex."""
    return f"list {name.encode().hex()}"


def signature_in(arrays: Arrays, k: int | None, given: str | None = None) -> Signature | None:
    """Of a `given` list, or of the recommended ranking's first k, by default the recommended k."""
    if given not in (None, RECOMMENDED):
        if k or (name := signature_of_list(given or "")) not in arrays:
            message = "A list has one length." if k else f"The job scored no list {given!r}."
            raise InputError("not-computed", message, pointer="/k" if k else "/list")
        return Signature.model_validate_json(arrays[name].tobytes())
    if SIGNATURE not in arrays:
        return None
    main = Signature.model_validate_json(arrays[SIGNATURE].tobytes())
    if k in (None, len(main.features)):
        return main
    stored = sorted(int(name.split("/")[1]) for name in arrays if name.startswith(f"{SIGNATURE}/"))
    length = _one_of("k", k, stored or [len(main.features)])
    own = json.loads(arrays[f"{SIGNATURE}/{length}"].tobytes())
    steps = [main.steps[each] if isinstance(each, int) else each for each in own["steps"]]
    return Signature.model_validate({"inputs": main.inputs} | own | {"steps": steps})


def _shortlist_address(selector: int, k: int, sample_size: int) -> str:
    return f"shortlist/{selector}/{k}/{sample_size}"


class Archive:
    def __init__(self, outline: Outline, index: Arrays, kept: Callable[[int], Arrays]) -> None:
        self._index = index
        self._kept = kept
        self.outline = self._read_outline(index[OUTLINE].tobytes()) if OUTLINE in index else outline
        """Of the part of the data set that was studied."""
        self.whole_outline = outline

    @property
    def selectors(self) -> list[str]:
        return self._contents.selectors

    @property
    def replicate_ids(self) -> list[ReplicateId]:
        return list(self._shards)

    def replicates(self) -> list[ReplicateRecord]:
        parts = np.split(self._index["samples"], self._index["sample_offsets"][1:-1])
        samples = self.outline.samples
        return [
            ReplicateRecord(
                replicate=number,
                repeat=repeat,
                sample_size=size,
                train=_named(parts[2 * number], samples),
                test=_named(parts[2 * number + 1], samples),
            )
            for number, (repeat, size) in enumerate(self._index["repeats"].tolist())
        ]

    def ranking(
        self, selector: str, replicate: ReplicateId, top: int | None = None
    ) -> RankingRecord:
        if replicate not in self._shards:
            last = len(self._index["repeats"]) - 1
            message = f"There is no replicate {replicate!r}. They are 0 to {last}, and 'full'."
            raise InputError("unknown-replicate", message, pointer="/replicate")
        prefix = address(replicate, self._position(selector))
        ranking = ranking_in(self._kept(self._shards[replicate]), prefix)
        order, features = ranking.order[:top], self.outline.features
        groups = (_named(ranking.group(place), features) for place in range(len(order)))
        return RankingRecord(
            selector=selector,
            replicate=replicate,
            features=_named(order, features),
            scores=ranking.scores[:top].tolist(),
            ranks=ranking.mid_ranks[:top].tolist(),
            members=None if ranking.members is None else list(groups),
        )

    def shortlist(
        self, selector: str, k: int | None = None, sample_size: int | None = None
    ) -> list[FeatureRecord]:
        """By default at the job's largest k and sample size."""
        k = _one_of("k", k, self._contents.top_k)
        sample_size = _one_of("sample_size", sample_size, self._contents.sample_sizes)
        text = self._index[_shortlist_address(self._position(selector), k, sample_size)]
        return self._with_sets(_SHORTLIST.validate_json(text.tobytes()))

    @property
    def sets(self) -> list[SetRecord] | None:
        """Best first. None unless the study tested any."""
        return _SETS.validate_json(self._index[SETS].tobytes()) if SETS in self._index else None

    @cached_property
    def associations(self) -> Associations:
        return Associations(self._index, self.outline.features)

    @property
    def procedures(self) -> list[Procedure]:
        """How the features were tested."""
        return found.items if (found := self.record(PROCEDURES, Procedures)) else []

    @property
    def signature(self) -> Signature | None:
        return self.record(SIGNATURE, Signature)

    def signature_of(self, k: int | None, given: str | None = None) -> Signature | None:
        return signature_in(self._index, k, given)

    @property
    def held_out(self) -> HeldOut | None:
        return self.record(HELD_OUT, HeldOut)

    @property
    def validation(self) -> Validation | None:
        """Of the signature, on the study's own held-out samples."""
        return self.record(VALIDATION, Validation)

    @property
    def tested(self) -> Tested | None:
        """None without a test set, and before 0.4."""
        return self.record(TESTED, Tested)

    @property
    def cohorts(self) -> Cohorts | None:
        return self.record(COHORTS, Cohorts)

    def record(self, name: str, model: type[Record]) -> Record | None:
        """What an analysis stored under this name, if it did."""
        return (
            model.model_validate_json(self._index[name].tobytes()) if name in self._index else None
        )

    def _with_sets(self, records: list[FeatureRecord]) -> list[FeatureRecord]:
        if not (sets := self.outline.sets) or SET_ORDER not in self._index:
            return records
        order, features = self._index[SET_ORDER], self.outline.features
        holders = sets.matrix(len(features))[order].tocsc()
        own = dict(zip(features, pairwise(holders.indptr.tolist()), strict=True))
        best = (order[holders.indices[slice(*own[each.feature])]] for each in records)
        return [
            each.model_copy(update={"sets": _named(found[:MOST_SETS_OF_A_FEATURE], sets.names)})
            for each, found in zip(records, best, strict=True)
        ]

    def _read_outline(self, content: bytes) -> Outline:
        return Outline.model_validate_json(content)

    def _position(self, selector: str) -> int:
        if selector not in self.selectors:
            message = f"The job has no selector {selector!r}, only {listing(self.selectors, 64)}."
            raise InputError("unknown-selector", message, pointer="/selector")
        return self.selectors.index(selector)

    @cached_property
    def _contents(self) -> _Contents:
        return _Contents.model_validate_json(self._index["contents"].tobytes())

    @cached_property
    def _shards(self) -> dict[ReplicateId, int]:
        return dict(self._contents.shards)


def _one_of(field: str, given: int | None, computed: list[int]) -> int:
    if given is not None and given not in computed:
        message = f"The job did not run {field} = {given}, only {', '.join(map(str, computed))}."
        raise InputError("not-computed", message, pointer=f"/{field}")
    return given or computed[-1]


def _named(indices: Ints, names: list[str]) -> list[str]:
    return [names[index] for index in indices.tolist()]
