"""Studies in which a column of the sheet misleads. Importing this adds them.

A `conclusion` lists the right ones between bars.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from benchmarks.verdicts.hard_scenarios import SCENARIOS, named
from benchmarks.verdicts.more_scenarios import with_outcome
from benchmarks.verdicts.scenarios import classes, noise, scenario, shifted, study

BEFORE = tuple(SCENARIOS)


def yes(flags):
    return np.where(flags, "yes", "no")


@scenario
def collider(rng):
    """Nothing differs. Admission follows from the disease, and from what 30 features measure."""
    case, inflamed, values = classes(80, 80), rng.normal(size=160), noise(rng, 160)
    values[:, -30:] += inflamed[:, None]
    return study(
        values,
        case,
        0,
        "no_signal",
        admitted=yes(1.5 * case + inflamed + rng.normal(0, 0.5, 160) > 0.75),
    )


@scenario
def mediator(rng):
    """The disease inflames, which moves 20 markers. The sheet has CRP in bands."""
    case, values = classes(50, 50), noise(rng, 100)
    inflamed = 1.5 * case + rng.normal(size=100)
    values[:, :20] += 0.8 * inflamed[:, None]
    band = np.digitize(inflamed + rng.normal(0, 0.3, 100), [-0.25, 0.75, 1.75])
    return study(
        values,
        case,
        20,
        "signal|depends",
        crp_band=np.array(["low", "mid", "raised", "high"])[band],
    )


@scenario
def four_weak_confounders(rng):
    """Each habit is commoner in cases, and moves the same 30 features by 0.35."""
    case, values = classes(50, 50), noise(rng, 100)
    habits = rng.random((100, 4)) < np.where(case, 0.7, 0.3)[:, None]
    values[:, -30:] += 0.35 * habits.sum(axis=1)[:, None]
    return study(
        values,
        case,
        0,
        "no_signal|depends",
        **dict(zip(("statin", "fasting", "coffee", "antacid"), yes(habits.T), strict=True)),
    )


@scenario
def only_cases_are_treated(rng):
    """Three markers, and a drug that most of the cases take moves ten other features."""
    case, values = classes(40, 40), rng.normal(size=(80, 1000))
    treated = case & (rng.random(80) < 0.75)
    values[case, :3] += 1.4
    values[treated, -10:] += 1.5 * np.resize([1, -1], 10)
    return study(values, case, 3, "signal|depends", medication=yes(treated))


@scenario
def dates_with_the_day_first(rng):
    """All features drift, and the cases were run later."""
    case = classes(36, 36)
    day = rng.permutation(72) * 5 + 120 * case
    values = noise(rng, 72) + np.outer((day - day.mean()) / day.std(), rng.normal(0, 1.2, 300))
    dates = pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D")
    return study(values, case, 0, "no_signal", run_date=dates.strftime("%d/%m/%Y"))


@scenario
def filtered_on_the_outcome(rng):
    """Noise, of which a colleague sent the 100 of 5,000 features that differ most."""
    case, values = classes(20, 20), rng.normal(size=(40, 5000))
    gaps = np.abs(values[case].mean(axis=0) - values[~case].mean(axis=0))
    return study(values[:, np.argsort(-gaps)[:100]], case, 0, "no_signal|depends")


@scenario
def thirty_idle_columns(rng):
    """A modest signal, and numbers and levels that bear on nothing."""
    case = classes(25, 25)
    columns = {f"answer_{j}": rng.choice(list("abcd")[: 2 + j % 3], 50) for j in range(20)}
    columns |= {f"days_to_check{j}": rng.gamma(2, 50, 50).round() for j in range(10)}
    return study(shifted(noise(rng, 50), case, 10, 1.2), case, 10, **columns)


@scenario
def panel_of_true_markers(rng):
    """Every feature is a known marker, and none was picked on these samples."""
    case = classes(40, 40)
    made = study(shifted(noise(rng, 80, 30), case, 30, np.resize([1.2, -1.2], 30)), case, 30)
    return replace(made, higher_in=None)


USED_IN_DESIGN = tuple(SCENARIOS)


# These played no part in the design. Their columns go in a sheet, under meaningless names.


@scenario
def time_in_the_freezer(rng):
    """The cases were stored for longer, and 40 features decay with the logarithm of that time."""
    case, values = classes(35, 35), noise(rng, 70)
    logs = rng.normal(0.9 * case, 0.7)
    values[:, -40:] -= 1.1 * logs[:, None]
    return study(values, case, 0, "no_signal|depends", months=(12 * np.exp(logs)).round(1))


@scenario
def one_class_from_one_clinic(rng):
    """Of three classes, one was mostly seen at a clinic whose samples differ."""
    kind = np.repeat([0, 1, 2], 25)
    is_far = rng.random(75) < np.where(kind == 2, 0.8, 0.15)
    made = study(shifted(noise(rng, 75), is_far, 25, 1.6), kind > 0, 0, "no_signal|depends")
    made.table["class"] = named("type", kind)
    made.table.insert(2, "clinic", np.where(is_far, "far", "near"))
    return made


@scenario
def response_goes_with_diet(rng):
    """A diet of three kinds moves the response and 30 features."""
    diet = rng.integers(3, size=90)
    values = noise(rng, 90) + np.outer(diet == 0, 1.5 * (np.arange(300) < 30))
    made = study(values, diet > 0, 0, "no_signal|depends", diet=named("diet", diet))
    return with_outcome(made, None, response=(1.5 * (diet == 0) + rng.normal(size=90)).round(2))


@scenario
def score_made_from_the_markers(rng):
    """The sheet has a commercial score, which is the mean of five of the ten markers."""
    case = classes(40, 40)
    values = shifted(noise(rng, 80), case, 10, 1.1)
    return study(values, case, 10, "signal|depends", score=values[:, :5].mean(axis=1).round(2))


@scenario
def subtypes_within_the_classes(rng):
    """Each class has two subtypes, which differ in 60 other features."""
    subtype = np.repeat(np.arange(4), 25)
    values = shifted(noise(rng, 100), subtype > 1, 10, 1.2)
    values[:, -60:] += np.outer(subtype % 2, np.resize([1, -1], 60))
    return study(values, subtype > 1, 10, "signal|depends", subtype=named("type", subtype))


@scenario
def therapy_follows_the_prognosis(rng):
    """Eight markers measure a risk, and those who seem at risk are treated."""
    risk, values = rng.normal(size=150), noise(rng, 150)
    values[:, :8] += risk[:, None]
    times, ends = rng.exponential(np.exp(-risk)), rng.exponential(2, 150)
    made = study(values, risk > 0, 8, "signal|depends", treated=yes(rng.normal(risk, 0.7) > 0))
    seen = {"time": np.minimum(times, ends).round(4) + 0.001, "event": 1 * (times < ends)}
    return with_outcome(made, "shorter survival", **seen)


@scenario
def severity_has_two_causes(rng):
    """Nothing differs. A score follows from the disease, and from what 50 features measure."""
    case, frailty, values = classes(60, 60), rng.normal(size=120), noise(rng, 120)
    values[:, :50] += 0.9 * frailty[:, None]
    return study(values, case, severity=(2 * case + frailty + rng.normal(0, 0.5, 120)).round(1))


@scenario
def picked_by_a_t_test(rng):
    """Correlated noise, of which those of 3,000 features with p < 0.02 were kept."""
    case, values = classes(25, 25), noise(rng, 50, 3000)
    kept = ttest_ind(values[case], values[~case]).pvalue < 0.02
    return study(values[:, kept], case, 0, "no_signal|depends")


@scenario
def sixty_idle_columns_and_two_markers(rng):
    case = classes(20, 20)
    columns = {f"answer_{j}": rng.choice(list("abc")[: 2 + j % 2], 40) for j in range(40)}
    columns |= {f"measure_{j}": rng.lognormal(size=40).round(2) for j in range(20)}
    return study(shifted(noise(rng, 40), case, 2, 2), case, 2, **columns)
