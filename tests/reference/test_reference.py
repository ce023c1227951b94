"""The reference model and the panel, against plain and slow twins."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from stabcore.preprocessing.scaling import standardize
from stabcore.reference import model
from stabcore.reference.model import Reference, Regressors
from stabcore.reference.prior import Prior
from stabcore.reference.shrinkage import posterior_moments
from stabcore.sampling.training import prepare
from tests.making import as_classes, dataset, draw, pipeline, ranking_of, training_set


def fitted(n, d, classes=2):
    values, labels = draw(n=n, d=d, classes=classes)
    training = training_set(values * np.linspace(1, 3, d), labels)
    targets = training.targets(as_classes(labels))
    prior = Prior.of(training, targets, np.ones(n))
    standardize(values := training.columns.copy())
    return Reference.of(Regressors.of(values), targets, prior, np.arange(d))


@pytest.mark.parametrize(("n", "d", "classes"), [(18, 40, 2), (24, 8, 3)])
def test_the_reference_is_ridge_regressions_weighed_by_leaving_one_out(n, d, classes):
    reference = fitted(n, d, classes)
    roots, y = np.sqrt(reference.variances), reference.targets
    x, weights, errors = reference.values.T * roots, [], []
    for noise in model.NOISES:
        weights.append(Ridge(noise).fit(x, y).coef_.reshape(-1, d).T * roots[:, None])
        left_out = cross_val_predict(Ridge(noise), x, y, cv=LeaveOneOut()).reshape(y.shape)
        errors.append((((y - left_out) / y.std(axis=0)) ** 2).sum())
    expected = np.average(weights, axis=0, weights=(np.array(errors) / min(errors)) ** (-n / 2))
    np.testing.assert_allclose(reference.weights, expected, atol=1e-8)


@pytest.mark.parametrize("n", [120, 2100])
def test_single_precision_in_the_leverages_of_many_samples_leaves_the_weights(n, monkeypatch):
    single = fitted(n, 60, 3).weights
    monkeypatch.setattr(model, "SMALL_LEVERAGES", np.inf)
    double = fitted(n, 60, 3).weights
    assert 0 < np.abs(single - double).max() < 1e-6 * np.abs(double).max()


@pytest.mark.parametrize("d", [20, 40])
@pytest.mark.parametrize("classes", [2, 3])
def test_each_pick_lowers_the_penalised_error_most(classes, d):
    reference = fitted(30, d, classes)
    x = reference.values.T * 2 * reference.spreads / (1 + reference.spreads)
    aims, penalty = reference.fitted / reference.targets.std(axis=0), model.SELECTION_PENALTY * 30

    def error(columns):
        ridge = Ridge(penalty).fit(x[:, columns], aims)
        missed = aims - ridge.predict(x[:, columns]).reshape(aims.shape)
        return (missed**2).sum() + penalty * (ridge.coef_**2).sum()

    chosen = []
    for _ in range(6):
        chosen.append(min(set(range(d)) - set(chosen), key=lambda j: error([*chosen, j])))
    assert list(reference.forward_selection(6)) == chosen


def test_a_projection_is_a_ridge_fit_to_the_fitted_values_at_their_own_scale():
    reference = fitted(30, 40)
    beliefs = (reference.squares * reference.spreads)[:5]
    roots, x = np.sqrt(beliefs / beliefs.mean()), reference.values[:5].T
    plain = Ridge(model.WEIGHTS_PENALTY * 30).fit(x * roots, reference.fitted[:, 0]).coef_ * roots
    slope = np.polyfit(x @ plain, reference.fitted[:, 0], 1)[0]
    np.testing.assert_allclose(reference.projected(5)[:, 0], slope * plain)


def test_shrunk_effects_are_near_those_that_the_true_prior_gives():
    rng = np.random.default_rng(0)
    sizes = np.abs(rng.normal(size=20_000) * np.where(np.arange(20_000) < 2000, 3, 1))
    odds = 0.1 / 3 * np.exp(-(sizes**2) / 18) / (0.9 * np.exp(-(sizes**2) / 2))
    real = odds / (1 + odds)
    means, squares = posterior_moments(sizes)
    assert np.sqrt(np.mean((means - real * 8 / 9 * sizes) ** 2)) < 0.15
    assert squares.mean() == pytest.approx(0.1 * 8, rel=0.15)


def test_markers_in_small_units_are_picked_all_the_same():
    values, labels = draw(n=60, d=300, signal=2)
    values[:, :20] *= 0.001
    assert sorted(ranking_of("panel", values, labels).order[:5]) == list(range(5))


def test_a_wide_block_of_noise_does_not_dilute_a_narrow_blocks_evidence():
    values, labels = draw(n=60, d=3020, signal=0.8)
    names = [f"{'few' if j < 20 else 'many'}:{j}" for j in range(3020)]

    def squares(**blocks):
        training = prepare(pipeline(dataset(values, labels, names, **blocks)), 0, (0,))
        prior = Prior.of(training, training.targets(as_classes(labels)), np.ones(60))
        return prior.squares[training.positions_of(np.arange(5))].mean()

    assert squares(blocks={"few": 20, "many": 3000}) > 1.5 * squares()
