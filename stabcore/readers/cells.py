"""What the text of a cell means: a number, a missing value or a word."""

import math
import re
import unicodedata
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from stabcore.base.errors import InputError
from stabcore.data.levels import NO_LABEL
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.readers.options import DecimalMark, Limits

# Arrow's own allocator reserves a gigabyte, and is slow to give back what it has used.
POOL = pa.system_memory_pool()

# `None` and `-` can be the name of a class, but never a number.
NO_NUMBER = NO_LABEL | {"none", "-", "--", "–", "—"}
# Spectronaut's word, and the logarithm of zero.
NO_NUMBER |= {"filtered", "-inf", "-infinity"}
# What instruments write for a value below their limit. One above it is not missing in that way.
is_undetected = re.compile(
    r"(<|below)\s?(l?lo[dq]|[lm]?dl|min)|oor\s?<|bl?lo?[dq]|bdl|n\.?d\.?|n/f|not (detected|found)"
    r"|undet(\.|ermined|ected)?|no c[tq]",
    re.IGNORECASE,
).fullmatch

_EXPONENT = r"([eE][-+]?\d+)?"
_THOUSANDS = r"[1-9]\d{0,2}"
_OTHER_GROUPING = " '’\u00a0\u202f\u2009"
_AT_LIMIT = re.compile(r"(?:[<>]=?|[≤≥]|\*+) ?(.+)|([^*]+?) ?\*+")
# The minus sign, and the full-width forms that Asian keyboards type.
_AS_ASCII = {ord("−"): "-"} | {ord(each) + 0xFEE0: each for each in "0123456789+-.,"}
_EITHER_WAY = re.compile(rf"[-+]?{_THOUSANDS}[.,]\d\d\d")
# Measurements in a notation that is not read: 12%, <0.01, $3, (4.5), 1,5 beside 2.5, 3.1 mg.
resembles_number = re.compile(
    rf"[<>≤≥~$€£(]?=? ?[-+−]?[$€£]?[\d.,{_OTHER_GROUPING}]*\d{_EXPONENT}\s?[%$€£)*-]?"
    r"|[-+]?\d*[.,]\d+ ?[a-zA-Zµμ/]{1,6}"
).fullmatch
# In any order of its parts, with or without a weekday and a time of day.
resembles_date = re.compile(
    r"([a-z]{3,9},? )?(\d{1,4}(st|nd|rd|th)?[-/. ]+(\d\d?|[^\W\d]{3,9})[-/., ]+\d{1,4}"
    r"|[a-z]{3,9}[-. ]+(\d\d?(st|nd|rd|th)?[-, ]+\d\d)?(\d\d){0,2}(?<=\d)|\d\d?[a-z]{3}\d{2,4}"
    r"|\d{4}[-/]\d\d|\d\d?/\d{4})([ T,:]+\d\d?:.{0,30})?",
    re.IGNORECASE,
).fullmatch


def _number_pattern(mark: str, grouping: str) -> re.Pattern[str]:
    whole = rf"(\d+|{_THOUSANDS}([{grouping}]\d\d\d)+)"
    return re.compile(rf"[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+){_EXPONENT}", re.ASCII)


_NUMBER = {
    (mark, certain): _number_pattern(mark, _OTHER_GROUPING + other * certain)
    for mark, other in (".,", ",.")
    for certain in (False, True)
}


