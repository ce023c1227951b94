"""New samples whose features have other names."""

import pandas as pd
import pytest

from stabcore.client import ServiceError
from tests.analyses.test_lists import BRIEF, drawn


def test_a_feature_map_gives_new_samples_the_studys_names(client, tmp_path):
    X, y = drawn()
    X.assign(**{"class": y}).to_csv(tmp_path / "study.csv")
    settings = BRIEF | {"selectors": [{"method": "panel"}]}
    job = client.wait(client.submit(client.upload(tmp_path / "study.csv").id, **settings).id)
    new, names = drawn(1)[0], {f"g{at}": f"probe {199 - at}" for at in range(200)}
    new.to_csv(tmp_path / "same.csv")
    new.rename(columns=names).T.rename_axis("").to_csv(tmp_path / "other.csv")
    pd.Series(names, name="probe").rename_axis("gene").to_csv(tmp_path / "map.tsv", sep="\t")
    mapped = client.predict(job.id, tmp_path / "other.csv", feature_map=tmp_path / "map.tsv")
    assert mapped.items == client.predict(job.id, tmp_path / "same.csv").items
    assert mapped.matches["g0"] == "probe 199"
    with pytest.raises(ServiceError, match="two columns"):
        client.predict(job.id, tmp_path / "other.csv", feature_map=tmp_path / "same.csv")
