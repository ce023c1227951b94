"""Real studies with the outcome alone, with their whole sheet, and by a plain moderated t."""

import io

import numpy as np
import pandas as pd

from benchmarks.markdown import table
from benchmarks.reference import folder
from benchmarks.verdicts.answers import answer, associations_run
from stabcore.analyses.associations.families import families_of
from stabcore.analyses.associations.testing import benjamini_hochberg
from stabcore.analyses.signature.validation import validate_file
from stabcore.engine.study import run_study
from stabcore.intake import read_table
from stabcore.planning.spec import StudySpec

# The name of a study's files, and its outcome. The first of each of the four sheets, and
# `pred_hiv_gut`, are those that the method was designed on.
BREAST = (
    *("er_status_measured_by_ihc", "pr_status", "her2_status", "neoplasm_histologic_grade"),
    *("inferred_menopausal_state", "chemotherapy", "cellularity"),
)
STUDIES = [
    *(("sheet_breast", {"label": name}) for name in BREAST),
    ("sheet_breast", {"response": "nottingham_prognostic_index"}),
    *(("sheet_crohn", {"label": n}) for n in ("ULCERATIVE_COLIT_OR_CROHNS_DIS", "ANTIBIOTICS")),
    ("sheet_crohn", {"label": "IMMUNOSUPP"}),
    *(("sheet_gastrectomy", {"label": n}) for n in ("Study.Group", "Surgery_Type", "Gender")),
    *(("sheet_kidney", {"label": name}) for name in ("Study.Group", "Gender")),
    ("sheet_kidney", {"response": "Urea"}),
    ("surv_ovarian_mirna", {"time": "time", "event": "event"}),
    ("cont_labor_proteomics", {"response": "y"}),
    *(
        (name, {"label": "class"})
        for name in (
            *("pred_hiv_gut", "pred_crohn_ileum", "pred_ibd_stool", "pred_obesity_twins"),
            *("cohorts_alzheimer_csf", "cohorts_crc", "cohorts_covid_olink"),
            *("cohorts_lung_metabolites", "cohorts_crc_metabolites", "cohorts_immunotherapy"),
            *("large_lung_mirna", "large_glioma_methylation", "paired_lung_mirna"),
            *("batches_bladder", "long_ecam", "long_bariatric"),
        )
    ),
]
HEADER = [
    *("Study", "Outcome", "By hand", "Outcome alone", "And what comes first", "Whole sheet"),
    *("Depends on", "New samples"),
]
BRIEF = {"selectors": [{"method": "panel"}], "resampling": {"repeats": 1}, "permutations": 1}
BRIEF |= {"forecast": None, "top_k": [20]}


def files_of(name):
    """The values and the sheet, as text, both by sample."""

    def read(part):
        path = folder() / "studies" / f"{name}{part}.csv.gz"
        return pd.read_csv(path, dtype=str, keep_default_na=False, index_col=0)

    if name.startswith("sheet_"):
        return read("_values"), read("_samples")
    whole = read("")
    features = read_table(folder() / "studies" / f"{name}.csv.gz", **_outcome_of(name))
    is_feature = whole.columns.isin(features.dataset.outline.features)
    return whole.loc[:, is_feature], whole.loc[:, ~is_feature]


def _outcome_of(name):
    return next(outcome for each, outcome in STUDIES if each == name)


def uploaded(values, sheet, outcome):
    files = (io.BytesIO(each.to_csv().encode()) for each in (values, sheet))
    return read_table(*files, **outcome).dataset


def by_hand(data):
    """Discoveries of the moderated t or F, which equals limma's, with no covariate or shuffle."""
    work = associations_run(data, covariates=[])
    (family,) = families_of(work.plan, work.whole, work.data.samples, lambda: None)
    return int((benjamini_hochberg(family.tests.textbook()[1]) <= 0.05).sum())


def on_new_samples(values, sheet, outcome):
    """The mean over two halves of the subjects, each scored by the other's signature."""
    subjects = next((sheet[n] for n in ("subject", "family") if n in sheet), sheet.index)
    codes = pd.factorize(np.asarray(subjects), sort=True)[0]
    half = (np.random.default_rng(0).permutation(codes.max() + 1) % 2)[codes]
    found = []
    for side in (0, 1):
        old, new = (sheet.index[half == each] for each in (side, 1 - side))
        data = uploaded(values.loc[old], sheet.loc[old], outcome)
        done = run_study(StudySpec(**BRIEF), data)
        if not (signature := done.archive.signature):
            return np.nan
        files = (io.BytesIO(each.loc[new].to_csv().encode()) for each in (values, sheet))
        found.append(validate_file(signature, *files, **outcome).performance.value)
    return np.mean(found)


def compared(name, outcome, predict=True):
    values, sheet = files_of(name)
    whole = uploaded(values, sheet, outcome)
    first = [c.name for c in whole.outline.table.columns if c.role or c.comes_first]
    sheets = [sheet[list(outcome.values())], sheet[[each for each in sheet if each in first]]]
    alone, safe = (uploaded(values, each, outcome) for each in sheets)
    verdicts = [answer(each)[0] for each in (alone, safe, whole)]
    figures = [on_new_samples(values, each, outcome) for each in (sheets[1], sheet) if predict]
    return by_hand(alone), verdicts, figures


def real_sheets(draws, first_seed, predict=True, studies=STUDIES):
    print(table([HEADER]), flush=True)
    for name, outcome in studies:
        n_by_hand, verdicts, figures = compared(name, outcome, predict)
        found = [
            f"{each.n_discoveries:,}" if each.has_signal else f"`{each.conclusion}`"
            for each in verdicts
        ]
        named = verdicts[-1].depends_on
        more = f" and {len(named) - 2} more" * (len(named) > 2)
        new = "" if np.isnan(figures).all() else " → ".join(f"{each:.2f}" for each in figures)
        row = f"`{name}`", f"`{next(iter(outcome.values()))}`", f"{n_by_hand:,}", *found
        print(
            "|",
            " | ".join([*row, ", ".join(f"`{n}`" for n in named[:2]) + more, new]),
            "|",
            flush=True,
        )
