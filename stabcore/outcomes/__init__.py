"""What a study explains. Each kind of outcome is a package, with its contrast and its scoring."""

from collections.abc import Collection

from stabcore.base.errors import InputError
from stabcore.outcomes.base import Outcome
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.continuous import Continuous
from stabcore.outcomes.survival import Survival

OUTCOMES: dict[str, type[Outcome]] = {each.kind: each for each in (Classes, Continuous, Survival)}


def outcome_with(roles: Collection[str]) -> type[Outcome]:
    """The one kind of outcome that columns of these roles make up."""
    given = {role for each in OUTCOMES.values() for role in each.roles if role in roles}
    for outcome in OUTCOMES.values():
        if given == set(outcome.roles):
            return outcome
    choices = "; ".join(" and ".join(f"`{r}`" for r in each.roles) for each in OUTCOMES.values())
    raise InputError("no-outcome", f"Give exactly one outcome: {choices}.", pointer="/labels")


__all__ = ["OUTCOMES", "Outcome", "outcome_with"]
