"""Turn uploaded files into data sets."""

import gzip
import io
import re
from typing import IO, Any

from sklearn.datasets import load_svmlight_file

from stabcore.dataset import Dataset
from stabcore.readers import delimited
from stabcore.readers.options import Options
from stabcore.readers.reading import Layout, Origin, Preview, Reading

__all__ = ["Layout", "Options", "Reading", "read_table"]


def read_table(file: IO[bytes], **fields: Any) -> Reading:
    """Read a seekable file, gzipped or not. `fields` are those of `Options`."""
    options = Options(**fields)
    zipped = file.read(2) == delimited.GZIP_MAGIC
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file, mode="rb") if zipped else file
    try:
        is_svmlight = re.match(rb"[-+]?\d+ +\d+:", stream.read(100))
    except EOFError:
        is_svmlight = None
    stream.seek(0)
    if is_svmlight:
        values, labels = load_svmlight_file(
            io.BytesIO(stream.read()), n_features=options.n_features, zero_based=False
        )
        dataset = Dataset.build(
            values,
            features=[str(at + 1) for at in range(values.shape[1])],
            samples=[str(at + 1) for at in range(values.shape[0])],
            labels=[f"{label:+g}" for label in labels],
        )
        warnings: list[Any] = []
    else:
        file.seek(0)
        table = delimited.read_table(file, label=options.label)
        dataset, warnings = table.dataset, table.warnings
    layout = Layout(
        format="svmlight" if is_svmlight else "csv",
        orientation="samples_in_rows",
        label=Origin(source="file", name=options.label or "class"),
        preview=Preview.of(dataset),
    )
    return Reading(dataset, layout, warnings)
