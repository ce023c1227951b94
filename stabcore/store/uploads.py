"""The files of an upload as blobs, so that they can be read again with other options.

Each data set has its own copy, so it is counted and erased without regard to any other.
"""

import hashlib
import io
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, Any

from stabcore.store import folders
from stabcore.store.blobs import STREAMING_BUFFER, Blobs


@dataclass(frozen=True)
class SentFile:
    """A file, and the field of the form that brought it."""

    field: str
    filename: str
    file: IO[bytes]

    @property
    def size(self) -> int:
        size = self.file.seek(0, io.SEEK_END)
        self.file.seek(0)
        return size

    def described(self) -> dict[str, str]:
        digest = hashlib.sha256()
        for piece in self.pieces():
            digest.update(piece)
        return {"field": self.field, "name": self.filename, "sha256": digest.hexdigest()}

    def pieces(self) -> Iterator[bytes]:
        self.file.seek(0)
        while piece := self.file.read(STREAMING_BUFFER):
            yield piece


@dataclass(frozen=True)
class Upload:
    """What a data set was made from."""

    options: dict[str, Any]
    files: Sequence[SentFile]
    revised_from: str | None = None

    def described(self) -> dict[str, Any]:
        return vars(self) | {"files": [each.described() for each in self.files]}


def write_files(blobs: Blobs, dataset_id: str, files: Sequence[SentFile]) -> None:
    for number, file in enumerate(files):
        blobs.put_pieces(_key(dataset_id, number), file.pieces())


@contextmanager
def read_files(
    blobs: Blobs, dataset_id: str, described: Sequence[dict[str, str]]
) -> Iterator[list[SentFile]]:
    """As temporary files without names, since readers seek and a file may outgrow the memory."""
    with ExitStack() as stack:
        files = []
        for number, each in enumerate(described):
            content = stack.enter_context(TemporaryFile())
            content.writelines(blobs.pieces(_key(dataset_id, number), each["sha256"]))
            content.seek(0)
            files.append(SentFile(each["field"], each["name"], content))
        yield files


def _key(dataset_id: str, number: int) -> str:
    return f"{folders.dataset(dataset_id)}/file-{number}"
