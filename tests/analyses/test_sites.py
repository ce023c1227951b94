"""A signature on other assays, on fewer features and under other names, and its transfer."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.linear_model import LinearRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

import stabcore
from api.cli.main import main
from stabcore.analyses.random_effects import pooled
from stabcore.data.feature_names import matches
from tests.analyses.test_signature import BRIEF, KINDS, by_the_manual, drawn, trained
from tests.analyses.test_signature_as_a_test import classifier, followed, of_survival, patients

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
LEVELS = np.random.default_rng(0).permutation(np.linspace(5, 12, 120))
EFFECTS = np.r_[0.7, 0.7, 0.7, -0.7, np.zeros(116)]


def abundances(n, seed, share=0.5):
    """In doublings, with each sample's loading."""
    rng, is_case = np.random.default_rng(seed), np.arange(n) < share * n
    logs = LEVELS + np.outer(is_case, EFFECTS) + rng.normal(0, 0.45, (n, 120))
    frame = pd.DataFrame(logs + rng.normal(0, 0.5, (n, 1))).add_prefix("gene")
    return frame, pd.Series(np.where(is_case, "case", "control"))


def counts(n, seed, share=0.5):
    logs, y = abundances(n, seed, share)
    return pd.DataFrame(np.random.default_rng(seed).poisson(2**logs), columns=logs.columns), y


def cycles(n, seed, share=0.5):
    """Each gene's primers have an offset of their own."""
    logs, y = abundances(n, seed, share)
    return (36 - logs + np.random.default_rng(99).normal(0, 1, 120)).round(3), y


@cache
def made_on(assay):
    return stabcore.evaluate(*assay(120, 0), **BRIEF).signature()


def accuracy(model, X, y):
    return balanced_accuracy_score(y, model.predict(X).predicted)


@pytest.mark.parametrize(("own", "other"), [(counts, cycles), (cycles, counts)])
@pytest.mark.parametrize("is_panel", [False, True])
def test_another_assay_is_ranked_rightly_and_called_only_after_a_transfer(own, other, is_panel):
    model, (batch, _), (X, y) = made_on(own), other(40, 1), other(400, 2)
    if is_panel:
        batch, X = (each[model.features + model.steady] for each in (batch, X))
    found = model.predict(X)
    assert roc_auc_score(y == "control", found.score) > 0.95
    assert found[["predicted", "probabilities"]].isna().all(axis=None)
    checked = model.validate(X, y)
    assert (checked.performance.value > 0.95, checked.calls) == (True, [])

    site = stabcore.LockedModel.model_validate_json(model.transfer(batch).model_dump_json())
    assert site.features == model.features
    assert accuracy(site, X, y) > 0.88
    together = site.predict(X)
    np.testing.assert_allclose(by_the_manual(site, X)[0][:, 0], together.score, atol=1e-9)
    alone = site.predict(X[7:8]).iloc[0]
    assert (alone.score, alone.predicted) == (together.score[7], together.predicted[7])


def test_a_test_set_in_cycles_is_read_as_cycles():
    result = stabcore.evaluate(*counts(60, 0), test=cycles(60, 1), **BRIEF).result
    assert result.performance.value > 0.93
    assert min(row.value for row in result.metrics if "accuracy" in row.metric and row.k) > 0.8


@pytest.mark.parametrize("share", [0.2, 0.8])
def test_the_cut_does_not_follow_the_batchs_mix(share):
    site = made_on(counts).transfer(cycles(100, 1, share)[0])
    assert site.site.class_shares["case"] == pytest.approx(share, abs=0.07)
    X, y = cycles(1000, 2)
    scores = site.predict(X).score
    best = balanced_accuracy_score(y == "control", scores > scores.groupby(y).mean().mean())
    assert accuracy(site, X, y) > max(0.9, best - 0.03)


def test_eight_known_controls_set_the_cut_and_are_not_counted_in_a_validation():
    (batch, known), (X, y) = cycles(8, 1, share=0), cycles(400, 2)
    site = made_on(counts).transfer(batch, known.str.upper())
    assert accuracy(site, X, y) > 0.85
    both = pd.concat([batch, X], ignore_index=True), [*known, *y]
    checked = site.validate(*both)
    assert checked.n_samples == 400
    assert "transferred with" in checked.warnings[0].message


def test_some_outcomes_may_be_unknown_and_a_strange_one_is_refused():
    model, (X, y) = made_on(counts), cycles(20, 1)
    assert model.transfer(X, [*y[:5], *[None] * 15]).site.n_known == 5
    with pytest.raises(stabcore.InputError, match="lacks: 'other'"):
        model.transfer(X, y.replace("case", "other"))
    with pytest.raises(stabcore.InputError, match="has 7 samples"):
        model.transfer(X[:7])


@pytest.mark.parametrize("align", [False, True])
def test_one_class_from_the_studys_own_source_is_called_as_it_is(align):
    X, y = counts(100, 1, share=1)
    assert (made_on(counts).predict(X, align=align).predicted == y).mean() > 0.88


def test_the_list_alone_is_scored_and_the_reply_names_the_steady_features():
    model, (X, y) = made_on(counts), counts(400, 1)
    with pytest.warns(UserWarning, match=f"Measure '{model.steady[0]}'"):
        found = model.predict(X[model.features])
    assert roc_auc_score(y == "control", found.score) > 0.88


def test_without_a_listed_feature_the_score_is_its_regression_on_the_others():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    X = pd.DataFrame(rng.normal(size=(400, 20)) + 1.5 * np.outer(y, np.arange(20) < 4))
    X = X.add_prefix("g")
    model = stabcore.evaluate(X, y, **BRIEF).signature()
    whole, others = model.predict(X).score, X[model.features[1:]]
    fit = LinearRegression().fit(others, whole)
    with pytest.warns(UserWarning, match=r"keeps about (8|9)\d%"):
        found = model.predict(others).score
    np.testing.assert_allclose(found, fit.predict(others), atol=0.06 * whole.std())


