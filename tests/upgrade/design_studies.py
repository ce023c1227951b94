"""Studies of what a data set's outline holds: visits, blocks, rivals and the other columns."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from benchmarks.harness.calls import get_json, run_job
from tests.upgrade.replies import new_files

N_SAMPLES, N_NEW = 60, 12
AT = np.arange(N_SAMPLES + N_NEW)
IDS = pd.Index([f"s{each:02}" for each in AT], name="sample")
GROUP = AT % 2
LABELS = np.array(["case", "control"])[GROUP]
STUDY = {
    "selectors": [{"method": "panel"}],
    "resampling": {"scheme": "cv", "folds": 3, "repeats": 1},
    "top_k": [2, 4],
    "forecast": None,
}


@dataclass
class Study:
    table: pd.DataFrame
    """The study's samples and then the new ones, with their outcome and design."""
    upload: dict = field(default_factory=dict)
    job: dict = field(default_factory=dict)
    blocks: dict[str, pd.DataFrame] = field(default_factory=dict)
    cohorts: tuple[str, ...] = ()
    """The samples are uploaded in this many parts, which are then combined."""


def logs(rng, n_features=12, effect=GROUP, nuisance=0):
    """The effect is on four features, and the nuisance on all, each to its own degree."""
    values = rng.normal(size=(len(AT), n_features))
    values[:, :4] += 2.5 * np.outer(effect, [1, -1, 1, -1])
    return values + np.outer(nuisance, rng.normal(scale=1.5, size=n_features))


def table(values, prefix="gene", **columns):
    names = [f"{prefix}_{at:02}" for at in range(values.shape[1])]
    return pd.DataFrame(values.round(1), IDS, names).assign(**columns)


def counts(rng, values, depths=1):
    return rng.poisson(30 * np.reshape(depths, (-1, 1)) * 2 ** (values / 2))


def change(rng):
    """The visits' order is not the alphabet's. One new subject comes once, and one twice."""
    subject, visit = AT // 3, AT % 3
    values = logs(rng, effect=subject % 2 * np.sqrt(visit) * 1.5)
    values += rng.normal(scale=4, size=(len(AT), 12))[subject]
    frame = table(
        values,
        label=np.array(["placebo", "drug"])[subject % 2],
        patient=[f"p{each}" for each in subject],
        visit=np.array(["baseline", "week 2", "week 10"])[visit],
    )
    return Study(frame.drop(IDS[[4, -1, -2, -5]]))


def blocks(rng, **job):
    """One sample of the study and one new sample have no proteins."""
    proteins = table(logs(rng, 8, 1.5 * GROUP) + 20, "protein").drop(IDS[[7, -2]])
    upload = {"assay": "counts", "block_assays": ["proteins=log_intensities"]}
    genes = table(counts(rng, logs(rng, effect=1.5 * GROUP)), label=LABELS)
    return Study(genes, upload, job, {"proteins": proteins})


def one_of_the_blocks(rng):
    return blocks(rng, blocks=["genes"])


def clinical_and_decision(rng):
    marker = (4 + 1.5 * GROUP + rng.normal(size=len(AT))).round(1)
    marker[[3, -3]] = np.nan
    stage = rng.choice(["I", "II", "III"], len(AT))
    frame = table(logs(rng, effect=0.7 * GROUP), label=LABELS, marker=marker, stage=stage)
    decision = {"positive": "case", "specificity": 0.9, "prevalence": 0.05}
    return Study(frame, {"clinical": ["marker", "stage"]}, {"decision": decision})


def horizon(rng):
    age = rng.integers(30, 80, len(AT))
    risk = 2 * GROUP + (age - 55) / 20 + rng.normal(scale=0.4, size=len(AT))
    frame = table(logs(rng), time=(100 * np.exp(-risk)).round(1), event=1 * (AT % 5 > 0), age=age)
    return Study(frame, {"time": "time", "event": "event", "clinical": ["age"]}, {"horizon": 40})


def panel_only(rng):
    frame = table(counts(rng, logs(rng, 50), rng.lognormal(0, 0.3, len(AT))), label=LABELS)
    return Study(frame, {"assay": "counts"}, {"panel_only": True})


def cycles(rng):
    values = logs(rng, 20) + np.linspace(34, 22, 20) + rng.normal(size=(len(AT), 1))
    values[values > 36] = 40
    values[[5, -1], 1] = np.nan
    return Study(table(values, label=LABELS), {"assay": "ct"})


def logged_intensities(rng):
    values = logs(rng, 50) + np.linspace(18, 26, 50) + rng.normal(size=(len(AT), 1))
    values[values < 16] = np.nan
    return Study(table(values, label=LABELS), {"assay": "log_intensities"})


