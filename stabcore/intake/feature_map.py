"""A table of two columns that says what another platform calls the study's features."""

from contextlib import suppress
from csv import Error, Sniffer, reader

from stabcore.base.errors import InputError
from stabcore.readers import File, Limits
from stabcore.readers.files import opened
from stabcore.readers.source import Source


def read_feature_map(file: File | None, limits: Limits) -> dict[str, str]:
    """Each name's partner, both ways, so that neither the columns' order nor a header matters."""
    if file is None:
        return {}
    with opened(file) as content:
        lines = [line for _, line in Source(content, limits.for_annotations(), None).lines()]
    rows: list[list[str]] = []
    with suppress(Error):
        separator = Sniffer().sniff("\n".join(filter(None, lines[:50])), "\t,;").delimiter
        rows = [
            list(filter(None, map(str.strip, row))) for row in reader(lines, delimiter=separator)
        ]
    pairs = [row for row in rows if len(row) == 2]
    if not pairs or any(len(row) > 2 for row in rows):
        message = "A feature map is a CSV file of two columns: the new names, and the study's."
        raise InputError("unreadable-file", message, pointer="/feature_map")
    return {name: other for pair in pairs for name, other in (pair, pair[::-1])}
