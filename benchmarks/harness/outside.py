"""Selectors that know nothing of Stabcore but a task's file, and a portal that runs them."""

import csv
import threading
from contextlib import suppress

import httpx
import numpy as np
from scipy import stats

from benchmarks.harness.service import connect
from stabcore.base.temporary import temporary_folder
from stabcore.client import ServiceError

T_TEST = {"method": "external", "name": "t"}
SETS = {"method": "external", "name": "sets", "ranked": False}


def _tested(path):
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    values, labels = np.array([row[2:] for row in rows], float), np.array([row[1] for row in rows])
    tests = stats.ttest_ind(*(values[labels == label] for label in sorted(set(labels))))
    return np.array(header[2:]), tests


def t_test(path):
    """All features, by Student's t."""
    names, tests = _tested(path)
    return names[np.argsort(-abs(tests.statistic), kind="stable")].tolist()


def significant(path):
    """Like Boruta, a set whose size varies, and which is empty for most shuffles."""
    names, tests = _tested(path)
    return sorted(names[tests.pvalue < 0.01 / len(names)].tolist())


PROGRAMS = {"t": t_test, "sets": significant}


class Portal(threading.Thread):
    """Answers every waiting job's tasks, each twice, and goes on through outages."""

    def __init__(self, url):
        super().__init__(daemon=True)
        self._url, self._stopping = url, threading.Event()
        self.refusals = {}
        """By job, those that no outage explains."""

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self.join()

    def run(self):
        with connect(self._url) as client, temporary_folder() as folder:
            while not self._stopping.wait(0.3):
                job = None
                try:
                    with suppress(httpx.TransportError):
                        for job in reversed(list(client.jobs(status="waiting"))):
                            _answer_all(client, job.id, folder / "task.csv")
                except ServiceError as refusal:
                    if refusal.problem.status not in (503, 507):
                        self.refusals[job and job.id] = refusal.problem


def _answer_all(client, job_id, file):
    for task in list(client.tasks(job_id, answered=False)):
        client.download_task(job_id, task.id, file)
        features = PROGRAMS[task.selector](file)
        for _ in range(2):
            client.answer(job_id, task.id, features)
