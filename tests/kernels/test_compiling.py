"""The kernel cache, tried on a copy of the package."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import stabcore

ROOT = Path(stabcore.__file__).parent
CALLER = """
from stabcore.kernels.compiling import kernel
from stabcore.kernels.inner import inner

@kernel
def outer():
    return inner()
"""
INNER = "from stabcore.kernels.compiling import kernel\n@kernel\ndef inner():\n    return {}\n"
ASK = "from stabcore.caller import outer; print(outer(), sum(outer.stats.cache_hits.values()))"


def package(folder):
    kernels = folder / "stabcore" / "kernels"
    kernels.mkdir(parents=True)
    (kernels.parent / "__init__.py").touch()
    (kernels.parent / "caller.py").write_text(CALLER)
    (kernels / "inner.py").write_text(INNER.format(1))
    shutil.copy(ROOT / "kernels" / "compiling.py", kernels)
    return kernels


def answer_and_cache_hits(folder, **variables):
    env = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1", **variables}
    return subprocess.check_output([sys.executable, "-c", ASK], cwd=folder, env=env).split()


def test_a_kernel_is_compiled_anew_when_one_that_it_calls_has_changed(tmp_path):
    kernels = package(tmp_path)
    assert answer_and_cache_hits(tmp_path) == [b"1", b"0"]
    assert answer_and_cache_hits(tmp_path) == [b"1", b"1"]
    (kernels / "inner.py").write_text(INNER.format(2))
    assert answer_and_cache_hits(tmp_path) == [b"2", b"0"]


def test_a_cache_that_names_a_class_that_has_moved_is_replaced(tmp_path):
    kernels = package(tmp_path)
    for module in ("before", "after"):
        (kernels / f"{module}.py").write_text(
            "from collections import namedtuple\nPair = namedtuple('Pair', 'a b')"
        )
        (kernels.parent / "caller.py").write_text(
            f"from stabcore.kernels.{module} import Pair\n"
            "from stabcore.kernels.compiling import kernel\n"
            "@kernel\ndef outer(pair=Pair(1, 2)):\n    return pair.b\n"
        )
        assert answer_and_cache_hits(tmp_path) == [b"2", b"0"]
        assert answer_and_cache_hits(tmp_path) == [b"2", b"1"]
        (kernels / f"{module}.py").unlink()


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    kernels = package(tmp_path)
    # A file where each folder would go stops root too.
    for blocked in (kernels / "__pycache__", kernels.parent / "__pycache__", tmp_path / "home"):
        blocked.touch()
    assert answer_and_cache_hits(tmp_path, HOME=str(tmp_path / "home")) == [b"1", b"0"]
    assert not list(tmp_path.rglob("*.nbi"))


def test_kernels_borrow_only_from_the_sources_that_the_cache_is_keyed_on():
    borrowed, n_kernels = [], 0
    for path in ROOT.rglob("*.py"):
        nodes = ast.parse(path.read_text("utf-8")).body
        foreign = {
            alias.asname or alias.name
            for node in nodes
            if isinstance(node, ast.ImportFrom) and node.module.startswith("stabcore")
            if not node.module.startswith(("stabcore.kernels", "stabcore.solvers"))
            for alias in node.names
        }
        for node in nodes:
            if any("kernel" in ast.unparse(each) for each in getattr(node, "decorator_list", [])):
                n_kernels += 1
                used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
                borrowed += [(path.name, name) for name in used & foreign]
    assert n_kernels > 30
    assert borrowed == []
