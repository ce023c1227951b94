"""Which sets of features stand out, and how well they come back."""

from collections.abc import Iterator

from stabcore.base.sets import Overlap
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, percent, probability, series
from stabcore.report.words.topics.base import Section, Table, Topic

MOST_NAMED = 3


def sets_table(findings: Findings) -> Table | None:
    if not (found := findings.result.sets) or not found.best:
        return None
    rows = []
    for each in found.best:
        leaders = [findings.labels.by_name.get(name, name) for name in each.members[:5]]
        under = f"Led by {series(leaders)}."
        if each.folded:
            under += (
                f" It stands for {series(other.set for other in each.folded[:MOST_NAMED])} too."
            )
        direction = "change " * (each.pattern == "change") + each.direction
        figures = [direction, f"{each.size:,}", probability(each.q_value), percent(each.frequency)]
        rows.append((each.set, under, figures))
    caption = (
        "The sets that stand out most from the other features. Picked in is the share of resamples "
        f"that have the set among their best {found.top}."
    )
    header = ["Set", "Direction", "Members", "q-value", "Picked in"]
    return Table("The best sets", header, rows, caption)


def biology(findings: Findings) -> str:
    if not (found := findings.result.sets):
        return ""
    verb = "passes" if found.n_passing == 1 else "pass"
    text = (
        f"Of {counted(found.n_sets, 'set')} of features, such as pathways, {found.n_passing:,} "
        f"{verb} a false discovery rate of 5%."
    )
    if names := [f"{each.set} ({each.direction})" for each in found.best[:MOST_NAMED]]:
        text += f" {series(names)} {'stand' if names[1:] else 'stands'} out most."
    return text


def overlaps(findings: Findings) -> str:
    def told(each: Overlap, top: int) -> str:
        return (
            f"Two {each.between} share {percent(each.sets)} of their top {top:,} among the sets, "
            f"where shuffled outcomes give {percent(each.sets_chance)}. For single features, "
            f"ranked by their own tests, that is {percent(each.features)} against "
            f"{percent(each.features_chance)}."
        )

    found = findings.result.sets
    return (
        " ".join(told(each, found.top) for each in found.overlaps) if found and found.best else ""
    )


def _sections(findings: FullFindings) -> Iterator[Section]:
    if table := sets_table(findings):
        yield Section("pathways", "Which biology?", overlaps(findings), [table])


def _methods(findings: FullFindings) -> Iterator[str]:
    if found := findings.result.sets:
        yield (
            f"Each of {counted(found.n_sets, 'set')} of features was tested in the same way, as "
            "the mean of its members' standardised residuals, and the largest of their statistics "
            "joined the test of the study as a whole. Sets were ordered by their members' mean "
            "statistic, standardised over all features, with an assumed correlation of 0.01 "
            "between members (Wu and Smyth 2012)."
        )


TOPIC = Topic(_methods, sections=_sections)
