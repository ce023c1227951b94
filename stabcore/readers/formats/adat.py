"""SomaScan's ADAT: rows about the features stand above a header that names only the rest."""

from collections.abc import Iterator
from itertools import zip_longest

from stabcore.base.errors import InputError
from stabcore.readers.raw_table import tells_of_features
from stabcore.readers.source import Line


def adat_rows(lines: Iterator[Line]) -> Iterator[Line]:
    """The table under one header, with each feature named as SomaDataIO does: `seq.10000.28`.

    The rows about the features follow the header, in Perseus's notation.
    """
    for _, text in lines:
        if text.startswith("^TABLE_BEGIN"):
            break
    features: list[str] = []
    about: list[Line] = []
    for number, text in lines:
        cells = text.split("\t")
        if cells[0] and features:
            pairs = zip_longest(cells, features, fillvalue="")
            yield number, "\t".join(cell or feature for cell, feature in pairs)
            yield from about
            yield from lines
            return
        if "SeqId" in cells:
            start = cells.index("SeqId") + 1
            ids = (cell.partition("_")[0].replace("-", ".") for cell in cells[start:])
            features = [*[""] * start, *(f"seq.{each}" if each else "" for each in ids)]
        elif tells_of_features(name := next(filter(None, cells), "")):
            about.append((number, f"#!{{{name}}}" + text.replace(name, "", 1)))
    raise InputError("unreadable-file", "The ADAT file has no table with a row of SeqIds.")
