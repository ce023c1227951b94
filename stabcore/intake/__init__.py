"""The one way in: from a raw table to a data set, for files, JSON and frames alike.

`assembly` has the steps in their order. `frames` needs pandas, so only the library imports it.
"""

from stabcore.intake.assembly import assemble
from stabcore.intake.combining import combine
from stabcore.intake.files import read_samples, read_table
from stabcore.intake.reading import Reading

__all__ = ["Reading", "assemble", "combine", "read_samples", "read_table"]
