from typing import Annotated, Any

from fastapi import APIRouter, Form
from pydantic import ConfigDict, model_validator

from api.datasets.schemas import File, as_blank_form
from api.problems import problems
from api.results.routes import JobSignature
from stabcore.analyses.signature.model import predict_file
from stabcore.base.options import FileOptions
from stabcore.base.signature import Predictions

router = APIRouter(
    prefix="/jobs/{job_id}", tags=["results"], responses=problems(400, 404, 409, 422)
)


class NewSamples(FileOptions):
    """A table of samples to score. The other fields settle what the file leaves open."""

    model_config = ConfigDict(extra="ignore", json_schema_extra=as_blank_form)

    file: File
    """In any format that an upload takes."""
    annotations: File | None = None
    """A sample sheet with the covariates."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, form: dict[str, Any]) -> dict[str, Any]:
        """Browsers send something even for a field that was left blank."""
        return {name: value for name, value in form.items() if value not in ("", [""])}


@router.post("/predictions")
def predict_samples(
    signature: JobSignature, form: Annotated[NewSamples, Form(media_type="multipart/form-data")]
) -> Predictions:
    """Score new samples, in any format that an upload takes. Nothing is stored.

    Features are matched by name. A sample sheet in `annotations` may bring the covariates.
    """
    about = form.annotations.file if form.annotations and form.annotations.size else None
    options = form.model_dump(include=set(FileOptions.model_fields))
    return predict_file(signature, form.file.file, about, **options)
