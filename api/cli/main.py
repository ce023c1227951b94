"""The `stabcore` command. Heavy imports wait until a command runs, so that help is instant."""

import gc
import os
import signal
import socket
import sys
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING, Any

import click

from api.cli.keys import keys
from api.cli.options import data_dir_option, explaining_store_errors, load_settings, opened_store
from api.cli.predict import predict, transfer, validate
from api.cli.run import run

if TYPE_CHECKING:
    from worker.settings import Settings

host_option = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Address to listen on. Any other needs an API key to exist.",
)
port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    show_default=True,
    help="0 picks a free one.",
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


main.add_command(keys)
main.add_command(predict)
main.add_command(run)
main.add_command(transfer)
main.add_command(validate)


@main.command()
@host_option
@port_option
@data_dir_option
@workers_option
def serve(host: str, port: int, **options: Any) -> None:
    """Run the API and the workers together, once the tables are up to date."""
    _run_until_stopped(options, address=(host, port), with_workers=True, migrates=True)


@main.command()
@host_option
@port_option
@data_dir_option
def api(host: str, port: int, **options: Any) -> None:
    """Run the API alone."""
    _run_until_stopped(options, address=(host, port), with_workers=False)


@main.command()
@data_dir_option
@workers_option
def worker(**options: Any) -> None:
    """Run workers alone."""
    _run_until_stopped(options, address=None, with_workers=True)


@main.command()
@data_dir_option
def migrate(**options: Any) -> None:
    """Bring the database's tables up to date."""
    _migrate(load_settings(**options))
    click.echo("The tables are up to date.")


@main.command()
@data_dir_option
def check(**options: Any) -> None:
    """Exit with 0 if the database, the blob store and the broker all answer."""
    from kombu.exceptions import OperationalError

    from stabcore.store.pairing import check_paired
    from stabcore.store.schema import check_current
    from worker.broker import create_celery, wake_workers

    settings = load_settings(**options)
    with explaining_store_errors():
        store = settings.open_store()
        check_current(store.database)
        check_paired(store.database, store.blobs)
    try:
        wake_workers(create_celery(settings), 0)
    except OperationalError as error:
        raise click.ClickException(f"The broker cannot be used. {error}") from error
    click.echo("The database, the blob store and the broker answer.")


@main.command()
def demo() -> None:
    """Run two example studies on a private service, and print their results."""
    from api.cli.demo import run_demo

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run_demo()


@main.command()
def openapi() -> None:
    """Print the OpenAPI document as YAML."""
    import yaml

    from api.app import openapi_document

    document = yaml.safe_dump(openapi_document(), sort_keys=False, allow_unicode=True, width=100)
    sys.stdout.buffer.write(document.encode())


def _migrate(settings: "Settings") -> None:
    from stabcore.store.schema import is_outdated

    with explaining_store_errors():
        store = settings.open_store()
        with closing(store.database):
            if is_outdated(store.database):
                note = "Migrating the tables of an earlier release, which will no longer open them."
                click.echo(note, err=True)
            store.migrate()


def _run_until_stopped(
    options: dict[str, Any],
    *,
    address: tuple[str, int] | None,
    with_workers: bool,
    migrates: bool = False,
) -> None:
    from api.server import running, url_of
    from worker.logs import configure_logging
    from worker.supervisor import PoolError

    settings = load_settings(**options)
    configure_logging(settings)

    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, _interrupt_once)
    try:
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            # The port comes first: if it is taken, an earlier release may still be running.
            listener = stack.enter_context(_listen(*address)) if address else None
            if migrates:
                _migrate(settings)
            if address:
                _check_keys(address[0], settings)
            with explaining_store_errors():
                roles = running(settings, listener=listener, workers=with_workers)
                gave_up = stack.enter_context(roles)
            gc.freeze()  # Or every full collection walks all that was imported, and stalls polls.

            if listener is not None:
                click.echo(f"Stabcore is at {url_of(listener)} (try /docs). Ctrl-C stops it.")
            if with_workers:
                count = settings.workers
                click.echo(f"Starting {count} worker(s). The first start compiles kernels.")
            while not gave_up.wait(1):
                pass
    except PoolError as error:
        raise click.ClickException(str(error)) from error


def _check_keys(host: str, settings: "Settings") -> None:
    """Whatever opens the API to others needs a key to exist."""
    from api.server import LOOPBACK

    openings = {
        f"Serving on {host}": host not in LOOPBACK,
        "STABCORE_ROOT_PATH": settings.root_path,
        "STABCORE_CORS_ORIGINS": settings.cors_origins,
    }
    if opening := next((name for name, is_used in openings.items() if is_used), None):
        with opened_store(data_dir=settings.data_dir) as store:
            if all(key.revoked_at for key in store.keys.all()):
                message = f"{opening} needs an API key. Run `stabcore keys create NAME` first."
                raise click.ClickException(message)


def _listen(host: str, port: int) -> socket.socket:
    from api.server import listen

    try:
        return listen(port, host)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        message = f"Cannot use port {port} on {host}: {cause}. Try --port or --host."
        raise click.ClickException(message) from error


def _interrupt_once(*_: object) -> None:
    """Further signals must not cut the clean-up short. It has deadlines of its own."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    raise KeyboardInterrupt
