"""A report prints whole in Firefox."""

import re
import subprocess
from collections import Counter
from html import unescape
from unicodedata import normalize

import numpy as np
import pytest

import stabcore
from tests.fixtures.firefox import printed
from tests.report.making import QUICK, cohort

# Of A4 and of the report's margin, in points. A line's box stands out a little from its letters.
WIDTH, HEIGHT, MARGIN = 595.3, 841.9, 42.5 - 3
NOT_PRINTED = (
    r'<(head|title)>.*?</\1>|<a class="download".*?</a>|<span class="gist">.*?</span>|<wbr>'
    # Firefox draws text that has a halo as shapes, which cannot be read back.
    r"|<text [^>]*paint-order.*?</text>"
)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    """With five classes and large numbers, which make its tables wide."""
    frame, rng = cohort(n_samples=100), np.random.default_rng(1)
    frame["class"] = [f"adenocarcinoma_of_type_{at % 5}" for at in range(100)]
    frame["g5"] += 2 * (np.arange(100) % 5)
    about = {"platelets": rng.integers(150_000, 450_000, 100), "sex": rng.choice(["f", "m"], 100)}
    path = tmp_path_factory.mktemp("printing") / "report.html"
    stabcore.evaluate(frame, "class", covariates=about, **QUICK).report(path)
    return path


@pytest.fixture(scope="module")
def read(page, program):
    pdf = printed(program("firefox-esr"), page.with_name("profile"), page)
    command = [program("pdftotext"), "-", "-"]
    return lambda how: subprocess.check_output([*command, how], input=pdf).decode()


def test_every_word_of_every_fold_and_chart_is_printed(page, read):
    html = page.read_text()
    assert "<details" in html
    shown = re.sub(r"<[^>]*>", " ", re.sub(NOT_PRINTED, "", html, flags=re.S))
    words = Counter(re.findall(r"[A-Za-z0-9]{3,}", unescape(shown)))
    # A long word may be broken over lines, and two letters may be set as one.
    text = "".join(normalize("NFKC", read("-raw")).split())
    assert len(words) > 300
    assert [word for word, count in words.items() if text.count(word) < count] == []


def test_no_word_crosses_the_edge_of_a_page(read):
    number = r'"(-?[\d.]+)"'
    box = f"<word xMin={number} yMin={number} xMax={number} yMax={number}>(.*)</word>"
    words = re.findall(box, read("-bbox"))
    cut = [
        word
        for *corners, word in words
        for left, top, right, bottom in [map(float, corners)]
        if min(left, top, WIDTH - right, HEIGHT - bottom) < MARGIN
    ]
    assert len(words) > 1000
    assert cut == []
