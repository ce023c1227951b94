"""A signature that scores new samples in this process."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any

import pandas as pd  # type: ignore[import-untyped]
from pydantic import PrivateAttr

from stabcore.analyses.signature.model import check_features, predict, predict_file
from stabcore.base.signature import Prediction, Signature
from stabcore.data.dataset import Dataset
from stabcore.intake.frames import take_samples
from stabcore.readers.names import made_unique


class LockedModel(Signature):
    """What `GET /signature` serves. `model_dump_json` and `model_validate_json` keep it."""

    _study_features: list[str] | None = PrivateAttr(default=None)

    @classmethod
    def of(cls, signature: Signature, study_features: list[str]) -> "LockedModel":
        model = cls(**dict(signature))
        model._study_features = study_features
        return model

    def predict(self, X: Any, *, features: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each sample of a data frame, an array, a sparse matrix or a file.

        Features and covariates are matched by name. An array's columns are `features`, by default
        those of the study. Raises InputError for a missing feature, and warns of doubtful samples.
        """
        is_file = isinstance(X, str | PathLike)
        found = predict_file(self, X) if is_file else predict(self, self._samples(X, features))
        for notice in found.warnings:
            warnings.warn(notice.message, stacklevel=2)
        return pd.DataFrame(map(dict, found.items), columns=list(Prediction.model_fields))

    def _samples(self, X: Any, features: Sequence[str] | None) -> Dataset:
        if not isinstance(X, pd.DataFrame):
            names = self._study_features if features is None else features
            return take_samples(X, names, self)
        names, _ = made_unique(list(map(str, X.columns if features is None else features)))
        check_features(self, names)
        design = [name for name in self.design_columns if name in names]
        needed = X.set_axis(names, axis=1)[list(dict.fromkeys([*self.inputs, *design]))]
        return take_samples(needed, None, self)
