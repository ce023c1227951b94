"""The words of each analysis, a file each. The report has them in this order."""

from stabcore.report.words.topics import (
    cohorts,
    data,
    decision,
    design,
    forecast,
    lists,
    outside,
    prediction,
    rivals,
    samples,
    second,
    selection,
    sets,
    stability,
    suspects,
    verdict,
)

# By the paragraph of the methods that they are in.
PARAGRAPHS = {
    "Data": (data.TOPIC, samples.TOPIC, suspects.TOPIC),
    "Design": (rivals.TOPIC, design.TOPIC),
    "Tests": (verdict.TOPIC, second.TOPIC),
    "Resampling": (selection.TOPIC,),
    "Selection and prediction": (
        prediction.TOPIC,
        decision.TOPIC,
        design.ASSAYS,
        cohorts.TOPIC,
        lists.TOPIC,
    ),
    "Sets": (sets.TOPIC,),
    "Stability": (stability.TOPIC, forecast.TOPIC, prediction.COVARIATES),
    "Comparison of selectors": (
        selection.RANKINGS,
        outside.TOPIC,
        prediction.PREDICTORS_USED,
        selection.COMPARISON,
    ),
}
TOPICS = tuple(topic for own in PARAGRAPHS.values() for topic in own)
