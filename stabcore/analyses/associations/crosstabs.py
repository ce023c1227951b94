"""A column against the outcome, as a biologist would check it: counts, and a score by both."""

import numpy as np

from stabcore.base.results import EvidenceCell
from stabcore.data.numbers import numbers_of
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import Adjustment

MOST_LEVELS = 8
UNKNOWN, OTHERS = "(not recorded)", "(others)"


def leading_score(values: Floats, samples: Samples) -> Floats:
    """From samples × features to their sum along the outcome, in standard deviations."""
    scores = (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
    outcome = samples.outcome.contrast(Adjustment.of(values[:, :0])).directions
    weights = np.linalg.svd(outcome.T @ scores, full_matrices=False)[2][0]
    score, sides = scores @ weights, _outcomes(samples)
    return np.asarray(score / np.copysign(score.std() + 1e-300, score[sides == max(sides)].sum()))


def cells_of(samples: Samples, name: str, score: Floats) -> list[EvidenceCell]:
    texts = samples.table.texts(name) or []
    is_banded = any(rival.column == name and rival.degree for rival in samples.table.rivals)
    levels = np.array(_bands(texts, 3) if is_banded else _commonest(texts))
    order, outcomes, cells = np.argsort(numbers_of(texts), kind="stable"), _outcomes(samples), []
    shown = dict.fromkeys(levels[order]) if is_banded else sorted(set(levels))
    for level in sorted(shown, key=(UNKNOWN, OTHERS).__contains__):
        for outcome in sorted(set(outcomes)):
            own = score[(levels == level) & (outcomes == outcome)]
            mean = round(float(own.mean()), 2) if len(own) else None
            cells.append(EvidenceCell(level=level, outcome=outcome, n_samples=len(own), score=mean))
    return cells


def _outcomes(samples: Samples) -> np.ndarray:
    table = samples.table
    if table.column("event"):
        return np.where(numbers_of(table.get("event") or []) > 0, "event", "censored")
    return np.array(table.get("label") or _bands(table.get("response") or [], 2))


def _commonest(texts: list[str]) -> list[str]:
    levels, sizes = np.unique(texts, return_counts=True)
    shown = set(levels[np.argsort(-sizes, kind="stable")[:MOST_LEVELS]])
    return [(text or UNKNOWN) if text in shown else OTHERS for text in texts]


def _bands(texts: list[str], n_bands: int) -> list[str]:
    numbers = numbers_of(texts)
    if len(set(texts) - {""}) <= n_bands + 1:
        return [text or UNKNOWN for text in texts]
    cuts = np.nanquantile(numbers, np.arange(1, n_bands) / n_bands, method="lower")
    bands, names = np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers)), {-1: UNKNOWN}
    for band in set(bands.tolist()) - {-1}:
        own = np.flatnonzero(bands == band)
        ends = (texts[own[end(numbers[own])]] for end in (np.argmin, np.argmax))
        names[band] = " to ".join(dict.fromkeys(map(_brief, ends)))
    return [names[band] for band in bands.tolist()]


def _brief(text: str) -> str:
    return f"{float(text):.4g}" if "." in text and ":" not in text else text
