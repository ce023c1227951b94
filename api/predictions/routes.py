from typing import Annotated, Any

from fastapi import APIRouter, Form
from pydantic import ConfigDict, Field, model_validator

from api.datasets.schemas import File, as_blank_form, files_of
from api.dependencies import CurrentStore
from api.problems import ApiError, problems
from api.results.routes import JobArchive, JobSignature, StudySignature, SucceededJob
from stabcore.analyses.signature.model import predict_file
from stabcore.analyses.signature.transfer import transfer_file
from stabcore.analyses.signature.validation import validate_file
from stabcore.base.options import KnownSampleOptions, NewSampleOptions
from stabcore.base.signature import Predictions, SiteNames, Transferred
from stabcore.base.validation import Validation

router = APIRouter(
    prefix="/jobs/{job_id}", tags=["results"], responses=problems(400, 404, 409, 422)
)


class Batch(NewSampleOptions):
    """A table of new samples. The other fields settle what the file leaves open."""

    model_config = ConfigDict(extra="ignore", json_schema_extra=as_blank_form)

    file: File
    """In any format that an upload takes."""
    annotations: File | None = None
    """A sample sheet with the covariates."""
    blocks: list[File] = Field(default=[])
    """Further files, where the signature needs several blocks. Each is known by its features."""
    feature_map: File | None = None
    """A CSV file of two columns: the features' names here, and in the study."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, form: dict[str, Any]) -> dict[str, Any]:
        """Browsers send something even for a field that was left blank."""
        return {name: value for name, value in form.items() if value not in ("", [""])}

    def arguments(self) -> dict[str, Any]:
        files = files_of(self.file, self.annotations, self.blocks)
        given = self.feature_map
        files["feature_map"] = given.file if given and (given.size or given.filename) else None
        return self.model_dump(exclude=set(files)) | files


class NewSamples(Batch):
    """A table of samples to score. The other fields settle what the file leaves open."""

    align: bool = False
    """Transfer the signature to each batch that has moved, without a look at its outcomes."""


class SiteSamples(Batch, KnownSampleOptions):
    """One batch from another site, with whichever outcomes are known."""

    name: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 ._-]{0,59}$", examples=["Pune"])
    """What `?site=` will call it."""


class KnownSamples(NewSamples, KnownSampleOptions):
    """A table of samples with their outcome, which is looked for where the study had it."""


@router.post("/predictions")
def predict_samples(
    signature: JobSignature, form: Annotated[NewSamples, Form(media_type="multipart/form-data")]
) -> Predictions:
    """Score new samples, in any format that an upload takes. Nothing is stored.

    Features are matched by name. A sample sheet in `annotations` may bring the covariates.
    """
    return predict_file(signature, **form.arguments())


@router.post("/validation")
def validate_signature(
    signature: JobSignature, form: Annotated[KnownSamples, Form(media_type="multipart/form-data")]
) -> Validation:
    """Judge the signature on new samples whose outcome is known. Nothing is refitted or stored."""
    return validate_file(signature, **form.arguments())


@router.get("/validation")
def get_held_out_validation(archive: JobArchive) -> Validation:
    """The same figures on the study's held-out samples, with the size that a validation needs."""
    if not (validation := archive.validation):
        raise ApiError(
            409, "no-signature", "The job has no signature, or a version before 0.3 ran it."
        )
    return validation


@router.post("/sites", status_code=201)
def transfer_signature(
    job: SucceededJob,
    signature: StudySignature,
    store: CurrentStore,
    form: Annotated[SiteSamples, Form(media_type="multipart/form-data")],
) -> Transferred:
    """Lock the signature for another site or platform, from one batch of eight samples or more.

    With no outcome known, the batch must hold every class. The samples are not stored. Add
    `?site=NAME` to `/signature`, `/predictions` and `/validation` to use it.
    """
    arguments = form.arguments()
    name, found = arguments.pop("name"), transfer_file(signature, **arguments)
    if not store.sites.add(job, name, found.signature):
        detail = f"The job has a site {name!r} already. Delete it, or choose another name."
        raise ApiError(409, "site-exists", detail)
    return found


@router.get("/sites")
def list_sites(job: SucceededJob, store: CurrentStore) -> SiteNames:
    """The names of the sites that the signature has been transferred to."""
    return SiteNames(items=store.sites.names(job))


@router.delete("/sites/{site}", status_code=204)
def delete_site(job: SucceededJob, store: CurrentStore, site: str) -> None:
    """Erase a site's signature."""
    store.sites.delete(job, site)
