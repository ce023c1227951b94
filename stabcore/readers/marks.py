"""How tables mark what is no part of the study: decoys, controls and failures.

A mark holds in any table that has its column, whichever program wrote or rewrote it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stabcore.kernels.arrays import Flags
from stabcore.readers.cells import Notation


@dataclass(frozen=True)
class Mark:
    column: str
    """A pattern for the column's name, in any letter case."""
    cell: str | float
    """A pattern for the marked cells, or the highest number that is not marked."""
    vendor: str | None = None
    """Set where the column means something else in other tables."""

    def among(self, texts: set[str]) -> set[str]:
        if isinstance(self.cell, str):
            return set(filter(re.compile(self.cell, re.IGNORECASE).fullmatch, texts))
        return {text for text in texts if Notation().number(text.replace(",", ".")) > self.cell}


# The column under which the features' own names are tried.
NAME = "its name"
_RANK = r"(tax(onomy|on)?.?)?(rank|lvl)(.type)?"
FEATURES = (
    Mark(r"reverse|(\w+\.)?(is.?)?decoy|(potential.|is.?)?contaminant", r"\+|true|1"),
    Mark("only.identified.by.site", r"\+"),
    Mark(f"{NAME}|protein", r"(?-i:(REV|CON)__|contam_|rev_(sp|tr)\||Cont_[A-Z]\d|cRAP-).*"),
    Mark(NAME, r"(?-i:ERCC[-.]\d{5}|(POS_[A-F]|NEG_[A-H])(\(.*\))?)"),
    Mark(NAME, "(incubation|amplification|extension|detection) control.*"),
    Mark("code.?class|class.?name", "positive|negative|spike.?in|ligation|binding|purification"),
    Mark("assay.?type", r"\w+_ctrl"),
    Mark("type", "(?!protein$).+", "SomaScan"),
    Mark("organism", "(?!human$).+", "SomaScan"),
    Mark("feature_types?", "multiplexing capture|negative control .*|.* codeword"),
    Mark("feature_types?", "(antibody|antigen|crispr guide) capture|custom|peaks"),
    # Each read counts once at every rank. Genera stay where there are no species.
    Mark(_RANK, r"[urdkpcof]\d*|[gs]\d+|domain|(super)?kingdom|phylum|class|order|family"),
    Mark(_RANK, "g|genus"),
)
OLINK_CONTROLS = r"((?-i:CONTROL.SAMPLE)|NEG(ATIVE)?.(CTRL|CONTROL)|PLATE.CONTROL|IPC\b).*"
SAMPLES = (
    Mark(
        "(sample|file).?type",
        r"(pooled.)?qc\b.*|blank|buffer|calibrator|zero.sample|standard.(l|level.)?\d+"
        "|(plate|sample)_control|(?-i:NEGATIVE_CONTROL)",
    ),
    Mark("sample.?type", "control", "Olink"),
    # A wide export has its ids under `Assay`.
    Mark("assay", OLINK_CONTROLS, "Olink"),
    Mark("sample.?qc|qc.warning", "fail(ed)?"),
    Mark("RowCheck", "flag", "SomaScan"),
)
# The limits that DIA-NN's and Spectronaut's manuals advise for a table of proteins.
VALUES = (
    Mark(r"(lib\.|global\.)?q\.value|(lib|global)\.pg\.q\.value|pg\.qvalue", 0.01),
    Mark(r"pg\.q\.value", 0.05),
)
is_marking = re.compile(
    "|".join(mark.column for mark in (*FEATURES, *SAMPLES, *VALUES)), re.IGNORECASE
).fullmatch


def marked(
    marks: Sequence[Mark], columns: Mapping[str, Sequence[str]], vendor: str | None
) -> Iterator[tuple[str, Flags]]:
    """Each column that marks something, and what. A mark on all that is left is void."""
    is_left: Flags | None = None
    for mark in (mark for mark in marks if mark.vendor in (None, vendor)):
        for name, texts in columns.items():
            if re.fullmatch(mark.column, name, re.IGNORECASE):
                is_left = np.ones(len(texts), bool) if is_left is None else is_left
                if found := mark.among(set(texts)):
                    is_marked = is_left & np.array([text in found for text in texts])
                    if is_marked.any() and (is_left & ~is_marked).any():
                        is_left &= ~is_marked
                        yield name, is_marked
