"""Whether a signature's performance and the features' replication hold on the rest of a population.

Prints the tables of docs/trust.md about signatures and cohorts.
"""

import argparse
import warnings
from functools import partial

import numpy as np
from scipy.stats import pearsonr

from benchmarks import reference
from benchmarks.markdown import table
from benchmarks.reference import part_of
from stabcore.analyses.signature.model import predict
from stabcore.data.dataset import Dataset
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.engine.study import run_study
from stabcore.intake import read_table
from stabcore.outcomes.adjustment import Adjustment
from stabcore.planning.spec import StudySpec
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.assays import steps_for
from stabcore.sampling.units import Units

PILOT, SIZE, TOP, SECOND_STUDIES = 60, 2000, 20, 100


def generated(kind, n_features, n_true, effect):
    """Correlated noise, in which some features follow a hidden cause by uneven amounts."""
    rng = np.random.default_rng([n_features, n_true])
    cause = rng.normal(size=SIZE)
    values = rng.normal(size=(SIZE, n_features))
    values += rng.normal(size=(SIZE, 4)) @ rng.normal(0, 0.25, (4, n_features))
    values[:, :n_true] += effect * cause[:, None] * rng.laplace(size=n_true)
    ends, left = rng.exponential(np.exp(-1.2 * cause)), rng.exponential(2, SIZE)
    fields = {
        "classes": {"labels": cause + 0.5 * rng.normal(size=SIZE) > 0},
        "continuous": {"responses": cause + 0.6 * rng.normal(size=SIZE)},
        "survival": {"times": np.minimum(ends, left), "events": ends <= left},
    }[kind]
    return Dataset.build(
        values,
        features=[f"f{j}" for j in range(n_features)],
        samples=[f"s{i}" for i in range(SIZE)],
        **{field: list(map(str, column)) for field, column in fields.items()},
    )


POPULATIONS = {
    "Glioma methylation": partial(reference.study, "large_glioma_methylation"),
    "Lung miRNA": partial(reference.study, "large_lung_mirna"),
    "NK against cytotoxic T cells": partial(reference.cells, "CD56+ NK", "CD8+ Cytotoxic T"),
    "Cytotoxic against helper T cells": partial(
        reference.cells, "CD8+ Cytotoxic T", "CD4+ T Helper2"
    ),
    "Classes, 10 markers": partial(generated, "classes", 500, 10, 0.5),
    "Classes, 100 weak markers": partial(generated, "classes", 1000, 100, 0.2),
    "A response, 30 markers": partial(generated, "continuous", 500, 30, 0.3),
    "Survival, 30 markers": partial(generated, "survival", 500, 30, 0.5),
}


def replication_rates(whole, top, pilot, rng):
    """How often studies drawn from the rest find each feature in the same direction at p < 0.05."""
    everyone, rest = whole.data.samples.outcome, np.delete(whole.rows, pilot)
    values = whole.fit(np.array([whole.data.features.index(each.feature) for each in top])).values
    sides = [
        list(everyone.contrast(Adjustment.of(np.empty((len(everyone), 0)))).sides).index(
            each.higher_in
        )
        for each in top
    ]
    units, found = Units.of(everyone.strata[rest], None), []
    for _ in range(SECOND_STUDIES):
        rows = rest[units.subset(PILOT / len(rest), rng)]
        outcome, plain = everyone.take(rows), Adjustment.of(np.empty((len(rows), 0)))
        effects = outcome.contrast(plain).effects(values[rows])
        with warnings.catch_warnings(action="ignore"):
            linear = pearsonr(outcome.contrast(plain).columns[:, :1], values[rows]).pvalue
        found.append((effects.get("p_value", linear) < 0.05) & (effects["higher_in"] == sides))
    return np.mean(found, axis=0)


def preprocessed(population):
    view = DataView(population, Samples.of(population.outline.table))
    return Pipeline(steps_for(population.outline), view)


def true_performance(signature, rest):
    outcome = rest.outline.table.outcome()
    scores = np.array([item.score for item in predict(signature, rest).items])[None, :, None]
    predictions = outcome.scoring.predictions(scores) if signature.classes else scores
    return outcome.scoring.assess(predictions)[0, outcome.scores.index(outcome.performance)]


def pilots(draws, seed):
    rows, everything, pairs = [], [], []
    for name, make in POPULATIONS.items():
        population, figures = make(), []
        units = Units.of(population.outline.table.outcome().strata, None)
        rng, whole = np.random.default_rng(seed), preprocessed(population)
        for _ in range(draws):
            chosen = units.subset(PILOT / units.count, rng)
            # Neither the verdict nor the signature depends on the number of these shuffles.
            done = run_study(StudySpec(permutations=1), part_of(population, chosen))
            top = done.archive.associations[:TOP]
            rates = replication_rates(whole, top, chosen, rng)
            pairs += zip([each.replication for each in top], rates, strict=True)
            if signature := done.archive.signature:
                rest = part_of(population, np.delete(np.arange(units.count), chosen))
                truth, claim = true_performance(signature, rest), signature.performance
                covered = claim.low <= truth <= claim.high
                gaps = claim.value - truth, claim.uncorrected - truth
                figures.append((truth, *gaps, covered, claim.high - claim.low))
        everything += figures
        rows.append([name, *_summary(figures)])
    header = [
        "Population",
        "Signatures",
        "True",
        "Claimed less true",
        "Uncorrected",
        "Covered",
        "Width",
    ]
    print(table([header, *rows, ["All", *_summary(everything)]]), end="\n\n")

    said, true = np.array(pairs).T
    fifths = [np.minimum(said // 0.2, 4) == fifth for fifth in range(5)]
    body = [
        [
            f"{0.2 * at:.1f} to {0.2 * at + 0.2:.1f}",
            inside.sum(),
            f"{said[inside].mean():.2f}",
            f"{true[inside].mean():.2f}",
        ]
        for at, inside in enumerate(fifths)
        if inside.any()
    ]
    print(table([["`replication`", "Features", "Mean", "Truth"], *body]))
    print(f"\nMean squared error: {np.mean((said - true) ** 2):.3f}.\n")


def _summary(figures):
    truth, gap, uncorrected, covered, width = np.mean(figures, axis=0)
    return (
        len(figures),
        f"{truth:.2f}",
        f"{gap:+.3f}",
        f"{uncorrected:+.3f}",
        f"{covered:.0%}",
        f"{width:.2f}",
    )


def cohorts(_draws, _seed):
    rows = []
    for name in ("cohorts_crc", "cohorts_prostate", "cohorts_stemcells"):
        data = read_table(reference.folder() / "studies" / f"{name}.csv.gz").dataset
        result = run_study(StudySpec(permutations=1), data).result
        choice, claim = result.recommendation.choices[0], result.performance
        figures = (f"{each:.2f}" for each in (choice.stability, choice.accuracy))
        corrected = f"{claim.value:.2f} ({claim.low:.2f} to {claim.high:.2f})"
        rows.append([f"`{name}`", f"`{choice.selector}`, {choice.k}", *figures, corrected])
    header = ["Data set", "Recommended", "`cross_cohort_dice`", "`cross_cohort_auc`", "Corrected"]
    print(table([header, *rows]))


if __name__ == "__main__":
    parts = {"pilots": pilots, "cohorts": cohorts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=parts, help="by default, both")
    parser.add_argument("--draws", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    for part in arguments.part or parts:
        parts[part](arguments.draws, arguments.seed)
