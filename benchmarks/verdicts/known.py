"""Each scenario, drawn many times."""

import numpy as np

from benchmarks.markdown import table
from benchmarks.verdicts.answers import answer, discoveries, uploaded, uploaded_with_a_sheet
from benchmarks.verdicts.hard_scenarios import EARLIER
from benchmarks.verdicts.sheet_scenarios import BEFORE, SCENARIOS, USED_IN_DESIGN
from stabcore.data.revealed import DEPTH, MISSING

HEADER = [
    "Scenario",
    "Right verdict",
    "Given",
    "`depends`",
    "False discoveries",
    "Recall",
    "Wrong directions",
]
TURN_ON_A_COLUMN = (
    *("run_order_drift", "batch_called_site", "batch_called_run_date", "cages", "degraded_rna"),
    *("ancestry", "unbalanced_crossover", "dropout", "tumour_size_leak", "matched_pairs"),
    *("own_trends", "curved_age", "obese_against_lean", "age_unrecorded_in_controls"),
)


def judged(name, seed, upload=uploaded):
    """Whether the verdict is right, false discoveries, recall, wrong ways, and whether it asks."""
    scenario = SCENARIOS[name](np.random.default_rng(seed))
    verdict, associations = answer(upload(scenario), **scenario.job)
    found = discoveries(associations, verdict)
    true = [each for each in found if each.feature in scenario.markers]
    has_recall = scenario.markers and scenario.higher_in
    return (
        is_right(scenario, verdict, true, upload is uploaded_with_a_sheet),
        1 - len(true) / len(found) if found else 0,
        len(true) / len(scenario.markers) if has_recall else np.nan,
        sum(each.higher_in != scenario.higher_in for each in true) if has_recall else 0,
        verdict.conclusion == "depends",
    )


def is_right(scenario, verdict, markers_found, is_nameless):
    """`depends` is right for a cause that has a meaningless name or no column, if it names it."""
    if verdict.conclusion in scenario.conclusion.split("|"):
        return verdict.conclusion != "depends" or bool(markers_found or not scenario.markers)
    if verdict.conclusion != "depends" or scenario.conclusion != "no_signal":
        return False
    causes = {DEPTH, MISSING} | {f"v{at}" for at in range(9) if is_nameless}
    return not causes.isdisjoint(verdict.depends_on)


def scenarios(draws, first_seed, only=None):
    _print_table(only or EARLIER, draws, first_seed, uploaded)


def hard(draws, first_seed, only=None):
    _print_table(only or [n for n in BEFORE if n not in EARLIER], draws, first_seed, uploaded)


def in_a_sheet(draws, first_seed, only=None):
    _print_table(only or TURN_ON_A_COLUMN, draws, first_seed, uploaded_with_a_sheet)


def misleading(draws, first_seed):
    _print_table(USED_IN_DESIGN[len(BEFORE) :], draws, first_seed, uploaded)


def fresh(draws, first_seed):
    _print_table(list(SCENARIOS)[len(USED_IN_DESIGN) :], draws, first_seed, uploaded_with_a_sheet)


def _print_table(names, draws, first_seed, upload):
    rows, nulls, false, recalls = [], [], [], []
    for name in names:
        figures = np.array([judged(name, first_seed + at, upload) for at in range(draws)], float)
        (right, share, recall, _, asks), wrong = figures.mean(axis=0), figures[:, 3].sum()
        conclusion = SCENARIOS[name](np.random.default_rng(0)).conclusion
        nulls += [right] * (conclusion == "no_signal")
        false += [share] * (conclusion == "signal")
        recalls += [] if np.isnan(recall) else [recall]
        found = [f"{share:.1%}", f"{recall:.2f}", f"{wrong:.0f}"] if recall == recall else [""] * 3
        given = " or ".join(f"`{each}`" for each in conclusion.split("|"))
        rows.append([f"`{name}`", given, f"{right:.0%}", f"{asks:.0%}", *found])
    print(table([HEADER, *rows]), end="\n\n")
    if nulls and recalls:
        print(
            f"The `no_signal` scenarios together: {np.mean(nulls):.1%} right. The `signal` ones: "
            f"{np.mean(false):.1%} false discoveries, and a recall of {np.mean(recalls):.2f}.\n",
            flush=True,
        )
