"""Turn bytes into a raw table. `stabcore.intake` decides what its columns are for.

source → recognition → formats, or delimited → grid → long_tables, or orientation and sorting
→ raw_table
"""

from importlib import import_module
from typing import Any

from stabcore.readers.files import File, read_block, read_raw
from stabcore.readers.options import LIMITS, Limits, Options
from stabcore.readers.raw_table import RawTable

__all__ = ["LIMITS", "File", "Limits", "Options", "RawTable", "read_block", "read_raw"]


def __getattr__(name: str) -> Any:
    """`stabcore.readers.read_table` is a public name. No reader uses it."""
    if name != "read_table":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("stabcore.intake").read_table
