import os
from pathlib import Path

import pytest

NO_REFERENCE = "STABCORE_REFERENCE_DIR does not name a folder of reference data"


@pytest.fixture(scope="session")
def reference_dir():
    """The folder with the papers' data sets and the oracles, which the repository does not ship."""
    folder = os.environ.get("STABCORE_REFERENCE_DIR")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    # Whoever sets the variable expects these tests to run, so a wrong path must not pass quietly.
    if folder:
        pytest.fail(f"{NO_REFERENCE}: {folder}")
    pytest.skip(NO_REFERENCE)
