"""What a reader must know of a design: that it is paired, and whom its terms do not cover."""

from collections.abc import Iterator

import numpy as np

from stabcore.base.model import listing
from stabcore.data.design import Design


def matched_on(design: Design) -> list[str]:
    """The columns whose groups the tests compare within. Empty unless there are matched sets."""
    if design.matched_sets is None:
        return []
    units = [rival.column for rival in design.rivals if rival.use == "unit"]
    return [column.name for column in design.table.columns if column.role == "subject"] + units


def pairing(design: Design) -> str:
    """Such as "39 pairs, compared within each subject". Empty unless there are matched sets."""
    if design.matched_sets is None:
        return ""
    sizes = np.bincount(design.matched_sets)
    n_outside, sizes = int(sizes[0]), sizes[1:][sizes[1:] > 0]
    span = " to ".join(map(str, sorted({sizes.min(), sizes.max()})))
    plural = "s" * (len(sizes) > 1)
    sets = f"pair{plural}" if span == "2" else f"set{plural} of {span} samples"
    within = "subject" if design.table.get("subject") else listing(matched_on(design))
    others = f", and {n_outside:,} other sample{'s' * (n_outside > 1)}" * bool(n_outside)
    return f"{len(sizes):,} {sets}, compared within each {within}{others}"


def gaps(design: Design, least_share: float = 0) -> Iterator[str]:
    """Sentences on the adjusted columns that more than this share of the samples lack."""
    alike: dict[tuple[str, ...], dict[str, int]] = {}
    for name in dict.fromkeys(term.column for term in design.terms):
        lacks = np.array([not text for text in design.table.texts(name) or ()])
        if lacks.any() and lacks.mean() > least_share:
            whole = (cohort for cohort, rows in design.cohorts.items() if lacks[rows].all())
            alike.setdefault(tuple(sorted(filter(None, whole))), {})[name] = int(lacks.sum())
    for cohorts, counts in alike.items():
        span = " to ".join(f"{n:,}" for n in sorted({min(counts.values()), max(counts.values())}))
        among = f", including everyone in {listing(list(cohorts))}" * bool(cohorts)
        yield (
            f"There is no value of {listing(list(counts))} for {span} of the "
            f"{len(design.table.ids):,} samples{among}. The adjustment does not reach those."
        )
