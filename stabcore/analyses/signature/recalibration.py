"""Set a transferred signature's cut, level or baseline hazard, by whichever outcomes are known."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from stabcore.analyses.signature.decision import FIGURES
from stabcore.analyses.signature.mixture import Mixture
from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.signature import Signature
from stabcore.data.levels import as_known
from stabcore.data.table import SampleTable
from stabcore.data.units import factor, is_known, split_unit
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes import OUTCOMES, Outcome, outcome_with
from stabcore.outcomes.classes import Classes

# How far a response's slope on its prediction is likely to be from 1, at another site.
SLOPE_SPREAD = 0.3
# The study's baseline hazard counts as this many events.
PRIOR_EVENTS = 3


class Known(NamedTuple):
    rows: Ints
    outcome: Outcome
    """Of those rows."""
    codes: Ints
    """Each sample's place among the signature's classes, or −1."""


def outcome_of(signature: Signature, table: SampleTable) -> Outcome:
    """With the classes in the signature's order."""
    return table.outcome(Classes(signature.classes, np.empty(0, dtype=np.int64)))


def check_kind(signature: Signature, table: SampleTable) -> None:
    kind = outcome_with([column.role for column in table.columns if column.role])
    if kind.kind != signature.outcome:
        wanted = OUTCOMES[signature.outcome]
        roles = wanted.roles
        message = (
            f"The signature predicts {wanted.wording.noun}. Name its `{'` and `'.join(roles)}`."
        )
        raise InputError("test-set-mismatch", message, pointer=f"/{roles[0]}")
    _check_unit_of_time(signature, table)


def _check_unit_of_time(signature: Signature, table: SampleTable) -> None:
    """The risk by a horizon is the one figure that depends on it."""
    if signature.horizon and (column := table.column("time")):
        names = column.name, signature.outcome_columns.get("time", "")
        own, theirs = (split_unit(name)[1] or name * is_known(name) for name in names)
        if factor(own, theirs) != 1:
            message = f"The signature's horizon is in {theirs}. Convert {column.name!r} to that."
            raise InputError("test-set-mismatch", message, pointer="/time", column=column.name)


def in_its_spelling(signature: Signature, table: SampleTable) -> SampleTable:
    """With the classes as the study wrote them."""
    names = signature.contrast.named if signature.contrast else []
    names = names or signature.classes
    columns = [
        each.model_copy(update={"values": as_known(each.values, set(names), each.name)})
        if each.role == "label"
        else each
        for each in table.columns
    ]
    return table.model_copy(update={"columns": columns})


def _as_contrasted(signature: Signature, table: SampleTable) -> SampleTable:
    """With what the study's contrast makes of each class. Another class counts as not known."""
    if not (contrast := signature.contrast) or not (label := table.column("label")):
        return table
    values = [contrast.outcomes.get(text, "") for text in label.values]
    own = label.model_copy(
        update={"values": values, "role": "response" if contrast.order else "label"}
    )
    return table.model_copy(update={"columns": [own if c is label else c for c in table.columns]})


def known_outcomes(signature: Signature, table: SampleTable) -> Known | None:
    """None where no sample has one."""
    roles = {role for each in OUTCOMES.values() for role in each.roles}
    table = _as_contrasted(signature, in_its_spelling(signature, table))
    texts = [each.values for each in table.columns if each.role in roles]
    if not len(rows := np.flatnonzero(list(map(all, zip(*texts, strict=True))))):
        return None
    if not signature.expected:
        message = (
            "A signature from before version 0.4 is transferred without outcomes. Leave their "
            "column out, or run the study again."
        )
        raise InputError("cannot-align", message, pointer="/file")
    check_kind(signature, table)
    if signature.classes and (others := sorted(set(texts[0]) - {"", *signature.classes})):
        message = (
            f"The batch has classes that the signature lacks: {listing(others)}. Its own are "
            f"{listing(signature.classes)}. Leave those samples out, or their class blank."
        )
        raise InputError("test-set-mismatch", message, pointer="/label")
    outcome, codes = outcome_of(signature, table.take(rows.tolist())), np.full(len(table.ids), -1)
    if signature.classes:
        codes[rows] = outcome.levels
    return Known(rows, outcome, codes)


def for_classes(signature: Signature, mixture: Mixture) -> Signature:
    """Its log odds are for an even mix, or for the study's where a `decision` rests on that."""
    expected = signature.expected
    assert expected
    slopes, intercepts, decision = mixture.slopes, mixture.intercepts, signature.decision
    if decision:
        intercepts = intercepts + np.log(expected.class_shares)
        decision = decision.model_copy(update=dict.fromkeys(FIGURES))
    if len(signature.classes) == 2:
        slopes, intercepts = np.diff(slopes), np.diff(intercepts)
    centres = mixture.centres @ slopes + intercepts
    if decision and len(signature.classes) == 2:
        # The threshold keeps its place between the two classes.
        sign = 1 if decision.positive == signature.classes[1] else -1
        (low,), (high,) = expected.score_means
        cut = sign * logit(np.clip(decision.threshold, 1e-12, 1 - 1e-12))
        place = centres[0, 0] + np.ptp(centres) * (cut - low) / max(high - low, 1e-9)
        decision = decision.model_copy(update={"threshold": float(expit(sign * place))})
    covariance = slopes.T @ mixture.covariance @ slopes
    scores = {"score_means": centres.tolist(), "score_covariance": covariance.tolist()}
    changes = {"decision": decision, "expected": expected.model_copy(update=scores)}
    return _mapped(signature, slopes, intercepts).model_copy(update=changes)


def for_numbers(signature: Signature, linear: Floats, known: Known) -> Signature:
    """A response gets the site's level and slope, and survival the site's baseline hazard."""
    scores, scoring, n = linear[known.rows, 0], known.outcome.scoring, len(known.rows)
    if signature.outcome == "continuous":
        errors, centred = np.array(known.outcome.entries()[0]) - scores, scores - scores.mean()
        noise = errors.var() * n / (n - 1) if n > 2 else np.inf
        tilt = centred @ errors / (centred @ centred + noise / SLOPE_SPREAD**2 + 1e-300)
        shift = errors.sum() / (n + 1) - tilt * scores.mean()
        return _mapped(signature, np.array([[1 + tilt]]), np.array([shift]))
    times, events = map(np.array, known.outcome.entries())
    if not (horizon := signature.horizon) or times.max() < horizon.time:
        return signature
    n_events = np.count_nonzero(events[times <= horizon.time])
    exposure = np.exp(scores) @ np.minimum(times / horizon.time, 1)
    if n_events:
        exposure = n_events / scoring.baseline_hazard(scores, horizon.time)
    hazard = (n_events + PRIOR_EVENTS) / (exposure + PRIOR_EVENTS / max(horizon.hazard, 1e-9))
    return signature.model_copy(update={"horizon": horizon.model_copy(update={"hazard": hazard})})


def _mapped(signature: Signature, slopes: Floats, intercepts: Floats) -> Signature:
    """The signature whose linear predictors are this one's · `slopes` + `intercepts`."""
    clinical = signature.clinical and signature.clinical.model_copy(
        update={"weights": (slopes.T @ signature.clinical.weights).tolist()}
    )
    changes = {
        "weights": (slopes.T @ signature.weights).tolist(),
        "intercepts": (signature.intercepts @ slopes + intercepts).tolist(),
        "clinical": clinical,
    }
    return signature.model_copy(update=changes)
