from io import BytesIO

import pytest

from stabcore.readers.sheets import find_sheet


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
