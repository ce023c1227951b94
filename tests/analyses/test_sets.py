"""Sets are tested with the study's design and shuffles, ordered, folded, and served."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stabcore
from benchmarks.verdicts.scenarios import classes, noise
from stabcore.intake import combine, read_table
from tests.making import public_table

BRIEF = {"resampling": {"repeats": 2}, "permutations": 1, "forecast": None, "top_k": [5]}
SETS = {f"set {at}": [f"g{j}" for j in range(20 * at, 20 * at + 20)] for at in range(15)}
CASE = classes(25, 25)
LABELS = np.where(CASE, "case", "control")


def frame(shift=0.6, seed=0):
    """Set 3 is higher in the cases."""
    values = noise(np.random.default_rng(seed), 50)
    values[CASE, 60:80] += shift
    return pd.DataFrame(values.round(4), [f"s{at}" for at in range(50)]).add_prefix("g")


def studied(X, y=LABELS, sets=SETS, **job):
    return stabcore.evaluate(X, y, job.pop("selectors", "f_statistic"), sets=sets, **BRIEF | job)


def as_gmt(sets, separator="\t"):
    lines = (separator.join([name, "", *members]) for name, members in sets.items())
    return io.BytesIO("\r\n".join(lines).encode())


def as_file(table):
    return io.BytesIO(table.to_csv().encode())


def test_a_planted_set_comes_first_and_a_repeat_of_it_is_folded(tmp_path):
    done = studied(frame(), sets=SETS | {"part of 3": [*SETS["set 3"][:12], "g0", "unknown"]})
    first = done.sets.iloc[0]
    assert (first.set, first["size"], first.direction) == ("set 3", 20, "higher in case")
    assert (first.folded, first.frequency) == (["part of 3"], 1)
    assert set(first.members) < set(SETS["set 3"])
    assert (done.result.sets.n_sets, done.result.sets.n_passing) == (16, 2)
    assert (done.reading.sets[0].n_members, done.reading.sets[0].n_matched) == (301, 300)
    listed = done.shortlist().set_index("feature").sets
    assert listed[first.members[0]][0] == "set 3"
    done.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert 'id="best-sets"' in page
    assert "It stands for part of 3 too." in page


def test_a_sets_p_value_is_a_t_test_of_its_members_sum_beyond_the_design():
    age = np.random.default_rng(1).normal(size=50) + CASE
    X, model = frame(), np.c_[np.ones(50), age]
    done = studied(X, covariates={"age": age}, preprocessing={})

    def left(values):
        return values - model @ np.linalg.lstsq(model, values)[0]

    r = stats.pearsonr(
        stats.zscore(left(X[SETS["set 3"]].to_numpy())).sum(axis=1), left(1.0 * CASE)
    )[0]
    expected = 2 * stats.t.sf(r * np.sqrt(47 / (1 - r**2)), 47)
    assert done.sets.p_value[0] == pytest.approx(expected, rel=0.5)
    assert done.sets.p_value[0] >= expected * (1 - 1e-6)


def test_a_set_can_give_a_signal_that_no_feature_gives():
    X = pd.DataFrame(np.random.default_rng(2).normal(size=(50, 300))).add_prefix("g")
    X.iloc[CASE, 60:80] += 0.28
    assert studied(X, sets=()).result.verdict.conclusion == "no_signal"
    done = studied(X)
    assert (done.result.verdict.conclusion, done.result.verdict.n_discoveries) == ("signal", 0)
    assert done.sets.set[done.sets.q_value <= 0.05].tolist() == ["set 3"]


def test_members_that_move_together_are_no_evidence():
    def passes(seed):
        shared = np.random.default_rng([seed, 1]).normal(size=(50, 15)).repeat(20, axis=1)
        return studied(frame(0, seed) + shared, classifiers=[]).result.sets.n_passing > 0

    assert sum(map(passes, range(12))) <= 2


def test_sets_obey_the_batch_the_outcome_and_the_blocks():
    late = np.repeat([0, 1, 0, 1], [20, 5, 5, 20])
    X = frame(0) + np.outer(late, np.arange(300) // 20 == 7)
    assert studied(X).sets.set[0] == "set 7"
    assert studied(X, batches=late).result.sets.n_passing == 0
    times = np.random.default_rng(0).exponential(np.where(CASE, 0.2, 1))
    first = studied(frame(1), None, time=times, event=np.ones(50), selectors="cox_score").sets.iloc[
        0
    ]
    assert (first.set, first.direction) == ("set 3", "higher with shorter survival")
    blocks = {"rna": frame(0, 1), "protein": -frame()}
    for job in ({}, {"blocks": ["protein"]}):
        first = studied(blocks, pd.Series(LABELS, frame().index), **job).sets.iloc[0]
        assert (first.set, first.direction) == ("protein:set 3", "higher in control")


def test_members_match_across_case_versions_labels_and_groups():
    names = ["ENSG00000000001.7", "P1;P2", "tp53", "probe 1", "probe 2", "other"]
    table = frame().iloc[:, :6].set_axis(names, axis=1).T.rename_axis("feature")
    table.insert(0, "symbol", ["A", "B", "C", "MYC", "MYC", "D"])
    sheet = as_file(pd.Series(LABELS, frame().index.rename("sample"), name="class"))
    sets = as_gmt({"s": ["ENSG00000000001.2", "P2", "TP53", "Myc", "none"]})
    found = read_table(as_file(table), sheet, sets=[sets]).dataset.outline.sets
    assert found.by_name()["s"].tolist() == [0, 1, 2, 3, 4]


def test_a_collection_that_matches_nothing_is_refused_with_both_spellings():
    table = frame().assign(**{"class": LABELS}).rename_axis("sample")
    with pytest.raises(stabcore.InputError, match=r"such as '1017'.*called 'g0'"):
        read_table(as_file(table), sets=[as_gmt({"s": ["1017", "1019", "7157"]})])
    with pytest.raises(stabcore.InputError, match="separated by tabs"):
        read_table(as_file(table), sets=[as_gmt(SETS, ",")])


def test_a_column_about_the_features_gives_sets_which_a_combination_keeps():
    def uploaded(seed, n_features):
        table = frame(seed=seed).T.rename_axis("lipid")
        table.insert(0, "Lipid Class", np.repeat(list("ABCDE"), 60))
        sheet = as_file(pd.Series(LABELS, frame().index.rename("sample"), name="class"))
        return read_table(as_file(table[-n_features:]), sheet).dataset

    first, second = uploaded(0, 300), uploaded(1, 200)
    assert (first.outline.sets.names, first.outline.sets.sizes) == (list("ABCDE"), [60] * 5)
    both = combine({"a": first, "b": second})[0].outline
    assert both.sets.sizes == [20, 60, 60, 60]
    assert both.features[both.sets.by_name()["B"][0]] == "g100"


def test_interferon_and_neutrophils_lead_in_tuberculosis_and_come_back(reference_dir):
    table = public_table(reference_dir, "cohorts_tb.csv.gz")
    table = table[table.cohort.str.contains("London")]
    done = studied(table, "class", reference_dir / "sets/reactome.gmt", classifiers=[])
    assert {"Neutrophil-degranulation", "Interferon-alpha/beta-signaling"} < set(done.sets.set[:5])
    cohorts = done.result.sets.overlaps[1]
    assert cohorts.sets > max(cohorts.sets_chance, cohorts.features) + 0.1


def test_the_service_takes_files_and_serves_the_sets(client, tmp_path):
    frame().assign(**{"class": LABELS}).rename_axis("sample").to_csv(tmp_path / "values.csv")
    (tmp_path / "own.gmt").write_bytes(as_gmt(SETS | {"=1+1": SETS["set 3"][:9]}).getvalue())
    dataset = client.upload(tmp_path / "values.csv", sets=[tmp_path / "own.gmt"])
    assert (dataset.n_sets, dataset.reading.sets[0].name) == (16, "own.gmt")
    job = client.wait(client.submit(dataset.id, selectors=[{"method": "f_statistic"}], **BRIEF).id)
    served = list(client.sets(job.id))
    assert served == studied(frame(), sets=tmp_path / "own.gmt").archive.sets
    client.download(job.id, "sets.csv", tmp_path / "sets.csv")
    assert {"'=1+1", "set 3"} == set(pd.read_csv(tmp_path / "sets.csv").set[:2])
