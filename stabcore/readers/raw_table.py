"""What every format is read into: a row a sample, and no column has a role yet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.layout import Format, Orientation
from stabcore.base.model import Notice, listing
from stabcore.base.summing import Summing
from stabcore.base.vocabulary import Assay, Exclusion
from stabcore.data.column_names import groups_features
from stabcore.data.levels import without_absent
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, dense, spans
from stabcore.readers import names
from stabcore.readers.cells import Notation, as_numbers, is_number, spelled
from stabcore.readers.marks import is_marking
from stabcore.readers.pieces import Pieces

NAMES_IN_WARNING = 20
LONGEST_LABEL = 60
# A table with more columns of text than this is not one of measurements.
MOST_FIELDS = 1000


@dataclass
class RawTable:
    format: Format
    values: Matrix
    features: list[str]
    samples: list[str]
    fields: dict[str, list[str]]
    """What is known of each sample, as text, by column name."""
    id_column: str | None = None
    """None if the file has no ids, and `samples` are numbers made up for it."""
    annotation_id_column: str | None = None
    """The column of the sample sheet that was matched with `samples`."""
    orientation: Orientation = "samples_in_rows"
    sheet: str | None = None
    vendor: str | None = None
    label: str | None = None
    """The field that the format itself makes the label."""
    annotated: set[str] = field(default_factory=set)
    """The fields that came from the annotations."""
    metadata: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    notation: Notation | None = None
    """How the file writes numbers."""
    sheet_notation: Notation | None = None
    """How the sample sheet does."""
    assay: Assay | None = None
    """The assay that the format itself implies."""
    real_levels: frozenset[str] = frozenset()
    """Words that mean a missing label elsewhere, but a class in this format."""
    omits_zeros: bool = False
    """Whether the format leaves out a numbered feature that is zero in every sample."""
    set_aside: list[str] = field(default_factory=list)
    """The fields that stood among the features, and might have been meant for some."""
    is_borrowed: bool = False
    """Whether `values` are the caller's own, and so must be copied before any change."""
    about_features: dict[str, list[str]] = field(default_factory=dict)
    """Each feature's symbol and marks, by column name."""

    headings: dict[str, str] = field(default_factory=dict)
    """Where the samples were columns, the heading of each id's."""
    unsettled: dict[str, InputError] = field(default_factory=dict)
    """The fields about which a sample's rows in the sheet disagree, each with its refusal."""
    event_values: list[str] = field(default_factory=list)
    """What meant an event in the file, where the column has been recoded."""
    pieces: Pieces | None = None
    """The values of single cells, if they are still in their file. `values` is then all zeros."""
    summing: Summing | None = None
    """Given once the rows are sums of single cells."""
    left_out: list[tuple[str, Exclusion]] = field(default_factory=list)
    """The samples that have gone, each with why."""
    wider_sheet: tuple[str, int] | None = None
    """As in `SampleTable`."""

    def numbers(self, name: str) -> list[str]:
        """A field, with a decimal point in each of its numbers."""
        return as_numbers(self.fields[name], self.notation_of(name))

    def notation_of(self, name: str) -> Notation | None:
        return self.sheet_notation if name in self.annotated else self.notation

    def cells(self, at: int) -> list[str]:
        """A feature's values as text."""
        return list(map(spelled, dense(self.values[:, [at]]).ravel().tolist()))

    def blank(self, codes: Sequence[str], among: Flags | bool = True) -> None:
        """Make missing the values that these codes spell, if dense only `among` some features."""
        numbers = [float(code) for code in as_numbers(codes) if is_number(code) or code == "-inf"]
        self.pieces = self.pieces and replace(self.pieces, missing=(*self.pieces.missing, *numbers))
        for number in numbers:
            if any((chunk == number).any() for chunk in self.stored()):
                if self.is_borrowed:
                    self.values, self.is_borrowed = self.values.copy(), False
                for chunk in self.stored():
                    chunk[(chunk == number) & among] = np.nan

    def keep_samples(self, wanted: Sequence[bool], why: Exclusion) -> list[str]:
        """Return the names of the others, and remember `why` they went."""
        self.samples, dropped = _parted(self.samples, wanted)
        self.left_out = self.left_out + [(sample, why) for sample in dropped]
        if dropped:
            self._take(np.flatnonzero(wanted), np.arange(len(self.features)))
            self.fields = {name: _parted(texts, wanted)[0] for name, texts in self.fields.items()}
        return dropped

    def keep_features(self, wanted: Sequence[bool]) -> list[str]:
        """Return the names of the others."""
        self.features, dropped = _parted(self.features, wanted)
        if dropped:
            self._take(np.arange(len(self.samples)), np.flatnonzero(wanted))
            about = self.about_features.items()
            self.about_features = {name: _parted(texts, wanted)[0] for name, texts in about}
        return dropped

    def feature_labels(self) -> list[str] | None:
        """What people call each feature, if a column says so; empty where that is its name."""
        for name in sorted(self.about_features, key=lambda name: not names.is_symbol(name)):
            texts = self.about_features[name]
            is_terse = names.may_be_symbol(name) and 2 * sum(" " in t for t in texts) < len(texts)
            if (names.is_symbol(name) or is_terse) and 10 * len(set(texts)) > len(texts):
                pairs = zip(without_absent(texts), self.features, strict=True)
                # A label of summed cells was cut before its type was put in front.
                longest = None if self.summing else LONGEST_LABEL
                labels = ["" if text == own else text[:longest] for text, own in pairs]
                if any(labels):
                    return labels
        return None

    def warn_of_marks(self, column: str, samples: list[str]) -> None:
        message = (
            f"These samples were left out, as {column!r} marks them as controls or failures: {{}}. "
            "Name that column in `ignore` to keep them."
        )
        self.warn("control_samples", samples, message)

    def warn(self, code: str, about: list[str], message: str) -> None:
        """If there are any names to be warned `about`, list them at the message's `{}`."""
        if about:
            self.note(code, message.replace("{}", listing(about, NAMES_IN_WARNING)), len(about))

    def note(self, code: str, message: str, count: int | None = None) -> None:
        self.warnings.append(Notice(code=code, message=message, count=count))

    def stored(self) -> list[Floats]:
        """The values, a piece at a time, without a sparse matrix's zeros."""
        values: Any = self.values
        if sparse.issparse(values):
            return [values.data]
        return [values[span] for span in spans(*values.shape)] if values.size else []

    def _take(self, rows: Ints, columns: Ints) -> None:
        self.values = take(self.values, rows, columns, in_place=not self.is_borrowed)
        self.pieces, self.is_borrowed = self.pieces and self.pieces.taken(rows, columns), False


