"""Studies in which a plain analysis is confidently wrong. Importing this adds them."""

from dataclasses import replace

import numpy as np

from benchmarks.verdicts.more_scenarios import SCENARIOS, with_outcome
from benchmarks.verdicts.scenarios import classes, counts, noise, scenario, shifted, study

EARLIER = tuple(SCENARIOS)
__all__ = ["EARLIER", "SCENARIOS"]


def named(prefix, numbers):
    return [f"{prefix}{each}" for each in numbers]


# The file holds the cause of the difference.


@scenario
def run_order_drift(rng):
    """LC-MS peaks drift along the run, and the cases tend to be injected later."""
    case = classes(30, 30)
    order = (case + rng.normal(0, 0.7, 60)).argsort().argsort() + 1
    drift = np.outer(order / 60, rng.normal(0, 0.5, 300))
    return study(
        np.exp(rng.normal(14, 2, 300) + 0.3 * noise(rng, 60) + drift), case, injection_order=order
    )


@scenario
def batch_called_site(rng):
    """Four in five cases come from one site, and the sites differ."""
    second = np.repeat([False, True, False, True], [24, 6, 6, 24])
    return study(
        shifted(noise(rng, 60), second, 30, 2),
        classes(30, 30),
        site=np.where(second, "Leeds", "York"),
    )


@scenario
def batch_called_run_date(rng):
    """The same, where the batch is the day of the run."""
    late = np.repeat([False, True, False, True], [24, 6, 6, 24])
    date = np.where(late, "2024-06-11", "2024-03-02")
    return study(shifted(noise(rng, 60), late, 30, 2), classes(30, 30), run_date=date)


@scenario
def cages(rng):
    """Four cages of five mice in each arm, and the cage explains 30% of the variance."""
    cage = np.repeat(np.arange(8), 5)
    values = 0.3**0.5 * noise(rng, 8)[cage] + 0.7**0.5 * noise(rng, 40)
    return study(values, cage >= 4, cage=named("C", cage))


@scenario
def replicates_in_ids(rng):
    """Sixteen people were each run three times, which only ids such as S1_rep2 say."""
    person = np.repeat(np.arange(16), 3)
    made = study(noise(rng, 16)[person] + 0.3 * noise(rng, 48), person >= 8)
    made.table["sample"] = [f"S{each + 1}_rep{i % 3 + 1}" for i, each in enumerate(person)]
    return made


@scenario
def degraded_rna(rng):
    """The cases' RNA is more degraded, as the column RIN records."""
    case = classes(20, 20)
    rin = (rng.normal(8, 0.8, 40) - 1.2 * case).round(1)
    means = rng.lognormal(0, 1.5, 300) * np.exp(np.outer(rin - 7.5, rng.normal(0, 0.15, 300)))
    return study(counts(rng, means, np.full(40, 3e5)), case, RIN=rin)


@scenario
def ancestry(rng):
    """Genotypes of two populations (Fst 0.1), of which one gave 70% of the cases."""
    case = classes(100, 100)
    second = rng.random(200) < np.where(case, 0.7, 0.3)
    ancestral = rng.uniform(0.15, 0.85, 300)
    alleles = rng.beta(9 * ancestral, 9 * (1 - ancestral), (2, 300))
    return study(
        rng.binomial(2, alleles[second.astype(int)]), case, ancestry=np.where(second, "AFR", "EUR")
    )


@scenario
def unbalanced_crossover(rng):
    """The drug does nothing, the second period differs, and 18 of 24 people got the drug second."""
    person, period = np.repeat(np.arange(24), 2), np.tile([1, 2], 24)
    values = shifted(2 * noise(rng, 24)[person] + 0.5 * noise(rng, 48), period == 2, 30, 1.2)
    return study(values, (period == 2) == (person < 18), patient=named("P", person), period=period)


@scenario
def dropout(rng):
    """Thirty features rise over four visits in everyone, and the cases leave early."""
    person, week = np.repeat(np.arange(30), 4), np.tile([0, 4, 8, 12], 30)
    values = 0.7 * noise(rng, 30)[person] + 0.7 * noise(rng, 120)
    values[:, :30] += week[:, None] / 6
    last = rng.choice([0, 4, 12], 30, p=[0.3, 0.4, 0.3])[person]
    made = study(values, person >= 15, patient=named("P", person), visit=named("week", week))
    made.table = made.table[(person < 15) | (week <= last)]
    return made


