"""The elastic net beside python-glmnet and scikit-survival, on the same bags and values of λ."""

import numpy as np
from glmnet import LogitNet
from sksurv.linear_model import CoxnetSurvivalAnalysis

from benchmarks import reference
from benchmarks.speed.contest import PLAIN, Contest, seconds
from benchmarks.speed.rows import Row, against, duration
from benchmarks.speed.studies import microarray
from benchmarks.speed.versions import CURRENT
from stabcore.intake import read_table
from stabcore.selection.rules import select
from stabcore.selectors.elastic_net import follow

# The peers stop at their usual tolerance, which is looser than Stabcore's.
MOST_DIFFERENCE = 0.05


def python_glmnet(x, outcome, counts, lambdas, l1_ratio):
    held = counts > 0
    given = np.asfortranarray(x[held]), outcome.codes[held], counts[held]
    peer = LogitNet(alpha=l1_ratio, lambda_path=lambdas, n_splits=0)
    return lambda: peer.fit(*given).coef_path_[0, :, -1]


def scikit_survival(x, outcome, counts, lambdas, l1_ratio):
    """It takes no weights, so it gets copied rows."""
    rows = np.repeat(np.arange(len(x)), counts.astype(int))
    given = np.asfortranarray(x[rows]), outcome.take(rows).target(True)
    peer = CoxnetSurvivalAnalysis(alphas=lambdas, l1_ratio=l1_ratio, copy_X=False)
    return lambda: peer.fit(*given).coef_[:, -1]


def peer_seconds(peer, selector, training, bags):
    """The peer is told where each path ends, and gets its rows standardised."""
    total = 0
    paths = follow(training, bags, selector.l1_ratio, selector.depth)
    for counts, path in zip(bags.counts, paths, strict=True):
        x = (training.columns.T - path.means) * path.scales
        fit = peer(x, bags.outcome, counts, path.lambdas[: path.n_steps], selector.l1_ratio)
        members, steps = path.strides[-1]
        ours = np.bincount(members, steps[-1, 1:, 0], training.n_features)
        if (difference := np.abs(fit() - ours).max()) > MOST_DIFFERENCE:
            raise SystemExit(f"The peer's coefficients differ by {difference:.2g}.")
        total += seconds(fit, repeats=5)
    return total


def answer():
    """The peer tunes λ by its own cross-validation, on three of the 30 training sets."""
    for name in ("leukemia", "lung"):
        work, (values, labels) = f"The answer, {name.title()}", microarray(name)
        ours = CURRENT.evaluate(values, labels, {}, 2)
        detail = f"{duration(ours.answer)} of {duration(ours.cpu)}"
        yield Row(work, ours.answer / ours.cpu, " of the study's time", detail)
        contest = Contest(reference.load(name), {})
        order = contest.plan.samples.order
        trains = [order[each.train] for each in contest.replicates[:3]]
        for n_splits in (3, 10):
            peer = LogitNet(alpha=0.5, n_splits=n_splits, random_state=0)
            each = [seconds(peer.fit, values[rows], labels[rows]) for rows in trains]
            total = np.mean(each) * len(contest.replicates)
            yield against(f"{work}, against glmnet with {n_splits} inner folds", ours.answer, total)


def net():
    nki = read_table(reference.folder() / "studies" / "surv_nki.csv.gz").dataset
    for title, data, peer in (
        ("Leukemia, against python-glmnet", reference.load("leukemia"), python_glmnet),
        ("NKI survival, against scikit-survival", nki, scikit_survival),
    ):
        selectors = [{"method": "elastic_net", **each} for each in ({}, {"ensemble": {}})]
        contest = Contest(data, {"selectors": selectors} | PLAIN)
        replicate = contest.replicates[0]
        for selector in contest.plan.selectors:
            fresh = (contest.training_set(replicate) for _ in range(5))
            ours = min(seconds(select, selector, *each) for each in fresh)
            training, outcome = contest.training_set(replicate)
            bags = contest.bags(selector, training, outcome)
            theirs = peer_seconds(peer, selector, training, bags)
            yield against(f"`{selector.title}`, {title}", ours, theirs)
