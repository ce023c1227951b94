"""Single cells become specimens, with a block for each type."""

import io
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import stabcore
from stabcore.base.errors import InputError
from stabcore.intake import combine, read_table
from stabcore.readers import LIMITS
from stabcore.readers.formats import hdf5
from tests.making import single_cells

GENES = [f"g{at}" for at in range(60)]
QUICK = {"selectors": "moderated_t", "forecast": None, "resampling": {"repeats": 5}}


def csv(frame):
    return io.BytesIO(frame.to_csv().encode())


def read(cells, sheet=None, **fields):
    about = None if sheet is None else csv(sheet)
    return read_table(csv(cells), about, **{"cell_type": "cell_type"} | fields)


def frame_of(reading):
    outline = reading.dataset.outline
    return pd.DataFrame(reading.dataset.values, outline.samples, outline.features)


def block(reading, name):
    return frame_of(reading).filter(like=f"{name}:").rename(columns=lambda n: n.partition(":")[2])


def told(reading, code):
    return " ".join(notice.message for notice in reading.warnings if notice.code == code)


def refusal(cells, **fields):
    with pytest.raises(InputError) as caught:
        read(cells, **fields)
    return caught.value


def h5ad(cells, path, store=sparse.csr_matrix):
    obs = cells.drop(columns=GENES).astype("category")
    values = store(cells[GENES].to_numpy(np.float32))
    anndata.AnnData(values, obs, pd.DataFrame(index=GENES)).write_h5ad(path, compression="gzip")
    return path


def test_the_sums_of_real_cells_equal_those_of_pandas(reference_dir):
    path = reference_dir / "studies/cells_kang.csv.gz"
    reading, cells = read_table(path, cell_type="cell_type"), pd.read_csv(path)
    specimens = cells.donor + " " + cells["class"]
    sizes = pd.crosstab(specimens, cells.cell_type)
    *types, last = (each.name for each in reading.dataset.outline.blocks)
    assert types == [name for name in sizes if name != "Megakaryocytes"]
    for name in types:
        sums = cells[cells.cell_type == name].groupby(specimens).sum(numeric_only=True)
        assert block(reading, name).to_dict() == sums.to_dict()
    assert np.allclose(block(reading, last), sizes.div(sizes.sum(axis=1), axis=0))
    assert reading.dataset.outline.table.get("subject") == [s.split()[0] for s in sizes.index]
    assert "Megakaryocytes" in told(reading, "rare_cell_types")


def test_logged_cells_are_averaged_and_a_type_that_few_donors_have_gets_no_block(reference_dir):
    path = reference_dir / "studies/cells_melanoma.csv.gz"
    reading, cells = read_table(path, cell_type="cell_type"), pd.read_csv(path)
    name, _ = (each.name for each in reading.dataset.outline.blocks)
    own, found = cells[cells.cell_type == name].groupby("biopsy"), block(reading, name).dropna()
    means = own.mean(numeric_only=True)[own.size() >= 10]
    assert list(found.index) == list(means.index)
    assert np.allclose(found, means)
    assert "Pre_P6" in told(reading, "few_cells")


def test_a_small_panel_of_counts_is_averaged_since_nothing_would_normalise_it():
    cells = single_cells().drop(columns=GENES[8:])
    means = cells[cells.cell_type == "B"].groupby("donor").mean(numeric_only=True)
    assert np.allclose(block(read(cells), "B"), means)


def test_a_missing_value_counts_as_the_mean_of_the_others():
    cells = single_cells()
    cells.loc[cells.index[::7], "g3"] = np.nan
    own = cells[cells.cell_type == "B"].groupby("donor").g3
    assert np.allclose(block(read(cells), "B").g3, own.mean() * own.size())


@pytest.mark.parametrize("store", [sparse.csr_matrix, sparse.csc_matrix, np.asarray])
def test_h5ad_is_summed_in_pieces_and_the_limit_is_on_the_sums(store, tmp_path, monkeypatch):
    monkeypatch.setattr(hdf5, "PIECE_VALUES", 1000)
    cells, limits = single_cells(), replace(LIMITS, cells=12_000)
    path = h5ad(cells, tmp_path / "cells.h5ad", store)
    fields = {"cell_type": "cell_type", "ignore": ["g7", cells.index[5], "d03"], "missing": ["4"]}
    found = frame_of(read_table(path, limits=limits, **fields))
    assert found.shape == (11, 3 * 59 + 3)
    pd.testing.assert_frame_equal(found, frame_of(read(cells, **fields)))
    with pytest.raises(InputError, match="single cells") as caught:
        read_table(path, limits=limits)
    assert caught.value.candidates == ["cell_type"]
    with pytest.raises(InputError, match="past the limit of 2,100 cells"):
        read_table(path, limits=replace(LIMITS, cells=2100), cell_type="cell_type")


