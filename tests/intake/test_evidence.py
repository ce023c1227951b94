"""Codes, ids, controls and families of columns are known by evidence, and their likes are kept."""

import numpy as np
import pandas as pd
import pytest

from stabcore.intake.frames import take_data
from tests.readers.writers import read, refusal, warned

IDS = [f"S{at:02}" for at in range(12)]
GROUPS = ["a"] * 6 + ["b"] * 6
GENES = [f"g{at}" for at in range(60)]
SHEET = pd.DataFrame({"sample": IDS, "group": GROUPS}).to_csv(index=False)
_draw = np.random.default_rng(0)
LOGS = (_draw.normal(7, 1.5, 60) + _draw.normal(0, 0.5, (12, 60))).round(3)
AREAS, COUNTS = np.exp(LOGS).round(2), _draw.poisson(np.exp(LOGS - 1)).astype(float)
GAPS = _draw.random((12, 60)) < 0.05


def by_sample(values, features=GENES, **first):
    about = pd.DataFrame({"sample": IDS, "group": GROUPS} | first)
    return about.join(pd.DataFrame(values, columns=features)).to_csv(index=False)


def by_feature(families, **first):
    columns = {
        pattern.format(sample): values[at]
        for pattern, values in families.items()
        for at, sample in enumerate(IDS)
    }
    return pd.DataFrame((first or {"gene": GENES}) | columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("values", "code"),
    [(AREAS, -9), (AREAS, 999), (COUNTS, 999), (LOGS - 7, -99), (LOGS, 9999), (LOGS + 15, 0)],
)
def test_a_code_is_missing_unless_it_is_kept(values, code):
    coded = np.where(GAPS, code, values)
    expected = np.where(coded == code, np.nan, values)
    np.testing.assert_array_equal(read(by_sample(coded)).dataset.values, expected)
    np.testing.assert_array_equal(take_data(coded, {"label": GROUPS}).dataset.values, expected)
    assert not np.isnan(coded).any()
    assert not read(by_sample(coded), keep=[str(code)]).dataset.outline.n_missing


