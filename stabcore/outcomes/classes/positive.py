"""Which class is the case, and which its control, whichever the alphabet has first."""

import re
from collections.abc import Iterable

# From the surest sign of a control to the least sure.
CONTROLS = [
    re.compile(rf"(?<![a-z])({words})s?(?![a-z])", re.IGNORECASE)
    for words in (
        "control|ctrl|ctl|placebo|vehicle|sham|mock|untreated|healthy|hc|wt|wild.?type",
        "normal|benign|adjacent|uninfected|unaffected|baseline",
        "non[a-z]*|not?|never|without|negative|neg|false|absent",
        "low|mild|early|pre|before|alive|lean",
    )
]


def control_first(classes: Iterable[str]) -> list[str]:
    """Those that are named as controls, and then the others in alphabetical order."""
    return sorted(classes, key=lambda name: ([not each.search(name) for each in CONTROLS], name))


def positive_class(classes: Iterable[str], asked: str | None = None) -> str | None:
    """The class that a test is to find: the one `asked` for, or else the case of two classes."""
    ordered = control_first(classes)
    return asked if asked is not None or len(ordered) != 2 else ordered[1]
