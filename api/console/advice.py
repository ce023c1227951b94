"""What the console asks before it sends a request. These routes change with the page."""

from typing import Any, get_args

from fastapi import APIRouter, UploadFile

from api.dependencies import CurrentSettings, CurrentStore
from api.jobs import service
from api.jobs.schemas import DatasetId, JobRequest
from stabcore.base.errors import InputError
from stabcore.base.model import Model
from stabcore.base.question import Pattern, Question
from stabcore.data.column_names import is_sex
from stabcore.planning.presets import PRESETS
from stabcore.preprocessing import Preprocessing
from stabcore.readers.sheets import Pairing, find_sheet, pair_sheets
from stabcore.report.words.formatting import METHOD_TITLES
from stabcore.selectors import SELECTORS
from stabcore.store.tables import DatasetRow

router = APIRouter(prefix="/v1/console", include_in_schema=False)

MOST_COLUMNS, MOST_DATASETS = 50, 10
TABLES = "file", "blocks"
Fields = dict[str, Any]


@router.post("/sheet")
def find_sample_sheet(files: list[UploadFile]) -> dict[str, int | None]:
    """Which of these files is the sample sheet, if any. Nothing is stored."""
    return {"sheet": find_sheet([each.file for each in files])}


@router.post("/sheets")
def pair_sample_sheets(files: list[UploadFile]) -> Pairing:
    """Which table each sample sheet among these files describes. Nothing is stored."""
    return pair_sheets([each.file for each in files], [each.filename or "" for each in files])


class Chosen(Model):
    """Those of the page's choices that others depend on."""

    dataset_id: DatasetId
    contrast: Question | None = None
    blocks: list[str] | None = None
    steps: str = ""
    earlier_steps: Preprocessing | None = None
    """Those of a study that is being run again."""
    test_dataset_id: DatasetId | None = None


class OtherData(Model):
    id: str
    name: str | None
    n_samples: int


class Offers(Model):
    """The choices that a dry run accepts."""

    steps: dict[str, Fields]
    """For each choice of preprocessing, the job's field."""
    designs: dict[str, Fields]
    """For each preset, the job's fields."""
    selectors: dict[str, str]
    """Their titles, by method."""
    patterns: list[Pattern]
    interactions: list[str]
    subgroups: list[str]
    """Beside those that every signature's performance is given by."""
    test_sets: list[OtherData]


@router.post("/offers")
def list_offers(chosen: Chosen, store: CurrentStore, settings: CurrentSettings) -> Offers:
    dataset = store.datasets.get(chosen.dataset_id)
    base = chosen.model_dump(include={"dataset_id", "contrast", "blocks"})

    def settled(**fields: Any) -> Fields:
        try:
            return service.estimate(store, settings, JobRequest(**base | fields)).spec
        except InputError:
            return {}

    def tried(**fields: Any) -> Fields:
        # One selector and no shuffles, so that asking costs little whatever the data's size.
        least = {"selectors": usual.get("selectors", [])[:1] or None, "permutations": 0}
        return settled(**least | {"forecast": None} | fields)

    usual = settled()
    kinds = _steps(usual["preprocessing"]) if usual else {}
    if chosen.earlier_steps:
        kinds["earlier"] = chosen.earlier_steps.model_dump()
    steps = {
        name: spec["preprocessing"]
        for name, each in kinds.items()
        if (spec := tried(preprocessing=each))
    }
    own = {"preprocessing": steps.get(chosen.steps)}
    # The papers adjust for nothing and split by the rows' order. Neither is safe for other data.
    safe = own | {
        name: usual.get(name) for name in ("covariates", "second_analysis", "sample_order")
    }
    designs = {name: {"preset": name} | safe for name in PRESETS if own["preprocessing"]}
    table = store.datasets.outline(dataset.id).table
    columns = [column.name for column in table.columns if column.varies]
    named = filter(None, (dataset.test_dataset_id, chosen.test_dataset_id))
    others = [*map(store.datasets.get, named), *store.datasets.newest(MOST_DATASETS)]
    return Offers(
        steps=steps,
        designs={name: fields for name, fields in designs.items() if settled(**fields)},
        selectors={
            method: METHOD_TITLES.get(method, method)
            for method in SELECTORS
            if tried(selectors=[{"method": method}], **own)
        },
        patterns=list(get_args(Pattern)) if tried(pattern="change") else [],
        interactions=[
            name
            for name in filter(None, columns[:MOST_COLUMNS])
            if tried(contrast={"interaction": name}, selectors=None)
        ],
        subgroups=[
            c.name
            for c in table.columns[:MOST_COLUMNS]
            if c.role in (None, "covariate") and c.varies and not is_sex(c.name)
        ],
        test_sets=[
            OtherData.model_validate(row, from_attributes=True)
            for row in {each.id: each for each in others}.values()
            if row.n_features >= dataset.n_features
            and tried(test_dataset_id=row.id)
            and not _has_the_same_samples(store, row, dataset)
        ],
    )


def _has_the_same_samples(store: CurrentStore, first: DatasetRow, second: DatasetRow) -> bool:
    """Whether one was combined from the other, or both took the same samples from one file.

    Ids alone do not tell, as cohorts often use the same. Nor does the file, which may hold a
    test set too.
    """
    rows = first, second
    uploads = [row.upload or {"options": {}, "files": []} for row in rows]
    if any(row.id in each["options"].get("dataset_ids", ()) for row in rows for each in uploads):
        return True
    ours, theirs = (
        {f["sha256"] for f in each["files"] if f["field"] in TABLES} for each in uploads
    )
    if ours.isdisjoint(theirs):
        return first.sha256 == second.sha256
    ours, theirs = (set(store.datasets.outline(row.id).samples) for row in rows)
    return not ours.isdisjoint(theirs)


def _steps(usual: Fields) -> dict[str, Fields]:
    cut = {"binarize": True}
    blocks = {name: steps | cut for name, steps in usual.get("blocks", {}).items()}
    return {"": usual, "none": {}, "binarize": usual | cut | {"blocks": blocks}}
