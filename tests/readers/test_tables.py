"""Delimited text: its variations, its layout, and the sample sheet."""

import gzip
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stabcore.readers import grid

from .writers import EXAMPLE, Data, delimited, read, refusal, warned

DATA = Data(["TP53", "NAN", "Größe µ", "a,b"], EXAMPLE.samples, EXAMPLE.labels, EXAMPLE.values)
TABLE = "id,class,a,b\ns1,x,1.5,2\ns2,y,3,4.5\ns3,x,7,6\ns4,y,5,9\n"
COUNTS = "gene,s1,s2,s3,s4\ng1,1,20,3,40\ng2,50,6,70,8\n"
SHEET = "sample,group\ns4,b\ns3,a\ns2,b\ns1,a\n"

VARIATIONS = {
    "decimal-commas": lambda rows: delimited(rows, ";", mark=","),
    "tabs-and-decimal-commas": lambda rows: delimited(rows, "\t", mark=","),
    "quoted-decimal-commas": lambda rows: delimited(rows, mark=","),
    "bars": lambda rows: delimited(rows, "|"),
    "bom": lambda rows: delimited(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: delimited(rows, "\t").encode("utf-16"),
    "utf-16-big-endian": lambda rows: f"\ufeff{delimited(rows)}".encode("utf-16-be"),
    "windows-1252": lambda rows: delimited(rows).encode("cp1252"),
    "gzipped-windows-1252": lambda rows: gzip.compress(delimited(rows).encode("cp1252")),
    "crlf": lambda rows: delimited(rows, lineterminator="\r\n"),
    "cr": lambda rows: delimited(rows, lineterminator="\r"),
    "all-quoted": lambda rows: delimited(rows, quoting=1),
    "excels-hint": lambda rows: "sep=;\n" + delimited(rows, ";"),
    "titles": lambda rows: "Study 5, liver\nExported,2024-01-01\n\n" + delimited(rows),
    "padded-title": lambda rows: delimited([["Study 5", *[""] * (len(rows[0]) - 1)], *rows]),
    "comments": lambda rows: '# by "a, b\n#v2\n' + delimited(rows) + "# end\n",
    "footnote": lambda rows: delimited(rows) + "\nSource: our lab\n",
    "empty-rows": lambda rows: delimited([[], rows[0], ["", ""], rows[1], [], *rows[2:], [" "]]),
    "empty-columns": lambda rows: delimited([["", row[0], "", *row[1:], "", ""] for row in rows]),
    "trailing-separators": lambda rows: delimited([rows[0], *([*row, ""] for row in rows[1:])]),
    "trailing-in-header": lambda rows: delimited([[*rows[0], ""], *rows[1:]]),
    "spaces": lambda rows: delimited(rows, ";").replace(";", " ; ").replace("\n", "\u00a0\n"),
    "header-case": lambda rows: delimited(rows).replace("class", "CLASS"),
    "thousands": lambda rows: delimited(rows, "\t").replace("1234.5", "1,234.5"),
    "thousands-points": lambda rows: delimited(rows, ";", mark=",").replace("-2000", "-2.000"),
    "decomposed-accents": lambda rows: unicodedata.normalize("NFD", delimited(rows)),
    "row-of-dashes": lambda rows: delimited([rows[0], ["", *"-" * len(rows[0][1:])], *rows[1:]]),
    "unicode-minus": lambda rows: delimited(rows).replace("-2000", "−2000"),
    **{
        f"missing-as-{text}": lambda rows, text=text: delimited(rows, missing=text)
        for text in ("", "NaN", "N/A", "#N/A", "null", "None", "?", "-", ".")
    },
}


@pytest.mark.parametrize("rows", [DATA.by_sample(), DATA.by_feature("")], ids=["across", "down"])
@pytest.mark.parametrize("variation", VARIATIONS)
def test_a_variation_gives_the_clean_files_data(rows, variation):
    dataset = read(VARIATIONS[variation](rows)).dataset
    outline = dataset.outline
    assert (outline.features, outline.samples) == (DATA.features, DATA.samples)
    assert outline.table.get("label") == DATA.labels
    np.testing.assert_array_equal(dataset.values, DATA.values)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_late_in_a_large_file(encoding):
    text = COUNTS + "".join(f"gene{at},1.5,2,3,{at}\n" for at in range(20_000)) + "é,1,2,3,5\n"
    assert read(text.encode(encoding), SHEET).dataset.outline.features[-1] == "é"


NUMERALS = st.from_regex(
    r"[-+]?([0-9]{1,20}(\.[0-9]{0,20})?|\.[0-9]{1,20})([eE][-+]?[0-7]?[0-9])?", fullmatch=True
)


@settings(max_examples=50)
@given(st.lists(NUMERALS, min_size=1, max_size=20))
def test_numbers_are_exactly_pythons(numerals):
    text = "gene,s1,s2\nclass,x,y\n" + "".join(
        f"g{n},{each},1\n" for n, each in enumerate(numerals)
    )
    assert read(text).dataset.values[0].tolist() == [float(each) for each in numerals]


def test_chunks_join_up(monkeypatch):
    monkeypatch.setattr(grid, "CHUNK_CELLS", 10)
    dataset = read(delimited(DATA.by_sample(), missing="null")).dataset
    assert dataset.outline.table.get("label") == DATA.labels
    np.testing.assert_array_equal(dataset.values, DATA.values)


@pytest.mark.parametrize(
    ("content", "kind", "row", "column"),
    [
        ("", "empty-dataset", None, None),
        ("id,class,a\n", "empty-dataset", None, None),
        ("id,class,a,\ns1,x,1,2\ns2,y,3,4\n", "empty-cell", None, None),
        (TABLE + "\ns5,x,1,2,3\n", "ragged-row", 7, None),
        (TABLE + "s5,x,1\n", "ragged-row", 6, None),
        *(
            (TABLE + f"s5,x,1,{word}\n", "not-a-number", 6, "b")
            for word in ("high", "inf", "1e999", "1_0", "1e", "1 2", "~0.1", '"1,5"')
        ),
        ("id,class,a,b\ns1,x,1,5%\ns2,y,3,7%\n", "not-a-number", 2, "b"),
        ("id;class;a;b\ns1;x;1.5;1 234,5\ns2;y;2.5;7,5\ns3;y;3.5;\n", "not-a-number", 2, "b"),
        ("id,class,a\ns1,x,>ULOQ\ns2,y,>ULOQ\ns3,y,2\n", "not-a-number", 2, "a"),
        ("a,class,b\n0.5,x,1\nhigh,y,2\n0.7,y,3\n", "not-a-number", 3, "a"),
        ("gene,s1,s2\nclass,x,y\ng1,1,2\ng2,3,high\ng3,5,6\n", "not-a-number", 4, "s2"),
        (TABLE + 's5,"x,1,2\n', "unreadable-file", 6, None),
        (gzip.compress(TABLE.encode())[:-9], "unreadable-file", None, None),
        (b"\x89PNG\r\n\x1a\n\0\0", "unreadable-file", None, None),
        (TABLE.partition("\n")[2] + "s5,x,1.25,0\n", "no-header", None, "x"),
    ],
)
def test_bad_input_names_its_place(content, kind, row, column):
    error = refusal(content)
    assert (error.kind, error.row, error.column) == (kind, row, column)


@pytest.mark.parametrize(
    ("separator", "text", "by_point", "by_comma"),
    [("\t", "1,234", 1234, 1.234), (";", "1.234", 1.234, 1234)],
)
def test_a_number_that_reads_both_ways_is_asked_about(separator, text, by_point, by_comma):
    table = delimited([["id", "class", "a"], ["s1", "x", text], ["s2", "y", "567"]], separator)
    error = refusal(table)
    assert (error.pointer, error.candidates, error.row) == ("/decimal", ["point", "comma"], 2)
    assert read(table, decimal="point").dataset.values[0, 0] == by_point
    assert read(table, decimal="comma").dataset.values[0, 0] == by_comma


def test_two_possible_labels_are_asked_about():
    table = "id,diet,arm,a\ns1,f,x,1.5\ns2,f,y,2\ns3,m,x,3\ns4,m,y,9\n"
    error = refusal(table)
    assert (error.kind, error.pointer) == ("ambiguous-label", "/label")
    assert error.candidates == ["diet", "arm"]
    layout = read(table, label="ARM").layout
    assert (layout.label.name, layout.label_candidates, layout.metadata) == (
        "arm",
        ["diet"],
        ["diet"],
    )
    assert read(table, ignore=["diet"]).layout.label.name == "arm"
    assert refusal(table, label="amr").candidates == ["diet", "arm"]


def test_a_label_written_as_numbers_is_not_passed_over_for_a_text_column():
    table = "id,sex,relapse,a\ns1,f,0,1.5\ns2,f,1.0,2\ns3,m,0,3\ns4,m,1,9\n"
    assert refusal(table).candidates == ["sex", "relapse"]
    outline = read(table, label="relapse").dataset.outline
    assert (outline.table.get("label"), outline.features) == (["0", "1", "0", "1"], ["a"])


def test_labels_both_across_and_down_are_asked_about():
    table = ",class,s1,s2,s3\nclass,,x,y,x\nPC1,PC,1,2,3\nPE1,PE,4,5,7\nPC2,PC,8,1,2\n"
    error = refusal(table)
    assert (error.kind, error.pointer) == ("ambiguous-orientation", "/orientation")
    assert error.candidates == ["samples_in_rows", "features_in_rows"]
    assert read(table, orientation="features_in_rows").dataset.outline.samples == ["s1", "s2", "s3"]


@pytest.mark.parametrize(("corner", "column"), [("Lipid", "class"), ("", "biotype")])
def test_kinds_of_features_are_not_taken_for_classes_of_samples(corner, column):
    table = f"{corner},{column},s1,s2\nf1,PC,1,20\nf2,PE,4,50\nf3,PC,8,10\nf4,PE,30,1\n"
    assert refusal(table).kind == "no-label-column"


@pytest.mark.parametrize(
    ("table", "samples", "features"),
    [
        ("class,a,b\nx,1,2\ny,3,4\n", ["1", "2"], ["a", "b"]),
        ("a,b,class\n0.5,1,x\n0.7,2,y\n", ["1", "2"], ["a", "b"]),
        ("Patient No,b,class\n17,1,x\n4,2,y\n", ["17", "4"], ["b"]),
        ("tube,b,class\n017,1,x\n004,2,y\n", ["017", "004"], ["b"]),
        (",sample,class,a\n0,s1,x,5\n1,s2,y,3\n", ["s1", "s2"], ["a"]),
        ("sample,Index,class,a\ns1,1,x,5\ns2,2,y,3\n", ["s1", "s2"], ["a"]),
        ("class,a,sample_id\nx,5,1E5\ny,3,1.10\n", ["1E5", "1.10"], ["a"]),
        (",gene,s1,s2\n1,class,x,y\n2,g1,5,3\n3,g2,1,4\n", ["s1", "s2"], ["g1", "g2"]),
    ],
)
def test_ids_are_told_from_features(table, samples, features):
    fields = {"orientation": "features_in_rows"} if "gene" in table else {}
    outline = read(table, **fields).dataset.outline
    assert (outline.samples, outline.features) == (samples, features)


def test_a_first_column_that_may_be_ids_is_pointed_out():
    assert "no_sample_ids" in warned(read("tube,b,class\n17,1,x\n4,2,y\n"))


def test_subjects_and_batches_keep_their_spelling_and_are_no_features():
    table = "id,class,who,plate,a\ns1,x,1.1,1,5\ns2,y,1.10,1,3\ns3,x,1.1,2,4\n"
    reading = read(table, subject="who", batch="plate")
    outline = reading.dataset.outline
    assert (outline.table.get("subject"), outline.table.get("batch")) == (
        ["1.1", "1.10", "1.1"],
        ["1", "1", "2"],
    )
    assert (outline.features, reading.layout.subject.name) == (["a"], "who")
    unasked = read(table, subject="who")
    assert unasked.dataset.outline.features == ["a"]
    assert "'plate'" in warned(unasked)["unused_design"].message
    assert refusal(table.replace("1.10", "NA"), subject="who").pointer == "/subject"


def test_ignore_and_classes_leave_things_out():
    reading = read(TABLE + "s5,z,1,high\n", ignore=["b"], classes=["x", "y"])
    assert reading.dataset.values.tolist() == [[1.5], [3], [7], [5]]
    assert reading.layout.ignored == ["b"]
    assert refusal(TABLE, ignore=["c"]).pointer == "/ignore"
    assert refusal(TABLE, classes=["x", "w"]).candidates == ["x", "y"]


def test_a_sample_sheet_is_joined_by_id_and_lists_the_strays():
    counts = "gene,s1,s2,s3,about,length\ng1,1,20,3,kinase,900\ng2,50,6,70,,800\n"
    reading = read(counts, SHEET)
    assert reading.dataset.values.tolist() == [[1, 50], [20, 6], [3, 70]]
    assert reading.dataset.outline.table.get("label") == ["a", "b", "a"]
    assert "'length'" in warned(reading)["not_in_annotations"].message
    assert "'s4'" in warned(reading)["not_in_file"].message
    assert (reading.layout.label.source, reading.layout.metadata) == ("annotations", ["about"])


@pytest.mark.parametrize(
    "sheet",
    [
        "group\ns4\tb\ns3\ta\ns2\tb\ns1\ta\n",
        "Our samples\n" + SHEET,
        "group;tube\nb;s4\na;s3\nb;s2\na;s1\n",
        '"","sample","group"\n"1","s4","b"\n"2","s3","a"\n"3","s2","b"\n"4","s1","a"\n',
        SHEET + "s1,a\n",
    ],
)
def test_sample_sheets_as_they_come(sheet):
    assert read(COUNTS, sheet).dataset.outline.table.get("label") == ["a", "b", "a", "b"]


@pytest.mark.parametrize(
    ("table", "sheet", "kind"),
    [
        (COUNTS, SHEET.replace("s", "t"), "no-shared-ids"),
        (COUNTS, SHEET + "s1,b\n", "repeated-name"),
        (COUNTS, SHEET + "s5,a,b\n", "ragged-row"),
        ("1 1:2\n-1 1:3\n", "id,group\n1,a\n2,b\n", "no-sample-ids"),
        (",a\n1,5\n2,7\n", ",sample,group\n1,s2,a\n2,s1,b\n", "no-shared-ids"),
    ],
)
def test_a_sample_sheet_that_does_not_fit_is_refused(table, sheet, kind):
    error = refusal(table, sheet)
    assert (error.kind, error.pointer) == (kind, "/annotations")


def test_the_preview_shows_the_data_as_stored():
    preview = read(delimited(DATA.by_feature())).layout.preview
    assert (preview.samples, preview.features) == (DATA.samples[:5], DATA.features)
    assert preview.values[1] == [2.25, None, 3, 1e-7]


def test_ids_match_in_another_case_only_where_nothing_else_could_be_meant():
    assert read(COUNTS.upper(), SHEET).dataset.outline.table.get("label") == ["a", "b", "a", "b"]
    assert read(COUNTS.replace("s4", "S1"), SHEET).dataset.outline.samples == ["s1", "s2", "s3"]


def test_feature_names_may_come_after_the_samples():
    dataset = read("s1,s2,gene\n1.5,20,g1\n50,6,g2\n", SHEET).dataset
    assert (dataset.outline.features, dataset.values.tolist()) == (
        ["g1", "g2"],
        [[1.5, 50], [20, 6]],
    )


def test_numbers_with_units_do_not_become_metadata_in_silence():
    reading = read("id,class,a,dose,b\ns1,x,1,5 mg,>max\ns2,y,2,20 mg,>max\n")
    assert "'dose', 'b'" in warned(reading)["numbers_as_text"].message
