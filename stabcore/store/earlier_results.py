"""Stored results in today's terms, whichever release wrote them. The files stay as they are.

Versions 0.1 and 0.2 both call themselves 0.1.0, so each is known by what it lacks.
"""

import json

from stabcore.analyses.archive import Archive
from stabcore.analyses.associations.procedure import Procedure
from stabcore.base.model import Notice
from stabcore.base.records import FeatureRecord
from stabcore.base.results import Result, Test, Verdict
from stabcore.data.outline import Outline
from stabcore.sampling.resampling import FULL
from stabcore.store.outlines import from_version_3

NO_VERDICT = Notice(
    code="earlier_version", message="Version 0.1 ran this study. It had no verdict."
)


class StoredArchive(Archive):
    @property
    def is_of_0_1(self) -> bool:
        """Every later version tests each feature."""
        return not self.associations.arrays

    @property
    def procedures(self) -> list[Procedure]:
        """Version 0.2 recorded none. It moderated from 50 features on, and counts with a trend."""
        if (recorded := super().procedures) or not len(self.associations):
            return recorded
        is_moderated = len(self.associations) >= 50
        has_trend = is_moderated and self.outline.assay in ("counts", "sparse_counts")
        return [Procedure(block="", is_moderated=is_moderated, has_trend=has_trend)]

    def _read_outline(self, content: bytes) -> Outline:
        fields = json.loads(content)
        return Outline(**from_version_3(fields) if "unassigned" in fields["table"] else fields)

    def shortlist(
        self, selector: str, k: int | None = None, sample_size: int | None = None
    ) -> list[FeatureRecord]:
        """Version 0.1 had no places, and set the highest class against the others."""
        records = super().shortlist(selector, k, sample_size)
        if not self.is_of_0_1:
            return records
        listed = self.ranking(selector, FULL, k or self._contents.top_k[-1]).features
        places = {feature: place for place, feature in enumerate(listed, 1)}
        return [
            each.model_copy(
                update={"place": places.get(each.feature), "direction": "higher"}
                | {"stands_apart": each.higher_in, "effect": each.mean_difference}
                | {"standardized_effect": each.effect_size}
            )
            for each in records
        ]


def load_result(content: bytes, archive: StoredArchive) -> Result:
    """The result that a job stored as this JSON, with what its version did not record."""
    result = Result.model_validate_json(content)
    verdict = result.verdict
    if not verdict and archive.is_of_0_1:
        return result.model_copy(update={"warnings": [NO_VERDICT, *result.warnings]})
    if verdict and not verdict.test and verdict.p_value is not None and len(archive.associations):
        verdict = verdict.model_copy(update={"test": _test_of_0_2(verdict, archive)})
    return result.model_copy(update={"verdict": verdict})


def _test_of_0_2(verdict: Verdict, archive: Archive) -> Test:
    """By the words and the limits of that version, which must not follow today's."""
    if verdict.text.endswith("to shuffle, so this rests on normally distributed values."):
        return "textbook"
    table, n_features = archive.outline.table, len(archive.associations)
    outcome = table.outcome()
    n_units = len(set(zip(table.get("subject") or table.ids, outcome.levels, strict=True)))
    products = n_features**2 / 2 * 1000 * n_units * max(1, len(outcome.class_sizes) - 1)
    has_pairs = 2 <= n_features <= 250 and n_units >= 40 and products <= 2e10
    return "shuffles_with_pairs" if has_pairs else "shuffles"
