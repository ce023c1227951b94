"""Several omics: tables that are joined by sample id, and one table that holds several kinds."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import compress, groupby
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Exclusion
from stabcore.data.assay import HIGHEST_LOGARITHM
from stabcore.data.column_names import namesake
from stabcore.intake.parsing import say_the_same
from stabcore.kernels.arrays import dense
from stabcore.readers import Limits, Options, RawTable, names
from stabcore.readers.matching import spellings

MOST_BLOCKS = 20
# A prefix with a digit is a chromosome, or part of a lipid's name.
PREFIX = re.compile(r"([^\W\d][^\W\d_]*(?:[ _-][^\W\d]+)*):.")
# What a table must hold of each kind to be split, by its names or by its values.
FEWEST_NAMED, FEWEST_OF_A_KIND, MOST_KINDS, SAMPLED_ROWS = 5, 30, 8, 100


def block_names(files: Sequence[str]) -> list[str]:
    """Each file's name without its folder and endings, such as `mrna` for `mrna.csv.gz`."""
    stems = (re.sub(r"(\.[A-Za-z]\w{0,7}){1,2}$", "", PureWindowsPath(f).name) for f in files)
    return names.made_unique([stem.replace(":", "_").strip()[:64] or "block" for stem in stems])[0]


def joined(tables: Mapping[str, RawTable], limits: Limits) -> RawTable:
    """All their samples, with each feature called `BLOCK:NAME`. It uses up the tables."""
    ids = _shared_ids(tables)
    samples = list(dict.fromkeys(sample for own in ids.values() for sample in own))
    place = {sample: at for at, sample in enumerate(samples)}
    rows = {name: [place[sample] for sample in own] for name, own in ids.items()}
    first, *_ = each = list(tables.values())
    fields: dict[str, list[str]] = {}
    labels, warnings = [], []
    for name, raw in tables.items():
        labels += raw.feature_labels() or [""] * len(raw.features)
        _merge_fields(fields, name, raw, rows[name], len(samples))
        warnings += [
            notice.model_copy(update={"message": f"In {name!r}: {notice.message}"})
            for notice in raw.warnings
            if notice.code != "not_in_file"
        ]
    whole = replace(
        first,
        values=_side_by_side(each, list(rows.values()), len(samples), limits),
        features=[qualified(name, own) for name, raw in tables.items() for own in raw.features],
        samples=samples,
        fields=fields,
        warnings=warnings,
        is_borrowed=False,
        left_out=_gone_from_all(each, samples),
        about_features={"symbol": labels} if any(labels) else {},
        metadata=[name for raw in each for name in raw.metadata],
        ignored=[name for raw in each for name in raw.ignored],
        set_aside=[name for raw in each for name in raw.set_aside],
        unsettled={name: error for raw in each for name, error in raw.unsettled.items()},
        annotated={name for raw in each for name in raw.annotated},
    )
    for name, own in rows.items():
        message = f"These samples lack the block {name!r}, and are studied on the others: {{}}."
        whole.warn("missing_block", np.delete(samples, own).tolist(), message)
    return whole


def for_block(options: Options, name: str) -> Options:
    """A feature may be named with its block or without."""
    lists = {field: getattr(options, field) for field in ("ignore", "keep", "true_features")}
    plain = {f: own and [n.removeprefix(f"{name}:") for n in own] for f, own in lists.items()}
    return options.model_copy(update=plain) if name else options


@contextmanager
def in_block(name: str) -> Iterator[None]:
    """An error names the block, if that has a name."""
    try:
        yield
    except InputError as error:
        error.args = (f"In the block {name!r}: {error}",) if name else error.args
        raise


def qualified(block: str, feature: str) -> str:
    return feature if feature.startswith(f"{block}:") else f"{block}:{feature}"


def split(raw: RawTable) -> list[str]:
    """The blocks of a table whose features' names or values show that it holds several kinds."""
    kinds = _by_prefix(raw.features) or _by_values(raw)
    if not kinds:
        return []
    places = {kind: at for at, kind in enumerate(dict.fromkeys(kinds))}
    order = np.argsort([places[kind] for kind in kinds], kind="stable")
    if (np.diff(order) < 0).any():
        raw.values, raw.is_borrowed = raw.values[:, order], False
        raw.about_features = {n: [t[at] for at in order] for n, t in raw.about_features.items()}
    raw.features = [qualified(kinds[at], raw.features[at]) for at in order]
    message = (
        "The table holds several kinds of feature, so it was split into the blocks {}, and each "
        "feature is called BLOCK:NAME. Name the `assay` to keep it whole."
    )
    raw.warn("split_into_blocks", list(places), message)
    return list(places)


