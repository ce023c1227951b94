"""A list of features that the caller brings, such as a published signature."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from stabcore.base.model import Model

RECOMMENDED = "recommended"
MOST_LISTS, LONGEST_LIST = 20, 1000
Text = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


class GivenList(Model):
    name: Text = Field(examples=["published"])
    features: list[Text] = Field(min_length=1, max_length=LONGEST_LIST, examples=[["TP53", "MYC"]])
    """Their names or labels, in any letter case."""


def _by_name(given: Any) -> Any:
    """An object of names and their features will do too."""
    if not isinstance(given, dict):
        return given
    return [{"name": name, "features": features} for name, features in given.items()]


GivenLists = Annotated[list[GivenList], Field(max_length=MOST_LISTS), BeforeValidator(_by_name)]
