"""A private service for the length of a `with` block."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from api.server import listen, running, url_of
from stabcore.base.temporary import temporary_folder
from worker.settings import Settings


@contextmanager
def embedded_service(data_dir: Path | None = None, workers: int | None = None) -> Iterator[str]:
    """Run the real API and workers on a free loopback port, and yield the base URL.

    Everything is stored in `data_dir`, by default a folder that is erased afterwards. URLs in the
    environment are ignored, so this never touches a shared deployment. The API runs in a thread of
    this process. The workers take a few seconds more to start; jobs wait for them.
    """
    with temporary_folder() as temporary, listen(0) as listener:
        settings = Settings(
            data_dir=data_dir or temporary,
            database_url=None,
            broker_url=None,
            blob_url=None,
            root_path="",
            cors_origins="",
            log_level="WARNING",
        )
        if workers is not None:
            settings = settings.model_copy(update={"workers": workers})
        with running(settings, listener=listener, workers=True):
            yield url_of(listener)
