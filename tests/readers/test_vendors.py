"""Exports that instruments and pipelines wrote."""

import io

import numpy as np
import pandas as pd
import pytest

from stabcore.base.errors import InputError
from stabcore.base.signature import Inputs
from stabcore.intake import read_samples, read_table
from stabcore.kernels.arrays import dense
from stabcore.readers import vendors
from tests.report.test_manual import ROOT, blocks

from .writers import read

SHEET = "sample,group\nA,x\nB,y\n"
# Each holds 100 and 200 for the feature f in the samples A and B, and 300 and 400 for g.
EXPORTS = [
    (
        "MaxQuant",
        "intensities",
        "REVERSE , LFQ INTENSITY A , LFQ INTENSITY B , PROTEIN IDS\n"
        ",100,200,f\n+,5,6,REV__h\n,300,400,g\n",
    ),
    (
        "DIA-NN",
        "intensities",
        "Protein.Group,Protein.Names,Genes,N.Sequences,D:\\raw\\A.raw,D:\\raw\\B.raw\n"
        "f,F,,3,100,200\ng,G,,9,300,400\n",
    ),
    (
        "DIA-NN",
        "intensities",
        "Run,Protein.Group,PG.MaxLFQ,Precursor.Id\n"
        "A,f,100,p\nA,f,100,q\nB,f,200,p\nA,g,300,r\nB,g,400,r\n",
    ),
    (
        "Spectronaut",
        "intensities",
        "R.FileName,PG.ProteinGroups,PG.Quantity\nA,f,100\nB,f,200\nA,g,300\nB,g,400\n",
    ),
    (
        "FragPipe",
        "intensities",
        "Protein,Protein ID,A Unique Intensity,B Unique Intensity,A Intensity,B Intensity\n"
        "sp|f,f,1,2,100,200\nsp|g,g,3,4,300,400\n",
    ),
    (
        "MZmine",
        "intensities",
        "id,mz,datafile:A.mzML:area,datafile:A.mzML:rt,datafile:B.mzML:area\n"
        "f,70.1,100,1.5,200\ng,80.2,300,2.5,400\n",
    ),
    ("RSEM", "counts", "gene_id,transcript_id(s),A,B\nf,t1,100,200\ng,t2,300,400\n"),
]


@pytest.mark.parametrize(("vendor", "assay", "text"), EXPORTS)
def test_a_vendors_layout_is_recognised(vendor, assay, text):
    reading = read(text, SHEET)
    outline = reading.dataset.outline
    assert (reading.layout.vendor, outline.assay, outline.features) == (vendor, assay, ["f", "g"])
    assert reading.dataset.values.tolist() == [[100, 300], [200, 400]]


def test_a_vendors_assay_yields_to_values_that_were_logged_since():
    text = "gene_id,gene_name,A,B\nf,F,-1.5,2\ng,G,3,4\n"
    assert read(text, SHEET).dataset.outline.assay == "other"


def test_olinks_parquet_keeps_two_assays_of_one_name_apart():
    columns = {"SampleID": [*"AABB"], "OlinkID": [*"pqpq"], "Assay": "IL6", "NPX": [1.5, 2, 3, 4]}
    data = read(pd.DataFrame(columns).to_parquet(), SHEET).dataset
    assert (data.outline.features, data.values.tolist()) == (["IL6", "IL6__2"], [[1.5, 2], [3, 4]])


@pytest.fixture
def instruments(reference_dir):
    return reference_dir / "files" / "instruments"


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("spectronaut_pivot.csv", (12, 3297)),
        ("perseus_matrix.txt", (14, 11)),
        ("somascan_example10.adat", (10, 4979)),
        ("msdial_lcms.txt", (5, 230)),
        ("notame_RP_pos.xlsx", (221, 21)),
        ("xcms_peaklist.txt", (22, 76)),
        ("metaphlan_merged.txt", (6, 16)),
        ("humann.tsv", (3, 12)),
        ("tenx_v3.h5", (1107, 507)),
        ("omiclearn_Alzheimer.xlsx", (210, 1542)),
        ("calamine_temperature-in-middle.xlsx", (2, 1)),
        *((f"any_sheets.{kind}", (2, 2)) for kind in ("xls", "xlsb", "ods")),
    ],
)
def test_an_export_has_its_true_shape(instruments, name, shape):
    assert read_samples(instruments / name, inputs=Inputs([])).dataset.values.shape == shape


