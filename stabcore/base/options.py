"""What a caller may say about a file. The forms and the commands take their fields from here."""

from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.fields import FieldInfo

from stabcore.base.layout import Orientation
from stabcore.base.model import Model
from stabcore.base.vocabulary import Assay

DecimalMark = Literal["point", "comma"]
DateOrder = Literal["day_first", "month_first", "year_first"]
Name = Annotated[str, Field(min_length=1)]
Pattern = Annotated[str, Field(max_length=10_000)]


def _as_list(given: Any) -> Any:
    return [given] * bool(given) if isinstance(given, str | None) else given


def _named_assay(given: str) -> str:
    name, _, assay = given.rpartition("=")
    if not name.strip() or (assay := assay.strip().casefold()) not in get_args(Assay):
        raise ValueError(f"Write it as NAME=ASSAY, with one of {', '.join(get_args(Assay))}")
    return f"{name.strip()}={assay}"


NamedAssay = Annotated[str, AfterValidator(_named_assay)]


class KnownFeatures(Model):
    """What is known of the features and classes beforehand."""

    true_features: list[Name] | None = None
    """The features known to decide the class."""
    relevant_features: list[Name] | None = None
    """Features that stand in for the true ones. The true ones always count as relevant."""
    keep: list[Name] | None = None
    """Features, or numbers such as -9, to keep whatever they look like."""
    assay: Assay | None = None
    """The kind of measurement. By default, it is told from the file and its values."""
    classes: list[Name] = Field(default=[], examples=[["tumor", "normal"]])
    """Keep only the samples of these classes. It also confirms that numbers are classes."""
    date_order: DateOrder | None = None
    """The order of a date's parts, where `03/04/2024` could be read either way."""
    visit_order: list[Name] = Field(default=[], examples=[["early", "late"]])
    """The visits, from the first to the last. By default, their names must show the order."""
    event_value: list[Name] = Field(default=[], examples=[["2"]])
    """The values that mean an event. All others are censored."""

    @property
    def kept(self) -> set[str]:
        return {*(self.keep or ()), *(self.true_features or ()), *(self.relevant_features or ())}


class FileOptions(Model):
    """Where a file has its values. Each field is needed only where more than one reading fits."""

    orientation: Orientation | None = None
    """What a row of the table is."""
    header_row: int | None = Field(default=None, ge=1, examples=[5])
    """The row that names the columns, counted as an editor shows it."""
    sample_ids: str | None = Field(default=None, examples=["SampleID"])
    """The column that names the samples, in a long table or where a row is a sample."""
    feature_names: str | None = Field(default=None, examples=["Gene names"])
    """The column that names the features, in a long table or where a row is a feature."""
    long_values: str | None = Field(default=None, examples=["NPX"])
    """The column of values in a long table, which has a row for each sample and feature."""
    sample_columns: Pattern | None = Field(default=None, examples=["^iBAQ (.+)"])
    """A regular expression for the columns that are samples. Its group, if any, is their id."""
    missing: list[Name] = Field(default=[], examples=[["<LOD", "-999"]])
    """Further words or numbers that mean a missing value."""
    layer: str | None = Field(default=None, examples=["counts"])
    """The layer of an h5ad file, or `raw`. By default, X."""
    sheet: str | None = Field(default=None, examples=["Counts"])
    """The worksheet of a workbook."""
    decimal: DecimalMark | None = None
    """The decimal mark, for a table in which `1,234` or `1.234` could be read either way."""
    date_order: DateOrder | None = None
    """The order of a date's parts, where `03/04/2024` could be read either way."""
    encoding: str | None = Field(default=None, max_length=40, examples=["cp1250"])
    """The encoding of text that is not UTF-8. By default, it is told from the text."""
    n_features: int | None = Field(default=None, ge=1, examples=[784])
    """The width of an svmlight file. By default, its highest index."""
    ignore: list[Name] = Field(default=[], examples=[["age"]])
    """Columns or rows to leave out, by name."""
    cell_type: str | None = Field(default=None, examples=["cell_type"])
    """The column of cell types, where rows are single cells. They are summed by specimen."""


