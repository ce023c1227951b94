"""Score selections that another tool made."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, StrictInt, StrictStr
from scipy.special import ndtr, ndtri

from stabcore.base.bulk import BulkModel
from stabcore.base.errors import InputError
from stabcore.base.model import Model
from stabcore.kernels.arrays import Ints
from stabcore.kernels.ranking import MAX_FEATURES, Ranking
from stabcore.measures import MEASURES, Context, Measure, MeasureName, Threshold
from stabcore.measures.base import Item
from stabcore.measures.frequency import nogueira, nogueira_variance
from stabcore.measures.similarity import GivenSimilarity
from stabcore.measures.substitutes import CHANCE_PAIRS, CREDITS

# The caller waits for the answer, so larger requests are refused.
MAX_SECONDS = 20
MAX_SIMILARITY_FEATURES = 2000

Lists = Annotated[list[list[StrictInt | StrictStr]], Field(min_length=2, max_length=10_000)]
EXAMPLE: dict[str, Any] = {"n_features": 2000, "sets": [["TP53", "MYC"], ["TP53", "EGFR"]]}


class Selections(BulkModel):
    """Feature sets or rankings. A feature is its index, counted from 0, or its name."""

    model_config = ConfigDict(json_schema_extra={"examples": [EXAMPLE]})

    n_features: int | None = Field(default=None, ge=1, le=MAX_FEATURES, examples=[2000])
    """The number of features that there were to choose from. Not needed beside `features`."""
    features: list[str] | None = Field(default=None, min_length=1, max_length=MAX_FEATURES)
    """All features' names in the order of `similarity`; needed to use that with names."""
    sets: Lists | None = Field(default=None, examples=[[["TP53", "MYC"], ["TP53", "EGFR"]]])
    """The selected features of each run."""
    rankings: Lists | None = None
    """Or each run's features, best first. Measures on rankings need all features in each."""
    top_k: list[Annotated[int, Field(ge=1)]] | None = Field(
        default=None, min_length=1, max_length=50
    )
    """Where to cut `rankings` for the measures on sets."""
    measures: list[MeasureName] | None = Field(default=None, min_length=1, max_length=100)
    """By default, all that the input allows."""
    similarity: list[list[Annotated[float, Field(ge=-1, le=1)]]] | None = Field(
        default=None, max_length=MAX_SIMILARITY_FEATURES
    )
    """A symmetric matrix with ones on the diagonal, such as correlations. Signs are dropped."""
    threshold: Threshold = 0.9
    """Features count as similar from here up."""
    versus: Lists | None = None
    """Another selector's sets or rankings, to test whether the two differ in `nogueira`."""


class OutsideMetric(Model):
    """One measure of the selections."""

    metric: str
    k: int | None
    """Where the rankings were cut, if they were."""
    value: float | None
    variance: float | None = None
    """For `nogueira`: the estimate's variance, if the runs' samples were drawn independently."""
    low: float | None = None
    """For `nogueira`: the lower end of the 95% interval."""
    high: float | None = None
    reason: str | None = None
    """Why the value is null."""


class Comparison(Model):
    """Nogueira, Sechidis and Brown's test that two selectors are equally stable."""

    metric: Literal["nogueira"] = "nogueira"
    k: int | None
    value: float | None
    versus_value: float | None
    z: float | None
    """Positive where `versus` is the more stable; null where neither estimate varies."""
    p_value: float | None
    """Two-sided."""


class Scores(Model):
    """The stability of selections made elsewhere."""

    metrics: list[OutsideMetric]
    comparisons: list[Comparison]
    """One for each k, if `versus` was given."""


def score_selections(request: Selections) -> Scores:
    if (request.sets is None) == (request.rankings is None):
        raise InputError("missing-field", "Give either `sets` or `rankings`.", pointer="/sets")
    numbering = _Numbering(request)
    lists = numbering.of("rankings" if request.rankings else "sets")
    others = numbering.of("versus")
    context = Context(numbering.n_features, _similarity(request, numbering))
    cuts = _cuts(request, lists + others)
    measures = _measures(request, lists, cuts, context)

    metrics = []
    for measure in measures:
        if measure.on == "rankings":
            rankings = [Ranking(order, -np.arange(len(order), dtype=float)) for order in lists]
            metrics.append(_metric(measure, rankings, None, context))
        else:
            metrics += [_metric(measure, [each[:k] for each in lists], k, context) for k in cuts]
    if others and not cuts:
        raise InputError("missing-field", "`versus` needs `top_k`.", pointer="/top_k")
    comparisons = [_compare(lists, others, k, context) for k in cuts if others]
    return Scores(metrics=metrics, comparisons=comparisons)


