"""The warm-up reaches every compiled loop, for every kind of data."""

import subprocess
import sys

import numba
import numpy as np
import pytest
from scipy import sparse

from stabcore.engine.warmup import warm_up
from stabcore.measures import MEASURES
from tests.making import METHODS, dataset, draw, quick, study


def signatures():
    return {
        (function.__name__, str(signature))
        for name, module in list(sys.modules.items())
        if name.startswith("stabcore.")
        for function in vars(module).values()
        if isinstance(function, numba.core.dispatcher.Dispatcher)
        for signature in function.signatures
    }


def compiled_after_warm_up():
    warm_up()
    ready = signatures()
    variants = {
        "plain": {},
        "bags": {"ensemble": {"bags": 3}},
        "votes": {"ensemble": {"bags": 30, "aggregation": "frequency"}},
        "virtual": {"groups": {"feature": "virtual"}, "ensemble": {"bags": 2}},
        "consensus": {"groups": {"finder": "consensus", "runs": 2}},
    }
    for d, classes, binary, layout in (
        (1, 2, False, np.asarray),
        (2500, 2, False, np.asarray),
        (30, 3, False, np.asfortranarray),
        (30, 3, True, np.asfortranarray),
        (30, 2, False, sparse.csr_array),
        (30, 3, True, sparse.csr_array),
    ):
        values, labels = draw(n=36, d=max(d, 5), classes=classes, binary=binary)
        selectors = [
            quick(method) | {"name": f"{method} {name}", **variant}
            for method in METHODS
            for name, variant in variants.items()
            if (binary or method != "diff_criterion") and (d < 100 or name in ("plain", "votes"))
        ]
        job = {"top_k": [min(d, 3)], "resampling": {"scheme": "halves", "repeats": 1}}
        data = dataset(layout(values[:, :d]), labels)
        for half in (selectors[::2], selectors[1::2]):  # A job takes up to 64.
            study(data, selectors=half, **job)
        if d < 100:
            study(data, selectors=selectors[:1], measures=list(MEASURES), forecast={}, **job)
    study(dataset(*draw(n=400, d=30)), **job)
    return signatures() - ready


@pytest.mark.thorough
def test_no_job_compiles_after_the_warm_up():
    # In a fresh process, since other tests have loaded kernels here.
    code = "from tests.kernels.test_warm_up import *; print(sorted(compiled_after_warm_up()))"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert run.stdout.strip() == "[]", run.stdout + run.stderr
