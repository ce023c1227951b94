"""Selectors that know nothing of Stabcore but a task's file."""

import csv

import numpy as np
from scipy import stats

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
