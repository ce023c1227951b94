"""GMT: a line a set, with its name, a description and its members between tabs."""

from stabcore.base.errors import InputError
from stabcore.readers.source import Source


def read_gmt(source: Source) -> dict[str, list[str]]:
    """Lines of one name make one set."""
    sets: dict[str, list[str]] = {}
    n_members = 0
    for _, line in source.lines():
        # A spreadsheet pads the lines with tabs, and quotes a name that holds a comma.
        name, *others = (cell.strip().strip('"') for cell in line.split("\t"))
        if name and (members := list(filter(None, others[1:]))):
            source.limits.check("cells", n_members := n_members + len(members))
            sets.setdefault(name, []).extend(members)
    if not sets:
        message = (
            "It holds no set. A line of a GMT file has a set's name, a description and then its "
            "members, all separated by tabs."
        )
        raise InputError("unreadable-file", message)
    return sets
