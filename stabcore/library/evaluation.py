"""A study on data in memory, with the numbers that the service would give."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from rich.console import Console

from stabcore.base.cohorts import CohortRecord
from stabcore.base.errors import InputError
from stabcore.base.layout import Layout
from stabcore.base.model import Model, Notice
from stabcore.base.options import DateOrder
from stabcore.base.outside import Programs, with_external
from stabcore.base.records import Association, FeatureRecord
from stabcore.base.results import (
    BlockResult,
    EvidenceCell,
    ListResult,
    Metric,
    Performance,
    Suspect,
    Verdict,
)
from stabcore.base.rivals import Rival
from stabcore.base.sets import SetRecord
from stabcore.base.shorthand import selector_fields
from stabcore.base.signature import why_no_signature
from stabcore.base.validation import Validation
from stabcore.base.vocabulary import Assay, Role
from stabcore.data.dataset import Dataset
from stabcore.engine.study import FirstAnswer, Study, run_study
from stabcore.intake import Reading
from stabcore.intake.frames import feature_names, has_column, take_data
from stabcore.intake.sets import read_collections, with_sets
from stabcore.library.locked_model import LockedModel
from stabcore.library.progress import announcing_compilation, progress_bar
from stabcore.library.sklearn_selector import SklearnSelector
from stabcore.planning.spec import StudySpec
from stabcore.readers.names import made_unique
from stabcore.report.labels import Labels
from stabcore.selectors import Selector


@dataclass(frozen=True, repr=False)
class Evaluation(Study):
    """`result` is the service's result, and `archive` has the rankings and replicates."""

    reading: Layout | None = None
    """Which column was used as what, and what was set aside."""
    warnings: list[Notice] = field(default_factory=list)
    """What looked doubtful in the data, or was left out. `result.warnings` are the study's own."""
    given_features: list[str] | None = None
    """The features as they were given, before any was left out. They name an array's columns."""
    options: dict[str, Any] = field(default_factory=dict)
    """How the data was taken in, as the fields of an upload."""

    @property
    def metrics(self) -> pd.DataFrame:
        return _frame(Metric, self.result.metrics)

    def shortlist(
        self, selector: str | None = None, k: int | None = None, sample_size: int | None = None
    ) -> pd.DataFrame:
        """By default for the recommended selector and k."""
        if recommendation := self.result.recommendation:
            best = recommendation.choices[0]
            selector, k = selector or best.selector, k or best.k
        records = self.archive.shortlist(selector or self.archive.selectors[0], k, sample_size)
        return _frame(FeatureRecord, Labels.of(self.archive.outline).on(records))

    @property
    def associations(self) -> pd.DataFrame:
        """Every tested feature, smallest p first."""
        return _frame(Association, Labels.of(self.archive.outline).on(self.archive.associations[:]))

    @property
    def rivals(self) -> pd.DataFrame:
        """A row for each column that was examined as a rival explanation."""
        return _frame(Rival, self.result.rivals)

    @property
    def evidence(self) -> pd.DataFrame:
        """For each column that the verdict names, a row for each of its levels and each outcome."""
        rows = [
            {"column": e.column, **dict(cell)} for e in self.result.evidence for cell in e.cells
        ]
        return pd.DataFrame(rows, columns=["column", *EvidenceCell.model_fields])

    @property
    def sets(self) -> pd.DataFrame:
        """A row a set, best first. `folded` names those that mostly repeat it."""
        frame = _frame(SetRecord, records := self.archive.sets or [])
        return frame.assign(folded=[[other.set for other in each.folded] for each in records])

    @property
    def lists(self) -> pd.DataFrame:
        """A row for the recommended list, and one for each of the job's `lists`."""
        return _frame(ListResult, self.result.lists)

    @property
    def suspects(self) -> pd.DataFrame:
        """A row for each sample that contradicts its label, or is unlike all others."""
        return _frame(Suspect, self.result.suspects)

    @property
    def blocks(self) -> pd.DataFrame:
        """A row a block: what it finds alone, and what it adds. Empty for one table."""
        return _frame(BlockResult, self.result.blocks)

    @property
    def cohorts(self) -> pd.DataFrame:
        """A row a cohort, for the recommended selector and k. Empty without cohorts."""
        cohorts = self.archive.cohorts
        return _frame(CohortRecord, cohorts.items if cohorts else [])

    @property
    def validation(self) -> Validation | None:
        """The signature's calls, calibration and subgroups, on held-out samples or the test set."""
        return self.archive.validation

    def signature(self, k: int | None = None, list: str | None = None) -> LockedModel:
        """The model on the recommended list, on the first k of its ranking, or on a given `list`.

        Raises InputError unless the study has a signal and k is one of the study's `top_k`.
        """
        if not (signature := self.archive.signature_of(k, list)):
            raise InputError("no-signature", why_no_signature(self.result))
        return LockedModel.of(signature, self.given_features or self.archive.outline.features)

    def report(self, path: str | Path, name: str | None = None) -> None:
        """Write the report, one HTML file that needs no network. `name` stands in its title."""
        from stabcore.report.page import render_report  # Most studies write none.

        page = render_report(self.result, self.archive, **self._about(name))
        Path(path).write_text(page, "utf-8")

    def paper(self, path: str | Path, name: str | None = None) -> None:
        """Write a ZIP file for a paper: the report with its tables and figures, every discovery,
        the signature, the methods and the TRIPOD+AI checklist. `name` is as for `report`."""
        from stabcore.report.paper import render_paper

        content = render_paper(self.result, self.archive, **self._about(name))
        Path(path).write_bytes(content)

    def _about(self, name: str | None) -> dict[str, Any]:
        return {"name": name, "audit": self.warnings, "uploads": {"data": self.options}}

    def __repr__(self) -> str:
        codes = ", ".join(notice.code for notice in self.warnings)
        return (
            f"<Evaluation of {', '.join(self.archive.selectors)}{codes and f'; warnings: {codes}'}>"
        )


