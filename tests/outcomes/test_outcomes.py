import numpy as np
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import stabcore
from stabcore.data.design import Design
from stabcore.outcomes.continuous import Continuous
from stabcore.outcomes.survival import Survival
from tests.making import as_classes

RNG = np.random.default_rng(0)
X, TIMES, EVENTS = RNG.normal(size=(40, 12)), RNG.integers(1, 15, 40), np.arange(40) % 3 > 0


@pytest.mark.parametrize(
    "pair",
    [("1", "0"), ("1:DECEASED", "0:LIVING"), ("TRUE", "FALSE"), ("Dead", "alive"), ("1.0", "0.0")],
)
def test_events_are_read_in_the_usual_spellings(pair):
    parsed = Survival.parse({"time": ["3", "4"], "event": pair}, ["a", "b"])
    assert list(parsed.events) == [True, False]


@pytest.mark.parametrize(
    ("given", "kind", "words"),
    [
        ({"time": TIMES - 5, "event": EVENTS}, "negative-time", "0 or more"),
        ({"time": TIMES, "event": 0 * TIMES}, "no-events", "1 for an event"),
        ({"time": TIMES, "event": EVENTS + 1}, "unknown-event", "holds 1 and 2"),
        ({"time": TIMES}, "no-outcome", "`time` and `event`"),
        ({"response": np.ones(40)}, "constant-response", "varies"),
        ({"response": ["low", "high"] * 20}, "not-a-number", "'low'"),
        ({"y": 40 + 3 * TIMES}, "ambiguous-outcome", "`response`"),
        ({"response": TIMES, "selectors": "svm"}, "selector-does-not-fit", "'elastic_net'"),
        ({"response": TIMES, "classifiers": ["knn"]}, "predictor-does-not-fit", "'ridge'"),
        ({"response": TIMES, "preset": "ses"}, "selector-does-not-fit", "'mrmr'"),
    ],
)
def test_an_outcome_that_cannot_be_used_is_refused_with_what_would_work(given, kind, words):
    with pytest.raises(stabcore.InputError, match=words) as refusal:
        stabcore.evaluate(X, **given)
    assert refusal.value.kind == kind


def harrell(times, events, risks):
    pairs = [
        (1 + np.sign(risks[i] - risks[j])) / 2
        for i in np.flatnonzero(events)
        for j in range(len(times))
        if times[j] > times[i] or (times[j] == times[i] and not events[j])
    ]
    return np.mean(pairs)


@pytest.mark.parametrize("kind", ["two", "three", "continuous", "survival"])
def test_a_weighted_tally_is_the_score_of_the_repeated_samples(kind):
    rng = np.random.default_rng(1)
    rows, counts = np.arange(40), rng.integers(3, size=40)
    scores, copies = rng.integers(9, size=(1, 40, 3)).astype(float), np.repeat(rows, counts)
    if kind == "continuous":
        outcome, scores = Continuous(TIMES.astype(float)), scores[:, :, :1]
        plain = r2_score(TIMES, scores[0, :, 0])
        errors = (scores[0, copies, 0] - TIMES[copies], TIMES[copies] - TIMES.mean())
        weighted = 1 - (errors[0] ** 2).sum() / (errors[1] ** 2).sum()
    elif kind == "survival":
        outcome, scores = Survival(TIMES.astype(float), EVENTS), scores[:, :, :1]
        plain, weighted = (harrell(TIMES[r], EVENTS[r], scores[0, r, 0]) for r in (rows, copies))
    else:
        outcome = as_classes(rows % (2 if kind == "two" else 3))
        scores = outcome.scoring.predictions(scores[:, :, :1]) if kind == "two" else scores
        truth = np.eye(scores.shape[2])[outcome.codes]
        plain, weighted = (roc_auc_score(truth[r], scores[0, r]) for r in (rows, copies))
    everyone = Design.empty(40).within(rows)
    above, below = outcome.scoring.tally(rows, scores, counts[None].astype(float), everyone)
    assert (above / below).mean() == pytest.approx(weighted)
    assert outcome.scoring.assess(scores)[0, -1] == pytest.approx(plain)


@pytest.mark.parametrize(
    "given", [{"response": X[:, 0]}, {"time": np.exp(X[:, 0]), "event": EVENTS}]
)
def test_every_part_of_a_study_runs_on_the_other_outcomes(given):
    noisy = X + 0.3 * RNG.normal(size=X.shape)
    job = {"top_k": [1], "resampling": {"repeats": 2}, "forecast": {}, "sample_sizes": [30, 40]}
    done = stabcore.evaluate(noisy, selectors=["E-mrmr", "G-elastic_net"], **given, **job)
    assert done.result.recommendation.features == ["x0"]
    assert done.shortlist().higher_in[0] == (
        "higher response" if "response" in given else "longer survival"
    )
    assert {"replication", done.result.performance.metric} <= set(done.metrics.metric)
    scored = done.metrics[done.metrics.metric == done.result.performance.metric]
    assert (scored.value > scored.chance + 0.2).all()
