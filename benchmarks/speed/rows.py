"""One measured line of the table in docs/speed.md."""

from dataclasses import dataclass

FASTER = "× faster"


@dataclass(frozen=True)
class Row:
    work: str
    figure: float
    unit: str
    detail: str
    at_least: float = 0
    at_most: float = float("inf")

    def __str__(self):
        target = f"≥ {self.at_least:g}" if self.at_least else f"≤ {self.at_most:g}"
        met = "yes" if self.at_least <= self.figure <= self.at_most else "**no**"
        decimals = 0 if self.figure >= 20 or not self.unit else 1 if self.figure >= 3 else 2
        figure = f"{self.figure:.{decimals}f}"
        return f"| {self.work} | {figure}{self.unit} | {target} | {met} | {self.detail} |"


def duration(seconds):
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:,.1f} s"


def against_peer(work, ours, theirs, at_least):
    detail = f"{duration(ours)} against {duration(theirs)}"
    return Row(work, theirs / ours, FASTER, detail, at_least=at_least)
