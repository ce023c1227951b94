"""Several omics together, against the best one alone and an elastic net on the joined table."""

import numpy as np

from benchmarks import reference
from benchmarks.lists import JOB
from benchmarks.lists.judging import performance
from benchmarks.lists.peers import PEERS, matrices
from benchmarks.markdown import table
from stabcore.analyses.list_models import ALONE, Holdout
from stabcore.data.dataset import Dataset
from stabcore.data.scope import Scope
from stabcore.engine.study import run_study
from stabcore.intake import read_table
from stabcore.kernels.randomness import stream
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.sampling.training import prepare
from stabcore.sampling.units import Units

FOLDS, NOISE_FEATURES = 5, 5000
# Like the peers, it adjusts for nothing.
SPEC = StudySpec(**JOB, covariates=[], sample_order="file", resampling={"repeats": 3})
STUDIES = {
    "multi_breast": (("mrna", "mirna", "protein"), {}),
    "multi_acc": (("mrna", "cnv", "mutations", "mirna", "protein"), {}),
    "multi_labor": (("cytof", "protein"), {"response": "y"}),
    "stabl_ssi": ((), {}),
}


def population(name):
    (blocks, fields), folder = STUDIES[name], reference.folder() / "studies"
    if not blocks:
        return read_table(folder / f"{name}.csv.gz").dataset
    first, *others = (folder / f"{name}_{block}.csv.gz" for block in blocks)
    sheet = folder / f"{name}_samples.csv.gz"
    return read_table(first, sheet, blocks=others, file_names=blocks, **fields).dataset


def with_noise(data):
    outline = data.outline
    noise = np.random.default_rng(0).normal(size=(len(outline.samples), NOISE_FEATURES))
    return Dataset.build(
        np.hstack([data.values, noise]),
        features=[*outline.features, *(f"noise:{at}" for at in range(NOISE_FEATURES))],
        samples=outline.samples,
        columns=outline.table.columns,
        blocks={each.name: each.n_features for each in outline.blocks} | {"noise": NOISE_FEATURES},
        assay={each.name: each.assay for each in outline.blocks},
    )


def claimed_and_true(data, train, test):
    """Of the recommended list, whatever the verdict: within the training set, and on the rest."""
    part = Scope(data.outline.of_samples(train.tolist()), train).applied_to(data)
    done = run_study(SPEC, part)
    choice, plan = done.result.recommendation.choices[0], make_plan(SPEC, data.outline)
    order = np.array(
        list(map(data.outline.features.index, done.archive.ranking("panel", "full").features))
    )
    pipeline = reference.preprocessed(data, train)
    holdout = Holdout(plan, prepare(pipeline, 0, (0,)), pipeline.data, train, pipeline.data, test)
    predictions = holdout.predictions("", plan.selectors[0], order)[f"/{ALONE}"]
    own = predictions[plan.top_k.index(choice.k)]
    return choice.accuracy, performance(plan.samples.outcome.take(test), own)


def fold(data, noisy, train, test):
    singles = [
        claimed_and_true(data.block(at), train, test) for at in range(len(data.outline.blocks))
    ]
    outcome, (x, new) = data.outline.table.outcome(), matrices(data, train, test)
    net = performance(outcome.take(test), PEERS["Elastic net"](x, outcome.take(train), new)[0])
    together = (claimed_and_true(each, train, test)[1] for each in (data, noisy))
    return *together, max(singles)[1], net


def rows(repeats):
    yield "Study", "All blocks", "And 5,000 of noise", "The best block", "Elastic net, joined"
    means = []
    for name in STUDIES:
        data = population(name)
        noisy, about, figures = with_noise(data), data.outline.table, []
        subjects = about.get("subject")
        units = Units.of(
            about.outcome().strata, subjects and np.unique(subjects, return_inverse=True)[1]
        )
        for repeat in range(repeats):
            part = units.folds(FOLDS, stream(0, name, repeat))
            splits = (
                (np.flatnonzero(part != at), np.flatnonzero(part == at)) for at in range(FOLDS)
            )
            figures += [fold(data, noisy, *each) for each in splits]
        means.append(np.mean(figures, axis=0))
        yield f"`{name}`", *(f"{each:.3f}" for each in means[-1])
    yield "Mean", *(f"{each:.3f}" for each in np.mean(means, axis=0))


def tables(repeats):
    return [table(rows(repeats))]
