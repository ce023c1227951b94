"""What a job asks, where that is more than whether the features bear on the outcome."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stabcore.base.model import Model

Pattern = Literal["level", "change"]
ClassName = Annotated[str, Field(min_length=1, max_length=1000)]
Side = Annotated[list[ClassName], Field(min_length=1, max_length=100)]


class Question(Model):
    """One of three. Samples of a class that it does not name are left out."""

    classes: list[Side] | None = Field(
        default=None, min_length=2, max_length=100, examples=[[["a", "b"], ["c"]]]
    )
    """These classes against those. A merged class is called `a + b`."""
    order: list[ClassName] | None = Field(
        default=None, min_length=2, max_length=100, examples=[None]
    )
    """A trend over these classes. The study's response is the class's place, from 1."""
    interaction: str | None = Field(default=None, min_length=1, max_length=1000, examples=[None])
    """Whether the outcome's effect differs with this column."""

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if sum(each is not None for _, each in self) != 1:
            raise ValueError("give one of `classes`, `order` and `interaction`")
        if len(self.named) > len(set(self.named)):
            raise ValueError("a class can stand only once")
        return self

    @property
    def named(self) -> list[str]:
        return self.order or [name for side in self.classes or () for name in side]

    @property
    def outcomes(self) -> dict[str, str]:
        """What each class that it names becomes."""
        if self.order:
            return {name: str(place) for place, name in enumerate(self.order, 1)}
        return {name: " + ".join(side) for side in self.classes or () for name in side}

    def in_words(self) -> str:
        if self.interaction:
            return (
                f"The question is whether the outcome's effect differs with {self.interaction!r}, "
                "beyond the effect that each has alone."
            )
        if self.order:
            return (
                f"The question is a trend over {', '.join(map(repr, self.order))}. The response is "
                "a class's place in that order."
            )
        sides = dict.fromkeys(self.outcomes.values())
        return f"The study sets {' against '.join(map(repr, sides))}."
