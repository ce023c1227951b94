"""Small files that are easy to misread. `cases/cases.json` has the right result of each."""

import json
from pathlib import Path

import pytest

from stabcore.base.errors import InputError
from stabcore.intake import read_table

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text())
# Where cases.json says in words what is right, by the name of the file that it is about.
REFUSALS = {
    "lipid_class_column.csv": "`annotations`.*`orientation`",
    "xena_patients.csv": "TCGA-AB-0000-01",
    "gz.h5ad.gz": "gzip",
    "numeric.cls": "continuous CLS",
    "table.rds": "RDS",
    "table.RData": "RData",
}
WARNINGS = {
    "zero_sample.csv": ("zero_samples", "'S3'"),
    "salmon_fractional_counts.tsv": ("raw_counts", "`assay`"),
    "scaled_with_raw.h5ad": ("unread_layers", "'raw', 'counts'"),
    "cells_of_samples.h5ad": ("inferred_subject", "'sample'"),
    "arff_genotypes.arff": ("not_measurements", "'rs1'"),
    "formulas_not_calculated.xlsx": ("constant_features", "'ratio'. If they are formulas"),
    "r_mangled_ids.csv": ("matched_ids", "'X1A = 1A'"),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['file']}-{case['annotations']}")
def test_a_case_gives_its_right_result(case):
    names = [name for name in (case["file"], case["annotations"]) if name]
    files = [FOLDER / name for name in names]
    if names[-1] in REFUSALS:
        with pytest.raises(InputError, match=REFUSALS[names[-1]]):
            read_table(*files, **case["fields"])
        return
    reading = read_table(*files, **case["fields"])
    outline, right = reading.dataset.outline, case["right"]
    if case["file"] in WARNINGS or "must_warn" in right:
        code, words = WARNINGS[case["file"]]
        assert words in {each.code: each.message for each in reading.warnings}[code]
    if isinstance(right, dict):
        assert reading.dataset.values.shape == (right["n_samples"], right["n_features"])
        assert (outline.classes, outline.n_missing) == (right["class_counts"], right["n_missing"])
        assert right.get("first_feature") in (None, outline.features[0])
    elif case["file"] not in WARNINGS:
        assert reading.dataset.values.shape == (12, 30)


@pytest.mark.parametrize(
    ("name", "annotations"),
    [
        ("tidy_long.csv", None),
        ("olink_long.csv", "sheet.csv"),
        ("olink_wide.csv", "sheet.csv"),
        ("perseus_matrix.txt", None),
        ("msdial_alignment.txt", None),
        ("fragpipe_numbered_groups.tsv", "sheet.csv"),
    ],
)
def test_each_layout_of_one_study_gives_the_same_values(name, annotations):
    plain = read_table(FOLDER / "plain.gct", FOLDER / "sheet.csv").dataset
    data = read_table(FOLDER / name, annotations and FOLDER / annotations).dataset
    assert data.values.tolist() == plain.values.tolist()
    assert data.outline.table.get("label") == plain.outline.table.get("label")


MORE = Path(__file__).parent / "more_cases"
ASKED = {
    "pd_raw_and_normalized.txt": "/sample_columns",
    "peptides_with_a_class.csv": "/orientation",
}


@pytest.mark.parametrize(
    "case", json.loads((MORE / "cases.json").read_text()), ids=lambda case: case["file"]
)
def test_a_vendors_case_gives_its_right_result(case):
    files = [MORE / name for name in (case["file"], case["annotations"]) if name]
    fields = {name: [each] if name == "ignore" else each for name, each in case["fields"].items()}
    if case["file"] in ASKED:
        with pytest.raises(InputError) as asked:
            read_table(*files, **fields)
        assert asked.value.pointer == ASKED[case["file"]]
        if isinstance(case["right"], str):
            return
        fields["sample_columns"] = asked.value.candidates[0]
    outline = read_table(*files, **fields).dataset.outline
    found = {
        "n_samples": len(outline.samples),
        "n_features": len(outline.features),
        "class_counts": outline.classes,
        "n_missing": outline.n_missing,
        "assay": outline.assay,
    }
    right = {name: each for name, each in case["right"].items() if name != "or_else"}
    assert {name: found[name] for name in right} == right
