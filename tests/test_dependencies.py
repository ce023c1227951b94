"""What the packages import is declared, and what is declared is pinned."""

import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import grimp
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PACKAGES = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def by_name(lines):
    return {canonicalize_name(each.name): each for each in map(Requirement, lines)}


DECLARED = by_name(PROJECT["project"]["dependencies"])


def test_every_import_is_declared():
    graph = grimp.build_graph(*PACKAGES, include_external_packages=True, cache_dir=None)
    imported = {module.partition(".")[0] for module in graph.modules}
    providers = packages_distributions()
    assert "numpy" in imported
    assert [
        module
        for module in sorted(imported - {*PACKAGES, *sys.stdlib_module_names})
        if DECLARED.keys().isdisjoint(map(canonicalize_name, providers.get(module, ())))
    ] == []


def test_every_dependency_is_pinned_within_its_bounds():
    pins = by_name((ROOT / "requirements.txt").read_text().splitlines()[1:])
    for name, requirement in DECLARED.items():
        (pin,) = pins[name].specifier
        assert pin.version in requirement.specifier, name
