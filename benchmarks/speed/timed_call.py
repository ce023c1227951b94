"""Time `stabcore.evaluate` in a process of its own, with whichever Stabcore is on the path.

The argument names a pickle of the data, the job and the number of runs. It prints JSON: the least
`cpu` and `elapsed` seconds, the CPU seconds until the `answer`, the process's `peak` bytes, and the
bytes of arrays that a service would have `kept`, and `stored` at most.
"""

import inspect
import json
import pickle
import re
import sys
import time
from pathlib import Path

import numpy as np

import stabcore
from stabcore.engine.execution import Execution


def counting(method, sizes, **parts):
    """The method, which now adds the sizes of its output's arrays to `sizes`."""

    def counted(*arguments):
        output = method(*arguments)
        for name, part in parts.items():
            sizes[name] += sum(array.nbytes for array in getattr(output, part).values())
        return output

    return counted


def timed(values, labels, job, sizes):
    figures, start = {}, (time.process_time(), time.perf_counter())
    if "on_answer" in inspect.signature(stabcore.evaluate).parameters:
        job = job | {"on_answer": lambda _: figures.update(answer=time.process_time() - start[0])}
    sizes.update(kept=0, scratch=0)
    stabcore.evaluate(values, labels, **job)
    figures |= {"cpu": time.process_time() - start[0], "elapsed": time.perf_counter() - start[1]}
    return figures | {"kept": sizes["kept"], "stored": sizes["kept"] + sizes["scratch"]}


def main():
    with open(sys.argv[1], "rb") as file:
        values, labels, job, n_runs = pickle.load(file)
    # A corner of the data loads the kernels, as any second call of a program finds them.
    rows = np.arange(len(labels) if len(labels) < 200 else min(len(labels), 3100))
    brief = {"resampling": {"repeats": 1}, "permutations": min(1, job.get("permutations", 1))}
    stabcore.evaluate(values[:, :200][rows], labels[rows], **job | brief | {"forecast": None})
    sizes = {}
    Execution.run_shard = counting(Execution.run_shard, sizes, kept="kept", scratch="scratch")
    Execution.summarise = counting(Execution.summarise, sizes, kept="index")
    runs = [timed(values, labels, job, sizes) for _ in range(n_runs)]
    peak = 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])
    figures = {name: min(run[name] for run in runs) for name in runs[0]}
    print(json.dumps(figures | {"peak": peak, "source": stabcore.__file__}))


if __name__ == "__main__":
    main()
