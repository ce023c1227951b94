"""Numbers and names stay true when they are shortened."""

import pytest

from stabcore.report.words.formatting import decimal, labels, percent, probability


@pytest.mark.parametrize("pattern", ["{}", "{}_" + "z" * 40, "{0}_" + "z" * 40 + "{0}"])
def test_long_names_that_share_a_start_stay_apart(pattern):
    names = ["k__Bacteria|p__Firmicutes|c__Clostridia|s__" + pattern.format(n) for n in range(30)]
    short = labels(names, 18)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 18


def test_rounding_never_claims_all_or_none():
    assert [percent(x) for x in (0, 0.004, 0.5, 0.996, 1)] == ["0%", "<1%", "50%", ">99%", "100%"]
    assert [decimal(x) for x in (-0.001, -0.25, 0.997, None)] == ["0.00", "−0.25", "0.997", "–"]
    assert [probability(x) for x in (1e-9, 0.05, 0.0501)] == ["<0.001", "0.05", "0.051"]
