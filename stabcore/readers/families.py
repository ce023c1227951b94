"""Tables that give each sample several columns, such as its reads and its fractions.

`P1_tumour` and `P1_normal` are named like such columns too, so names alone decide nothing unless
they name quantities.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.problems import Offer
from stabcore.kernels.arrays import Floats
from stabcore.readers.grid import Grid
from stabcore.readers.patterns import escaped

MOST_COLUMNS, MOST_GROUPS = 20_000, 20
FEWEST_ROWS, MOST_ROWS = 20, 2000
_WORD = re.compile(r"[A-Z]*[^\W_A-Z]+|[A-Z]+")
_DERIVED = r"detection|pval(ue)?|p.val(ue)?|frac(tion)?|percent|stdev|stderr"
_QUANTITY = (
    f"{_DERIVED}|raw|norm(ali[sz]ed)?|scaled|log(2|10)?|counts?|num|reads|[fr]pkm|[tc]pm|signal"
    "|intensity|abundances?|area|height|beta|lfq|ibaq"
)

# What a family's names have before and after the id, and each id's column.
Families = dict[tuple[str, str], dict[str, int]]


def find_families(grid: Grid) -> Families:
    """The families of columns that hold different quantities of the same samples, if any do."""
    corner = grid.values[:MOST_ROWS, :MOST_COLUMNS]
    numeric = np.flatnonzero(~np.isnan(corner).all(axis=0)).tolist()
    for families in _alike_in_name({grid.header[at]: at for at in numeric}):
        named = [_says(_QUANTITY, affix) for affix in families if any(affix)]
        ids = list(next(iter(families.values())))[:6]
        blocks = [corner[:, [columns[each] for each in ids]] for columns in families.values()]
        if all(named) or (len(corner) >= FEWEST_ROWS and _are_one_sample(blocks)):
            return families
    return {}


def choose_family(grid: Grid, families: Families) -> list[str]:
    """Each column's sample, or "". It asks, unless all families but one only describe that one."""
    patterns = {affix: "^{}(.+){}$".format(*map(escaped, affix)) for affix in families}
    measured = [affix for affix in families if not _says(_DERIVED, affix)]
    if len(measured) != 1:
        first = next(iter(next(iter(families.values()))))
        columns = [grid.header[each[first]] for each in families.values()]
        if plain := families.get(("", "")):
            patterns["", ""] = "^({})$".format("|".join(map(escaped, plain)))
        message = (
            f"Each sample has several columns, such as {listing(columns)}. Choose one kind with "
            "the field `sample_columns`, or give it `.+` if every column is a sample of its own."
        )
        choices = [
            Offer(fields={"sample_columns": pattern}, description=f"Columns like {column!r}")
            for pattern, column in zip(patterns.values(), columns, strict=True)
        ]
        raise InputError("several-columns", message, pointer="/sample_columns", choices=choices)
    id_of = {at: sample for sample, at in families[measured[0]].items()}
    return [id_of.get(at, "") for at in range(len(grid.header))]


def _alike_in_name(columns: dict[str, int]) -> Iterator[Families]:
    """Prefixes or suffixes that go with the same ids. Those that explain most come first."""
    by_affix: Families = defaultdict(dict)
    for name, at in columns.items():
        words = list(_WORD.finditer(name[:300]))
        for word, following in pairwise(words):
            by_affix[name[: following.start()], ""][name[following.start() :]] = at
            by_affix["", name[word.end() :]][name[: word.end()]] = at
    groups: defaultdict[frozenset[str], Families] = defaultdict(dict)
    for affix, ids in by_affix.items():
        if len(ids) > 2:
            groups[frozenset(ids)][affix] = ids
    for shared, families in groups.items():
        if shared <= columns.keys():
            families["", ""] = {each: columns[each] for each in next(iter(families.values()))}
    several = [(len(ids) * len(each), len(ids), each) for ids, each in groups.items()]
    several = sorted((each for each in several if len(each[2]) > 1), key=lambda each: each[:2])
    return (families for *_, families in reversed(several[-MOST_GROUPS:]))


def _are_one_sample(blocks: list[Floats]) -> bool:
    """Whether the families hold different kinds of number, or one is another rescaled."""
    kinds = [{_kind(column) for column in block.T} for block in blocks]
    if all(len(each) == 1 for each in kinds) and len(set.union(*kinds)) > 1:
        return True
    one, other = (np.nan_to_num(block).argsort(axis=0, kind="stable") for block in blocks[:2])
    one, other = one.argsort(axis=0), other.argsort(axis=0)
    paired, unpaired = (np.abs(one - np.roll(other, by, axis=1)).mean() for by in (0, 1))
    return bool(paired < unpaired / 20)


def _kind(column: Floats) -> tuple[bool, bool]:
    return bool((column % 1 > 0).any()), bool((column > 1).any())


def _says(words: str, affix: tuple[str, str]) -> bool:
    return bool(re.search(f"(?<![a-z])({words})(?![a-z])", "".join(affix).casefold()))