def take(values: Any, rows: Ints, columns: Ints, in_place: bool = True) -> Matrix:
    """These rows and columns, each in rising order, as a row-major matrix."""
    if sparse.issparse(values):
        return values[rows][:, columns]
    shape = len(rows), len(columns)
    taken: Floats = np.empty(shape)
    if values.flags.c_contiguous:
        if in_place:
            # Every cell moves towards the start, so the matrix can shrink where it is.
            taken = values.reshape(-1)[: math.prod(shape)].reshape(shape)
        for span in spans(len(rows), values.shape[1]):
            np.take(values[rows[span]], columns, axis=1, out=taken[span], mode="clip")
    else:
        for span in spans(len(columns), len(values)):
            taken[:, span] = values.T[columns[span]].T[rows]
    return taken


def tells_of_features(name: str) -> bool:
    """Whether a column of this name belongs in `RawTable.about_features`."""
    tests = names.is_symbol, names.may_be_symbol, is_marking, groups_features
    return any(test(name) for test in tests)


def numbered(count: int, start: int = 1) -> list[str]:
    return [str(number) for number in range(start, start + count)]


def _parted(items: list[str], wanted: Sequence[bool]) -> tuple[list[str], list[str]]:
    if all(wanted):
        return items, []
    pairs = list(zip(items, wanted, strict=True))
    return [item for item, keep in pairs if keep], [item for item, keep in pairs if not keep]
