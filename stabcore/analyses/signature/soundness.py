"""Refuse a signature that has been damaged or edited, before it scores anything."""

from collections.abc import Iterator

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.signature import Signature
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.table import SampleTable
from stabcore.data.view import DataView
from stabcore.outcomes import OUTCOMES
from stabcore.outcomes.continuous import Continuous
from stabcore.preprocessing.by_assay import AssayChoice
from stabcore.preprocessing.median_shift import MedianShift
from stabcore.preprocessing.normalization import Normalization
from stabcore.preprocessing.panels import PanelImputation
from stabcore.preprocessing.step import Chunk, InBlock, Step


def checked_steps(signature: Signature) -> list[InBlock]:
    """Its steps, restored. Raises InputError that names what is wrong with the signature."""
    try:
        steps = [Step.restore(state) for state in signature.steps]
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(f"a step is unknown or incomplete ({error})") from error
    if fault := next(_faults(signature, steps), None):
        raise _damaged(fault)
    if signature.checksum not in (None, signature.digest()):
        raise _damaged("it does not match its checksum, so it has been changed since it was made")
    return steps


def _damaged(fault: str) -> InputError:
    return InputError("damaged-signature", f"The signature cannot be used: {fault}.")


def _faults(signature: Signature, steps: list[InBlock]) -> Iterator[str]:
    """What can be told without a checksum, which the signatures of version 0.2 lack."""
    k, n_terms, known = len(signature.features), len(signature.terms), signature.training_range
    n_rows = len(signature.classes) if len(signature.classes) > 2 else 1
    if ("label" in OUTCOMES[signature.outcome].roles) != (len(signature.classes) > 1):
        yield "its classes do not fit its outcome"
    if [len(row) for row in signature.weights] != [k] * n_rows or len(
        signature.intercepts
    ) != n_rows:
        yield f"it needs {n_rows} intercept(s), each with {k} weights"
    if len(set(signature.features) & set(signature.inputs)) != k or not k:
        yield "its features are not among its inputs, once each"
    if {len(known.lows), len(known.highs), len(known.means) or k, len(known.deviations) or k} != {
        k
    }:
        yield "its training range does not fit its features"
    own = [each.step for each in steps]
    names = " ".join(step.name for step in own)
    needed = {"imputation": True, "standardize": True, "regress_out": n_terms > 0}
    needed["change"] = bool(signature.visits)
    if lacking := [name for name, is_needed in needed.items() if is_needed and name not in names]:
        yield f"it lacks the step {lacking[0]!r}"
    reads_all = any(
        isinstance(step, Normalization | MedianShift | PanelImputation | AssayChoice)
        for step in own
    )
    reads_all |= any(term.of_features for term in signature.terms)
    n_first = sum(step.keeps_outliers for step in steps)
    if n_first != known.after_steps or (len(signature.inputs) > k and not reads_all):
        yield "one of its first steps is missing"
    yield from _faults_in_use(signature, steps)


def _faults_in_use(signature: Signature, steps: list[InBlock]) -> Iterator[str]:
    """Each step must take a sample of ones, and leave it one number a feature."""
    table = SampleTable(ids=["1"], columns=[])
    data = Dataset.unlabelled(np.ones((1, len(signature.inputs))), signature.inputs, table)
    chunk = chunk_of(signature, data)
    for step, state in zip(steps, signature.steps, strict=True):
        try:
            with np.errstate(all="ignore"):
                step.apply(chunk)
        except (IndexError, TypeError, ValueError):
            yield f"the numbers of its step {state['step']!r} do not fit its features"
    if not np.isfinite(chunk.values).all():
        yield "its steps give no number for an ordinary sample"


def chunk_of(signature: Signature, data: Dataset) -> Chunk:
    """The signature's features in these samples, before any step."""
    table = data.outline.table
    unknown = Continuous(np.zeros(len(table.ids)))
    view = DataView(data, Samples(unknown, Design(table, terms=signature.terms)), signature.inputs)
    place = {name: at for at, name in enumerate(signature.inputs)}
    features = np.array([place[name] for name in signature.features])
    return Chunk(view, view.all_rows, features, view.read(view.all_rows, features))
