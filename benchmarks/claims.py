"""Whether a claimed performance is the features' own, on real studies with their sample sheets.

Prints the tables of docs/trust.md about claims.
"""

import argparse
import io
import warnings
from unittest import mock

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import reference
from benchmarks.markdown import table
from benchmarks.verdicts.answers import answer
from stabcore.analyses.signature import answering
from stabcore.analyses.signature.validation import validate_file
from stabcore.engine.study import run_study
from stabcore.intake import read_table
from stabcore.intake.frames import take_data
from stabcore.planning.spec import StudySpec

JOB = {
    "selectors": [{"method": "panel"}],
    "classifiers": ["ridge"],
    "measures": ["dice"],
    "forecast": None,
}
JOB |= {"permutations": 1, "top_k": [10]}
SURVIVAL = {"time": "time", "event": "event"}
# Each study's outcome, and the covariates that are declared.
STUDIES = {
    "sheet_crohn": (
        {"label": "ULCERATIVE_COLIT_OR_CROHNS_DIS"},
        ["AGE", "SEX", "SMOKING_STATUS", "ANTIBIOTICS", "MESALAMINE"],
    ),
    "sheet_breast": ({"label": "er_status_measured_by_ihc"}, ["hormone_therapy", "pr_status"]),
    "sheet_gastrectomy": ({"label": "Study.Group"}, ["Age", "Gender", "BMI"]),
    "sheet_kidney": ({"label": "Study.Group"}, ["Age", "BMI", "Urea"]),
    "multi_acc": (SURVIVAL, ["age", "sex", "stage"]),
    "surv_ovarian_mirna": (SURVIVAL, ["age", "stage", "grade", "debulking"]),
    "pred_hiv_gut": ({"label": "class"}, ["msm"]),
    "cohorts_covid_olink": ({"label": "class"}, ["age", "sex"]),
    "cohorts_alzheimer_csf": ({"label": "class"}, ["age", "sex"]),
    "large_lung_mirna": ({"label": "class"}, ["depth"]),
}
ABOUT = {"class", "cohort", "site", "sequencer", "plate", "source_site", *SURVIVAL}
MOST_SAMPLES, MOST_FEATURES = 200, 100


def sheet_and_values(name):
    def read(ending):
        return pd.read_csv(reference.folder() / "studies" / f"{name}{ending}.csv.gz", index_col=0)

    if name.startswith(("sheet", "multi")):
        values = read("_values" if name.startswith("sheet") else "_mrna")
        sheet = read("_samples").loc[values.index]
    else:
        values = read("")
        sheet = values[[each for each in values if each in {*ABOUT, *STUDIES[name][1]}]]
        values = values.drop(columns=sheet.columns)
    has_outcome = sheet[list(STUDIES[name][0].values())].notna().all(axis=1)
    return sheet[has_outcome], values[has_outcome]


def as_files(sheet, values):
    return [io.BytesIO(each.to_csv().encode()) for each in (values.loc[sheet.index], sheet)]


def studied(name, sheet, values, declares, repeats):
    outcome, covariates = STUDIES[name]
    data = read_table(*as_files(sheet, values), **outcome, covariates=covariates * declares).dataset
    return run_study(StudySpec(**JOB, resampling={"repeats": repeats}), data)


def scrambled(draws):
    """The features' rows are shuffled against the sheet. The verdict would withhold nearly every
    signature, so it is overruled here, and each scramble makes a claim."""
    yield "Study", "Claimed, with the sheet", "And declared covariates", "Standard error"
    real = answering.verdict_of

    def overruled(work):
        return real(work).model_copy(update={"conclusion": "signal", "pair": []})

    for name in STUDIES:
        (sheet, values), rng, claims = sheet_and_values(name), np.random.default_rng(0), []
        for _ in range(draws):
            rows = rng.permutation(len(sheet))[:MOST_SAMPLES]
            noise = values.sample(len(rows), random_state=rng).set_axis(sheet.index[rows])
            noise = noise.sample(min(MOST_FEATURES, noise.shape[1]), axis=1, random_state=rng)
            with mock.patch.object(answering, "verdict_of", overruled):
                both = [studied(name, sheet.iloc[rows], noise, d, 1) for d in (0, 1)]
            claims.append([(p.value if (p := d.result.performance) else np.nan) for d in both])
        error = np.nanstd(claims, axis=0).max() / np.sqrt(draws)
        yield f"`{name}`", *(f"{each:.3f}" for each in (*np.nanmean(claims, axis=0), error))


def pilots(draws):
    """Half of a study, or 150 samples, against the rest. The new samples bring their features and
    their batch, and no covariate."""
    yield "Study", "Signatures", "Claimed", "On new samples", "Difference"
    means = []
    for name, (outcome, _) in STUDIES.items():
        (sheet, values), rng, pairs = sheet_and_values(name), np.random.default_rng(1), []
        for draw in range(draws):
            own, rest = np.split(rng.permutation(len(sheet)), [min(150, len(sheet) // 2)])
            done = studied(name, sheet.iloc[own], values, draw % 2, 3)
            if model := done.archive.signature:
                new = as_files(sheet.iloc[rest][[*outcome.values(), *model.batches]], values)
                pairs.append(
                    (model.performance.value, validate_file(model, *new).performance.value)
                )
        if pairs:
            means.append(np.mean(pairs, axis=0))
            yield f"`{name}`", len(pairs), *_compared(*means[-1])
    yield "Mean", "", *_compared(*np.mean(means, axis=0))


def _compared(claimed, true):
    return f"{claimed:.3f}", f"{true:.3f}", f"{claimed - true:+.3f}"


def trial(seed, interaction=0.0, n=1000):
    """The drug has a hazard ratio of 0.3, and the first of 20 markers a log hazard of 0.9."""
    rng = np.random.default_rng(seed)
    markers, is_treated = rng.normal(size=(n, 20)), np.arange(n) % 2
    logs = np.log(0.3) * is_treated + (0.9 + interaction * is_treated) * markers[:, 0]
    ends, left = rng.exponential(np.exp(-logs)), rng.uniform(0.5, 3, n)
    arms = {"arm": np.where(is_treated, "drug", "placebo")}
    given = {"time": np.minimum(ends, left), "event": 1 * (ends <= left), "covariate": arms}
    return answer(take_data(markers, given).dataset, contrast={"interaction": "arm"})


def interactions(draws):
    yield "The marker's log hazard under the drug", "Trials", "Called predictive"
    for change, n_trials in ((0, 10 * draws), (-0.5, draws)):
        found = [trial(seed, change)[0].has_signal for seed in range(n_trials)]
        yield f"{0.9 + change:.1f}", n_trials, f"{np.mean(found):.1%}"


if __name__ == "__main__":
    parts = {each.__name__: each for each in (scrambled, pilots, interactions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts, help="by default, all")
    parser.add_argument("--draws", type=int, default=20)
    arguments = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in arguments.part or parts:
            print(table(parts[part](arguments.draws)), end="\n\n", flush=True)
