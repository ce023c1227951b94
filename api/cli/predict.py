"""`stabcore predict`: score new samples with a signature. Heavy imports wait until it runs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from api.cli.exits import INPUT, OUTPUT, connected, exiting_on_refusal, in_a_folder
from api.cli.options import ReadingCommand

if TYPE_CHECKING:
    from stabcore.base.signature import Predictions


@click.command(cls=ReadingCommand, model="FileOptions")
@click.argument("signature")
@click.argument("file", type=INPUT)
@click.option("--annotations", type=INPUT, help="A sample sheet with the covariates.")
@click.option("--output", type=OUTPUT, callback=in_a_folder, help="Write the table here.")
@click.option("--json", "as_json", is_flag=True, help="Give JSON, and not CSV.")
@click.option("--url", help="A running service. SIGNATURE is then the id of one of its jobs.")
def predict(
    signature: str, file: Path, output: Path | None, as_json: bool, url: str | None, **reading: Any
) -> None:
    """Score the samples in FILE with SIGNATURE, a file from `stabcore run --signature`."""
    from stabcore.report import spreadsheets
    from stabcore.report.words.formatting import printable

    if url:
        with connected(url, reading) as client:
            found = client.predict(signature, file, **reading)
    else:
        with exiting_on_refusal(reading):
            found = _predict_here(signature, file, reading)
    for notice in found.warnings:
        click.echo(f"Note: {printable(notice.message)}", err=True)
    text = found.model_dump_json() if as_json else "".join(spreadsheets.predictions(found.items))
    if output:
        output.write_bytes(text.encode())
    else:
        sys.stdout.buffer.write(text.removeprefix(spreadsheets.BYTE_ORDER_MARK).encode())


def _predict_here(path: str, file: Path, reading: dict[str, Any]) -> "Predictions":
    from pydantic import ValidationError

    from stabcore.analyses.signature.model import predict_file
    from stabcore.base.signature import Signature

    try:
        signature = Signature.model_validate_json(Path(path).read_bytes())
    except (OSError, ValidationError) as error:
        message = f"{path!r} is not a signature that `stabcore run --signature` or a service wrote."
        raise click.BadParameter(message, param_hint="SIGNATURE") from error
    return predict_file(signature, file, **reading)
