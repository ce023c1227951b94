"""`stabcore run`: from a file to the answer. Heavy imports wait until it runs."""

import atexit
import csv
import gc
import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import click

from api.cli.exits import INPUT, OUTPUT, Exit, connected, exiting_on_refusal, in_a_folder, stop
from api.cli.options import ARGUMENTS, ReadingCommand, blocks_option

# The options that are a job's fields, and those that make up one of its objects.
JOB_FIELDS = (
    "preset",
    "top_k",
    "max_features",
    "decline",
    "horizon",
    "lists",
    "subgroups",
    "seed",
    "pattern",
)
JOB_OBJECTS = {
    "decision": ("positive", "specificity", "sensitivity", "prevalence"),
    "contrast": ("sides", "order", "interaction"),
}


def _taken(options: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """Take these out of the options, and return those that were given."""
    found = {name: options.pop(name) for name in names}
    return {
        name: each for name, each in found.items() if each not in (None, ()) and each is not False
    }


def _json_object(_context: click.Context, _option: click.Parameter, file: IO[bytes] | None) -> Any:
    if not file:
        return {}
    try:
        with file:  # Click would leave it open if the command is refused.
            study = json.load(file)
    except ValueError as error:
        raise click.BadParameter(f"It is not JSON: {error}.") from error
    if not isinstance(study, dict):
        raise click.BadParameter("It must hold one JSON object, with the fields of a job.")
    return study


def _listed(_context: click.Context, _option: click.Parameter, given: Any) -> Any:
    """Names between commas. One that holds a comma stands in double quotes."""
    rows = csv.reader([given] if isinstance(given, str) else given or (), skipinitialspace=True)
    return next(rows) if isinstance(given, str) else tuple(rows)


def _commands(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> Any:
    commands = {name: command for name, _, command in (each.partition("=") for each in given)}
    if len(commands) < len(given) or not all([*commands, *map(str.strip, commands.values())]):
        raise click.BadParameter("Write each as NAME=COMMAND, with a name of its own.")
    return commands


def _lists(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    """Features between commas, or in a file with one a line."""
    found = []
    for name, _, text in (each.partition("=") for each in given):
        if not name or not text:
            raise click.BadParameter("Write each as NAME=A,B,C or as NAME=FILE.")
        features = _listed(context, option, text)
        if os.path.isfile(text):
            features = Path(text).read_text("utf-8-sig", "replace").splitlines()
        found.append({"name": name, "features": list(filter(None, map(str.strip, features)))})
    return found or None


@click.command(cls=ReadingCommand, model="Options")
@click.argument("file", type=INPUT)
@click.option("--annotations", type=INPUT, help="A sample sheet.")
@blocks_option
@click.option("--sets", type=INPUT, multiple=True, help="A GMT file, such as pathways. Repeatable.")
@click.option("--test", type=INPUT, help="Samples to take the performance on, read as FILE is.")
@click.option("--test-annotations", type=INPUT, help="Their sample sheet.")
@click.option(
    "--test-block", "test_blocks", type=INPUT, multiple=True, help="In the blocks' order."
)
@click.option(
    "--compare",
    "sides",
    metavar="A,B",
    multiple=True,
    callback=_listed,
    help="Classes that make one side. Give two or more.",
)
@click.option(
    "--order", metavar="I,II,III", callback=_listed, help="Ask for a trend over these classes."
)
@click.option("--interaction", metavar="COLUMN", help="Ask whether the effect differs with it.")
@click.option("--pattern", type=click.Choice(["level", "change"]), help="With visits: only this.")
@click.option("--only-block", multiple=True, help="Study this block, by name. Repeatable.")
@click.option("--preset", help="stability_study or ses.")
@click.option("--selector", multiple=True, help="Such as svm_rfe or E-relieff. Repeatable.")
@click.option(
    "--external",
    metavar="NAME=COMMAND",
    multiple=True,
    callback=_commands,
    help="A selector of your own. It gets a CSV file as its last argument, and prints a feature a "
    "line, best first. Repeatable.",
)
@click.option(
    "--unranked", metavar="NAME", multiple=True, help="An --external that prints a set in no order."
)
@click.option("-k", "--top-k", type=int, multiple=True, help="A list length. Repeatable.")
@click.option("--max-features", type=int, help="The longest list to recommend.  [default: 20]")
@click.option(
    "--preprocess",
    type=click.Choice(["library_size", "log2", "binarize", "none"]),
    multiple=True,
    help="A step in place of the assay's own. Repeatable.",
)
@click.option(
    "--decline", multiple=True, help="A column that follows from the outcome. Repeatable."
)
@click.option("--positive", help="The class that the signature is to find, with a threshold.")
@click.option("--specificity", type=float, help="With --positive: the threshold's, such as 0.9.")
@click.option("--sensitivity", type=float, help="Or its sensitivity.")
@click.option("--prevalence", type=float, help="With --positive: for the predictive values.")
@click.option("--horizon", type=float, help="For survival: give the risk of an event by this time.")
@click.option(
    "--subgroup", "subgroups", multiple=True, help="A column to give performance by. Repeatable."
)
@click.option(
    "--list",
    "lists",
    metavar="NAME=A,B,C",
    multiple=True,
    callback=_lists,
    help="A list of your own to score, or NAME=FILE with a feature a line. Repeatable.",
)
@click.option("--signature-of", metavar="NAME", help="With --signature: that of this --list.")
@click.option("--seed", type=int)
@click.option(
    "--study", type=click.File("rb"), callback=_json_object, help="Job fields, as a JSON file."
)
@click.option("--report", type=OUTPUT, callback=in_a_folder, help="Write the HTML report here.")
@click.option(
    "--paper",
    type=OUTPUT,
    callback=in_a_folder,
    help="Write a ZIP file with every table and figure, the methods and a checklist.",
)
@click.option("--shortlist", type=OUTPUT, callback=in_a_folder, help="Write it here, as CSV.")
@click.option("--associations", type=OUTPUT, callback=in_a_folder, help="Write every test, as CSV.")
@click.option("--set-tests", type=OUTPUT, callback=in_a_folder, help="Write every set, as CSV.")
@click.option("--signature", type=OUTPUT, callback=in_a_folder, help="Write the model, as JSON.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--require-signal", is_flag=True, help="Exit with 5 on any other verdict, even depends."
)
@click.option(
    "--workers", type=click.IntRange(1), help="Processes.  [default: one a core, up to 8]"
)
@click.option("--url", help="A running service. By default, the study runs in this process.")
def run(
    file: Path,
    test: Path | None,
    test_annotations: Path | None,
    test_blocks: tuple[Path, ...],
    only_block: tuple[str, ...],
    selector: tuple[str, ...],
    external: dict[str, str],
    unranked: tuple[str, ...],
    preprocess: tuple[str, ...],
    study: dict[str, Any],
    report: Path | None,
    paper: Path | None,
    shortlist: Path | None,
    associations: Path | None,
    set_tests: Path | None,
    signature: Path | None,
    signature_of: str | None,
    as_json: bool,
    require_signal: bool,
    workers: int | None,
    url: str | None,
    **upload: Any,
) -> None:
    """Study FILE, and print the verdict and the features to take.

    With --url, the API key is read from STABCORE_API_KEY.

    \b
    Exit codes:
        0  done                    3  the file or the study was refused
        1  the job failed          4  the service is away, or refused the key
        2  a wrong command line    5  see --require-signal
      130  interrupted; the job is canceled
    """
    if stray := set(unranked) - external.keys():
        raise click.BadParameter(f"No --external is named {min(stray)!r}.", param_hint="--unranked")
    if (test_annotations or test_blocks) and not test:
        raise click.BadParameter("It goes with --test.", param_hint="--test-annotations")
    # Most objects here are the libraries' own, and going over them takes a tenth of a short run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)

    from rich.console import Console

    from api.cli.studies import run_here, run_there
    from api.cli.terminal import print_answers, print_findings
    from stabcore.base.cores import default_workers
    from stabcore.base.outside import with_external
    from stabcore.base.shorthand import selector_fields
    from stabcore.base.signature import why_no_signature
    from stabcore.report.words.formatting import printable

    study |= _taken(upload, JOB_FIELDS)
    for field, parts in JOB_OBJECTS.items():
        if given := _taken(upload, parts):
            study[field] = {name.replace("sides", "classes"): each for name, each in given.items()}
    if only_block:
        study["blocks"] = only_block
    if selector:
        study["selectors"] = list(map(selector_fields, selector))
    if external and isinstance(named := study.get("selectors") or [], list):
        study["selectors"] = with_external(named, external, unranked)
    if preprocess:
        study["preprocessing"] = {step: True for step in preprocess if step != "none"}
    files = {"file": test, "annotations": test_annotations, "blocks": test_blocks, "sets": ()}
    tested: dict[str, Any] = upload | files if test else {}

    messages, workers = Console(stderr=True), workers or default_workers()
    with ExitStack() as stack:
        if url:
            client = stack.enter_context(connected(url, upload))
            dataset = client.upload(file, **upload)
            if tested:
                study["test_dataset_id"] = client.upload(**tested).id
            done = run_there(messages, client, dataset, study, external, workers)
        else:
            stack.enter_context(exiting_on_refusal(upload))
            done = run_here(messages, upload | {"file": file}, tested, study, external, workers)
        result = done.findings.result
        if as_json:
            click.echo(result.model_dump_json())
        else:
            print_findings(Console(), done.findings, done.shortlist, done.signature)
            if result.verdict and result.verdict.depends_on:
                print_answers(
                    Console(), result.verdict, click.get_current_context().meta[ARGUMENTS]
                )
        paths = {"report": report, "features.csv": shortlist, "associations.csv": associations}
        paths["paper.zip"] = paper
        if shortlist and not done.findings.offers_list:
            del paths["features.csv"]
            click.echo("No shortlist was written, as the study offers no list.", err=True)
        if result.sets:
            paths["sets.csv"] = set_tests
        elif set_tests:
            click.echo("No sets were written, as the study tested none. See --sets.", err=True)
        for what, path in paths.items():
            if path:
                done.writers[what](path)
        if signature and (
            model := done.signature_of(signature_of) if signature_of else done.signature
        ):
            signature.write_text(model.model_dump_json(), "utf-8")
            paths["signature"] = signature
        elif signature:
            click.echo(f"No signature was written. {printable(why_no_signature(result))}", err=True)
    for path in filter(None, paths.values()):
        click.echo(f"Wrote {click.format_filename(path)}", err=True)
    if require_signal and not (result.verdict and result.verdict.conclusion == "signal"):
        stop(Exit.NO_SIGNAL, result.verdict.text if result.verdict else "The study has no verdict.")
