"""The FastAPI application and its OpenAPI document."""

import inspect
from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic.json_schema import models_json_schema

import stabcore
from api.access.body_limit import BodyLimit
from api.access.gate import Gate
from api.datasets.routes import router as datasets
from api.datasets.schemas import FileUpload, JsonUpload
from api.health.routes import router as health
from api.jobs.routes import router as jobs
from api.measures.routes import router as measures
from api.methods.routes import router as methods
from api.problems import Problem, install_problem_handlers
from api.results.routes import router as results
from stabcore.store import Store
from worker.sweeper import Sweeper

DESCRIPTION = """
    How stable is a feature selection?

    Upload a data set, submit a job, poll it until it is `done`, and read its result.
    Errors are RFC 9457 problems.
"""
# Routes refer to these by name only, so FastAPI does not find them by itself.
NAMED_SCHEMAS = Problem, FileUpload, JsonUpload


def create_app(store: Store, sweeper: Sweeper) -> FastAPI:
    app = _routes()
    app.state.store, app.state.sweeper = store, sweeper
    app.add_middleware(BodyLimit)
    app.add_middleware(Gate, keys=store.keys)
    return app


def openapi_document() -> dict[str, Any]:
    return _routes().openapi()


def _routes() -> FastAPI:
    app: FastAPI = FastAPIOffline(
        title="Stabcore",
        version=stabcore.__version__,
        description=inspect.cleandoc(DESCRIPTION),
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
        # Otherwise the page asks an outside site to check the document.
        swagger_ui_parameters={"validatorUrl": None},
    )
    for router in (datasets, jobs, results, measures, methods):
        app.include_router(router, prefix="/v1")
    app.include_router(health)
    install_problem_handlers(app)

    generate = app.openapi
    app.openapi = lambda: _with_named_schemas(generate())  # type: ignore[method-assign]
    return app


def _with_named_schemas(document: dict[str, Any]) -> dict[str, Any]:
    _, named = models_json_schema(
        [(model, "validation") for model in NAMED_SCHEMAS],
        ref_template="#/components/schemas/{model}",
    )
    components = document["components"]
    components["schemas"] = dict(sorted((named["$defs"] | components["schemas"]).items()))
    return document