@dataclass(frozen=True)
class EarlyAnswer:
    """What `evaluate` knows first. The result will agree."""

    verdict: Verdict | None
    features: list[str]
    """The list to take, best first. Empty where the verdict advises none."""
    labels: list[str] | None
    performance: Performance | None
    signature: LockedModel | None = field(repr=False)


def evaluate(
    X: Any,
    y: Any = None,
    selectors: Any = None,
    *,
    features: Sequence[str] | None = None,
    response: Any = None,
    time: Any = None,
    event: Any = None,
    event_value: Any = (),
    other_time: str | None = None,
    label_pattern: str | None = None,
    subjects: Any = None,
    batches: Any = None,
    cohorts: Any = None,
    visits: Any = None,
    cell_types: Any = None,
    visit_order: Sequence[Any] = (),
    date_order: DateOrder | None = None,
    covariates: Any = None,
    clinical: Any = None,
    assay: Assay | Mapping[str, Assay] | None = None,
    cohort_assays: Mapping[str, Assay] | None = None,
    true_features: Sequence[str] | None = None,
    relevant_features: Sequence[str] | None = None,
    keep: Collection[str] = (),
    ignore: Collection[str] = (),
    classes: Collection[Any] = (),
    sets: Any = (),
    test: tuple[Any, ...] | None = None,
    external: Programs | None = None,
    workers: int = 1,
    progress: bool = False,
    on_answer: Callable[[EarlyAnswer], object] | None = None,
    **study: Any,
) -> Evaluation:
    """Study `X`, samples × features, against the classes `y`, a `response`, or `time` and `event`.

    `X` is an array, a sparse matrix or a data frame, with NaN for a missing value. Several blocks
    come as a dict of them, and are joined by their index. The outcome, `subjects`, `batches`,
    `cohorts` and `visits` have an entry a sample, or name a column of a frame. `covariates` are a
    list of such names, or entries by name; `[]` turns all adjustment off. Several `batches` are
    entries by name too. `clinical` are known predictors, given as `covariates` are, which stay in
    the signature. The data is taken in and audited as an upload is, with the same `keep`, `ignore`,
    `classes`, `label_pattern`, `event_value`, `other_time`, `visit_order`, `date_order` and
    `cohort_assays`, and is never changed. `sets` are the paths of GMT files, or a dict of each
    set's name and its members. With `cell_types`, given as `subjects` are, the rows are single
    cells, which are summed for each specimen and type.

    A selector is a name such as "E-svm_rfe", a job's fields as a dict, a `Selector`, or a
    scikit-learn estimator. `external` adds outside selectors by name: each is a command, or a
    function from the path of a task's CSV file to feature names. `test` is an X and its outcome, to
    take performance on. `workers` is the number of processes, and `progress` shows a bar.
    `on_answer` is called once with the verdict, the list and the signature, as soon as they are
    known. `study` is any other field of a job, such as `top_k`. Raises a ValueError for input that
    cannot be used.
    """
    outcome: dict[Role, Any] = {"label": y, "response": response, "time": time, "event": event}
    design: dict[Role, Any] = {"subject": subjects, "batch": batches, "cohort": cohorts}
    design |= {"visit": visits, "cell_type": cell_types}
    by_block = assay if isinstance(assay, Mapping) else {}
    shared: dict[str, Any] = {"classes": classes, "ignore": ignore, "date_order": date_order}
    shared |= {"event_value": event_value, "label_pattern": label_pattern}
    reading = take_data(
        X,
        {**outcome, **design, "covariate": _by_name(covariates) | _by_name(clinical)},
        features,
        clinical=list(_by_name(clinical)),
        keep=keep,
        other_time=other_time,
        visit_order=visit_order,
        cohort_assays=[f"{name}={each}" for name, each in (cohort_assays or {}).items()],
        assay=None if isinstance(assay, Mapping) else assay,
        block_assays=[f"{name}={each}" for name, each in by_block.items()],
        true_features=true_features,
        relevant_features=relevant_features,
        **shared,
    )
    if isinstance(sets, Mapping):
        reading = with_sets(reading, [("sets", {str(n): list(map(str, sets[n])) for n in sets})])
    elif sets:
        reading = with_sets(reading, read_collections(sets))
    data, warnings, held_out = reading.dataset, reading.warnings, None
    given = _given_features(X, features, reading)
    if test is not None:
        names = features if isinstance(test[0], pd.DataFrame | Mapping) else given
        tested = _test_set(test, data, names, other_time, **shared)
        held_out = tested.dataset
        warnings += [
            notice.model_copy(update={"message": f"In the test set: {notice.message}"})
            for notice in tested.warnings
        ]
    if covariates is not None and not len(covariates):
        study["covariates"] = []
    if selectors is not None:
        several = selectors if isinstance(selectors, list | tuple) else [selectors]
        study["selectors"] = [_as_selector(each) for each in several]
    if external:
        study["selectors"] = with_external(study.get("selectors", []), external)
    spec = StudySpec(**study)

    def tell(first: FirstAnswer) -> None:
        if on_answer:
            signature = first.signature_of()
            model = LockedModel.of(signature, given) if signature else None
            on_answer(EarlyAnswer(first.verdict, **dict(first.answer), signature=model))

    with ExitStack() as stack:
        options: dict[str, Any] = {"external": external, "workers": workers, "on_answer": tell}
        if progress:
            console = Console(stderr=True)
            stack.enter_context(announcing_compilation(console))
            options["progress"] = stack.enter_context(progress_bar(console))
        done = run_study(spec, data, held_out, **options)
    return Evaluation(done.result, done.archive, reading.layout, warnings, given, reading.options)


