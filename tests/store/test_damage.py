"""A blob that has changed is never taken for the one that was written."""

import io

import numpy as np
import pytest

from stabcore.store.errors import DamagedError
from stabcore.store.npz import StoredArrays, write_npz
from worker.runner import Runner

ARRAYS = {"a/b": np.arange(30), "file": np.full((2, 9), 0x55, np.uint8)}


def written():
    stream = io.BytesIO()
    write_npz(stream, "key", ARRAYS)
    return stream.getvalue()


def read(content, key="key"):
    try:
        arrays = StoredArrays(lambda: io.BytesIO(content), key)
        return {name: (array.dtype, array.tolist()) for name, array in arrays.items()}
    except DamagedError:
        return "damaged"


def test_no_flipped_bit_and_no_cut_changes_what_is_read():
    whole = written()
    right = read(whole)
    assert right == {name: (a.dtype, a.tolist()) for name, a in np.load(io.BytesIO(whole)).items()}
    for at, byte in enumerate(whole):
        assert read(whole[:at]) == "damaged"
        assert read(whole[:at] + bytes([byte ^ 1]) + whole[at + 1 :]) in (right, "damaged")


def test_a_header_that_claims_fewer_values_is_noticed():
    stream = io.BytesIO()
    write_npz(stream, "key", {"long": np.arange(90_000)})
    assert read(stream.getvalue().replace(b"(90000,)", b"(10000,)")) == "damaged"


def test_another_blob_in_its_place_is_noticed():
    foreign = io.BytesIO()
    np.savez(foreign, a=np.arange(3))
    assert read(foreign.getvalue()) == read(written(), key="another") == "damaged"


def test_damage_to_one_array_leaves_the_others_readable(store):
    store.blobs.put_arrays("pair", ARRAYS)
    store.blobs.put("pair", store.blobs.get("pair").replace(b"\x55" * 9, b"\x56" * 9))
    arrays = store.blobs.arrays("pair")
    assert (list(arrays), "other" in arrays) == (["a/b", "file"], False)
    assert arrays["a/b"].tolist() == list(range(30))
    with pytest.raises(DamagedError, match="pair is damaged"):
        arrays["file"]


def test_an_outline_that_still_parses_is_checked_too(store, add_job):
    job_id = add_job()
    (key,) = (key for key in store.blobs.keys("datasets") if "outline" in key)
    store.blobs.put(key, store.blobs.get(key).replace(b'"g1"', b'"h1"'))
    Runner(store, 60).drain()
    assert store.jobs.get(job_id).error["message"].startswith(f"The stored file {key} is damaged.")


def test_a_result_is_checked_by_its_hash_or_if_it_has_none_by_parsing(store, add_job):
    job_id = add_job()
    Runner(store, 60).drain()
    job = store.jobs.get(job_id)
    (key,) = (key for key in store.blobs.keys("jobs") if "result" in key)
    whole = store.outputs.result_json(job)
    for sha256, content in ((job.result_sha256, whole.replace(b"0.", b"1.")), (None, whole[:-9])):
        job.result_sha256 = sha256
        store.blobs.put(key, content)
        with pytest.raises(DamagedError, match=key):
            store.outputs.result_json(job)
