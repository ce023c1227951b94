"""The study's one verdict, and its reasons in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from stabcore.analyses.associations.units import UnitDesign
from stabcore.base.question import Pattern, Question
from stabcore.base.results import LEVEL, Adjusted, Test, Verdict
from stabcore.base.rivals import CHOICE_OF_FEATURES
from stabcore.data.design_words import matched_on, pairing
from stabcore.data.samples import Samples

# The normal quantile for a power of 80%.
POWER_QUANTILE = 0.8416
TEXTBOOK_ONLY = (
    " There are too few samples to shuffle, so this rests on normally distributed values."
)
MOST_NAMED, MOST_CLASSES = 3, 5
_DECLINE = "name it in the job's `decline`."


def confounded(samples: Samples) -> Verdict:
    """Names the columns that leave no contrast by themselves, or else all of them."""
    technical = [rival.column for rival in samples.design.rivals if rival.confounds]
    alone = technical or [
        name
        for name in samples.design.adjusted
        if not UnitDesign.of(replace(samples, design=samples.design.only([name]))).contrast.rank
    ]
    noun = samples.noun
    text = (
        f"{_capital(noun)} cannot be told apart from {_named(alone or samples.design.adjusted)}: "
        "any difference between the samples could be due to either. No analysis can separate the "
        "two. That takes samples in which they do not coincide."
    )
    text += f" If it is no technical matter, {_DECLINE}" * bool(technical)
    return Verdict(conclusion="confounded", p_value=None, n_discoveries=0, text=text)


def taken_away(verdict: Verdict, without: Verdict, columns: Sequence[str]) -> Verdict:
    """`without` is the signal that there would be if these columns were left alone."""
    which = "that column" if len(columns) == 1 else "one of them"
    text = (
        f"{verdict.text} Without {_named(columns)} there would seem to be a signal "
        f"({_p(without.p_value or 0)}). If {which} follows from the outcome, {_DECLINE}"
    )
    return verdict.model_copy(update={"text": text})


def beside(verdict: Verdict, second: Adjusted | None) -> Verdict:
    """Names a signal that only the second analysis finds."""
    if not second or second.conclusion != "signal":
        return verdict
    text = (
        f"{verdict.text} With an adjustment for {_some(second.columns)} there would seem to be a "
        f"signal ({_p(second.p_value or 0)}). Adjusting for something that follows from the "
        "outcome can invent one, so trust that only if you know that it came first."
    )
    return verdict.model_copy(update={"text": text})


def depending(verdict: Verdict, samples: Samples, second: Adjusted, columns: list[str]) -> Verdict:
    """A signal that these columns could account for."""
    it, follows = ("they", "follow") if columns[1:] else ("it", "follows")
    share = second.share_explained or 0
    part = "all" if share > 0.9 else "most" if share > 0.5 else "much"
    left = "what is left of the signal could be chance"
    if second.conclusion == "signal":
        left = f"only {second.n_discoveries:,} of the {verdict.n_discoveries:,} are left"
    text = (
        f"{verdict.text} But {_some(columns)} could account for {part} of that. If {it} {follows} "
        f"from {samples.noun}, as a symptom does, take the list. If {it} came first, as a batch or "
        f"a way of recruiting does, {left}."
    )
    return verdict.model_copy(update={"conclusion": "depends", "depends_on": columns, "text": text})


def picked(verdict: Verdict, samples: Samples) -> Verdict:
    text = (
        f"{verdict.text} The table has no weak features, as if they had been picked for going with "
        f"{samples.noun} in these same samples. If they were, noise would look the same, and no "
        "p-value or performance here can be trusted: upload all the features that were measured. "
        "If they were picked on other samples, take the list."
    )
    columns = [CHOICE_OF_FEATURES, *verdict.depends_on]
    return verdict.model_copy(update={"conclusion": "depends", "depends_on": columns, "text": text})


def restated(verdict: Verdict, samples: Samples, columns: list[str]) -> Verdict:
    if not columns:
        return verdict
    it, coincides = ("they", "coincide") if columns[1:] else ("it", "coincides")
    text = (
        f"{verdict.text} The study cannot rule out {_some(columns)} as the cause, as {it} nearly "
        f"{coincides} with {samples.noun}."
    )
    return verdict.model_copy(update={"not_ruled_out": columns, "text": text})


def in_context(
    verdict: Verdict,
    samples: Samples,
    question: Question | None,
    by_pattern: Mapping[Pattern, float | None],
) -> Verdict:
    """With the question that it answers, and what it rests on where subjects are followed."""
    design, text = samples.design, [question.in_words()] if question else []
    if design.matched_sets is not None:
        text.append(f"The study has {pairing(design)}.")
    text.append(verdict.text)
    pattern: Pattern | None = None
    if design.course:
        pattern = "change" if design.on_change else "level"
        nouns = {"level": "average level", "change": f"change over {design.table.visit!r}"}
        tested = [f"{nouns[name]} ({_p(p)})" for name, p in by_pattern.items() if p is not None]
        if tested:
            text.append(f"Subjects were compared by their {' and by their '.join(tested)}.")
        if len(tested) > 1:
            text.append("Since that gives two tries, the study's p is twice the smaller.")
            text += [
                f"The list goes by the {pattern}, which has more evidence."
            ] * verdict.has_signal
    found = {"adjusted_for": list(design.adjusted), "pattern": pattern, "text": " ".join(text)}
    return verdict.model_copy(update=found)


def too_few(samples: Samples, units: UnitDesign) -> Verdict:
    text = (
        f"With {_units(samples, units)}{_design(samples, ' and the adjustment for')}, no result "
        "could have been significant, however large the effect. The study needs more of them."
    )
    return Verdict(conclusion="too_few_samples", p_value=None, n_discoveries=0, text=text)


def nothing_varies() -> Verdict:
    text = "No feature varies between the samples, once they are preprocessed and adjusted."
    return Verdict(conclusion="no_signal", p_value=1, n_discoveries=0, text=text)


def signal(
    samples: Samples,
    p_value: float,
    q_values: np.ndarray,
    n_features: int,
    pair: list[str],
    test: Test,
) -> Verdict:
    """`pair` names the features whose product gave the verdict, if one did."""
    n_found = int((q_values <= LEVEL).sum())
    if pair:
        how = f"the spread of {pair[0]!r}" if len(pair) == 1 else f"{pair[0]!r} with {pair[1]!r}"
        found = f"The evidence is in {how}, and not in the level of any one feature."
    elif n_found:
        verb = "passes" if n_found == 1 else "pass"
        found = (
            f"Of {n_features:,} features, {n_found:,} {verb} a false discovery rate of 5%, which "
            "means that at most about one in 20 such discoveries is due to chance."
        )
        if n_untested := n_features - len(q_values):
            were = "was" if n_untested == 1 else "were"
            found += f" Of the others, {n_untested:,} {were} too rare or constant to test."
    else:
        found = "The evidence is spread out: no one feature passes a false discovery rate of 5%."
    groups = _groups(samples)
    claim = f"The {groups} differ" if groups else f"Some features go with {samples.noun}"
    text = f"{claim}{_design(samples)} ({_p(p_value)}). {found}{_caveat(test)}"
    return Verdict(
        conclusion="signal", p_value=p_value, n_discoveries=n_found, test=test, pair=pair, text=text
    )


def no_signal(
    samples: Samples, units: UnitDesign, p_value: float, critical: float, test: Test
) -> Verdict:
    """`critical` is the F that the best feature would have had to pass."""
    needed = (
        np.sqrt(critical * units.contrast.rank) + POWER_QUANTILE
    ) ** 2 / units.contrast.share_left
    correlation = np.sqrt(needed / (needed + len(units.outcome)))
    within = ", within subjects," * (samples.design.matched_sets is not None)
    groups = _groups(samples)
    claim = f"The {groups} differ" if groups else f"The features go with {samples.noun}"
    text = (
        f"{claim} no more than they could by chance{_design(samples)} ({_p(p_value)}). With "
        f"{_units(samples, units)}, one feature would have needed "
        f"{units.contrast.detectable(correlation)}{within} to be found four times in five. "
        f"Smaller effects may exist.{_caveat(test)}"
    )
    return Verdict(conclusion="no_signal", p_value=p_value, n_discoveries=0, test=test, text=text)


def _caveat(test: Test) -> str:
    return TEXTBOOK_ONLY * (test == "textbook")


def _units(samples: Samples, units: UnitDesign) -> str:
    if samples.design.subjects is not None and samples.design.repeats_subjects:
        found = [rival.column for rival in samples.design.rivals if rival.use == "unit"]
        noun = f"units of {_named(found)}" if found else "subjects"
        return f"{samples.design.subjects.max() + 1:,} {noun}"
    return f"{len(units.outcome):,} samples"


def _groups(samples: Samples) -> str:
    """What was compared with what, if the question is about classes."""
    names = sorted(samples.outcome.class_sizes)
    if not names or (samples.question and samples.question.interaction):
        return ""
    return f"{_named(names)} samples" if len(names) <= MOST_CLASSES else f"{len(names)} classes"


def _design(samples: Samples, lead: str = ", after allowing for") -> str:
    columns = [name for name in samples.design.adjusted if name not in matched_on(samples.design)]
    return f"{lead} {_named(columns)}" if columns else ""


def _named(columns: Sequence[str]) -> str:
    *most, last = map(repr, columns)
    return f"{', '.join(most)} and {last}" if most else last


def _some(columns: Sequence[str]) -> str:
    if len(columns) <= MOST_NAMED + 1:
        return _named(columns)
    return (
        f"{', '.join(map(repr, columns[:MOST_NAMED]))} and {len(columns) - MOST_NAMED} more columns"
    )


def _p(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
