"""The download for a paper says what the page says."""

import csv
import io
import json
import re
import time
from base64 import b64decode
from functools import cache
from html import unescape

import numpy as np
import pandas as pd
import pytest

import stabcore
from stabcore.base.signature import Signature
from stabcore.report.findings import FullFindings
from stabcore.report.paper import render_paper
from stabcore.report.words import checklist
from stabcore.report.words.formatting import decimal
from stabcore.report.words.methods import references

from .making import AWKWARD, FORMULA, QUICK, cohort, known_study, unzipped

COLUMN = "../=SUM(A1);\\β"


@cache
def full_study():
    """With cohorts, subjects, sets, a threshold, a wide sheet, and more discoveries than listed."""
    frame, rng = cohort(n_samples=64, n_features=40), np.random.default_rng(0)
    frame.iloc[::2, 4:12] += 3
    frame.index = frame.index.map("patient-{}-x".format)
    frame["class"] = frame["class"].replace("control", "=1+1")
    frame["donor"] = [f"donor-{at // 4}-{at % 2}-x" for at in range(64)]
    frame["cohort"] = np.repeat(["north", "south"], 32)
    for name in (COLUMN, "sex", *(f"answer {at}" for at in range(30))):
        frame[name] = rng.choice(["yes", "@no"], 64)
    sets = {"up": AWKWARD, **{f"idle {at}": [f"g{at + j}" for j in range(4)] for at in (20, 30)}}
    job = {"sets": sets, "decision": {"positive": "<b>case"}, "covariates": [COLUMN, "sex"]}
    return stabcore.evaluate(frame, "class", max_features=4, **job, **QUICK)


@cache
def paper(kind):
    done = full_study() if kind == "full" else known_study(kind)
    return unzipped(render_paper(done.result, done.archive))


def cells(text):
    return list(csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def frame(text):
    return pd.read_csv(io.StringIO(text), keep_default_na=False)


def plain(html):
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


@pytest.mark.parametrize("kind", ["full", "survival", "no_signal"])
def test_it_has_each_table_and_figure_of_the_page_and_its_methods(kind):
    files = paper(kind)
    page = files["report.html"]
    drawn = re.findall(r'href="data:image/svg\+xml;base64,([^"]+)', page)
    figures = [text for name, text in files.items() if name.startswith("figures/")]
    assert len(figures) > 2
    assert sorted(figures) == sorted(b64decode(each).decode() for each in drawn)
    tables = [n for n in files if n.startswith("tables/") and "every-column" not in n]
    assert len(tables) == page.count('<div class="figures">') > 1
    shown = plain(page)
    for name in tables:
        header, *rows = ([cell.removeprefix("'") for cell in row] for row in cells(files[name]))
        if header[-1] == "Note":
            header, rows = header[:-1], [[row[0], row[-1], *row[1:-1]] for row in rows]
        assert " ".join(" ".join(sum(rows, header)).split()) in shown
    paragraphs, _, cited = files["methods.txt"].partition("References\n")
    for paragraph in paragraphs.strip().split("\n\n"):
        assert " ".join(paragraph.split("\n")[1].split()) in shown
    assert [name for name in list(files)[1:] if f"\n{name}\n" not in files["README.txt"]] == []
    assert cited


def test_it_has_every_discovery_the_list_the_sets_and_the_model():
    done, files = full_study(), paper("full")
    listed, found = done.result.recommendation.features, done.associations.query("q_value <= 0.05")
    assert len(found) == done.result.verdict.n_discoveries > len(listed)
    for name, features in {"discoveries.csv": found.feature, "list.csv": listed}.items():
        assert list(frame(files[name]).feature.replace(f"'{FORMULA}", FORMULA)) == list(features)
    assert len(frame(files["all-features.csv"])) == 40
    assert frame(files["sets.csv"]).set[0] == "up"
    assert Signature.model_validate_json(files["signature.json"]) == done.archive.signature
    works = references(FullFindings(done.result, done.archive))
    assert files["methods.txt"].splitlines()[-len(works) :] == works
    [whole] = (text for name, text in files.items() if "every-column" in name)
    assert len({row[0].partition(":")[0] for row in cells(whole) if "answer" in row[0]}) == 30


@pytest.mark.parametrize("kind", ["no_signal", "confounded", "too_few_samples"])
def test_without_a_signal_it_has_no_list_and_no_performance(kind):
    files = paper(kind)
    assert not {"list.csv", "discoveries.csv", "signature.json", "selectors-lists.csv"} & {*files}
    assert "auc" not in files["selectors.csv"]
    items = frame(files["tripod-ai.csv"]).set_index("Item")
    assert set(items.Status[["9b", "12c", "15", "23a"]]) == {checklist.OPEN}


def test_users_text_stays_text_and_no_sample_is_named_beyond_the_page():
    files = paper("full")
    assert all(re.fullmatch(r"(tables/|figures/)?[a-zA-Z0-9-]+\.[a-z]+", name) for name in files)
    tables = [cells(text) for name, text in files.items() if name.startswith("tables/")]
    texts = {cell for table in tables for row in table for cell in row}
    assert {"'=1+1", f"{COLUMN}: yes"} <= texts
    assert [text for text in texts if text.startswith(("=", "+", "-", "@"))] == []
    ids = re.compile(r"(?:patient|donor)-[\w-]+-x")
    assert set(ids.findall("".join(files.values()))) == set(ids.findall(files["report.html"]))


def test_the_checklist_is_whole_and_points_at_what_is_there():
    files, performance = paper("full"), full_study().result.performance
    items = frame(files["tripod-ai.csv"]).set_index("Item")
    assert len(items) == 52
    assert sorted({int(item.rstrip("abcdefg")) for item in items.index}) == list(range(1, 28))
    for item in checklist.ITEMS:
        places = list(filter(None, items["Where to find it"][item.number].split(" | ")))
        # A source that was renamed would be dropped in silence.
        assert len(places) >= len(list(filter(None, item.sources.split(","))))
        for path, _, title in (place.partition(", under ") for place in places):
            assert title in ("", *files[path].splitlines())
    assert decimal(performance.low) in items["What the study says"]["23a"]
    statuses = checklist.FILLED, checklist.IN_PART, checklist.OPEN
    assert tuple(items.Status[["12c", "20b", "17"]]) == statuses


def test_the_library_writes_the_same_bytes_on_another_day(tmp_path, monkeypatch):
    done = known_study("survival")
    done.paper(tmp_path / "first.zip", name="Ovary")
    later = time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    done.paper(tmp_path / "second.zip", name="Ovary")
    done.report(tmp_path / "report.html", name="Ovary")
    content = (tmp_path / "first.zip").read_bytes()
    assert content == (tmp_path / "second.zip").read_bytes()
    assert unzipped(content)["report.html"] == (tmp_path / "report.html").read_text("utf-8")


def test_the_report_and_the_download_have_the_options_of_the_upload(tmp_path):
    done = stabcore.evaluate(cohort(), "class", ignore=["s3", "g7"], **QUICK)
    done.paper(tmp_path / "paper.zip")
    files = unzipped((tmp_path / "paper.zip").read_bytes())
    options = files["upload-options.json"]
    assert json.loads(options) == {"data": {"label": "class", "ignore": ["s3", "g7"]}}
    assert options in unescape(files["report.html"])
