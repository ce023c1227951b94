"""The data set's rivals, as one job has used them."""

from collections.abc import Collection

from stabcore.base.model import Notice, listing
from stabcore.base.rivals import RESTATES, Rival
from stabcore.data.design import Design
from stabcore.data.design_words import gaps

# A covariate that more than this share of the samples lack qualifies the verdict.
MANY_MISSING = 0.1
SECOND = (
    "It goes with the outcome and may follow from it, so only the second analysis adjusts for it."
)


def rivals_in(design: Design, second: Collection[str], restating: Collection[str]) -> list[Rival]:
    """A job's `covariates` and `decline` overrule what was made of a column at the upload.

    `second` are the columns of its second analysis, and `restating` those that restate its outcome.
    """
    rows = []
    for rival in design.table.rivals:
        if rival.is_used and rival.column not in design.adjusted:
            reason = f"The job leaves it out. {rival.reason}"
            rival = rival.model_copy(update={"use": "none", "confounds": False, "reason": reason})
        elif not rival.is_used and rival.column in design.adjusted:
            rival = rival.model_copy(update={"use": "term", "reason": "The job asks for it."})
        elif rival.column in second:
            rival = rival.model_copy(update={"use": "none", "reason": SECOND})
        elif rival.column in restating:
            rival = rival.model_copy(update={"use": "restates_outcome", "reason": RESTATES})
        rows.append(rival)
    return rows


def unused_rivals(design: Design) -> list[Notice]:
    """Of those that were found to act, and that the job leaves out."""
    found = [r.column for r in design.table.rivals if r.is_used and r.source != "declared"]
    if not (unused := [name for name in found if name not in design.adjusted]):
        return []
    message = f"The job does not adjust for {listing(unused)}, which may explain what it finds."
    return [Notice(code="unused_rivals", message=message, count=len(unused))]


def incomplete_covariates(design: Design) -> list[Notice]:
    return [
        Notice(code="incomplete_covariates", message=text) for text in gaps(design, MANY_MISSING)
    ]
