"""The levels of a column about the samples, however each was typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

NO_LABEL = {"", "na", "n/a", "n.a.", "nan", "null", "#n/a", "#na", "<na>", "?", ".", "missing"}
NO_LABEL |= {"#div/0!", "#num!", "#value!", "#null!"}
# How TCGA and LINCS say that something about a sample is not known.
_NOT_KNOWN = re.compile(
    r"\[(not .*|unknown|discrepancy)\]|not (available|reported)|unknown|-666|'--"
)
_WHOLE_NUMBER = re.compile(r"([-+]?\d+)[.,]0+")
_SHORT = {"male": "m", "female": "f", "yes": "y", "no": "n"}
_GENOTYPE = re.compile(r"([a-z])/?\1")


def is_absent(text: str) -> bool:
    """Whether a cell about a sample says nothing."""
    return text.casefold() in NO_LABEL or bool(_NOT_KNOWN.fullmatch(text.casefold()))


def without_absent(texts: Sequence[str]) -> list[str]:
    absent = set(filter(is_absent, set(texts)))
    return ["" if text in absent else text for text in texts]


def could_be_classes(texts: Sequence[str]) -> bool:
    """Two values or more, held by two samples each on average, or by the only two samples."""
    levels = Counter(as_one_spelling([text for text in without_absent(texts) if text]))
    return 2 <= len(levels) <= (levels.total() + 1) // 2 or len(levels) == len(texts) == 2


def whole(level: str) -> str:
    """A program that holds levels as floats writes level 1 as 1.0."""
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(level)) else level


def level_key(level: str) -> str:
    """Without letter case, a full stop, double spaces, or the width of its letters."""
    return " ".join(unicodedata.normalize("NFKC", whole(level)).casefold().split()).strip(" .")


def spellings_of(texts: Sequence[str], wanted: Sequence[str] = ()) -> dict[str, str]:
    """For each text, its level's spelling: a `wanted` one, or else the commonest.

    `Tumor` and `tumor` are one level. The genotypes `Aa` and `aa` are two, and so are `A` and `a`
    where there is no other.
    """
    sizes = Counter(texts)
    keys = {
        text: level_key(text) for text in (*wanted, *sorted(sizes, key=lambda t: (-sizes[t], t)))
    }
    # `M` is short for `male` only where no other level could be meant.
    if set(keys.values()) - {""} <= {*_SHORT, *_SHORT.values()}:
        keys = {text: _SHORT.get(key, key) for text, key in keys.items()}
    is_one_letter = len("".join(set(keys.values()))) == 1
    first: dict[str, str] = {}
    found = {
        text: text if is_one_letter or _GENOTYPE.fullmatch(key) else first.setdefault(key, text)
        for text, key in keys.items()
    }
    return found | {text: text for text in wanted}


def as_one_spelling(texts: Sequence[str]) -> list[str]:
    return list(map(spellings_of(texts).__getitem__, texts))


def as_known(texts: Sequence[str], known: Collection[str], column: str) -> list[str]:
    """Each text as the one `known` level that it spells, or else as it is.

    Another table may write `Plate_01` as `plate 1`, or as 1 in the column `plate`.
    """
    found: dict[str, str] = {}
    for key_of in (level_key, _loose_key):
        if not (left := set(texts).difference(known, found, [""])):
            break
        keys = Counter(map(key_of, known))
        by_key = {key_of(level): level for level in known if keys[key_of(level)] == 1}
        for text in left:
            if level := by_key.get(key_of(text)) or by_key.get(key_of(f"{column} {whole(text)}")):
                found[text] = level
    return [found.get(text, text) for text in texts]


def _loose_key(level: str) -> str:
    key = re.sub(r"(?<![\d.,])0+(?=\d)|(?<=\D)[ _]|[ _](?=\D)", "", level_key(level))
    return _SHORT.get(key, key)
