"""The report's words and charts follow the numbers."""

import io
import re
from base64 import b64decode
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import unescape
from xml.etree import ElementTree

import pytest
from rich.console import Console
from sklearn.feature_selection import SelectKBest

import stabcore
from api.cli.terminal import print_findings
from stabcore.base.model import Notice
from stabcore.base.records import Substitute
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.page import render_report
from stabcore.report.words.answer import answer
from stabcore.report.words.formatting import decimal, percent, probability

from .making import cohort, known_study, study

ADVICE = re.compile("list to take|shortlist|★|☆|plan a study|meets the target|recommended", re.I)


def charts(page):
    """The texts in each chart, by its name. Parsing also shows that it is well-formed."""
    found = re.findall(r'download="([\w-]+)\.svg" href="data:image/svg\+xml;base64,([^"]+)', page)
    return {
        slug: [node.text for node in ElementTree.fromstring(b64decode(svg)).findall(".//{*}text")]
        for slug, svg in found
    }


def words(page):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", page, flags=re.S)).split())


def report(done):
    return render_report(done.result, done.archive)


def terminal(done):
    findings, text = Findings(done.result), io.StringIO()
    shortlist = done.archive.shortlist(findings.selector, findings.k)
    print_findings(Console(file=text, width=200), findings, shortlist, done.archive.signature)
    return " ".join(text.getvalue().split())


def test_a_signal_gives_the_list_and_the_corrected_figure():
    done = known_study("cohorts")
    result, page = done.result, report(done)
    performance, added = result.performance, done.archive.signature.added_value
    listed = done.shortlist().dropna(subset="place").sort_values("place")
    assert list(listed.feature) == result.recommendation.features
    for text in (words(page), terminal(done)):
        assert "There is a signal. Take " in text
        assert re.search(r"Wrong for \d+ in 100 on cohorts that the model had not seen", text)
        assert f"Its AUC is {decimal(performance.value)} (95%" in text
        assert f"interval {decimal(performance.low)} to {decimal(performance.high)}" in text
        assert f"A model of age has {decimal(added.covariates_alone)} alone" in text
        assert "from the same source" in text
        overlap = Findings(result).row("cross_cohort_dice").value
        assert f"Do the cohorts agree? {percent(overlap)}" in text
        for row in listed.itertuples():
            figures = decimal(row.standardized_effect), probability(row.q_value)
            assert f"{row.feature} higher in <b>case" in text
            assert " ".join([*figures, percent(row.replication)]) in text
    drawn = charts(page)
    assert list(drawn) == [
        *(
            "features",
            "lengths",
            "held-out",
            "heat-map",
            "volcano",
            "components",
            "components-by-cohort",
        ),
        *("calibration", "forest"),
        *("performance-against-k", "stability-against-k", "selectors", "selection-map", "forecast"),
    ]
    assert {"north", "south"} <= set(drawn["forest"])
    assert "Guessing" in drawn["selectors"]
    assert "Difference in means, <b>case − control" in drawn["volcano"]
    assert "Plan a study" not in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)


def test_every_list_can_be_read_from_the_page():
    done = known_study("cohorts")
    tables = report(done).partition('id="lists"')[2].split("<details>")[1:]
    for selector, table in zip(done.archive.selectors, tables, strict=False):
        rows = re.findall(r'<td class="names">(.*?)</td>', table)
        added = [[unescape(name) for name in re.findall("<bdi>(.*?)</bdi>", row)] for row in rows]
        ranking = done.archive.ranking(selector, "full").features
        assert added == [ranking[:4], ranking[4:8]]


@pytest.mark.parametrize(
    ("conclusion", "headline"),
    [
        ("no_signal", "No signal was found."),
        ("confounded", "The study is confounded."),
        ("too_few_samples", "There are too few samples to tell."),
    ],
)
def test_without_a_signal_nothing_is_advised(conclusion, headline):
    done = known_study(conclusion)
    assert done.result.verdict.conclusion == conclusion
    for text in (words(report(done)), terminal(done)):
        assert f"{headline} {done.result.verdict.text} Take no list" in text
        assert not ADVICE.search(text)
        assert not re.search(r"AUC|\bg\d|SUM\(", text)


def test_an_unstable_list_is_not_called_chance():
    done = known_study("classes")
    findings = Findings(done.result)
    rows = [row.model_copy(update={"above_chance": False}) for row in done.result.metrics]
    notice = Notice(
        code="no_better_than_chance", selector=findings.selector, message="No better than chance."
    )
    result = done.result.model_copy(update={"metrics": rows, "warnings": [notice]})
    unstable = replace(done, result=result)
    for text in (words(report(unstable)), terminal(unstable)):
        assert "which features come first is not settled" in text
        assert not re.search("than chance|may be chance|may be noise", text)


def test_of_four_classes_the_one_that_stands_apart_is_named():
    done = known_study("classes")
    for text in (words(report(done)), terminal(done)):
        assert re.search(r"g5 (or \S+ )?lower in c ", text)
    assert {"a", "b", "c", "d"} <= set(charts(report(done))["held-out"])


