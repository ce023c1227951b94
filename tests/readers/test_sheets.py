from io import BytesIO

import pytest

from stabcore.readers.sheets import find_sheet, pair_sheets


def table(header, *rows):
    lines = [header, *(row.format(at) for at in range(12) for row in rows)]
    return "\n".join(lines).encode()


PANEL = table("sample,IL6,TNF,CRP", "s{0},1.{0},2.{0},3.{0}")
SHEET = table("sample,group,weight,note", "s{0},a,7{0}," + "a long remark " * 20)
MEASUREMENTS = {
    "a smaller panel": PANEL,
    "genes in rows": table("gene,symbol,biotype,s0,s1", "g{0},G{0},coding,{0},5"),
    "a long table": table("sample,analyte,unit,value", "s{0},IL6,pg,1.{0}", "s{0},TNF,pg,2.{0}"),
    "true and false": table("sample,TP53,KRAS,EGFR", "s{0},TRUE,FALSE,TRUE"),
    "a format of its own": b"1 1:0.5 2:1\n-1 2:3\n",
    "an unreadable file": b"%PDF",
}
SHEETS = {
    "words and numbers": SHEET,
    "one number": table("sample,yield", "s{0},0.{0}"),
    "coded survival": table("id,time,event,age", "{0},1{0},1,5{0}"),
    "a CLS file": b"4 2 1\n# a b\n0 0 1 1\n",
}


@pytest.mark.parametrize("sheet", SHEETS)
@pytest.mark.parametrize("values", MEASUREMENTS)
def test_a_sheet_is_told_in_either_place(values, sheet):
    contents = [MEASUREMENTS[values], SHEETS[sheet]]
    assert find_sheet(list(map(BytesIO, contents))) == 1
    assert find_sheet(list(map(BytesIO, reversed(contents)))) == 0


def test_blocks_alone_have_no_sheet():
    names = ",".join(f"g{at}" for at in range(30))
    with_classes = table(f"sample,class,{names}", "s{0},a" + ",1.{0}" * 30)
    without = table(f"sample,{names}", "s{0}" + ",1.{0}" * 30)
    assert find_sheet([BytesIO(with_classes), BytesIO(without)]) is None
    assert find_sheet([BytesIO(PANEL), BytesIO(PANEL)]) is None


def cohort(prefix):
    values = table("sample,IL6,TNF,CRP", prefix + "{0},1.{0},2.{0},3.{0}")
    return BytesIO(values), BytesIO(table("sample,group", prefix + "{0},a"))


def test_sheets_are_paired_by_their_ids_whatever_their_names_suggest():
    (north, of_north), (south, of_south) = cohort("n"), cohort("s")
    names = ["north.csv", "south.csv", "north-sheet.csv", "south-sheet.csv"]
    found = pair_sheets([north, south, of_south, of_north], names)
    assert (found.tables, found.are_cohorts) == ({2: 1, 3: 0}, True)


@pytest.mark.parametrize(
    ("sheets", "tables"), [(["b.tsv", "a.tsv"], [2, 0]), (["samples.csv"] * 2, [None, None])]
)
def test_where_the_ids_are_the_same_only_the_names_can_pair_them(sheets, tables):
    found = pair_sheets([*cohort("s"), *cohort("s")], ["a.csv", sheets[0], "b.csv", sheets[1]])
    assert (list(found.tables.values()), found.are_cohorts) == (tables, False)


def test_a_file_too_large_to_send_is_paired_by_its_name():
    files = [*cohort("n"), BytesIO(), cohort("s")[1]]
    assert pair_sheets(files, ["n.csv", "n.tsv", "s.csv", "s.tsv"]).tables == {1: 0, 3: 2}
