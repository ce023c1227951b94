"""Hold a new sample against the training data, on all that its score depends on."""

from collections.abc import Iterator

import numpy as np

from stabcore.base.model import Notice, listing
from stabcore.base.signature import Flag, Range, Signature, Term, TrainingRange
from stabcore.data.table import SampleTable
from stabcore.data.terms import encode_terms
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.preprocessing.blurring import blurred, coarse

# How many training ranges beyond that range are too far: for one feature, for the average feature,
# and for a number about the sample.
FAR_IN_ONE, FAR_ON_AVERAGE, FAR_TERM = 1, 0.2, 0.5
# A figure of a whole sample may lie half its range outside that, and at least this far. A sample
# that is deeper or more complete than any before it does no harm, up to a point.
LEEWAYS = {"share_seen": (0.2, 1), "log_total": (np.log(4), np.log(50)), "log_spread": (0.25, 0.5)}
REASONS: dict[Flag, str] = {
    "empty": "They have no value for any feature of the signature.",
    "feature_range": "They may have failed, or be on another scale.",
    "sample_scale": "Their total, spread or share of values differs, as when a sample is logged, "
    "shallow or incomplete.",
    "term_range": "A number about them is missing or out of range, as in other units.",
    "new_level": "They have a batch or another value that the study did not.",
    "one_visit": "Their subject has fewer than two of the study's visits, and so no change.",
}


def training_range(
    data: DataView, inputs: Ints, listed: Ints, blocks: list[str], values: Floats, n_steps: int
) -> TrainingRange:
    """`values` are the listed features after the first steps, with gaps still in them."""
    samples, known = data.samples, np.ma.masked_invalid(values)
    means, deviations = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
    strata = samples.outcome.strata
    by_stratum = np.ma.vstack([known[strata == each].mean(axis=0) for each in np.unique(strata)])
    shifts = (by_stratum - means).filled(0) / np.where(deviations > 0, deviations, 1)
    design = samples.design.asked
    numbers = zip(design.terms, design.matrix.T, strict=True)
    adjusted = {term.column for term in design.terms}
    key = training_range, inputs.tobytes(), bool(np.isin(inputs, listed).all())
    figures = data.shared(key, lambda: _by_block(data, inputs, listed, blocks))
    return TrainingRange(
        after_steps=n_steps,
        lows=blurred(known.min(axis=0).filled(0), values).tolist(),
        highs=blurred(known.max(axis=0).filled(0), values).tolist(),
        means=coarse(means, deviations, len(values)).tolist(),
        deviations=coarse(deviations, deviations / 4, len(values)).tolist(),
        outcome_shifts=list(map(_range, coarse(shifts, 1, len(values)).T)),
        terms={term.column: _blurred_range(own) for term, own in numbers if term.is_the_number},
        batches=[
            c.name
            for c in samples.table.columns
            if c.name in adjusted and c.role in ("batch", "cohort")
        ],
        samples={name: _blurred_range(own) for name, own in figures.items()},
    )


def flags_of(signature: Signature, view: DataView, values: Floats) -> list[list[Flag]]:
    """`values` are the listed features after the first steps, before any has been clipped."""
    known, none = signature.training_range, np.zeros(len(values), dtype=bool)
    lows, highs = np.array(known.lows), np.array(known.highs)
    beyond = _beyond(values, lows, highs) / np.where(highs > lows, highs - lows, np.inf)
    listed = np.flatnonzero(np.isin(signature.inputs, signature.features))
    figures = _by_block(view, np.arange(len(signature.inputs)), listed, signature.blocks)
    seen = [own for name, own in figures.items() if name.endswith("share_seen")]
    found: dict[Flag, Flags] = {
        "empty": ~np.any(seen, axis=0),
        "feature_range": (beyond.max(axis=1) > FAR_IN_ONE) | (beyond.mean(axis=1) > FAR_ON_AVERAGE),
        "sample_scale": none.copy(),
        "term_range": none.copy(),
        "new_level": new_levels(signature, view.samples.table) > 0,
    }
    given = {column.name for column in view.samples.table.columns}
    for name, (low, high) in known.samples.items():
        below, above = np.maximum(LEEWAYS[name.rpartition(":")[2]], (high - low) / 2)
        found["sample_scale"] |= _beyond(figures[name], low - below, high + above) > 0
    for term, numbers in zip(signature.terms, view.samples.design.matrix.T, strict=True):
        if term.is_the_number and term.column in known.terms:
            low, high = known.terms[term.column]
            found["term_range"] |= _beyond(numbers, low, high) > FAR_TERM * (high - low)
            # A code such as -999 arrives as a gap, where the study had none.
            if term.column in given and Term(column=term.column, level="") not in signature.terms:
                found["term_range"] |= np.isnan(numbers)
    return [[flag for flag, own in found.items() if own[row]] for row in range(len(values))]


