"""What an analysis is, and what the engine hands it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, ClassVar, Generic, TypeVar, cast

from stabcore.base.model import Notice
from stabcore.base.results import Answer, Metric, Verdict
from stabcore.data.view import DataView, Shared
from stabcore.kernels.arrays import Arrays, Ints
from stabcore.measures.similarity import Correlations
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline
from stabcore.sampling.resampling import Splits
from stabcore.sampling.training import TrainingSet, prepare


@dataclass(frozen=True)
class ShardOutput:
    kept: Arrays = field(default_factory=dict)
    """What users read later, such as the rankings with the real outcome."""
    scratch: Arrays = field(default_factory=dict)
    """What only later stages and the summary need."""
    verdict: Verdict | None = None
    answer: Answer | None = None
    """These two are told to whoever waits, as soon as the shard is done."""


@dataclass(frozen=True)
class Workspace:
    """A study's data, and the outputs of its earlier stages."""

    plan: Plan
    data: DataView
    test: DataView | None
    shard_of: dict[str, int]
    """The shard of each run, by the run's name."""
    outputs: Callable[[int], ShardOutput]
    checkpoint: Callable[[], None]
    """Call it often: it raises if the work is no longer wanted."""
    _shared: dict[str, Any] = field(default_factory=dict)

    @property
    def whole(self) -> Pipeline:
        """The job's steps, fitted on all samples."""
        return self.data.shared("whole", lambda: Pipeline(self.plan.spec.steps, self.data))

    @property
    def correlations(self) -> Correlations:
        threshold = self.plan.spec.similarity_threshold
        return self.data.shared(Correlations, lambda: Correlations(self.whole, threshold))

    def shared(self, name: str, compute: Callable[[], Shared]) -> Shared:
        """Compute something once for all the runs of a shard."""
        if name not in self._shared:
            self._shared[name] = compute()
        return cast(Shared, self._shared[name])

    def output_of(self, run: str) -> ShardOutput:
        return self.outputs(self.shard_of[run])

    def training_set(self, rows: Ints, key: tuple[int, ...]) -> TrainingSet:
        pipeline = Pipeline(self.plan.spec.steps, self.data, rows)
        return prepare(pipeline, self.plan.spec.seed, key, self.checkpoint)


class Stage(IntEnum):
    LEADING = 0
    """All that the answer needs."""
    COMPARING = 1
    """The answer itself, and then every selector on every training set."""
    MEASURING = 2
    CLOSE_CALLS = 3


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


Found = TypeVar("Found", bound=Record)


@dataclass(frozen=True)
class Analysis(ABC, Generic[Found]):
    """One question that a study answers."""

    plan: Plan
    needs: ClassVar[tuple[type["Analysis[Any]"], ...]] = ()
    """The analyses whose records `sum_up` may read."""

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
    def sum_up(self, work: Workspace, needed: "Records") -> Found:
        """Its record, once its runs have finished."""

    def summary_seconds(self) -> float:
        return 0


@dataclass(frozen=True)
class Records:
    """Records, by the analysis that returned each."""

    by_analysis: dict[type[Analysis[Any]], Record]

    def __getitem__(self, analysis: type[Analysis[Found]]) -> Found:
        return cast(Found, self.by_analysis[analysis])