@pytest.mark.parametrize(
    ("name", "fields", "shape", "sizes", "first"),
    [
        ("metidq", {"label": "Tissue"}, (72, 862), [18] * 4, [203, 29.5]),
        ("webidq", {}, (18, 1019), [9, 9], [88.56, 20.83]),
    ],
)
def test_biocrates_is_read_past_its_legend(instruments, name, fields, shape, sizes, first):
    reading = read_table(instruments / f"biocrates_{name}.xlsx", **fields)
    data = reading.dataset
    assert (data.values.shape, list(data.outline.classes.values())) == (shape, sizes)
    assert data.values[0, :2].tolist() == first
    assert "tally" not in {notice.code for notice in reading.warnings}


@pytest.mark.parametrize(
    ("name", "sheet", "label", "shape", "assay"),
    [
        ("maxquant_proteinGroups.txt", "maxquant_design.txt", None, (12, 1315), "intensities"),
        ("diann_small.pg_matrix.tsv", "diann_small_metadata.xlsx", None, (20, 10), "intensities"),
        ("fragpipe_combined_proteins.tsv", "fragpipe_metadata.xlsx", None, (20, 10), "intensities"),
        ("olink_wide.xlsx", "olink_meta.csv", "Treatment", (156, 184), "log_intensities"),
        ("mzmine_quant.csv", "mzmine_metadata.txt", "Sample", (13, 3726), "intensities"),
        ("mothur.shared", "mothur.design", None, (100, 100), "sparse_counts"),
        ("hmp2_taxonomy.tsv", "hmp2_metadata.tsv", "diagnosis", (1595, 87), "proportions"),
        ("nfcore_salmon_counts.tsv", "nfcore_samplesheet.csv", "treatment", (6, 1000), "counts"),
    ],
)
def test_an_export_joins_its_sample_sheet(instruments, name, sheet, label, shape, assay):
    reading = read_table(instruments / name, instruments / sheet, label=label)
    assert (reading.dataset.values.shape, reading.dataset.outline.assay) == (shape, assay)
    assert bool(reading.layout.subject) == name.startswith(("olink", "hmp2"))


def test_maxquants_values_equal_those_that_pandas_reads(instruments):
    path = instruments / "maxquant_proteinGroups.txt"
    frame = pd.read_csv(path, sep="\t", low_memory=False)
    flags = frame[["Reverse", "Potential contaminant", "Only identified by site"]]
    expected = frame[flags.isna().all(axis=1)].filter(like="LFQ intensity").replace(0, np.nan)
    np.testing.assert_array_equal(read_samples(path, inputs=Inputs([])).dataset.values, expected.T)


def test_metaphlans_samples_sum_to_a_whole(instruments):
    values = read_samples(instruments / "metaphlan_merged.txt", inputs=Inputs([])).dataset.values
    np.testing.assert_allclose(values.sum(axis=1), 100, atol=1e-3)


def test_both_versions_of_biom_give_one_data_set(instruments):
    old, new = (read_table(instruments / f"biom_{kind}.biom").dataset for kind in ("json", "hdf5"))
    assert old.outline.sha256 == new.outline.sha256
    assert dense(new.values)[:, 1].tolist() == [5, 1, 0, 2, 3, 1]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("workbench_ST000002.mwtab.txt", "mwTab"),
        ("qiime2_table.qza", "qiime tools export"),
        ("tenx_matrix.mtx.gz", "mtx"),
        ("anndata_v0.11.4.h5ad", "no X, layer or raw"),
    ],
)
def test_a_format_that_is_not_read_is_named(instruments, name, words):
    with pytest.raises(InputError, match=words):
        read_table(instruments / name)


def test_mztab_is_named():
    with pytest.raises(InputError, match="mzTab"):
        read_table(io.BytesIO(b"COM\tby hand\nMTD\tmzTab-version\t1.0.0\n"))


def test_the_manuals_vendor_passes_the_manuals_test(monkeypatch):
    vendor, export = (eval(code, vars(vendors)) for code in blocks(ROOT / "docs/data.md", "python"))
    monkeypatch.setattr(vendors, "VENDORS", [*vendors.VENDORS, vendor])
    test_a_vendors_layout_is_recognised(*export)
