"""Real populations, and the training sets that are drawn from them.

The panel was settled on `TUNING`. `JUDGING` played no part in that.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks import reference
from stabcore.data.dataset import Dataset
from stabcore.kernels.randomness import stream
from stabcore.sampling.units import Units

PILOTS, FOLDS = (60, 150), 5
NOT_FEATURES = ["sample", "class", "depth", "family", "msm"]


def middling(name):
    frame = pd.read_csv(reference.folder() / "studies" / f"{name}.csv.gz")
    values = frame.drop(columns=NOT_FEATURES, errors="ignore")
    return Dataset.build(
        values.to_numpy(float),
        features=list(values.columns),
        samples=list(map(str, frame["sample"])),
        labels=list(frame["class"]),
        subjects=list(map(str, frame["family"])) if "family" in frame else None,
    )


T_REG, HELPER, MEMORY = "CD4+/CD25 T Reg", "CD4+ T Helper2", "CD4+/CD45RO+ Memory"
NAIVE, CYTOTOXIC = "CD4+/CD45RA+/CD25- Naive T", "CD8+ Cytotoxic T"
NAIVE_CYTOTOXIC = "CD8+/CD45RA+ Naive Cytotoxic"
# Pilots are drawn from these.
LARGE = {
    "large_lung_mirna": partial(reference.study, "large_lung_mirna"),
    "regulatory against helper T": partial(reference.cells, T_REG, HELPER),
    "cytotoxic against naive cytotoxic T": partial(reference.cells, CYTOTOXIC, NAIVE_CYTOTOXIC),
    "memory against naive T": partial(reference.cells, MEMORY, NAIVE),
    "cohorts_crc": partial(reference.study, "cohorts_crc"),
    "large_glioma_methylation": partial(reference.study, "large_glioma_methylation"),
    "memory against regulatory T": partial(reference.cells, MEMORY, T_REG),
    "naive against naive cytotoxic T": partial(reference.cells, NAIVE, NAIVE_CYTOTOXIC),
}
TUNING = [
    *list(LARGE)[:4],
    *("colon", "prostate", "srbct", "pred_cachexia_urine", "pred_crohn_ileum", "pred_hiv_gut"),
    *("surv_sorlie", "cont_riboflavin"),
]
JUDGING = [
    *list(LARGE)[4:],
    *("leukemia", "lung", "lymphoma", "pred_west_nodes", "pred_ibd_stool", "pred_obesity_twins"),
    *("surv_nki", "surv_ovarian_mirna", "cont_labor_proteomics"),
]


@cache
def population(name):
    if name in LARGE:
        return LARGE[name]()
    return middling(name) if name.startswith("pred_") else reference.study(name)


@dataclass(frozen=True)
class Trial:
    """A training set, and all the other samples of its population."""

    name: str
    size: int | None
    """Of a pilot; None for an outer fold."""
    draw: int
    part: int
    """The two pilots of a draw share no sample."""

    @property
    def rows(self):
        table = population(self.name).outline.table
        strata, rng = table.outcome().strata, stream(0, self.name, self.size or 0, self.draw)
        if self.size:
            half = self.size // 2
            own = slice(self.part * half, (self.part + 1) * half)
            train = [rng.permutation(np.flatnonzero(strata == each))[own] for each in (0, 1)]
            is_trained = np.isin(np.arange(len(strata)), train)
        else:
            subjects = table.get("subject")
            units = Units.of(strata, subjects and np.unique(subjects, return_inverse=True)[1])
            is_trained = units.folds(FOLDS, rng) != self.part
        return np.flatnonzero(is_trained), np.flatnonzero(~is_trained)


def trials(name, pairs, repeats):
    """So many pairs of pilots at each size, or so many repeats of the outer folds."""
    if name in LARGE:
        return [
            Trial(name, n, draw, part) for n in PILOTS for draw in range(pairs) for part in (0, 1)
        ]
    return [Trial(name, None, draw, part) for draw in range(repeats) for part in range(FOLDS)]
