"""Every selector in the registry, as a scikit-learn transformer."""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from stabcore.base.errors import InputError
from stabcore.base.shorthand import selector_fields
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView
from stabcore.intake.frames import as_texts, feature_names, sample_ids
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.planning.defaults import samples_for, settle
from stabcore.planning.spec import StudySpec
from stabcore.preprocessing import Pipeline
from stabcore.sampling.resampling import full_replicate
from stabcore.sampling.training import prepare
from stabcore.selection.rules import select


class SelectTop(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep a selector's top k features: those of a job's ranking `full`, for the same seed.

    Parameters
    ----------
    selector : a name such as "E-svm_rfe", a job's fields as a dict, or a `Selector`.
    k : features to keep. Fewer are kept where there are fewer features, or fewer groups.
    preprocessing : a job's `preprocessing`, by default the assay's steps. It shapes the ranking;
        `transform` only drops columns.
    random_state : a job's `seed`, for bags and ties, or a `RandomState`. None is 0.

    Attributes
    ----------
    order_ : the columns that were ranked, best first.
    scores_ : each column's score, higher for better; NaN where it was not ranked.
    """

    def __init__(
        self,
        selector: Any = "f_statistic",
        k: int = 10,
        *,
        preprocessing: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.selector = selector
        self.k = k
        self.preprocessing = preprocessing
        self.random_state = random_state

    def fit(self, X: Any, y: Any, subjects: Any = None) -> Self:
        """With `subjects`, one subject's samples stay together in an ensemble's bags."""
        if not isinstance(self.k, Integral) or self.k < 1:
            raise ValueError(f"k must be a whole number from 1 up, not {self.k!r}.")
        index = X.index if isinstance(X, pd.DataFrame) else None
        X, y = validate_data(
            self, X, y, accept_sparse="csr", ensure_all_finite="allow-nan", ensure_min_samples=2
        )
        check_classification_targets(y)
        names = getattr(self, "feature_names_in_", None)
        if subjects is not None and pd.isna(np.asarray(subjects, dtype=object)).any():
            raise InputError("empty-cell", "Some subjects are missing.", pointer="/subjects")
        # Every column stays a feature, as scikit-learn expects, so there is no audit.
        data = Dataset.build(
            X,
            features=feature_names(names, X.shape[1]),
            samples=sample_ids(index if index is not None and index.is_unique else None, len(y)),
            labels=as_texts(y, "labels"),
            subjects=None if subjects is None else as_texts(subjects, "subjects"),
        )
        selector, seed = self.selector, self.random_state or 0
        fields = {
            "selectors": [selector_fields(selector) if isinstance(selector, str) else selector],
            "top_k": [min(int(self.k), X.shape[1])],
            "preprocessing": self.preprocessing,
            "seed": seed.randint(1 << 31) if isinstance(seed, np.random.RandomState) else int(seed),
        }
        spec = settle(StudySpec.model_validate(fields), data.outline)
        samples = samples_for(spec, data.outline)
        [settled] = spec.selectors or []
        with threadpool_limits(1):
            pipeline = Pipeline(spec.steps, DataView(data, samples))
            training = prepare(pipeline, spec.seed, full_replicate(len(samples)).key)
            ranking = select(settled, training, samples.outcome).ranking
        self.order_: Ints = ranking.order
        self.scores_: Floats = np.full(X.shape[1], np.nan)
        self.scores_[ranking.order] = ranking.scores
        return self

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.scores_)), self.order_[: self.k])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
