"""What the commands that open the store share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from stabcore.store import Store
    from worker.settings import Settings

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where data sets, jobs and results are kept.  [default: ./stabcore-data]",
)


def load_settings(**options: Any) -> "Settings":
    """The environment's settings, overridden by the options that were given."""
    from pydantic import ValidationError

    from worker.settings import PREFIX, Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (
            f"{PREFIX}{str(each['loc'][0]).upper().removeprefix(PREFIX)}: "
            f"{each['msg'].removeprefix('Value error, ')}."
            for each in error.errors()
        )
        raise click.ClickException(" ".join(faults)) from None


@contextmanager
def explaining_store_errors() -> Iterator[None]:
    from stabcore.store.errors import SetupError, UnavailableError

    try:
        yield
    except UnavailableError as error:
        raise click.ClickException(repr(error)) from error
    except SetupError as error:
        raise click.ClickException(str(error)) from error
    except OSError as error:
        raise click.ClickException(f"Cannot store data: {error}") from error


@contextmanager
def opened_store(**options: Any) -> Iterator["Store"]:
    with explaining_store_errors():
        store = load_settings(**options).open_store()
        with closing(store.database):
            store.set_up()
            yield store
