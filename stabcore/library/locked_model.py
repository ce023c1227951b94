"""A signature that scores new samples in this process."""

import warnings
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Self

import pandas as pd  # type: ignore[import-untyped]
from pydantic import PrivateAttr, model_validator

from stabcore.analyses.signature.model import check_features, predict, predict_file
from stabcore.analyses.signature.soundness import checked_steps
from stabcore.analyses.signature.validation import validate, validate_file
from stabcore.base.model import Notice
from stabcore.base.options import DateOrder
from stabcore.base.signature import Prediction, Signature
from stabcore.base.validation import Validation
from stabcore.data.column_names import is_sex, namesake, role_of
from stabcore.data.dataset import Dataset
from stabcore.intake.frames import has_column, take_samples
from stabcore.intake.parsing import AGE_FROM
from stabcore.readers.names import as_wanted, made_unique

LACKS = ("missing_block", "few_cells", "unknown_cell_types")


class LockedModel(Signature):
    """What `GET /signature` serves. `model_dump_json` and `model_validate_json` keep it."""

    _study_features: list[str] | None = PrivateAttr(default=None)

    @classmethod
    def of(cls, signature: Signature, study_features: list[str]) -> "LockedModel":
        model = cls(**dict(signature))
        model._study_features = study_features
        return model

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        checked_steps(self)
        return self

    def predict(
        self,
        X: Any,
        *,
        features: Sequence[str] | None = None,
        align: bool = False,
        date_order: DateOrder | None = None,
    ) -> pd.DataFrame:
        """A row for each sample of a frame, an array, a sparse matrix, a dict of blocks or a file.

        Features and covariates are matched by name. An array's columns are `features`, by default
        those of the study. `align` puts a whole new batch on the study's scale first. Raises
        InputError for a missing feature, and warns of doubtful samples.
        """
        if isinstance(X, str | PathLike):
            found = predict_file(self, X, align=align, date_order=date_order)
        else:
            found = predict(self, self._samples(X, features, {}, date_order), align)
        _warn(found.warnings)
        return pd.DataFrame(map(dict, found.items), columns=list(Prediction.model_fields))

    def validate(  # type: ignore[override]  # pydantic's own is deprecated.
        self,
        X: Any,
        y: Any = None,
        *,
        features: Sequence[str] | None = None,
        align: bool = False,
        date_order: DateOrder | None = None,
        **outcome: Any,
    ) -> Validation:
        """Judge it on samples as `predict` takes them, whose outcome is known.

        That is `y`, or `response`, or `time` and `event`, each as entries or a column's name. By
        default it is in the columns that had it in the study. `subject` may be given likewise,
        and `other_time` and `event_value` as in `evaluate`.
        """
        given: dict[Any, Any] = outcome | ({} if y is None else {"label": y})
        if isinstance(X, str | PathLike):
            found = validate_file(self, X, align=align, date_order=date_order, **given)
        else:
            usual = {role: n for role, n in self.outcome_columns.items() if has_column(X, n)}
            found = validate(self, self._samples(X, features, usual | given, date_order), align)
        _warn(found.warnings)
        return found

    def _samples(
        self,
        X: Any,
        features: Sequence[str] | None,
        outcome: dict[Any, Any],
        order: DateOrder | None,
    ) -> Dataset:
        if isinstance(X, pd.DataFrame) and not self.blocks:
            names, _ = made_unique(list(map(str, X.columns if features is None else features)))
            names = as_wanted(names, self.inputs)
            check_features(self, names)
            about = [
                *(namesake(name.removeprefix(AGE_FROM), names) for name in self.needs.columns),
                *(each for each in outcome.values() if isinstance(each, str)),
            ]
            if outcome:
                about += [*self.needs.batches, *self.subgroups]
                about += [n for n in names if is_sex(n) or role_of(n) in ("batch", "cohort")]
                about += self.fingerprints.features if self.fingerprints else []
            wanted = dict.fromkeys([*self.inputs, *(name for name in about if name in names)])
            X, features = X.set_axis(names, axis=1)[list(wanted)], None
        elif features is None and not isinstance(X, Mapping | pd.DataFrame):
            features = self._study_features
        coding = {key: outcome.pop(key) for key in ("event_value", "other_time") if key in outcome}
        new = take_samples(X, features, self, outcome, order, **coding)
        _warn([notice for notice in new.warnings if notice.code in LACKS])
        return new.dataset


def _warn(notices: list[Notice]) -> None:
    for notice in notices:
        warnings.warn(notice.message, stacklevel=3)
