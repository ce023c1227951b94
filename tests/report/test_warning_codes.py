"""The manual lists every warning, and no other."""

import ast
import re

from tests.test_dependencies import PACKAGES, ROOT

# Each of these takes the code as its first text.
RAISERS = {"Notice", "warn", "note", "drop"}


def codes_in(source):
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        if getattr(call.func, "attr", getattr(call.func, "id", "")) in RAISERS:
            given = [*call.args, *(each.value for each in call.keywords if each.arg == "code")]
            yield from [each.value for each in given if isinstance(each, ast.Constant)][:1]


def test_the_manual_lists_exactly_the_warnings_that_are_raised():
    paths = (each for package in PACKAGES for each in (ROOT / package).rglob("*.py"))
    raised = {code for path in paths for code in codes_in(path.read_text("utf-8"))}
    listed = set()
    for page in ("data.md", "reading-results.md"):
        section = (ROOT / "docs" / page).read_text("utf-8").split("## Warnings")[1].split("## ")[0]
        listed |= set(re.findall(r"`(\w+)`(?=,| \|)", section.partition("| --- |")[2]))
    assert raised == listed
