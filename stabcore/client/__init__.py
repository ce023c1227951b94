"""Talk to a Stabcore service. Nothing here loads the service or the numerics."""

from stabcore.base.outside import CommandError
from stabcore.client.client import Client, ServiceError

__all__ = ["Client", "CommandError", "ServiceError"]
