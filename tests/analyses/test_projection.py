"""What the report draws of the data is the data's own, and is bounded."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

import stabcore
from stabcore.analyses import projection
from stabcore.analyses.projection import PROJECTION, Projection
from tests.report.making import cohort

SMALL = {"selectors": ["f_statistic"], "top_k": [4], "resampling": {"repeats": 1}}


def projection_of(frame):
    done = stabcore.evaluate(frame, "class", preprocessing={}, permutations=0, **SMALL)
    return done.archive.record(PROJECTION, Projection), done.result.recommendation.features


def test_the_components_are_scikit_learns_and_the_values_are_the_samples_own():
    frame = cohort()
    drawn, listed = projection_of(frame)
    values = frame.drop(columns="class").loc[drawn.samples]
    pca = PCA(2, svd_solver="full")
    expected = pca.fit_transform(scale(values)).T
    signs = np.sign((expected * drawn.components).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(drawn.components, signs * expected, atol=1e-4)
    np.testing.assert_allclose(drawn.shares, pca.explained_variance_ratio_, atol=1e-4)
    assert drawn.values == values[listed].to_dict("list")


def test_of_a_large_data_set_it_reads_a_part_that_holds_the_rare_class(monkeypatch):
    monkeypatch.setattr(projection, "MOST_SAMPLES", 20)
    monkeypatch.setattr(projection, "MOST_CELLS", 200)
    frame = cohort(n_samples=200).assign(**{"class": ["rare"] * 6 + ["common"] * 194})
    drawn, listed = projection_of(frame)
    assert frame["class"][drawn.samples].value_counts().to_dict() == {"common": 14, "rare": 6}
    assert drawn.n_features == 10
    assert drawn.values == frame.loc[drawn.samples, listed].to_dict("list")
