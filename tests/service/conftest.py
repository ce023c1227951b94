from contextlib import closing

import pytest

from stabcore.dataset import Dataset
from stabcore.store import Store

from .harness import LONG_STUDY, Service, toy_data

WIDE = toy_data(n_samples=60, n_features=2000)


@pytest.fixture(scope="package")
def service(tmp_path_factory):
    with Service("serve", tmp_path_factory.mktemp("service"), workers=2) as service:
        yield service


@pytest.fixture(scope="package")
def client(service):
    return service.client


@pytest.fixture(scope="package")
def toy_id(client):
    return client.upload(toy_data())


@pytest.fixture(scope="package")
def wide_id(client):
    return client.upload(WIDE)


@pytest.fixture(scope="package")
def undisturbed(client, wide_id):
    """The bytes of the long study, run by two workers with nothing going wrong."""
    return client.outcome(client.run(wide_id, LONG_STUDY))


@pytest.fixture
def store(tmp_path):
    store = Store(f"sqlite:///{tmp_path}/state.sqlite", (tmp_path / "blobs").as_uri())
    with closing(store.database):
        store.database.migrate()
        yield store


@pytest.fixture
def dataset():
    return Dataset.build(**toy_data())
