"""What the store refuses."""


class NotFoundError(LookupError):
    """No stored thing has this id."""

    def __init__(self, noun: str, missing_id: str) -> None:
        super().__init__(f"There is no {noun} with the id {missing_id!r}.")


class InUseError(RuntimeError):
    """Something else that is stored needs the thing to be deleted."""


class KeyReusedError(ValueError):
    """An idempotency key has come again with another request."""


class QueueFullError(RuntimeError):
    """The owner has as many unfinished jobs as one may."""


class UnavailableError(RuntimeError):
    """The database or the blob store is out of order. The same call may work later."""

    def __init__(self, what: str, cause: BaseException) -> None:
        super().__init__(f"The {what} cannot be used.")
        self.details = " ".join(str(cause).partition("Debug source")[0].split())
        """For the operator only, as it may name hosts and paths."""

    def __repr__(self) -> str:
        return f"{self} {self.details}"


class SetupError(RuntimeError):
    """The database and the blob store are not ones that this process can work with."""


class BlobFormatError(RuntimeError):
    """A blob is not in the format that this version reads."""
