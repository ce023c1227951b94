"""Regular expressions from callers. Arrow runs them with RE2, which never backtracks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.compute as pc  # type: ignore[import-untyped]

from stabcore.base.errors import InputError

_GAP, _WORD = r"[ _.,:;/()|-]+", r"[^ _.,:;/()|-]+"
_LETTERS = r"[^ _.,:;/()|0-9-]+"
MOST_WORDS = 8


def captured(pattern: str, texts: Sequence[str], field: str) -> list[str]:
    """Of each text, the pattern's first group, or all if it has none; "" if it does not fit."""
    try:
        part = r"\1" if re.compile(pattern).groups else r"\0"
        cells, whole = pa.array(texts, pa.string()), f"^.*?(?:{pattern}).*$"
        parts = pc.replace_substring_regex(cells, whole, part)
        return list(pc.if_else(pc.match_substring_regex(cells, whole), parts, "").to_pylist())
    except (re.error, OverflowError, RecursionError, pa.ArrowInvalid) as error:
        message = f"`{field}` is no regular expression that RE2 reads: {str(error)[:200]}."
        raise InputError("invalid-field", message, pointer=f"/{field}") from error


def escaped(text: str) -> str:
    return re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", text)


def any_of(ids: Sequence[str], headings: Mapping[str, str]) -> str:
    """A pattern for just these samples' columns, which keeps their ids."""
    before, _, after = headings[ids[0]].rpartition(ids[0])
    return f"^{escaped(before)}({'|'.join(map(escaped, ids))}){escaped(after)}$"


def parts_of(texts: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Patterns for the parts that people build names of, each with what it captures."""
    start = re.sub(f"{_WORD}$", "", _shared_start(texts))
    end = re.sub(f"^{_WORD}", "", _shared_start([text[::-1] for text in texts])[::-1])
    patterns = [
        f"^(.*?[^0-9])(?:{_GAP}(?i:replicate|rep|r)|(?i:rep))?(?:{_GAP})?[0-9]+$",
        f"^(.+){_GAP}{_WORD}$",
        f"^{escaped(start)}(.+){escaped(end)}$",
    ]
    for at in range(MOST_WORDS):
        before, after = f"^(?:{_WORD}{_GAP}){{{at}}}", f"(?:{_GAP}{_WORD}){{{at}}}$"
        patterns += [
            f"{before}[0-9]*({_LETTERS})",
            f"{before}({_WORD})",
            f"({_LETTERS})[0-9]*{after}",
            f"({_WORD}){after}",
            f"{before}({_WORD}{_GAP}{_WORD})",
        ]
    return ((pattern, captured(pattern, texts, "label_pattern")) for pattern in patterns)


def _shared_start(texts: Sequence[str]) -> str:
    pairs = zip(min(texts, default=""), max(texts, default=""), strict=False)
    return "".join(first for first, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def first_fitting(patterns: Sequence[str], texts: Sequence[str], field: str) -> list[str] | None:
    """What the first pattern that fits any text captures, whatever the letter case."""
    return next(
        filter(any, (captured(f"(?i){pattern}", texts, field) for pattern in patterns)), None
    )
