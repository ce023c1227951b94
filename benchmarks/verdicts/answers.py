"""The default answer for a table or a data set."""

import io

from threadpoolctl import threadpool_limits

from stabcore.analyses.associations.analysis import AssociationAnalysis, associations_of, verdict_of
from stabcore.engine.execution import Execution
from stabcore.intake import read_table
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec


def uploaded(scenario):
    """As the service reads the scenario's table from a CSV file."""
    text = scenario.table.to_csv(index=False).encode()
    return read_table(io.BytesIO(text), **scenario.upload).dataset


def answer(data, **job):
    """The verdict and the associations of a whole job, without its other analyses."""
    execution, outputs = Execution(make_plan(StudySpec(**job), data.outline), data), []
    work = execution.workspace(lambda _: outputs[0])
    (run,) = AssociationAnalysis(execution.plan).runs()
    with threadpool_limits(1):
        outputs.append(run.compute(work))
    return verdict_of(work), associations_of(work)


def discoveries(associations, verdict):
    return associations[: verdict.n_discoveries]