@scenario
def tumour_size_leak(rng):
    """A table of counts also has the tumour's size, which is 0 in the controls."""
    case = classes(30, 30)
    reads = counts(rng, rng.lognormal(0, 1.5, 300), np.full(60, 3e5))
    return study(reads, case, tumor_size_mm=np.where(case, rng.integers(8, 60, 60), 0))


@scenario
def matched_pairs(rng):
    """Fifteen matched pairs, in a column called `pair`."""
    case, pair = classes(15, 15), np.tile(np.arange(15), 2)
    values = shifted(2 * noise(rng, 15)[pair] + 0.4 * noise(rng, 30), case, 10, 1)
    return study(values, case, 10, pair=named("P", pair))


# The textbook statistics would be wrong.


@scenario
def own_trends(rng):
    """Over six visits each patient's score and features follow their own, unrelated, slopes."""
    person, visit = np.repeat(np.arange(15), 6), np.tile(np.linspace(-1, 1, 6), 15)
    values = (
        noise(rng, 15)[person]
        + 0.7 * visit[:, None] * noise(rng, 15)[person]
        + 0.5 * noise(rng, 90)
    )
    score = (
        rng.normal(size=15)[person]
        + 0.7 * visit * rng.normal(size=15)[person]
        + rng.normal(0, 0.5, 90)
    )
    return with_outcome(
        study(values, person > 7, patient=named("P", person)),
        "higher response",
        response=score.round(3),
    )


@scenario
def mixed_units(rng):
    """Twenty columns are in small units, and five of them differ by 1.8 standard deviations."""
    case = classes(20, 20)
    values = shifted(noise(rng, 40), case, 5, 1.8)
    values[:, :20] *= 0.02
    return study(values, case, 5)


@scenario
def noisy_minority(rng):
    """Fifteen cases vary half as much again as sixty controls, and ten features differ in mean."""
    case = classes(60, 15)
    return study(shifted(noise(rng, 75) * np.where(case, 1.5, 1)[:, None], case, 10, 2), case, 10)


@scenario
def curved_age(rng):
    """Twenty features are U-shaped in age; the cases are middle-aged, the controls of any age."""
    case = classes(50, 50)
    age = np.where(case, rng.normal(50, 7, 100), rng.uniform(20, 80, 100)).round()
    values = noise(rng, 100)
    values[:, :20] += ((age[:, None] - 50) / 20) ** 2
    return study(values, case, age=age)


@scenario
def obese_against_lean(rng):
    """BMI defines the classes, so to adjust for it removes the question."""
    case = classes(30, 30)
    bmi = (rng.normal(23, 2, 60) + 12 * case).round(1)
    return study(shifted(noise(rng, 60), case, 10, 1.3), case, 10, bmi=bmi)


@scenario
def age_unrecorded_in_controls(rng):
    """Age affects nothing, and is known for the cases and two of the controls."""
    case, age = classes(30, 30), rng.normal(55, 8, 60).round()
    age[:28] = np.nan
    return study(shifted(noise(rng, 60), case, 10, 1.5), case, 10, age=age)


# The assay has an artefact.


@scenario
def logged_loading(rng):
    """`loading_only` after a log2: half as much again was injected for the cases."""
    case = classes(15, 15)
    loading = 0.58 * case + rng.normal(0, 0.15, 30)
    values = rng.normal(24, 2, 300) + 0.5 * noise(rng, 30) + loading[:, None]
    return study(np.where(values < 21, np.nan, values), case)


@scenario
def tpm_with_globin(rng):
    """`one_gene_takes_the_reads` as TPM: one gene goes from 5% to 38% of a sample."""
    case = classes(15, 15)
    amounts = np.exp(rng.normal(0, 1.5, 300) + 0.3 * noise(rng, 30))
    amounts[:, 0] = (
        amounts[:, 1:].sum(axis=1) * np.where(case, 0.6, 0.05) * rng.lognormal(0, 0.2, 30)
    )
    return study(1e6 * amounts / amounts.sum(axis=1, keepdims=True), case, 1)


