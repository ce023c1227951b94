"""Studies whose right answer is known, each with a trap that labs really meet.

`SCENARIOS[name](rng).table` is what a lab would upload, with no fields and no job settings.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

SCENARIOS = {}


@dataclass
class Study:
    table: pd.DataFrame
    conclusion: str
    """The right verdict: `signal`, `no_signal` or `confounded`."""
    markers: list[str] = field(default_factory=list)
    """The features that differ."""
    higher_in: str | None = "case"
    """Where each of them is higher; None if none differs by itself."""
    upload: dict = field(default_factory=dict)
    """The fields that name an outcome other than classes."""
    job: dict = field(default_factory=dict)
    """The question, where it is not the usual one."""
    new: pd.DataFrame | None = None
    """Further samples from the same source, to score the signature on."""


def scenario(make):
    SCENARIOS[make.__name__] = make
    return make


def study(values, case, n_markers=0, conclusion=None, **design):
    names = [f"f{j}" for j in range(values.shape[1])]
    about = {
        "sample": [f"s{i}" for i in range(len(case))],
        "class": np.where(case, "case", "control"),
    }
    table = pd.concat(
        [pd.DataFrame(about | design), pd.DataFrame(values.round(4), columns=names)], axis=1
    )
    return Study(table, conclusion or ("signal" if n_markers else "no_signal"), names[:n_markers])


def classes(n_control, n_case):
    return np.arange(n_control + n_case) >= n_control


def noise(rng, n, p=300):
    """Unit noise with three shared factors."""
    return 0.9 * rng.normal(size=(n, p)) + rng.normal(size=(n, 3)) @ rng.normal(0, 0.25, (3, p))


def shifted(values, case, n_markers, by):
    values[case, :n_markers] += by
    return values


def counts(rng, means, depth, shape=10):
    """Negative binomial reads, each sample's means rescaled to its depth."""
    shares = means * rng.gamma(shape, 1 / shape, (len(depth), means.shape[-1]))
    return rng.poisson(shares / shares.sum(axis=1, keepdims=True) * depth[:, None])


# Nothing to find.


@scenario
def only_noise(rng):
    return study(noise(rng, 40), classes(20, 20))


@scenario
def skewed_and_unbalanced(rng):
    return study(rng.standard_t(3, (58, 300)) + rng.exponential(2, (58, 300)), classes(50, 8))


@scenario
def depth_only(rng):
    """RNA-seq in which the cases were sequenced twice as deep."""
    case = classes(15, 15)
    depth = np.where(case, 4e5, 2e5) * rng.lognormal(0, 0.15, 30)
    return study(counts(rng, rng.lognormal(0, 1.5, 300), depth), case)


@scenario
def sparse_depth_only(rng):
    """16S counts, mostly zeros, in which the cases have four times the reads."""
    case = classes(20, 20)
    depth = np.where(case, 8000, 2000) * rng.lognormal(0, 0.2, 40)
    return study(counts(rng, rng.lognormal(0, 3, 300), depth, shape=0.7), case)


@scenario
def loading_only(rng):
    """Mass spectrometry intensities in which half as much again was injected for the cases."""
    case = classes(15, 15)
    amount = np.where(case, 1.5, 1) * rng.lognormal(0, 0.1, 30)
    return study(np.exp(rng.normal(14, 2, 300) + 0.4 * noise(rng, 30)) * amount[:, None], case)


@scenario
def batch_only(rng):
    case = classes(30, 30)
    late = np.repeat([False, True, False, True], [25, 5, 5, 25])
    return study(shifted(noise(rng, 60), late, 30, 3), case, batch=np.where(late, "B", "A"))


@scenario
def age_only(rng):
    case = classes(30, 30)
    age = (rng.normal(55, 8, 60) + 12 * case).round()
    values = noise(rng, 60)
    values[:, :20] += (age[:, None] - 60) / 5
    return study(values, case, age=age)


@scenario
def repeat_visits(rng):
    """Twelve people, four visits each."""
    person = np.repeat(np.arange(12), 4)
    values = noise(rng, 12)[person] + 0.6 * noise(rng, 48)
    return study(values, person >= 6, individual=[f"P{each}" for each in person])


@scenario
def cells_of_donors(rng):
    donor = np.repeat(np.arange(10), 20)
    means = np.exp(rng.normal(0, 1, 200) + 0.4 * rng.normal(size=(10, 200)))[donor]
    return study(
        np.log1p(rng.poisson(means)), donor >= 5, **{"orig.ident": [f"D{each}" for each in donor]}
    )


@scenario
def batch_is_class(rng):
    case = classes(20, 20)
    return study(
        shifted(noise(rng, 40), case, 30, 2),
        case,
        conclusion="confounded",
        batch=np.where(case, "B", "A"),
    )


# Something to find.


@scenario
def one_marker(rng):
    case = classes(30, 30)
    return study(shifted(noise(rng, 60), case, 1, 2), case, 1)


@scenario
def three_against_three(rng):
    case = classes(3, 3)
    return study(shifted(noise(rng, 6), case, 20, 6), case, 20)


@scenario
def five_against_five_counts(rng):
    case = classes(5, 5)
    means = np.tile(rng.lognormal(0, 1, 300), (10, 1))
    means[case, :15] *= 5
    return study(counts(rng, means, 3e5 * rng.lognormal(0, 0.3, 10)), case, 15)


@scenario
def one_gene_takes_the_reads(rng):
    """In the cases it takes 45% of the reads, so every other gene's share falls."""
    case = classes(15, 15)
    means = np.tile(rng.lognormal(0, 1, 300), (30, 1))
    means[:, 0] = 0.02 * means[0].sum() * np.where(case, 40, 1)
    return study(counts(rng, means, np.full(30, 3e5), shape=20), case, 1)


@scenario
def on_or_off(rng):
    """Log intensities, missing below a detection limit. Five proteins are off in controls."""
    case = classes(20, 20)
    level = np.r_[np.full(5, 20.0), rng.normal(25, 1.5, 295)]
    values = shifted(level + noise(rng, 40), case, 5, 5)
    return study(np.where(values < 22, np.nan, values), case, 5)


@scenario
def one_wild_sample(rng):
    case = classes(20, 20)
    values = np.exp(rng.normal(8, 1, 300) + shifted(0.5 * noise(rng, 40), case, 5, 1.1))
    values[0] *= 50
    return study(values, case, 5)


@scenario
def before_and_after(rng):
    """People differ far more than the treatment changes them."""
    case, person = classes(15, 15), np.tile(np.arange(15), 2)
    values = shifted(2 * noise(rng, 15)[person] + 0.4 * noise(rng, 30), case, 10, 1)
    return study(values, case, 10, patient=[f"P{each}" for each in person])


@scenario
def rare_cases(rng):
    case = classes(180, 20)
    return study(shifted(noise(rng, 200, 100), case, 5, 1.1), case, 5)


@scenario
def markers_under_a_batch(rng):
    case = classes(30, 30)
    late = np.repeat([False, True, False, True], [21, 9, 9, 21])
    values = shifted(noise(rng, 60), case, 5, 1.8)
    values[late, 3:40] += 3
    return study(values, case, 5, batch=np.where(late, "B", "A"))


@scenario
def interaction(rng):
    """Two features decide the class together, and neither differs alone."""
    values = rng.normal(size=(200, 20))
    return replace(study(values, values[:, 0] * values[:, 1] > 0, 2), higher_in=None)