def _shared_ids(tables: Mapping[str, RawTable]) -> dict[str, list[str]]:
    """Each table's samples, as the sample sheet spells them, or else as an earlier table does."""
    found: dict[str, list[str]] = {}
    known: set[str] = set()
    for name, raw in tables.items():
        if raw.id_column is None and (
            raw.format != "memory" or len({len(each.samples) for each in tables.values()} - {0}) > 1
        ):
            message = f"The block {name!r} has no sample ids, and blocks are joined by them."
            raise InputError("no-sample-ids", message, pointer="/blocks")
        ids = raw.fields[raw.annotation_id_column] if raw.annotation_id_column else raw.samples
        if repeated := [sample for sample, count in Counter(ids).items() if count > 1]:
            message = f"The block {name!r} has these samples twice: {listing(repeated)}."
            raise InputError("repeated-name", message, pointer="/blocks")
        matched = spellings(ids, known)
        if known and ids and not any(matched) and not raw.annotation_id_column:
            message = (
                f"The block {name!r} has no sample in common with the others. It has "
                f"{listing(ids)}, and they have {listing(sorted(known))}."
            )
            raise InputError("no-shared-ids", message, pointer="/blocks")
        found[name] = [theirs or own for theirs, own in zip(matched, ids, strict=True)]
        known.update(found[name])
    return found


def _gone_from_all(tables: list[RawTable], samples: list[str]) -> list[tuple[str, Exclusion]]:
    """A sample that several blocks lost counts once, and one that any has kept does not.

    Which samples of the sheet no block has is for the caller to count.
    """
    gone: list[tuple[str, Exclusion]] = []
    for raw in tables:
        known = {*samples, *(sample for sample, _ in gone)}
        own = [each for each in raw.left_out if each[1] != "not_in_file"]
        matched = spellings([*(sample for sample, _ in own), *raw.samples], known)
        gone += [each for each, twin in zip(own, matched, strict=False) if not twin]
    return gone


def _merge_fields(
    fields: dict[str, list[str]], block: str, raw: RawTable, rows: list[int], n_samples: int
) -> None:
    """Each assay may have a batch of its own, so a column that differs is kept as another."""
    others = fields.keys() - raw.fields.keys()
    for name, texts in raw.fields.items():
        pairs = list(zip(rows, texts, strict=True))
        known = name if name in fields else namesake(name, others)
        if known is not None and say_the_same(name, [fields[known][row] for row in rows], texts):
            name = known
        elif name in fields:
            message = "Its column {} differs from an earlier block's, and was kept beside that."
            raw.warn("conflicting_column", [name], message)
            name = f"{name} ({block})"
        merged = fields.setdefault(name, [""] * n_samples)
        for row, text in pairs:
            merged[row] = merged[row] or text


def _side_by_side(
    tables: list[RawTable], rows: list[list[int]], n_samples: int, limits: Limits
) -> Any:
    is_complete = all(len(own) == n_samples for own in rows)
    if is_complete and any(sparse.issparse(raw.values) for raw in tables):
        parts = (
            sparse.csr_array(t.values)[np.argsort(r)] for t, r in zip(tables, rows, strict=True)
        )
        return sparse.hstack(list(parts), format="csr")
    n_features, start = sum(len(raw.features) for raw in tables), 0
    limits.check("cells", n_samples * n_features)
    values = np.full((n_samples, n_features), np.nan)
    for raw, own in zip(tables, rows, strict=True):
        values[own, start : start + len(raw.features)] = dense(raw.values)
        start += len(raw.features)
    return values


def _by_prefix(features: list[str]) -> list[str] | None:
    if not PREFIX.match(features[0]):
        return None
    kinds = [found[1] if (found := PREFIX.match(name)) else "" for name in features]
    sizes = Counter(kinds)
    is_plain = "" not in sizes and min(sizes.values()) >= FEWEST_NAMED
    return kinds if is_plain and 1 < len(sizes) <= MOST_KINDS else None


def _by_values(raw: RawTable) -> list[str] | None:
    """Long runs of whole numbers beside long runs of small numbers with decimals.

    Large numbers that were rounded are whole too, but their neighbours are then large as well.
    """
    if sparse.issparse(raw.values) or len(raw.features) < 2 * FEWEST_OF_A_KIND:
        return None
    first = raw.values[:SAMPLED_ROWS]
    # A look at a few columns settles it for nearly every table.
    if len(np.unique((first[:, :: FEWEST_OF_A_KIND // 2] % 1 > 0).any(axis=0))) < 2:
        return None
    varies = np.fmin.reduce(first) < np.fmax.reduce(first)
    has_decimals = np.asarray((first % 1 > 0).any(axis=0))
    runs = [len(list(run)) for _, run in groupby(compress(has_decimals.tolist(), varies))]
    sizes = np.fmax.reduce(np.abs(first))[has_decimals]
    if not 1 < len(runs) <= MOST_KINDS or min(runs) < FEWEST_OF_A_KIND:
        return None
    if np.quantile(sizes, 0.95) > HIGHEST_LOGARITHM:
        return None
    # A constant feature goes with the one before it.
    starts = np.flatnonzero(varies)[np.cumsum([0, *runs[:-1]])]
    titles = names.made_unique(["values" if has_decimals[at] else "counts" for at in starts])[0]
    places = np.maximum(np.searchsorted(starts, np.arange(len(varies)), side="right") - 1, 0)
    return [titles[at] for at in places]
