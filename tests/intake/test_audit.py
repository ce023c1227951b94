import datetime

import numpy as np
import pytest

from tests.readers.writers import Data, delimited, read, warned, written, xlsx


@pytest.fixture
def data():
    return Data(
        [f"g{at}" for at in range(25)],
        [f"s{at}" for at in range(12)],
        ["case", "ctrl"] * 6,
        np.random.default_rng(0).normal(size=(12, 25)),
    )


@pytest.fixture(params=["csv", "metaboanalyst", "h5ad-sparse"])
def upload(request):
    return lambda data, **fields: read(*written(request.param, data), **fields)


def test_clean_data_has_no_warnings(upload, data):
    assert upload(data).warnings == []


@pytest.mark.filterwarnings("ignore:Variable names are not unique")
def test_repeated_features_are_kept_apart(upload, data):
    data.features[:4] = ["A", "A", "A__2", "A"]
    reading = upload(data)
    assert reading.dataset.outline.features[:4] == ["A", "A__3", "A__2", "A__4"]
    assert "'A'" in warned(reading)["repeated_features"].message


def test_samples_with_one_id_stay_together(data):
    data.samples[2] = "s0"
    reading = read(delimited(data.by_sample()))
    outline = reading.dataset.outline
    assert (outline.samples[2], outline.table.get("subject")[:3]) == ("s0__2", ["s0", "s1", "s0"])
    assert warned(reading)["repeated_samples"].count == 1


def test_duplicate_samples_and_constant_features_are_named(upload, data):
    data.values[:, 3], data.values[:, 4], data.values[:, 5] = 7, np.nan, 0
    data.values[8] = data.values[2]
    warnings = warned(upload(data))
    assert "s2 = s8" in warnings["duplicate_samples"].message
    assert "'g3', 'g4', 'g5'." in warnings["constant_features"].message


def test_genes_that_became_dates_are_named(data):
    data.features[:7] = [
        "1-Mar",
        "Sep-02",
        "44256",
        datetime.date(2021, 12, 1),
        "MARCH1",
        "SEPT2",
        "DEC1",
    ]
    notice = warned(read(xlsx(Data=data.by_feature())))["date_like_features"]
    assert "'1-Mar', 'Sep-02', '2021-12-01', '44256'." in notice.message


def test_samples_with_no_label_are_left_out_and_named(upload, data):
    data.labels[:3] = ["", "NA", "None"]
    reading = upload(data)
    assert reading.dataset.outline.classes == {"None": 1, "case": 4, "ctrl": 5}
    assert reading.layout.preview.values[0] == data.values[2, :5].tolist()
    assert "'s0', 's1'." in warned(reading)["unlabelled_samples"].message
    assert "'None', 'case'." in warned(reading)["tiny_classes"].message


def test_labels_that_differ_in_case_are_one_class(upload, data):
    data.labels[0] = "Case"
    reading = upload(data)
    assert reading.dataset.outline.classes == {"case": 6, "ctrl": 6}
    assert "'Case = case'." in warned(reading)["labels_differ_in_case"].message
    assert upload(data, classes=["Case", "case"]).dataset.outline.classes == {"Case": 1, "case": 5}


def test_counts_are_warned_of_only_while_their_assay_is_unknown(upload, data):
    data.values = np.round(np.exp(5 + data.values))
    assert "`assay`" in warned(upload(data))["raw_counts"].message
    assert upload(data, assay="counts").warnings == []


def test_an_assay_in_doubt_is_named_with_its_rival(data):
    data.features, data.values = list(map("g{}".format, range(75))), np.tile(data.values, 3)
    data.values = np.round(np.exp(6 + data.values))
    message = warned(read(delimited(data.by_sample())))["ambiguous_assay"].message
    assert "`counts`, but could also be `intensities`" in message


def test_an_index_and_a_copy_of_the_label_are_no_features(upload, data):
    data.values[:, 2], data.values[:, 7] = np.arange(101, 113), [1, 0] * 6
    reading = upload(data)
    assert reading.layout.ignored == ["g2", "g7"]
    assert reading.dataset.values.shape == (12, 23)
    assert reading.layout.preview.values[0] == data.values[0, [0, 1, 3, 4, 5]].tolist()
    assert set(warned(reading)) == {"running_index", "label_copy"}
    assert upload(data, keep=["g2"], true_features=["g7"]).dataset.values.shape == (12, 25)


def test_a_binary_feature_that_may_follow_the_label_by_chance_is_kept(upload, data):
    data.values = (data.values > 0).astype(float)
    data.values[:, 7] = [1, 0] * 6
    reading = upload(data)
    assert reading.dataset.values.shape == (12, 25)
    assert "'g7'" in warned(reading)["possible_label_copy"].message


def test_the_tallies_of_a_read_counter_are_no_features(data):
    data.features[-2:] = ["__no_feature", "N_unmapped"]
    assert read(delimited(data.by_feature())).layout.ignored == data.features[-2:]
