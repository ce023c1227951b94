"""Contrasts, visits and blocks, from the table to the signature."""

import io
import subprocess
import warnings
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import stabcore
from benchmarks.verdicts.hard_scenarios import SCENARIOS
from stabcore.data.visits import Course
from stabcore.intake import read_table
from stabcore.report.findings import FullFindings
from stabcore.report.words.methods import methods
from stabcore.report.words.topics.samples import ONE_VISIT, flow
from tests.analyses.test_signature import BRIEF, by_the_manual, quietly

LIMMA = """
suppressMessages(library(limma))
x <- read.csv(commandArgs(TRUE)[1], row.names = 1, check.names = FALSE)
tested <- function(x, design, terms) {
  topTable(eBayes(lmFit(t(x[-(1:2)]), design)), coef = terms, n = Inf, sort.by = "none")
}
both <- model.matrix(~ genotype * diet, x)
some <- x[x$diet != "ref", ]
place <- match(x$diet, c("coc", "ref", "sun", "lin", "fish"))
write.csv(data.frame(
  row.names = names(x)[-(1:2)],
  interaction = tested(x, both, grep(":", colnames(both)))$F,
  classes = abs(tested(some, model.matrix(~ genotype + I(diet %in% c("fish", "lin")), some), 3)$t),
  order = tested(x, model.matrix(~ x$genotype + place), 3)$t
), stdout())
"""
QUESTIONS = {
    "interaction": "genotype",
    "classes": [["fish", "lin"], ["coc", "sun"]],
    "order": ["coc", "ref", "sun", "lin", "fish"],
}


def test_contrasts_and_interactions_have_limmas_statistics(reference_dir, r_with, tmp_path):
    rscript = r_with("limma")
    parts = (
        reference_dir / f"studies/factorial_nutrimouse_{n}.csv.gz" for n in ("samples", "genes")
    )
    frame = pd.concat([pd.read_csv(each, index_col=0) for each in parts], axis=1)
    frame.to_csv(tmp_path / "x.csv")
    (tmp_path / "limma.R").write_text(LIMMA)
    written = subprocess.check_output([rscript, tmp_path / "limma.R", tmp_path / "x.csv"])
    expected = pd.read_csv(io.BytesIO(written), index_col=0)
    for kind, asked in QUESTIONS.items():
        job = {"contrast": {kind: asked}, "preprocessing": {}, "classifiers": []}
        done = stabcore.evaluate(frame, "diet", covariates=["genotype"], **BRIEF | job)
        found = done.associations.set_index("feature").statistic[expected.index]
        np.testing.assert_allclose(found, expected[kind], rtol=1e-6, atol=1e-12)


def stages(n, seed):
    rng, stage = np.random.default_rng(seed), np.arange(n) % 5
    values = rng.normal(size=(n, 30)) + 0.8 * np.outer(stage, np.arange(30) < 3)
    names = np.array(["I", "II", "III", "IV", "other"])[stage]
    return pd.DataFrame(values, [f"s{at}" for at in range(n)]).add_prefix("g").assign(group=names)


def test_merged_classes_give_the_study_of_a_table_that_was_edited_by_hand():
    frame, sides = stages(75, 0), [["I", "II"], ["IV"]]
    asked = stabcore.evaluate(frame, "group", contrast={"classes": sides}, **BRIEF)
    edited = frame[frame.group.isin(["I", "II", "IV"])].replace({"I": "I + II", "II": "I + II"})
    by_hand = stabcore.evaluate(edited, "group", **BRIEF)
    assert asked.result.metrics == by_hand.result.metrics
    assert asked.signature().weights == by_hand.signature().weights
    assert asked.archive.replicates() == by_hand.archive.replicates()
    assert asked.signature().validate(stages(100, 1)).outcome_summary == "I + II 40, IV 20"


