"""Selectors that ran outside Stabcore, and the figures of their whole sets."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stabcore.base.results import Metric
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import decimal, metric_title, series
from stabcore.report.words.topics.base import Section, Table, Topic


def _outside(findings: FullFindings) -> list[dict[str, Any]]:
    return [each for each in findings.job["selectors"] if each["method"] == "external"]


def _methods(findings: FullFindings) -> Iterator[str]:
    if outside := _outside(findings):
        yield (
            f"{series(each['name'] for each in outside)} ran outside Stabcore, on the preprocessed "
            "training sets, without being told which outcomes were shuffled."
        )
    if unranked := [each["name"] for each in outside if not each["ranked"]]:
        yield (
            f"The sets of {series(unranked)} were judged whole. For lists of a given length, their "
            "features were ordered by a test of each alone in the training set."
        )


def _sections(findings: FullFindings) -> Iterator[Section]:
    names = [each["name"] for each in _outside(findings) if not each["ranked"]]
    whole = {
        (row.selector, row.metric): row
        for row in findings.result.metrics
        if row.k is None and row.sample_size == findings.sample_size and row.selector in names
    }
    if not whole:
        return
    metrics = list(filter(None, [findings.stability_metric, findings.accuracy_metric]))
    metrics = [metric for metric in metrics if (names[0], metric) in whole]
    rows = [
        (name, _sizes(findings, name), [_figure(whole[name, metric]) for metric in metrics])
        for name in names
    ]
    caption = "Each figure is followed by what shuffled outcomes give."
    table = Table("Whole sets", ["Selector", *map(metric_title, metrics)], rows, caption)
    yield Section(
        "sets", "Selectors that choose their own number of features", "", [table], "selectors"
    )


def _sizes(findings: FullFindings, name: str) -> str:
    sizes = [len(findings.archive.ranking(name, at).features) for at in findings.replicates]
    return f"Sets of {min(sizes):,} to {max(sizes):,}, with a median of {np.median(sizes):,g}"


def _figure(row: Metric) -> str:
    return f"{decimal(row.value)} ({decimal(row.chance)})"


TOPIC = Topic(_methods, sections=_sections)
