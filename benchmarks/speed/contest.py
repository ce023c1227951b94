"""CPU time of Stabcore and of its peers for the same selections, on the same splits and bags."""

from collections import defaultdict
from time import process_time

import numpy as np

from benchmarks.speed import peers
from stabcore.data.view import DataView
from stabcore.kernels.arrays import dense
from stabcore.planning.plan import make_plan
from stabcore.planning.presets import CONVENTIONAL
from stabcore.planning.spec import StudySpec
from stabcore.preprocessing import Pipeline
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import prepare
from stabcore.selection.rules import select

TEN_SELECTORS = {
    "selectors": [
        {"method": method, **variant}
        for variant in ({}, {"ensemble": {}})
        for method in CONVENTIONAL
    ],
    "top_k": [50],
    "permutations": 0,
    "forecast": None,
    "classifiers": ["svm", "knn"],
}
# The values as they are and every sample of one weight, as the peers have them.
PLAIN = {"preprocessing": {}, "class_weight": "none", "sample_order": "file"}
# A peer runs on this many training sets, and this many bags of each; its time is then scaled up.
SAMPLED_REPLICATES, SAMPLED_BAGS = 2, 1
# Each fit is timed this often, on both sides, and the least time counts.
FITS = 5


def seconds(function, *arguments, repeats=1):
    """The least CPU time of some runs."""
    times = []
    for _ in range(repeats):
        start = process_time()
        function(*arguments)
        times.append(process_time() - start)
    return min(times)


class Contest:
    def __init__(self, data, job):
        self.plan = make_plan(StudySpec.model_validate(job), data.outline)
        self.view = DataView(data, self.plan.samples)
        self.replicates = self.plan.splits[0].replicates

    def training_set(self, replicate):
        pipeline = Pipeline(self.plan.spec.steps, self.view, replicate.train)
        training = prepare(pipeline, self.plan.spec.seed, replicate.key)
        return training, self.plan.samples.outcome.take(replicate.train)

    @staticmethod
    def bags(selector, training, outcome):
        if selector.ensemble:
            return Bags.drawn(training, outcome, selector.ensemble.bags)
        return Bags.whole(outcome)

    def alone(self):
        """Stabcore's time for each selector on one scaled training set, with nothing shared."""
        times = defaultdict(list)
        for replicate in self.replicates[:SAMPLED_REPLICATES]:
            for selector in self.plan.selectors:
                fresh = (self.training_set(replicate) for _ in range(FITS))
                times[selector.title].append(
                    min(seconds(select, selector, *each) for each in fresh)
                )
        return {name: np.mean(each) for name, each in times.items()}

    def peers(self, by_method):
        """The same for the peers. Preparing their input and merging ranks are not timed."""
        times = defaultdict(list)
        for replicate in self.replicates[:SAMPLED_REPLICATES]:
            training, outcome = self.training_set(replicate)
            x = dense(training.columns).T
            for selector in (each for each in self.plan.selectors if each.method in by_method):
                peer, bags = by_method[selector.method], self.bags(selector, training, outcome)
                for counts in bags.counts[:SAMPLED_BAGS]:
                    rows = np.repeat(np.arange(len(outcome)), counts.astype(int))
                    given = peers.prepared(peer, np.ascontiguousarray(x[rows]), outcome.codes[rows])
                    times[selector.title].append(len(bags) * seconds(peer, *given, repeats=FITS))
        return {name: np.mean(each) for name, each in times.items()}
