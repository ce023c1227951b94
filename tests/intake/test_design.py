"""Outcomes, the roles of columns, and samples that are only to be scored."""

import io
import json

import numpy as np
import pytest

from stabcore.base.errors import InputError
from stabcore.base.signature import Inputs
from stabcore.intake import read_samples, read_table
from stabcore.kernels.arrays import dense
from tests.readers.writers import EXAMPLE, WRITERS, Data, delimited, read, refusal, warned, written

CLASSES = ["a", "b"] * 6
TIMES = [f"{3 * at + 1}.5" for at in range(12)]
AGES = [str(40 + 7 * at % 12) for at in range(12)]
NOISE = np.random.default_rng(0).normal(size=(12, 40))


def rows(columns, values=NOISE[:, :3]):
    header = ["sample", *columns, *(f"g{at}" for at in range(values.shape[1]))]
    about = zip(*columns.values(), values.tolist(), strict=True)
    return [header, *([f"s{at}", *cells, *numbers] for at, (*cells, numbers) in enumerate(about))]


def table(columns, **more):
    return delimited(rows(columns, **more))


def used(reading):
    return {c.name: (c.role, c.values) for c in reading.dataset.outline.table.columns if c.role}


@pytest.mark.parametrize("turn", [list, lambda rows: list(zip(*rows, strict=True))])
@pytest.mark.parametrize(
    ("time", "event", "levels"),
    [
        ("time", "status", ["0", "1"]),
        ("OS_MONTHS", "OS_STATUS", ["0:LIVING", "1:DECEASED"]),
        ("OS.time", "OS", ["0", "1"]),
        ("Survival (months)", "vital_status", ["Alive", "Dead"]),
    ],
)
def test_survival_is_known_by_its_names(time, event, levels, turn):
    columns = {time: ["NA", *TIMES[1:]], event: levels * 6, "DFS_MONTHS": AGES, "arm": CLASSES}
    reading = read(delimited(turn(rows(columns))))
    assert used(reading) == {time: ("time", TIMES[1:]), event: ("event", (levels * 6)[1:])}
    assert (reading.layout.label, reading.layout.time.name) == (None, time)
    assert reading.dataset.outline.features == ["g0", "g1", "g2"]
    assert "'s0'" in warned(reading)["unlabelled_samples"].message


def test_a_column_of_classes_or_a_time_course_is_no_survival():
    reading = read(table({"time": TIMES, "event": ["0", "1"] * 6, "class": CLASSES}))
    assert (list(used(reading)), reading.layout.metadata) == (["class"], ["time", "event"])
    course = {"time": ["0", "6", "24"] * 4, "status": ["0", "1"] * 6}
    assert read(table(course)).layout.label.name == "status"


@pytest.mark.parametrize(
    ("columns", "fields", "kind", "pointer"),
    [
        ({"time": TIMES, "status": ["1", "2"] * 6}, {}, "unknown-event", "/event_value"),
        ({"time": ["-1", *TIMES[1:]], "event": ["1"] * 12}, {}, "negative-time", "/time"),
        ({"t": TIMES, "e": ["0"] * 12}, {"time": "t", "event": "e"}, "no-events", "/event"),
        ({"time": ["ca. 5", *TIMES[1:]], "event": ["0", "1"] * 6}, {}, "not-a-number", "/time"),
        ({"time": TIMES, "event": ["0", "1", "2"] * 4}, {}, "unknown-event", "/event_value"),
        ({"t": TIMES}, {"time": "t"}, "missing-field", "/event"),
        ({"v": ["2"] * 12}, {"response": "v"}, "constant-response", "/response"),
        ({"v": CLASSES}, {"response": "v"}, "not-a-number", "/response"),
        ({"v": AGES, "c": CLASSES}, {"response": "v", "label": "c"}, "invalid-field", "/response"),
        ({"age": AGES[:6] * 2}, {"label": "age"}, "ambiguous-outcome", "/response"),
        ({"y": TIMES, "cohort": CLASSES}, {}, "ambiguous-outcome", "/response"),
        ({"class": CLASSES}, {"covariates": ["class"]}, "invalid-field", "/covariates"),
        ({"class": CLASSES}, {"assay": "counts"}, "negative-values", "/assay"),
    ],
)
def test_an_outcome_that_cannot_be_used_names_the_forms_field(columns, fields, kind, pointer):
    error = refusal(table(columns), **fields)
    assert (error.kind, error.pointer) == (kind, pointer)


def test_many_numbers_are_a_response_or_confirmed_as_classes():
    text = table({"score": AGES[:6] * 2})
    assert used(read(text, response="score")) == {"score": ("response", AGES[:6] * 2)}
    assert len(read(text, label="score", classes=AGES[:6]).dataset.outline.classes) == 6


def test_a_response_and_a_covariate_may_have_decimal_commas():
    commas = [text.replace(".", ",") for text in TIMES]
    text = delimited(rows({"yield": commas, "BMI": ["", *commas[1:]]}), ";", mark=",")
    assert used(read(text, response="yield")) == {
        "yield": ("response", TIMES),
        "BMI": ("covariate", ["", *TIMES[1:]]),
    }