class OutcomeOptions(FileOptions):
    """And where it has the outcome."""

    label: str | None = Field(default=None, examples=["class"])
    """The column, row or GEO characteristic that holds the classes."""
    response: str | None = Field(default=None, examples=["yield"])
    """The column that holds a continuous outcome."""
    time: str | None = Field(default=None, examples=["OS_MONTHS"])
    """The column of survival times. It goes with `event`."""
    event: str | None = Field(default=None, examples=["OS_STATUS"])
    """The column that says whether each time ended in an event (1) or was censored (0)."""
    other_time: str | None = Field(default=None, examples=["days_to_last_follow_up"])
    """A second column of times, for the samples that have none in `time`."""
    event_value: list[Name] = Field(default=[], examples=[["2"]])
    """The values in `event` that mean an event. All others are censored."""
    subject: str | None = Field(default=None, examples=["patient"])
    """The column of subjects. One subject's samples stay together in every split."""


class NewSampleOptions(FileOptions):
    """And how new samples were measured."""

    assay: Assay | None = None
    """The kind of measurement. By default, it is told from the values and from the study's."""
    block_assays: list[NamedAssay] = Field(default=[], examples=[["mirna=ct"]])
    """The assay of one of the signature's blocks, as `NAME=ASSAY`."""


class KnownSampleOptions(NewSampleOptions, OutcomeOptions):
    """And where they have their outcome."""


class GivenOptions(OutcomeOptions, KnownFeatures):
    """How to read a file, and what its columns are for, with nothing added to what was said."""

    batch: Annotated[list[Name], BeforeValidator(_as_list)] = Field(
        default=[], examples=[["plate"]]
    )
    """The columns of batches, which jobs adjust for."""
    cohort: str | None = Field(default=None, examples=["study"])
    """The column of independent cohorts, which jobs adjust for and compare."""
    visit: str | None = Field(default=None, examples=["week"])
    """The column of visits, for subjects who are followed over time."""
    covariates: list[Name] = Field(default=[], examples=[["stage"]])
    """Columns that jobs adjust for, besides those with names such as `age` and `sex`."""
    clinical: list[Name] = Field(default=[], examples=[["stage"]])
    """Known predictors. Jobs adjust for them, and the signature predicts from them too."""
    block_assays: list[NamedAssay] = Field(default=[], examples=[["mirna=counts"]])
    """The assay of a block, as `NAME=ASSAY`. `assay` is that of the first file."""
    cohort_assays: list[NamedAssay] = Field(default=[], examples=[["Pune=ct"]])
    """The assay of a cohort in the first file, as `NAME=ASSAY`."""
    label_pattern: Pattern | None = Field(default=None, examples=["^([A-Za-z]+)"])
    """A regular expression whose group finds each sample's class in its `label`, or else its id."""


class Options(GivenOptions):
    """And what follows from them, as the readers and the intake take them."""

    @model_validator(mode="before")
    @classmethod
    def _clinical_are_covariates(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(given.get("clinical"), list | tuple):
            return given
        both = [*(given.get("covariates") or ()), *given["clinical"]]
        return given | {"covariates": list(dict.fromkeys(both))}

    @property
    def outcome_names(self) -> list[str]:
        return [name.strip() for name in (self.label, self.response, self.time, self.event) if name]

    @property
    def chosen_names(self) -> list[str]:
        """The columns that any field gives a role."""
        design = self.subject, *self.batch, self.cohort, self.visit, self.sample_ids, self.cell_type
        others = *design, *self.covariates, self.other_time
        return self.outcome_names + [name.strip() for name in others if name]


def is_repeatable(field: FieldInfo) -> bool:
    """Whether it holds a list."""
    return any(get_origin(each) is list for each in (field.annotation, *get_args(field.annotation)))
