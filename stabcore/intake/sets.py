"""Collections of sets, from GMT files or from columns about the features, matched to features."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import PurePath

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.sets import CollectionReading
from stabcore.data.column_names import groups_features
from stabcore.data.dataset import Dataset
from stabcore.data.feature_names import NameIndex
from stabcore.data.feature_sets import FEWEST_MEMBERS, FeatureSets
from stabcore.data.levels import without_absent
from stabcore.data.outline import Outline
from stabcore.intake.blocks import qualified
from stabcore.intake.reading import Reading
from stabcore.readers import LIMITS, File, Limits, RawTable
from stabcore.readers.files import name_of, opened
from stabcore.readers.formats.gmt import read_gmt
from stabcore.readers.source import Source

MOST_COLLECTIONS, MOST_SETS, LONGEST_NAME = 20, 50_000, 200
Sets = Mapping[str, Collection[str]]
Named = tuple[str, Sets]


def read_collections(
    given: File | Sequence[File], names: Sequence[str] = (), limits: Limits = LIMITS
) -> list[Named]:
    """Each is named after its file, or after its entry in `names`."""
    files = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
    names = [PurePath(each).name[:LONGEST_NAME] for each in names or map(name_of, files)]
    if len(files) > MOST_COLLECTIONS:
        message = f"There are {len(files)} files of sets; the limit is {MOST_COLLECTIONS}."
        raise InputError("too-large", message, pointer="/sets")
    found: list[Named] = []
    for name, file in zip(names, files, strict=True):
        try:
            with opened(file) as content:
                found.append((name, read_gmt(Source(content, limits.for_annotations(), None))))
        except InputError as error:
            raise InputError(error.kind, f"In {name!r}: {error}", pointer="/sets") from error
    return found


def in_columns(tables: Mapping[str, RawTable]) -> Iterator[Named]:
    """Each level of a column such as `lipid class` is a set, unless it is most of the table."""
    for block, raw in tables.items():
        for column in filter(groups_features, sorted(raw.about_features)):
            sets: dict[str, list[str]] = {}
            for level, name in zip(
                without_absent(raw.about_features[column]), raw.features, strict=True
            ):
                sets.setdefault(level, []).append(qualified(block, name) if block else name)
            sizes = range(FEWEST_MEMBERS, len(raw.features) * 3 // 4 + 1)
            if usable := {level: own for level, own in sets.items() if level and len(own) in sizes}:
                yield column, usable


def with_sets(reading: Reading, collections: Sequence[Named], must_match: bool = True) -> Reading:
    """Each block has sets of its own, whose names start with the block's, as its features' do."""
    if not collections:
        return reading
    outline, found = reading.dataset.outline, list(reading.layout.sets)
    if sum(len(sets) for _, sets in collections) > MOST_SETS:
        message = f"There are more sets than the limit of {MOST_SETS:,}."
        raise InputError("too-large", message, pointer="/sets")
    known: dict[str, Collection[int]] = {**outline.sets.by_name()} if outline.sets else {}
    indices = dict(zip((b.name for b in outline.blocks), NameIndex.of_blocks(outline), strict=True))
    for collection, sets in collections:
        members, used = {each for own in sets.values() for each in own}, set()
        matched: set[str] = set()
        for block, index in indices.items():
            places = {each: hits for each in members if (hits := index.find(each))}
            matched.update(places)
            for name, own in sets.items():
                columns = set(chain.from_iterable(map(places.get, own, repeat(()))))
                if len(columns) >= FEWEST_MEMBERS:
                    title = f"{block}:" * bool(block) + name[:LONGEST_NAME]
                    is_taken = title in known and set(known[title]) != columns
                    known[f"{title} ({collection})" if is_taken else title] = columns
                    used.add(name)
        if must_match and not used:
            raise _no_match(collection, members, matched, outline)
        sizes = {"n_sets": len(sets), "n_sets_used": len(used), "n_members": len(members)}
        found.append(CollectionReading(name=collection, n_matched=len(matched), **sizes))
    outline = outline.model_copy(update={"sets": FeatureSets.of(known)})
    layout = reading.layout.model_copy(update={"sets": found})
    return replace(reading, dataset=Dataset(outline, reading.dataset.values), layout=layout)


def _no_match(name: str, members: set[str], matched: set[str], outline: Outline) -> InputError:
    message = (
        f"No set of {name!r} has {FEWEST_MEMBERS} members among the features, as {len(matched):,} "
        f"of its {len(members):,} names match. It has names such as "
        f"{listing(sorted(members - matched or members), 3)}, and the features are called "
        f"{listing(outline.features, 3)}. Use a collection with that kind of name, or put a column "
        "of gene symbols beside the features' names."
    )
    return InputError("no-matching-sets", message, pointer="/sets")
