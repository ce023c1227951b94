"""Measure how stable a feature selection is."""

from importlib.metadata import version

__version__ = version("stabcore")
