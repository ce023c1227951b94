"""The charts draw what was measured, and their curves are those of other libraries."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score, roc_curve

import stabcore
from stabcore.analyses.held_out import Fold, roc_curves
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.outcomes.classes import Classes
from stabcore.report.charts.listed import listed_values
from stabcore.report.charts.outcomes import kaplan_meier, plots_of
from stabcore.report.findings import FullFindings
from tests.report.making import known_study
from tests.report.test_page import charts, report, terminal, words

BRIEF = {"selectors": ["panel"], "resampling": {"repeats": 2}, "top_k": [1, 2, 3]}


def noise(n_samples, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n_samples, 20))).add_prefix("g")


def test_the_survival_curve_is_scipys():
    rng = np.random.default_rng(0)
    times, events = rng.integers(1, 15, 60).astype(float), rng.random(60) < 0.6
    expected = stats.ecdf(stats.CensoredData.right_censored(times, ~events)).sf
    np.testing.assert_allclose(
        kaplan_meier(times, events), [expected.quantiles, expected.probabilities]
    )


def test_the_roc_curve_is_scikit_learns_even_with_ties():
    rng = np.random.default_rng(0)
    codes = np.repeat([0, 1], [20, 33])
    scores = (rng.normal(size=53) + codes).round(1)
    samples = Samples(Classes(["a", "b"], codes), Design.empty(53))
    fold = Fold(np.arange(53), np.column_stack([-scores, scores])[None])
    heights = roc_curves(samples, [fold])["b"]
    assert heights.mean() == pytest.approx(roc_auc_score(codes, scores))
    middles = (np.arange(len(heights)) + 0.5) / len(heights)
    np.testing.assert_allclose(heights, np.interp(middles, *roc_curve(codes, scores)[:2]))


def test_the_numbers_at_risk_start_with_both_halves_and_never_rise():
    texts = charts(report(known_study("survival")))["held-out"]
    counts = np.array(texts[texts.index("Number at risk") + 1 :], int).reshape(2, -1)
    assert counts[:, 0].tolist() == [24, 24]
    assert (np.diff(counts) <= 0).all()
    assert counts[1, 1] < counts[0, 1]


def test_a_trial_says_and_draws_how_each_arm_changed():
    arms, before = np.tile(["drug", "placebo"], 15), noise(30)
    after = before + 0.2 * noise(30, seed=1)
    moved = after.g0 - before.g0
    after["g0"] += np.where(arms == "drug", 1.6, 0.1) - moved.groupby(arms).transform("mean")
    done = stabcore.evaluate(
        pd.concat([before, after], ignore_index=True),
        np.tile(arms, 2),
        subjects=np.tile(np.arange(30), 2),
        visits=np.repeat(["baseline", "week 12"], 30),
        **BRIEF,
    )
    page = report(done)
    for text in (words(page), terminal(done)):
        assert "g0 (rose 1.6 on drug and 0.1 on placebo)" in text
    assert {"+1.6", "+0.1"} <= set(charts(page)["courses"])


def test_samples_that_lack_a_block_are_not_drawn_as_its_values():
    classes = np.tile(["case", "control"], 30)
    proteins = noise(60, seed=1)
    proteins["g0"] += 4 * (classes == "case")
    blocks = {"genes": noise(60), "proteins": proteins[:40]}
    done = stabcore.evaluate(blocks, pd.Series(classes), **BRIEF)
    drawn = listed_values(FullFindings(done.result, done.archive))
    own = pd.Series(drawn.values[:, drawn.features.index("proteins:g0")], drawn.table.ids)
    np.testing.assert_allclose(own[[str(at) for at in range(40)]], proteins.g0[:40], atol=1e-3)
    assert own.isna().sum() == 20


@pytest.mark.parametrize(
    ("names", "settings", "positive"),
    [
        (["AD", "control"], {}, "AD"),
        (["tumor", "normal"], {}, "tumor"),
        (["b", "a"], {"decision": {"positive": "a", "specificity": 0.8}}, "a"),
    ],
)
def test_every_chart_takes_the_same_class_as_positive(names, settings, positive):
    classes, values = np.tile(names, 30), noise(60)
    (other,) = set(names) - {positive}
    values["g0"] += 3 * (classes == positive)
    values["g1"] -= 3 * (classes == positive)
    done = stabcore.evaluate(
        values, classes, cohorts=np.repeat(["x", "y"], 30), **BRIEF, **settings
    )
    page, findings = report(done), FullFindings(done.result, done.archive)
    drawn = {slug: " ".join(filter(None, texts)) for slug, texts in charts(page).items()}
    assert f"Finding {positive}, AUC" in drawn["held-out"]
    assert done.validation.calibration.about == f"class {positive!r}"
    assert all(f"{positive} − {other}" in drawn[slug] for slug in ("volcano", "forest"))
    # Effects are stored without a sign, beside the class that they are higher in.
    sides = sorted(names)
    higher_in = np.array([sides.index(positive), sides.index(other)])
    signed, _ = plots_of(findings.outcome, findings).signed(np.ones(2), higher_in, sides)
    assert signed.tolist() == [1, -1]


@pytest.mark.parametrize("kind", ["cohorts", "classes", "continuous", "survival"])
def test_the_heat_map_has_the_whole_list_and_no_axis_says_only_value(kind):
    done = known_study(kind)
    drawn = charts(report(done))
    plain = [each for each in done.result.recommendation.features if re.fullmatch(r"g\d+", each)]
    assert set(plain) <= set(drawn["heat-map"])
    assert len(drawn["heat-map"]) > len(done.result.recommendation.features)
    assert not any("Value" in texts for texts in drawn.values())
