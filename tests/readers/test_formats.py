import gzip
import io
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse

from stabcore.intake import read_table
from stabcore.intake.codes import CODES
from stabcore.kernels.arrays import dense

from .writers import (
    EXAMPLE,
    WRITERS,
    Data,
    delimited,
    gct,
    geo,
    read,
    refusal,
    warned,
    written,
    xlsx,
)

AWKWARD = ["007", "1E5", "NAN", "NA", "1.10", "a,b", "x;y", "two words", "µ-é", "TRUE"]
NAMES = st.sampled_from(AWKWARD) | st.from_regex(r"[A-Z]{2}[0-9][-_.a-z0-9]{0,4}", fullmatch=True)
# openpyxl writes 16 digits. A code such as -999 is read as missing, which has tests of its own.
NUMBERS = (
    st.floats(-1e30, 1e30)
    .map(lambda value: float(f"{value:.15g}") + 0.0)
    .filter(lambda value: value not in CODES)
)


@st.composite
def data_sets(draw):
    n_samples, n_features = draw(st.integers(4, 8)), draw(st.integers(1, 5))
    size = n_samples + n_features
    names = draw(st.lists(NAMES, min_size=size, max_size=size, unique=True))
    labels = draw(st.permutations((["case", "ctrl"] * 4)[:n_samples]))
    row = st.lists(
        NUMBERS | st.sampled_from([0.0, np.nan]), min_size=n_features, max_size=n_features
    )
    values = np.array(draw(st.lists(row, min_size=n_samples, max_size=n_samples)))
    # One fraction a feature, so that none can be taken for a coded label, and the mark shows.
    values[0] = np.arange(n_features) + 0.25
    values[labels.index(labels[0], 1)] = np.arange(n_features) + 0.5
    # A sample with no value at all is left out.
    values[np.isnan(values).all(axis=1), 0] = 7.5
    return Data(names[n_samples:], names[:n_samples], labels, values)


def check(name, data):
    width = {"n_features": len(data.features)} if name == "svmlight" else {}
    dataset = read(*written(name, data), **width).dataset
    outline = dataset.outline
    np.testing.assert_array_equal(dense(dataset.values), data.values, err_msg=name)
    assert sparse.issparse(dataset.values) == (name == "svmlight" or "sparse" in name), name
    if name == "svmlight":
        assert [
            sorted(set(data.labels))[int(code)] for code in outline.table.get("label")
        ] == data.labels
        return
    samples = [f"aligned/{s}.bam" if name == "featureCounts" else s for s in data.samples]
    expected = data.features, samples, data.labels
    assert (outline.features, outline.samples, outline.table.get("label")) == expected, name


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_reads_back(name):
    check(name, EXAMPLE)


# Shrinking an example through every format takes minutes.
@settings(max_examples=15, phases=[Phase.generate])
@given(data_sets())
def test_any_data_set_reads_back_from_every_format_and_orientation(data):
    for name in WRITERS:
        check(name, data)


def test_sample_ids_that_spell_a_missing_value_are_not_taken_for_classes():
    data = Data(list("ABCD"), ["NA", "NAN", "S3", "S4"], EXAMPLE.labels[:4], EXAMPLE.values[:4])
    for name in WRITERS:
        check(name, data)


@pytest.mark.parametrize(
    ("samples", "remarks"),
    [("aabbcc", [""] * 6), ("abcdef", ["haemolysed", "", "", "rerun", "", ""])],
    ids=["repeated ids", "two remarks"],
)
def test_a_sheets_ids_and_remarks_do_not_compete_with_its_classes(samples, remarks):
    data = Data(EXAMPLE.features, list(samples), list("xxyyxx"), EXAMPLE.values)
    rows = [["library", "site", "remark"], *zip(samples, data.labels, remarks, strict=True)]
    reading = read(delimited(data.by_sample(label=False)), delimited(rows))
    assert (reading.dataset.outline.table.get("label"), reading.layout.label_candidates) == (
        data.labels,
        [],
    )


@pytest.mark.parametrize("spelling", [str, Path])
def test_a_table_and_its_sheet_may_be_given_as_paths(tmp_path, spelling):
    table, sheet = tmp_path / "x.csv", tmp_path / "samples.csv"
    table.write_bytes(delimited(EXAMPLE.by_sample(label=False)).encode())
    sheet.write_bytes(EXAMPLE.sheet().encode())
    dataset = read_table(spelling(table), spelling(sheet)).dataset
    np.testing.assert_array_equal(dataset.values, EXAMPLE.values)
    assert dataset.outline.table.get("label") == EXAMPLE.labels
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        read_table(spelling(table), spelling(tmp_path / "absent.csv"))
    with table.open() as text, pytest.raises(TypeError, match="open as text"):
        read_table(text)


