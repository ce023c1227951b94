"""`stabcore predict`, `validate` and `transfer`. Heavy imports wait until they run."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from api.cli.exits import INPUT, OUTPUT, connected, exiting_on_refusal, in_a_folder
from api.cli.options import ReadingCommand, blocks_option

if TYPE_CHECKING:
    from stabcore.base.signature import Signature

# They would steer a terminal. The ends of a CSV file's lines stay.
CONTROLS = re.compile(r"(?!\r?\n)[\x00-\x1f\x7f-\x9f]")


align_option = click.option(
    "--align", is_flag=True, help="First transfer the signature to each batch that has moved."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Give JSON.")


def _on_new_samples(command: Callable[..., None]) -> Callable[..., None]:
    parameters = (
        click.argument("signature"),
        click.argument("file", type=INPUT),
        click.option("--annotations", type=INPUT, help="A sample sheet."),
        blocks_option,
        click.option(
            "--feature-map", type=INPUT, help="Two columns: the names here and in the study."
        ),
        click.option(
            "--url", help="A running service. SIGNATURE is then the id of one of its jobs."
        ),
        click.option("-k", type=int, help="With --url: the signature of this list length."),
        click.option("--list", "given", help="With --url: that of this one of the job's lists."),
        click.option("--site", help="With --url: the name of a site that it is transferred to."),
    )
    for parameter in reversed(parameters):
        command = parameter(command)
    return command


@click.command(cls=ReadingCommand, model="NewSampleOptions")
@_on_new_samples
@align_option
@json_option
@click.option("--output", type=OUTPUT, callback=in_a_folder, help="Write the table here.")
def predict(output: Path | None, as_json: bool, **given: Any) -> None:
    """Score the samples in FILE with SIGNATURE, a file from `stabcore run --signature`."""
    from stabcore.report import spreadsheets

    found = _ask("predict", **given)
    text = found.model_dump_json() if as_json else "".join(spreadsheets.predictions(found.items))
    if output:
        output.write_bytes(text.encode())
    else:
        sys.stdout.buffer.write(_escaped(text.removeprefix(spreadsheets.BYTE_ORDER_MARK)).encode())


@click.command(cls=ReadingCommand, model="KnownSampleOptions")
@_on_new_samples
@align_option
@json_option
def validate(as_json: bool, **given: Any) -> None:
    """Judge SIGNATURE on the samples in FILE, whose outcome is known. Nothing is refitted."""
    from rich.console import Console

    from api.cli.validation import print_validation

    found = _ask("validate", **given)
    if as_json:
        click.echo(_escaped(found.model_dump_json()))
    else:
        print_validation(Console(), found)


@click.command(cls=ReadingCommand, model="KnownSampleOptions")
@_on_new_samples
@click.option(
    "--signature", "output", type=OUTPUT, callback=in_a_folder, help="Write the site's here."
)
def transfer(output: Path | None, site: str | None, **given: Any) -> None:
    """Lock SIGNATURE for another site or platform, from the batch in FILE.

    It uses whichever outcomes FILE has. With none, the batch must hold every class.
    """
    if not (site if given["url"] else output):
        raise click.UsageError("Name the new signature: --signature FILE, or --site with --url.")
    named: dict[str, Any] = {"name": site, "site": None} if given["url"] else {"site": site}
    signature = _ask("transfer", **given | named).signature
    if output:
        output.write_bytes(signature.model_dump_json().encode())
    click.echo(
        f"Transferred with {signature.site.n_samples} samples, of which {signature.site.n_known} "
        "had an outcome. Validate it on others from that site."
    )


def _escaped(text: str) -> str:
    """As JSON spells a control character, so JSON still reads the same."""
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _ask(
    what: str,
    signature: str,
    file: Path,
    url: str | None,
    k: int | None,
    given: str | None,
    site: str | None,
    **reading: Any,
) -> Any:
    from stabcore.report.words.formatting import printable

    if url:
        with connected(url, reading) as client:
            found = getattr(client, what)(signature, file, k=k, list=given, site=site, **reading)
    elif k is not None or given or site:
        raise click.UsageError(
            "A file holds one signature, so -k, --list and --site go with --url."
        )
    else:
        from stabcore.analyses.signature.model import predict_file
        from stabcore.analyses.signature.transfer import transfer_file
        from stabcore.analyses.signature.validation import validate_file

        with exiting_on_refusal(reading):
            runs: dict[str, Callable[..., Any]] = {
                "predict": predict_file,
                "validate": validate_file,
                "transfer": transfer_file,
            }
            found = runs[what](_loaded(signature), file, **reading)
    for notice in found.warnings:
        click.echo(f"Note: {printable(notice.message)}", err=True)
    return found


def _loaded(path: str) -> "Signature":
    from pydantic import ValidationError

    from stabcore.analyses.signature.soundness import checked_steps
    from stabcore.base.signature import Signature

    try:
        signature = Signature.model_validate_json(Path(path).read_bytes())
    except (OSError, ValidationError) as error:
        message = f"{path!r} is not a signature that `stabcore run --signature` or a service wrote."
        raise click.BadParameter(message, param_hint="SIGNATURE") from error
    checked_steps(signature)
    return signature
