"""The signature as a test, on pilots from the large sets. Prints the tables of docs/trust.md."""

import argparse
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import stabcore
from benchmarks import reference
from benchmarks.lists import JOB
from benchmarks.lists.populations import LARGE, Trial, population
from benchmarks.markdown import table

T_CELLS = "cytotoxic against naive cytotoxic T"
OVARIAN = ["age", "stage", "grade", "debulking"]
BRIEF = JOB | {"resampling": {"repeats": 5}}


def frame_of(name):
    data = population(name)
    frame = pd.DataFrame(data.values, data.outline.samples, data.outline.features)
    return frame.assign(**{"class": data.outline.table.get("label")})


def pilots(name, size, draws):
    frame = frame_of(name)
    for draw in range(draws):
        train, test = Trial(name, size, 100 + draw, 0).rows
        yield frame.iloc[train], frame.iloc[test]


def signature(train, *outcome, **job):
    done = stabcore.evaluate(train, *outcome, **BRIEF | job)
    return done.signature() if done.result.verdict.conclusion == "signal" else None


def thresholds(draws):
    yield (
        "Population",
        "Signatures",
        "Specificity",
        "Sensitivity",
        "Claimed",
        "Both covered",
        "Flagged",
    )
    everything = []
    for name in LARGE:
        figures = []
        for train, test in (each for size in (60, 150) for each in pilots(name, size, draws)):
            decision = {"positive": train["class"].max(), "specificity": 0.9}
            if model := signature(train, "class", decision=decision):
                true, claim = model.validate(test).decision, model.decision
                rates = [
                    (getattr(true, n).value, getattr(claim, n))
                    for n in ("specificity", "sensitivity")
                ]
                covered = [own.low <= value <= own.high for value, own in rates]
                flagged = model.predict(test).outlier.mean()
                figures.append(
                    (rates[0][0], rates[1][0], claim.sensitivity.value, *covered, flagged)
                )
        everything += figures
        yield name, *_rates(figures)
    yield "All", *_rates(everything)


def _rates(figures):
    *rates, first, second, flagged = np.mean(figures, axis=0)
    shown = (f"{each:.1%}" for each in rates)
    return len(figures), *shown, f"{first:.0%} and {second:.0%}", f"{flagged:.1%}"


def halves(name, draws):
    frame = pd.read_csv(reference.folder() / "studies" / f"{name}.csv.gz", index_col=0)
    for draw in range(draws):
        is_trained = np.random.default_rng(draw).permutation(len(frame)) < len(frame) * 2 // 3
        yield frame[is_trained], frame[~is_trained]


def survival(draws):
    yield "Figure", "Signature", "Against"
    outcome, indices, thirds = {"time": "time", "event": "event"}, [], []
    for train, test in halves("surv_ovarian_mirna", 2 * draws):
        if model := signature(train, **outcome, clinical=OVARIAN):
            found = model.validate(test)
            indices.append((found.performance.value, found.clinical_performance.value))
    title = f"`surv_ovarian_mirna`, C-index against the clinical model's, {len(indices)} signatures"
    yield title, *(f"{each:.3f}" for each in np.mean(indices, axis=0))
    for train, test in halves("surv_nki", 2 * draws):
        if model := signature(train, **outcome, horizon=5):
            risks = model.predict(test).risk.to_numpy()
            parts = np.array_split(np.argsort(risks), 3)
            thirds.append(
                [(risks[rows].mean(), _kaplan_meier(test.iloc[rows], 5)) for rows in parts]
            )
    for name, pair in zip(("lowest", "middle", "highest"), np.mean(thirds, axis=0), strict=True):
        title = f"`surv_nki`, risk at five years against Kaplan-Meier's, {name} third"
        yield title, *(f"{each:.3f}" for each in pair)


def _kaplan_meier(frame, horizon):
    died = frame.time[(frame.event == 1) & (frame.time <= horizon)]
    return 1 - np.prod(
        [1 - n / (frame.time >= time).sum() for time, n in died.value_counts().items()]
    )


def colon(draws):
    frame = pd.read_csv(reference.path_of("colon"), index_col=0)
    for draw in range(4 * draws):
        is_trained = np.random.default_rng(draw).permutation(len(frame)) < 44
        yield frame[is_trained], frame[~is_trained]


def panels(draws):
    yield (
        "Population",
        "AUC",
        "From the list and its steady features",
        "And a third of the depth or loading in one class",
    )
    rng = np.random.default_rng(0)
    drawn = {name: pilots(name, 60, 2 * draws) for name in ("large_lung_mirna", T_CELLS)}
    for name, splits in (drawn | {"colon": colon(draws)}).items():
        figures = []
        for train, test in splits:
            if model := signature(train, "class"):
                is_second = test["class"] == model.classes[1]
                values = test[model.features + model.steady]
                third = values / 3 if name == "colon" else rng.binomial(values.astype(int), 1 / 3)
                tries = test, values, values.mask(is_second, third, axis=0)
                figures.append([roc_auc_score(is_second, model.predict(x).score) for x in tries])
        yield name, *(f"{each:.3f}" for each in np.mean(figures, axis=0))


def wrong_inputs(draws):
    yield "New samples", "Refused or flagged"
    rng, found = np.random.default_rng(0), {}

    def note(title, model, samples):
        try:
            found.setdefault(title, []).append(model.predict(samples).outlier.mean())
        except stabcore.InputError:
            found[title].append(1)

    drawn = {name: pilots(name, 60, draws) for name in ("large_lung_mirna", T_CELLS)}
    for name, splits in (drawn | {"colon": colon(1)}).items():
        for train, test in splits:
            about = {
                "age": rng.normal(60, 10, len(train)).round(),
                "batch": rng.choice(["A", "B"], len(train)),
            }
            if not (model := signature(train.assign(**about), "class", clinical=["age"])):
                continue
            values, ages = test[model.inputs], rng.normal(60, 10, len(test)).round()
            usual = values.assign(age=ages, batch="A")
            note("Ordinary", model, usual)
            note("Age in months", model, usual.assign(age=12 * ages))
            note("Year of birth", model, usual.assign(age=2020 - ages))
            note("Age of −999", model, usual.assign(age=-999))
            note("Logged", model, np.log2(1 + values).assign(age=ages, batch="A"))
            note("Empty", model, (values * np.nan).assign(age=ages, batch="A"))
            note("A new batch", model, usual.assign(batch="C"))
            if name != "colon":
                shallow = rng.binomial(
                    values.astype(int), 20 / values.sum(axis=1).to_numpy()[:, None]
                )
                note("20 reads", model, (values * 0 + shallow).assign(age=ages, batch="A"))
    yield from ((title, f"{np.mean(shares):.1%}") for title, shares in found.items())


if __name__ == "__main__":
    parts = {each.__name__: each for each in (thresholds, survival, panels, wrong_inputs)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts, help="by default, all")
    parser.add_argument("--draws", type=int, default=5)
    arguments = parser.parse_args()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in arguments.part or parts:
            print(table(parts[part](arguments.draws)), end="\n\n", flush=True)