def test_a_gene_symbol_says_its_type_and_is_still_found_by_sets(tmp_path):
    data = anndata.read_h5ad(h5ad(single_cells(), tmp_path / "cells.h5ad"))
    data.var["gene_symbols"] = [f"SYM{at}" for at in range(60)]
    data.write_h5ad(tmp_path / "named.h5ad")
    sets = io.BytesIO(b"first\t\tSYM0\tSYM1\tSYM2\n")
    outline = read_table(tmp_path / "named.h5ad", cell_type="cell_type", sets=sets).dataset.outline
    members = outline.sets.by_name()["NK:first"]
    assert [outline.feature_labels[at] for at in members] == ["NK:SYM0", "NK:SYM1", "NK:SYM2"]


def test_the_order_of_the_cells_and_the_spelling_of_a_type_change_nothing():
    cells = single_cells()
    other = cells.sample(frac=1, random_state=0)
    other.iloc[:20, other.columns.get_loc("cell_type")] = other.cell_type[:20].str.lower()
    assert read(other).dataset.outline.sha256 == read(cells).dataset.outline.sha256


def test_a_sheet_may_be_about_cells_or_about_donors():
    cells = single_cells()
    expected = read(cells)
    by_cell = read(cells[GENES], cells.drop(columns=GENES))
    by_donor = read(cells.drop(columns="class"), cells.groupby("donor")[["class"]].first()[::-1])
    for found in (by_cell, by_donor):
        pd.testing.assert_frame_equal(frame_of(found), frame_of(expected))
        assert found.dataset.outline.table.get("label") == ["healthy", "ill"] * 6


def test_a_sheet_about_donors_leaves_their_conditions_apart():
    cells = single_cells(n_cells=50)
    cells["class"] = np.resize(["rested", "stimulated"], len(cells))
    sheet = pd.DataFrame({"age": range(30, 42)}, pd.Index(cells.donor.unique(), name="donor"))
    table = read(cells, sheet).dataset.outline.table
    assert table.ids[:3] == ["d00 rested", "d00 stimulated", "d01 rested"]
    assert table.texts("age")[:3] == ["30", "30", "31"]
    assert table.get("subject")[:3] == ["d00", "d00", "d01"]