def new_levels(signature: Signature, table: SampleTable) -> Ints:
    """From 1, a number for each combination of values that the study never had; else 0."""
    keys: list[tuple[str, ...]] = [()] * len(table.ids)
    design = encode_terms(signature.terms, table)
    for column in table.columns:
        own = [at for at, term in enumerate(signature.terms) if term.column == column.name]
        if own and all(signature.terms[at].level is not None for at in own):
            is_new = np.isnan(design[:, own[0]])
            texts = np.where(is_new, column.values, "").tolist()
            keys = [
                (*key, column.name, text) if text else key
                for key, text in zip(keys, texts, strict=True)
            ]
    numbers = {key: number for number, key in enumerate(dict.fromkeys([(), *keys]))}
    return np.array([numbers[key] for key in keys])


def notices(samples: list[str], flags: list[list[Flag]]) -> Iterator[Notice]:
    if far := [n for n, own in zip(samples, flags, strict=True) if own and "moved" not in own]:
        reasons = " ".join(
            text for flag, text in REASONS.items() if any(flag in own for own in flags)
        )
        message = (
            f"These samples lie far outside the training data: {listing(far)}. {reasons} Do not "
            "trust their scores."
        )
        yield Notice(code="outlying_samples", message=message, count=len(far))


def _by_block(data: DataView, inputs: Ints, listed: Ints, blocks: list[str]) -> dict[str, Floats]:
    """A block whose inputs are more than the listed features is one that gets normalised."""
    found: dict[str, Floats] = {}
    for block in blocks or [""]:
        own = inputs[np.isin(inputs, data.columns_of(block))]
        figures = _sample_figures(data, own, not np.isin(own, listed).all())
        found |= {f"{block}:{name}" if block else name: each for name, each in figures.items()}
    return found


def _sample_figures(data: DataView, inputs: Ints, normalizes: bool) -> dict[str, Floats]:
    """What a normalisation or an imputation would hide. Where samples are normalised, a zero is
    a value that was not seen."""
    if not normalizes:
        return {"share_seen": (~np.isnan(data.read(data.all_rows, inputs))).mean(axis=1)}
    parts = []
    for whole in data.whole(data.all_rows):
        sizes = np.abs(whole.take(inputs, axis=1))
        rows, _ = places = np.nonzero(sizes > 0)
        counts, logs = np.bincount(rows, minlength=len(sizes)), np.log(sizes[places])
        logs -= np.bincount(rows, logs)[rows] / counts[rows]
        spreads = np.sqrt(np.bincount(rows, logs**2, len(sizes)) / np.maximum(counts, 1))
        parts.append([counts / len(inputs), np.bincount(rows, sizes[places], len(sizes)), spreads])
    seen, totals, spreads = np.hstack(parts)
    sizes = np.where(seen > 0, [totals, spreads + 1e-9], np.nan)
    return {"share_seen": seen, "log_total": np.log(sizes[0]), "log_spread": np.log(sizes[1])}


def _beyond(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """0 for a gap."""
    return np.asarray(np.fmax(np.maximum(low - values, values - high), 0))


def _blurred_range(values: Floats) -> Range:
    """A lowest figure of 0 stays, as that says that a block may be lacking."""
    low, high = blurred(ends := np.array(_range(values)), values[:, None]).tolist()
    return low if ends[0] else 0, high


def _range(values: Floats) -> Range:
    known = values[~np.isnan(values)]
    return (float(known.min()), float(known.max())) if len(known) else (0, 0)
