"""The Dockerfile's steps, run without an engine.

A folder stands for the image's root, and a new environment for its Python. The steps run as the
present user, so the image's own user is made in that folder only.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[2]
IMAGE_PATH = re.compile(r"(?<![\w/])/(?=(src|var|home)\b)")


def instructions(root):
    text = (PROJECT / "Dockerfile").read_text().replace("\\\n", " ")
    text = IMAGE_PATH.sub(f"{root}/", text)
    text = text.replace("useradd", f"useradd --prefix {root}")
    text = re.sub(r"--owner \w+", f"--owner {os.getuid()}", text)
    return [line.split(maxsplit=1) for line in text.splitlines() if line[:1].isupper()]


def copy_context(target):
    """.dockerignore leaves everything out, and then names what comes in."""
    target.mkdir()
    for pattern in re.findall(r"^!(.+)", (PROJECT / ".dockerignore").read_text(), re.MULTILINE):
        for path in PROJECT.glob(pattern):
            if path.is_dir():
                shutil.copytree(path, target / path.name, ignore=lambda *_: ["__pycache__"])
            else:
                shutil.copy(path, target)


def test_the_image_builds_and_runs_a_study_without_compiling(tmp_path, table):
    root = folder = tmp_path / "root"
    (root / "etc").mkdir(parents=True)
    for name in ("passwd", "group"):
        (root / "etc" / name).touch()
    variables = {k: v for k, v in os.environ.items() if not k.startswith(("STABCORE_", "PYTHON"))}
    variables |= {"PATH": f"{root}/python/bin:{os.environ['PATH']}:/usr/sbin", "PIP_COMPILE": "0"}

    def run(*command):
        ended = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
        assert ended.returncode == 0, ended.stdout + ended.stderr

    start = {}
    for instruction, argument in instructions(root):
        match instruction:
            case "FROM":
                run(sys.executable, "-m", "venv", root / "python")
            case "ENV":
                variables |= dict(each.split("=") for each in argument.split())
            case "COPY":
                copy_context(Path(argument.removeprefix(". ")))
            case "RUN":
                run("sh", "-c", argument)
            case "WORKDIR":
                folder = Path(argument)
            case "USER":
                assert f":{argument}:" in (root / "etc/passwd").read_text()
            case "ENTRYPOINT" | "CMD":
                start[instruction] = json.loads(argument)
            case _:
                assert instruction == "EXPOSE"

    cache = Path(variables["NUMBA_CACHE_DIR"])
    compiled = set(cache.rglob("*.nbc"))
    run(*start["ENTRYPOINT"], *start["CMD"], "--help")
    run(*start["ENTRYPOINT"], "migrate")
    run(*start["ENTRYPOINT"], "run", table, "--report", "report.html")
    assert (Path(variables["STABCORE_DATA_DIR"]) / "state.sqlite").exists()
    assert (folder / "report.html").stat().st_size
    assert compiled
    assert set(cache.rglob("*.nbc")) == compiled
