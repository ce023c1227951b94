"""A result, indexed for reading, and the selector and k that the answer is about."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stabcore.analyses.archive import Archive
from stabcore.base.records import FeatureEffect, FeatureRecord
from stabcore.base.results import CROSS_COHORT, REPLICATION, Metric, Result, SampleSizeNeed
from stabcore.base.signature import Signature
from stabcore.data.design import Design
from stabcore.data.design_words import pairing
from stabcore.data.samples import Samples
from stabcore.outcomes import OUTCOMES, Outcome
from stabcore.planning.spec import StudySpec
from stabcore.report.labels import Labels
from stabcore.report.words.effects import EffectWords, kind_of
from stabcore.report.words.formatting import BASES, metric_title, selector_title


class Findings:
    """What the terminal can say of a study, even of one that ran on a server."""

    def __init__(
        self,
        result: Result,
        signature: Signature | None = None,
        labels: Labels | None = None,
        shortlist: Sequence[FeatureRecord] = (),
    ) -> None:
        """`shortlist` is that of the answer's selector and k."""
        self.result, self.signature, self.shortlist = result, signature, shortlist
        self.labels = labels or Labels({r.feature: r.label for r in shortlist if r.label})
        # Selectors stay as they were recorded: one may come from a package that is gone.
        self.job = job = result.provenance.job
        self.spec = StudySpec.model_validate(job | {"selectors": None, "preset": None})
        self.selectors: list[str] = [selector["name"] for selector in job["selectors"]]
        self.titles = {selector["name"]: selector_title(selector) for selector in job["selectors"]}
        self.top_k: list[int] = job["top_k"]
        self.sample_sizes: list[int] = job["sample_sizes"]
        self.measures: list[str] = job["measures"]
        self.sample_size = self.sample_sizes[-1]

        recommendation = result.recommendation
        self.choice = recommendation.choices[0] if recommendation else None
        self.selector = self.choice.selector if self.choice else self.selectors[0]
        self.k = (self.choice and self.choice.k) or self.top_k[-1]
        self.verdict = result.verdict
        self.has_signal = bool(self.verdict and self.verdict.has_signal)
        self.why_no_list = next((n.message for n in result.warnings if n.code == "no_list"), None)
        # Without a verdict there is a list, though nothing vouches for it.
        self.offers_list = (self.has_signal and not self.why_no_list) or not self.verdict
        self.above_chance = (
            self.has_signal if self.verdict else self.choice and self.choice.above_chance
        )
        self.accuracy_metric = recommendation.accuracy_metric if recommendation else None

    def tested_on(self, basis: str) -> str:
        """Which samples a figure of performance is from, as it follows that figure."""
        if self.verdict and self.verdict.doubts_features and basis != "test_set":
            return "on samples that may have helped to pick the features"
        return BASES[basis]

    @property
    def is_earlier(self) -> bool:
        """Whether version 0.1 or 0.2 ran the study, told by a setting that they lacked."""
        return "max_features" not in self.job

    def words_for(self, kind: type[Outcome]) -> EffectWords:
        units = {each.column for each in self.result.rivals if each.use == "unit"}
        is_adjusted = bool(set(self.spec.covariates or ()) - units)
        return EffectWords(kind, self.spec.contrast, is_adjusted, self._of_counts)

    @property
    def _of_counts(self) -> bool:
        steps = self.spec.steps
        return all(each.has_own_pseudocount for each in steps.blocks.values() or [steps])

    @property
    def tests_the_signature(self) -> bool:
        """Whether a test set judged the locked signature, and not, as before 0.4, the folds'."""
        return bool(self.result.provenance.test_dataset_sha256) and "subgroups" in self.job

    @property
    def stability_metric(self) -> str:
        """The measure to tell the story in. Dice, a plain share, reads most easily."""
        chosen_by = self.result.recommendation and self.result.recommendation.stability_metric
        return next((m for m in ("dice", chosen_by) if m and m in self.measures), self.measures[0])

    def named(self, selector: str) -> str:
        """Its title, with the name that the API knows it by."""
        title = self.titles[selector]
        return title if title.lower() == selector.lower() else f"{title} ({selector})"

    @cached_property
    def outcome_type(self) -> type[Outcome] | None:
        """Told by the score that the job measured, if it measured one."""
        kinds = OUTCOMES.values()
        fitting = (o for o in kinds for m in self.metrics if m.endswith(o.performance.name))
        return next(fitting, None)

    @property
    def listed(self) -> list[FeatureRecord]:
        """The features to take, best first."""
        placed = [each for each in self.shortlist if each.place and self.offers_list]
        return sorted(placed, key=lambda each: each.place or 0)

    def direction(self, feature: FeatureEffect) -> str:
        """In folds, where the study took the logarithms itself and so knows their base."""
        words, steps = self.words_for(kind_of(feature)), self.spec.steps
        own = steps.blocks.get(feature.feature.partition(":")[0], steps)
        is_ratio = own.log2 and own.pseudocount in (0, "auto") and not own.binarize
        is_level = feature.stands_apart and feature.pattern != "change" and not words.interaction
        if not (is_ratio and is_level and feature.effect):
            return words.direction(feature)
        folds = 2 ** abs(feature.effect)
        return f"{folds:,.{2 if folds < 1.1 else int(folds < 10)}f}-fold {words.direction(feature)}"

    def title_of(self, metric: str) -> str:
        """A metric that is named like the signature's figure, but is another, says so."""
        performance, title = self.result.performance, metric_title(metric)
        if not performance or metric.removeprefix(CROSS_COHORT) != performance.metric:
            return title
        row = self.row(metric)
        if not row or row.value == performance.uncorrected:
            return title
        if self.signature and self.signature.clinical:
            return f"{title}, list alone"
        return title if metric.startswith(CROSS_COHORT) else f"{title} of resampled models"

    def row(
        self,
        metric: str | None,
        selector: str | None = None,
        k: int | None = None,
        sample_size: int | None = None,
    ) -> Metric | None:
        """By default for the answer's selector, k and sample size. A figure without k suits any."""
        if metric and metric.startswith(CROSS_COHORT):
            sample_size = self._n_in_cohorts
        place = metric, selector or self.selector, sample_size or self.sample_size
        return self._rows.get((*place, k or self.k)) or self._rows.get((*place, None))

    def column(self, metric: str | None, k: int | None = None) -> list[Metric]:
        """Every selector's figure, where it is defined."""
        return defined([self.row(metric, selector, k) for selector in self.selectors])

    def forecast(self, selector: str | None = None) -> list[Metric]:
        """At the answer's k, from the smallest cohort up."""
        wanted = REPLICATION, selector or self.selector, self.k
        rows = [row for row in self.result.metrics if (row.metric, row.selector, row.k) == wanted]
        return sorted(rows, key=lambda row: row.sample_size)

    @property
    def need(self) -> SampleSizeNeed | None:
        needs = {(need.selector, need.k): need for need in self.result.sample_size_needed}
        return needs.get((self.selector, self.k))

    @cached_property
    def metrics(self) -> list[str]:
        return list(dict.fromkeys(row.metric for row in self.result.metrics))

    @cached_property
    def _n_in_cohorts(self) -> int | None:
        rows = (row for row in self.result.metrics if row.metric.startswith(CROSS_COHORT))
        return next((row.sample_size for row in rows), None)

    @cached_property
    def _rows(self) -> dict[tuple[str | None, str, int, int | None], Metric]:
        return {(r.metric, r.selector, r.sample_size, r.k): r for r in self.result.metrics}


