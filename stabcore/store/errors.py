"""What the store refuses."""


class NotFoundError(LookupError):
    """No stored thing has this id."""

    def __init__(self, noun: str, missing_id: str) -> None:
        super().__init__(f"There is no {noun} with the id {missing_id!r}.")


class InUseError(RuntimeError):
    """Something else that is stored needs the thing to be deleted."""


class KeyReusedError(ValueError):
    """An idempotency key has come again with another request."""


class BlobFormatError(RuntimeError):
    """A blob is not in the format that this version reads."""
