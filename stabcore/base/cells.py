"""Text in a file that a spreadsheet may open."""

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")  # noqa: RUF001


def inert(cell: object) -> object:
    """A leading apostrophe is the spreadsheets' own mark for text."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
