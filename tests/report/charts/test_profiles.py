"""The profiles are made of the figures that the job reports."""

import numpy as np
import pytest

from stabcore.report.charts.profiles import similarities
from stabcore.report.findings import FullFindings
from tests.report.making import study


@pytest.mark.parametrize("sample_size", [24, 16])
def test_profiles_average_to_the_figures_of_the_job(sample_size):
    done = study(
        selectors=["f_statistic", "mrmr"],
        resampling={"scheme": "subsample", "repeats": 6, "compare": "reference"},
        measures=["kendall", "hamming", "dice", "matched_correlation"],
        sample_sizes=[12, sample_size],
        permutations=0,
    )
    findings = FullFindings(done.result, done.archive)
    profiles = similarities(findings)
    drawn = {measure: list(lines) for measure, lines in profiles.items()}
    ranked = ["f_statistic"]
    assert drawn == {"kendall": ranked, "hamming": ranked, "dice": ["f_statistic", "mrmr"]}
    for measure, lines in profiles.items():
        for selector, values in lines.items():
            assert np.mean(values) == pytest.approx(findings.row(measure, selector).value)
