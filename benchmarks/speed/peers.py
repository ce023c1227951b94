"""The fastest other implementation of each selector: scaled rows in, features best first out."""

import os
import warnings

# Both read these when they load.
os.environ["POLARS_MAX_THREADS"] = os.environ["RAYON_NUM_THREADS"] = "1"

import fast_select
import mrmrs
import numpy as np
import polars
import sklearn
from sklearn.feature_selection import f_classif, mutual_info_classif
from sklearn.svm import SVC

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
warnings.filterwarnings("ignore", module="sklearn|fast_select")


def f_statistic(x, y):
    return np.argsort(-f_classif(x, y)[0])


def relieff(x, y, neighbors=10):
    peer = fast_select.ReliefF(1, n_neighbors=neighbors, backend="cpu", n_jobs=1)
    return np.argsort(-peer.fit(x, y).feature_importances_)


def relief(x, y):
    return relieff(x, y, neighbors=1)


def svm(x, y):
    return np.argsort(-(SVC(kernel="linear").fit(x, y).coef_[0] ** 2))


def svm_rfe(x, y):
    left, gone = np.arange(x.shape[1]), []
    while len(left) > 1:
        order = left[svm(x[:, left], y)]
        left, dropped = np.split(order, [len(left) - max(1, len(left) // 10)])
        gone.append(dropped)
    return np.concatenate([left, *gone[::-1]])


def mrmr(x, y):
    picked = mrmrs.mrmr(polars.from_numpy(x), polars.Series("y", y), 50, "classification")
    return np.array([int(feature.name.removeprefix("column_")) for feature in picked])


def mutual_information(x, y):
    return np.argsort(-mutual_info_classif(x, y, discrete_features=True))


def diff_criterion(x, y):
    """No package has it; this is the line that anyone would write."""
    return np.argsort(-np.abs(x[y == 0].mean(axis=0) - x[y == 1].mean(axis=0)))
