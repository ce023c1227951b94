"""Values as they were measured, for figures that a reader takes as the data itself."""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.absent_block import AbsentBlock
from stabcore.preprocessing.imputation import CensoredImputation, MedianImputation
from stabcore.preprocessing.panels import PanelImputation
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.step import InBlock

FILLING = MedianImputation, CensoredImputation, PanelImputation, AbsentBlock


def measured(pipeline: Pipeline, features: Ints | slice, adjust: bool = False) -> Floats:
    """Samples × features after every step but those that fill gaps, so NaN where there is one."""
    steps = pipeline.fit(features, adjust=adjust).steps
    kept = (s for s in steps if not (isinstance(s, InBlock) and isinstance(s.step, FILLING)))
    given = pipeline.data, pipeline.rows, features
    # A cut would turn a gap into a 0, so the gaps are found before it.
    has_gap = np.isnan(apply_steps((step for step in steps if step.keeps_outliers), *given))
    return np.where(has_gap, np.nan, apply_steps(kept, *given))