def test_or_names_no_feature_of_the_list_and_gives_a_direction_that_differs(monkeypatch):
    done = known_study("classes")
    findings = Findings(done.result)
    records = done.archive.shortlist(findings.selector, findings.k)
    names = [done.result.recommendation.features[-1], "outsider"]
    others = [Substitute(feature=name, correlation=0.9, frequency=0.5) for name in names]
    records = [each.model_copy(update={"substitutes": others}) for each in records]
    marker = next(each for each in records if each.feature == "g5")
    records.append(marker.model_copy(update={"feature": "outsider", "place": None}))
    monkeypatch.setattr(done.archive, "shortlist", lambda *_: records)
    assert set(re.findall("<small>or (.*?)</small>", report(done))) == {
        "outsider",
        "outsider (lower in c)",
    }


@pytest.mark.parametrize(
    ("kind", "phrases", "axis"),
    [
        (
            "continuous",
            ["its R²", "Correlation", "rises as the response rises"],
            "Observed response",
        ),
        ("survival", ["its C-index", "Hazard", "higher with shorter survival"], "Number at risk"),
    ],
)
def test_other_outcomes_are_spoken_of_in_their_own_words(kind, phrases, axis):
    done = known_study(kind)
    assert axis in charts(report(done))["held-out"]
    for text in (words(report(done)), terminal(done)):
        assert [phrase for phrase in phrases if phrase not in text] == []
        assert not re.search(r"\bclass(es)?\b|\blabels\b|AUC", text.partition("The settings")[0])


def test_a_list_chosen_for_an_interaction_says_that_its_model_is_linear():
    done = known_study("interaction")
    assert done.result.recommendation.rule == "pair"
    for text in (words(report(done)), terminal(done)):
        assert "The signature is linear, so it may be near chance" in text


def test_a_near_tie_is_called_so():
    done = study(selectors=["f_statistic", {"method": "f_statistic", "name": "twin"}])
    [other] = done.result.recommendation.near_ties
    assert f"near tie with {Findings(done.result).named(other)}." in terminal(done)


def test_without_permutations_there_is_a_shortlist_that_nothing_vouches_for():
    done = study(permutations=0, forecast={})
    for text in (words(report(done)), terminal(done)):
        assert "leads, but was not tested against chance." in text
        assert "The shortlist" in text
        assert done.result.recommendation.features[0] in text
        assert not re.search("q-value|meets the target|Plan a study", text)


def test_a_lone_selector_is_not_called_the_best():
    assert "No other was tried" in terminal(study(selectors=["f_statistic"], top_k=[4]))


def test_a_study_without_any_stability_figure_still_has_a_report():
    done = study(selectors=["mrmr"], measures=["spearman"], classifiers=[])
    page = render_report(done.result, done.archive)
    assert done.result.recommendation.choices[0].stability is None
    assert "Take " in page
    assert "does not rank every feature" in page
    assert "selection-map" in charts(page)


def test_ses_has_no_k_and_no_accuracy_but_has_profiles():
    frame = cohort(n_samples=40)
    binary = (frame.iloc[:, :-1] > 1).assign(**{"class": frame["class"]})
    done = stabcore.evaluate(binary, "class", preset="ses", resampling={"repeats": 4})
    [point] = answer(Findings(done.result)).points
    assert "Kendall correlation" in point.text
    assert list(charts(report(done)))[-3:] == ["selectors", "selection-map", "stability-profiles"]


def test_any_name_leaves_the_charts_well_formed_and_the_page_inert():
    frame = cohort().rename(columns={"g4": "\x1b[2J\x00遺伝子", "g5": "long" * 200})
    named = stabcore.SklearnSelector(estimator=SelectKBest(k=2), name="_<u>" + "$x" * 30)
    done = study(frame, selectors=[named, "relief"], top_k=[19], permutations=0)
    page = render_report(done.result, done.archive, name="</title><u>", tags={"<u>": "<u>"})
    assert "<u>" not in page
    assert named.name in unescape(page)
    drawn = charts(page)
    assert max(map(len, drawn["selection-map"])) <= 24
    assert any(text.startswith("_<u>$x") for text in drawn["selectors"])


def test_the_same_job_gives_the_same_report_from_any_thread():
    done = study(top_k=[4], classifiers=[], permutations=0)
    with ThreadPoolExecutor(3) as pool:
        pages = set(pool.map(lambda _: render_report(done.result, done.archive), range(3)))
    assert len(pages) == 1


def test_the_terminal_cuts_no_value_in_two():
    frame = cohort(48).set_axis(
        [*(f"a metabolite with a long name {at}" for at in range(20)), "class"], axis=1
    )
    frame.iloc[:, :20] = 2 ** (frame.iloc[:, :20] + 12)
    done = study(frame.replace({"class": {"<b>case": "gastrectomy"}}), assay="intensities")
    findings = FullFindings(done.result, done.archive)
    wanted = [word for each in findings.listed for word in findings.direction(each).split()]
    assert "-fold" in wanted[0]
    for width in range(68, 110):
        console = Console(width=width, file=(text := io.StringIO()))
        print_findings(console, findings, findings.shortlist)
        table = text.getvalue().partition("The list to take")[2].partition("The list is")[0]
        assert Counter([*wanted, "Difference", "Replication"]) <= Counter(table.split()), width
