"""Agreement between whole rankings. Tied features take their mid-rank."""

import numpy as np
import scipy  # It loads `stats` on first use, which spares the API process that memory.

from stabcore.kernels.arrays import Floats
from stabcore.kernels.ranking import Ranking
from stabcore.measures.base import Context, Measure

_ALL_TIED = "All features tie in a ranking."


def _ranks(ranking: Ranking) -> Floats:
    return ranking.by_feature(ranking.mid_ranks)


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)


def _centred_unit(vector: Floats) -> Floats:
    if vector.min() == vector.max():
        return np.full(len(vector), np.nan)
    return _unit(vector - vector.mean())


def _dot(first: Floats, second: Floats, _: Context) -> float:
    return float(np.clip(first @ second, -1, 1))


def _kendall(first: Floats, second: Floats, _: Context) -> float:
    if len(first) < 3:
        return float(_centred_unit(first) @ _centred_unit(second))
    return float(scipy.stats.kendalltau(first, second, method="asymptotic").statistic)


MEASURES = [
    Measure(
        name="spearman",
        description="Correlation of the ranks.",
        on="rankings",
        prepare=lambda ranking: _centred_unit(_ranks(ranking)),
        pair=_dot,
        bounds=(-1, 1),
        undefined=_ALL_TIED,
    ),
    Measure(
        name="kendall",
        description="Kendall's tau-b: concordant less discordant pairs of features.",
        on="rankings",
        prepare=_ranks,
        pair=_kendall,
        seconds_per_feature=1e-7,
        bounds=(-1, 1),
        undefined=_ALL_TIED,
    ),
    Measure(
        name="hamming",
        description="Share of the features whose rank differs. A distance: lower is more stable.",
        on="rankings",
        prepare=_ranks,
        pair=lambda first, second, _: float(np.mean(first != second)),
        higher_is_better=False,
    ),
    Measure(
        name="cosine",
        description="Cosine of the rank vectors. Unrelated rankings score about 0.75.",
        on="rankings",
        prepare=lambda ranking: _unit(_ranks(ranking)),
        pair=_dot,
    ),
    Measure(
        name="pearson",
        description="Correlation of the scores.",
        reads_scores=True,
        on="rankings",
        prepare=lambda ranking: _centred_unit(ranking.by_feature(ranking.scores)),
        pair=_dot,
        bounds=(-1, 1),
        undefined=_ALL_TIED,
    ),
]