@scenario
def one_taxon_blooms(rng):
    """16S counts in which one taxon takes 60% of the cases' reads, and no other changes."""
    case = classes(30, 30)
    amounts = np.exp(rng.normal(0, 2.5, 200) + 0.7 * noise(rng, 60, 200))
    amounts[:, 0] = (
        amounts[:, 1:].sum(axis=1) * np.where(case, 1.5, 0.02) * rng.lognormal(0, 0.4, 60)
    )
    return study(counts(rng, amounts, 1e4 * rng.lognormal(0, 0.3, 60), shape=1), case, 1)


@scenario
def ct_input(rng):
    """Raw Ct values of 90 genes, where the cases had half the RNA."""
    case = classes(20, 20)
    values = (
        rng.uniform(20, 35, 90)
        + 0.6 * noise(rng, 40, 90)
        + (case + rng.normal(0, 0.5, 40))[:, None]
    )
    return study(np.where(values > 37, 40, values), case)


@scenario
def ct_undetermined(rng):
    """Ct values, left empty above 36; the five markers' Ct is lower in the cases."""
    case = classes(20, 20)
    level = np.r_[np.full(5, 36.0), rng.uniform(20, 33, 85)]
    values = shifted(level + 0.8 * noise(rng, 40, 90), case, 5, -2)
    return replace(study(np.where(values > 36, np.nan, values), case, 5), higher_in="control")


@scenario
def nanostring_background(rng):
    """Every probe has 15 background counts, and the cases had half the RNA."""
    case = classes(12, 12)
    depth = np.where(case, 5e4, 1e5) * rng.lognormal(0, 0.3, 24)
    return study(counts(rng, rng.lognormal(0, 2, 200), depth) + rng.poisson(15, (24, 200)), case)


@scenario
def panel_not_run(rng):
    """A panel of 50 proteins was not run for 60% of the cases and 10% of the controls."""
    case = classes(30, 30)
    values = rng.normal(24, 2, 300) + noise(rng, 60)
    values[values < 21] = np.nan
    values[rng.random(60) < np.where(case, 0.6, 0.1), 250:] = np.nan
    return study(values, case)


# The design bears on the signature too.


@scenario
def signature_under_a_batch(rng):
    """Five strong markers, and four in five cases are in batch B."""
    offset = rng.normal(size=100)

    def draw(n):
        case = classes(5 * n, 5 * n)
        late = np.repeat([False, True, False, True], [4 * n, n, n, 4 * n])
        values = shifted(rng.normal(size=(10 * n, 100)), case, 5, 1.5) + np.outer(late, offset)
        return study(values, case, 5, batch=np.where(late, "B", "A"))

    return replace(draw(10), new=draw(200).table)


@scenario
def signature_with_older_cases(rng):
    """Five strong markers that age does not affect, and the cases are 12 years older."""

    def draw(n):
        case = classes(n, n)
        age = (rng.normal(50, 8, 2 * n) + 12 * case).round()
        return study(shifted(rng.normal(size=(2 * n, 100)), case, 5, 1.5), case, 5, age=age)

    return replace(draw(50), new=draw(1000).table)


@scenario
def signature_of_pairs(rng):
    """Patients differ far more than their two samples do, so one sample alone tells little."""

    def draw(n):
        case, person = classes(n, n), np.tile(np.arange(n), 2)
        values = 5 * rng.normal(size=(n, 100))[person] + 0.3 * rng.normal(size=(2 * n, 100))
        return study(shifted(values, case, 1, 1.5), case, 1, patient=named("P", person))

    return replace(draw(20), new=draw(1000).table)


@scenario
def cohorts_that_share_samples(rng):
    """Pure noise, and half of the second cohort is the first one again under other ids."""
    values, case = noise(rng, 60), np.arange(60) % 2 == 1
    rows = np.r_[np.arange(40), np.arange(20, 60)]
    return study(values[rows], case[rows], cohort=np.repeat(["first", "second"], 40))


# Bookkeeping must not pass for a finding.


@scenario
def row_number(rng):
    """The rows are sorted by class, and a column counts them."""
    return study(noise(rng, 40, 100), classes(20, 20), Idx=np.arange(40) + 1)


