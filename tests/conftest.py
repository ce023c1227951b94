import os
from pathlib import Path

import pytest

from tests.cluster.servers import S3, Postgres, Redis

NO_REFERENCE = "STABCORE_REFERENCE_DIR does not name a folder of reference data"
CLUSTER_TESTS = Path(__file__).parent / "cluster"


def pytest_addoption(parser):
    parser.addoption(
        "--cluster",
        action="store_true",
        help="Run tests/cluster, and each test that has a back end, on Redis, PostgreSQL and S3.",
    )


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        needs_servers = CLUSTER_TESTS in item.path.parents
        if config.getoption("cluster"):
            return needs_servers or "new_backend" in item.fixturenames
        return not needs_servers

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def broker():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with S3() as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment().items():
            patch.setenv(name, value)
        yield server


@pytest.fixture(scope="session")
def new_backend(request):
    """Gives the settings of an empty deployment. Its blobs are in its folder unless `on_s3`."""

    def settings(on_s3=False):
        if not request.config.getoption("cluster"):
            return {}
        servers = {"database_url": "postgres", "broker_url": "broker"}
        servers |= {"blob_url": "s3"} if on_s3 else {}
        return {name: request.getfixturevalue(each).new_url() for name, each in servers.items()}

    return settings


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
