"""What a caller may say about a file, and how much a file may hold."""

from dataclasses import dataclass, replace
from typing import Self

from stabcore.base.errors import InputError
from stabcore.base.options import DecimalMark, KnownFeatures, Name, Options

__all__ = ["LIMITS", "DecimalMark", "KnownFeatures", "Limits", "Name", "Options"]


@dataclass(frozen=True)
class Limits:
    """Set above what labs bring: 200 × 850,000 values at full precision are 3.3 GB of text."""

    file_bytes: int = 4 << 30
    streamed_bytes: int = 64 << 30
    json_bytes: int = 128 << 20
    annotation_bytes: int = 128 << 20
    line_characters: int = 64 << 20
    cells: int = 250_000_000
    worksheet_cells: int = 20_000_000
    distinct_texts: int = 5_000_000
    rows: int = 2_000_000
    columns: int = 2_000_000
    classes: int = 100

    def for_annotations(self) -> Self:
        """Every cell of a sample sheet is held as text."""
        return replace(
            self,
            file_bytes=min(self.file_bytes, self.annotation_bytes),
            cells=min(self.cells, self.distinct_texts),
        )

    def check(self, limit: str, amount: int) -> None:
        if amount > (most := getattr(self, limit)):
            message = f"The upload is past the limit of {most:,} {_UNITS.get(limit, limit)}."
            raise InputError("too-large", message)


_UNITS = {
    "file_bytes": "bytes, counted after decompression",
    "streamed_bytes": "bytes of single cells' values, counted after decompression",
    "json_bytes": "bytes of JSON",
    "line_characters": "characters in a line",
    "worksheet_cells": "cells in a worksheet. Save it as CSV",
    "distinct_texts": "different cells of text",
}
LIMITS = Limits()