@scenario
def label_as_a_number(rng):
    """A column repeats the class as 0 and 1."""
    case = classes(20, 20)
    return study(noise(rng, 40, 100), case, group01=case.astype(int))


@scenario
def qc_pools(rng):
    """Four rows are QC pools, which differ from the samples."""
    pool = np.arange(44) < 4
    made = study(shifted(noise(rng, 44, 100), pool, 100, 3), classes(24, 20))
    made.table.loc[pool, "class"] = "QC"
    return made


# Too much caution would spoil these.


@scenario
def idle_columns(rng):
    """The sheet has 25 columns that bear on nothing."""
    case = classes(20, 20)
    columns = {f"question_{j}": rng.choice(["no", "yes", "unsure"], 40) for j in range(25)}
    return study(shifted(noise(rng, 40), case, 10, 1.8), case, 10, **columns)


@scenario
def symptoms_follow_the_disease(rng):
    """A column of symptoms is a consequence of the class, and of the markers."""
    case = classes(30, 30)
    values = shifted(noise(rng, 60), case, 10, 1.5)
    score = 3 * case + 0.5 * values[:, :10].mean(axis=1) + rng.normal(size=60)
    return study(
        values, case, 10, symptoms=np.array(["none", "mild", "severe"])[np.digitize(score, [1, 3])]
    )


@scenario
def broad_rise(rng):
    """A fifth of the logged features rise in the cases, and none falls."""
    case = classes(20, 20)
    return study(shifted(rng.normal(24, 2, 300) + 0.5 * noise(rng, 40), case, 60, 1), case, 60)


# The design asks for more than two groups and one table.


def trial(rng, changes):
    """Thirty people who differ much, at two visits. `changes` says in whom ten features rise."""
    person, after = np.repeat(np.arange(30), 2), np.tile([False, True], 30)
    values = 2 * noise(rng, 30)[person] + 0.4 * noise(rng, 60)
    about = {"patient": named("P", person), "visit": np.where(after, "week12", "baseline")}
    return shifted(values, changes(person) & after, 10, 1.5), person >= 15, about


@scenario
def group_by_time(rng):
    """A two-arm trial in which ten features change from baseline, in the treated arm only."""
    values, treated, about = trial(rng, lambda person: person >= 15)
    return study(values, treated, 10, **about)


@scenario
def both_arms_change(rng):
    """The same change in both arms, and a third of the treated miss their second visit."""
    values, treated, about = trial(rng, lambda person: person >= 0)
    made = study(values, treated, **about)
    return replace(made, table=made.table.drop(index=range(51, 60, 2)))


@scenario
def two_main_effects(rng):
    """The class and the diet each move 30 features, in cells of unlike size, and never interact."""
    case, diet = classes(24, 24), np.repeat(list("abcabc"), [12, 8, 4, 5, 8, 11])
    values = shifted(shifted(noise(rng, 48), case, 30, 2), diet == "a", 30, 2)
    return replace(study(values, case, diet=diet), job={"contrast": {"interaction": "diet"}})


@scenario
def counts_joined_to_logs(rng):
    """Two omics in one table: five logged markers, and counts twice as deep in the cases."""
    case = classes(20, 20)
    values = shifted(noise(rng, 40), case, 5, 1.8)
    depth = np.where(case, 4e5, 2e5) * rng.lognormal(0, 0.15, 40)
    values[:, 150:] = counts(rng, rng.lognormal(0, 1.5, 150), depth)
    made = study(values, case, 5)
    return replace(made, markers=[f"values:{name}" for name in made.markers])


@scenario
def block_missing_in_cases(rng):
    """Skewed values of a second omics, which 50% of the cases and 10% of the controls lack."""
    case, values = classes(30, 30), noise(rng, 60)
    values[:, 200:] = np.exp(values[:, 200:] + rng.normal(8, 2, 100))
    values[rng.random(60) < np.where(case, 0.5, 0.1), 200:] = np.nan
    made = study(values, case)
    names = {f"f{j}": f"{'rna' if j < 200 else 'protein'}:f{j}" for j in range(300)}
    return replace(made, table=made.table.rename(columns=names))
