from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from api.datasets import service
from api.datasets.schemas import Combination, FileUpload, JsonUpload, Revision, present_dataset
from api.dependencies import CurrentStore
from api.heavy.bodies import media_type
from api.paging import Page, Paging, page_of_rows
from api.problems import ApiError, problems
from stabcore.base.resources import DatasetInfo
from stabcore.data.synthetic import SyntheticSpec
from stabcore.intake.blocks import MOST_BLOCKS
from stabcore.intake.sets import MOST_COLLECTIONS
from stabcore.readers import LIMITS
from stabcore.store.errors import UnavailableError
from stabcore.store.tables import DatasetRow

router = APIRouter(prefix="/datasets", tags=["datasets"], responses=problems(422))

FORM, JSON = "multipart/form-data", "application/json"
# A field for each name in a long `ignore` or `relevant_features`.
MOST_FORM_FIELDS = 20_000
MOST_FILES = MOST_BLOCKS + MOST_COLLECTIONS + 4


def _named_dataset(dataset_id: str, store: CurrentStore) -> DatasetRow:
    return store.datasets.get(dataset_id)


NamedDataset = Annotated[DatasetRow, Depends(_named_dataset)]


def _upload(media: str, model: type) -> dict[str, Any]:
    """Uploads parse their own bodies, so they also describe them."""
    schema = {"$ref": f"#/components/schemas/{model.__name__}"}
    body = {"required": True, "content": {media: {"schema": schema}}}
    return {
        "status_code": 201,
        "responses": problems(400, 415),
        "openapi_extra": {"requestBody": body},
    }


# These two block their event loop, which in a heavy request serves nobody else.
@router.post("", **_upload(FORM, FileUpload))
async def upload_dataset(request: Request, response: Response, store: CurrentStore) -> DatasetInfo:
    """Store a file as a data set. A refused upload stores nothing.

    It also takes the body of `/v1/datasets/json`.
    """
    if media_type(request) != FORM:
        return await upload_values(request, response, store)
    async with request.form(max_files=MOST_FILES, max_fields=MOST_FORM_FIELDS) as form:
        return _created(service.add_file(store, form, LIMITS), request, response)


# A route of its own, as generators of clients cannot handle one with two kinds of body.
@router.post("/json", **_upload(JSON, JsonUpload))
async def upload_values(request: Request, response: Response, store: CurrentStore) -> DatasetInfo:
    """Store a data set that is given in full as JSON."""
    if media_type(request) != JSON:
        detail = f"Send a file to /v1/datasets in the field `file` of {FORM}, or send {JSON}."
        raise ApiError(415, "unsupported-media-type", detail)
    return _created(service.add_json(store, await request.body(), LIMITS), request, response)


@router.post("/synthetic", status_code=201, responses=problems(400, 415))
def generate_dataset(
    spec: SyntheticSpec, request: Request, response: Response, store: CurrentStore
) -> DatasetInfo:
    """Generate a data set whose true features are known, and an independent test set."""
    return _created(service.add_synthetic(store, spec), request, response)


@router.post("/combined", status_code=201, responses=problems(400, 404, 415))
def combine_datasets(
    combination: Combination, request: Request, response: Response, store: CurrentStore
) -> DatasetInfo:
    """Store several data sets as the cohorts of a new one, on the features that all of them have.

    Features are matched by name, and the warnings list those that were left out.
    """
    return _created(service.add_combined(store, combination, LIMITS), request, response)


@router.post("/{dataset_id}/revisions", status_code=201, responses=problems(400, 404, 409, 415))
def revise_dataset(
    dataset: NamedDataset,
    revision: Revision,
    request: Request,
    response: Response,
    store: CurrentStore,
) -> DatasetInfo:
    """Store a new data set, as uploading this one's files with changed options would.

    An option that is omitted stays as it was. This data set and its jobs do not change.
    """
    return _created(service.add_revision(store, dataset, revision, LIMITS), request, response)


@router.get("")
def list_datasets(paging: Paging, store: CurrentStore) -> Page[DatasetInfo]:
    """Newest first."""
    return page_of_rows(paging, store.datasets.newest, present_dataset)


@router.get("/{dataset_id}", responses=problems(404))
async def get_dataset(dataset: NamedDataset) -> DatasetInfo:
    """The same description as the upload returned."""
    return present_dataset(dataset)


@router.delete("/{dataset_id}", status_code=204, responses=problems(404, 409))
def delete_dataset(dataset: NamedDataset, store: CurrentStore) -> None:
    """Erase a data set, and the test set generated with it. Refused while a job refers to it."""
    store.datasets.delete(dataset.id)
    with suppress(UnavailableError):  # The sweeper will see to it.
        store.trash.empty()


def _created(row: DatasetRow, request: Request, response: Response) -> DatasetInfo:
    response.headers["Location"] = request.url_for("get_dataset", dataset_id=row.id).path
    return present_dataset(row)