@pytest.mark.parametrize(
    "values",
    [
        np.where(np.eye(12, 60) * (np.arange(60) < 3), 999, COUNTS),
        (6 * (LOGS - 7)).round(),
        np.log2(np.where(GAPS, 0, COUNTS // 50) + 1),
        np.log2(1e3 * np.where(GAPS, 0, COUNTS // 200) + 1),
    ],
    ids=["counts", "differences", "logged counts", "logged shares"],
)
def test_a_number_among_its_neighbours_is_a_value(values):
    assert np.isin(values, [0, -9, 999]).any()
    np.testing.assert_array_equal(read(by_sample(values)).dataset.values, values)


def test_a_code_may_hold_in_one_feature_and_not_in_another():
    values = np.where(np.arange(60) == 0, LOGS, AREAS)
    values[:2, :2] = 999
    assert np.argwhere(np.isnan(read(by_sample(values)).dataset.values)).tolist() == [
        [0, 0],
        [1, 0],
    ]


def test_a_code_in_a_covariate_or_a_response_is_missing():
    text = by_sample(LOGS, age=[999, *range(50, 61)], dose=[*range(11), -999])
    table = read(text, response="dose").dataset.outline.table
    assert (table.ids, table.columns[1].values[:2]) == (IDS[:11], ["", "50"])


@pytest.mark.parametrize(
    ("name", "numbers", "values", "is_id"),
    [
        ("lab_id", _draw.permutation(90)[:12] + 1, COUNTS, True),
        ("eid", _draw.integers(10**6, 10**7, 12), COUNTS, True),
        ("Nummer", np.arange(12) * 37 + 4001, AREAS, True),
        ("tube", _draw.integers(10**8, 10**9, 12), LOGS, True),
        ("IID", np.arange(12) * 7 + 100, COUNTS, True),
        ("platelets", _draw.integers(150, 450, 12) * 1000, LOGS, False),
        ("BID", COUNTS[:, 5] + 1, COUNTS, False),
        ("URIC ACID", _draw.integers(200, 400, 12), LOGS, False),
    ],
)
def test_ids_are_no_features(name, numbers, values, is_id):
    features = read(by_sample(values, **{name: numbers})).dataset.outline.features
    assert features == [name] * (not is_id) + GENES


@pytest.mark.parametrize(
    "families",
    [
        {"{}.AVG_Signal": AREAS, "{}.Detection Pval": _draw.random((12, 60))},
        {"frac {}": AREAS / 1e6, "reads {}": AREAS},
    ],
)
def test_the_measured_family_of_columns_is_taken(families):
    np.testing.assert_array_equal(read(by_feature(families), SHEET).dataset.values, AREAS)


@pytest.mark.parametrize(
    "families",
    [
        {"{}_count": COUNTS, "{}_FPKM": AREAS},
        {"{}Raw": COUNTS, "{}Norm": AREAS},
        {"roh {}": AREAS, "skaliert {}": AREAS * np.linspace(1, 2, 12)[:, None]},
        {"{}": AREAS, "{} (x)": LOGS},
    ],
)
def test_rival_families_are_a_question_that_each_candidate_answers(families):
    text = by_feature(families)
    question = refusal(text, label_pattern=r"S(\d)")
    taken = [read(text, SHEET, sample_columns=each).dataset.values for each in question.candidates]
    np.testing.assert_allclose(taken, list(families.values())[:: 1 if "{}" not in families else -1])


def test_paired_samples_are_no_family():
    later = AREAS * _draw.lognormal(0, 0.1, AREAS.shape)
    text = by_feature({"{}_tumour": AREAS, "{}_normal": later})
    assert read(text, label_pattern="_(.+)").dataset.outline.classes == {"normal": 12, "tumour": 12}


def test_marked_samples_are_named_and_can_be_kept():
    text = by_sample(LOGS, **{"Sample Type": ["QC Level 1", *["Sample"] * 11]})
    reading = read(text)
    assert reading.dataset.outline.samples == IDS[1:]
    assert "'S00'" in warned(reading)["control_samples"].message
    assert read(text, ignore=["sample type"]).dataset.outline.samples == IDS


def test_a_sample_type_of_control_is_a_class():
    text = by_sample(LOGS, SampleType=["Control", "Sample"] * 6)
    assert read(text, label="group").dataset.outline.samples == IDS


def test_one_rank_is_kept_of_gtdbs_lineages():
    leaves = [f"d__B;p__P{at % 2};g__G{at}" for at in range(57)]
    names, own = ["d__B", "d__B;p__P0", "d__B;p__P1", *leaves], COUNTS[:, 3:]
    sums = np.c_[own.sum(axis=1), own[:, ::2].sum(axis=1), own[:, 1::2].sum(axis=1), own]
    outline = read(by_sample(sums, names)).dataset.outline
    assert (outline.features, outline.feature_labels[0]) == (leaves, "g__G0")
    # Here each parent holds only the reads that went no further.
    assert read(by_sample(np.c_[sums[:, :3] // 100, own], names)).dataset.outline.features == names


def test_labels_stay_with_their_features():
    symbols = ["", *(f"SYM{at}" for at in range(1, 60))]
    text = by_feature({"{}": AREAS}, Master=["yes"] * 60, Accession=GENES, Symbol=symbols)
    outline = read(text, SHEET, ignore=["g1"]).dataset.outline
    assert (outline.features[:2], outline.feature_labels[:2]) == (["g0", "g2"], ["", "SYM2"])


def test_rows_that_differ_in_level_as_features_do_are_a_question():
    columns = {f"{letter}x": AREAS[at] for at, letter in enumerate("ABCDEFGH")}
    text = pd.DataFrame({"Eintrag": GENES, **columns, "Class": ["u", "v"] * 30}).to_csv(index=False)
    assert refusal(text).pointer == "/orientation"


def test_few_survival_times_are_never_classes_in_silence():
    times, events = [6, 6, 6, 12, 12, 24, 24, 24, 24, 24, 6, 12], [1, 1, 0, 1] * 3
    text = by_sample(LOGS, time=times, status=events).replace("group", "note", 1)
    assert refusal(text, ignore=["note"]).pointer == "/time"
    text = text.replace("time,status", "OS_MONTHS,OS_STATUS")
    assert read(text).layout.time.name == "OS_MONTHS"


@pytest.mark.parametrize(
    ("encoding", "classes"),
    [
        ("gbk", ["对照", "肿瘤"]),
        ("cp1250", ["chłoniak", "zdrowy"]),
        ("cp1251", ["контроль", "опухоль"]),
        ("cp1252", ["niño", "sano"]),
        ("cp1252", ["naïve", "primed"]),
    ],
)
def test_a_code_page_is_told_from_the_text_and_reported(encoding, classes):
    reading = read(by_sample(LOGS, group=classes * 6).encode(encoding))
    assert sorted(reading.dataset.outline.classes) == classes
    assert classes[0] in warned(reading)["guessed_encoding"].message


def test_the_encoding_can_be_named():
    content = by_sample(LOGS, group=["όγκος", "υγιής"] * 6).encode("cp1253")
    assert set(read(content, encoding="cp1253").dataset.outline.classes) == {"όγκος", "υγιής"}
    assert {refusal(content, encoding=name).pointer for name in ("x", "rot13")} == {"/encoding"}
