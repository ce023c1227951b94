"""Named sets of a data set's features, such as pathways."""

from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.base.model import Model
from stabcore.kernels.arrays import Ints

FEWEST_MEMBERS = 3


class FeatureSets(Model):
    names: list[str]
    sizes: list[int]
    members: str
    """Each set's features in turn, by their places: little-endian int32, in base64."""

    @classmethod
    def of(cls, sets: Mapping[str, Iterable[int]]) -> Self | None:
        """Those that have enough members, if any has."""
        found = {name: np.array(sorted(set(own)), "<i4") for name, own in sets.items()}
        found = {name: own for name, own in sorted(found.items()) if len(own) >= FEWEST_MEMBERS}
        members = b64encode(b"".join(own.tobytes() for own in found.values())).decode()
        sizes = list(map(len, found.values()))
        return cls(names=list(found), sizes=sizes, members=members) if found else None

    def by_name(self) -> dict[str, Ints]:
        return dict(
            zip(self.names, np.split(self._places, np.cumsum(self.sizes)[:-1]), strict=True)
        )

    def matrix(self, n_features: int) -> sparse.csr_array:
        """Sets × features, with 1 for a member."""
        parts = np.ones(sum(self.sizes), np.float32), self._places, np.cumsum([0, *self.sizes])
        return sparse.csr_array(parts, shape=(len(self.names), n_features))

    def among(self, features: list[str], kept: list[str]) -> dict[str, Ints]:
        """Each set's places in `kept`, which has some of the `features`."""
        place = {name: at for at, name in enumerate(kept)}
        moved = np.array([place.get(name, -1) for name in features])
        return {name: own[own >= 0] for name, old in self.by_name().items() for own in [moved[old]]}

    @property
    def _places(self) -> Ints:
        return np.frombuffer(b64decode(self.members), "<i4").astype(np.int64)
