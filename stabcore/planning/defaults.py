"""Fill in a study's defaults for a data set, and refuse what cannot run on it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.results import ALL_FEATURES
from stabcore.base.rivals import CHOICE_OF_FEATURES
from stabcore.data.design import ADJUSTABLE
from stabcore.data.outline import Outline
from stabcore.data.samples import Samples
from stabcore.measures import MEASURES
from stabcore.outcomes import Outcome
from stabcore.planning.forecast import settled_forecast
from stabcore.planning.spec import StudySpec
from stabcore.predictors import PREDICTORS
from stabcore.preprocessing import Preprocessing
from stabcore.preprocessing.assays import steps_for
from stabcore.selection.external import External
from stabcore.selectors import SELECTORS, Selector
from stabcore.selectors.base import JobShape

# Comparing two lists feature by feature takes k² memory and up to k³ time.
MAX_K_WITH_SIMILARITY = 1000
MAX_FEATURES_COMPARED = 100_000
COUNTS = ("counts", "sparse_counts")
USUAL_TOP_K, PAPERS_TOP_K = (1, 2, 3, 5, 10, 20, 50), (10, 50)
USUAL_LONGEST = 20
# With fewer permutations, even the smallest p is above 0.05.
FEWEST_FOR_A_TEST, USUAL_MAX_PERMUTATIONS = 19, 100
USUAL_MEASURES = ("dice", "matched_correlation", "nogueira", "spearman")


def settle(spec: StudySpec, outline: Outline, main_effects: Collection[str] = ()) -> StudySpec:
    """The study with every field filled in. Settling it again changes nothing.

    `outline` is that of the job's scope, and it always adjusts for the `main_effects`.
    """
    covariates = _covariates(spec, Samples.of(outline.table), main_effects)
    samples = Samples.of(outline.table, adjusted=covariates)
    _check_question(spec, samples)
    if main_effects:
        spec = spec.model_copy(update={"classifiers": []})
    if samples.is_confounded:
        spec = _with_least_work(spec, samples.outcome)
    outcome, steps = samples.outcome, spec.preprocessing or steps_for(outline)
    steps.check_all(outline)
    top_k = _top_k(spec, outline)
    shape = job_shape(steps, outline, outcome, top_k[-1])
    most = spec.max_permutations
    if most is None:
        # A caller gets all tasks at once, as later ones would be known for shuffles.
        is_costly = any(isinstance(each, External) for each in spec.selectors or [])
        most = USUAL_MAX_PERMUTATIONS * (spec.permutations >= FEWEST_FOR_A_TEST and not is_costly)
    filled: dict[str, Any] = {field: getattr(spec, field) for field in StudySpec.model_fields} | {
        "selectors": _selectors(spec, shape, outcome),
        "resampling": spec.resampling.settled(min(map(samples.units_in, outcome.groups))),
        "preprocessing": steps,
        "covariates": covariates,
        "second_analysis": spec.permutations > 0
        and (spec.covariates != [] if spec.second_analysis is None else spec.second_analysis),
        "forecast": settled_forecast(spec.forecast, samples),
        "top_k": top_k,
        "max_features": spec.max_features or max(USUAL_LONGEST, top_k[0]),
        "measures": _measures(spec, shape),
        "classifiers": _predictors(spec, outcome),
        "max_permutations": max(most, spec.permutations) if spec.permutations else 0,
        "sample_sizes": _sample_sizes(spec, shape),
    }
    return StudySpec.model_construct(**filled)


def _check_question(spec: StudySpec, samples: Samples) -> None:
    if spec.pattern == "change" and not samples.design.course:
        message = (
            "A change needs subjects who keep one outcome and are seen at several visits. Name the "
            "upload's `subject` and `visit`."
        )
        raise InputError("invalid-field", message, pointer="/pattern")
    if spec.lists and (spec.classifiers == [] or not spec.permutations):
        message = "Scoring `lists` takes `classifiers` and `permutations`."
        raise InputError("invalid-field", message, pointer="/lists")
    if spec.contrast and spec.contrast.interaction:
        for field in ("classifiers", "decision", "horizon", "lists"):
            if getattr(spec, field):
                message = (
                    f"An interaction predicts nothing about one sample, so it has no `{field}`."
                )
                raise InputError("invalid-field", message, pointer=f"/{field}")


def _with_least_work(spec: StudySpec, outcome: Outcome) -> StudySpec:
    """The design alone settles the verdict `confounded`, so no default is worth its cost."""
    least = {
        "selectors": spec.selectors or [SELECTORS[outcome.usual_selectors[0]].model_validate({})],
        "classifiers": spec.classifiers or [],
        "lists": [],
        "forecast": None if spec.forecast == "auto" else spec.forecast,
    }
    return spec.model_copy(update=least)


def job_shape(steps: Preprocessing, outline: Outline, outcome: Outcome, largest_k: int) -> JobShape:
    return JobShape(
        n_samples=len(outline.samples),
        n_features=len(outline.features),
        n_classes=outcome.n_contrasts + 1,
        binary=steps.all_give_binary(outline),
        largest_k=largest_k,
        counts=all(steps.of(each).log2 and each.assay in COUNTS for each in outline.blocks),
    )


def samples_for(spec: StudySpec, outline: Outline, like: Samples | None = None) -> Samples:
    """The samples as a settled study sees them."""
    order = outline.order if spec.sample_order == "canonical" else None
    samples = Samples.of(outline.table, order, spec.covariates or (), like)
    return replace(samples, question=spec.contrast)


def _covariates(spec: StudySpec, samples: Samples, needed: Collection[str]) -> list[str]:
    table = samples.table
    roles = ADJUSTABLE if samples.design.matched_sets is None else (*ADJUSTABLE, "subject")
    given = [column.name for column in table.columns if column.role in roles]
    known = [*given, *(c.name for c in table.columns if not c.role and c.varies)]
    for field in ("covariates", "decline"):
        for index, name in enumerate(getattr(spec, field) or []):
            if name not in known and (field, name) != ("decline", CHOICE_OF_FEATURES):
                message = f"The data set has no column {name!r} to adjust for. " + (
                    f"It has {listing(known, 20)}."
                    if known
                    else "Name it in the upload's `covariates`."
                )
                pointer, candidates = f"/{field}/{index}", known or None
                raise InputError("unknown-column", message, pointer=pointer, candidates=candidates)
    usual = dict.fromkeys(given, True) | {rival.column: rival.is_used for rival in table.rivals}
    chosen = list(filter(usual.get, known)) if spec.covariates is None else spec.covariates
    if chosen:
        chosen = [*chosen, *(rival.column for rival in table.rivals if rival.joins_copies)]
    return [
        name for name in known if name in needed or (name in chosen and name not in spec.decline)
    ]


def _predictors(spec: StudySpec, outcome: Outcome) -> list[str]:
    for index, name in enumerate(spec.classifiers or []):
        if outcome.kind not in PREDICTORS[name].outcomes:
            fitting = [key for key, each in PREDICTORS.items() if outcome.kind in each.outcomes]
            message = f"`{name}` does not predict {outcome.wording.noun}. Use {listing(fitting)}."
            pointer = f"/classifiers/{index}"
            raise InputError("predictor-does-not-fit", message, pointer=pointer, candidates=fitting)
    if spec.classifiers is not None:
        return list(dict.fromkeys(spec.classifiers))
    return list(outcome.usual_predictors)


def check_test_set(outline: Outline, test: Outline) -> None:
    if absent := set(outline.features) - set(test.features):
        message = f"The test set lacks features of the data set: {listing(sorted(absent))}."
        raise InputError("test-set-mismatch", message, pointer="/test_dataset_id")
    kind, test_kind = outline.table.outcome().kind, test.table.outcome().kind
    if kind != test_kind:
        message = f"The test set's outcome is of the kind `{test_kind}`, and not `{kind}`."
        raise InputError("test-set-mismatch", message, pointer="/test_dataset_id")
    if test.sha256 == outline.sha256:
        message = "The test set is the data set itself, so its accuracy would not be held out."
        raise InputError("test-set-mismatch", message, pointer="/test_dataset_id")


def _top_k(spec: StudySpec, outline: Outline) -> list[int]:
    n_features = len(outline.features)
    for index, k in enumerate(spec.top_k or []):
        if k > n_features:
            message = f"k is {k}, but the data set has only {n_features} features."
            raise InputError("k-too-large", message, pointer=f"/top_k/{index}")
    usual = [k for k in USUAL_TOP_K if 2 * k <= n_features or k <= min(USUAL_LONGEST, n_features)]
    # A small table may be a fixed panel, of which every feature counts.
    usual += [n_features] * (n_features < USUAL_LONGEST)
    if spec.preset:
        usual = [k for k in PAPERS_TOP_K if 2 * k <= n_features] or [max(1, n_features // 3)]
    if spec.preset == "stability_study":
        # The paper takes as many features as are true where it knows them, and 50 elsewhere.
        n_true = len(outline.truth.true_features) if outline.truth else 0
        usual = [n_true or usual[-1]]
    lengths = set(spec.top_k or usual)
    if spec.max_features and (not spec.top_k or spec.max_features < min(lengths)):
        lengths.add(min(spec.max_features, n_features))
    return sorted(lengths)


def _selectors(spec: StudySpec, shape: JobShape, outcome: Outcome) -> list[Selector]:
    given = spec.selectors
    if given is None:
        methods = (shape.binary and outcome.usual_for_binary) or outcome.usual_selectors
        given = [SELECTORS[each].model_validate({}).usual_with(shape.n_samples) for each in methods]
    settled: dict[str, Selector] = {}
    for index, selector in enumerate(given):
        pointer, name = f"/selectors/{index}", selector.title
        if name in settled or name == ALL_FEATURES:
            message = f"The name {name!r} is taken. Give this selector a `name` of its own."
            raise InputError("repeated-name", message, pointer=f"{pointer}/name")
        _check_outcome(selector, outcome, pointer)
        try:
            settled[name] = selector.settle(shape).model_copy(update={"name": name})
        except ValueError as error:
            raise InputError("selector-does-not-fit", str(error), pointer=pointer) from error
    return list(settled.values())


def _check_outcome(selector: Selector, outcome: Outcome, pointer: str) -> None:
    try:
        selector.takes(outcome)
    except ValueError as error:
        fitting = [name for name, each in SELECTORS.items() if outcome.kind in each.outcomes]
        message = f"{error} These would work: {listing(fitting, 20)}."
        raise InputError(
            "selector-does-not-fit", message, pointer=pointer, candidates=fitting
        ) from error


def _measures(spec: StudySpec, shape: JobShape) -> list[str]:
    def limit(name: str) -> str | None:
        if MEASURES[name].uses_similarity and shape.largest_k > MAX_K_WITH_SIMILARITY:
            return f"lists of up to {MAX_K_WITH_SIMILARITY:,} features"
        if MEASURES[name].compares_all_features and shape.n_features > MAX_FEATURES_COMPARED:
            return f"data sets of up to {MAX_FEATURES_COMPARED:,} features"
        return None

    for index, name in enumerate(spec.measures or []):
        if passed := limit(name):
            message = f"`{name}` takes {passed}."
            raise InputError("job-too-large", message, pointer=f"/measures/{index}")
    usual = [name for name in USUAL_MEASURES if not limit(name)]
    return list(dict.fromkeys(spec.measures or usual))


def _sample_sizes(spec: StudySpec, shape: JobShape) -> list[int]:
    for index, size in enumerate(spec.sample_sizes or []):
        if size > shape.n_samples:
            message = f"The data set has {shape.n_samples} samples, fewer than {size}."
            raise InputError("sample-size-too-large", message, pointer=f"/sample_sizes/{index}")
    return sorted(set(spec.sample_sizes or [shape.n_samples]))
