"""The FastAPI application and its OpenAPI document."""

import inspect
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline
from pydantic.json_schema import models_json_schema

import stabcore
from api.access.gate import PROTECTED, Gate
from api.access.paths import RootPath
from api.console.routes import router as console
from api.datasets.routes import router as datasets
from api.datasets.schemas import FileUpload, JsonUpload
from api.health.routes import router as health
from api.heavy.middleware import HeavyRequests
from api.heavy.turns import Turns
from api.jobs.polls import Polls
from api.jobs.routes import router as jobs
from api.measures.routes import router as measures
from api.methods.routes import router as methods
from api.metrics.routes import router as metrics
from api.metrics.traffic import Traffic, request_histogram
from api.predictions.routes import router as predictions
from api.problems import install_problem_handlers, problems
from api.results.routes import router as results
from api.tasks.routes import router as tasks
from stabcore.base.problems import Problem
from stabcore.store import Store
from worker.settings import Settings
from worker.sweeper import Sweeper

DESCRIPTION = """
    How stable is a feature selection?

    Upload a data set, submit a job, poll it until it is `done`, and read its result.
    Errors are RFC 9457 problems.
"""
# Routes refer to these by name only, so FastAPI does not find them by itself.
NAMED_SCHEMAS = Problem, FileUpload, JsonUpload


def create_app(settings: Settings, store: Store, sweeper: Sweeper, turns: Turns) -> FastAPI:
    app = create_bare_app(settings, store)
    app.state.request_histogram = request_histogram()
    # A request meets these from the last to the first.
    app.add_middleware(HeavyRequests, turns=turns, on_job_queued=sweeper.nudge)
    app.add_middleware(Gate, keys=store.keys)
    if settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("Authorization", "Idempotency-Key"),
            expose_headers=("Content-Disposition", "Location", "Retry-After"),
        )
    app.add_middleware(Traffic, histogram=app.state.request_histogram)
    app.add_middleware(RootPath, root_path=settings.root_path)
    return app


def create_bare_app(settings: Settings, store: Store) -> FastAPI:
    """The bare routes, for requests that have passed the gate."""
    app = _routes()
    app.state.settings, app.state.store, app.state.polls = settings, store, Polls(store.jobs)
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
    for router in (datasets, jobs, tasks, results, predictions, measures, methods):
        app.include_router(
            router, prefix="/v1", responses=problems(401, 403, 408, 413, 429, 503, 507)
        )
    for router in (health, metrics, console):
        app.include_router(router)
    install_problem_handlers(app)

    generate = app.openapi
    app.openapi = lambda: _with_security(_with_named_schemas(generate()))  # type: ignore[method-assign]
    return app


def _with_security(document: dict[str, Any]) -> dict[str, Any]:
    """FastAPI cannot see what the gate demands."""
    meaning = "From `stabcore keys create`. Needed once the service has any key."
    scheme = {"type": "http", "scheme": "bearer", "description": meaning}
    document["components"]["securitySchemes"] = {"key": scheme}
    for path, operations in document["paths"].items():
        if path.startswith(PROTECTED):
            for operation in operations.values():
                operation["security"] = [{"key": []}, {}]
    return document


def _with_named_schemas(document: dict[str, Any]) -> dict[str, Any]:
    _, named = models_json_schema(
        [(model, "validation") for model in NAMED_SCHEMAS],
        ref_template="#/components/schemas/{model}",
    )
    components = document["components"]
    components["schemas"] = dict(sorted((named["$defs"] | components["schemas"]).items()))
    return document