def test_columns_about_donors_stay_and_those_about_cells_are_named():
    cells = single_cells()
    number, rng = cells.donor.str[1:].astype(int), np.random.default_rng(0)
    cells.insert(0, "age", 30 + number)
    cells.insert(0, "phase", rng.choice(["G1", "S"], len(cells)))
    cells.insert(0, "lane", 2 * (number // 4) + rng.integers(2, size=len(cells)))
    reading = read(cells, label="class")
    table = reading.dataset.outline.table
    assert table.texts("age") == [str(30 + at) for at in range(12)]
    assert table.get("batch") == ["0 + 1"] * 4 + ["2 + 3"] * 4 + ["4 + 5"] * 4
    assert "left out: 'phase'." in told(reading, "summed_cells")


def test_visits_and_tissues_are_specimens_of_one_subject():
    cells = single_cells(n_cells=50)
    cells["tissue"] = np.resize(["blood", "tumour"], len(cells))
    table = read(cells).dataset.outline.table
    assert table.ids[:3] == ["d00 blood", "d00 tumour", "d01 blood"]
    assert table.get("subject")[:3] == ["d00", "d00", "d01"]


def test_of_too_many_types_the_rarest_are_left_out_and_named():
    cells = single_cells(n_donors=4, types=[f"t{at:02}" for at in range(21)])
    place = cells.groupby(["donor", "cell_type"]).cumcount()
    reading = read(cells[~cells.cell_type.isin(["t03", "t11"]) | (place < 10)])
    names = [each.name for each in reading.dataset.outline.blocks]
    assert len(names) == 20
    assert not {"t03", "t11"} & set(names)
    assert "'t03', 't11'" in told(reading, "rare_cell_types")
    assert block(reading, "composition").shape == (4, 21)


def test_the_upload_asks_only_where_rows_are_plainly_cells_of_several_types(reference_dir):
    cells = single_cells()
    asked = refusal(cells, cell_type=None)
    assert (asked.pointer, asked.candidates) == ("/cell_type", ["cell_type"])
    sorted_in_bulk = cells.groupby(["donor", "cell_type"]).head(1)
    for table, fields in (
        (cells, {"ignore": ["cell_type"]}),
        (cells, {"label": "cell_type"}),
        (cells.drop(columns="class"), {}),
        (cells[cells.cell_type == "B"], {}),
        (sorted_in_bulk, {}),
    ):
        assert len(frame_of(read(table, cell_type=None, **fields))) == len(table)
    assert len(frame_of(read_table(reference_dir / "studies/large_pbmc_cells.csv.gz"))) == 3774


def test_what_cannot_be_summed_is_refused_by_its_cause():
    cells = single_cells()
    assert refusal(cells.drop(columns="donor")).pointer == "/subject"
    assert "settles its 'cell_type'" in str(refusal(cells, label="cell_type"))
    assert "No type" in str(refusal(cells.groupby(["donor", "cell_type"]).head(6)))
    scored = cells.assign(score=np.arange(len(cells)) / 7)
    assert "about whole specimens" in str(refusal(scored, covariates=["score"]))
    assert refusal(cells, cell_type="kind").pointer == "/cell_type"
    assert refusal(cells, blocks=[csv(cells)]).pointer == "/blocks"


def test_cohorts_of_cells_are_combined_only_on_the_same_types():
    first, second = (read(single_cells(seed)).dataset for seed in (0, 1))
    assert combine({"a": first, "b": second})[0].outline.table.cells == first.outline.table.cells
    with pytest.raises(InputError, match="same types"):
        combine({"a": first, "b": read(single_cells(1), ignore=["NK"]).dataset})


@pytest.fixture(scope="module")
def study():
    return stabcore.evaluate(single_cells(), "class", cell_types="cell_type", **QUICK)


def test_a_study_names_the_type_that_carries_the_signal(study, tmp_path):
    assert study.result.verdict.conclusion == "signal"
    assert set(study.associations.feature[:4]) == {"T:g0", "T:g1", "T:g2", "T:g3"}
    assert list(study.blocks.query("p_value < 0.01").name) == ["T"]
    study.report(tmp_path / "report.html")
    assert "cells were summed for each type" in (tmp_path / "report.html").read_text()


def test_a_sparse_matrix_with_entries_and_a_test_set_give_the_same_study(study):
    cells, new = single_cells(), single_cells(1)
    about = {"subjects": cells.donor, "cell_types": cells.cell_type, "features": GENES}
    found = stabcore.evaluate(sparse.csr_array(cells[GENES]), cells["class"], **about, **QUICK)
    assert np.allclose(found.associations.statistic, study.associations.statistic)
    tested = stabcore.evaluate(cells, "class", cell_types="cell_type", test=(new, "class"), **QUICK)
    assert tested.signature().performance.value == 1


def test_the_signature_scores_each_specimen_of_new_cells(study, tmp_path):
    model, new = study.signature(), single_cells(1)
    model = type(model).model_validate_json(model.model_dump_json())
    found = model.predict(new.drop(columns="class"))
    assert dict(zip(found["sample"], found.predicted, strict=True)) == dict(
        zip(new.donor, new["class"], strict=True)
    )
    with pytest.warns(UserWarning, match="12 specimens"):
        assert np.allclose(model.predict(h5ad(new, tmp_path / "new.h5ad")).score, found.score)
    assert np.allclose(model.predict(new[new.donor == "d04"]).score, found.score[4])
    assert model.validate(new).performance.value == 1
    strays = new.iloc[:30].assign(cell_type="doublet").rename(index="x{}".format)
    with pytest.warns(UserWarning, match="doublet"):
        assert np.allclose(model.predict(pd.concat([new, strays])).score, found.score)


def test_the_signature_refuses_other_cells_than_the_study_had(study):
    model, new = study.signature(), single_cells(1)
    for table, cause in (
        (new.drop(columns="cell_type"), "made from single cells"),
        (new[new.cell_type != "T"], "needs cells of the types 'T'"),
        (new.assign(**np.log1p(new[GENES])), "made from counts"),
    ):
        with pytest.raises(InputError, match=cause):
            model.predict(table)
