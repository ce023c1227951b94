"""Two studies over HTTP, on data that needs no download."""

import time
from typing import Any

import httpx
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from sklearn.datasets import load_breast_cancer

from api.embedded import embedded_service

VARIANTS: list[dict[str, Any]] = [{}, {"ensemble": {}}]
SELECTORS = [
    {"method": method, **variant}
    for method in ("f_statistic", "relieff", "svm_rfe", "mrmr")
    for variant in VARIANTS
]
K = 10
COLUMNS = {
    "dice": "Dice",
    "nogueira": "Nogueira",
    "svm_accuracy": "SVM accuracy",
    "precision_true": "Share of true features",
}
POLL_SECONDS = 0.1


def run_demo() -> None:
    console = Console(highlight=False)
    console.print("Starting the API and the workers. The first start compiles the kernels.")
    with (
        embedded_service() as url,
        httpx.Client(base_url=f"{url}/v1", timeout=60, trust_env=False) as http,
    ):
        cancer = _body(http.post("/datasets", json=_breast_cancer()))
        # Bags cost little on wide data, where they matter, and much on many samples.
        _study(console, http, "Breast cancer", cancer, SELECTORS[:: len(VARIANTS)])
        wide = _body(http.post("/datasets/synthetic", json={"n_features": 1000, "n_samples": 100}))
        _study(console, http, "Generated wide data", wide, SELECTORS)
    console.print(
        f"\nDice is the overlap between the top-{K} lists of two training sets."
        "\nE- marks an ensemble over bootstrap bags. For your own data, run `make serve`."
    )


def _breast_cancer() -> dict[str, Any]:
    cancer = load_breast_cancer()
    return {
        "features": cancer.feature_names.tolist(),
        "samples": [f"patient-{number}" for number in range(len(cancer.data))],
        "labels": cancer.target_names[cancer.target].tolist(),
        "values": cancer.data.tolist(),
    }


def _study(
    console: Console,
    http: httpx.Client,
    name: str,
    dataset: dict[str, Any],
    selectors: list[dict[str, Any]],
) -> None:
    shape = f"{dataset['n_samples']} samples, {dataset['n_features']:,} features"
    console.print(f"\n[bold]{name}[/]: {shape}")
    request = {
        "dataset_id": dataset["id"],
        "selectors": selectors,
        "top_k": [K],
        "measures": ["dice", "nogueira"],
        "classifiers": ["svm"],
    }
    job = _body(http.post("/jobs", json=request))
    with Progress(console=console) as progress:
        bar = progress.add_task(job["status"])
        while not job["done"]:
            time.sleep(POLL_SECONDS)
            job = _body(http.get(f"/jobs/{job['id']}"))
            progress.update(bar, description=job["status"], completed=100 * job["progress"])
    result = _body(http.get(f"/jobs/{job['id']}/result"))
    console.print(_table(result["metrics"]))
    for warning in result["warnings"]:
        console.print(f"Note: {warning['message']}", markup=False)


def _table(metrics: list[dict[str, Any]]) -> Table:
    values = {(row["selector"], row["metric"]): row["value"] for row in metrics}
    shown = [metric for metric in COLUMNS if any(row["metric"] == metric for row in metrics)]
    table = Table("Selector", *(COLUMNS[metric] for metric in shown))
    for selector in dict.fromkeys(row["selector"] for row in metrics):
        cells = (values.get((selector, metric)) for metric in shown)
        table.add_row(selector, *("" if value is None else f"{value:.2f}" for value in cells))
    return table


def _body(response: httpx.Response) -> Any:
    if response.is_error:
        raise SystemExit(f"{response.request.url.path}: {response.json()['detail']}")
    return response.json()
