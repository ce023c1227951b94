"""The items of TRIPOD+AI in our own words, each with what a study can say to it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from stabcore.report.findings import FullFindings
from stabcore.report.words.answer import answer, cautions
from stabcore.report.words.formatting import counted, decimal, series
from stabcore.report.words.topics import samples
from stabcore.report.words.topics.prediction import class_weighting

ABOUT = (
    "The items of the TRIPOD+AI checklist for studies of prediction models (Collins et al., BMJ "
    "2024;385:e078378), reworded, with what this study can fill in. Use the published checklist "
    "when you submit."
)
HEADER = "Item", "What to report", "Status", "What the study says", "Where to find it"
FILLED, IN_PART, OPEN = "Filled in", "For the authors to complete", "For the authors to write"


class Item(NamedTuple):
    number: str
    asks: str
    sources: str = ""
    """Between commas: titles of the methods' paragraphs, slugs of sections, and names of files."""
    is_whole: bool = False
    """Whether a study that has them leaves nothing for the authors to add."""
    of_a_model: bool = False
    """Whether only a study with a signature can say anything."""


MODEL = "Selection and prediction"
ITEMS = (
    Item("1", "A title that names the outcome, the population and the kind of study."),
    Item("2", "An abstract, for which TRIPOD+AI has a checklist of its own."),
    Item("3a", "The clinical problem, and why existing models do not solve it."),
    Item("3b", "For whom the model is meant, who would use it, and at what point of care."),
    Item("3c", "Known differences in health between groups of the population."),
    Item("4", "The aims, and whether a model was developed, evaluated or both."),
    Item("5a", "Where each set of data came from, and whom it represents."),
    Item("5b", "When recruitment began and ended, and when follow-up ended."),
    Item("6a", "The setting, and how many centres took part, and where."),
    Item("6b", "Who could take part."),
    Item("6c", "Any treatments, and how the analysis dealt with them."),
    Item("7", "How the data were prepared and checked, in the lab too.", "Data"),
    Item("8a", "The outcome, and how and when it was assessed."),
    Item("8b", "Who assessed the outcome, if that took judgement."),
    Item("8c", "Whether the outcome was assessed blind."),
    Item("9a", "Which predictors were candidates, and any earlier choice among them.", "Data"),
    Item("9b", "Each predictor, and how and when it was measured.", "list.csv", of_a_model=True),
    Item("9c", "Who measured the predictors, if that took judgement."),
    Item("10", "How the number of samples was decided, and why it is enough."),
    Item("11", "What was done about missing values, and why data were left out.", "Data,samples"),
    Item("12a", "Which samples served to build, and which to evaluate.", "Resampling", True),
    Item("12b", "How the predictors were transformed and scaled.", "Data,Design", True),
    Item("12c", "The kind of model, its fitting and its internal validation.", MODEL, True, True),
    Item("12d", "How differences between centres or cohorts were handled.", "cohorts"),
    Item("12e", "The measures and plots by which the model was judged.", MODEL, True, True),
    Item("12f", "Any updating of the model after its evaluation."),
    Item("12g", "How the predictions were computed for the evaluation.", MODEL, True, True),
    Item("13", "Anything that was done about classes of unequal size."),
    Item("14", "Anything that was done to make the model fair to all groups."),
    Item("15", "What the model gives, and how any threshold was chosen.", MODEL, of_a_model=True),
    Item("16", "How the data for evaluation differ from those for development."),
    Item("17", "The ethics committee's approval, and the participants' consent."),
    Item("18a", "The funding, and the funders' part in the study."),
    Item("18b", "Each author's conflicts of interest."),
    Item("18c", "Where the protocol is, or that there was none."),
    Item("18d", "The study's registration, or that it has none."),
    Item("18e", "Whether and how the data are available."),
    Item("18f", "Whether and how the code is available.", "settings.json"),
    Item("19", "Any part that patients or the public had in the study."),
    Item("20a", "How many took part, how many were left out, and their outcomes.", "samples"),
    Item("20b", "The participants' characteristics, with key dates and missing data.", "samples"),
    Item("20c", "The test set's characteristics beside those of the study."),
    Item("21", "The participants and the outcomes in each analysis.", "samples,Resampling"),
    Item("22", "The whole model, and any limits on its use.", "signature.json", of_a_model=True),
    Item("23a", "The performance with its interval, in subgroups too.", "test,calls,subgroups"),
    Item("23b", "How the performance differs between centres or cohorts.", "cohorts", True),
    Item("24", "The results of any updating of the model."),
    Item("25", "What the results mean, beside earlier studies and with regard to fairness."),
    Item("26", "The study's limits, and how they could bias its results."),
    Item("27a", "What a user should do about poor or missing values."),
    Item("27b", "What a user must do with the data, and must know."),
    Item("27c", "What research should come next."),
)


def rows(findings: FullFindings, places: Mapping[str, Sequence[str]]) -> Iterator[list[str]]:
    """`places` says where to find each source that this study has."""
    facts = dict(_facts(findings))
    for item in ITEMS:
        found = [place for source in item.sources.split(",") for place in places.get(source, ())]
        found = found if findings.signature or not item.of_a_model else []
        fact = facts.get(item.number, "")
        status = FILLED if found and item.is_whole else IN_PART if found or fact else OPEN
        yield [item.number, item.asks, status, fact, " | ".join(found)]


def _facts(findings: FullFindings) -> Iterator[tuple[str, str]]:
    """Sentences, by the number of their item."""
    outline, signature, told = findings.outline, findings.signature, answer(findings)
    table, test = findings.archive.whole_outline.table, findings.archive.tested
    outcome = findings.uploaded_outcome
    columns = series(repr(each.name) for each in table.columns if each.role in outcome.roles)
    yield "8a", f"The outcome was read from {columns}."
    yield "9a", f"The data set had {counted(len(outline.features), 'feature')}."
    sizes = f"The study analysed {counted(len(outline.samples), 'sample')} ({outcome.describe()})."
    if test:
        sizes += f" The test set had {counted(len(test.table.ids), 'sample')}."
    if samples.of_the_test_set(findings):
        yield "20c", "The study and the test set each have a table by outcome (see item 20b)."
    yield from (("10", sizes), ("21", sizes))
    yield "18f", f"The analysis ran in Stabcore {findings.result.provenance.versions['stabcore']}."
    yield "25", f"{told.headline} {told.reason}"
    yield "26", " ".join(notice.message for notice in cautions(findings))
    if not signature:
        yield "22", "The study gave no model."
        return
    if signature.classes:
        yield "13", class_weighting(findings, signature)
    yield "15", _output(findings)
    if performance := findings.result.performance:
        figures = map(decimal, (performance.value, performance.low, performance.high))
        score = f"The {findings.outcome.performance.title} {findings.tested_on(performance.basis)}"
        yield "23a", score + " was {} (95% interval {} to {}).".format(*figures)


def _output(findings: FullFindings) -> str:
    assert findings.signature
    if rule := findings.signature.decision:
        return f"The model gives each sample's probability of {rule.positive}, and a call."
    if horizon := findings.signature.horizon:
        return f"The model gives each sample's risk of an event by time {horizon.time:g}."
    gives = {
        "classes": "each class's probability, and calls the most probable class",
        "continuous": "a predicted response",
        "survival": "the logarithm of a sample's hazard against that of the average sample",
    }
    return f"The model gives {gives[findings.signature.outcome]}."
