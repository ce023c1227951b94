"""Random small studies on awkward data: each is refused clearly, or gives sound figures."""

import numpy as np
import pytest
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.results import Result
from stabcore.data.assay import NEVER_NEGATIVE
from stabcore.data.dataset import Dataset
from stabcore.measures import MEASURES
from stabcore.selectors import SELECTORS
from tests.making import study

GROUPS = [
    None,
    None,
    {},
    {"feature": "virtual"},
    {"min_size": 4},
    {"finder": "consensus", "runs": 2},
]


def awkward_data(rng):
    n, d = rng.integers(8, 40), rng.choice([1, 2, 3, 7, 60])
    values = rng.integers(rng.choice([2, 3, 1000]), size=(n, d)) * rng.choice([1, 1, 1e-30, 1e90])
    values *= rng.random((n, d)) < rng.choice([0.05, 0.5, 1])
    values[rng.random((n, d)) < rng.choice([0, 0, 0.4])] = np.nan
    labels = np.arange(n) % rng.choice([2, 2, 3])
    subjects = list(map(str, rng.integers(n, size=n))) if rng.random() < 0.3 else None
    layout = sparse.csr_array if rng.random() < 0.3 else np.asarray
    outcome = [
        {"labels": labels},
        {"labels": labels},
        {"responses": rng.integers(rng.choice([3, 50]), size=n)},
        {"times": rng.integers(9, size=n), "events": labels % 2},
    ][rng.integers(4)]
    design = {
        role: rng.integers(rng.choice([2, 4]), size=n)
        for role in ("batches", "cohorts", "covariates")
        if rng.random() < 0.25
    }
    return Dataset.build(
        layout(values),
        features=[f"f{j}" for j in range(d)],
        samples=[f"s{i}" for i in range(n)],
        subjects=subjects,
        assay=rng.choice([None, *NEVER_NEGATIVE, "log_intensities"]),
        **{field: list(map(str, column)) for field, column in (outcome | design).items()},
    )


def random_job(rng, data):
    n, d = data.values.shape
    kind = data.outline.table.outcome().kind
    methods = [
        name for name in SELECTORS if kind in SELECTORS[name].outcomes and name != "random_forest"
    ]

    def pick(*options):
        return options[rng.integers(len(options))]

    aggregation = pick("rank_sum", "mean_score", "frequency")
    return {
        "selectors": [
            {
                "method": method,
                "ensemble": pick(None, {"bags": 3, "aggregation": aggregation}),
                "groups": pick(*GROUPS),
            }
            for method in rng.choice(methods, 3, replace=False).tolist()
        ],
        "resampling": {
            "scheme": pick("cv", "halves", "subsample", "bootstrap"),
            "repeats": pick(2, 3),
            "compare": pick("pairwise", "reference"),
        },
        "preprocessing": None
        if pick(False, True)
        else {
            "binarize": pick(False, True),
            "log2": pick(False, True),
            "library_size": pick(False, False, True),
            "variance_filter": pick(0, 0.5),
        },
        "top_k": [1, pick(d, (d + 1) // 2)],
        "measures": rng.choice(list(MEASURES), 5).tolist(),
        "permutations": pick(0, 2),
        "sample_sizes": pick(None, None, [n - 3, n]),
        "forecast": pick(None, None, None, {"multiples": [1]}),
    }


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("batch", range(4))
def test_a_study_is_refused_or_sound(batch):
    n_run = 0
    for seed in range(25 * batch, 25 * batch + 25):
        rng = np.random.default_rng(seed)
        try:
            data = awkward_data(rng)
            done = study(data, **random_job(rng, data))
        except InputError:
            continue
        n_run += 1
        assert Result.model_validate_json(done.result.model_dump_json()) == done.result, seed
        for row in done.result.metrics:
            assert (row.value is None) == bool(row.reason), (seed, row)
            assert row.low is None or row.low <= row.value <= row.high, (seed, row)
        for selector in done.archive.selectors:
            assert all(
                0 <= each.p_value <= each.q_value + 1e-12 <= 1.001
                for each in done.archive.associations[:]
            ), seed
            ranking = done.archive.ranking(selector, 0)
            assert len(set(ranking.features)) == len(ranking.features), seed
            assert ranking.scores == sorted(ranking.scores, reverse=True), seed
            listed = done.archive.ranking(selector, "full", done.result.provenance.job["top_k"][-1])
            for each in done.archive.shortlist(selector):
                assert 0 <= each.frequency <= 1, seed
                assert each.frequency or each.feature in listed.features, seed
    assert n_run >= 10
