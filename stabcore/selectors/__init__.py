"""The registry of selectors: every `Selector` with a `method` of its own.

A file in this package is all that a new selector takes. A package installed beside Stabcore adds
one through the entry point group `stabcore.selectors`.
"""

import pkgutil
from importlib import import_module
from importlib.metadata import entry_points

from stabcore.selectors.base import Selector


def _discover() -> dict[str, type[Selector]]:
    found = [
        member
        for module in pkgutil.iter_modules(__path__, f"{__name__}.")
        for member in vars(import_module(module.name)).values()
        if isinstance(member, type) and issubclass(member, Selector)
    ]
    found += [entry.load() for entry in entry_points(group="stabcore.selectors")]
    registry: dict[str, type[Selector]] = {}
    for selector in found:
        method = selector.model_fields["method"]
        if method.is_required():
            continue
        if registry.setdefault(method.default, selector) is not selector:
            raise RuntimeError(f"Two selectors have the method name {method.default!r}.")
    return dict(sorted(registry.items()))


SELECTORS = _discover()

__all__ = ["SELECTORS", "Selector"]
