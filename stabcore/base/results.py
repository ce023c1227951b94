"""What a study returns."""

from typing import Any, Literal

from pydantic import Field

from stabcore.base.model import Model, Notice
from stabcore.base.question import Pattern
from stabcore.base.rivals import CHOICE_OF_FEATURES, Rival
from stabcore.base.sets import SetSummary

ReplicateId = int | str
Rule = Literal["panel", "most_stable", "pair", "shortest"]
Test = Literal["shuffles", "shuffles_with_pairs", "textbook"]
ALL_FEATURES = "all_features"
# For the verdict, for q-values, and for each figure against chance.
LEVEL = 0.05
# A model does as well as another if its performance is at most this much lower.
AS_WELL = 0.01
# The metrics that are neither a measure nor a predictor's score.
REPLICATION = "replication"
CROSS_COHORT = "cross_cohort_"
RECOVERY = {
    (score, known): f"{score}_{known}"
    for known in ("true", "relevant")
    for score in ("precision", "recall")
}


class Metric(Model):
    """One figure. All figures of a study share these columns, so they load as one table."""

    selector: str = Field(examples=["E-svm_rfe"])
    """The selector's name, or `all_features` for the classifier with no selection."""
    metric: str = Field(examples=["dice"])
    """The measure."""
    k: int | None = Field(examples=[50])
    """Length of the feature list; null for measures on whole rankings."""
    sample_size: int = Field(examples=[62])
    """Samples in the cohort that was resampled; for `replication`, in each of two new cohorts."""
    value: float | None
    """Mean over the repeats; null where undefined."""
    low: float | None = None
    """Lower end of the 95% resampling error. It says nothing about a new cohort. For
    `replication`: of the 90% interval, which covers the pilot's own sampling error."""
    high: float | None = None
    """Upper end of the same interval."""
    chance: float | None = None
    """The same figure with shuffled labels."""
    p_value: float | None = None
    """Share of the shuffles that did as well as the median repeat, the real outcome included."""
    above_chance: bool | None = None
    """Whether p ≤ 0.05; null where there are too few permutations to tell."""
    standing: Literal["best", "tied", "worse"] | None = None
    """Among the selectors: `tied` where a paired t-test (p = 0.01) cannot tell it from the best.
    Null behind the best where there are too few repeats for that test."""
    reason: str | None = None
    """Why a figure is null."""


class Provenance(Model):
    """Enough to run the study again."""

    dataset_sha256: str
    """Hash of the values, names, labels and design."""
    test_dataset_sha256: str | None
    """The same for the test set, if one was used."""
    job: dict[str, Any]
    """The job, with every default filled in."""
    versions: dict[str, str]
    """Versions of Stabcore and of the libraries behind its numbers."""


Conclusion = Literal["signal", "depends", "no_signal", "confounded", "too_few_samples"]


class Verdict(Model):
    """Whether there is anything to find: one test at 5%, whatever selectors and k were tried."""

    conclusion: Conclusion
    """`depends`: there is a signal, with its list and signature, but `depends_on` could account for
    it. `confounded`: the outcome cannot be told from the batch, the cohort or a covariate."""
    p_value: float | None
    """Null where there was nothing to test."""
    n_discoveries: int
    """Features at q ≤ 0.05."""
    test: Test | None = None
    """What `p_value` is from: shuffles of the outcome, for each feature or for each pair of them
    too, or the textbook distribution where there are too few samples to shuffle."""
    pair: list[str] = Field(default=[])
    """Two features whose product gave a `signal` that none gave alone; one, for its square."""
    pattern: Pattern | None = None
    """Where subjects are followed over visits: which of the two the list and the signature use."""
    adjusted_for: list[str] = Field(default=[])
    """The columns that were taken into account, as terms or as the unit of evidence."""
    depends_on: list[str] = Field(default=[], examples=[["pam50"]])
    """For `depends`, the columns that matter most, or `the choice of features`. Run the job again
    with them in `decline` if they follow from the outcome, or in `covariates` if not."""
    not_ruled_out: list[str] = Field(default=[])
    """Columns that nearly coincide with the outcome, so that a signal could as well be theirs."""
    text: str
    """The conclusion and its reasons, in plain words."""

    @property
    def has_signal(self) -> bool:
        """Whether the study has a list to offer."""
        return self.conclusion in ("signal", "depends")

    @property
    def doubts_features(self) -> bool:
        """Whether they seem picked on these samples, none of which is then truly held out."""
        return CHOICE_OF_FEATURES in self.depends_on


class Adjusted(Model):
    """The second analysis. It also adjusts for the other columns that go with the outcome."""

    columns: list[str] = Field(examples=[["pam50", "grade"]])
    """Those further columns, the one that explains most first."""
    conclusion: Conclusion
    p_value: float | None
    n_discoveries: int
    share_explained: float | None
    """How much of the leading features' differences the columns account for together. Noise can
    take it below 0 or above 1. Null where the study has no signal."""
    shares: dict[str, float]
    """The same for each column alone."""


class EvidenceCell(Model):
    """The samples with one value of a column, and one outcome."""

    level: str
    """For a number, a third of the samples by its range."""
    outcome: str
    """A class, `event` or `censored`, or half of the samples by the response's range."""
    n_samples: int
    score: float | None
    """Their mean score on the leading features, in standard deviations of all samples."""


class ColumnEvidence(Model):
    """A column that the verdict names, against the outcome."""

    column: str
    cells: list[EvidenceCell]


class Choice(Model):
    """A selector and a list length."""

    selector: str
    k: int | None
    """Null where the job has only measures on whole rankings."""
    stability: float | None
    """Null for a list of all features, which cannot vary."""
    accuracy: float | None
    """Its held-out performance, by the recommendation's `accuracy_metric`."""
    above_chance: bool | None
    """Whether both figures beat shuffled outcomes; null without permutations enough."""


