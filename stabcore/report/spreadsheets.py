"""Results as CSV, a piece at a time. No name can become a formula."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Final

from stabcore.analyses.associations.table import Associations
from stabcore.base.cells import inert
from stabcore.base.records import FeatureRecord, RankingRecord
from stabcore.base.results import Metric
from stabcore.base.sets import SetRecord
from stabcore.base.signature import Prediction
from stabcore.report.labels import Labels

# Without it, Excel reads UTF-8 as the local code page.
BYTE_ORDER_MARK = "\ufeff"
ROWS_A_PIECE = 5000
# First what the report's table has. `higher_in` may be another class than `stands_apart`.
FEATURE_COLUMNS = (
    *("feature", "place", "stands_apart", "direction", "effect", "standardized_effect"),
    *("q_value", "replication", "frequency", "substitutes", "median_rank", "rank_low"),
    *("rank_high", "expected_false", "assumption", "higher_in", "mean_difference", "effect_size"),
    *("selector", "k", "sample_size", "label", "pattern", "standard_error", "low", "high"),
    *("adjusted_effect", "adjusted_q_value", "sets"),
)
ASSOCIATION_COLUMNS = (
    *("feature", "statistic", "p_value", "q_value", "stands_apart", "direction", "effect"),
    *("standardized_effect", "replication", "higher_in", "standard_error", "low", "high"),
    *("adjusted_effect", "adjusted_q_value"),
)


def metrics(rows: Iterable[Metric]) -> Iterator[str]:
    return _table(list(Metric.model_fields), (list(dict(row).values()) for row in rows))


def features(
    selector: str, k: int, sample_size: int, records: Iterable[FeatureRecord]
) -> Iterator[str]:
    def row(record: FeatureRecord) -> list[object]:
        substitutes = _listed(each.feature for each in record.substitutes)
        about = {
            "substitutes": substitutes,
            "sets": _listed(record.sets),
            "selector": selector,
            "k": k,
            "sample_size": sample_size,
        }
        return list(itemgetter(*FEATURE_COLUMNS)(dict(record) | about))

    return _table(FEATURE_COLUMNS, map(row, records))


def associations(
    table: Associations, labels: Labels, highest_q: float | None = None
) -> Iterator[str]:
    """With a column for each class's mean. `highest_q` keeps only the features up to that q."""
    classes = [name for first in table[:1] for name in first.class_means or {}]
    rows = (
        [
            *attrgetter(*ASSOCIATION_COLUMNS)(each),
            *(each.class_means or {}).values(),
            labels.by_name.get(each.feature),
            each.pattern,
        ]
        for start in range(0, len(table), ROWS_A_PIECE)
        for each in table[start : start + ROWS_A_PIECE]
        if highest_q is None or (each.q_value is not None and each.q_value <= highest_q)
    )
    return _table(
        [*ASSOCIATION_COLUMNS, *(f"mean_{name}" for name in classes), "label", "pattern"], rows
    )


def sets(records: Iterable[SetRecord]) -> Iterator[str]:
    columns = "set", "size", "direction", "q_value", "p_value", "score", "frequency", "pattern"
    rows = (
        [*attrgetter(*columns)(each), _listed(each.members), None if each is head else head.set]
        for head in records
        for each in (head, *head.folded)
    )
    return _table([*columns, "members", "folded_under"], rows)


def predictions(items: Sequence[Prediction]) -> Iterator[str]:
    """With a column for each class's probability."""
    columns = "sample", "score", "predicted", "outlier", "n_missing"
    classes = next((list(each.probabilities) for each in items if each.probabilities), [])
    has_risks = any(each.risk is not None for each in items)
    rows = (
        [
            *attrgetter(*columns)(each),
            *map((each.probabilities or {}).get, classes),
            _listed(each.reasons),
            *[each.risk] * has_risks,
        ]
        for each in items
    )
    shares = [f"probability_{name}" for name in classes]
    return _table([*columns, *shares, "reasons", *["risk"] * has_risks], rows)


def rankings(records: Iterable[RankingRecord], labels: Labels) -> Iterator[str]:
    rows = (
        (
            record.selector,
            record.replicate,
            record.ranks[place],
            feature,
            record.scores[place],
            _listed(record.members[place]) if record.members else None,
            labels.by_name.get(feature),
        )
        for record in records
        for place, feature in enumerate(record.features)
    )
    return _table(["selector", "replicate", "rank", "feature", "score", "members", "label"], rows)


def any_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Its header may hold users' text, so it is quoted as its cells are."""
    return _table(header, iter(rows), is_quoted=True)


def _table(
    header: Sequence[str], rows: Iterator[Sequence[object]], is_quoted: bool = False
) -> Iterator[str]:
    quoting: Final = csv.QUOTE_ALL if is_quoted else csv.QUOTE_MINIMAL
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerow(map(inert, header))
    yield BYTE_ORDER_MARK + text.getvalue()
    while piece := list(islice(rows, ROWS_A_PIECE)):
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([inert(cell) for cell in row] for row in piece)
        yield text.getvalue()


def _listed(names: Iterable[str]) -> str:
    # Not semicolons, at which a spreadsheet in much of Europe would start a new cell.
    return " | ".join(names)
