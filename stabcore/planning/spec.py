"""A study as the user describes it. Its choices derive from the registries."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Union

from pydantic import (
    Field,
    SerializeAsAny,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from stabcore.base.lists import GivenLists
from stabcore.base.model import Model
from stabcore.base.question import Pattern, Question
from stabcore.base.validation import Decision
from stabcore.measures import MeasureName, Threshold
from stabcore.planning.forecast import Forecast
from stabcore.planning.presets import PRESETS, PresetName
from stabcore.predictors import PredictorName
from stabcore.preprocessing import Preprocessing
from stabcore.sampling.resampling import Resampling
from stabcore.selection.external import External
from stabcore.selectors import SELECTORS, Selector


def _pass_instances(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    """In Python any Selector will do, registered or not. JSON can name registered ones only."""
    return value if isinstance(value, Selector) else validate(value)


if TYPE_CHECKING:
    AnySelector = Selector
else:
    AnySelector = Annotated[
        Union[*SELECTORS.values(), External],
        Field(discriminator="method"),
        WrapValidator(_pass_instances),
        SerializeAsAny(),
    ]

Positive = Annotated[int, Field(ge=1)]


class StudySpec(Model):
    """A field that is left out takes the preset's value, or a default that suits the data set."""

    preset: PresetName | None = None
    """A paper's study. Fields given beside it win."""
    contrast: Question | None = Field(default=None, examples=[None])
    """What to ask, if not whether the features bear on the outcome as it was uploaded."""
    pattern: Pattern | Literal["auto"] = "auto"
    """Where subjects are followed over visits: whether to study each one's level or its change.
    With `auto` the verdict covers both, and the list follows the one with more evidence."""
    blocks: list[str] | None = Field(default=None, min_length=1, max_length=100, examples=[None])
    """The blocks to study, by name; by default all. Samples that have none of them are left out."""
    selectors: list[AnySelector] | None = Field(
        default=None,
        min_length=1,
        max_length=64,
        examples=[[{"method": "f_statistic"}, {"method": "svm_rfe", "ensemble": {"bags": 40}}]],
    )
    """The selectors to compare, all on the same splits."""
    resampling: Resampling = Resampling()
    preprocessing: Preprocessing | None = None
    """By default the steps of the data set's assay. `{}` leaves the values as they are."""
    covariates: list[str] | None = Field(default=None, max_length=200, examples=[["age", "plate"]])
    """The columns to adjust for. By default, the data set's batch, cohort and covariates, the
    rivals that act on its features and come before the outcome or are balanced over it, and its
    subject where a subject has several outcomes. `[]` turns the adjustment off."""
    decline: list[str] = Field(default=[], max_length=200, examples=[["symptoms"]])
    """Columns that follow from the outcome. Neither the study nor its second analysis adjusts for
    them. `the choice of features` says that the features were not picked on these samples."""
    second_analysis: bool | None = None
    """Whether to test again beside the other columns that go with the outcome, and say if the
    answer depends on them. By default it is on, unless `covariates` is `[]`."""
    top_k: list[Positive] | None = Field(
        default=None, min_length=1, max_length=50, examples=[[10, 50]]
    )
    """List lengths; by default 1, 2, 3, 5, 10, 20 and 50, as far as there are features."""
    max_features: Positive | None = None
    """The recommended list is no longer than this; by default 20, or the shortest of `top_k`."""
    measures: list[MeasureName] | None = Field(default=None, min_length=1, max_length=100)
    """Stability measures; by default `dice`, `matched_correlation`, `nogueira` and `spearman`."""
    similarity_threshold: Threshold = 0.9
    """The correlation from which `zucknick`, `sechidis`, `yu` and `intersection_*` give credit."""
    classifiers: list[PredictorName] | None = Field(default=None, max_length=10)
    """Predictors to score each list with on held-out samples; by default all that fit."""
    class_weight: Literal["balanced", "none"] = "balanced"
    """Whether the predictors weigh the classes equally, or the samples."""
    permutations: int = Field(default=20, ge=0, le=1000)
    """Reruns with shuffled outcomes, for `chance` and `p_value`. 0 turns off the verdict too."""
    max_permutations: int | None = Field(default=None, ge=0, le=1000)
    """A figure whose call is close gets up to this many shuffles in all. By default 100, where
    there are 19 `permutations` or more and no selector is `external`."""
    sample_sizes: list[Positive] | None = Field(default=None, min_length=1, max_length=20)
    """Run the design on stratified subsets of these sizes; by default on all samples."""
    forecast: Forecast | Literal["auto"] | None = "auto"
    """Add rows with the metric `replication`, and the sample size that a target overlap needs.
    With `auto`, a study gets that if it is large enough. Null turns it off."""
    decision: Decision | None = None
    """For classes: give the signature a threshold, which `predicted` then follows."""
    horizon: float | None = Field(default=None, gt=0, examples=[None])
    """For survival: give each prediction the `risk` of an event by this time."""
    subgroups: list[str] = Field(default=[], max_length=20, examples=[[]])
    """Columns within whose levels the signature's performance is given, beside sex, cohort and
    batch. A number is split at its median."""
    lists: GivenLists = Field(default=[], examples=[[]])
    """Your own lists, such as a published signature. Each is scored on the study's folds, beside
    the recommended list and random lists of its length, and gets a signature."""
    test_scale: Literal["auto", "as_is"] = "auto"
    """With `auto`, a test set that was measured on another scale is put on the data set's."""
    sample_order: Literal["canonical", "file"] = "canonical"
    """With `canonical`, neither the order of the rows nor the classes' names changes the splits.
    `file` draws them from the file's order and the classes' alphabetical order."""
    seed: int = Field(default=0, ge=0, lt=1 << 53)
    """The same job with the same seed gives the same result."""

    @model_validator(mode="before")
    @classmethod
    def _as_stored_by_0_3(cls, given: Any) -> Any:
        """Its jobs hold `panel_only`, which asked for what every signature now does."""
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if name != "panel_only"}

    @property
    def steps(self) -> Preprocessing:
        """The preprocessing of a settled study."""
        return self.preprocessing or Preprocessing()

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        name = given.get("preset") if isinstance(given, dict) else None
        if not isinstance(name, str) or name not in PRESETS:
            return given
        preset = PRESETS[name].settings
        merged = given | {
            field: value for field, value in preset.items() if given.get(field) is None
        }
        resampling = given.get("resampling")
        if isinstance(resampling, dict) and "scheme" not in resampling:
            merged["resampling"] = preset["resampling"] | resampling
        return merged
