"""A column means the same whatever its unit, its name's spelling or its levels' spelling."""

import io

import numpy as np
import pandas as pd
import pytest

import stabcore
from stabcore.base.errors import InputError
from stabcore.intake import combine, read_table
from tests.intake.test_visits import BRIEF

N, POUND = 40, 0.45359237


def study(seed=0):
    rng = np.random.default_rng(seed)
    case, weight = np.arange(N) % 2, rng.permutation(N) + 50
    values = rng.normal(size=(N, 30)) + 2 * np.outer(case, np.arange(30) < 5)
    about = {
        "sample": [f"s{seed}_{at}" for at in range(N)],
        "class": np.where(case, "case", "control"),
        "age": rng.permutation(N) + 30,
        "sex": rng.choice(["male", "female"], N),
        "plate": [f"0{1 + at // 20}" for at in range(N)],
        "weight": [f"{each} kg" for each in weight],
    }
    return pd.DataFrame(about).join(pd.DataFrame(values + weight[:, None] / 20).add_prefix("f"))


def file_of(table):
    return io.BytesIO(table.to_csv(index=False).encode())


def column(table, name):
    return read_table(file_of(table)).dataset.outline.table.named(name)


def kilos(table):
    return table.weight.str.removesuffix(" kg").astype(float)


@pytest.mark.parametrize(
    "unit", [" mL/min/1.73m2", " x10^9/L", "×10⁹/L", " 10^3/µL", "/10", " (est.)"]
)
def test_a_suffix_that_all_cells_share_is_a_unit(unit):
    found = column(study().assign(egfr=[f"{at + 60}{unit}" for at in range(N)]), "egfr")
    assert (found.kind, found.values) == ("numbers", [str(at + 60) for at in range(N)])


@pytest.mark.parametrize("odd", ["{} yrs", "{}Y", "{} y.o.", "{}", "{1} months"])
def test_one_age_in_another_spelling_or_unit(odd):
    table = study()
    ages = [odd.format(table.age[0], 12 * table.age[0]), *(f"{a} years" for a in table.age[1:])]
    found = column(table.assign(age=ages), "age")
    assert (found.role, found.values) == ("covariate", list(map(str, table.age)))


def test_codes_have_no_units():
    wells = [f"{1 + at % 10}{'AD'[at // 10]}" for at in range(20)] * 2
    assert column(study().assign(grade=["1", "2", "3a", "3b"] * 10), "grade").kind == "levels"
    assert column(study().assign(well=wells), "well").kind == "levels"


def test_units_that_cannot_be_converted_are_named():
    table = study().assign(crp=[f"{at + 1} {'nmol/L' if at % 4 else 'mg/dL'}" for at in range(N)])
    with pytest.raises(InputError, match="'crp' has numbers in nmol/L and in mg/dL"):
        read_table(file_of(table), covariates=["crp"])
    assert any("no numbers in nmol/L" in w.message for w in read_table(file_of(table)).warnings)


def test_new_samples_may_be_typed_in_another_way(tmp_path):
    X, new = study().set_index("sample"), study(1)
    model = stabcore.evaluate(X, "class", clinical=["weight", "sex", "age"], **BRIEF).signature()
    new = new.assign(weight=X.weight.to_numpy())
    expected, pounds = model.predict(new), kilos(new) / POUND
    for table in (
        new.assign(weight=[f"{each} lbs" for each in pounds]),
        new.assign(weight=pounds).rename(columns={"weight": "Weight (lb)"}),
        new.assign(weight=[f"{w} kg" for w in kilos(new)]).rename(columns={"weight": "weight_kg"}),
        new.assign(sex=new.sex.str[0].str.upper()).rename(columns={"sex": "Gender"}),
        new.assign(plate=new.plate.astype(int)).rename(columns={"age": "Age (years)"}),
    ):
        table.to_csv(tmp_path / "new.csv", index=False)
        for found in (model.predict(table), model.predict(tmp_path / "new.csv")):
            np.testing.assert_allclose(found.score, expected.score, atol=1e-6)
            assert found.reasons.tolist() == expected.reasons.tolist()
    with pytest.raises(InputError, match="in kg and in st"):
        model.predict(new.assign(weight="9 st"))


def test_combined_data_sets_share_columns_that_they_spell_differently():
    first, second = study(), study(1)
    other = second.assign(
        weight=[f"{each / POUND} lb" for each in kilos(second)], sex=second.sex.str[0]
    ).rename(columns={"age": "Age (years)", "sex": "Gender"})
    parts = {
        name: read_table(file_of(each), covariates=["weight"]).dataset
        for name, each in (("a", first), ("b", other))
    }
    table, both = combine(parts)[0].outline.table, pd.concat([first, second])
    assert [c.name for c in table.columns if c.role == "covariate"] == ["age", "sex", "weight"]
    assert table.texts("age") == list(map(str, both.age))
    assert [text[0] for text in table.texts("sex")] == list(both.sex.str[0])
    assert len(set(table.texts("sex"))) == 2
    np.testing.assert_allclose(np.array(table.texts("weight"), float), kilos(both))


def test_blocks_that_say_the_same_in_other_words_have_one_column():
    table = study()
    other = table.assign(age=[f"{a} y" for a in table.age], sex=table.sex.str.upper())
    found = read_table(file_of(table), blocks=[file_of(other)], file_names=["a", "b"])
    assert [c.name for c in found.layout.covariates] == ["age", "sex"]
    assert "conflicting_column" not in [each.code for each in found.warnings]


def test_letter_case_does_not_matter_in_a_cohorts_assay():
    table = study().assign(cohort=["Yachida"] * 20 + ["Kim"] * 20).drop(columns="plate")
    blocks = read_table(file_of(table), cohort_assays=["yachida=CT"]).dataset.outline.blocks
    assert [part.cohorts for part in blocks[0].parts if part.assay == "ct"] == [["Yachida"]]
    with pytest.raises(ValueError, match="NAME=ASSAY, with one of"):
        read_table(file_of(table), cohort_assays=["Kim=heights"])
