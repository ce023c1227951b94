"""Studies that end in a signature: every kind of outcome, and every step that one stores."""

import numpy as np
import pandas as pd

from benchmarks.harness.calls import get_json, run_job

N_SAMPLES, N_NEW, N_FEATURES = 48, 6, 24
GENES = [f"gene_{at:02}" for at in range(N_FEATURES)]
STUDY = {"resampling": {"scheme": "cv", "folds": 3, "repeats": 1}, "top_k": [4]}
TMM = {"normalization": "tmm", "drop_rare": True, "log2": True, "pseudocount": "auto"}
# The outcome, the assay, the design's columns, and the steps where they are not the assay's own.
STUDIES = {
    "two classes": ("two", "counts", ["plate", "age"], TMM),
    "three classes": ("three", "intensities", ["plate"], None),
    "response": ("response", "other", ["cohort", "age"], {"clip": True}),
    "survival": ("survival", "counts", ["sex"], {"library_size": True, "log2": True}),
    "sparse counts": ("two", "sparse_counts", [], None),
    "size factors": ("two", "intensities", [], {"normalization": "median_ratio", "log2": True}),
    "binarized": ("two", "other", [], {"binarize": True}),
}


def draw(outcome, assay, rng):
    """The values, the outcome's columns and the design of the study's samples and the new ones."""
    at = np.arange(N_SAMPLES + N_NEW)
    group = at % (3 if outcome == "three" else 2)
    design = {
        "plate": np.where(at // 6 % 2, "A", "B"),
        "cohort": np.where(at // 6 % 2, "north", "south"),
        "sex": np.where(at // 2 % 2, "F", "M"),
        "age": rng.integers(30, 80, len(at)),
    }
    logs = rng.normal(size=(len(at), N_FEATURES)) + 0.5 * (at // 6 % 2)[:, None]
    logs[:, :4] += 3 * (group[:, None] == np.arange(4) % (group.max() + 1))
    logs[-1, :4] += 12  # A new sample that is an outlier.
    depths = rng.lognormal(0, 0.3, (len(at), 1))
    if assay == "other":
        values = logs.round(2)
    elif assay == "intensities":
        values = (5000 * depths * 2**logs).round(1)
    else:
        values = rng.poisson((200 if assay == "counts" else 0.4) * depths * 2**logs).astype(float)
    if "counts" not in assay:
        values[[5, N_SAMPLES], :2] = np.nan
    risk = 2 * group + rng.normal(scale=0.4, size=len(at))
    columns = {
        "response": {"response": risk.round(2)},
        "survival": {"time": (100 * np.exp(-risk)).round(1), "event": 1 * (at % 5 > 0)},
    }.get(outcome, {"label": np.array(["case", "control", "other"])[group]})
    samples = pd.Index([f"s{each:02}" for each in at], name="sample")
    return (
        pd.DataFrame(part, samples)
        for part in (dict(zip(GENES, values.T, strict=True)), columns, design)
    )


def write_sparse_arff(path, values, labels):
    lines = ["@relation sparse", *(f"@attribute {name} numeric" for name in values.columns)]
    lines += ["@attribute class {case,control}", "@data"]
    for row, label in zip(values.to_numpy(), labels, strict=True):
        cells = [f"{at} {row[at]:g}" for at in np.flatnonzero(row)]
        lines.append("{" + ", ".join([*cells, f"{len(row)} {label}"]) + "}")
    path.write_text("\n".join(lines) + "\n")
    return path


def run_signature_studies(client, folder):
    """For each study: its job, its signature as served, a file of new samples, and their scores."""
    rng, found = np.random.default_rng(0), {}
    for name, (outcome, assay, terms, steps) in STUDIES.items():
        values, outcomes, design = draw(outcome, assay, rng)
        table, file, fields = values.join(design[terms]), folder / "study.csv", {}
        if assay == "sparse_counts":
            labels = outcomes.label[:N_SAMPLES]
            file = write_sparse_arff(folder / "study.arff", values[:N_SAMPLES], labels)
        else:
            table.join(outcomes)[:N_SAMPLES].to_csv(file)
            fields = {role: role for role in outcomes}
        selector = {"method": "cox_score" if outcome == "survival" else "f_statistic"}
        study = STUDY | {"selectors": [selector], "preprocessing": steps}
        job_id = run_job(client, client.upload(file, assay=assay, **fields).id, study)

        new = table[N_SAMPLES:].copy()
        if "plate" in terms:
            new.loc[new.index[1], "plate"] = "unseen"
        new.to_csv(folder / "new.csv")
        found[name] = {
            "job": job_id,
            "signature": get_json(client, f"/v1/jobs/{job_id}/signature"),
            "new_samples": (folder / "new.csv").read_text(),
            "scores": client.predict(job_id, folder / "new.csv").model_dump(mode="json")["items"],
        }
    return found