def test_columns_take_the_roles_that_their_names_give():
    columns = {
        "class": CLASSES,
        "participant_id": ["NA", *"1223344556", "7"],
        "plate": [*"111122223333"],
        "lane": [*"112211221122"],
        "study": [*"xxxxxxyyyyyy"],
        "Age": ["unknown", ">89", *(f"{age} years" for age in AGES[2:])],
        "nCount_RNA": TIMES,
        "CHIP": TIMES,
    }
    reading = read(table(columns))
    assert used(reading) == {
        "class": ("label", CLASSES),
        "participant_id": ("subject", ["unknown participant_id 1", *"12233445567"]),
        "plate": ("batch", columns["plate"]),
        "lane": ("batch", columns["lane"]),
        "study": ("cohort", columns["study"]),
        "Age": ("covariate", ["", "89", *AGES[2:]]),
    }
    assert reading.dataset.outline.features == ["CHIP", "g0", "g1", "g2"]
    assert [each.name for each in reading.layout.covariates] == ["Age"]
    declined = used(read(table(columns), ignore=["plate", "age"]))
    assert (declined["lane"][0], "Age" in declined) == ("batch", False)

    levels = {"plate": [*"123"], "lane": ["lane 1", "lane 2"], "study": [*"XY"], "Age": None}
    again = read_samples(io.BytesIO(table(columns).encode()), inputs=Inputs(["g0"], levels))
    assert {name: values for name, (_, values) in used(again).items()} == {
        "plate": columns["plate"],
        "lane": [f"lane {lane}" for lane in columns["lane"]],
        "study": [*"XXXXXXYYYYYY"],
        "Age": used(reading)["Age"][1],
    }


def test_a_role_that_cannot_be_played_is_passed_over():
    reading = read(table({"cohort": CLASSES, "batch": ["1"] * 12, "plate": AGES, "sex": [""] * 12}))
    assert used(reading) == {"cohort": ("label", CLASSES)}
    assert reading.dataset.outline.features == ["g0", "g1", "g2"]


def test_replicates_numbered_in_each_class_are_no_subjects():
    assert list(used(read(table({"class": CLASSES, "sample_no": [*"112233445566"]})))) == ["class"]


def test_a_column_that_groups_near_copies_is_the_unit():
    columns = {"class": [*"aaaaaabbbbbb"], "who": [*"ppqqrrssttuu"]}
    copies = table(columns, values=np.repeat(NOISE[:6], 2, axis=0) + 0.4 * NOISE)
    for file, use in ((copies, "unit"), (table(columns, values=np.roll(NOISE, 1, 0)), "none")):
        assert [rival.use for rival in read(file).dataset.outline.table.rivals] == [use]
    assert read(copies, subject="who").layout.subject.name == "who"
    assert not read(copies, ignore=["who"]).dataset.outline.table.rivals


def test_real_studies_have_their_true_shapes(reference_dir):
    for study in json.loads((reference_dir / "studies" / "manifest.json").read_text()):
        if study["other_columns"] and study["samples"] * study["features"] < 1_100_000:
            fields = {"response": "y"} if study["kind"] == "continuous" else {}
            data = read_table(reference_dir / "studies" / study["file"], **fields).dataset
            assert data.values.shape == (study["samples"], study["features"]), study["file"]
            assert data.outline.table.outcome().kind == study["kind"]


@pytest.mark.parametrize("name", [name for name in WRITERS if name != "svmlight"])
def test_one_new_sample_is_read_from_any_format(name):
    one = Data(EXAMPLE.features, ["S3"], ["normal"], EXAMPLE.values[:1])
    content = written(name, one)[0]
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    data = read_samples(file, inputs=Inputs(one.features, {"age": None})).dataset
    assert (data.outline.features, dense(data.values).tolist()) == (
        one.features,
        one.values.tolist(),
    )


def test_known_features_are_never_taken_for_something_else():
    data = read_samples(
        io.BytesIO(b"x,age,total\n1,50,7\n"), inputs=Inputs(["x", "age", "total"])
    ).dataset
    assert data.values.tolist() == [[1, 50, 7]]
    data = read_samples(io.BytesIO(b"1 2:5\n"), inputs=Inputs(["1", "2", "3"])).dataset
    assert (data.outline.features, dense(data.values).tolist()) == (["1", "2", "3"], [[0, 5, 0]])


@pytest.mark.parametrize("corner", ["", "gene", "sample"])
@pytest.mark.parametrize("ids", [["a"], ["a", "b"]])
def test_a_row_of_words_under_a_short_header_is_no_header(corner, ids):
    sites = ["north", "south"][: len(ids)]
    rows = [[corner, *ids], ["study", *sites], ["f", *"12"[: len(ids)]], ["g", *"34"[: len(ids)]]]
    file = io.BytesIO("\n".join(map("\t".join, rows)).encode())
    about = read_samples(file, inputs=Inputs(["f", "g"], {"study": []})).dataset.outline.table
    assert (about.ids, about.columns[0].values) == (ids, sites)


@pytest.mark.parametrize("words", [("lebt", "verstorben"), ("0:LIVING", "verstorben")])
def test_events_in_unknown_words_are_refused_and_never_taken_for_classes(words):
    rows = [f"s{at},{at + 1.5},{words[at % 2]},{at % 5},{at % 3}" for at in range(14)]
    file = io.BytesIO("\n".join(["sample,OS_MONTHS,OS_STATUS,f,g", *rows]).encode())
    with pytest.raises(InputError, match=r"lebt|verstorben") as refusal:
        read_table(file)
    assert refusal.value.kind == "unknown-event"