def test_an_order_is_a_trend_whose_signature_is_validated_on_the_classes(tmp_path):
    done = stabcore.evaluate(
        stages(100, 0), "group", contrast={"order": ["I", "II", "III", "IV"]}, **BRIEF
    )
    assert sorted(done.result.recommendation.features[:3]) == ["g0", "g1", "g2"]
    stages(200, 1).to_csv(tmp_path / "new.csv", index_label="sample")
    found = done.signature().validate(tmp_path / "new.csv")
    assert (found.n_samples, found.performance.metric) == (160, "r2")
    assert found.performance.value > 0.55


@pytest.mark.parametrize("outcome", ["y", "response"])
def test_an_interaction_is_found_beside_main_effects_and_has_no_signature(outcome, tmp_path):
    rng, case, arm = np.random.default_rng(0), np.arange(60) % 2, np.arange(60) // 30
    y = case + (outcome == "response") * rng.normal(0, 0.3, 60)
    effects = np.column_stack([3 * y, 3 * arm, 3 * y * arm, *np.zeros((57, 60))])
    frame = pd.DataFrame(rng.normal(size=(60, 60)) + effects).add_prefix("g")
    job = BRIEF | {outcome: y, "contrast": {"interaction": "arm"}, "classifiers": None}
    done = stabcore.evaluate(frame.assign(arm=np.array(["a", "b"])[arm]), **job)
    assert list(done.associations.query("q_value <= 0.05").feature) == ["g2"]
    assert done.result.recommendation.features[0] == "g2"
    with pytest.raises(stabcore.InputError, match="An interaction has no signature"):
        done.signature()
    done.report(tmp_path / "report.html")
    assert "differs with" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("job", "words"),
    [
        ({"contrast": {"order": ["I", "V"]}}, "no class 'V'"),
        ({"contrast": {"classes": [["I"], ["I", "II"]]}}, "only once"),
        ({"contrast": {"order": ["I", "II"], "interaction": "x"}}, "give one of"),
        ({"contrast": {"interaction": "diet"}}, "no column 'diet'"),
        ({"pattern": "change"}, "several visits"),
        ({"blocks": ["rna"]}, "It is one table"),
    ],
)
def test_a_question_that_the_data_cannot_answer_is_refused(job, words):
    with pytest.raises(ValueError, match=words):
        stabcore.evaluate(stages(40, 0), "group", **job)


def test_a_change_is_the_slope_and_has_one_variance_whichever_visits_were_missed():
    subjects, visits = np.array([0, 0, 0, 1, 1, 1, 2, 2, 3]), list("123123122")
    changes = Course.of(list("123"), subjects, visits).changes(subjects, visits).toarray()
    values = np.random.default_rng(0).normal(size=9)
    assert changes[0] @ values == pytest.approx(np.polyfit(np.sqrt([0, 0.5, 1]), values[:3], 1)[0])
    np.testing.assert_allclose(
        (changes**2).sum(axis=1), (changes[0] ** 2).sum() * np.r_[1, 1, 1, 0]
    )


def trial(seed):
    return SCENARIOS["group_by_time"](np.random.default_rng(seed)).table.set_index("sample")


@cache
def of_trial():
    return stabcore.evaluate(trial(0).iloc[:, :43], "class", **BRIEF | {"top_k": [3, 10]})


def test_a_trial_is_tested_on_its_change_scores():
    done, table = of_trial(), trial(0).iloc[:, :43]
    found = done.associations.set_index("feature").query("q_value <= 0.05")
    assert sorted(found.index) == sorted(done.result.recommendation.features)
    assert (set(found.pattern), len(found), done.result.verdict.pattern) == (
        {"change"},
        10,
        "change",
    )
    changes = table[found.index].diff()[1::2].to_numpy()
    np.testing.assert_allclose(
        found.statistic, stats.ttest_ind(changes[15:], changes[:15])[0], 0.05
    )
    only_level = stabcore.evaluate(table, "class", pattern="level", **BRIEF)
    assert only_level.result.verdict.conclusion == "no_signal"


