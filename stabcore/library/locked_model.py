"""A signature that scores new samples in this process."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any, Self

import pandas as pd  # type: ignore[import-untyped]
from pydantic import PrivateAttr, model_validator

from stabcore.analyses.signature.model import predict_file, predict_new
from stabcore.analyses.signature.narrowing import check_features
from stabcore.analyses.signature.soundness import checked_steps
from stabcore.analyses.signature.transfer import transfer, transfer_file
from stabcore.analyses.signature.validation import validate, validate_file
from stabcore.base.model import Notice
from stabcore.base.options import DateOrder
from stabcore.base.signature import Prediction, Signature
from stabcore.base.validation import Validation
from stabcore.base.vocabulary import Assay
from stabcore.data.column_names import is_sex, namesake, role_of
from stabcore.data.feature_names import matches
from stabcore.intake.frames import has_column, take_samples
from stabcore.intake.new_samples import SamplesToScore
from stabcore.intake.parsing import AGE_FROM
from stabcore.readers.names import made_unique

SHOWN = ("missing_block", "few_cells", "unknown_cell_types", "matched_names")
Assays = Assay | Mapping[str, Assay] | None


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
        assay: Assays = None,
        date_order: DateOrder | None = None,
    ) -> pd.DataFrame:
        """A row for each sample of a frame, an array, a sparse matrix, a dict of blocks or a file.

        Features and covariates are matched by name, and `attrs["matches"]` has the names that
        differed. An array's columns are `features`, by default those of the study. `assay` is told
        from the values unless it is given. A batch that has moved gets scores and no calls, unless
        `align` transfers the signature to it first. Raises InputError where too much of the list
        is missing, and warns of doubtful samples.
        """
        if isinstance(X, str | PathLike):
            found = predict_file(self, X, align=align, date_order=date_order, **_of_file(assay))
        else:
            found = predict_new(self, self._samples(X, features, {}, date_order, assay), align)
        _warn(found.warnings)
        frame = pd.DataFrame(map(dict, found.items), columns=list(Prediction.model_fields))
        frame.attrs["matches"] = found.matches
        return frame

    def validate(  # type: ignore[override]  # pydantic's own is deprecated.
        self,
        X: Any,
        y: Any = None,
        *,
        features: Sequence[str] | None = None,
        align: bool = False,
        assay: Assays = None,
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
            given |= _of_file(assay)
            found = validate_file(self, X, align=align, date_order=date_order, **given)
        else:
            new = self._samples(X, features, self._usual(X) | given, date_order, assay)
            _warn(new.warnings)
            found = validate(self, new.dataset, align, new.assays)
        _warn(found.warnings)
        return found

    def transfer(
        self,
        X: Any,
        y: Any = None,
        *,
        features: Sequence[str] | None = None,
        assay: Assays = None,
        date_order: DateOrder | None = None,
        **outcome: Any,
    ) -> "LockedModel":
        """The signature for another site or platform, from one batch of eight samples or more.

        The batch and its outcome are as in `validate`, but an entry may be None, and so may all.
        With no outcome known, the batch must hold every class.
        """
        given: dict[Any, Any] = outcome | ({} if y is None else {"label": y})
        if isinstance(X, str | PathLike):
            found = transfer_file(self, X, date_order=date_order, **given | _of_file(assay))
        else:
            new = self._samples(X, features, self._usual(X) | given, date_order, assay, True)
            _warn(new.warnings)
            found = transfer(self, new.dataset, new.assays)
        _warn(found.warnings)
        model = LockedModel(**dict(found.signature))
        model._study_features = list(features) if features is not None else self._study_features
        return model

    def _usual(self, X: Any) -> dict[str, str]:
        return {role: name for role, name in self.outcome_columns.items() if has_column(X, name)}

    def _samples(
        self,
        X: Any,
        features: Sequence[str] | None,
        outcome: dict[Any, Any],
        order: DateOrder | None,
        assay: Assays,
        is_partial: bool = False,
    ) -> SamplesToScore:
        if isinstance(X, pd.DataFrame) and not self.blocks:
            names, _ = made_unique(list(map(str, X.columns if features is None else features)))
            known, given = self.known_features, set(names)
            others = matches(names, None, known, self.labels)
            check_features(self, given | set(others.values()))
            about = [
                *(namesake(name.removeprefix(AGE_FROM), names) for name in self.needs.columns),
                *(each for each in outcome.values() if isinstance(each, str)),
            ]
            if outcome:
                about += [*self.needs.batches, *self.subgroups]
                about += [n for n in names if is_sex(n) or role_of(n) in ("batch", "cohort")]
                about += self.fingerprints.features if self.fingerprints else []
            wanted = dict.fromkeys(name for name in (*known, *others, *about) if name in given)
            X, features = X.set_axis(names, axis=1)[list(wanted)], None
        elif features is None and not isinstance(X, Mapping | pd.DataFrame):
            features = self._study_features
        coding = {key: outcome.pop(key) for key in ("event_value", "other_time") if key in outcome}
        new = take_samples(
            X, features, self, outcome, order, assay=assay, is_partial=is_partial, **coding
        )
        return replace(new, warnings=[notice for notice in new.warnings if notice.code in SHOWN])


def _of_file(assay: Assays) -> dict[str, Any]:
    if isinstance(assay, Mapping):
        return {"block_assays": [f"{block}={own}" for block, own in assay.items()]}
    return {"assay": assay}


def _warn(notices: list[Notice]) -> None:
    for notice in notices:
        warnings.warn(notice.message, stacklevel=3)
