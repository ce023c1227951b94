"""Turn uploaded files into data sets."""

from stabcore.readers.delimited import Reading, read_table

__all__ = ["Reading", "read_table"]
