"""Turn bytes into a raw table. `stabcore.intake` decides what its columns are for.

source → recognition → formats, or delimited → grid → long_tables, or orientation and sorting
→ raw_table
"""

from stabcore.readers.files import File, read_block, read_raw
from stabcore.readers.options import LIMITS, Limits, Options
from stabcore.readers.raw_table import RawTable

__all__ = ["LIMITS", "File", "Limits", "Options", "RawTable", "read_block", "read_raw"]
