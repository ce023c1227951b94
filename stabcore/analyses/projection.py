"""The data as the report draws it: two principal components, and the listed features' values.

It reads a bounded part of the matrix, so its cost hardly grows with the data set.
"""

import numpy as np
from pydantic import Field
from scipy.linalg import eigh

from stabcore.analyses.archive import as_array
from stabcore.analyses.base import Analysis, Record, Workspace
from stabcore.analyses.measured import measured
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.base.model import Model
from stabcore.kernels.arrays import Floats, Ints, finite_or_none, spans
from stabcore.kernels.randomness import stream
from stabcore.preprocessing import Pipeline

# The name that it has always been stored under.
PROJECTION = "portrait"
MOST_SAMPLES, MOST_LISTED = 600, 30
# This many values are searched for the features that vary most, and this many features are kept.
MOST_CELLS, MOST_VARIABLE = 2_000_000, 1000


class Projection(Model):
    samples: list[str]
    components: list[list[float]]
    """Up to two rows, with a score a sample: after preprocessing, and before any adjustment."""
    shares: list[float]
    """Each component's share of the variance."""
    n_features: int
    """How many features the components are of. Each was scaled to a variance of 1."""
    values: dict[str, list[float | None]]
    """The first features of the recommended list, preprocessed and adjusted, a value a sample.
    Empty where the list goes by the subjects' change."""
    courses: dict[str, list[float | None]] = Field(default={})
    """Where subjects are followed: the same before any adjustment, for the samples `followed`."""
    followed: list[str] = Field(default=[])
    """All the study's samples, so that a mean change is the list's. Before 0.4, the `samples`."""
    keeps_gaps: bool = False
    """Whether what was not measured is None. Before 0.4 it was filled in."""


class ProjectionAnalysis(Analysis[Record]):
    needs = (SignatureAnalysis,)

    def memory_bytes(self) -> int:
        return 40 * min(MOST_CELLS, len(self.plan.samples) * len(self.plan.outline.features))

    def sum_up(self, work: Workspace) -> Record:
        rows, pipeline = self._rows(), work.whole
        if len(rows) < len(self.plan.samples):
            pipeline = Pipeline(pipeline.settings, work.data, rows)
        variable = _most_variable(work, pipeline)
        components, shares = principal_components(variable)
        recommendation = work.record_of(SignatureAnalysis).recommendation
        listed = recommendation.features[:MOST_LISTED] if recommendation else []
        positions = np.array([work.data.features.index(name) for name in listed], dtype=np.int64)
        design = work.data.samples.design

        def values_of(source: Pipeline, adjust: bool) -> dict[str, list[float | None]]:
            found = measured(source, positions, adjust).T if listed else np.empty(0)
            return dict(zip(listed, map(finite_or_none, found), strict=True))

        projection = Projection(
            samples=[self.plan.samples.table.ids[row] for row in rows],
            components=components.round(4).tolist(),
            shares=shares.round(4).tolist(),
            n_features=variable.shape[1],
            values={} if design.on_change else values_of(pipeline, adjust=True),
            courses=values_of(work.whole, adjust=False) if design.course else {},
            followed=design.table.ids if design.course else [],
            keeps_gaps=True,
        )
        return Record(stored={PROJECTION: as_array(projection.model_dump_json())})

    def _rows(self) -> Ints:
        """Where not all samples fit, the strata take turns, so that a rare class is seen."""
        strata = self.plan.samples.outcome.strata
        shuffled = stream(self.plan.spec.seed, PROJECTION).permutation(len(strata))
        grouped = shuffled[np.argsort(strata[shuffled], kind="stable")]
        turns = np.arange(len(strata)) - np.searchsorted(strata[grouped], strata[grouped])
        chosen = grouped[np.argsort(turns, kind="stable")]
        return np.sort(chosen[:MOST_SAMPLES])


def principal_components(values: Floats) -> tuple[Floats, Floats]:
    """From samples × features that vary to components × samples, and their shares of variance."""
    n_samples, n_features = values.shape
    if not (n_components := min(2, n_features, n_samples - 1)):
        return np.empty((0, n_samples)), np.empty(0)
    scaled = (values - values.mean(axis=0)) / values.std(axis=0)
    squares, vectors = eigh(
        scaled @ scaled.T, subset_by_index=(n_samples - n_components, n_samples - 1)
    )
    squares, vectors = np.maximum(squares[::-1], 0), vectors.T[::-1]
    # A component's sign is arbitrary, and would otherwise hang on the library.
    signs = np.where((vectors**3).sum(axis=1) < 0, -1, 1)
    return vectors * (signs * np.sqrt(squares))[:, None], squares / scaled.size


def _most_variable(work: Workspace, pipeline: Pipeline) -> Floats:
    """Samples × features. Those searched are chosen by name, whatever the order of the file."""
    searched = np.sort(np.argsort(work.data.name_hashes)[: MOST_CELLS // len(pipeline.rows)])
    chunks = []
    for span in spans(len(searched), len(work.plan.samples)):
        work.checkpoint()
        chunks.append(pipeline.fit(searched[span], adjust=False).values)
    values = np.hstack(chunks)
    spreads = values.std(axis=0)
    varying = np.flatnonzero(spreads > 1e-12 * np.abs(values).max(axis=0))
    return values[:, varying[np.argsort(-spreads[varying], kind="stable")[:MOST_VARIABLE]]]