def test_names_are_matched_only_where_they_can_mean_one_feature():
    wanted = ["mir126", "ENSG00000000003.14", "HLA-A", "P1;P2", "ENSG1", "CD4+", "a", "A1"]
    names = ["MIR126", "ENSG00000000003.15", "HLA.A", "P2;P9", "TP53", "CD4-", "a1", "A1 "]
    found = matches(names, None, wanted, {"ENSG1": "TP53"})
    assert found == dict(zip(names[:5], wanted, strict=False))


def test_the_reply_shows_the_matches_and_a_validation_takes_any_case_and_further_classes():
    model, (X, y) = made_on(counts), counts(60, 1)
    found = model.predict(X.rename(columns=str.upper))
    assert found.score.tolist() == model.predict(X).score.tolist()
    assert found.attrs["matches"] == {n: n.upper() for n in model.features + model.steady}
    checked = model.validate(X, y.str.upper().mask(y.index % 10 == 0, "polyp"))
    assert (checked.n_samples, checked.warnings[0].code) == (54, "other_classes")
    assert checked.performance.value > 0.9


@pytest.mark.parametrize("name", KINDS)
def test_the_manuals_program_holds_for_every_kind_of_sites_signature(name):
    model, (table, _) = trained(name)[0].signature(), drawn(name, 1)
    site = model.transfer(table)
    found, linear = site.predict(table), by_the_manual(site, table)[0]
    assert found.predicted.notna().all()
    if linear.shape[1] == 1:
        np.testing.assert_allclose(found.score, linear[:, 0], atol=1e-9)
    else:
        assert found.predicted.tolist() == [site.classes[at] for at in linear.argmax(axis=1)]
        assert accuracy(site, table, table["class"]) > accuracy(model, table, table["class"]) - 0.1


def test_a_threshold_keeps_its_specificity_at_a_site():
    model = classifier().signature()
    batch, new = (patients(n, seed).drop(columns="batch") for n, seed in ((300, 1), (2000, 2)))
    for each in (batch, new):
        each[model.features] = 2 * each[model.features] + 3
    checked = model.transfer(batch).validate(new)
    assert checked.decision.specificity.value == pytest.approx(0.9, abs=0.05)


def test_known_responses_give_a_site_its_own_level():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(500, 20))).add_prefix("g")
    y = X.iloc[:, :4].sum(axis=1) + rng.normal(size=500)
    model = stabcore.evaluate(X[:200], response=y[:200], **BRIEF).signature()
    X, y = 3 * X[200:] + 10, y[200:] + 5
    assert model.predict(X).predicted.isna().all()
    site = model.transfer(X[:60], response=[*y[:30], *[None] * 30])
    assert np.sqrt(np.mean((site.predict(X[60:]).predicted - y[60:].to_numpy()) ** 2)) < 1.3


def test_known_events_give_a_site_its_own_risks():
    model, (frame, hazards) = of_survival().signature(), followed(600, 1)
    frame = frame.assign(time=2 * frame.time, **{name: frame[name] + 2 for name in model.features})
    assert model.predict(frame).risk.isna().all()
    risks = model.transfer(frame[:300]).predict(frame[300:]).risk
    assert risks.mean() == pytest.approx(-np.expm1(-1.5 * hazards[300:]).mean(), abs=0.04)


def test_the_command_transfers_a_file_with_some_outcomes(tmp_path):
    X, y = cycles(30, 1)
    X.assign(label=y.where(y.index % 3 == 0)).to_csv(tmp_path / "batch.csv", index_label="sample")
    (tmp_path / "study.json").write_text(made_on(counts).model_dump_json())
    study, batch, site = (str(tmp_path / n) for n in ("study.json", "batch.csv", "site.json"))
    before = CliRunner().invoke(main, ["predict", study, batch])
    assert "Transfer the signature" in before.stderr
    ended = CliRunner().invoke(main, ["transfer", study, batch, "--signature", site])
    assert "30 samples, of which 10 had an outcome" in ended.stdout
    assert ',"case",' in CliRunner().invoke(main, ["predict", site, batch]).stdout


def test_pooled_effects_are_those_worked_out_by_hand():
    """With weights of 100, 25 and 25, τ² is (Q − 2) / 75."""
    effects, errors = np.array([0, 0.5, 1.2]), np.array([0.1, 0.2, 0.2])
    q = 25 * (0.25 + 1.44) - 42.5**2 / 150
    rows = np.vstack([effects[:, None] + np.outer(errors, [0, -1.959964, 1.959964]), [np.nan] * 3])
    weights = 1 / (errors**2 + (q - 2) / 75)
    for found, scale in (
        (pooled("g", rows, False), float),
        (pooled("g", np.exp(rows), True), np.log),
    ):
        assert (found.tau**2, found.i_squared) == pytest.approx(((q - 2) / 75, 1 - 2 / q), rel=1e-3)
        assert scale(found.effect) == pytest.approx(weights @ effects / weights.sum(), rel=1e-3)
        assert found.heterogeneity_p_value == pytest.approx(np.exp(-q / 2), rel=1e-2)
    assert pooled("g", rows[2:], False) is None


def test_a_transfer_is_refused_where_the_known_outcomes_go_against_the_scores():
    X, y = counts(40, 5)
    first, second = sorted(set(y))
    with pytest.raises(stabcore.InputError, match="run against its known outcomes"):
        made_on(counts).transfer(X, np.where(np.asarray(y) == first, second, first))
