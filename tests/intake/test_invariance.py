"""The way that a sheet is typed, or that its files are sent, changes neither verdict nor figure."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from benchmarks.verdicts.answers import answer
from benchmarks.verdicts.scenarios import classes, counts, noise
from stabcore.intake import combine, read_table

N = 48
CASE = classes(N // 2, N // 2)
SEEDS = st.integers(0, 2**16)
DATES = [
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%y", "%Y/%m/%d", "%y-%m-%d", "%Y%m%d", "%d-%b-%y"),
    *("%d%b%Y", "%B %d, %Y", "%a %d %B %Y", "%Y-%m-%dT00:00:00Z", "%m/%d/%y 12:00 AM"),
]
# A seed has no simpler form to shrink to.
few = settings(max_examples=3, phases=[Phase.generate])


def as_file(table, name=""):
    file = io.BytesIO(table.to_csv(index=False).encode())
    file.name = name
    return file


def measured(values, prefix="f"):
    table = pd.DataFrame(values.round(4)).add_prefix(prefix)
    return table.assign(sample=[f"s{at:02}" for at in range(N)])[["sample", *table]]


def sheet(**columns):
    about = {"sample": [f"s{at:02}" for at in range(N)], "class": np.where(CASE, "case", "control")}
    return pd.DataFrame(about | columns)


def findings(data):
    verdict, associations = answer(data)
    statistics = {each.feature: each.statistic for each in associations[:]}
    return verdict.conclusion, sorted(verdict.adjusted_for), verdict.p_value, statistics


def studied(values, about, in_one_file=False):
    if in_one_file:
        return findings(read_table(as_file(about.merge(measured(values)))).dataset)
    return findings(read_table(as_file(measured(values)), as_file(about)).dataset)


def assert_same(found, expected):
    assert found[:3] == expected[:3]
    assert found[3] == pytest.approx(expected[3], rel=1e-6)


def acting(rng, *columns):
    """Five markers, and each of these columns moves all features."""
    values = noise(rng, N, 60)
    values[CASE, :5] += 1.5
    for each in columns:
        scores = np.unique(each, return_inverse=True)[1]
        values += np.outer((scores - scores.mean()) / scores.std(), rng.normal(size=60))
    return values


@pytest.mark.parametrize("pair", [("batch", "plate"), ("cohort", "centre"), ("centre", "lane")])
@pytest.mark.parametrize("coincides", [False, True])
@few
@given(seed=SEEDS)
def test_the_order_of_the_columns(pair, coincides, seed):
    rng = np.random.default_rng(seed)
    crossing, other = np.arange(N) % 2, CASE if coincides else np.arange(N) // 2 % 3
    columns = {pair[0]: [f"a{at}" for at in crossing], pair[1]: [f"b{at}" for at in other]}
    columns |= {"age": rng.integers(30, 80, N), "sex": rng.choice(["F", "M"], N)}
    values, about = acting(rng, crossing, other, columns["age"]), sheet(**columns)
    expected = studied(values, about)
    assert expected[0] == ("confounded" if coincides else "signal")
    for order in (about.columns[:0:-1], rng.permutation(about.columns[1:])):
        assert_same(studied(values, about[["sample", *order]]), expected)


@pytest.mark.parametrize("spelling", DATES)
@settings(few, max_examples=2)
@given(seed=SEEDS, in_one_file=st.booleans())
def test_the_spelling_of_a_date(spelling, seed, in_one_file):
    rng = np.random.default_rng(seed)
    days = rng.permutation(N) * 5 + 100 * CASE
    dates, values = pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D"), acting(rng, days)
    expected = studied(values, sheet(run_date=dates.strftime("%Y-%m-%d")))
    assert expected[1] == ["run_date"]
    assert_same(studied(values, sheet(run_date=dates.strftime(spelling)), in_one_file), expected)


@pytest.mark.parametrize(
    ("name", "levels"),
    [("sex", ["F", "M"]), ("batch", ["b1", "b2", "b3"]), ("site", ["Leeds", "New York"])],
)
@few
@given(seed=SEEDS)
def test_the_letter_case_of_a_level(name, levels, seed):
    rng = np.random.default_rng(seed)
    column = rng.choice(levels, N)
    values, clean = acting(rng, column), sheet(**{name: column})
    typed = clean.copy()
    for each in (name, "class"):
        rows = rng.random(N) < 0.25
        typed.loc[rows, each] = typed.loc[rows, each].str.swapcase()
    assert_same(studied(values, typed), studied(values, clean))


@pytest.mark.parametrize(
    ("name", "unit"), [("age", " years"), ("bmi", " kg/m2"), ("injection_volume", "µl")]
)
@few
@given(seed=SEEDS, n_values=st.sampled_from([8, N]), in_one_file=st.booleans())
def test_a_unit_after_a_number(name, unit, seed, n_values, in_one_file):
    rng = np.random.default_rng(seed)
    numbers = rng.permutation(np.resize(rng.normal(50, 9, n_values).round(2), N))
    values, typed = acting(rng, numbers), [f"{each}{unit}" for each in numbers]
    expected = studied(values, sheet(**{name: numbers}))
    assert expected[1] == [name]
    # Beside the features, a number under an unknown name would be one of them.
    in_one_file &= name != "injection_volume"
    assert_same(studied(values, sheet(**{name: typed}), in_one_file), expected)


@few
@given(seed=SEEDS)
def test_an_idle_second_block(seed):
    """The first is a raw panel whose cases are sequenced twice as deep."""
    rng = np.random.default_rng(seed)
    depth = np.where(CASE, 4e4, 2e4) * rng.lognormal(0, 0.2, N)
    panel, idle = measured(counts(rng, rng.lognormal(0, 1, 30), depth)), noise(rng, N, 60)
    alone = findings(read_table(as_file(panel), as_file(sheet())).dataset)[3]
    blocks = [as_file(measured(idle, "p"), "idle.csv")]
    both = findings(
        read_table(as_file(panel, "panel.csv"), as_file(sheet()), blocks=blocks).dataset
    )
    assert {name: both[3][f"panel:{name}"] for name in alone} == pytest.approx(alone)
    assert np.median(np.abs(list(alone.values()))) < 1.5


@pytest.mark.parametrize("platforms", [("logs", "logs"), ("reads", "logs"), ("reads", "cycles")])
@few
@given(seed=SEEDS)
def test_one_file_against_two_combined(platforms, seed):
    rng = np.random.default_rng(seed)
    cohort, age = np.resize(["north", "south"], N), rng.integers(30, 80, N)
    # One site has only women, so by itself it has no use for that column.
    sex = np.where(cohort == "north", "F", rng.choice(["F", "M"], N))
    logs = rng.normal(8, 2, 60) + 0.4 * acting(rng, age, sex)
    on = {"logs": logs, "reads": rng.poisson(2**logs), "cycles": 36 - logs}
    values = np.where(cohort[:, None] == "north", on[platforms[0]], on[platforms[1]])
    table = sheet(cohort=cohort, age=age, sex=sex).merge(measured(values))
    parts = {
        name: read_table(as_file(own.drop(columns="cohort"))).dataset
        for name, own in table.groupby("cohort")
    }
    expected = findings(read_table(as_file(table)).dataset)
    assert expected[0] == "signal"
    assert_same(findings(combine(parts)[0]), expected)
