"""What an analysis is, and what the engine hands it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, ClassVar, Generic, TypeVar, cast

from numpy.typing import NDArray

from stabcore.base.model import Notice
from stabcore.base.results import Answer, Metric, Verdict
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView, Shared
from stabcore.kernels.arrays import Arrays, Ints
from stabcore.measures.similarity import Correlations
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline
from stabcore.sampling.resampling import Splits
from stabcore.sampling.training import TrainingSet, prepare

Found = TypeVar("Found", bound="Record")
# Of the data set, and of its test set.
Views = tuple[DataView, DataView | None]
KEPT_VALUES = 8_000_000


@dataclass(frozen=True)
class ShardOutput:
    kept: Arrays = field(default_factory=dict)
    """What users read later, such as the rankings with the real outcome."""
    scratch: Arrays = field(default_factory=dict)
    """What only later stages and the summary need."""
    verdict: Verdict | None = None
    answer: Answer | None = None
    """These two are told to whoever waits, as soon as the shard is done."""


@dataclass(frozen=True, eq=False)
class _Prefixed(Mapping[str, NDArray[Any]]):
    """The arrays whose names start with the prefix, under the rest of their names."""

    arrays: Arrays
    prefix: str

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[self.prefix + name]

    def __contains__(self, name: object) -> bool:
        return f"{self.prefix}{name}" in self.arrays  # Without fetching it.

    def __iter__(self) -> Iterator[str]:
        return (name[len(self.prefix) :] for name in self.arrays if name.startswith(self.prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass(frozen=True)
class Workspace:
    """All that one analysis may read: the data, and what it and those that it `needs` found."""

    plan: Plan
    datasets: tuple[Dataset, Dataset | None]
    """As stored, with any test set, for the survey. The others read `data` and `test`."""
    _views: Callable[[], Views]
    runs: Mapping[str, "Run"]
    """Those that it may read, by name."""
    shard_of: Mapping[str, int]
    _outputs: Callable[[int], ShardOutput]
    _records: Mapping[type["Analysis[Any]"], "Record"]
    checkpoint: Callable[[], None]
    """Call it often: it raises if the work is no longer wanted."""
    _shared: dict[str, Any] = field(default_factory=dict)

    @property
    def data(self) -> DataView:
        """Unlike the plan's, its samples know whether the study goes by level or by change."""
        return self._views()[0]

    @property
    def test(self) -> DataView | None:
        """Unlike the plan's, its samples hold no copy of a training sample."""
        return self._views()[1]

    @property
    def whole(self) -> Pipeline:
        """The job's steps, fitted on all samples."""
        return self.data.shared("whole", lambda: Pipeline(self.plan.spec.steps, self.data))

    @property
    def correlations(self) -> Correlations:
        threshold = self.plan.spec.similarity_threshold
        return self.data.shared(Correlations, lambda: Correlations(self.whole, threshold))

    def shared(self, name: str, compute: Callable[[], Shared]) -> Shared:
        """Compute something once for all of the analysis's runs in a shard."""
        if name not in self._shared:
            self._shared[name] = compute()
        return cast(Shared, self._shared[name])

    def output_of(self, run: str) -> ShardOutput:
        """Only the run's own analysis names its arrays, and gives the others typed accessors."""
        if run not in self.runs:
            raise LookupError(f"The run {run!r} is not of this analysis, or of one that it needs.")
        output = self._outputs(self.shard_of[run])
        return ShardOutput(output.kept, _Prefixed(output.scratch, self.runs[run].prefix))

    def record_of(self, analysis: type["Analysis[Found]"]) -> Found:
        if analysis not in self._records:
            raise LookupError(f"Only a `sum_up` that needs {analysis.__name__} has its record.")
        return cast(Found, self._records[analysis])

    def training_set(self, rows: Ints, key: tuple[int, ...]) -> TrainingSet:
        """Each stage asks for the same ones, so those of a small study are prepared once."""

        def prepared() -> TrainingSet:
            pipeline = Pipeline(self.plan.spec.steps, self.data, rows)
            return prepare(pipeline, self.plan.spec.seed, key, self.checkpoint)

        n_sets = sum(len(each.replicates) for each in self.plan.splits)
        if n_sets * len(self.plan.samples) * len(self.data.features) > KEPT_VALUES:
            return prepared()
        return self.data.shared((key, rows.tobytes()), prepared).anew(self.checkpoint)


class Stage(IntEnum):
    SURVEY = 0
    """What only the values can tell. Most jobs have nothing to ask them."""
    LEADING = 1
    """All that the answer needs."""
    COMPARING = 2
    """The answer itself, and then every selector on every training set."""
    MEASURING = 3
    CLOSE_CALLS = 4


@dataclass(frozen=True)
class Run:
    """A piece of work that is never split between workers."""

    name: str
    seconds: float
    """Estimated CPU time."""
    compute: Callable[[Workspace], ShardOutput]
    stage: Stage = Stage.COMPARING
    """It starts once every run of an earlier stage has finished, and may read their outputs."""
    is_awaited: bool = False
    """Whether users wait for it. It then has a shard of its own, at the head of its stage."""

    @property
    def prefix(self) -> str:
        """Keeps its scratch apart from that of the other runs in its shard."""
        return "" if self.is_awaited else f"{self.name}:"


@dataclass(frozen=True, eq=False)
class Fitting:
    """A training set that the job's selectors run on."""

    rows: Ints
    key: tuple[int, ...]
    shuffle: int | None = None
    splits: Splits | None = None
    """Those that the shuffle is of."""


@dataclass(frozen=True, kw_only=True)
class Record:
    """What an analysis found. A subclass adds what the result or another analysis reads."""

    metrics: list[Metric] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    stored: Arrays = field(default_factory=dict)
    """What an `Archive` needs beside the shards' kept arrays."""


@dataclass(frozen=True)
class Analysis(ABC, Generic[Found]):
    """One question that a study answers."""

    plan: Plan
    needs: ClassVar[tuple[type["Analysis[Any]"], ...]] = ()
    """The analyses whose runs' outputs and records it may read."""

    def runs(self) -> list[Run]:
        """Empty if the job did not ask for it. Best with the longest first."""
        return []

    def fittings(self) -> Iterable[Fitting]:
        """All that its runs may select on. An outside selector gets a task for each."""
        return ()

    def disk_bytes(self) -> int:
        """What its runs are estimated to store."""
        return 0

    @abstractmethod
    def memory_bytes(self) -> int:
        """Its estimated peak, beside the data."""

    @abstractmethod
    def sum_up(self, work: Workspace) -> Found:
        """Its record, once its runs have finished."""

    def summary_seconds(self) -> float:
        return 0