def second_batch(rng):
    plate, lane = np.where(AT // 6 % 2, "A", "B"), AT // 2 % 3 + 1
    values = logs(rng, nuisance=lane == 2)
    return Study(table(values, label=LABELS, plate=plate, lane=lane))


def date_as_a_curve(rng):
    days = rng.integers(0, 120, len(AT))
    dates = (np.datetime64("2022-01-10") + days).astype(str)
    drift = (days / 40 - 1) ** 2
    return Study(table(logs(rng, nuisance=drift), label=LABELS, run_date=dates))


def dates_as_levels(rng):
    """Two of them could be read with the month first."""
    day = AT // 2 % 3
    dates = np.array(["31/01/2022", "01/02/2022", "02/03/2022"])[day]
    return Study(table(logs(rng, nuisance=day == 1), label=LABELS, run_date=dates))


def meaningless_name(rng):
    """A level differs from another only in its case, some samples have none, and one is new."""
    level = AT // 2 % 4
    words = np.array(["Red", "red", "Dark Blue", ""])[level]
    words[-1] = "Green"
    idle = rng.choice(["x", "y"], len(AT))
    nuisance = np.array([0, 1, -1, 0])[level]
    return Study(table(logs(rng, nuisance=nuisance), label=LABELS, zork=words, quux=idle))


def sample_depth(rng):
    depths = rng.lognormal(GROUP, 1)
    values = logs(rng, 50, 2 * GROUP)
    # The depth also bends the features, which no normalisation removes.
    values += np.outer(np.log(depths), rng.normal(scale=2.5, size=50))
    return Study(table(counts(rng, values, depths), label=LABELS), {"assay": "counts"})


def blooming_taxon(rng):
    values = counts(rng, logs(rng, 24, 2 * GROUP), 0.1)
    values[:, -1] = rng.poisson(rng.lognormal(6, 1, len(AT)))
    return Study(table(values, "taxon", label=LABELS), {"assay": "sparse_counts"})


def rival_as_the_unit(rng):
    litter = AT // 3
    values = logs(rng, effect=2 * (litter % 2)) + rng.normal(size=(len(AT), 12))[litter]
    names = [f"L{each}" for each in litter]
    return Study(table(values, label=LABELS[litter], litter=names))


def merged_classes(rng):
    """The samples of the fourth class are left out, so the job has an outline of its own."""
    grade, sex = AT % 4, np.where(AT // 4 % 2, "F", "M")
    values = logs(rng, effect=grade == 2, nuisance=sex == "F")
    values[:, -3:] += 5 * ((grade == 3) & (sex == "F"))[:, None]  # For `run_an_interaction`.
    frame = table(values, label=np.array(list("abcd"))[grade], sex=sex)
    return Study(frame, job={"contrast": {"classes": [["a", "b"], ["c"]]}})


def ordered_classes(rng):
    order = ["low", "mid", "high"]
    frame = table(logs(rng, effect=AT % 3), label=np.array(order)[AT % 3])
    return Study(frame, job={"contrast": {"order": order}})


def combined(rng):
    """Both cohorts have plates of the same names, which new samples give as they are stored."""
    cohort, plate = AT // 2 % 2, np.where(AT // 4 % 2, "A", "B")
    values = logs(rng, nuisance=cohort + 0.5 * (plate == "A"))
    cohorts = ("Vienna", "Paris")
    frame = table(values, label=LABELS, plate=plate, cohort=np.array(cohorts)[cohort])
    frame.loc[IDS[N_SAMPLES:], "plate"] = frame.cohort + ": " + frame.plate
    return Study(frame, cohorts=cohorts)


DESIGNS = {
    draw.__name__.replace("_", " "): draw
    for draw in (
        *(change, blocks, one_of_the_blocks, clinical_and_decision, horizon, panel_only, cycles),
        *(logged_intensities, second_batch, date_as_a_curve, dates_as_levels, meaningless_name),
        *(sample_depth, blooming_taxon, rival_as_the_unit, merged_classes, ordered_classes),
        combined,
    )
}


def upload(client, study, folder):
    def written(frame, name="genes"):
        frame[frame.index.isin(IDS[:N_SAMPLES])].to_csv(folder / f"{name}.csv")
        return folder / f"{name}.csv"

    fields = study.upload if "time" in study.upload else study.upload | {"label": "label"}
    if not study.cohorts:
        further = [written(frame, name) for name, frame in study.blocks.items()]
        return client.upload(written(study.table), blocks=further, **fields).id
    parts = (study.table[study.table.cohort == name] for name in study.cohorts)
    ids = [client.upload(written(part.drop(columns="cohort")), **fields).id for part in parts]
    return client.combine(ids, cohorts=study.cohorts).id


def run_design_studies(client, folder):
    """As `run_signature_studies`, and with each signature's validation on the new samples."""
    found = {}
    for name, draw in DESIGNS.items():
        study = draw(np.random.default_rng(0))
        job_id = run_job(client, upload(client, study, folder), STUDY | study.job)
        signature = get_json(client, f"/v1/jobs/{job_id}/signature")
        new = {
            block: frame[frame.index.isin(IDS[N_SAMPLES:])].to_csv()
            for block, frame in ({"genes": study.table} | study.blocks).items()
            if block in ("genes", *signature["blocks"])
        }
        own = {"job": job_id, "signature": signature}
        own |= {"new_samples": new.pop("genes"), "new_blocks": new}
        file, further = new_files(own, folder)
        found[name] = own | {
            "scores": client.predict(job_id, file, blocks=further).model_dump(mode="json")["items"],
            "validation": client.validate(job_id, file, blocks=further).model_dump(mode="json"),
        }
    return found


def run_an_interaction(client, signatures):
    """It has no signature, and its outline has classes that the data set has not."""
    dataset_id = client.job(signatures["merged classes"]["job"]).dataset_id
    return run_job(client, dataset_id, STUDY | {"contrast": {"interaction": "sex"}})


def submit_again(client, signatures):
    """Only a job that runs reads all of a stored outline, so each study also has one that waits."""
    for name, draw in DESIGNS.items():
        own, order = signatures[name], STUDY | draw(np.random.default_rng(0)).job
        own["waiting"] = client.submit(client.job(own["job"]).dataset_id, **order).id
