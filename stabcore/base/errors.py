"""The error that every layer raises for input that cannot be used."""

import re
from collections.abc import Mapping

from stabcore.base.problems import Offer


class InputError(ValueError):
    """Input that cannot be used, with the cause and the place.

    `kind` is a stable slug for programs. The place is a JSON pointer into the request, or a row
    (counted from 1, as an editor shows it) and a column name in a file. Where several readings
    fit, `candidates` are the values of the field at `pointer` that would settle it, and `choices`
    say what each reading would give.
    """

    def __init__(
        self,
        kind: str,
        message: str,
        *,
        pointer: str | None = None,
        row: int | None = None,
        column: str | None = None,
        candidates: list[str] | None = None,
        choices: list[Offer] | None = None,
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.pointer = pointer
        self.row = row
        self.column = column
        self.choices = choices or None
        field = (pointer or "").removeprefix("/")
        offered = [each.fields[field] for each in choices or () if set(each.fields) == {field}]
        self.candidates = candidates or offered or None
        self._note_choices()

    def rename(self, fields: Mapping[str, str]) -> None:
        """For a face that has other names for these fields of the upload."""
        self.args = (re.sub(r"`(\w+)`", lambda m: f"`{fields.get(m[1], m[1])}`", str(self)),)
        self.choices = self.choices and [
            each.model_copy(
                update={"fields": {fields.get(k, k): v for k, v in each.fields.items()}}
            )
            for each in self.choices
        ]
        self._note_choices()

    def _note_choices(self) -> None:
        """So that a traceback shows them."""
        self.__notes__ = [
            f"{', '.join(f'{k}={v!r}' for k, v in each.fields.items())}: {each.description}"
            for each in self.choices or ()
        ]
