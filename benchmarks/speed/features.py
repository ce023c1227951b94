"""Each feature through the library, the command and HTTP, from files on disk, in elapsed time.

Each side has one process that computes.
"""

import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import stabcore
from benchmarks.speed import served
from benchmarks.speed.rows import Row, duration
from benchmarks.speed.versions import CURRENT
from stabcore.engine.study import run_study
from stabcore.engine.warmup import warm_up
from stabcore.intake import read_table
from stabcore.library.evaluation import Evaluation
from stabcore.planning.spec import StudySpec

# Samples and features.
SIZES = {"small": (60, 500), "large": (300, 10_000)}
CELLS_A_SAMPLE, CELL_TYPES = 100, 5
FILES = "plain.csv", "sheet.csv", "sets.gmt"


@dataclass(frozen=True)
class Case:
    file: Path
    upload: dict = field(default_factory=dict)
    lists: dict = field(default_factory=dict)

    @property
    def job(self):
        return {"lists": [{"name": name, "features": own} for name, own in self.lists.items()]}

    def in_library(self):
        data = read_table(self.file, **self.upload).dataset
        return run_study(StudySpec.model_validate(self.job), data)

    def by_command(self, *more):
        options = [f"--list={name}={','.join(own)}" for name, own in self.lists.items()]
        for name, value in self.upload.items():
            options += [f"--{name.replace('_', '-')}", *np.atleast_1d(value)]
        CURRENT.python("-m", "api", "run", self.file, "--workers", 1, *options, *more)

    def over_http(self, client):
        job = client.submit(client.upload(self.file, **self.upload).id, **self.job)
        return served.finished(client, job)


def table(rng, n_samples, n_features, prefix="s"):
    classes = np.arange(n_samples) % 2
    values = rng.normal(8, 1, (n_samples, n_features))
    values[:, :10] += 1.5 * classes[:, None]
    frame = pd.DataFrame(values.round(3)).add_prefix("G").rename(index=lambda at: f"{prefix}{at}")
    frame.insert(0, "class", np.array(["control", "case"])[classes])
    return frame.rename_axis("sample")


def cells(rng, n_donors, n_genes):
    donors = np.arange(n_donors * CELLS_A_SAMPLE) // CELLS_A_SAMPLE
    rates = np.tile(rng.lognormal(-1, 1, n_genes), (2, 1))
    rates[1, :10] *= 2
    frame = pd.DataFrame(rng.poisson(rates[donors % 2])).add_prefix("G")
    about = {"class": np.where(donors % 2, "case", "control"), "donor": [f"d{at}" for at in donors]}
    about["cell_type"] = [f"type {at}" for at in rng.integers(CELL_TYPES, size=len(donors))]
    return pd.concat([pd.DataFrame(about), frame], axis=1).rename_axis("cell")


def cases(folder, n_samples, n_features):
    rng, (plain, sheet, sets) = np.random.default_rng(0), map(folder.joinpath, FILES)
    table(rng, n_samples, n_features).to_csv(plain)
    table(rng, n_samples, n_features, "t").to_csv(folder / "site.csv")
    cells(rng, n_samples, n_features // CELL_TYPES).to_csv(folder / "cells.csv")
    columns = table(rng, n_samples, 999).drop(columns="class").add_prefix("lab_")
    words = columns.iloc[:, ::2].map(lambda value: "yes" if value > 8 else "no")
    columns.iloc[:, 1::2].join(words).to_csv(sheet)

    def members(count):
        return [f"G{at}" for at in rng.choice(n_features, count, replace=False)]

    lines = ("\t".join([f"set{at}", "-", *members(50)]) for at in range(n_features // 2))
    sets.write_text("\n".join(lines))
    return {
        "The study alone": Case(plain),
        "With a sheet of 1,000 columns": Case(plain, {"annotations": sheet}),
        "With a set for every two features": Case(plain, {"sets": [sets]}),
        "With ten given lists": Case(plain, lists={f"list{at}": members(20) for at in range(10)}),
        "From 100 cells a donor": Case(folder / "cells.csv", {"cell_type": "cell_type"}),
    }


def elapsed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def row(title, size, library, command, http):
    detail = f"command {duration(command)}, HTTP {duration(http)}"
    return Row(f"{title}, {size}", library, " s in the library", detail)


def features():
    warm_up()
    for size, shape in SIZES.items():
        with TemporaryDirectory() as name, served.warm_service(1) as client:
            folder = Path(name)
            for title, case in cases(folder, *shape).items():
                faces = case.in_library, case.by_command, partial(case.over_http, client)
                yield row(title, size, *map(elapsed, faces))
            yield from _after_a_study(folder, size, client)


def _after_a_study(folder, size, client):
    case, site, report = Case(folder / FILES[0]), folder / "site.csv", folder / "report.html"
    done, job, signature = case.in_library(), case.over_http(client), folder / "signature.json"
    case.by_command("--signature", signature)
    yield row(
        "The report (the command runs the study too)",
        size,
        elapsed(partial(Evaluation(done.result, done.archive).report, report)),
        elapsed(partial(case.by_command, "--report", report)),
        elapsed(partial(client.download, job.id, "report", report)),
    )

    def in_library():
        frame = pd.read_csv(site, index_col=0)
        model = stabcore.LockedModel.model_validate_json(signature.read_text())
        model.transfer(frame, frame.pop("class"))

    arguments = "-m", "api", "transfer", signature, site, "--signature", folder / "site.json"
    over_http = partial(client.transfer, job.id, site, name="site")
    faces = in_library, partial(CURRENT.python, *arguments), over_http
    yield row("A transfer", size, *map(elapsed, faces))