def test_a_signature_of_change_scores_subjects_and_says_which_visits_it_needs(tmp_path):
    model, new = of_trial().signature(), trial(1)
    assert model.visits.names == ["baseline", "week12"]
    scores = quietly(model, new).score
    assert roc_auc_score(new["class"], scores) > 0.99
    np.testing.assert_allclose(by_the_manual(model, new)[0][:, 0], scores)
    np.testing.assert_allclose(quietly(model, new[3:1:-1]).score, scores[2:4])
    assert ["one_visit" in each for each in quietly(model, new[:3]).reasons] == [False, False, True]
    new.to_csv(tmp_path / "new.csv")
    with warnings.catch_warnings(action="ignore"):
        assert model.validate(tmp_path / "new.csv").performance.value > 0.99
    with pytest.raises(stabcore.InputError, match="lack the column 'visit'"):
        model.predict(new.drop(columns="visit"))
    of_trial().report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "The listed features over the visits" in page
    assert "needs both visits, baseline and week12" in page


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_block_that_was_measured_at_one_visit_is_tested_on_its_level():
    table = trial(0)
    blocks = {"both": table.iloc[:, :43], "baseline": table.iloc[::2, 43:63]}
    found = stabcore.evaluate(blocks, "class", **BRIEF).associations
    assert set(found[found.feature.str.startswith("baseline:")].pattern) == {"level"}
    assert set(found.pattern[:10]) == {"change"}