@pytest.mark.parametrize(
    ("name", "fields", "shape", "classes"),
    [
        ("GSE285754_series_matrix.txt", {"label": "ev treatment"}, (18, 757), {"Yes": 10, "No": 8}),
        (
            "GSE285754_series_matrix.txt",
            {"label": "Strain"},
            (18, 757),
            {"5xFAD": 14, "C57BL/6J": 4},
        ),
        (
            "GSE285754_series_matrix.txt",
            {"label": "ev cell line:"},
            (18, 757),
            {"n/a": 8, "EnStem-A": 5, "iMGL": 5},
        ),
        (
            "SRP029880.raw_counts.tsv",
            {"annotations": "SRP029880.colData.tsv"},
            (10, 19719),
            {"CASE": 5, "CTRL": 5},
        ),
        (
            "metaboanalyst_adenocarcinoma_data1.csv",
            {},
            (86, 152),
            {"Adenocarcinoma": 43, "Control": 43},
        ),
        ("heart_scale", {}, (270, 13), {"+1": 120, "-1": 150}),
    ],
)
def test_published_files(reference_dir, name, fields, shape, classes):
    folder = reference_dir / "files"
    if "annotations" in fields:
        fields = {"annotations": (folder / fields["annotations"]).read_bytes()}
    dataset = read((folder / name).read_bytes(), **fields).dataset
    assert (dataset.values.shape, dataset.outline.classes) == (shape, classes)


def test_a_real_microarray_equals_numpys_reading(reference_dir):
    path = reference_dir / "data" / "colon.csv.gz"
    with path.open("rb") as file:
        dataset = read_table(file).dataset
        assert not file.closed
    assert dataset.outline.classes == {"normal": 22, "tumor": 40}
    expected = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(2, 2002))
    np.testing.assert_array_equal(dataset.values, expected)


def test_svmlight_names_features_by_index_and_takes_a_width():
    text = "+1 1:2 3:4 # a comment\n-1\n1 2:5\n"
    dataset = read(gzip.compress(text.encode()), n_features=4).dataset
    assert dataset.values.toarray().tolist() == [[2, 0, 4, 0], [0, 0, 0, 0], [0, 5, 0, 0]]
    assert dataset.outline.features == ["1", "2", "3", "4"]
    assert dataset.outline.table.get("label") == ["+1", "-1", "+1"]
    assert read("0 0:2\n1 1:3\n").dataset.outline.features == ["0", "1"]
    assert refusal(text, n_features=2).pointer == "/n_features"
    assert refusal(text + "1 2:high\n").row == 4


@pytest.mark.parametrize("rows", ["1.5,5,b\n2,1,a\n", "{0 1.5, 2 b}\n{0 2, 1 1}\n"])
def test_arff_levels_that_are_numbers_are_values(rows):
    header = "@relation r\n@attribute n integer\n@attribute dose {5,1}\n@attribute c {a,b}\n@data\n"
    dataset = read(header + rows).dataset
    assert dense(dataset.values).tolist() == [[1.5, 5], [2, 1]]
    assert dataset.outline.table.get("label") == ["b", "a"]
    assert refusal(header + rows + "100%,x\n").row == 8


def test_geo_characteristics_may_be_in_another_line_for_each_sample():
    text = geo(EXAMPLE).replace("tissue: liver", "disease state: tumour", 1)
    text = text.replace("ch1\tdisease state: tumour\tdisease", "ch1\ttissue: liver\tdisease")
    assert read(text).dataset.outline.table.get("label") == EXAMPLE.labels


def test_a_series_matrix_that_is_cut_short_or_empty_says_so():
    text = geo(EXAMPLE)
    assert "cut short" in str(refusal(text[: text.index("NAN")]))
    assert "supplementary" in str(refusal(text[: text.index("TP53")] + "!series_matrix_table_end"))


def test_gct_and_cls_must_have_the_sizes_they_announce():
    table, cls = gct(EXAMPLE)
    assert refusal(table.replace("4\t6", "5\t6", 1), cls).kind == "shape-mismatch"
    assert refusal(table, "4 2 1\n# a b\n0 0 1 1\n").pointer == "/annotations"


@pytest.mark.parametrize(
    ("labels", "first", "is_doubtful"),
    [("b b b a a a", "b", False), ("x x x y y y", "a", False), ("1 1 1 0 0 0", "b", True)],
)
def test_cls_labels_are_names_numbers_or_in_order_of_appearance(labels, first, is_doubtful):
    reading = read(gct(EXAMPLE)[0], f"6 2 1\n# a b\n{labels}\n")
    assert reading.dataset.outline.table.get("label")[0] == first
    assert ("class_order" in warned(reading)) == is_doubtful


def test_a_workbook_with_several_worksheets_asks_which():
    labels = [["sample", "class"], *zip(EXAMPLE.samples, EXAMPLE.labels, strict=True)]
    workbook = xlsx(Counts=EXAMPLE.by_feature(label=False), Samples=labels)
    error = refusal(workbook)
    assert (error.pointer, error.candidates) == ("/sheet", ["Counts", "Samples"])
    reading = read(workbook, workbook, sheet="counts")
    assert (reading.layout.sheet, reading.dataset.outline.table.get("label")) == (
        "Counts",
        EXAMPLE.labels,
    )


def test_an_error_in_a_worksheet_has_the_row_that_excel_shows():
    rows = [[], ["", "Title"], [], *(["", *row] for row in EXAMPLE.by_sample())]
    rows[5][3] = "high"
    error = refusal(xlsx(Data=rows))
    assert (error.row, error.column) == (6, "TP53")


def test_h5ad_may_not_point_to_other_files(tmp_path):
    outside = tmp_path / "values.bin"
    outside.write_bytes(EXAMPLE.values.tobytes())
    file = io.BytesIO(written("h5ad", EXAMPLE)[0])
    with h5py.File(file, "r+") as store:
        del store["X"]
        store.create_dataset("X", (6, 4), "f8", external=[(str(outside), 0, 192)])
    assert "stored elsewhere" in str(refusal(file.getvalue()))
