"""An uploaded file as bytes and as lines, measured against the limits before it is parsed."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any, cast

import chardet
import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.readers.options import Limits

COMPRESSIONS: dict[str, tuple[bytes, Callable[[IO[bytes]], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bz2": (rb"BZh[1-9]1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ\0", lzma.open),
}
MAGIC_BYTES = 4096
CHUNK_BYTES = 1 << 18
MOST_BYTES_A_CHARACTER = 4
# What can end a line or a cell.
MARKS = "\n\r\t;,| :"
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "cp932"]
# Only these tell encodings apart, and a table's numbers would drown them.
TELLING_WORDS = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][^\t\r\n,;]{0,60}(?:[\x80-\xff]+.?)?")
# Below this, as for a lone `naïve`, the commonest code page is the better guess.
LEAST_CONFIDENCE = 0.02
NOT_TEXT = (
    "The file is not text, nor a workbook, HDF5 or Parquet. If it is text, name its encoding in "
    "the field `encoding`."
)

# A line without its ending, behind its number as an editor shows it.
Line = tuple[int, str]


class Source:
    def __init__(self, file: IO[bytes], limits: Limits, encoding: str | None = None) -> None:
        self.file, self.limits, self._stated = file, limits, encoding
        file.seek(0)
        start = file.read(16)
        kinds = (name for name, (magic, _) in COMPRESSIONS.items() if re.match(magic, start))
        self.compression = next(kinds, None)
        self.magic = self._sample = b""
        self.size = 0
        self._counts: Counter[str] = Counter()
        self._survey()
        if not self.size:
            raise InputError("empty-dataset", "The file is empty.")
        self.most_lines = 1 + self._counts["\n"] + self._counts["\r"]

    def lines(self) -> Iterator[Line]:
        try:
            text = io.TextIOWrapper(self._rewound(), self._encoding)
        except (LookupError, ValueError) as error:
            message = f"There is no encoding {self._stated!r}. Give one such as cp1250 or gbk."
            raise InputError("invalid-field", message, pointer="/encoding") from error
        most_rows, longest = self.limits.rows, self.limits.line_characters
        try:
            number = 0
            while line := text.readline(longest + 2):
                number += 1
                line = line.removesuffix("\n")
                if number > most_rows or len(line) > longest:
                    self.limits.check("rows", number)
                    self.limits.check("line_characters", len(line))
                if "\0" in line:
                    raise InputError("unreadable-file", NOT_TEXT)
                yield number, line.removeprefix("\ufeff")
        except UnicodeError as error:
            raise InputError("unreadable-file", NOT_TEXT, pointer="/encoding") from error
        finally:
            # Otherwise the wrapper would close the caller's file.
            if not text.closed:
                text.detach()

    def check_cells(self, mark: str) -> None:
        """Refuse too many cells, each known by one `mark`, before any takes up memory."""
        self.limits.check("cells", self._counts[mark])

    def _survey(self) -> None:
        """Measure the file. Unpacking stops as soon as any limit is sure to be passed."""
        unbroken = 0
        for chunk in self._chunks():
            self.magic = self.magic or chunk[:MAGIC_BYTES]
            self.size += len(chunk)
            self.limits.check("file_bytes", self.size)
            if self._sample.isascii():
                self._sample = chunk
            data = np.frombuffer(chunk, np.uint8)
            found = {
                mark: int(np.count_nonzero(data == ord(mark)))
                for mark in MARKS
                if ord(mark) in chunk
            }
            self._counts.update(found)
            if self.compression:
                unbroken = 0 if "\n" in found or "\r" in found else unbroken + len(chunk)
                self.limits.check("line_characters", unbroken // MOST_BYTES_A_CHARACTER)
                self.limits.check("rows", self._counts["\n"])
                self.limits.check("cells", max(self._counts["\t"], self._counts[","]))

    @cached_property
    def _encoding(self) -> str:
        is_wide = b"\0" in self._sample
        words = self._sample if is_wide else b" ".join(TELLING_WORDS.findall(self._sample)[:1000])
        if not words:
            return self._stated or "utf-8"
        found = chardet.detect(words, include_encodings=ENCODINGS)
        name = found["encoding"] or "cp1252"
        if name.lower().startswith("utf"):
            return name
        return self._stated or (name if found["confidence"] > LEAST_CONFIDENCE else "cp1252")

    def doubts(self) -> list[Notice]:
        """A warning, if the file was read as text in an encoding that had to be guessed."""
        if self._stated or vars(self).get("_encoding", "utf").lower().startswith("utf"):
            return []
        words = (w.decode(self._encoding, "replace") for w in TELLING_WORDS.findall(self._sample))
        message = (
            f"The text is not UTF-8, and was read as {self._encoding}: "
            f"{listing(list(dict.fromkeys(words))[:3])}. If that is garbled, name its `encoding`."
        )
        return [Notice(code="guessed_encoding", message=message)]

    def _rewound(self) -> IO[bytes]:
        self.file.seek(0)
        if self.compression:
            return cast(IO[bytes], COMPRESSIONS[self.compression][1](self.file))
        return self.file

    def _chunks(self) -> Iterator[bytes]:
        stream = self._rewound()
        try:
            while chunk := stream.read(CHUNK_BYTES):
                # End between characters, as any chunk may become the sample of the encoding.
                while chunk[-1] > 127 and len(chunk) < CHUNK_BYTES + 256:
                    if not (more := stream.read(2)):
                        break
                    chunk += more
                yield chunk
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            if not self.compression:
                raise
            message = f"The {self.compression} file is damaged or cut short: {error}."
            raise InputError("unreadable-file", message) from error


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Report a library's failure on a file as the file's fault. Each raises many types."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        message = f"The file cannot be read as {what}: {str(error)[:200].rstrip('.')}."
        raise InputError("unreadable-file", message) from error
