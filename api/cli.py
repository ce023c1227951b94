"""The `stabcore` command. Heavy imports wait until a command runs, so that help is instant."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="Port on 127.0.0.1; 0 picks a free one.",
)
data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where data sets, jobs and results are kept.  [default: ./stabcore-data]",
)
workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Worker processes.  [default: one a core, up to 8]"
)


@click.group()
@click.version_option(package_name="stabcore")
def main() -> None:
    """Measure how stable a feature selection is.

    STABCORE_* environment variables set up the database, the broker and the blob store.
    """


@main.command()
@port_option
@data_dir_option
@workers_option
def serve(port: int, **options: Any) -> None:
    """Run the API and the workers together."""
    _run_until_stopped(options, port=port, with_workers=True)


@main.command()
@port_option
@data_dir_option
def api(port: int, **options: Any) -> None:
    """Run the API alone."""
    _run_until_stopped(options, port=port, with_workers=False)


@main.command()
@data_dir_option
@workers_option
def worker(**options: Any) -> None:
    """Run workers alone."""
    _run_until_stopped(options, port=None, with_workers=True)


@main.command()
def demo() -> None:
    """Run two example studies on a private service, and print their results."""
    from api.demo import run_demo

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run_demo()


@main.command()
def openapi() -> None:
    """Print the OpenAPI document as YAML."""
    import yaml

    from api.app import openapi_document

    document = yaml.safe_dump(openapi_document(), sort_keys=False, allow_unicode=True, width=100)
    sys.stdout.buffer.write(document.encode())


def _run_until_stopped(options: dict[str, Any], *, port: int | None, with_workers: bool) -> None:
    from pydantic import ValidationError
    from sqlalchemy.exc import DBAPIError

    from api.server import listen, running, url_of
    from worker.logs import configure_logging
    from worker.settings import PREFIX, Settings

    try:
        settings = Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (f"{PREFIX}{str(f['loc'][0]).upper()}: {f['msg']}." for f in error.errors())
        raise click.ClickException(" ".join(faults)) from error
    configure_logging(settings)

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _interrupt_once)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        try:
            listener = None if port is None else stack.enter_context(listen(port))
        except OSError as error:
            message = f"Cannot use port {port}: {os.strerror(error.errno or 0)}. Try --port."
            raise click.ClickException(message) from error
        try:
            stack.enter_context(running(settings, listener=listener, workers=with_workers))
        except DBAPIError as error:
            raise click.ClickException(f"Cannot open the database: {error.orig}") from error
        except OSError as error:
            raise click.ClickException(f"Cannot store data: {error}") from error

        if listener is not None:
            click.echo(f"Stabcore is at {url_of(listener)} (try /docs). Ctrl-C stops it.")
        if with_workers:
            click.echo(f"Starting {settings.workers} worker(s). The first start compiles kernels.")
        while True:
            time.sleep(1)


def _interrupt_once(*_: object) -> None:
    """Further signals must not cut the clean-up short. It has deadlines of its own."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt
