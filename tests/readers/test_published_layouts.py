"""Tables as labs publish them. `layouts/cases.json` has the right result of each small file."""

import gzip
import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stabcore
from stabcore.base.errors import InputError
from stabcore.intake import read_table
from stabcore.readers.sheets import find_sheet
from tests.intake.test_visits import BRIEF
from tests.readers.writers import read, refusal, warned

FOLDER = Path(__file__).parent / "layouts"
CASES = json.loads((FOLDER / "cases.json").read_text())
IDS = [f"{group}_{at}" for group in ("wt", "ko") for at in range(1, 6)]
BY_ID = {"label_pattern": "(wt|ko)"}


def counts(seed=0, n_features=200, level=5.0):
    """Features × samples."""
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(level, 1.5, (n_features, 1)) + rng.normal(0, 0.3, (n_features, 10)))
    index = pd.Index([f"ENSG{at:06}" for at in range(n_features)], name="gene")
    return pd.DataFrame(rng.poisson(means), index, IDS)


def sheet(**columns):
    return pd.DataFrame({"sample": IDS, "class": [each[:2] for each in IDS]} | columns)


def text(frame):
    return frame.to_csv(index=frame.index.name is not None)


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']}-{case['annotations']}")
def test_a_layout_gives_its_right_result(case):
    files = [FOLDER / name for name in (case["file"], case["annotations"]) if name]
    fields, right = case["fields"], case["right"]
    if right == "refuse" or "label" in right.get("or_else", ""):
        with pytest.raises(InputError) as asked:
            read_table(*files, **fields)
        fields = fields | asked.value.choices[0].fields
        right = {"class_counts": {"ctl": 4, "case": 4}} if right == "refuse" else right
    outline = read_table(*files, **fields).dataset.outline
    found = {
        "n_samples": len(outline.samples),
        "n_features": len(outline.features),
        "class_counts": outline.classes,
        "assay": outline.assay,
        "outcome": outline.table.outcome().kind,
        "outcome_summary": outline.table.outcome().describe(),
    }
    assert found | right | {"or_else": ""} == found | {"or_else": ""}


def test_new_samples_may_lack_their_genes_versions():
    (case,) = (each for each in CASES if "predict" in each)
    X = pd.read_csv(FOLDER / case["file"], sep="\t", index_col=0).T
    y = pd.read_csv(FOLDER / case["annotations"], index_col=0).group[X.index]
    model, new = stabcore.evaluate(X, y, **BRIEF).signature(), FOLDER / case["predict"]["file"]
    for given in (new, pd.read_csv(new, sep="\t", index_col=0).T):
        assert model.predict(given).predicted.tolist() == case["predict"]["right"]


@pytest.mark.parametrize("digits", [0, 2])
@pytest.mark.parametrize("is_turned", [False, True])
def test_means_and_totals_are_known_by_their_values(digits, is_turned):
    table = counts()
    extra = {"wt_6": table[IDS[:5]].mean(axis=1), "ko_6": table[IDS[5:]].mean(axis=1)}
    table = table.assign(**extra, wt_all=table.sum(axis=1)).round(digits)
    found = read(text(table.T.rename_axis("sample") if is_turned else table), **BY_ID)
    assert found.dataset.outline.samples == IDS
    assert "'wt_6', 'ko_6', 'wt_all'" in warned(found)["tally"].message
    assert "wt_6" in read(text(table), sample_columns=".+", **BY_ID).dataset.outline.samples


def test_means_of_logarithms_and_their_differences_are_no_samples():
    table, rng = np.log2(counts() + 1), np.random.default_rng(0)
    wt, ko = table[IDS[:5]].mean(axis=1), table[IDS[5:]].mean(axis=1)
    extra = {"wt": wt, "ko": ko, "log2FC ko/wt": ko - wt, "Signifikanz": rng.random(200)}
    assert read(text(table.assign(**extra).round(3)), **BY_ID).dataset.outline.samples == IDS


@pytest.mark.parametrize("seed", range(6))
def test_real_samples_are_not_taken_for_computed_ones(seed):
    """A deep pool of two samples, a near blank and a failed run."""
    table, rng = counts(seed, level=2 + 1.5 * seed), np.random.default_rng(seed)
    pool = (table.wt_1 + table.wt_2) / 2 * rng.lognormal(0, 0.03, 200)
    extra = {"wt_6": rng.poisson(pool), "wt_7": rng.poisson(table.wt_3 / 300 + 1)}
    found = read(text(table.assign(**extra, ko_6=rng.poisson(3, 200))), **BY_ID)
    assert len(found.dataset.outline.samples) == 13


@pytest.mark.parametrize("name", ["OTU_{}", "Bacteria;Firmicutes;Genus{}", "GEN{}"])
def test_whole_numbers_about_the_samples_are_no_counts(name):
    table = counts().T.set_axis([name.format(at) for at in range(200)], axis=1)
    features = list(table)
    table.insert(0, "weight", np.arange(10) * 7 % 11 + 60)
    table = table.assign(calprotectin=np.arange(10) * 37 % 400 + 20).rename_axis("sample")
    assert read(text(table), **BY_ID).dataset.outline.features == features
    assert len(read(text(table), keep=["weight"], **BY_ID).dataset.outline.features) == 201


def test_tallies_are_known_by_their_names_or_their_values():
    table = counts()
    tallies = ["no_feature", "UNMAPPED", "UNINTEGRATED|g__Blautia", "N_multimapping"]
    named = pd.concat([table.iloc[:4].set_axis(tallies) * 9, table]).rename_axis("gene")
    summed = pd.concat([table, table.sum().to_frame("ENSG999999").T]).rename_axis("gene")
    for each in (named, summed):
        assert read(text(each), **BY_ID).dataset.outline.features == list(table.index)


@pytest.mark.parametrize(("ours", "theirs"), [("S{:02}", "s{}"), ("{}", "{:03}")])
def test_ids_join_whatever_their_leading_zeros(ours, theirs):
    table = counts().set_axis([ours.format(at) for at in range(1, 11)], axis=1)
    about = sheet(sample=[theirs.format(at) for at in range(1, 11)])[::-1]
    labels = read(text(table), text(about)).dataset.outline.table.get("label")
    assert labels == [each[:2] for each in IDS]


def test_no_sample_of_several_files_is_dropped_without_a_note():
    first, second = counts().drop(columns=["wt_1", "ko_1"]), counts(1).drop(columns="ko_1")
    blocks = {"blocks": [io.BytesIO(text(second).encode())], "file_names": ["rna", "protein"]}
    found = read(text(first), text(sheet()), **blocks)
    assert set(found.dataset.outline.samples) == set(IDS) - {"ko_1"}
    assert "'ko_1'" in warned(found)["not_in_file"].message
    labelled = first.T.assign(group=[each[:2] for each in first]).rename_axis("sample")
    assert "'wt_1'" in warned(read(text(labelled), **blocks))["unlabelled_samples"].message


def test_a_sheet_may_have_a_row_a_run():
    runs = pd.concat([sheet(lane=lane, age=range(30, 40)) for lane in (1, 2, 3)], ignore_index=True)
    runs = runs.rename(columns={"sample": "BioSample"})
    runs.insert(0, "Run", [f"SRR{at}" for at in range(30)])
    found = read(text(counts()), text(runs)).dataset.outline
    assert (found.classes, found.table.texts("age")[0]) == ({"ko": 5, "wt": 5}, "30")
    for column, cell in (("class", "ko"), ("age", 99)):
        wrong = runs.copy()
        wrong.loc[10, column] = cell
        refused = refusal(text(counts()), text(wrong))
        assert (refused.column, refused.row) == (column, 12)


@pytest.mark.parametrize("line", ["geo_accession", "title", "description"])
def test_a_series_matrix_is_the_sheet_of_a_table_of_counts(line, tmp_path):
    lines = {key: [f"{key}{at}" for at in range(10)] for key in ("title", "geo_accession")}
    lines |= {line: IDS, "characteristics_ch1": [f"genotype: {each[:2]}" for each in IDS]}
    rows = [f"!Sample_{key}\t" + "\t".join(cells) for key, cells in lines.items()]
    table = ["!series_matrix_table_begin", "ID_REF\tx", "!series_matrix_table_end"]
    files = tmp_path / "counts.csv", tmp_path / "series.txt.gz"
    files[0].write_text(text(counts().iloc[:, ::-1]))
    files[1].write_bytes(gzip.compress("\n".join(["!Series_title\tx", *rows, *table]).encode()))
    assert read_table(*files).dataset.outline.table.get("label") == ["ko"] * 5 + ["wt"] * 5
    assert find_sheet(files) == 1


@pytest.mark.parametrize(
    ("form", "levels"),
    [
        ("{} {}", ["Oral cancer", "Healthy"]),
        ("liver, {}, rep{}", ["high fat", "chow"]),
        ("{1}_{0}_S{1}", ["Tumör", "normal"]),
        ("{}{}", ["KO", "Ctrl"]),
    ],
)
def test_a_class_in_a_text_is_offered_with_its_counts(form, levels):
    titles = [form.format(levels[at // 5], at + 1) for at in range(10)]
    about = pd.DataFrame({"sample": [f"GSM{at}" for at in range(10)], "title": titles})
    files = text(counts().set_axis(about["sample"], axis=1)), text(about)
    for fields in ({}, {"label": "title"}):
        choice = refusal(*files, **fields).choices[0]
        labels = read(*files, **choice.fields).dataset.outline.table.get("label")
        assert len(set(labels[:5])) == len(set(labels[5:])) == 1 < len(set(labels))
        assert f"{labels[0]} 5, {labels[5]} 5" in choice.description


def test_classes_in_the_headings_are_offered_where_nothing_shows_the_orientation():
    table = counts().set_axis([f"x{at}" for at in range(200)]).to_csv()
    table = table.replace("wt_", "old").replace("ko_", "young")
    assert read(table, **refusal(table).choices[0].fields).dataset.values.shape == (10, 200)


def test_an_id_inside_a_heading_is_offered():
    table = counts().set_axis([f"{7 * at}.{each}.1" for at, each in enumerate(IDS)], axis=1)
    choice = refusal(text(table), text(sheet())).choices[0]
    found = read(text(table), text(sheet()), **choice.fields).dataset.outline.table
    assert found.get("label") == [each[:2] for each in IDS]


def test_the_likeliest_outcome_is_offered_first():
    about = sheet(box=list("ab") * 5, rare=list("aaaaaaaabb"), disease=list("xxxxyyyyyy"))
    asked = refusal(text(counts()), text(about.drop(columns="class")))
    assert asked.candidates == ["disease", "box", "rare"]
    assert asked.choices[0].description == "disease: y 6, x 4"


def test_a_number_may_be_marked_as_a_limit():
    table = (counts(n_features=4).T / 10).astype(object).rename_axis("sample")
    table.iloc[0], table.iloc[1:, 3] = ["<0.05", ">= 900", "*715.3", "<2"], "<2"
    table.iloc[0, 0], table.iloc[1, 0] = 1.5, "<0.05"
    found = read(text(table.assign(group=["<50", ">50"] * 5)))
    assert found.dataset.values[0].tolist() == [1.5, 900, 715.3, 2]
    assert found.dataset.outline.classes == {"<50": 5, ">50": 5}
    assert warned(found)["limits"].count == 4
    assert np.isnan(read(text(table), missing=["<0.05"], **BY_ID).dataset.values[1, 0])


def test_a_refusal_names_its_file(tmp_path):
    files = tmp_path / "counts.csv", tmp_path / "samples.csv"
    files[0].write_text(text(counts()) + "x,1\n")
    files[1].write_text(text(sheet()))
    with pytest.raises(InputError, match=r"^In 'counts\.csv': Row 202"):
        read_table(*files)
    files[1].write_text("")
    with pytest.raises(InputError, match=r"^In the annotations 'samples\.csv': "):
        read_table(*files)


def test_an_older_report_of_dia_nn_is_a_long_table():
    rows = ["File.Name,Protein.Group,Protein.Ids,PG.Quantity,PG.Normalised,Precursor.Id"]
    rows += [
        f"{run},P{protein},P{protein},7,{10 * at + protein},AK{protein}{charge}"
        for at, run in enumerate(IDS)
        for protein in (1, 2)
        for charge in (2, 3)
    ]
    found = read("\n".join([*rows, "wt_1,,,0,0,GK2"]), **BY_ID)
    assert warned(found)["skipped_rows"].count == 1
    assert found.dataset.values.tolist() == [[10 * at + 1, 10 * at + 2] for at in range(10)]
