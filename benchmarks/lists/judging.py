"""Stabcore and its peers on one training set, each scored on all the other samples."""

import json

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import reference
from benchmarks.lists import JOB
from benchmarks.lists.peers import PEERS, by_t, matrices
from benchmarks.lists.populations import population
from benchmarks.reference import part_of, preprocessed
from stabcore.analyses.list_models import CEILING, Holdout
from stabcore.analyses.signature.model import predict
from stabcore.engine.study import run_study
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec
from stabcore.sampling.training import prepare

PANEL, REFERENCE = "**Stabcore's list**", "Its reference model"
SHORTEST = "Its shortest part that does as well"


def performance(outcome, predictions):
    return float(outcome.scoring.assess(predictions[None])[0, -1])


def peers(trial):
    """Each one's performance and list. They take long, so they are kept between runs."""
    path = reference.RUNS / "lists" / f"{trial.name} {trial.size} {trial.draw} {trial.part}.json"
    found = json.loads(path.read_text()) if path.exists() else {}
    data, (train, test) = population(trial.name), trial.rows
    outcome, (x, new) = data.outline.table.outcome(), matrices(data, train, test)
    for name in PEERS.keys() - found.keys():
        predictions, listed = PEERS[name](x, outcome.take(train), new)
        listed = None if listed is None else listed.tolist()
        found[name] = {"true": performance(outcome.take(test), predictions), "list": listed}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(found))
    return found | {"by t": by_t(x, outcome.take(train))[:50].tolist()}


def stabcore(trial):
    data, (train, test) = population(trial.name), trial.rows
    done = run_study(StudySpec(**JOB), part_of(data, train))
    advice, names = done.result.recommendation, data.outline.features
    listed = done.archive.ranking("panel", "full", advice.choices[0].k).features
    panel = {"list": [names.index(each) for each in listed], "true": None}
    short = {"list": panel["list"][: advice.shortest], "true": None}
    if signature := done.archive.signature:
        rest, claim = part_of(data, test), signature.performance
        outcome, predictions, scores = _scored(signature, rest)
        true = performance(outcome, predictions)
        panel |= {"true": true, "claimed": claim.value, "covered": claim.low <= true <= claim.high}
        shortest = done.archive.signature_of(advice.shortest)
        short["true"] = performance(*_scored(shortest, rest)[:2])
        panel["core"] = [names.index(each) for each in advice.core]
        if len(signature.classes) == 2:
            panel["slope"] = LogisticRegression(C=1e6).fit(scores, outcome.codes).coef_.item()
    everything = {"true": _reference(data, train, test), "list": None}
    return {PANEL: panel, SHORTEST: short, REFERENCE: everything}


def _scored(signature, rest):
    items = predict(signature, rest).items
    scores = np.array([[each.score] for each in items])
    predictions = np.hstack([-scores, scores]) if signature.classes else scores
    if len(signature.classes) > 2:
        # The AUC of one class against the rest goes by its probability.
        predictions = np.array([list(each.probabilities.values()) for each in items])
    return rest.outline.table.outcome(), predictions, scores


def _reference(data, train, test):
    plan = make_plan(StudySpec(**JOB, sample_order="file"), data.outline)
    pipeline = preprocessed(data, train)
    holdout = Holdout(plan, prepare(pipeline, 0, (0,)), pipeline.data, train, pipeline.data, test)
    order = holdout.training.features[:1]
    (predictions,) = holdout.predictions("", plan.selectors[0], order)[f"/{CEILING}"]
    return performance(plan.samples.outcome.take(test), predictions)
