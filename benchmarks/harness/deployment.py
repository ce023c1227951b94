"""Jobs whose right bytes are known, to run while things go wrong."""

import itertools

from benchmarks.harness.calls import await_done, outcome
from benchmarks.harness.outside import SETS, T_TEST, Portal
from benchmarks.harness.studies import LONG_STUDY, toy_data

# Each is a second or two of work, in several shards and stages.
OWN = LONG_STUDY | {
    "selectors": [{"method": "svm_rfe", "ensemble": {"bags": 10}}, {"method": "mrmr"}],
    "resampling": {"scheme": "cv", "folds": 3, "repeats": 3},
}
OUTSIDE = OWN | {
    "selectors": [*OWN["selectors"], T_TEST, SETS],
    "resampling": {"scheme": "halves", "repeats": 1},
    "permutations": 1,
    "forecast": None,
}
STUDIES = OWN, OUTSIDE


def two_blocks():
    """Of which five samples lack the second."""
    data = toy_data(n_samples=60, n_features=2000)
    names = [
        f"{'rna' if at < 1900 else 'protein'}:{each}" for at, each in enumerate(data["features"])
    ]
    values = [row[:1900] + [None] * 100 for row in data["values"][:5]] + data["values"][5:]
    return data | {"features": names, "values": values}


class Deployment:
    """Runs the studies in turn, again and again, and knows the bytes that each should give."""

    def __init__(self, stack, client):
        self.client, self.accepted, self.keys = client, {}, itertools.count()
        self.dataset_id = client.upload_values(**two_blocks()).id
        self._portal = stack.enter_context(Portal(client.http.base_url))
        self.undisturbed = [outcome(client, self.submit()) for _ in STUDIES]

    def post_job(self, key):
        """`key` is one of `keys`, and decides the study."""
        body = {"dataset_id": self.dataset_id, **STUDIES[key % len(STUDIES)]}
        return self.client.http.post("/v1/jobs", json=body, headers={"Idempotency-Key": str(key)})

    def submit(self, key=None):
        key = next(self.keys) if key is None else key
        job_id = self.post_job(key).raise_for_status().json()["id"]
        self.accepted[job_id] = key % len(STUDIES)
        return job_id

    def losses(self):
        """Wait for the accepted jobs, and name those with other bytes than an undisturbed run."""
        ended = [await_done(self.client, job_id) for job_id in self.accepted]
        lost = {job.id: job.error for job in ended if job.status != "succeeded"}
        changed = {
            job_id: "other bytes"
            for job_id, study in self.accepted.items()
            if job_id not in lost and outcome(self.client, job_id) != self.undisturbed[study]
        }
        return self._portal.refusals | lost | changed
