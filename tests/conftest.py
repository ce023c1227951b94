import os
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.harness.servers import S3, Postgres, Redis

NO_REFERENCE = "STABCORE_REFERENCE_DIR does not name a folder of reference data"
CLUSTER_TESTS = Path(__file__).parent / "cluster"
# The tests in these folders run again on the cluster's servers, if they have a back end.
ON_ANY_BACKEND = ("api", "cli", "store", "worker")

pytest_plugins = ["tests.fixtures.service", "tests.fixtures.store"]


def pytest_addoption(parser):
    parser.addoption(
        "--cluster",
        action="store_true",
        help="Run tests/cluster, the thorough tests and each test that has a back end, on Redis, "
        "PostgreSQL and S3.",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    """Every run draws the same examples, unless `--hypothesis-seed` asks for others."""
    config.addinivalue_line("markers", "thorough: costly, so it runs only with --cluster")
    if config.option.hypothesis_seed is None:
        config.option.hypothesis_seed = "0"
    # On CI, Hypothesis would turn to a fixed seed of its own, and ignore the option.
    settings.register_profile("seeded", derandomize=False, database=None, deadline=None)
    settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """A compressed file holds the time, and a test's name must be the same in every process."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        is_extra = CLUSTER_TESTS in item.path.parents or bool(item.get_closest_marker("thorough"))
        if config.getoption("cluster"):
            has_backend = "new_backend" in item.fixturenames and "browser" not in item.fixturenames
            return is_extra or (has_backend and item.path.parent.name in ON_ANY_BACKEND)
        return not is_extra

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

    def backend(on_s3=False):
        if not request.config.getoption("cluster"):
            return {}
        servers = {"database_url": "postgres", "broker_url": "broker"}
        servers |= {"blob_url": "s3"} if on_s3 else {}
        return {name: request.getfixturevalue(each).new_url() for name, each in servers.items()}

    return backend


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
