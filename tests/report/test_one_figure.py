"""A figure that stands twice, in the report, the terminal or the console's card, is the same."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest

import stabcore
from api.console.cards import make_card

from .test_page import report, terminal, words

FIGURE, SHARE = r"(−?\d\.\d+)", r"(\d+)(?:%| in 100)"
METRIC = "(?:AUC|C-index|R²)"
# Each thing, and every wording that gives its figure. <k> is the list's length, and <short> that of
# its shortest part that does as well.
WORDINGS = {
    "performance": [
        rf"Its AUC is {FIGURE} \(95",
        rf"{FIGURE} is its {METRIC}",
        rf"all features together \({METRIC} {FIGURE} against",
        rf"the signature's {METRIC} is [^.]*(?:\.\d[^.]*)*?{FIGURE} with <k>\b",
        rf"curves? \(AUC\) is {FIGURE}",
        rf"The (?:C-index|R²) is {FIGURE}:",
        rf"(?:Finding \S+|others), (?:mean )?AUC {FIGURE}",
        rf"and was {FIGURE} \(95% confidence",
        rf"Selector {METRIC}(?: across cohorts)? [A-Zk].*? Panel (?:[★☆†] )?{FIGURE}",
        rf"Panel k Features added Overlap \(Dice\) {METRIC} 1 .*? <k> g\d[g\d, ]* \S+ {FIGURE}",
        rf"Shuffled {METRIC}(?: across cohorts)? ─.*? Panel [*! ]*\S+ \S+ [*! ]*{FIGURE}",
    ],
    "interval": [
        rf"{METRIC} (?:is \S+|on [^(]*) \(95% interval (\S+ to [\d.]+)\)",
        r"95% confidence interval (\S+ to [\d.]+)\)",
    ],
    "all features": [
        rf"all features together \({METRIC} \S+ against {FIGURE}",
        rf"All features, {FIGURE}",
    ],
    "short list": [
        rf"did as well in this study \({METRIC} {FIGURE}",
        rf"the signature's {METRIC} is [^.]*(?:\.\d[^.]*)*?{FIGURE} with <short>\b",
    ],
    "overlap": [
        rf"{SHARE} of the top <k> is shared by two resamples",
        rf"Selector Overlap \(Dice\) Matched.*? Panel (?:[★☆†] )?{FIGURE}",
        rf"Panel k Features added Overlap \(Dice\) {METRIC} 1 .*? <k> g\d[g\d, ]* {FIGURE}",
        rf"Shuffled {METRIC}(?: across cohorts)? ─.*? Panel [*! ]*{FIGURE}",
    ],
    "overlap by chance": [
        rf"nothing to find, it is {SHARE}",
        rf"Selector Overlap \(Dice\) Matched.*? Panel (?:[★☆†] )?\S+ \({FIGURE}\)",
        rf"Shuffled {METRIC}(?: across cohorts)? ─.*? Panel [*! ]*\S+ {FIGURE}",
    ],
    "discoveries": [r"features, (\d+) pass a false", r"(\d+) of the \d+ tested pass"],
    "samples": [r"· (\d+) samples ·", r"\), in (\d+) samples\.", r"Data on (\d+) samples"],
    "length": [
        r"Measure the (\d+) features",
        r"list is the top (\d+) by",
        r"The list was the (?:first )?(\d+) features",
    ],
    "sensitivity": [
        rf"{SHARE} of the case samples are found",
        rf"{SHARE} of case samples are found",
        rf"Sensitivity {SHARE}",
        rf"Called case Called control case (?:\d+, or )?{SHARE}",
    ],
    "specificity": [rf"{SHARE} of the others are cleared", rf"Specificity {SHARE}"],
    "cases missed": [
        rf"Wrong for[^:]*: {SHARE} of “case”",
        rf"Called control case [^(]*\([^)]*\) (?:\d+, or )?{SHARE}",
    ],
    "threshold": [r"from a probability of ([\d.]+\d)"],
    "validation size": [r"a validation study needs about ([\d,]+) samples"],
}


def drawn(seed, n_samples=72):
    """A middling signal in many features, on which two estimates of a figure would differ."""
    rng = np.random.default_rng(seed)
    values = pd.DataFrame(rng.normal(size=(n_samples, 40))).add_prefix("g")
    risk = rng.normal(size=n_samples)
    values.iloc[:, :12] += np.outer(risk, np.linspace(1.2, 0.4, 12))
    classes = np.where(risk + rng.normal(0, 0.5, n_samples) > 0, "case", "control")
    return values, risk, classes


@cache
def faces(kind):
    values, risk, classes = drawn(0)
    rng = np.random.default_rng(1)
    about = {
        "classes": {"y": classes},
        "threshold": {"y": classes, "decision": {"positive": "case", "specificity": 0.9}},
        "three classes": {"y": np.array(list("abc"))[np.digitize(risk, [-0.4, 0.4])]},
        "test set": {"y": classes, "test": drawn(2)[::2]},
        "cohorts": {"y": classes, "cohorts": np.repeat(list("xyz"), 24)},
        "batches": {"y": classes, "batches": np.tile(list("xyz"), 24)},
        "continuous": {"response": risk + rng.normal(0, 0.5, 72)},
        "survival": {"time": rng.exponential(np.exp(-1.5 * risk)), "event": rng.random(72) < 0.8},
    }[kind]
    selectors = ["cox_score" if kind == "survival" else "f_statistic", "panel"]
    done = stabcore.evaluate(values, selectors=selectors, resampling={"repeats": 3}, **about)
    page, card = report(done), make_card(done.result, done.archive)
    told = card.answer
    on_card = [told.headline, told.reason, told.advice, *told.steps]
    on_card += [f"{each.figure} {each.text}" for each in told.points]
    on_card += [f"{row[0]} {row[2][0]}" for row in card.threshold.rows] if card.threshold else []
    texts = {
        "report": words(page),
        "terminal": terminal(done),
        "console": " ".join(on_card),
    }
    return done.result.recommendation, texts


def found(kind, wording):
    """Each face and figure. A share in percent becomes the decimal that a table would give."""
    advice, texts = faces(kind)
    pattern = wording.replace("<k>", str(len(advice.features)))
    pattern = pattern.replace("<short>", str(advice.shortest))
    return [
        (face, f"{int(figure) / 100:.2f}" if SHARE in wording else figure)
        for face, text in texts.items()
        for figure in re.findall(pattern, text)
    ]


KINDS = [
    *("classes", "threshold", "three classes", "test set"),
    *("cohorts", "batches", "continuous", "survival"),
]


@pytest.mark.parametrize("kind", KINDS)
def test_each_thing_has_one_figure(kind):
    for thing, wordings in WORDINGS.items():
        figures = {(own, *each) for own in wordings for each in found(kind, own)}
        assert len({figure for *_, figure in figures}) <= 1, (thing, figures)
    for thing in ("performance", "interval", "overlap", "discoveries"):
        shown_in = {face for own in WORDINGS[thing] for face, _ in found(kind, own)}
        assert shown_in == {"report", "terminal", "console"}, thing


def test_every_wording_is_still_in_use():
    wordings = [each for own in WORDINGS.values() for each in own]
    assert [each for each in wordings if not any(found(kind, each) for kind in KINDS)] == []
