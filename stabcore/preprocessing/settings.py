"""The steps that a job asks for."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stabcore.base.errors import InputError
from stabcore.base.model import Model, listing
from stabcore.base.vocabulary import Assay
from stabcore.data.outline import Block, Outline

NORMALIZATIONS = {
    "tmm": "scaled to counts per million with TMM factors",
    "thinning": "thinned at random to a common depth",
    "median_ratio": "normalised by each sample's median ratio",
    "median_shift": "shifted to each sample's common level",
}
FILLS = {
    "median": "the median",
    "left_censored": "half the detection limit",
    "right_censored": "a cycle past the detection limit",
}


class Steps(Model):
    """Optional steps, in the order in which they run. Missing values are always filled in."""

    library_size: bool = False
    """Turn each sample's counts into counts per million."""
    normalization: Literal["tmm", "thinning", "median_ratio", "median_shift"] | None = None
    """Or remove each sample's depth or loading in a way that a few large features cannot sway.
    `median_shift` is for values that are logged already."""
    without_dominant: bool = False
    """For `thinning`: leave out of a sample's depth the few features that take much of it."""
    drop_rare: bool = False
    """Set aside features that are seen in under 5% of the samples, or in only one. After `tmm`,
    a feature is seen from the equivalent of 10 reads."""
    log2: bool = False
    """Replace x by log2(1 + x / pseudocount)."""
    pseudocount: Annotated[float, Field(ge=0)] | Literal["auto"] = 1.0
    """`auto` takes it from the smallest values. 0 gives log2(x), with a zero as a missing value."""
    imputation: Literal["median", "left_censored", "right_censored"] = "median"
    """A missing value takes the feature's median, or 1 less than its detection limit, which on a
    log2 scale is half of it. `right_censored` is for Ct values: 1 more than the limit."""
    unmeasured_panels: bool = False
    """With a censored imputation, a gap that covers a whole panel of a sample takes the mean."""
    clip: bool = False
    """Pull a wild value in to half a range beyond the feature's second most extreme value."""
    binarize: bool = False
    """Replace a value by 1 if it is above `threshold`, otherwise by 0."""
    threshold: float | None = None
    """The cut for `binarize`; by default each feature's training median."""

    @model_validator(mode="after")
    def _has_no_idle_field(self) -> Self:
        if self.threshold is not None and not self.binarize:
            raise ValueError("`threshold` has no effect without `binarize`")
        if self.pseudocount != 1 and not self.log2:
            raise ValueError("`pseudocount` has no effect without `log2`")
        if self.without_dominant and self.normalization != "thinning":
            raise ValueError("`without_dominant` has no effect without `thinning`")
        if self.unmeasured_panels and self.imputation == "median":
            raise ValueError("`unmeasured_panels` has no effect with the imputation `median`")
        if self.normalization == "median_shift" and (self.log2 or self.drop_rare):
            raise ValueError(
                "`median_shift` is for logged values, so without `log2` or `drop_rare`"
            )
        if self.library_size and self.normalization:
            raise ValueError("`library_size` is a normalisation too, so give one of the two")
        return self

    def check(self, block: Block) -> None:
        # Where a zero is a value that was not detected, so is the odd negative one.
        allows_strays = self.zeros_are_missing and self.normalization in (None, "median_ratio")
        if self.normalization == "median_shift" or (allows_strays and block.is_mostly_positive):
            return
        for step in ("library_size", "normalization", "drop_rare", "log2"):
            if getattr(self, step) and block.minimum < 0:
                raise InputError(
                    "negative-values",
                    f"`{step}` needs values of 0 or more, and the lowest is {block.minimum:g}. "
                    "The data may be logged or centred already.",
                    pointer=f"/preprocessing/{step}",
                )

    def gives_binary(self, block: Block) -> bool:
        rescales = self.normalizes or self.pseudocount != 1
        return self.binarize or (block.binary and not rescales and not self._censors(block))

    def keeps_zeros(self, block: Block) -> bool:
        is_shifted = self.normalization == "median_shift"
        return not (self.zeros_are_missing or is_shifted or self._censors(block))

    @property
    def normalizes(self) -> bool:
        return self.library_size or self.normalization is not None

    @property
    def zeros_are_missing(self) -> bool:
        return self.pseudocount == 0

    def in_words(self, block: Block) -> list[str]:
        """What is done to the values, each as it follows "values were"."""
        cut = "the median" if self.threshold is None else f"{self.threshold:g}"
        offsets: dict[float | str, str] = {0: "x", 1: "x + 1"}
        offset = offsets.get(self.pseudocount, "x + a pseudocount")
        fill = FILLS[self.imputation]
        has_gaps = block.n_missing > 0 or (self.zeros_are_missing and block.minimum <= 0)
        has_gaps |= self.imputation == "right_censored"
        steps = [
            "scaled to counts per million" * self.library_size,
            NORMALIZATIONS.get(self.normalization or "", ""),
            "filtered for features that are barely seen" * self.drop_rare,
            f"transformed to log2({offset})" * self.log2,
            f"imputed by {fill} where missing" * has_gaps,
            "clipped where far beyond all others" * self.clip,
            f"binarised at {cut}" * self.binarize,
        ]
        return list(filter(None, steps))

    def _censors(self, block: Block) -> bool:
        return self.imputation == "right_censored" or (
            self.imputation != "median" and block.n_missing > 0
        )


