"""From a table of any format to samples that are to be scored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scipy import sparse

from stabcore.base.model import Notice
from stabcore.data.dataset import Dataset
from stabcore.data.table import Column, SampleTable
from stabcore.intake.design import covariate_values
from stabcore.intake.labels import find_field
from stabcore.intake.outcome import choose_outcome, keep_with_outcome, outcome_columns
from stabcore.readers import names
from stabcore.readers.cells import without_absent
from stabcore.readers.options import Limits, Options
from stabcore.readers.raw_table import RawTable


@dataclass(frozen=True)
class NewSamples:
    dataset: Dataset
    """It has an outcome only if one was asked for."""
    warnings: list[Notice]


def known_outcome(
    raw: RawTable, options: Options, limits: Limits, in_study: Mapping[str, str]
) -> list[Column]:
    """The outcome's and the subjects' columns. Samples without an outcome are left out."""
    present = names.folded(raw.fields)
    usual = {role: name for role, name in in_study.items() if name.casefold() in present}
    if options.outcome_names:
        usual = {role: name for role, name in usual.items() if role == "subject"}
    given = options.model_dump(include=set(usual), exclude_none=True)
    options = options.model_copy(update=usual | given)
    fields = choose_outcome(raw, options, taken=set(options.covariates))
    keep_with_outcome(raw, fields, options, limits)
    if options.subject:
        fields["subject"] = find_field(raw, options.subject, "subject")
    return outcome_columns(raw, fields)


def new_samples(
    raw: RawTable, features: Sequence[str], columns: Sequence[str], outcome: Sequence[Column] = ()
) -> NewSamples:
    if raw.omits_zeros:
        absent = sorted(set(filter(str.isdigit, features)).difference(raw.features))
        zeros = sparse.csr_array((len(raw.samples), len(absent)))
        raw.values = sparse.hstack([raw.values, zeros], format="csr")
        raw.features += absent
    samples, repeated = names.made_unique(raw.samples)
    message = "These sample ids are repeated: {}. Each repeat was kept, as ID__2, ID__3, …."
    raw.warn("repeated_samples", repeated, message)

    field_of = {name.casefold(): name for name in raw.fields}
    design = []
    for name in columns:
        if (field := field_of.get(name.casefold())) is not None:
            is_level = names.role_of(name) not in (None, "covariate")
            texts = without_absent(raw.fields[field]) if is_level else covariate_values(raw, field)
            design.append(Column(name=name, role="covariate", values=texts))
    about = SampleTable(ids=samples, columns=[*outcome, *design])
    return NewSamples(Dataset.unlabelled(raw.values, raw.features, about), raw.warnings)