class _Numbering:
    """Turns indices or names into indices."""

    def __init__(self, request: Selections) -> None:
        self._request = request
        self._index = {name: index for index, name in enumerate(request.features or [])}
        self._kind: type | None = None
        self.n_features = request.n_features or len(self._index)
        if not self.n_features:
            message = "Give `n_features`, or all names in `features`."
            raise InputError("missing-field", message, pointer="/n_features")
        if request.features and {len(request.features), len(self._index)} != {self.n_features}:
            message = f"`features` must hold {request.n_features or 'only'} different names."
            raise InputError("shape-mismatch", message, pointer="/features")

    def of(self, field: str) -> list[Ints]:
        lists = []
        for at, given in enumerate(getattr(self._request, field) or []):
            pointer = f"/{field}/{at}"
            indices = self._known(given) or [
                self._number(each, f"{pointer}/{place}") for place, each in enumerate(given)
            ]
            if len(set(indices)) < len(indices):
                raise InputError("repeated-name", "A list holds a feature twice.", pointer=pointer)
            lists.append(np.array(indices, dtype=np.int64))
        return lists

    def _known(self, given: list[Any]) -> list[Any] | None:
        """The indices, if the list holds nothing new or wrong. Far quicker than one by one."""
        if set(map(type, given)) != {self._kind}:
            return None
        if self._kind is int:
            return given if min(given) >= 0 and max(given) < self.n_features else None
        indices = list(map(self._index.get, given))
        return None if None in indices else indices

    def _number(self, feature: int | str, pointer: str) -> int:
        self._kind = self._kind or type(feature)
        if not isinstance(feature, self._kind):
            message = "Give all features by index or all by name, not some of each."
        elif isinstance(feature, int):
            if 0 <= feature < self.n_features:
                return feature
            message = (
                f"Index {feature} is outside 0 to {self.n_features - 1}; indices count from 0."
            )
        elif self._request.features is None and self._request.similarity is not None:
            message = "With names, `similarity` needs `features` to say which row is which."
        elif feature in self._index or len(self._index) < self.n_features:
            return self._index.setdefault(feature, len(self._index))
        else:
            message = f"{feature!r} is not one of the {self.n_features} features."
        raise InputError("unknown-feature", message, pointer=pointer)


def _similarity(request: Selections, numbering: _Numbering) -> GivenSimilarity:
    p, rows = numbering.n_features, request.similarity
    if rows is None:
        return GivenSimilarity(np.empty((0, 0)), request.threshold)
    if {len(rows), *map(len, rows)} == {p}:
        matrix = np.abs(rows)
        if np.allclose(matrix, matrix.T, atol=1e-6) and np.allclose(np.diag(matrix), 1, atol=1e-6):
            matrix = np.triu(matrix, 1)
            return GivenSimilarity(matrix + matrix.T + np.eye(p), request.threshold)
    message = f"`similarity` must be a symmetric {p} × {p} matrix with ones on the diagonal."
    raise InputError("shape-mismatch", message, pointer="/similarity")


def _cuts(request: Selections, lists: list[Ints]) -> list[int | None]:
    if request.sets:
        if request.top_k:
            raise InputError("invalid-request", "`top_k` cuts `rankings` only.", pointer="/top_k")
        return [None]
    shortest = min(map(len, lists))
    for at, k in enumerate(request.top_k or []):
        if k > shortest:
            message = f"k is {k}, but the shortest ranking has {shortest} features."
            raise InputError("k-too-large", message, pointer=f"/top_k/{at}")
    return [*sorted(set(request.top_k or []))]


def _measures(
    request: Selections, lists: list[Ints], cuts: list[int | None], context: Context
) -> list[Measure]:
    complete = request.rankings and min(map(len, lists)) == context.n_features

    def lacks(measure: Measure) -> str | None:
        if measure.name == "pearson":
            return "scores, which a list of features does not carry; use `spearman`"
        if measure.on == "rankings":
            return None if complete else "`rankings` that hold every feature"
        if measure.uses_similarity and request.similarity is None:
            return "`similarity`"
        return None if cuts else "`top_k`, to cut the rankings"

    for at, name in enumerate(request.measures or []):
        if need := lacks(MEASURES[name]):
            raise InputError("missing-field", f"`{name}` needs {need}.", pointer=f"/measures/{at}")
    names = dict.fromkeys(request.measures or MEASURES)
    measures = [MEASURES[name] for name in names if not lacks(MEASURES[name])]
    if not measures:
        message = "Rankings that hold only some features need `top_k`."
        raise InputError("missing-field", message, pointer="/top_k")
    _check_cost(measures, lists, cuts, context)
    return measures


def _check_cost(
    measures: list[Measure], lists: list[Ints], cuts: list[int | None], context: Context
) -> None:
    lengths = [k or max(map(len, lists)) for k in cuts]
    pairs = len(lists) * (len(lists) - 1) / 2
    seconds = sum(
        (pairs if measure.pair else len(lists)) * measure.seconds(context.n_features, lengths)
        for measure in measures
    )
    if any(measure.name in CREDITS for measure in measures):
        degree = context.similarity.graph.nnz / context.n_features
        n_sizes = 1 if cuts != [None] else len(set(map(len, lists)))
        seconds += n_sizes**2 / 2 * CHANCE_PAIRS * (1e-6 + 2e-8 * degree * sum(lengths))
    if seconds > MAX_SECONDS:
        raise InputError(
            "job-too-large",
            f"That is about {seconds:,.0f} s of work, and the limit is {MAX_SECONDS} s. Ask for "
            "fewer measures or lists; `nogueira` is quick for any number.",
            pointer="/measures",
        )


def _metric(
    measure: Measure, items: Sequence[Item], k: int | None, context: Context
) -> OutsideMetric:
    value = measure.score(items, context)
    if np.isnan(value):
        return OutsideMetric(metric=measure.name, k=k, value=None, reason=measure.undefined)
    if measure.name != "nogueira":
        return OutsideMetric(metric=measure.name, k=k, value=value)
    variance = nogueira_variance([np.asarray(item) for item in items], context)
    margin = ndtri(0.975) * np.sqrt(variance)
    low, high = value - margin, value + margin
    return OutsideMetric(metric="nogueira", k=k, value=value, variance=variance, low=low, high=high)


def _compare(lists: list[Ints], others: list[Ints], k: int | None, context: Context) -> Comparison:
    sides = [[each[:k] for each in side] for side in (lists, others)]
    first, second = (nogueira(side, context) for side in sides)
    variance = sum(nogueira_variance(side, context) for side in sides)
    z = (second - first) / np.sqrt(variance) if variance > 1e-20 else np.nan
    figures = {"value": first, "versus_value": second, "z": z, "p_value": 2 * ndtr(-abs(z))}
    return Comparison(k=k, **{name: None if np.isnan(x) else x for name, x in figures.items()})
