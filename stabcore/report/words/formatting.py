"""Numbers and names as a reader wants them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from stabcore.base.results import CROSS_COHORT, Metric
from stabcore.measures import MEASURES

METHOD_TITLES = {
    "f_statistic": "F statistic",
    "moderated_t": "Moderated t",
    "wilcoxon": "Rank test",
    "cox_score": "Cox score",
    "elastic_net": "Elastic net",
    "panel": "Panel",
    "random_forest": "Random forest",
    "relief": "Relief",
    "relieff": "ReliefF",
    "mrmr": "mRMR",
    "svm": "SVM weights",
    "svm_rfe": "SVM-RFE",
    "diff_criterion": "Diff-criterion",
    "mutual_information": "Mutual information",
}
BASES = {
    "resampling": "on held-out samples",
    "test_set": "on the test set",
    "cohorts": "on cohorts that the model had not seen",
}
_WORDS = {"svm": "SVM", "knn": "k-NN", "auc": "AUC", "r2": "R²"}
_TITLES = {
    "dice": "Overlap (Dice)",
    "hamming": "Hamming distance",
    "c_index": "C-index",
    "precision_true": "Precision, true features",
    "recall_true": "Recall, true features",
    "precision_relevant": "Precision, relevant features",
    "recall_relevant": "Recall, relevant features",
}
_NAMES = {
    "dice": "Dice overlap",
    "matched_correlation": "matched correlation",
    "hamming": "Hamming distance",
    "cosine": "cosine similarity",
    "pearson": "Pearson correlation of scores",
    **{name: f"{name.title()} correlation" for name in ("spearman", "kendall")},
    **{name: f"{name.title()} index" for name in ("jaccard", "ochiai", "kuncheva", "nogueira")},
}


def metric_title(metric: str) -> str:
    if metric.startswith(CROSS_COHORT):
        return f"{metric_title(metric.removeprefix(CROSS_COHORT))} across cohorts"
    text = " ".join(_WORDS.get(word, word) for word in metric.split("_"))
    return _TITLES.get(metric, text if text.startswith("k-") else capital(text))


def selector_title(selector: Mapping[str, Any]) -> str:
    """For a selector of a job. One that the user named keeps that name."""
    name, method = str(selector["name"]), selector["method"]
    if name not in (method, f"E-{method}", f"G-{method}", f"GE-{method}"):
        return name
    variants = " ensemble" * bool(selector["ensemble"]) + " on groups" * bool(selector["groups"])
    return str(METHOD_TITLES.get(method, method)) + variants


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def measure_name(measure: str) -> str:
    """As it stands in a sentence."""
    return _NAMES.get(measure, f"{measure} measure")


def axis_title(metric: str) -> str:
    is_distance = metric in MEASURES and not MEASURES[metric].higher_is_better
    return metric_title(metric) + (" (lower is more stable)" if is_distance else "")


def decimal(value: float | None, digits: int = 2) -> str:
    if value is None:
        return "–"
    # 1.00 would claim that two lists are the same, or share nothing.
    digits += 0.995 <= value < 0.9995
    return f"{value:z.{digits}f}".replace("-", "−")


def number(value: float | None, digits: int = 3) -> str:
    """To significant digits, for a figure of any size."""
    if value is None:
        return "–"
    rounded = float(f"{value:.{digits}g}")
    text = f"{rounded:z,.10g}" if 1e-4 <= abs(rounded) < 1e6 else f"{rounded:z.{digits}g}"
    return text.replace("e+0", "e").replace("e-0", "e-").replace("e+", "e").replace("-", "−")


def effect(value: float | None) -> str:
    """In the data's own units, which can be of any size."""
    return (
        decimal(value)
        if value is None or 0.1 <= abs(value) < 100
        else number(value, 2 + (abs(value) > 1))
    )


def probability(value: float | None) -> str:
    """A p- or q-value. It never rounds to the other side of 0.05."""
    if value is None:
        return "–"
    if value < 0.001:
        return "<0.001"
    return number(max(value, 0.051) if value > 0.05 else value, 2)


def percent(value: float | None) -> str:
    """Never rounds to none or all what is not."""
    if value is None:
        return "–"
    if 1e-9 < value <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= value < 1 - 1e-9 else f"{value:z.0%}"


def exact_percent(share: float) -> str:
    """For a setting, such as 97.5% or 0.2%, which a whole percent would misstate."""
    return f"{100 * share:.3g}%" if share < 0.99 else f"{100 * share:.6g}%"


def in_hundred(share: float) -> str:
    """Such as "12 in 100". Like `percent`, it never rounds to none or all what is not."""
    shown = percent(share).removesuffix("%").replace("<", "under ").replace(">", "over ")
    return f"{shown} in 100"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def series(items: Iterable[object]) -> str:
    """a, b and c. Nothing gives no text."""
    *most, last = list(map(str, items)) or [""]
    return f"{', '.join(most)} and {last}" if most else last


def why_undefined(rows: Iterable[Metric]) -> str:
    """Each reason once, however many figures it holds for."""
    return " ".join(dict.fromkeys(row.reason for row in rows if row.value is None and row.reason))


def first_of(shown: int, total: int, things: str) -> str:
    return f" It shows {shown:,} of the {total:,} {things}." if shown < total else ""


def shared_by(k: int) -> str:
    """What follows a Dice overlap of lists of length k."""
    if k == 1:
        return "of the time, the same feature comes first in"
    return f"of the top {k:,} is shared by"


def printable(text: str) -> str:
    """Control characters would steer a terminal, and are not allowed in SVG."""
    return "".join(each if each.isprintable() else " " for each in text)


def labels(names: Sequence[str], most: int) -> list[str]:
    """Each in `most` letters. Where two would read alike, each shows where it differs."""
    whole = [printable(name) for name in names]
    short = [_elided(name, most) for name in whole]
    found = []
    for name, label in zip(whole, short, strict=True):
        rivals = [
            other for other, its in zip(whole, short, strict=True) if its == label and other != name
        ]
        start = max((_shared_start(name, other) for other in rivals), default=0) - most // 4
        found.append(_elided(f"…{name[max(1, start) :]}", most) if rivals else label)
    return found


def _elided(name: str, most: int) -> str:
    tail = (most - 1) // 2
    return name if len(name) <= most else f"{name[: most - 1 - tail]}…{name[-tail:]}"


def _shared_start(first: str, second: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
