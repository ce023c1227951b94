import numpy as np
import pytest
from scipy import sparse

from benchmarks.verdicts.answers import uploaded
from benchmarks.verdicts.more_scenarios import SCENARIOS
from stabcore.base.errors import InputError
from stabcore.preprocessing.assays import steps_for
from tests.making import dataset, public_table

RNG = np.random.default_rng(0)
LABELS = np.arange(30) % 2


@pytest.mark.parametrize(
    ("name", "assay"),
    [
        ("depth_only", "counts"),
        ("five_against_five_counts", "counts"),
        ("sparse_depth_only", "sparse_counts"),
        ("relative_abundances", "proportions"),
        ("loading_and_a_detection_limit", "intensities"),
        ("on_or_off", "log_intensities"),
        ("mutations", "binary"),
        ("cells_of_donors", "other"),
        ("skewed_and_unbalanced", "other"),
    ],
)
def test_generated_assays_are_told_apart(name, assay):
    assert uploaded(SCENARIOS[name](np.random.default_rng(0))).outline.assay == assay


@pytest.mark.parametrize(
    ("name", "assay"),
    [
        ("SRP029880.raw_counts.tsv", "counts"),
        ("large_pbmc_cells.csv.gz", "sparse_counts"),
        ("cohorts_crc.csv.gz", "proportions"),
        ("colon.csv.gz", "intensities"),
        ("stabl_covid.csv.gz", "other"),
        ("cohorts_stemcells.csv.gz", "other"),
    ],
)
def test_real_assays_are_told_apart(reference_dir, name, assay):
    values = public_table(reference_dir, name).iloc[:, 6:].to_numpy(float)
    assert dataset(values, np.arange(len(values)) % 2).outline.assay == assay


@pytest.mark.parametrize(
    "values",
    [
        RNG.poisson(80, (30, 30)),
        RNG.integers(3, size=(30, 500)),
        np.hstack([RNG.poisson(90, (30, 30)), RNG.lognormal(3, 2, (30, 30))]),
        np.where(RNG.random((30, 200)) < 0.1, np.nan, RNG.normal(size=(30, 200))),
    ],
    ids=["few features", "genotypes", "a clinical table", "missing at random"],
)
def test_what_is_not_one_assay_is_not_normalised_or_censored(values):
    outline = dataset(values.astype(float), LABELS).outline
    assert (outline.assay, steps_for(outline).in_words(outline.blocks[0])[-1][:7]) == (
        "other",
        "clipped",
    )
    assert steps_for(outline).normalization is None


def test_a_named_assay_wins_unless_the_values_forbid_it():
    counts = sparse.csr_array(RNG.poisson(30, (30, 60)).astype(float))
    assert dataset(counts, LABELS, assay="other").outline.assay == "other"
    with pytest.raises(InputError, match="never negative"):
        dataset(RNG.normal(size=(30, 60)), LABELS, assay="counts")
