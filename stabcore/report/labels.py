"""What people call features whose names are accessions: `CRYBB2` for `seq.10000.28`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeVar

from stabcore.base.records import FeatureEffect

if TYPE_CHECKING:
    from stabcore.data.outline import Outline

Record = TypeVar("Record", bound=FeatureEffect)


@dataclass(frozen=True)
class Labels:
    by_name: dict[str, str]

    @classmethod
    def of(cls, outline: "Outline") -> Self:
        pairs = zip(outline.features, outline.feature_labels or (), strict=False)
        return cls({name: label for name, label in pairs if label})

    def on(self, records: Iterable[Record]) -> list[Record]:
        """The records, each with its feature's label if it has one."""
        return [
            each.model_copy(update={"label": label})
            if (label := self.by_name.get(each.feature))
            else each
            for each in records
        ]

    def beside(self, feature: str) -> str:
        """The label with the name in brackets, or else the name."""
        return f"{self.by_name[feature]} ({feature})" if feature in self.by_name else feature
