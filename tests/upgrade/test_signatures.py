"""A signature that a release saved as JSON gives that release's scores."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

from api.cli.main import main
from stabcore.library.locked_model import LockedModel
from tests.upgrade.replies import NAMES, RELEASES, changed_scores, unpack
from tests.upgrade.signature_studies import STUDIES

# The first release had no signatures.
pytestmark = pytest.mark.parametrize("saved", NAMES[1:], indirect=True)


@pytest.fixture(scope="module")
def saved(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signatures")
    return unpack(RELEASES / f"{request.param}-sqlite.tar.xz", folder)["signatures"]


@pytest.fixture(params=STUDIES)
def study(request, saved, tmp_path):
    study = saved[request.param]
    (tmp_path / "signature.json").write_text(json.dumps(study["signature"]))
    (tmp_path / "new.csv").write_text(study["new_samples"])
    return study


def test_they_cover_every_outcome_and_step(saved):
    signatures = [study["signature"] for study in saved.values()]
    kinds = {(each["outcome"], len(each["classes"])) for each in signatures}
    assert kinds == {("classes", 2), ("classes", 3), ("continuous", 0), ("survival", 0)}
    assert {step["step"] for each in signatures for step in each["steps"]} == {
        *("library_size", "tmm", "median_ratio", "drop_rare", "log2", "clip", "binarize"),
        *("median_imputation", "left_censored_imputation"),
        *("cohort_scaling", "regress_out", "standardize"),
    }


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_library_scores_a_file_and_a_frame(study, tmp_path):
    model = LockedModel.model_validate_json((tmp_path / "signature.json").read_text())
    for new in (tmp_path / "new.csv", pd.read_csv(tmp_path / "new.csv", index_col=0)):
        assert changed_scores(study, model.predict(new).to_dict("records")) == []


def test_the_command_scores_a_file(study, tmp_path):
    files = [str(tmp_path / name) for name in ("signature.json", "new.csv")]
    ended = CliRunner().invoke(main, ["predict", *files, "--json"])
    assert ended.exit_code == 0, ended.output
    assert changed_scores(study, json.loads(ended.stdout)["items"]) == []