class Headcount(NamedTuple):
    n_samples: int
    n_subjects: int


class FullFindings(Findings):
    """With the study's archive. Every sentence and chart of the report is made from this."""

    def __init__(self, result: Result, archive: Archive) -> None:
        super().__init__(result, archive.signature, Labels.of(archive.outline))
        self.archive, self.outline = archive, archive.outline
        self.outcome = archive.outline.table.outcome()
        records = archive.shortlist(self.selector, self.k) if self.offers_list else []
        self.shortlist = self.labels.on(records)
        self.cohorts = archive.cohorts if self.offers_list else None
        self.design = Samples.of(self.outline.table, adjusted=self.spec.covariates or ()).design
        self.terms = list(dict.fromkeys(term.column for term in self.design.terms))
        """The columns that were adjusted for. Subjects and other units are not among them."""
        self.pairing = pairing(self.design) if len(archive.associations) else ""
        """Where the tests compared within subjects, that in words."""
        words = self.words_for(type(self.outcome))
        self.words = replace(words, is_adjusted=bool(self.terms or self.pairing))

    def in_chart(self, feature: str) -> str:
        """Where room is short: without the words that all blocks' names start with."""
        first, *others = (block.name and f"{block.name}:" for block in self.outline.blocks)
        ends = (at + 1 for at, letter in enumerate(first) if not letter.isalnum())
        start = max((at for at in ends if all(o.startswith(first[:at]) for o in others)), default=0)
        return self.labels.beside(feature) if feature in self.labels.by_name else feature[start:]

    @property
    def strata(self) -> list[str]:
        """The batch and the cohort, where the study adjusts for them."""
        columns = self.outline.table.columns
        return [c.name for c in columns if c.role in ("batch", "cohort") and c.name in self.terms]

    @property
    def is_on_change(self) -> bool:
        return bool(self.verdict and self.verdict.pattern == "change")

    @cached_property
    def without_change(self) -> list[Headcount]:
        """Those with one visit, where a change was studied: in the study, and in any test set."""
        designs = [self.design if self.spec.pattern != "level" else None]
        if test := self.archive.tested:
            own = Design.of(test.table, np.zeros(len(test.table.ids), int), (), False)
            designs.append(own if self.is_on_change else None)
        alone = (each.followed[0][each.lacks_change] if each else np.empty(0) for each in designs)
        return [Headcount(len(subjects), len(set(subjects))) for subjects in alone]

    @property
    def n_untested(self) -> int:
        is_tested = self.verdict and self.verdict.test
        return len(self.outline.features) - len(self.archive.associations) if is_tested else 0

    @cached_property
    def uploaded_outcome(self) -> Outcome:
        """The studied samples' own, where the question made a response of it."""
        if not self.spec.contrast or self.outcome.class_sizes:
            return self.outcome
        table, studied = self.archive.whole_outline.table, set(self.outline.samples)
        return table.take(at for at, name in enumerate(table.ids) if name in studied).outcome()

    @cached_property
    def replicates(self) -> list[int]:
        """Those at the answer's sample size."""
        records = self.archive.replicates()
        return [each.replicate for each in records if each.sample_size == self.sample_size]


def standing(row: Metric | None) -> str | None:
    """Versions before 0.3 called a figure `tied` even where it had no repeats to test."""
    return row.standing if row and (row.standing != "tied" or row.low is not None) else None


def defined(rows: Sequence[Metric | None]) -> list[Metric]:
    return [row for row in rows if row and row.value is not None]