def _by_name(columns: Any) -> dict[str, Any]:
    """Each column's entries, or its name in the frame."""
    if isinstance(columns, Mapping | pd.DataFrame):
        return {str(name): entries for name, entries in columns.items()}
    names = [columns] if isinstance(columns, str) else () if columns is None else columns
    return {name: name for name in names}


def _given_features(X: Any, features: Sequence[str] | None, reading: Reading) -> list[str]:
    if isinstance(X, Mapping) or reading.layout.cells:
        return reading.dataset.outline.features
    if features is not None or not isinstance(X, pd.DataFrame):
        return feature_names(features, np.shape(X)[1])
    outline = reading.dataset.outline
    plain = [name.partition(":")[2] for name in outline.features if outline.blocks[0].name]
    were_features = {*outline.features, *plain, *reading.layout.ignored}
    return [name for name in made_unique(list(map(str, X.columns)))[0] if name in were_features]


def _test_set(
    test: tuple[Any, ...],
    data: Dataset,
    features: Sequence[str] | None,
    other_time: str | None,
    ignore: Collection[str],
    **shared: Any,
) -> Reading:
    """A frame's columns play the roles that they have in the data set."""
    (X, *entries), table = test, data.outline.table
    roles = [c.role for c in table.columns if c.role and c.role in table.outcome().roles]
    if len(entries) != len(roles):
        message = f"`test` must be (X, {', '.join(roles)})."
        raise InputError("shape-mismatch", message, pointer="/test_dataset_id")
    about: dict[Role, Any] = dict(zip(roles, entries, strict=True))
    own = [c for c in table.columns if c.role not in (*roles, None) and has_column(X, c.name)]
    about |= {column.role: column.name for column in own if column.role}
    about["batch"] = {column.name: column.name for column in own if column.role == "batch"}
    about["covariate"] = [column.name for column in own if column.role == "covariate"]
    if table.visit and has_column(X, table.visit):
        about["visit"] = table.visit
    if table.cells:
        about["cell_type"] = table.cells.type_column
    has = (
        {*map(str, X.columns), *map(str, X.index)}
        if isinstance(X, pd.DataFrame)
        else set(() if features is None else features)
    )
    return take_data(
        X,
        about,
        features,
        has_known_classes=True,
        keep=data.outline.features,
        other_time=other_time if other_time and has_column(X, other_time) else None,
        ignore=has.intersection(ignore),
        **shared,
        visit_order=table.visits if "visit" in about else (),
    )


def _as_selector(given: Any) -> Any:
    if isinstance(given, str):
        return selector_fields(given)
    return given if isinstance(given, dict | Selector) else SklearnSelector(estimator=given)


def _frame(model: type[Model], records: Iterable[Model]) -> pd.DataFrame:
    return pd.DataFrame([each.model_dump() for each in records], columns=list(model.model_fields))
