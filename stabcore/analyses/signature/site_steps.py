"""Fit the steps that bring a site's own values to a signature's features."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from stabcore.analyses.signature.narrowing import padded
from stabcore.analyses.signature.new_assays import NewAssay
from stabcore.analyses.signature.profiles import profile_fields
from stabcore.analyses.signature.soundness import chunk_of
from stabcore.base.signature import Signature
from stabcore.data.assay import MANY_FEATURES, NEVER_NEGATIVE
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.continuous import Continuous
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.assays import STEPS
from stabcore.preprocessing.binarization import Binarization
from stabcore.preprocessing.imputation import MedianImputation
from stabcore.preprocessing.settings import Preprocessing
from stabcore.preprocessing.step import Step


class SiteSteps(NamedTuple):
    view: DataView
    listed: Ints
    inputs: Ints
    steps: list[Step]
    """Those that keep outliers come first."""
    signs: Floats
    """−1 for each listed feature whose values run against the study's."""
    fields: dict[str, Any]
    """The site's profiles."""


def site_steps(signature: Signature, data: Dataset, assays: Mapping[str, NewAssay]) -> SiteSteps:
    """Up to the filling of gaps. None clips or filters, as the batch may hold one outcome only."""
    if not signature.profiles:
        return _as_in_the_study(signature, data)
    view = _view(signature, data, assays)
    place = {name: at for at, name in enumerate(view.features)}
    listed, signs = np.array([place[name] for name in signature.features]), np.ones(len(place))
    settings, references = {}, {}
    for name, told in assays.items():
        columns = view.columns_of(name)
        references[name] = np.flatnonzero(~np.isin(columns, listed))
        settings[name] = _settings(told, len(references[name]))
        signs[columns] = -1 if told.is_backwards else 1
        # A study of several assays has turned its own cycles round already.
        if told.profile.assay == "ct" and _has_common_scale(signature, name):
            signs[columns] *= -1
    whole = Preprocessing.model_validate(settings.pop("", {}) | {"blocks": settings})
    pipeline = Pipeline(whole, view, blurs=True)
    for name, others in references.items():
        if len(others) < MANY_FEATURES:
            pipeline.blocks[name] = replace(pipeline.blocks[name], references=others)
    steps = pipeline.fit(listed, gaps_to_come=True).steps
    steps.sort(key=lambda step: not step.keeps_outliers)
    fields = profile_fields(pipeline, listed) | {"labels": signature.labels}
    return SiteSteps(view, listed, pipeline.inputs_for(listed), steps, signs[listed], fields)


def _has_common_scale(signature: Signature, block: str) -> bool:
    return any(s["step"] == "by_assay" and s.get("block", "") == block for s in signature.steps)


def _settings(told: NewAssay, n_others: int) -> dict[str, Any]:
    """`n_others` features are there besides the listed ones."""
    study = told.profile.settings
    own = dict(study if told.assay == told.profile.assay else STEPS[told.assay])
    own |= {"clip": False, "drop_rare": False, "binarize": study.get("binarize", False)}
    if n_others >= MANY_FEATURES:
        return own
    normalizes = own.get("normalization") or own.get("library_size")
    if told.is_foreign and told.assay != "proportions":
        normalizes = normalizes or told.profile.normalized
    is_raw = told.assay in NEVER_NEGATIVE or own.get("log2") or own.get("library_size")
    by_median = "median_ratio" if is_raw else "median_shift"
    own |= {"library_size": False, "without_dominant": False, "unmeasured_panels": False}
    return own | {"normalization": by_median if normalizes and n_others else None}


def _view(signature: Signature, data: Dataset, assays: Mapping[str, NewAssay]) -> DataView:
    """The study's features that the site has, block by block, and gaps for listed ones it lacks."""
    data = padded(data, sorted(set(signature.features) - set(data.outline.features)), {})
    place, table = {name: at for at, name in enumerate(data.outline.features)}, data.outline.table
    shared = [name for name in signature.known_features if name in place]
    blocks = {b: [name for name in shared if name.startswith(b and f"{b}:")] for b in assays}
    names = [name for own in blocks.values() for name in own]
    widths = {block: len(own) for block, own in blocks.items()}
    values = data.values[:, [place[name] for name in names]]
    data = Dataset.unlabelled(values, names, table, blocks=widths)
    told = [
        each.model_copy(update={"assay": assays[each.name].assay}) for each in data.outline.blocks
    ]
    data = replace(data, outline=data.outline.model_copy(update={"blocks": told}))
    return DataView(data, Samples(Continuous(np.zeros(len(table.ids))), Design(table, terms=[])))


def _as_in_the_study(signature: Signature, data: Dataset) -> SiteSteps:
    """A signature from before 0.4 has no profile, so its own first steps read the site's values."""
    chunk, n_first = chunk_of(signature, data), signature.training_range.after_steps
    steps: list[Step] = list(map(Step.restore, signature.steps[:n_first]))
    for step in steps:
        step.apply(chunk)
    steps.append(MedianImputation.fit(chunk))
    if any(state["step"] == Binarization.name for state in signature.steps):
        steps[-1].apply(chunk)
        steps.append(Binarization.fit(chunk, None))
    listed, inputs = np.asarray(chunk.features), np.arange(len(signature.inputs))
    return SiteSteps(chunk.data, listed, inputs, steps, np.ones(len(listed)), {})
