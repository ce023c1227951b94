"""The default answer for a table or a data set."""

import io

from threadpoolctl import ThreadpoolController

from stabcore.analyses.associations.analysis import (
    RUN,
    AssociationAnalysis,
    associations_of,
    verdict_of,
)
from stabcore.engine.execution import Execution
from stabcore.intake import read_table
from stabcore.planning.plan import make_plan
from stabcore.planning.spec import StudySpec

THREADS = ThreadpoolController()
# The verdict depends on none of these, and planning them takes longer than it does.
LEAST = {"resampling": {"repeats": 1}, "selectors": [{"method": "mrmr"}], "forecast": None}


def uploaded(scenario):
    """As the service reads the scenario's table from a CSV file."""
    text = scenario.table.to_csv(index=False).encode()
    return read_table(io.BytesIO(text), **scenario.upload).dataset


def uploaded_with_a_sheet(scenario):
    """The same, with the columns about the samples in a sheet, under names that say nothing."""
    table, outcome = scenario.table, ["sample", "class", *scenario.upload]
    about = [name for name in table if not name[1:].isdigit()]
    names = {name: f"v{at}" for at, name in enumerate(about) if name not in outcome}
    parts = table.drop(columns=about[1:]), table[about].rename(columns=names)
    files = (io.BytesIO(part.to_csv(index=False).encode()) for part in parts)
    return read_table(*files, **scenario.upload).dataset


def associations_run(data, **job):
    """The workspace of a whole job's associations, without its other analyses."""
    execution, outputs = Execution(make_plan(StudySpec(**LEAST | job), data.outline), data), []
    with THREADS.limit(limits=1):
        for position in range(1 + execution.schedule.shard_of[RUN]):
            outputs.append(execution.run_shard(position, outputs.__getitem__))
    return execution.workspace(AssociationAnalysis, outputs.__getitem__)


def answer(data, **job):
    work = associations_run(data, **job)
    return verdict_of(work), associations_of(work)


def discoveries(associations, verdict):
    return associations[: verdict.n_discoveries]