@dataclass(frozen=True)
class Notation:
    """How a table writes numbers. The other mark groups thousands only if `mark` is certain."""

    mark: str = "."
    certain: bool = False

    @classmethod
    def stated(cls, decimal: DecimalMark | None) -> Self:
        return cls("," if decimal == "comma" else ".", certain=decimal is not None)

    @classmethod
    def seen_in(cls, cells: Iterable[str], separator: str) -> Self:
        """Go by the cells that only one mark can read."""
        marked = {cell.strip() for cell in cells if "." in cell or "," in cell}
        by_point, by_comma = (
            {cell for cell in marked if _NUMBER[mark, True].fullmatch(cell)} for mark in ".,"
        )
        if (points := len(by_point - by_comma)) != (commas := len(by_comma - by_point)):
            return cls("." if points > commas else ",", certain=True)
        return cls("," if separator == ";" else ".")

    def number(self, text: str) -> float:
        """NaN if the text is no finite number."""
        text = text if text.isascii() else text.translate(_AS_ASCII)
        if not _NUMBER[self.mark, self.certain].fullmatch(text):
            return math.nan
        value = float(re.sub(rf"[^-+\deE{self.mark}]", "", text).replace(",", "."))
        return value if math.isfinite(value) else math.nan

    def limit(self, text: str) -> float:
        """The number in a cell that marks it as a limit of the assay. NaN for any other cell."""
        found = _AT_LIMIT.fullmatch(text)
        return self.number(found[1] or found[2]) if found else math.nan

    def refusal(self, text: str, row: int, column: str) -> InputError:
        place = f"Row {row}, column {column!r} holds {text[:80]!r}"
        other = Notation("," if self.mark == "." else ".", certain=True)
        if not self.certain and (_EITHER_WAY.fullmatch(text) or math.isfinite(other.number(text))):
            return InputError(
                "ambiguous-number",
                f"{place}, and the first rows do not show whether the decimal mark is a point or "
                "a comma. Say which in the field `decimal`.",
                pointer="/decimal",
                row=row,
                column=column,
                candidates=list(get_args(DecimalMark)),
            )
        message = (
            f"{place}, not a finite number. If it means a missing value, name it in the field "
            "`missing`. Otherwise correct it, or name its column or row in `ignore`."
        )
        pointer, candidates = "/missing", [text[:80]]
        if math.isfinite(other.number(text)):
            pointer, candidates = "/decimal", list(get_args(DecimalMark))
            message = (
                f"{place}, but {self.mark!r} was taken for the decimal mark. Use one mark "
                "throughout, and name it in the field `decimal`."
            )
        return InputError(
            "not-a-number", message, pointer=pointer, row=row, column=column, candidates=candidates
        )


class Vocabulary:
    """The distinct texts of a table, each interpreted once. Code 0 is the empty cell."""

    def __init__(self, notation: Notation, limits: Limits, separator: str = "") -> None:
        self.notation, self._limits, self._separator = notation, limits, separator
        self.texts = [""]
        self._codes = {"": 0}
        self._numbers = array("d", [math.nan])
        self._is_word = bytearray(1)

    def encode(self, cells: pa.Array) -> tuple[Ints, Floats]:
        """Each cell's code, and its value as a number."""
        distinct = pc.dictionary_encode(cells, memory_pool=POOL)
        known = np.array([self._code(text) for text in distinct.dictionary.to_pylist()], np.int32)
        self._limits.check("distinct_texts", len(self.texts) - 1)
        # Arrow's own conversions to and from NumPy would load pandas, which takes 50 MB.
        codes = known[np.asarray(np.from_dlpack(distinct.indices), dtype=np.int32)]
        return codes, np.frombuffer(self._numbers)[codes]

    def are_words(self, codes: Ints) -> Flags:
        return np.frombuffer(self._is_word, dtype=np.bool_)[codes]

    def treat_as_missing(self, words: Iterable[str]) -> None:
        if folded := {word.strip().casefold() for word in words}:
            for code, text in enumerate(self.texts):
                self._is_word[code] &= text.casefold() not in folded

    def _code(self, text: str) -> int:
        text = tidy(text.replace("\0", self._separator))
        code = self._codes.setdefault(text, len(self.texts))
        if code == len(self.texts):
            number = math.nan if text[0].isalpha() else self.notation.number(text)
            self.texts.append(text)
            self._numbers.append(number)
            is_gap = text.casefold() in NO_NUMBER or is_undetected(text)
            self._is_word.append(math.isnan(number) and not is_gap)
        return code


def is_number(text: str) -> bool:
    return bool(_NUMBER[".", False].fullmatch(text))


def as_numbers(texts: Sequence[str], notation: Notation | None = None) -> list[str]:
    """Numbers with a decimal point, and other cells as they are. `notation` settles a doubt."""
    seen = Notation.seen_in(texts, "")
    notation = notation if notation and not seen.certain else seen
    plain = {text: spelled(notation.number(text)) or text for text in set(texts)}
    return [plain[text] for text in texts]


def in_doubt(texts: Sequence[str]) -> str | None:
    """A cell such as `3.334` that may be in the thousands, as it stands among whole hundreds."""
    marked = [text for text in texts if "." in text or "," in text]
    has_hundreds = any(text.isdecimal() and len(text) == 3 for text in texts)
    return (
        marked[0] if marked and has_hundreds and all(map(_EITHER_WAY.fullmatch, marked)) else None
    )


def tidy(text: str) -> str:
    """macOS writes `é` as two characters, and Windows as one."""
    return unicodedata.normalize("NFC", text.strip())


def spelled(value: float) -> str:
    """A number as a name: 2, not 2.0."""
    return "" if math.isnan(value) else repr(value).removesuffix(".0")
