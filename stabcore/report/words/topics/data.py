"""The data and its preprocessing."""

from collections.abc import Iterator

from stabcore.data.outline import Block
from stabcore.preprocessing.block_steps import SEEN_READS
from stabcore.preprocessing.rare_features import LEAST_SHARE
from stabcore.preprocessing.settings import Steps
from stabcore.preprocessing.tmm import WELL_COUNTED
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import capital, counted, percent, series
from stabcore.report.words.topics.base import Section, Topic


def studied(findings: FullFindings) -> str:
    outline, outcome = findings.outline, findings.uploaded_outcome
    columns = findings.archive.whole_outline.table.columns
    names = series(f"“{each.name}”" for each in columns if each.role in outcome.roles)
    subjects, test = set(outline.table.get("subject") or ()), findings.archive.tested
    text = f"The outcome is {names} ({outcome.describe()}), in "
    text += counted(len(outline.samples), "sample")
    text += f" from {len(subjects):,} subjects" * (0 < len(subjects) < len(outline.samples))
    text += (
        f". It was set against {counted(len(outline.features), 'feature')}: the genes, proteins or "
        "other things that were measured."
    )
    if test:
        text += f" A separate test set of {len(test.table.ids):,} served only to test the list."
    if findings.verdict and findings.verdict.p_value is not None:
        text += " A p-value, p, is how often chance alone would give so clear a result."
    return text


def what_went_in(findings: FullFindings) -> Iterator[tuple[str, str]]:
    """A title and a text for each line of that table."""
    outline, whole = findings.outline, findings.archive.whole_outline
    yield "Outcome", findings.uploaded_outcome.describe()
    if n_left_out := len(whole.samples) - len(outline.samples):
        yield (
            "Left out",
            f"{n_left_out:,} of the data set's {len(whole.samples):,} samples, which the job's "
            "question or blocks do not cover",
        )
    for block in outline.blocks:
        kind = "0 or 1" if block.binary else "numeric"
        kind = block.assay.replace("_", " ") if block.assay not in (None, "other") else kind
        if block.parts:
            kind = "; ".join(f"{part.assay} in {series(part.cohorts)}" for part in block.parts)
        missing = counted(block.n_missing, "value") if block.n_missing else "none"
        done = findings.spec.steps.of(block).in_words(block)
        steps = capital(series(done)) if done else "Not preprocessed"
        absent = f" It was not measured in {counted(len(block.absent), 'sample')}." * bool(
            block.absent
        )
        yield block.name or "Values", f"{capital(kind)}, with {missing} missing.{absent} {steps}."
    if findings.n_untested:
        yield (
            "Not tested",
            f"{counted(findings.n_untested, 'feature')}, for being too rare, or for not varying "
            "beyond the design",
        )
    subjects = outline.table.get("subject")
    alone = f"{len(set(subjects)):,}" if subjects else "Not given"
    yield "Subjects", findings.pairing or alone


def _methods(findings: FullFindings) -> Iterator[str]:
    spec, outline = findings.spec, findings.outline
    yield (
        f"Data on {counted(len(outline.samples), 'sample')} "
        f"({findings.uploaded_outcome.describe()}) and "
        f"{counted(len(outline.features), 'feature')} were analysed with Stabcore "
        f"{findings.result.provenance.versions['stabcore']} (seed {spec.seed})."
    )
    if time := findings.archive.whole_outline.table.column("time"):
        yield f"Follow-up times are in {time.unit or f'the unit of the column “{time.name}”'}."
    alike: dict[tuple[str, ...], list[str]] = {}
    for block in outline.blocks:
        alike.setdefault(tuple(spec.steps.of(block).in_words(block)), []).append(block.name)
    for steps, names in alike.items():
        whose = f" of {series(names)}" * (len(alike) > 1)
        yield f"Values{whose} were {series(steps or ['left as they were'])}."
    yield from dict.fromkeys(
        sentence for block in outline.blocks for sentence in _details(spec.steps.of(block), block)
    )
    if findings.design.cohorts:
        yield (
            "Each feature was given one mean and about one spread in every cohort, without the "
            "outcomes."
        )
    if share := spec.steps.variance_filter:
        yield f"The {percent(share)} least variable features were kept from the selectors."
    yield (
        "For selection, features were min-max scaled. In resampling, each step was fitted on the "
        "training set alone."
    )


def _details(steps: Steps, block: Block) -> Iterator[str]:
    is_tmm = steps.normalization == "tmm"
    if is_tmm:
        among = f"the features of which a shallow sample has about {WELL_COUNTED} reads or more"
        yield (
            "The TMM factors (Robinson and Oshlack 2010) were taken from "
            f"{among if steps.drop_rare else 'all features'}."
        )
    if steps.without_dominant:
        yield "Features that dominate the reads, if any, did not count towards a sample's depth."
    if steps.drop_rare:
        seen = f"reached the equivalent of {SEEN_READS} reads" if is_tmm else "was above zero"
        yield (
            f"A feature was set aside if it {seen} in under {percent(LEAST_SHARE)} of the samples, "
            "or in only one."
        )
    if steps.unmeasured_panels and block.n_missing:
        yield "Where a sample lacked a whole panel of features, those took their means."


TOPIC = Topic(_methods, sections=lambda _: [Section("data", "The data")])