class Recommendation(Model):
    """A selector and a list length. It is a list to take only where there is a signal."""

    stability_metric: str = Field(examples=["nogueira"])
    accuracy_metric: str | None = Field(examples=["auc"])
    sample_size: int
    choices: list[Choice]
    """First the recommended one, then those that no other beats on both figures."""
    rule: Rule = "shortest"
    """How the first was chosen: as the list of `panel`; as the most stable of those that perform
    about as well as the best; or for holding the verdict's `pair`. Versions before 0.3 took the
    `shortest` list that performed about as well as the best."""
    features: list[str] = Field(default=[], examples=[["TP53", "MYC"]])
    """The first choice's list on all samples, best first. Empty where the verdict advises none."""
    core: list[str] = Field(default=[], examples=[["TP53"]])
    """Those of `features` that four in five replicates' lists have too."""
    shortest: int | None = Field(default=None, examples=[5])
    """The fewest of `features`, from the first, whose signature does as well: within 0.01 of the
    whole list's performance, as is every length between. Null without a signature."""
    near_ties: list[str] = Field(default=[])
    """Selectors that do about as well, with a list of the same length."""
    standard_error: float | None = None
    """Of the best performance."""
    note: str
    """How far to trust it."""


class Performance(Model):
    """How well a signature will do on new samples, free of the optimism of having picked it."""

    metric: Literal["auc", "r2", "c_index"]
    value: float
    low: float
    """The lower end of the 95% interval."""
    high: float
    uncorrected: float
    """The list's own held-out figure. It is too high where the list won against others."""
    basis: Literal["resampling", "test_set", "cohorts"]
    """Which samples it was taken on: those held out, the test set, or each cohort in turn."""


class Answer(Model):
    """The list to take and how well it does, which a study gives before it has finished."""

    features: list[str] = Field(examples=[["TP53", "MYC"]])
    """Best first, as in the result's recommendation. Empty where the verdict advises none."""
    labels: list[str] | None
    """What people call each, if the file has that. A feature without a label has its name here."""
    performance: Performance | None
    """That of the signature, if there is one."""


class LengthPerformance(Performance):
    """That of the signature on the recommended selector's first k features."""

    k: int


class Interval(Model):
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float


class Calls(Model):
    """The samples of one class that got one call."""

    actual: str
    predicted: str
    count: int
    """Where samples were held out several times, the mean over those times, rounded."""
    share: Interval
    """Of the samples of that class."""


class ListResult(Model):
    """One list on the study's held-out samples."""

    name: str = Field(examples=["recommended"])
    features: list[str]
    unmatched: list[str] = Field(default=[])
    """The names in a given list that no feature has."""
    performance: Performance | None
    difference: Interval | None = None
    """Its performance less the recommended list's, on the same samples."""
    random_share: float | None
    """The share of random lists of its length that do as well."""


class Suspect(Model):
    """A sample to look up in the lab's records. The study kept it."""

    sample: str
    kind: Literal["label_contradicted", "unlike_all"]
    reason: str


class BlockResult(Model):
    """What one block finds alone, and what it adds. The models are of all the blocks' features."""

    name: str
    n_samples: int
    n_features: int
    p_value: float | None
    """Of the verdict's test on this block alone, among the samples that have it."""
    n_discoveries: int
    n_listed: int
    """Its features in the recommended list."""
    performance: Performance | None
    """Of a model of this block alone, on held-out samples that have it."""
    added: Interval | None
    """What a model of all blocks gains over one of the others, on the same samples."""


class SampleSizeNeed(Model):
    """The cohort size at which two independent cohorts' lists are forecast to reach a target."""

    selector: str
    k: int
    target: float
    """The Dice overlap to reach."""
    sample_size: int | None
    reason: str | None = Field(examples=["Beyond what this pilot can tell."])
    """Why the sample size is null."""


class Result(Model):
    """The figures of a finished study."""

    verdict: Verdict | None = None
    """Null under `"permutations": 0`, and in results of version 0.1."""
    rivals: list[Rival] = Field(default=[])
    """Each column that was examined as a rival explanation, and what was made of it."""
    adjusted: Adjusted | None = None
    """Null where no further column goes with the outcome, or the job has no second analysis."""
    evidence: list[ColumnEvidence] = Field(default=[])
    """For the first ten of the verdict's `depends_on`, and of its `not_ruled_out`."""
    performance: Performance | None = None
    """That of the signature, if there is one."""
    calls: list[Calls] = Field(default=[])
    """For classes: the signature's true and false calls, on the samples of `performance`."""
    validation_size: int | None = None
    """About how many new samples, in this mix, give `performance` to within 0.05 either way."""
    ceiling: Performance | None = None
    """That of the reference model, which uses all features. It needs the selector `panel`."""
    lengths: list[LengthPerformance] = Field(default=[])
    """What each further feature buys. `/signature?k=` serves the model of each."""
    blocks: list[BlockResult] = Field(default=[])
    """Empty unless the study is of several blocks."""
    suspects: list[Suspect] = Field(default=[])
    """Up to 100, by their ids."""
    lists: list[ListResult] = Field(default=[])
    """The recommended list, if there is one, and then those of the job's `lists`."""
    sets: SetSummary | None = None
    """Null unless the data set has sets of features, and the job has a verdict."""
    metrics: list[Metric]
    """One flat table."""
    recommendation: Recommendation | None
    """Null where no selector has a stability figure."""
    sample_size_needed: list[SampleSizeNeed]
    """For each selector and k, if the job asked for a forecast."""
    warnings: list[Notice]
    """What to know before trusting the figures."""
    provenance: Provenance
