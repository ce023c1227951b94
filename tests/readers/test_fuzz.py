"""Damaged files are read or refused, and never crash a reader."""

import contextlib
import io
import json
import random
import re
from pathlib import Path

import pytest

from stabcore.base.errors import InputError
from stabcore.intake import read_table

CASES = [
    (folder, case)
    for folder in (Path(__file__).parent / name for name in ("cases", "more_cases"))
    for case in json.loads((folder / "cases.json").read_text())
    if b"\0" not in (folder / case["file"]).read_bytes()
]
CELLS = [
    *(b"", b'"', b"#", b"-9", b"999", b"0", b"1e999", b"-inf", b"NA", b"< LOD", b"+", b"FLAG"),
    *(b"class", b"ID", b"Decoy", b"Sample Type", b"k__a|s__b", b"#!{Type}", b"\xe9", b"{", b"1:"),
]


def damaged(content, draw):
    rows = [re.split(rb"([,;\t ])", line) for line in content.split(b"\n")]
    for _ in range(draw.randint(1, 4)):
        at = min(int(draw.expovariate(0.3)), len(rows) - 1)
        column, cell = 2 * int(draw.expovariate(0.3)), draw.choice(CELLS)
        match draw.randrange(7):
            case 0:
                rows = rows[: at + 1]
            case 1:
                rows.insert(draw.randint(0, at), list(rows[at]))
            case 2:
                rows = [row[: column + 1] for row in rows]
            case 3:
                rows[at][:column:2] = [b""] * len(rows[at][:column:2])
            case 4:
                rows[at][column::2] = [cell] * len(rows[at][column::2])
            case 5:
                for row in rows[at:]:
                    row[column : column + 1] = [cell]
            case _:
                rows[at][column : column + 1] = [cell]
    return b"\n".join(map(b"".join, rows))


@pytest.mark.parametrize("seed", range(100))
def test_a_damaged_file_is_read_or_refused(seed):
    draw = random.Random(seed)
    folder, case = draw.choice(CASES)
    file = io.BytesIO(damaged((folder / case["file"]).read_bytes(), draw))
    fields = {name: each for name, each in case["fields"].items() if name != "ignore"}
    with contextlib.suppress(InputError):
        data = read_table(
            file, case["annotations"] and folder / case["annotations"], **fields
        ).dataset
        assert data.values.shape == (len(data.outline.samples), len(data.outline.features))
