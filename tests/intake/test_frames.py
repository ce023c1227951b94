"""Frames, arrays and sparse matrices, on their way to a data set."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.intake import combine
from stabcore.intake.frames import take_data
from stabcore.kernels.arrays import dense
from tests.readers.writers import read, warned

CASE = np.arange(40) >= 20
LABELS = np.where(CASE, "case", "control")
NOISE = np.random.default_rng(0).normal(size=(40, 30)).round(3)
FEATURES = [f"f{at}" for at in range(30)]
IDS = [f"s{at}" for at in range(40)]


def frame(**columns):
    about = pd.DataFrame({"sample": IDS, "class": LABELS} | columns)
    return pd.concat([about, pd.DataFrame(NOISE, columns=FEATURES)], axis=1)


def taken(X, label="class", **options):
    return take_data(X, {"label": label}, **options)


def without_a_role(data):
    return {c.name: c.values for c in data.outline.table.columns if not c.role and c.varies}


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("counter", np.arange(40) + 1, "running_index"),
        ("Idx", np.arange(40) + 1, "not_measurements"),
        ("group01", CASE.astype(int), "label_copy"),
        ("stage", np.arange(40) % 4, "not_measurements"),
        ("depth", 1000 + NOISE[:, 0], "not_measurements"),
    ],
)
def test_a_number_that_is_no_measurement_is_left_out_with_a_word_unless_kept(name, values, code):
    reading = taken(frame(**{name: values}))
    assert reading.dataset.outline.features == FEATURES
    assert np.array_equal(reading.dataset.values, NOISE)
    assert repr(name) in warned(reading)[code].message
    assert name in taken(frame(**{name: values}), keep=[name]).dataset.outline.features


def test_quality_controls_and_samples_without_a_label_are_left_out():
    labels = ["QC", "QC", None, *LABELS[3:]]
    reading = taken(NOISE, labels)
    assert np.array_equal(reading.dataset.values, NOISE[3:])
    assert set(warned(reading)) == {"control_samples", "unlabelled_samples"}
    kept = taken(NOISE, labels, classes=["QC", "case"]).dataset.outline.table.get("label")
    assert kept == ["QC"] * 2 + ["case"] * 20


def test_numbers_and_truths_that_are_held_as_text_are_features():
    flags = [None, *(NOISE[1:, 0] > 0).tolist()]
    data = taken(frame(flag=flags, site=["a", "b"] * 20).astype({"f3": str})).dataset
    assert data.outline.features == ["flag", *FEATURES]
    assert np.array_equal(data.values, np.c_[np.array(flags, float), NOISE], equal_nan=True)


def test_ids_come_from_the_index_or_a_column_and_row_numbers_make_no_subjects():
    table = frame()
    for each in (table, table.set_index("sample"), table.iloc[:, ::-1]):
        assert taken(each).dataset.outline.samples == IDS
    joined = table.drop(columns="sample").set_axis([*range(20)] * 2)
    assert taken(joined).layout.subject is None
    repeated = table.assign(sample=IDS[::2] * 2).set_index("sample")
    assert taken(repeated).dataset.outline.table.get("subject") == IDS[::2] * 2


def test_many_numbers_are_classes_only_as_codes_text_or_categories():
    doses = pd.Series(np.tile([1, 2, 5, 10, 20, 50, 100, 200], 5))
    with pytest.raises(InputError, match="`response`"):
        taken(NOISE, doses)
    for held in (doses.astype(str), doses.astype("category"), pd.factorize(doses)[0]):
        assert len(taken(frame(dose=held), "dose").dataset.outline.table.outcome().class_sizes) == 8


@pytest.mark.parametrize("hold", [np.array, np.asfortranarray, sparse.csr_array, pd.DataFrame])
def test_the_callers_values_are_neither_copied_without_need_nor_changed(hold):
    def stored(X):
        return X.data if sparse.issparse(X) else np.asarray(X)

    clean = hold(NOISE)
    assert np.shares_memory(stored(taken(clean, LABELS).dataset.values), stored(clean))
    for cell, left in ((-np.inf, np.nan), (7, 7)):
        values = np.c_[CASE, NOISE]
        values[5, 5] = cell
        messy = hold(values)
        found = dense(taken(messy, ["QC", *LABELS[1:]]).dataset.values)
        assert np.array_equal(stored(messy), stored(hold(values)))
        assert np.array_equal(np.asarray(values[:, 0]), CASE)
        values[5, 5] = left
        assert np.array_equal(found, values[1:, 1:], equal_nan=True)


ABOUT = {
    "site": ["north", "south", "NA", "east"] * 10,
    "depth": [f"{1000 + at}.5" for at in range(40)],
    "drawn": [f"2020-{1 + at // 20:02}-{1 + at % 20:02}" for at in range(40)],
    "surname": [f"name {chr(65 + at)}{at}" for at in range(40)],
    "patient_id": [str(7000 + 3 * at) for at in range(40)],
    "tissue": ["liver"] * 40,
    "secret": ["x", "y"] * 20,
}
RIVALS = {name: ABOUT[name] for name in ("depth", "drawn")} | {
    "site": ["north", "south", "", "east"] * 10
}


def as_geo(table):
    keyed = [[f"{name}: {text}" for text in table[name]] for name in ("class", *ABOUT)]
    lines = [["!Series_title", "t"], ["!Sample_geo_accession", *IDS]]
    lines += [["!Sample_characteristics_ch1", *cells] for cells in keyed]
    matrix = table.set_index("sample")[FEATURES].T.to_csv(sep="\t", index_label="ID_REF")
    head = "\n".join(map("\t".join, lines))
    return f"{head}\n!series_matrix_table_begin\n{matrix}!series_matrix_table_end\n"


@pytest.mark.parametrize("way", ["frame", "commas", "sheet", "geo"])
def test_only_columns_that_could_be_rivals_are_kept_without_a_role(way):
    table = frame(**ABOUT).astype({"depth": float, "drawn": "datetime64[s]"})
    if way == "frame":
        reading = taken(table, ignore=["secret"])
    else:
        files = {
            "commas": [table.to_csv(index=False, sep=";", decimal=",")],
            "sheet": [
                table[["sample", *FEATURES]].to_csv(index=False),
                table.drop(columns=FEATURES)[::-1].to_csv(index=False),
            ],
            "geo": [as_geo(frame(**ABOUT))],
        }
        reading = read(*files[way], ignore=["secret"])
    assert without_a_role(reading.dataset) == RIVALS


def test_cohorts_keep_their_columns_without_a_role():
    one = taken(frame(site=["a", "b"] * 20, stage=[1, 2] * 20)).dataset
    other = taken(
        frame(Site=["c", "d"] * 20).assign(**dict(zip(FEATURES, NOISE.T[::-1], strict=True)))
    ).dataset
    assert without_a_role(combine({"one": one, "other": other})[0]) == {
        "site": ["a", "b"] * 20 + ["c", "d"] * 20,
        "stage": ["1", "2"] * 20 + [""] * 40,
    }
