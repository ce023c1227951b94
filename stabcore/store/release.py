"""Names the code that plans and computes, so that no job mixes the outputs of two releases."""

import hashlib
import re
from importlib.metadata import version
from pathlib import Path


def _fingerprint() -> str:
    """By the source too, as a checkout changes without changing its version."""
    root = Path(__file__).parents[1]
    digest = hashlib.sha256(
        " ".join(map(version, ("numpy", "scipy", "numba", "scikit-learn"))).encode()
    )
    for path in sorted(root.rglob("*.py")):
        if path.relative_to(root).parts[0] not in ("intake", "readers", "store"):
            digest.update(path.read_bytes())
    return f"{version('stabcore')}+{digest.hexdigest()[:12]}"


RELEASE = _fingerprint()


def is_newer(release: str) -> bool:
    return _numbers(release) > _numbers(RELEASE)


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release.partition("+")[0])]
