"""Examine, once for each data set, what else in its files might explain a finding."""

from stabcore.rivals.examination import examine, is_derived

__all__ = ["examine", "is_derived"]
