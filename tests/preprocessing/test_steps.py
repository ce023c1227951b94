import json

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LinearRegression

from stabcore.data.samples import Samples
from stabcore.data.table import Column
from stabcore.data.view import DataView
from stabcore.preprocessing import Pipeline, Preprocessing
from stabcore.preprocessing.assays import STEPS, steps_for
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.residualization import Restoration
from stabcore.preprocessing.step import Step
from stabcore.sampling.training import prepare
from tests.making import dataset, draw, oracle, pipeline, public_table


@pytest.mark.parametrize("steps", [{"library_size": True}, {"binarize": True}, *STEPS.values()])
def test_stored_steps_treat_each_new_sample_as_the_fitted_ones_do(steps):
    values, labels = draw()
    values = np.round(30 * np.exp(values))
    values[::4, ::3] = np.nan
    train, new, features = np.arange(20), np.arange(20, 30), np.array([9, 3, 4])
    trained = pipeline(dataset(values, labels), train, **steps)
    fitted = trained.fit(features)
    fitted.scale()
    stored = json.loads(json.dumps([step.state() for step in fitted.steps], allow_nan=False))
    restored = [Step.restore(state) for state in stored]
    alone = [apply_steps(restored, trained.data, row[None], features)[0] for row in new]
    np.testing.assert_array_equal(alone, fitted.apply(trained.data, new))
    assert np.isfinite(alone).all()


@pytest.mark.parametrize("name", ["SRP029880", "paired_mirna"])
def test_size_factors_equal_those_of_edger_and_of_deseq(reference_dir, name):
    expected = oracle(reference_dir)["normalisation"][name]
    table = public_table(reference_dir, expected["data"]["file"].split()[0])
    counts = table.select_dtypes("number").to_numpy(float)
    data = dataset(counts, np.arange(len(counts)) % 2)
    tmm, ratios = (
        1 / each.blocks[""].normalization.factors(each.data, each.rows)
        for each in (pipeline(data, normalization=kind) for kind in ("tmm", "median_ratio"))
    )
    tmm /= counts.sum(axis=1)
    np.testing.assert_allclose(tmm / np.exp(np.log(tmm).mean()), expected["tmm"], rtol=1e-6)
    np.testing.assert_allclose(ratios, expected["median_of_ratios"], rtol=1e-6)


def test_thinning_leaves_no_trace_of_the_depth_and_ignores_the_layout():
    rng = np.random.default_rng(0)
    deep = np.arange(400) % 2 == 1
    counts = rng.poisson(rng.lognormal(-1, 1.5, 200) * np.where(deep, 8, 1)[:, None]).astype(float)
    names = [f"f{j}" for j in range(200)]
    thinned, other = (
        pipeline(data, normalization="thinning").fit(slice(None)).values
        for data in (
            dataset(counts, deep, names),
            dataset(sparse.csr_array(counts[:, ::-1]), deep, names[::-1]),
        )
    )
    assert (thinned[deep] == 0).mean() == pytest.approx((thinned[~deep] == 0).mean(), abs=0.01)
    assert (thinned <= counts).all()
    np.testing.assert_array_equal(other[:, ::-1], thinned)


def test_one_wild_value_is_pulled_in_and_what_was_not_detected_is_low():
    values = np.array([[1, 2, 3, 4, 5, 900], [np.nan, np.nan, np.nan, 20, 21, 22]]).T
    steps = STEPS["log_intensities"] | {"normalization": None}
    done = pipeline(dataset(values, [0, 0, 0, 1, 1, 1]), **steps).fit(slice(None))
    np.testing.assert_allclose(done.values.T, [[1, 2, 3, 4, 5, 6.5], [19, 19, 19, 20, 21, 22]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("steps", [{"library_size": True}, *STEPS.values()])
@pytest.mark.parametrize("scale", [1e-310, 1e90])
def test_extreme_magnitudes_stay_finite(steps, scale):
    values, labels = draw()
    assert np.isfinite(
        pipeline(dataset(scale * np.exp(values), labels), **steps).fit(slice(None)).values
    ).all()


def test_each_block_gets_the_steps_that_it_would_get_alone():
    rng, labels = np.random.default_rng(0), np.arange(30) % 2
    counts = rng.poisson(rng.lognormal(3, 1, 80) * rng.uniform(1, 3, (30, 1))).astype(float)
    parts = {"rna": counts, "logs": rng.normal(size=(30, 60))}
    parts["logs"][::5, ::7] = np.nan
    names = [f"{name}:{j}" for name, part in parts.items() for j in range(part.shape[1])]
    widths = {name: part.shape[1] for name, part in parts.items()}
    joined = dataset(np.hstack(list(parts.values())), labels, names, blocks=widths)
    assert [block.assay for block in joined.outline.blocks] == ["counts", "other"]

    def by_default(data):
        return pipeline(data, np.arange(20), **steps_for(data.outline).model_dump())

    new, features = np.arange(20, 30), np.array([90, 3, 80, 41])
    alone = [by_default(dataset(part, labels)) for part in parts.values()]
    expected = np.hstack([each.fit(slice(None)).apply(each.data, new) for each in alone])
    whole = by_default(joined)
    stored = json.loads(json.dumps([step.state() for step in whole.fit(features).steps]))
    found = apply_steps(map(Step.restore, stored), whole.data, new, features)
    np.testing.assert_allclose(found, expected[:, features], rtol=1e-12)


def test_a_feature_that_the_design_explains_wholly_is_constant():
    batches = np.arange(30) % 3
    values = np.column_stack([0.1 * (batches - 1), draw()[0][:, 0]])
    data = dataset(values, np.arange(30) % 2, batches=list(map(str, batches)))
    view = DataView(data, Samples.of(data.outline.table, adjusted=["batch"]))
    assert list(prepare(Pipeline(Preprocessing(), view), 0, (0,)).idle) == [0]


def test_restoring_takes_out_the_batch_and_the_part_of_a_covariate_that_follows_the_outcome():
    rng, y, train = np.random.default_rng(0), np.arange(40) % 2, np.arange(30)
    terms = np.column_stack([rng.random(40) < 0.2 + 0.6 * y, rng.normal(size=40) + y])
    x = rng.normal(size=(40, 6)) + y[:, None] + terms @ rng.normal(size=(2, 6))
    named = zip(("batch", "covariate"), terms.T.tolist(), strict=True)
    columns = [Column(name=role, role=role, values=list(map(str, own))) for role, own in named]
    table = dataset(x, y, columns=columns).outline.table
    design = Samples.of(table, adjusted=["batch", "covariate"]).design
    centred = terms - terms[train].mean(axis=0)
    joint = LinearRegression().fit(np.column_stack([terms, y])[train], x[train]).coef_[:, :2]
    blind = x - centred[:, :1] @ LinearRegression().fit(terms[train, :1], x[train]).coef_.T
    restoration = Restoration.of(design, train, y[train, None] - 0.5, design.asked.matrix[30:])
    restored = np.hstack(restoration.apply(blind[:30].T, blind[30:].T)).T
    by_class = LinearRegression().fit(y[train, None], centred[train, 1]).predict(y[train, None])
    centred[:, 1] = np.pad(by_class, (0, 10))
    np.testing.assert_allclose(restored, x - centred @ joint.T, atol=1e-10)
