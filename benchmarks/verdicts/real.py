"""Real data with random outcomes, and with planted markers, beside the textbook test."""

import numpy as np

from benchmarks import reference
from benchmarks.markdown import table
from benchmarks.verdicts.answers import answer, discoveries
from stabcore.analyses.associations.testing import FeatureTests, benjamini_hochberg
from stabcore.analyses.associations.units import UnitDesign
from stabcore.data.dataset import Dataset
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.assays import steps_for
from stabcore.rivals import examine

POPULATIONS = ("large_glioma_methylation", "large_lung_mirna", "large_pbmc_cells", "leukemia")
SIZES = ((5, 5), (15, 15), (50, 8))
N_PLANTED = 20
OTHER_OUTCOMES = ("surv_nki", "surv_sorlie", "cont_riboflavin", "cont_labor_proteomics")


def pilot(population, values, sizes):
    data = Dataset.build(
        values,
        features=population.outline.features,
        samples=[f"s{at}" for at in range(len(values))],
        labels=np.repeat(["a", "b"], sizes).tolist(),
    )
    return examine(data)[0]


def textbook(data):
    """The moderated t with Benjamini-Hochberg, on the assay's scale but with nothing clipped."""
    samples = Samples.of(data.outline.table)
    steps = steps_for(data.outline).model_copy(update={"clip": False})
    whole = Pipeline(steps, DataView(data, samples))
    tests = FeatureTests(whole, UnitDesign.of(samples), trend=steps.log2)
    return set(tests.tested[benjamini_hochberg(tests.textbook()[1]) <= 0.05].tolist())


def random_labels(draws, seed):
    rows, rates = [], []
    for name in POPULATIONS:
        population, rng, cells = reference.study(name), np.random.default_rng(seed), []
        for sizes in SIZES:
            calls = []
            for _ in range(draws):
                drawn = rng.permutation(len(population.values))[: sum(sizes)]
                data = pilot(population, population.values[drawn], sizes)
                calls.append((answer(data)[0].conclusion == "signal", bool(textbook(data))))
            rates.append(np.mean(calls, axis=0))
            cells.append("{:.0%} ({:.0%})".format(*rates[-1]))
        rows.append([f"`{name}`", *cells])
    print(table([["Population", *(f"{a} against {b}" for a, b in SIZES)], *rows]), end="\n\n")
    print("Overall: {:.1%} (textbook {:.1%}).\n".format(*np.mean(rates, axis=0)))


def planted(draws, seed):
    """Counts are multiplied by 4. Other values are raised by 1.5 standard deviations."""
    rows, totals = [], np.zeros(2)
    for name in POPULATIONS:
        population, rng, found = reference.study(name), np.random.default_rng(seed), []
        is_counts = population.outline.assay.endswith("counts")
        common = np.flatnonzero((population.values != 0).mean(axis=0) > 0.5)
        for _ in range(draws):
            values = population.values[rng.permutation(len(population.values))[:30]]
            markers = rng.choice(common, N_PLANTED, replace=False)
            raised = values[15:, markers] + 1.5 * population.values[:, markers].std(axis=0)
            values[15:, markers] = 4 * values[15:, markers] if is_counts else raised
            data, names = pilot(population, values, (15, 15)), population.outline.features
            verdict, associations = answer(data)
            ours = {each.feature for each in discoveries(associations, verdict)}
            theirs = {names[at] for at in textbook(data)}
            found.append([len(each & {names[at] for at in markers}) for each in (ours, theirs)])
        means = np.mean(found, axis=0)
        totals += means
        rows.append([f"`{name}`", *(f"{each:.1f}" for each in means), f"{means[0] / means[1]:.0%}"])
    print(
        table([["Population", f"Found of {N_PLANTED}", "By the textbook test", "Ratio"], *rows]),
        end="\n\n",
    )
    print(f"Overall: {totals[0] / totals[1]:.0%}.\n")


def shuffled_outcomes(draws, seed):
    """Each subject keeps its own outcomes, in another order."""
    rows = []
    for name in OTHER_OUTCOMES:
        data, rng = reference.study(name), np.random.default_rng(seed)
        about, calls = data.outline.table, []
        subjects, roles = about.get("subject") or [""] * len(about.ids), about.outcome().roles
        for _ in range(2 * draws):
            order = np.empty(len(subjects), dtype=int)
            order[np.argsort(subjects, kind="stable")] = np.lexsort(
                (rng.random(len(order)), subjects)
            )
            moved = zip(about.columns, about.take(order).columns, strict=True)
            columns = [new if old.role in roles else old for old, new in moved]
            outline = data.outline.model_copy(
                update={"table": about.model_copy(update={"columns": columns})}
            )
            calls.append(answer(Dataset(outline, data.values))[0].conclusion == "signal")
        rows.append([f"`{name}`", f"`{answer(data)[0].conclusion}`", f"{np.mean(calls):.1%}"])
    print(
        table([["Data set", "Real outcome", "`signal` with shuffled outcomes"], *rows]), end="\n\n"
    )
