"""What instruments and pipelines write, each as the fields that a caller would otherwise give."""

import itertools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from stabcore.base.layout import Orientation
from stabcore.base.vocabulary import Assay
from stabcore.readers.marks import OLINK_CONTROLS

if TYPE_CHECKING:
    from stabcore.readers.grid import Grid

MOST_LINES_TRIED = 40
# These two turn up in sample sheets too, which have no vendor.
# Perseus starts a row about the columns with its name: `#!{C:Group}`.
ROW_ABOUT_COLUMNS = re.compile(r"#!\{(?:\w:)?([^}]*)\}(.*)")
# QIIME 2 gives the columns' types in a row under the header.
DIRECTIVE = "#q2:"


@dataclass(frozen=True)
class Vendor:
    """Names of columns and patterns are tried in order. A caller's own fields come first."""

    name: str | None
    signature: str
    """A pattern for the header from its start, in any letter case, with tabs between cells."""
    assay: Assay | None = None
    orientation: Orientation | None = "features_in_rows"
    sample_ids: tuple[str, ...] = ()
    feature_names: tuple[str, ...] = ()
    long_values: tuple[str, ...] = ()
    sample_columns: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    features: tuple[str, ...] = ()
    """Patterns for the columns that are features, where a row is a sample."""
    feature_ids: tuple[str, ...] = ()
    """In a long table, the column that tells apart two features of one name."""
    metadata: str | None = None
    """The columns that hold neither values nor anything about the samples."""
    name_parts: tuple[str, ...] = ()
    """Columns that are added to a feature's name, such as a site's position."""
    repeats_rows: bool = False
    """Whether a feature's values stand again in a row for each of its parts."""
    skipped_rows: str | None = None
    """The start of rows that are no samples, with tabs between cells."""
    last_about_samples: tuple[str, ...] = ()
    """The column after which the features start."""
    zero_is_unknown: tuple[str, ...] = ()
    """Columns about the samples that hold 1 or 2, and else a code for not known."""
    control_ids: str | None = None
    """The ids of control samples, for a table that has no column of sample types."""
    signature_is_header: bool = True
    has_short_rows: bool = False
    """Whether a row may stop before its last, empty cells."""
    is_sample: Callable[["Grid"], list[bool]] | None = None
    """For a format whose headings do not show which columns are samples."""


def fits(pattern: str | None, text: str) -> bool:
    return bool(pattern and re.fullmatch(pattern, text, re.IGNORECASE))


def recognise(lines: Iterable[str]) -> tuple[Vendor, int | None]:
    """The vendor whose signature one of these lines has, and the header if that is the line."""
    for at, line in enumerate(itertools.islice(lines, MOST_LINES_TRIED)):
        cells = "\t".join(map(str.strip, line.split("\t"))) if " " in line else line
        for vendor in VENDORS:
            if re.match(vendor.signature, cells, re.IGNORECASE):
                return vendor, at if vendor.signature_is_header else None
    return PLAIN, None


def _has(*columns: str) -> str:
    """A signature for columns that come in any order."""
    return "".join(rf"(?=(.{{0,3000}}\t)?({column})(\t|$))" for column in columns)


def _perseus_samples(grid: "Grid") -> list[bool]:
    return [kind == "E" for kind in grid.about.get("Type", [""] * len(grid.header))]


def _msdial_samples(grid: "Grid") -> list[bool]:
    """They have a class above them, as do the classes' means and spreads at the end."""
    columns = zip(grid.header, *grid.about.values(), strict=True)
    return [any(cells) and not {"Average", "Stdev"} & set(cells) for _, *cells in columns]


def _xcms_samples(grid: "Grid") -> list[bool]:
    """After `npeaks` comes a count of peaks for each group of samples, under the group's name."""
    first = [name.casefold() for name in grid.header].index("npeaks") + 1
    counts = np.isin(grid.values[:, first:], range(len(grid.header))).all(axis=0)
    return [at >= first + int(counts.argmin()) for at in range(len(grid.header))]


PLAIN = Vendor(None, "", orientation=None)
_LONG = Vendor(None, "", "intensities", "samples_in_rows", missing=("0",))
_SPECTRONAUT = Vendor(
    "Spectronaut",
    _has(r"PG\.(ProteinGroups|ProteinAccessions|Genes)"),
    "intensities",
    feature_names=("EG.PrecursorId", "PG.ProteinGroups", "PG.ProteinAccessions"),
    sample_columns=(r"^(?:\[\d+\] )?(.+)\.\w+\.\w*Quantity",),
    metadata=r"(PG|PEP|EG|FG)\.[a-z]\w*( .*)?",
)

