"""A signature that a release saved as JSON gives that release's scores."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from api.cli.main import main
from stabcore.library.locked_model import LockedModel
from tests.upgrade.design_studies import DESIGNS
from tests.upgrade.replies import (
    BEFORE_0_3,
    NAMES,
    RELEASES,
    changed_scores,
    changed_validation,
    new_files,
    unpack,
)
from tests.upgrade.signature_studies import STUDIES

# The first release had no signatures.
PLAIN = [(release, name) for release in NAMES[1:] for name in STUDIES]
DESIGNED = [(release, name) for release in NAMES[len(BEFORE_0_3) :] for name in DESIGNS]
STEPS = {
    *("library_size", "tmm", "median_ratio", "drop_rare", "log2", "clip", "binarize"),
    *("median_imputation", "left_censored_imputation"),
    *("cohort_scaling", "regress_out", "standardize"),
}
STEPS_SINCE_0_3 = {
    *("partial_library_size", "non_detects", "median_shift", "right_censored_imputation"),
    *("panel_imputation", "absent_block", "change"),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    records = {
        name: unpack(RELEASES / f"{name}-sqlite.tar.xz", tmp_path_factory.mktemp("signatures"))
        for name in NAMES[1:]
    }
    return {name: record["signatures"] for name, record in records.items()}


@pytest.fixture
def study(request, saved, tmp_path):
    release, name = request.param
    study = saved[release][name]
    (tmp_path / "signature.json").write_text(json.dumps(study["signature"]))
    return study


def run(command, study, folder):
    file, further = new_files(study, folder)
    files = [str(folder / "signature.json"), str(file), *(f"--block={each}" for each in further)]
    ended = CliRunner().invoke(main, [command, *files, "--json"])
    assert ended.exit_code == 0, ended.output
    return json.loads(ended.stdout)


@pytest.mark.parametrize("release", NAMES[1:])
def test_they_cover_every_outcome_and_step(saved, release):
    signatures = [study["signature"] for study in saved[release].values()]
    kinds = {(each["outcome"], len(each["classes"])) for each in signatures}
    assert kinds == {("classes", 2), ("classes", 3), ("continuous", 0), ("survival", 0)}
    steps = {step["step"] for each in signatures for step in each["steps"]}
    assert steps == (STEPS if release in BEFORE_0_3 else STEPS | STEPS_SINCE_0_3)


@pytest.mark.parametrize("release", NAMES[len(BEFORE_0_3) :])
def test_they_cover_every_part_and_form_of_term(saved, release):
    signatures = [study["signature"] for study in saved[release].values()]
    for part in ("visits", "blocks", "clinical", "decision", "horizon", "contrast"):
        assert any(each[part] for each in signatures), part
    terms = [term for each in signatures for term in each["terms"]]
    assert {(term["column"], term["level"], term.get("power", 1)) for term in terms} >= {
        ("lane", "lane 2", 1),
        ("plate", "Paris: A", 1),
        ("run_date", None, 2),
        ("run_date", "01/02/2022", 1),
        ("sample depth", None, 1),
        ("zork", "Dark Blue", 1),
    }


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("study", PLAIN + DESIGNED, indirect=True, ids="-".join)
def test_the_library_scores_a_file_and_a_frame(study, tmp_path):
    model = LockedModel.model_validate_json((tmp_path / "signature.json").read_text())
    file, further = new_files(study, tmp_path)
    frames = {each.stem: pd.read_csv(each, index_col=0) for each in (file, *further)}
    # Several blocks can only be given as frames.
    for new in [frames] if further else [file, frames if model.blocks else frames[file.stem]]:
        assert changed_scores(study, model.predict(new).to_dict("records")) == []


@pytest.mark.parametrize("study", PLAIN + DESIGNED, indirect=True, ids="-".join)
def test_the_command_scores_a_file(study, tmp_path):
    assert changed_scores(study, run("predict", study, tmp_path)["items"]) == []


@pytest.mark.parametrize("study", DESIGNED, indirect=True, ids="-".join)
def test_the_command_validates_it(study, tmp_path):
    now = run("validate", study, tmp_path)
    assert changed_validation(study, now) == []
