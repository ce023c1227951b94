"""What else in the files was tried as an explanation, and what was adjusted for."""

from collections.abc import Iterator, Sequence

from stabcore.base.model import listing
from stabcore.base.rivals import Rival
from stabcore.data.design_words import gaps
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, decimal, percent, probability, series
from stabcore.report.words.topics.base import Section, Table, Topic

USES = {
    "term": "Adjusted for",
    "unit": "Unit of evidence",
    "restates_outcome": "Restates the outcome",
    "second": "In the second analysis",
    "none": "Left alone",
}
MOST_NAMED = 8


def summary(findings: Findings) -> str:
    """What was tried and what was used, in a sentence or two. Empty if nothing was."""
    rivals = findings.result.rivals
    parts = [f"{USES[use]}: {listing(own)}." for use, own in _by_use(findings).items() if own]
    tried = f"Rival explanations: {counted(len(rivals), 'column')} examined."
    return " ".join([tried, *parts]) if rivals else ""


def _by_use(findings: Findings) -> dict[str, list[str]]:
    second = findings.result.adjusted.columns if findings.result.adjusted else []
    rivals = [each for each in findings.result.rivals if each.column not in second]
    return {use: [r.column for r in rivals if r.use == use] for use in USES} | {"second": second}


def ruled_out(findings: FullFindings) -> Iterator[str]:
    """Sentences on what the study took into account, and on what it could not."""
    rivals, design = findings.result.rivals, findings.design
    by_use = _by_use(findings)
    if findings.terms and not (findings.verdict and findings.verdict.conclusion == "confounded"):
        yield f"It adjusts for {_some(findings.terms)}."
    if findings.pairing:
        is_said = findings.verdict and findings.pairing in findings.verdict.text
        yield "It compares within subjects." if is_said else f"It has {findings.pairing}."
    elif design.subjects is not None and design.repeats_subjects and findings.verdict:
        units = counted(design.subjects.max() + 1, "unit" if by_use["unit"] else "subject")
        shared = _shared_by_units(rivals)
        how = f"since samples with the same {shared} are one" if shared else "and not each sample"
        yield f"It counts {units} as evidence, {how}."
    if second := by_use["second"]:
        yield f"A second analysis also adjusts for {_some(second)}."
    if unused := _unused(findings):
        yield f"It does not rule out {_some(unused)}, for which it does not adjust."
    if idle := [name for name in by_use["none"] if name not in unused]:
        yield f"It examined {_some(idle)}, and left {'them' if idle[1:] else 'that'} alone."
    said = [*findings.terms, *unused, *(findings.verdict.not_ruled_out if findings.verdict else ())]
    if restating := [name for name in by_use["restates_outcome"] if name not in said]:
        yield f"It cannot rule out {_some(restating)}, which the outcome nearly coincides with."
    if not rivals:
        other = "other " * bool(findings.terms or design.repeats_subjects)
        yield (
            f"It had no {other}facts about the samples, such as their batch or age, to check as "
            "another explanation."
        )


def _unused(findings: FullFindings) -> list[str]:
    """The columns that act on the features, or were declined, and that nothing adjusts for."""
    acting = {each.column for each in findings.design.table.rivals if each.is_used}
    return [name for name in _by_use(findings)["none"] if name in {*acting, *findings.spec.decline}]


def _open_columns(findings: FullFindings) -> Iterator[str]:
    if unused := _unused(findings):
        yield f"The analysis did not adjust for {series(unused)}, which cannot be ruled out."
    named = findings.verdict.not_ruled_out if findings.verdict else []
    said = {*findings.terms, *unused}
    restating = (name for name in _by_use(findings)["restates_outcome"] if name not in said)
    if columns := list(dict.fromkeys([*named, *restating])):
        yield (
            f"The outcome nearly coincides with {series(columns)}, which therefore cannot be ruled "
            "out as the cause of any finding."
        )


def _shared_by_units(rivals: Sequence[Rival]) -> str:
    return " or ".join("values" if r.joins_copies else r.column for r in rivals if r.use == "unit")


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return series([*names[:MOST_NAMED], f"{more:,} more"] if more > 1 else names)


def _sections(findings: FullFindings) -> Iterator[Section]:
    if not (rivals := findings.result.rivals):
        return
    by_name = {each.column: each for each in rivals}
    rows = [
        (r.column, r.reason, [USES[use], probability(r.p_value), percent(r.outcome_left)])
        for use, names in _by_use(findings).items()
        for r in map(by_name.__getitem__, names)
    ]
    caption = (
        "A small p says that the features differ with the column even within one outcome. Outcome "
        "left is the share of the outcome's variation that adjusting for the column leaves. If a "
        "column is a consequence of the outcome, run the study again and decline it."
    )
    note = ""
    if added := findings.signature.added_value if findings.signature else None:
        note = (
            f"The held-out {findings.outcome.performance.title} of a model of "
            f"{series(added.covariates)} is {decimal(added.covariates_alone)}, and "
            f"{decimal(added.with_features)} with the list."
        )
    table = Table("Rival explanations", ["Column", "Use", "p", "Outcome left"], rows, caption)
    yield Section("rivals", "Could something else explain it?", note, [table])


def _methods(findings: FullFindings) -> Iterator[str]:
    rivals, design = findings.result.rivals, findings.design
    if tried := [
        each.column for each in rivals if each.source != "declared" and not each.joins_copies
    ]:
        yield (
            f"As possible rival explanations, {_some(tried)} {'were' if tried[1:] else 'was'} "
            "examined for an effect on the features within the outcomes."
        )
    if shared := _shared_by_units(rivals):
        yield f"Samples with the same {shared} were treated as one subject's."
    if findings.pairing:
        yield f"The study had {findings.pairing}."
    yield from _open_columns(findings)
    if not findings.terms:
        return
    curves = {
        each.column: f" (a curve of degree {each.degree})" for each in rivals if each.degree > 1
    }
    terms = series(name + curves.get(name, "") for name in findings.terms)
    yield f"The analysis adjusted for {terms}."
    yield from gaps(design)
    predicts = bool(findings.spec.classifiers or design.cohorts)
    stages = "selection and prediction" if predicts and findings.is_earlier else "selection"
    yield f"For {stages}, these terms were regressed out of the features, without the outcome."
    asked = [term.column for term in findings.signature.terms] if findings.signature else []
    read = [name for name in findings.terms if name in asked and name not in design.clinical]
    if read and not findings.is_earlier:
        yield (
            f"For prediction, the features were corrected for {series(read)}"
            f"{' alone' * (read != findings.terms)}. The correction was estimated on the training "
            "samples, with the outcome in the model, so that it would leave the outcome's own "
            "effect in the features."
        )


TOPIC = Topic(_methods, sections=_sections)
