"""Two studies and a signature's predictions over HTTP, on data that needs no download."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from sklearn.datasets import load_breast_cancer

from api.cli.studies import Finished, run_there
from api.cli.terminal import print_findings
from api.embedded import embedded_service
from stabcore.base.resources import DatasetInfo
from stabcore.base.shorthand import selector_fields
from stabcore.base.signature import Prediction
from stabcore.client import Client
from stabcore.report.words.formatting import percent

REPORT = Path("stabcore-report.html")


def run_demo() -> None:
    console = Console(highlight=False)
    console.print("Starting the API and the workers. The first start compiles the kernels.")
    with embedded_service() as url, Client(url, trust_env=False) as client:
        wide = client.generate(n_features=1000, n_samples=100, n_true=4)
        selectors = ["panel", "f_statistic", "svm_rfe", "mrmr", "E-relieff", "G-f_statistic"]
        done = _study(console, client, wide, selectors=list(map(selector_fields, selectors)))
        done.writers["report"](REPORT)

        cancer = load_breast_cancer(as_frame=True)
        table = cancer.data.assign(diagnosis=cancer.target_names[cancer.target])
        table.index = table.index.map("patient-{}".format).rename("sample")
        with TemporaryDirectory() as folder:
            pilot, new = Path(folder, "Breast cancer.csv"), Path(folder, "new.csv")
            table[::5].to_csv(pilot)
            table[1::5][::15].drop(columns="diagnosis").to_csv(new)
            _study(console, client, client.upload(pilot), forecast=None)
            _score(console, client.predict(next(client.jobs()).id, new).items, table["diagnosis"])
    console.print("\nE- marks an ensemble over bootstrap bags, and G- a selection among groups.")
    console.print("For your own data, run `make serve` and open its address in a browser.")
    console.print(f"The report: {REPORT.resolve()}", markup=False, soft_wrap=True)


def _study(console: Console, client: Client, dataset: DatasetInfo, **study: Any) -> Finished:
    console.print()
    console.rule(dataset.name or "", align="left")
    done = run_there(console, client, dataset, study)
    print_findings(console, done.findings, done.shortlist, done.signature)
    return done


def _score(console: Console, items: list[Prediction], truth: Any) -> None:
    console.rule("The signature, on patients that the study never saw", align="left")
    table = Table("Sample", "Predicted", "Probability", "Diagnosis", box=box.SIMPLE_HEAD)
    for each in items:
        share = max((each.probabilities or {}).values())
        table.add_row(each.sample, str(each.predicted), percent(share), truth[each.sample])
    console.print(table)
