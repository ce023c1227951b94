"""However a sheet writes survival, the same samples have the event at the same times."""

import numpy as np
import pandas as pd
import pytest

import stabcore
from stabcore.intake import combine
from tests.intake.test_visits import BRIEF
from tests.readers.writers import read, refusal

N = 60
RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(N, 25)).round(3), [f"p{at}" for at in range(N)]).add_prefix("f")
DAYS = np.ceil(300 * np.exp(-X.f0 - X.f1 + RNG.normal(0, 0.2, N))).to_numpy()
DIED = np.arange(N) % 3 > 0


def table(**columns):
    return X.assign(**columns).rename_axis("sample").to_csv()


def assert_right(reading):
    outcome = reading.dataset.outline.table.outcome()
    assert (outcome.events.tolist(), outcome.times.tolist()) == (DIED.tolist(), DAYS.tolist())
    assert reading.layout.events in ("40 died, 20 did not", "40 had the event, 20 did not")


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [
        ("CNSR", 0, 1),
        ("censorship", "0.0", "1.0"),
        ("is_censored", "FALSE", "TRUE"),
        ("alive", "no", "yes"),
        ("alive", "dead", "alive"),
        ("Censor (alive=0; dead=1)", 1, 0),
        ("status (1=alive, 2=dead)", 2, 1),
    ],
)
def test_the_name_says_which_value_is_the_event(name, event, other):
    assert_right(read(table(time=DAYS, **{name: np.where(DIED, event, other)})))


@pytest.mark.parametrize(
    ("name", "event", "other"),
    [("cens", "1", "0"), ("censor", "0", "1"), ("status", "2", "1"), ("death", "1", "")],
)
def test_an_event_in_doubt_is_a_question(name, event, other):
    text = table(time=DAYS, **{name: np.where(DIED, event, other)})
    asked = refusal(text)
    (choice,) = (each for each in asked.choices if each.fields == {"event_value": event})
    assert "40 " in choice.description
    assert_right(read(text, event_value=[event]))
    assert refusal(text, event_value=["7"]).pointer == "/event_value"


def test_the_times_of_the_living_may_be_in_a_second_column():
    status, deaths = np.where(DIED, "Dead", "Alive"), np.where(DIED, DAYS, np.nan)
    # Some of the dead have an earlier contact too.
    seen = np.where(DIED, np.where(np.arange(N) < 9, 1, np.nan), DAYS)
    text = table(vital_status=status, days_to_death=deaths, days_to_last_follow_up=seen)
    assert_right(read(text))
    assert_right(read(text, time="days_to_last_follow_up", event="vital_status"))

    text = table(status=status, time=deaths, days_observed=seen)
    assert refusal(text).kind == "missing-times"
    assert_right(read(text, other_time="days_observed"))
    assert len(read(text, other_time="time").dataset.outline.samples) == 40


def test_a_reversed_event_stays_so_when_combined_and_in_a_validation(tmp_path):
    text = table(time=DAYS, CNSR=1 - DIED)
    parts = {
        "a": read(text).dataset,
        "b": read(text.replace("\np", "\nq").replace("0.1", "0.2")).dataset,
    }
    assert combine(parts)[0].outline.table.outcome().events.tolist() == 2 * DIED.tolist()

    frame = X.assign(time=DAYS, status=1 - DIED)
    study = stabcore.evaluate(frame, time="time", event="status", event_value=0, **BRIEF)
    assert study.reading.events == "40 had the event, 20 did not"
    new = X + np.random.default_rng(1).normal(0, 0.1, X.shape).round(3)
    frame = new.assign(time=DAYS, status=1 - DIED)
    frame.rename_axis("sample").to_csv(tmp_path / "new.csv")
    model = study.signature()
    expected = model.validate(new, time=DAYS, event=DIED).performance
    assert model.validate(frame).performance == expected
    assert model.validate(tmp_path / "new.csv").performance == expected


@pytest.mark.parametrize(("group", "mark", "decimal"), [(".", ",", "comma"), (",", ".", "point")])
def test_a_sheets_times_may_have_their_thousands_grouped(group, mark, decimal):
    assert DAYS.max() > 1000
    times = [f"{day:,.0f}".replace(",", group) for day in DAYS]
    sheet = pd.DataFrame({"sample": X.index, "time": times, "event": DIED})
    weighed = sheet.assign(bmi=[f"2{at % 10}{mark}5" for at in range(N)])
    assert_right(read(table(), weighed.to_csv(index=False, sep=";")))

    files = X.round().astype(int).rename_axis("sample").to_csv(), sheet.to_csv(index=False, sep=";")
    assert refusal(*files).pointer == "/decimal"
    assert_right(read(*files, decimal=decimal))


def test_digits_may_be_of_full_width():
    wide = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789"}
    assert_right(read(table(time=[f"{day:.0f}".translate(wide) for day in DAYS], event=DIED * 1)))
