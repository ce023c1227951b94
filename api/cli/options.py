"""The options that several commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import click

from api.cli.exits import INPUT

if TYPE_CHECKING:
    from stabcore.store import Store
    from worker.settings import Settings

# Where a command finds the words that it was called with.
ARGUMENTS = "stabcore.arguments"

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where data sets, jobs and results are kept.  [default: ./stabcore-data]",
)
blocks_option = click.option(
    "--blocks",
    "--block",
    type=INPUT,
    multiple=True,
    help="A further file of features, such as another omics, joined by sample id. Repeatable.",
)


class ReadingCommand(click.Command):
    """A command with an option for each field of a model in `stabcore.base.options`.

    They are added on first use, as the list of commands must not wait for pydantic.
    """

    def __init__(self, *args: Any, model: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self._model: str | None = model

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta[ARGUMENTS] = [self.name, *args]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        if self._model:
            # Behind the files, and before the command's own options.
            at = 1 + [param.name for param in self.params].index("annotations")
            self.params[at:at], self._model = _options_of(self._model), None
        return super().get_params(ctx)


def _options_of(model: str) -> list[click.Parameter]:
    from stabcore.base import options

    found: list[click.Parameter] = []
    for name, field in getattr(options, model).model_fields.items():
        kinds, is_list = get_args(field.annotation), options.is_repeatable(field)
        choices = [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]
        option = click.Option(
            [f"--{name.replace('_', '-')}", *["--covariate"] * (name == "covariates")],
            type=click.Choice(choices) if choices else int if int in kinds else str,
            multiple=is_list,
            help=field.description.replace("`", "") + " Repeatable." * is_list,
        )
        found.append(option)
    return found


def load_settings(**options: Any) -> "Settings":
    """The environment's settings, overridden by the options that were given."""
    from pydantic import ValidationError

    from worker.settings import PREFIX, Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        faults = (
            f"{PREFIX}{str(each['loc'][0]).upper()}: {each['msg'].removeprefix('Value error, ')}."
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
