"""The words of each analysis, a file each. The report has them in this order."""

from stabcore.report.words.topics import (
    cohorts,
    data,
    decision,
    design,
    forecast,
    outside,
    prediction,
    rivals,
    selection,
    stability,
    verdict,
)

TOPICS = (
    data.TOPIC,
    rivals.TOPIC,
    design.TOPIC,
    verdict.TOPIC,
    selection.TOPIC,
    outside.TOPIC,
    prediction.TOPIC,
    decision.TOPIC,
    stability.TOPIC,
    forecast.TOPIC,
    cohorts.TOPIC,
    design.NEEDS,
    selection.COMPARISON,
)
