"""The study's question, its visits and its blocks."""

from collections.abc import Iterator, Sequence

from stabcore.base.results import AS_WELL, BlockResult
from stabcore.base.signature import why_no_signature
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, decimal, metric_title, probability, series
from stabcore.report.words.topics.base import Point, Section, Table, Topic

MOST_NAMED_VISITS = 6


def visits_in_words(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMED_VISITS:
        return series(list(names))
    return f"{len(names):,} visits from {names[0]} to {names[-1]}"


def blocks_table(findings: Findings) -> Table | None:
    """Without a list to offer it has no figures for prediction, like the rest of the report."""
    if not (blocks := findings.result.blocks):
        return None
    header = ["Block", "p", "Discoveries"] + ["In the list"] * findings.offers_list
    caption = (
        "A block is the features of one assay. The p is that of the verdict's test on it alone."
    )
    if findings.offers_list and findings.outcome_type and any(b.performance for b in blocks):
        header += ["Alone", "Adds"]
        caption += (
            f" Alone is the {findings.outcome_type.performance.title} of a model of all that "
            "block's features, on held-out samples that have it. Adds is what a model of all "
            "blocks gains there over one of the others, with its 95% interval. A block that "
            "predicts well may add nothing, if another says the same."
        )
        if (overall := findings.result.performance) and overall.basis != "resampling":
            where = findings.tested_on(overall.basis)
            caption += f" Unlike these, the list's own figure was taken {where}."
    rows = [
        (
            each.name,
            f"{counted(each.n_features, 'feature')}, {counted(each.n_samples, 'sample')}",
            [
                probability(each.p_value),
                f"{each.n_discoveries:,}",
                f"{each.n_listed:,}",
                decimal(each.performance.value if each.performance else None),
                _gain(each),
            ][: len(header) - 1],
        )
        for each in blocks
    ]
    return Table("What each block finds", header, rows, caption)


def _gain(block: BlockResult) -> str:
    if not (gain := block.added):
        return decimal(None)
    return f"{decimal(gain.value)} ({decimal(gain.low)} to {decimal(gain.high)})"


def _assays(findings: Findings) -> Iterator[Point]:
    """By the models of all of a block's features, which are scored on the same folds."""
    blocks = findings.result.blocks
    alone = {each.name: each.performance for each in blocks if each.performance}
    if len(alone) < 2:
        return
    best = max(alone, key=lambda name: alone[name].value)
    title, everything = metric_title(alone[best].metric), findings.result.ceiling
    others = series(f"{name} {decimal(own.value)}" for name, own in alone.items() if name != best)
    scores = (
        f"With all its features, its {title} is {decimal(alone[best].value)}, against {others}."
    )
    needed = [b.name for b in blocks if b.name != best and b.added and b.added.low > 0]
    if needed:
        adds = "add" if needed[1:] else "adds"
        text = f"is the best, but is not enough, as {series(needed)} {adds} to it. {scores}"
        yield Point("Is one assay enough?", best, text)
        return
    is_comparable = everything and everything.basis == alone[best].basis
    is_as_good = is_comparable and everything and alone[best].value >= everything.value - AS_WELL
    together = (
        f" All together have {decimal(everything.value)}." if everything and is_comparable else ""
    )
    text = f"is enough. {scores}{together}"
    if not is_as_good:
        text = (
            "may be enough, since no other assay clearly improves the prediction. "
            f"{scores}{together}"
        )
    if any(each.n_listed for each in blocks if each.name != best):
        text += f" This list uses other assays too, so for one that does not, study {best} alone."
    yield Point("Is one assay enough?", best, text)


def _remarks(findings: Findings) -> Iterator[str]:
    question, signature = findings.spec.contrast, findings.signature
    if question and question.interaction and findings.has_signal:
        yield why_no_signature(findings.result)
    if signature and (needed := signature.blocks):
        n_studied = len(findings.result.blocks)
        if len(needed) == n_studied:
            yield (
                "For this list, new samples need "
                f"{'both' if n_studied == 2 else f'all {n_studied}'} assays."
            )
        else:
            yield f"For this list, new samples need only {series(needed)}."
    if signature and (visits := signature.visits):
        which = f"{visits_in_words(visits.names)} ({visits.visit_column})"
        need = f"both visits, {which}."
        if len(visits.names) > 2:
            need = f"two or more of {which}. The first and the last tell most."
        yield f"The signature scores a change, so a new subject needs {need}"


def _methods(findings: FullFindings) -> Iterator[str]:
    table, question, verdict = findings.outline.table, findings.spec.contrast, findings.verdict
    if question:
        yield question.in_words()
    if findings.words.interaction and not findings.outcome.class_sizes:
        standing_in = ", with martingale residuals for survival"
        yield (
            "The product of the two, each centred, took the outcome's place"
            f"{standing_in * (findings.uploaded_outcome.kind == 'survival')}."
        )
    if verdict and verdict.pattern and table.visit:
        visits = visits_in_words(table.visits)
        change = (
            "its change (the slope on the square root of each visit's place, which for two visits "
            "is their difference)"
        )
        tested = {"level": "its level (the mean)", "change": change}
        both = f"{tested['level']} and {change}, each at half the significance level"
        used = "each subject's change" if verdict.pattern == "change" else "each sample's values"
        yield (
            f"Subjects were followed over {visits} ({table.visit}), in that order. For the tests, "
            f"each was summed up by {tested.get(findings.spec.pattern, both)}. Selection and "
            f"prediction used {used}."
        )
        yield from _without_change(findings)
    if blocks := findings.result.blocks:
        yield (
            f"The blocks {series([each.name for each in blocks])} were each preprocessed and "
            "tested by themselves, on the samples that had them, with equal shares of the "
            "significance level and of the false discovery rate."
        )
    if any(block.absent for block in findings.outline.blocks):
        yield "For selection and prediction, a sample that lacked a block took its features' means."


def _without_change(findings: FullFindings) -> Iterator[str]:
    """How many subjects have one visit, and what became of them."""
    lack = "had only one visit, and so no change to analyse"
    own, *tested = findings.without_change
    if own.n_subjects:
        text = f"Of the subjects, {own.n_subjects:,} {lack}. The tests of change left them out"
        if findings.is_on_change and findings.signature:
            text += (
                ", and so did the signature's calibration and performance. In selection and "
                "fitting, their change was taken to be zero"
            )
        yield f"{text}."
    for each in (each for each in tested if each.n_subjects):
        yield f"In the test set, {counted(each.n_subjects, 'subject')} {lack}."


def _sections(findings: FullFindings) -> Iterator[Section]:
    yield Section("blocks", "The blocks", tables=list(filter(None, [blocks_table(findings)])))


TOPIC = Topic(_methods, _remarks, sections=_sections)
ASSAYS = Topic(points=_assays)
