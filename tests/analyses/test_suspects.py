"""Swapped labels are named, clean studies name nobody, and the report holds no other id."""

import numpy as np
import pandas as pd

import stabcore
from stabcore.analyses.suspects import contradicted
from stabcore.base.signature import HeldOut

BRIEF = {"resampling": {"repeats": 3}, "permutations": 1, "forecast": None, "top_k": [10]}


def test_two_swapped_labels_are_the_only_suspects_and_the_only_ids_in_the_report(tmp_path):
    rng, codes = np.random.default_rng(0), np.arange(60) % 2
    values = rng.normal(size=(60, 200)) + 2.0 * np.outer(codes, np.arange(200) < 10)
    codes[[7, 20]] = codes[[20, 7]]
    frame = pd.DataFrame(values, [f"MRN{at:03}" for at in range(60)]).add_prefix("g")
    done = stabcore.evaluate(frame, np.array(["a", "b"])[codes], "panel", **BRIEF)
    assert done.suspects["sample"].tolist() == ["MRN007", "MRN020"]
    assert done.result.suspects[0].reason.startswith("It is labelled 'a', but")
    done.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert [name for name in frame.index if name in page] == ["MRN007", "MRN020"]


def test_scores_of_clean_studies_seldom_name_anyone():
    def names_anyone(seed):
        rng, codes = np.random.default_rng(seed), np.arange(60) % 2
        scores = rng.normal(seed % 8 * codes)
        about = {"samples": list(map(str, range(60))), "outcomes": {"label": list("ab" * 30)}}
        predictions = np.c_[-scores, scores].tolist()
        held_out = HeldOut(basis="resampling", columns=["a", "b"], predictions=predictions, **about)
        return any(contradicted(held_out))

    assert np.mean(list(map(names_anyone, range(400)))) < 0.08
