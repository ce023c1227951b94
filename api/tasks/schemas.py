from pydantic import Field

from api.paging import PageQuery
from stabcore.base.bulk import BulkModel
from stabcore.base.resources import Task
from stabcore.store.tables import TaskRow


class TaskQuery(PageQuery):
    selector: str | None = Field(default=None, max_length=80, pattern=r"^[^\x00]*$")
    """Only the tasks of this outside selector."""
    answered: bool | None = None
    """False gives only the tasks that are still open."""


class TaskAnswer(BulkModel):
    """What an outside selector chose in one task."""

    features: list[str] = Field(examples=[["TP53", "MYC"]])
    """Any number of names, best first unless the selector has `"ranked": false`."""


def present_task(row: TaskRow) -> Task:
    return Task(id=row.id, selector=row.selector, answered=row.answer_sha256 is not None)
