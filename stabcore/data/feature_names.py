"""Find features by name, as a person would."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Self

from stabcore.data.outline import Outline

_VERSION = re.compile(r"^(ens[a-z]*\d{11}|[nx][mrp]_\d+)\.\d+")
_REPEAT = re.compile(r"__\d+$")
# Between the proteins of a group, the genes of a probe, and a symbol and its number.
_SEPARATOR = re.compile(r"\s*(?:;|///|\|)\s*")
_DOTTED_IN_R = re.compile(r"\W")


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


def matches(
    names: Sequence[str],
    labels: Sequence[str] | None,
    wanted: Sequence[str],
    wanted_labels: Mapping[str, str],
) -> dict[str, str]:
    """For each name that is not `wanted` as it stands, the one that it can only mean.

    The surer ways go first: its own spelling, R's dots, its label, and the members of its group.
    """
    found: dict[str, str] = {}
    label_of = dict(zip(names, labels or (), strict=False))
    for way in ("name", "dots", "label", "members"):
        lacking = sorted(set(wanted).difference(names, found.values()))
        if not lacking or not (spare := set(names).difference(wanted, found)):
            break
        others = [
            _DOTTED_IN_R.sub(".", name) if way == "dots" else wanted_labels.get(name, "")
            for name in lacking
        ]
        index, meant = NameIndex(lacking, None if way == "name" else others), {}
        for name in spare:
            spellings = [name, label_of.get(name, "")] if way in ("label", "members") else [name]
            if way == "members":
                spellings = _SEPARATOR.split(";".join(spellings))
            places = {at for each in filter(None, spellings) for at in index.find(each)}
            if way == "dots":
                # `CD4+` and `CD4-` share their dots, and neither is the other.
                dotted = name_key(_DOTTED_IN_R.sub(".", name))
                places |= {at for at in index.find(dotted) if name_key(lacking[at]) == dotted}
            if len(places) == 1:
                meant[name] = lacking[places.pop()]
        claims = Counter(meant.values())
        found |= {name: own for name, own in meant.items() if claims[own] == 1}
    return found