class BlockSettings(Steps):
    """The steps of one block."""

    assays: dict[Assay, Steps] = Field(default={}, exclude_if=lambda own: not own)
    """Where its cohorts have several assays: steps that come first, for the samples of each. The
    assays are then brought to one scale, on which a low Ct is a high value."""

    @property
    def has_own_pseudocount(self) -> bool:
        """Whether the values end as log2(1 + x / pseudocount), with one that the product chose."""
        return self.pseudocount == "auto" and not self.binarize

    @model_validator(mode="after")
    def _reads_raw_values_once(self) -> Self:
        if self.assays and (self.normalizes or self.log2 or self.drop_rare):
            raise ValueError("beside `assays`, each assay has its own normalisation and logarithm")
        return self

    def check(self, block: Block) -> None:
        super().check(block)
        for part, steps in self.of_parts(block):
            steps.check(part)

    def gives_binary(self, block: Block) -> bool:
        return super().gives_binary(block) and (self.binarize or not self.assays)

    def keeps_zeros(self, block: Block) -> bool:
        return super().keeps_zeros(block) and not self.assays

    def in_words(self, block: Block) -> list[str]:
        parts = self.of_parts(block)
        own = [f"{step} ({part.assay})" for part, steps in parts for step in steps.in_words(part)]
        turned = ", with cycles turned round" * any(part.assay == "ct" for part, _ in parts)
        return own + [f"centred within each assay{turned}"] * bool(parts) + super().in_words(block)

    def of_parts(self, block: Block) -> list[tuple[Block, Steps]]:
        parts = block.parts or [block]
        return [(p, self.assays[p.assay]) for p in parts if p.assay and p.assay in self.assays]


class Preprocessing(BlockSettings):
    """The steps for every block that `blocks` does not name."""

    variance_filter: float = Field(default=0, ge=0, lt=1)
    """Share of the features, those of least training variance, to rank last unseen."""
    blocks: dict[str, BlockSettings] = Field(
        default={}, max_length=100, exclude_if=lambda own: not own
    )
    """Other steps for some blocks, by their names."""

    def of(self, block: Block) -> BlockSettings:
        return self.blocks.get(block.name, self)

    def check_all(self, outline: Outline) -> None:
        names = [block.name for block in outline.blocks if block.name]
        if unknown := sorted(self.blocks.keys() - names):
            message = f"The data set has no block {listing(unknown)}."
            pointer = "/preprocessing/blocks"
            raise InputError("unknown-block", message, pointer=pointer, candidates=names or None)
        for block in outline.blocks:
            self.of(block).check(block)

    def all_give_binary(self, outline: Outline) -> bool:
        return all(self.of(b).gives_binary(b) and not b.absent for b in outline.blocks)

    def all_keep_zeros(self, outline: Outline) -> bool:
        return all(self.of(block).keeps_zeros(block) for block in outline.blocks)

    def all_in_words(self, outline: Outline) -> list[str]:
        """What is done to the values of each block, each as it follows "values were"."""
        where: dict[str, list[str]] = {}
        for block in outline.blocks:
            for step in self.of(block).in_words(block):
                where.setdefault(step, []).append(block.name)
        words = [
            step + f" ({', '.join(names)})" * (len(names) < len(outline.blocks))
            for step, names in sorted(where.items(), key=lambda each: len(each[1]))
        ]
        filtered = f"filtered for the {self.variance_filter:.0%} least variable features"
        return words + [filtered] * bool(self.variance_filter)