VENDORS = (
    Vendor(
        "Perseus",
        r"#!\{Type\}",
        feature_names=("Gene names", "Gene.names", "Genes", "Protein IDs", "Protein.IDs", "Name"),
        signature_is_header=False,
        is_sample=_perseus_samples,
    ),
    Vendor(
        "MaxQuant",
        _has("(Majority.)?protein.IDs|Leading.razor.protein|Leading.proteins")
        + r"(.*\t)?(LFQ.|Reporter.)?intensity[ .]",
        "intensities",
        feature_names=("Sequence", "Protein IDs", "Protein.IDs", "Protein"),
        sample_columns=(
            "^LFQ.intensity.(.+)",
            "^Reporter.intensity.corrected.(.+)",
            "^Intensity[ .](.+)",
        ),
        missing=("0",),
        metadata=r".*___\d",
        name_parts=("Amino acid", "Position"),
    ),
    replace(
        _LONG,
        name="DIA-NN",
        signature=_has(r"Run|File\.Name", r"Protein\.Group", r"PG\.(MaxLFQ|Normalised)"),
        sample_ids=("Run", "File.Name"),
        feature_names=("Protein.Group",),
        long_values=("PG.MaxLFQ", "PG.Normalised"),
    ),
    Vendor(
        "DIA-NN",
        _has(r"Protein\.Group", r"Protein\.(Ids|Names)"),
        "intensities",
        feature_names=("Precursor.Id", "Protein.Group"),
        missing=("0",),
        metadata=r"(Protein|First\.Protein|Precursor|N)\.[a-z.]+|Genes|Proteotypic|\w+\.Sequence",
        has_short_rows=True,
    ),
    Vendor(
        "FragPipe",
        _has("Protein", r"Protein ID|Entry Name|Protein Group") + r".* Intensity(\t|$)",
        "intensities",
        feature_names=("Peptide Sequence", "Protein ID", "Protein"),
        sample_columns=("(.+) MaxLFQ Intensity$", "(.+) Razor Intensity$", "(.+) Intensity$"),
        missing=("0",),
        metadata=".* (Unique|Total) Intensity",
    ),
    replace(
        _LONG,
        name="Spectronaut",
        signature=_has(r"R\.FileName", r"PG\.ProteinGroups", r"PG\.Quantity"),
        sample_ids=("R.FileName",),
        feature_names=("PG.ProteinGroups",),
        long_values=("PG.Quantity",),
    ),
    replace(
        _SPECTRONAUT,
        signature=_SPECTRONAUT.signature + r".*\.PG\.Quantity(\t|$)",
        feature_names=("PG.ProteinGroups", "PG.ProteinAccessions", "PG.Genes"),
        sample_columns=(r"^(?:\[\d+\] )?(.+)\.PG\.Quantity",),
        repeats_rows=True,
    ),
    _SPECTRONAUT,
    Vendor(
        "Olink",
        _has("SampleID", "OlinkID", "Assay", "NPX"),
        "log_intensities",
        "samples_in_rows",
        sample_ids=("SampleID",),
        feature_names=("Assay",),
        long_values=("NPX",),
        feature_ids=("OlinkID",),
        metadata="Index|Panel.*|QC.Warning|SampleQC|Normalization|WellID",
        control_ids=OLINK_CONTROLS,
    ),
    Vendor(
        "Olink",
        r"Assay\t.*\t(Plate ID|QC Warning)",
        "log_intensities",
        "samples_in_rows",
        sample_ids=("Assay",),
        missing=("No Data",),
        metadata="QC .*|(Inc|Det|Ext|Amp) Ctrl.*",
        skipped_rows=r"(Uniprot ID|OlinkID|(Max |Plate )?LOD|Missing Data freq.|Normalization)\t",
    ),
    Vendor(
        "SomaScan",
        _has("PlateId", "SampleId", r"seq\.\d+\.\d+"),
        "intensities",
        "samples_in_rows",
        sample_ids=("SampleId",),
        features=(r"^seq\..+",),
        metadata="SlideId|Subarray|ScannerID|PlatePosition|.*NormScale.*|ANML.*",
    ),
    Vendor(
        "MZmine",
        _has("row ID", "row m/z") + r"|id\t.*\tdatafile:",
        "intensities",
        feature_names=("row ID", "id"),
        sample_columns=("(.+) Peak area$", "(.+) Peak height$", "^datafile:(.+):area$"),
        missing=("0",),
    ),
    Vendor("MS-DIAL", r"Alignment ID\tAverage R", "intensities", is_sample=_msdial_samples),
    Vendor(
        "XCMS",
        _has("mzmin", "rtmax", "npeaks"),
        "intensities",
        metadata="isotopes|adduct|pcgroup|ms_level|peakidx",
        is_sample=_xcms_samples,
    ),
    Vendor(
        "MetaPhlAn",
        r"k__[a-z]+\t",
        "proportions",
        sample_columns=("(.+)_profile$",),
        metadata="NCBI_tax_id|clade_taxid",
        signature_is_header=False,
    ),
    Vendor(
        "mothur",
        r"label\tGroup\tnum(Otus|ASVs)\t",
        "sparse_counts",
        "samples_in_rows",
        sample_ids=("Group",),
        metadata="label|num(Otus|ASVs)",
    ),
    Vendor(
        "PLINK",
        r"#?FID\tIID\t",
        orientation="samples_in_rows",
        sample_ids=("IID",),
        metadata="FID|SID|PAT|MAT",
        zero_is_unknown=("SEX", "PHENOTYPE"),
    ),
    Vendor(
        "Biocrates",
        r"Plate Bar Code\tSample Bar Code\t" + _has("Measurement Time"),
        "intensities",
        "samples_in_rows",
        sample_ids=("Sample Bar Code",),
        # The legend and the rows of limits have no bar code.
        skipped_rows=r"[^\t]*\t\t",
        last_about_samples=("Measurement Time",),
    ),
    Vendor("salmon", r"(gene_id\tgene_name|tx\tgene_id)\t", "counts"),
    Vendor("salmon", r"Name\tLength\tEffectiveLength\t", "counts", sample_columns=("NumReads",)),
    Vendor("RSEM", r"\w+_id\t\w+_id[(.]s[).]\t", "counts", sample_columns=("expected_count",)),
)
