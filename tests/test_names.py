"""One name has one meaning."""

import ast
from collections import defaultdict

from tests.test_dependencies import PACKAGES, ROOT


def test_no_two_classes_have_one_name():
    places = defaultdict(list)
    for path in (each for package in PACKAGES for each in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ClassDef):
                places[node.name].append(str(path.relative_to(ROOT)))
    assert "Plan" in places
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
