"""Rough CPU time and memory of selecting on one training set, for the analyses to add up."""

from dataclasses import replace

from stabcore.data.outline import Outline
from stabcore.planning.plan import Plan
from stabcore.predictors.svm import SVM
from stabcore.selectors import Selector
from stabcore.selectors.base import JobShape
from stabcore.selectors.svm_weights import SvmBased

# Past this, a study does nothing that needs a samples × samples matrix.
MANY_SAMPLES = 3000


def selection_seconds(
    plan: Plan, selectors: list[Selector], n_train: int, labelings: int = 1
) -> float:
    """Preparing one training set, and running the selectors on it under each labelling."""
    n_features = len(plan.outline.features)
    shape = _training_shape(plan, n_train)
    each = sum(
        3e-4 + _selector_seconds(selector, shape) + 1e-8 * selector.n_bags * n_features
        for selector in selectors
    )
    finders = {selector.groups.search for selector in selectors if selector.groups}
    searches = sum(groups.runs if groups.finder == "consensus" else 1 for groups in finders)
    grouping = searches * 1e-10 * n_features**2 * (n_train + 50)
    return 1e-3 + 4e-9 * n_train * n_features + grouping + labelings * each


def has_baseline(plan: Plan) -> bool:
    """Whether the predictors run on all features too, which takes a samples × samples matrix."""
    return bool(plan.predictors) and len(plan.samples) <= MANY_SAMPLES


def prediction_seconds(plan: Plan, n_train: int) -> float:
    """Every predictor on every list of one training set, under one labelling."""
    shape = plan.shape
    each = sum(
        predictor.seconds(n_train, k, (_for_svm(shape) if predictor is SVM else shape).n_columns)
        for predictor in plan.predictors
        for k in plan.top_k
    )
    n_lists = len(plan.selectors) + has_baseline(plan)
    return n_lists * (each + 1e-4 * len(plan.predictors))


def selection_bytes(plan: Plan, n_train: int) -> int:
    """One training set, and what its selectors and predictors hold while they work."""
    selectors, n_features = plan.selectors, len(plan.outline.features)
    # Groups are found among dense vectors, held in both precisions.
    points = 16 * n_train * n_features * any(selector.groups for selector in selectors)
    scores = 8 * n_features * max(each.n_bags for each in selectors)
    shape = _training_shape(plan, n_train)
    is_dense = shape.density == 1
    columns = 8 * n_train * n_features if is_dense else matrix_bytes(plan.outline, n_train)
    held_out = is_dense * bool(plan.predictors) * 4 * n_train * n_features
    working = max(each.working_bytes(shape) for each in selectors)
    if plan.predictors and n_train <= MANY_SAMPLES:
        working = max(working, 40 * n_train**2)  # Products between samples, on all features.
    return columns + held_out + points + scores + working


def _selector_seconds(selector: Selector, shape: JobShape) -> float:
    is_svm = isinstance(selector, SvmBased)
    return selector.seconds(_for_svm(shape) if is_svm else shape, selector.n_bags)


def _for_svm(shape: JobShape) -> JobShape:
    """It solves a problem a class, but the rarer the class, the fewer its support vectors. So a
    hundred classes cost about what five do."""
    return replace(shape, n_classes=min(shape.n_classes, 5))


def _training_shape(plan: Plan, n_train: int) -> JobShape:
    samples, outline = plan.samples, plan.outline
    fills = (
        samples.design.terms
        or samples.design.adjusts_for_subjects
        or not plan.spec.steps.all_keep_zeros(outline)
    )
    cells = len(outline.samples) * len(outline.features)
    density = 1 if fills or outline.n_stored is None else outline.n_stored / cells
    return replace(plan.shape, n_samples=n_train, density=density)


def matrix_bytes(outline: Outline, n_samples: int | None = None) -> int:
    """Of the whole matrix, or of so many samples like its own."""
    n_all = len(outline.samples)
    whole = 8 * n_all * len(outline.features) if outline.n_stored is None else 24 * outline.n_stored
    return whole * (n_samples or n_all) // n_all
