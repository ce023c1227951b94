"""Measure how stable a feature selection is.

The public names load on first use, so that importing the package costs nothing.
"""

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stabcore.errors import InputError
    from stabcore.estimators import SelectTop
    from stabcore.evaluation import evaluate
    from stabcore.selectors import Selector
    from stabcore.sklearn_selector import SklearnSelector

__all__ = ["InputError", "SelectTop", "Selector", "SklearnSelector", "evaluate"]
__version__ = version("stabcore")

_MODULES = {
    "InputError": "errors",
    "SelectTop": "estimators",
    "Selector": "selectors.base",
    "SklearnSelector": "sklearn_selector",
    "evaluate": "evaluation",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
