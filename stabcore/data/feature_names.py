"""Find features by name, as a person would."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from stabcore.data.outline import Outline

_VERSION = re.compile(r"^(ens[a-z]*\d{11}|[nx][mrp]_\d+)\.\d+")
_REPEAT = re.compile(r"__\d+$")
# Between the proteins of a group, the genes of a probe, and a symbol and its number.
_SEPARATOR = re.compile(r"\s*(?:;|///|\|)\s*")


def name_key(name: str) -> str:
    """Without letter case, or the version of an accession."""
    return _VERSION.sub(r"\1", name.strip().casefold())


class NameIndex:
    """A name finds the features that have it, or else those that have it as a label or a part."""

    def __init__(
        self, features: Sequence[str], labels: Sequence[str] | None, block: str = "", start: int = 0
    ) -> None:
        """The features' places count from `start`."""
        self._start = start
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._parts: dict[str, list[int]] = defaultdict(list)
        for at, feature in enumerate(features):
            own = _REPEAT.sub("", feature.removeprefix(f"{block}:") if block else feature)
            label = labels[at] if labels else ""
            symbol = label.removeprefix(f"{block}:") if block else label
            spellings = filter(None, {feature, own, label, symbol})
            for key in set(map(name_key, spellings)):
                self._whole[key].append(at)
            for spelling in filter(_SEPARATOR.search, [own, symbol]):
                for part in set(_SEPARATOR.split(spelling)):
                    self._parts[name_key(part)].append(at)

    @classmethod
    def of_blocks(cls, outline: Outline) -> list[Self]:
        features, labels = outline.features, outline.feature_labels
        return [
            cls(features[span], labels and labels[span], block.name, span.start)
            for block, span in zip(outline.blocks, outline.spans, strict=True)
        ]

    def find(self, name: str) -> list[int]:
        key = name_key(name)
        return [self._start + at for at in self._whole.get(key) or self._parts.get(key, [])]
