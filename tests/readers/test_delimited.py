import gzip
import io

import numpy as np
import pytest

from stabcore.errors import InputError
from stabcore.readers import read_table

TABLE = 'id,a,Class,"b,c"\n007,1.5,x,-2e3\n1E5,NA,y,\n'


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_table(io.BytesIO(content), **options)


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        gzip.compress(TABLE.encode()),
        "\ufeff" + TABLE.replace("\n", "\r\n") + "\r\n",
        "\ta\tClass\tb,c\n007\t1.5\tx\t-2e3\n1E5\tnan\ty\t\n",
    ],
    ids=["csv", "gzip", "bom-and-crlf", "tsv"],
)
def test_ids_stay_text_and_gaps_become_nan(content):
    dataset = read(content).dataset
    assert dataset.outline.samples == ["007", "1E5"]
    assert dataset.outline.features == ["a", "b,c"]
    assert dataset.outline.labels == ["x", "y"]
    np.testing.assert_array_equal(dataset.values, [[1.5, -2000], [np.nan, np.nan]])


def test_a_single_feature_is_still_a_matrix():
    assert read("id,label,a\ns1,x,1\ns2,y,2\n").dataset.values.tolist() == [[1], [2]]


@pytest.mark.parametrize(
    ("content", "kind", "row", "column"),
    [
        ("", "empty-dataset", 1, None),
        ("id,class,a\n", "empty-dataset", None, None),
        ("id,class,a,a\n", "repeated-name", 1, "a"),
        ("id,class,a,\n", "empty-cell", 1, None),
        ("id,outcome,a\n", "no-label-column", None, None),
        ("class,a,b\n", "no-label-column", None, None),
        (TABLE + "\ns3,1,x,2,3\n", "ragged-row", 5, None),
        (TABLE + "s3,1,x,inf\n", "not-a-number", 4, "b,c"),
        (TABLE + "s3,1_0,x,1\n", "not-a-number", 4, "a"),
        (TABLE + "s3,1,,2\n", "empty-cell", 4, "Class"),
        (TABLE + "007,1,x,2\n", "repeated-name", 4, "id"),
        (TABLE + 's3,"1,x,2\n', "unreadable-file", 4, None),
        (TABLE.encode("utf-16"), "unreadable-file", None, None),
        (gzip.compress(TABLE.encode())[:-9], "unreadable-file", None, None),
    ],
)
def test_bad_input_names_its_place(content, kind, row, column):
    with pytest.raises(InputError) as raised:
        read(content)
    assert (raised.value.kind, raised.value.row, raised.value.column) == (kind, row, column)


def test_a_feature_taken_for_the_sample_ids_is_pointed_out():
    (warning,) = read("a,b,class\n0.5,1,x\n0.7,2,y\n").warnings
    assert warning.code == "numeric_sample_ids"
    assert read("id,b,class\n1,1,x\n2,2,y\n").warnings == []


def test_a_real_microarray_equals_numpys_reading(reference_dir):
    path = reference_dir / "data" / "colon.csv.gz"
    dataset = read(path.read_bytes()).dataset
    assert dataset.outline.classes == {"normal": 22, "tumor": 40}
    expected = np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(2, 2002))
    np.testing.assert_array_equal(dataset.values, expected)