def omics(n, seed):
    """Counts with three markers, 12 proteins with two and some samples lacking, and noise."""
    rng, is_case, ids = np.random.default_rng(seed), np.arange(n) % 2, [f"s{at}" for at in range(n)]
    means = np.geomspace(500, 20, 80) * 1.6 ** np.outer(is_case, np.arange(80) < 3)
    parts = {
        "rna": rng.poisson(means * rng.gamma(10, 0.1, (n, 80)) * rng.uniform(1, 3, (n, 1))),
        "protein": rng.normal(size=(n, 12)) + 1.6 * np.outer(is_case, np.arange(12) < 2),
        "noise": rng.normal(size=(n, 400)),
    }
    frames = {
        name: pd.DataFrame(own, ids).add_prefix("g").rename_axis("sample")
        for name, own in parts.items()
    }
    frames["protein"] = frames["protein"][n // 8 :][::-1]
    return frames, pd.Series(np.array(["control", "case"])[is_case], ids, name="class")


@cache
def of_omics():
    return stabcore.evaluate(*omics(80, 0), **BRIEF | {"top_k": [2, 5]})


def test_each_block_is_tested_as_it_would_be_alone_and_is_told_what_it_adds():
    (frames, y), done = omics(80, 0), of_omics()
    together = done.associations.set_index("feature").statistic
    for name in ("rna", "protein"):
        own = frames[name].sort_index()
        alone = stabcore.evaluate(own, y[own.index], **BRIEF).associations
        np.testing.assert_allclose(together[f"{name}:" + alone.feature], alone.statistic)
    markers = ["protein:g0", "protein:g1", "rna:g0", "rna:g1", "rna:g2"]
    assert sorted(done.result.recommendation.features) == markers
    rna, protein, noise = done.result.blocks
    assert (protein.n_samples, protein.n_listed, noise.n_discoveries) == (70, 2, 0)
    assert noise.p_value > 0.05 > rna.p_value
    assert min(rna.performance.value, protein.performance.value) > 0.85 > noise.performance.high
    assert abs(noise.added.value) < 0.01 < protein.added.value


def test_a_job_on_one_block_is_the_study_of_that_table():
    frames, y = omics(80, 0)
    limited = stabcore.evaluate(frames, y, blocks=["protein"], **BRIEF)
    alone = stabcore.evaluate(frames["protein"], y[frames["protein"].index], **BRIEF)
    assert limited.result.performance.value == pytest.approx(alone.result.performance.value)
    assert limited.signature().blocks == ["protein"]
    assert len(limited.archive.outline.samples) == 70


def test_new_samples_come_as_blocks_under_any_names_or_as_one_table():
    model, (frames, y) = of_omics().signature(), omics(200, 1)
    assert model.blocks == ["rna", "protein"]
    found = quietly(model, frames).set_index("sample")
    assert roc_auc_score(y[found.index] == "control", found.score) > 0.93
    assert found.outlier.mean() < 0.03
    whole = pd.concat([own.add_prefix(f"{name}:") for name, own in frames.items()], axis=1)
    np.testing.assert_allclose(quietly(model, whole).score, found.score[whole.index])
    np.testing.assert_allclose(by_the_manual(model, whole)[0][:, 0], found.score[whole.index])
    renamed = {"new protein": frames["protein"], "b": frames["rna"]}
    again = quietly(model, renamed).set_index("sample")
    np.testing.assert_allclose(again.score[found.index], found.score)
    # Some of the study's samples lacked the proteins, and none the counts.
    assert quietly(model, {"rna": frames["rna"][:1]}).score[0] == pytest.approx(found.score["s0"])
    with pytest.raises(stabcore.InputError, match="no file has the features of 'rna'"):
        model.predict({"protein": frames["protein"]})


def test_files_are_joined_by_id_whichever_way_round_they_are(tmp_path):
    frames, y = omics(24, 0)
    frames["rna"].assign(**{"class": y}).to_csv(tmp_path / "rna.csv")
    frames["protein"].T.rename(columns=str.upper).to_csv(tmp_path / "protein.tsv.gz", sep="\t")
    data = read_table(tmp_path / "rna.csv", blocks=[tmp_path / "protein.tsv.gz"]).dataset
    described = [(each.name, each.assay, each.n_samples) for each in data.outline.blocks]
    assert described == [("rna", "counts", 24), ("protein", "other", 21)]
    expected = pd.concat([frames["rna"], frames["protein"]], axis=1).loc[data.outline.samples]
    np.testing.assert_allclose(data.values, expected)
    frames["protein"].rename(index=lambda name: f"z{name[1:]}").to_csv(tmp_path / "other.csv")
    with pytest.raises(stabcore.InputError, match=r"block 'other'.*(No sample id|in common)"):
        read_table(tmp_path / "rna.csv", blocks=[tmp_path / "other.csv"])


def test_one_table_is_split_where_it_plainly_holds_two_kinds_and_nowhere_else():
    def blocks(frame, **fields):
        text = frame.to_csv(index=False).encode()
        return [each.name for each in read_table(io.BytesIO(text), **fields).dataset.outline.blocks]

    table = SCENARIOS["counts_joined_to_logs"](np.random.default_rng(0)).table
    assert blocks(table) == ["values", "counts"]
    assert blocks(table, assay="other") == [""]
    sizes = np.geomspace(1, 1e6, 300) * np.random.default_rng(0).uniform(0.9, 1.1, (40, 300))
    rounded = table.copy()
    rounded[table.columns[2:]] = np.vectorize(lambda each: float(f"{each:.4g}"))(sizes)
    assert blocks(rounded) == [""]
    for prefixes, expected in ((("cytof", "prot"), ["cytof", "prot"]), (("chr1", "chrX"), [""])):
        named = rounded.rename(columns={f"f{j}": f"{prefixes[j % 2]}:{j}" for j in range(300)})
        assert blocks(named) == expected


@pytest.mark.parametrize("is_tested", [False, True])
def test_a_subject_with_one_visit_is_neither_judged_nor_suspected(is_tested, tmp_path):
    def thinned(seed):
        table = trial(seed).iloc[:, :43]
        return table.drop(table.index[[1, 31, 33]])

    job = {"test": (thinned(1), "class")} if is_tested else {}
    done = stabcore.evaluate(thinned(0), "class", **BRIEF | job)
    assert (done.result.verdict.pattern, done.result.suspects) == ("change", [])
    assert sum(each.count for each in done.result.calls) == 54
    assert not set(trial(0).index[[0, 30, 32]]) & set(done.archive.held_out.samples)
    findings = FullFindings(done.result, done.archive)
    assert "Of the subjects, 3 had only one visit, and so no change" in methods(findings)["Design"]
    assert flow(findings).rows[-1][::2] == (ONE_VISIT, ["3"] * (1 + is_tested))
    thinned(2).to_csv(tmp_path / "new.csv")
    with warnings.catch_warnings(action="ignore"):
        assert done.signature().validate(tmp_path / "new.csv").n_samples == 54
