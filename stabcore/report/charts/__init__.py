"""The report's charts. Each function yields those that the study has the records for."""

from stabcore.report.charts import (
    courses,
    decision,
    forest,
    lengths,
    profiles,
    samples,
    second,
    selection_map,
    selectors,
    sets,
    volcano,
)

# By the slug of the section that shows them, in its order.
CHARTS = {
    "data": (
        lengths.lengths,
        samples.held_out,
        courses.courses,
        samples.features,
        volcano.volcano,
        samples.principal_components,
    ),
    "second": (second.effects, second.scores),
    "pathways": (sets.best_sets,),
    "test": (decision.calibration, decision.net_benefit),
    "cohorts": (forest.forest,),
    "choice": (
        selectors.performance_against_k,
        selectors.stability_against_k,
        selectors.side_by_side,
        selection_map.selection_map,
        selectors.stability_against_sample_size,
        selectors.forecast,
        profiles.profiles,
    ),
}
