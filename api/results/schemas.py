from pydantic import Field

from api.paging import Page, PageQuery
from stabcore.base.model import Model
from stabcore.base.records import FeatureRecord


class RankingFilter(Model):
    selector: str | None = Field(default=None, examples=["f_statistic"])
    """A selector's name. By default, all of them."""
    replicate: str | None = Field(default=None, pattern=r"^([0-9]{1,9}|full)$", examples=["full"])
    """A number from 0, or `full` for the ranking on all samples. By default, all of them."""
    top: int | None = Field(default=None, ge=1, examples=[50])
    """Cut each ranking to this many features. By default, the whole ranking."""


class FeatureFilter(Model):
    selector: str | None = Field(default=None, examples=["f_statistic"])
    """A selector's name. By default, the recommended one."""
    k: int | None = Field(default=None, ge=1, examples=[10])
    """One of the job's `top_k`. By default, the recommended one."""
    sample_size: int | None = Field(default=None, ge=1)
    """One of the job's `sample_sizes`. By default, the largest."""


class RankingQuery(RankingFilter, PageQuery):
    pass


class FeatureQuery(FeatureFilter, PageQuery):
    pass


class Shortlist(Page[FeatureRecord]):
    """A page of one selector's features at one list length."""

    selector: str
    k: int
    sample_size: int
