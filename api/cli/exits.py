"""Exit codes, and the errors that lead to them."""

import os
import re
import shlex
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

if TYPE_CHECKING:
    from stabcore.base.errors import InputError
    from stabcore.base.problems import Problem
    from stabcore.client import Client

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


class Exit(IntEnum):
    """0 is success, and 2 is click's code for a wrong command line."""

    JOB_FAILED = 1
    REFUSED = 3
    NO_SERVICE = 4
    NO_SIGNAL = 5
    INTERRUPTED = 130


def in_a_folder(_context: click.Context, _option: click.Parameter, path: Path | None) -> Any:
    """Find out before the work, not after it, that its output has nowhere to go."""
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.BadParameter(f"'{path.parent}' is not a folder that can be written to.")
    return path


@contextmanager
def exiting_on_refusal(options: Collection[str]) -> Iterator[None]:
    """For work in this process. An error about one of the `options` names it."""
    from pydantic import ValidationError

    from stabcore.base.errors import InputError

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A closed terminal, unless `nohup` has turned that off.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        yield
    except InputError as error:
        stop(Exit.REFUSED, _as_options(str(error), error, options))
    except ValidationError as error:
        faults = (
            f"/{'/'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:3]
        )
        stop(Exit.REFUSED, " ".join(faults))
    except KeyboardInterrupt:
        stop(Exit.INTERRUPTED, "Interrupted.")


@contextmanager
def connected(url: str, options: Collection[str]) -> Iterator["Client"]:
    """The same for work in a service."""
    import httpx

    from stabcore.client import Client, ServiceError

    try:
        with exiting_on_refusal(options), Client(url, os.environ.get("STABCORE_API_KEY")) as client:
            yield client
    except ServiceError as error:
        problem = error.problem
        refused = (
            problem.status in (400, 404, 409, 413, 415, 422) and error.kind != "unexpected-reply"
        )
        stop(
            Exit.REFUSED if refused else Exit.NO_SERVICE,
            _as_options(problem.detail, problem, options),
        )
    except (httpx.TransportError, httpx.InvalidURL) as error:
        stop(Exit.NO_SERVICE, f"The service does not answer: {error}")


def stop(code: Exit, message: str) -> NoReturn:
    from stabcore.report.words.formatting import printable

    click.echo("Error: " + "\n  ".join(map(printable, message.split("\n"))), err=True)
    sys.exit(code)


def _as_options(message: str, about: "InputError | Problem", options: Collection[str]) -> str:
    """The message, with the command's options in place of fields, and a line for each choice."""

    def option(field: str) -> str:
        return f"--{field.replace('_', '-')}"

    def spelled(found: re.Match[str]) -> str:
        return option(found[1]) if found[1] in options else found[0]

    message = re.sub(r"(?:the fields? |the upload's )?`(\w+)`", spelled, message)
    field = (about.pointer or "").removeprefix("/")
    message += f" See {option(field)}." * (field in options and option(field) not in message)
    for choice in (each for each in about.choices or () if set(each.fields) <= set(options)):
        given = " ".join(f"{option(k)} {shlex.quote(value)}" for k, value in choice.fields.items())
        message += f"\n{given}   {choice.description}"
    return message
