"""Take down a service's replies, and compare a later release's with them."""

import csv
import io
import json
import tarfile
from pathlib import Path

import pytest

from benchmarks.harness.calls import await_done, get_items, get_json

RELEASES = Path(__file__).parent / "releases"
BEFORE_0_3 = ["9862667", "f89c001"]
NAMES = [*BEFORE_0_3, "bc277f3"]
FIGURES = ("value", "low", "high", "chance")


def unpack(tarball, folder):
    """Put a release's files into `folder`, and return what that release said about them."""
    with tarfile.open(tarball) as files:
        files.extractall(folder, filter="data")
    return json.loads((folder / "record.json").read_text())


def new_files(study, folder):
    """Write a recorded study's new samples. Returns the first file and the further blocks'."""
    texts = {"genes": study["new_samples"]} | study.get("new_blocks", {})
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    first, *further = (folder / f"{name}.csv" for name in texts)
    return first, further


def studies_with(field, record):
    """The first release had no signatures, and the second no validations or designs."""
    return {name: own for name, own in record.get("signatures", {}).items() if field in own}


def reply(client, path):
    """The status and the whole content: a CSV file as its rows, and a list with all its pages."""
    response = client.http.get(path)
    if response.headers["content-type"].startswith("text/csv"):
        body = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    else:
        page = body = response.json()
        while token := page.get("next_page_token"):
            following = response.url.copy_set_param("page_token", token)
            page = client.http.get(following).raise_for_status().json()
            body = page | {"items": body["items"] + page["items"]}
    return {"status": response.status_code, "body": body}


def computed(client, job_id):
    """The settings, figures and rankings of a job, once it has run, each under its own name."""
    job = await_done(client, job_id)
    assert job.status == "succeeded", job.error
    metrics = {
        "{selector} {metric} {k} {sample_size}".format(**row): {each: row[each] for each in FIGURES}
        for row in get_json(client, f"/v1/jobs/{job_id}/result")["metrics"]
    }
    rankings = {
        "{selector} {replicate}".format(**ranking): ranking
        for ranking in get_items(client, f"/v1/jobs/{job_id}/rankings")
    }
    return {"spec": job.spec, "metrics": metrics, "rankings": rankings}


def differences(old, new, place="", tolerance=0):
    """Where `new` lacks or changes something of `old`. It may add fields, but no items."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old:
            if name in new:
                yield from differences(old[name], new[name], f"{place}/{name}", tolerance)
            else:
                yield f"{place}/{name} is missing"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"{place} had {len(old)} items, and has {len(new)}"
        for at, pair in enumerate(zip(old, new, strict=False)):
            yield from differences(*pair, f"{place}/{at}", tolerance)
    elif new != (pytest.approx(old, tolerance, tolerance) if isinstance(old, float) else old):
        yield f"{place} was {old!r}, and is {new!r}"


def changed_replies(client, record):
    now = {path: reply(client, path) for path in record["replies"]}
    return list(differences(record["replies"], now))


def changed_figures(client, record, release):
    """Of the job that was waiting. It runs as it was accepted, whatever the defaults are now.

    Two methods were replaced, so their earlier figures need only be there: the forecast in 0.3, and
    the adjustment of what predictors get in 0.4. Another processor may round its sums differently.
    """
    now, then = computed(client, record["jobs"]["waiting"]), record["waiting"]
    replaced = ["replication"] * (release in BEFORE_0_3)
    replaced += ["accuracy", "auc"] * bool(then.get("spec", {}).get("covariates"))
    metrics = {
        name: {} if any(each in name for each in replaced) else own
        for name, own in then["metrics"].items()
    }
    if "spec" in then:
        # Every signature now does what this field asked for.
        then = then | {"spec": {n: own for n, own in then["spec"].items() if n != "panel_only"}}
    return list(differences(then | {"metrics": metrics}, now, tolerance=1e-9))


def changed_reruns(client, record):
    """Each design's waiting job has the design and the tests of the same job that the release ran.

    Its words, effects and models are this release's, so they may differ.
    """

    def found(job_id):
        client.wait(job_id)
        result = get_json(client, f"/v1/jobs/{job_id}/result")
        tests = get_items(client, f"/v1/jobs/{job_id}/associations")
        return {
            "verdict": result["verdict"] | {"text": ""},
            "rivals": [each | {"reason": ""} for each in result["rivals"]],
            "tests": [
                [each[name] for name in ("feature", "statistic", "q_value")] for each in tests
            ],
        }

    return [
        change
        for name, own in studies_with("waiting", record).items()
        for change in differences(found(own["job"]), found(own["waiting"]), name, 1e-9)
    ]


def changed_scores(study, predictions):
    """A sample from a batch that the study never saw keeps its score, and is now flagged too."""
    expected = [
        old | {"outlier": old["outlier"] or ",unseen" in line}
        for old, line in zip(study["scores"], study["new_samples"].splitlines()[1:], strict=True)
    ]
    return list(differences(expected, predictions, tolerance=1e-12))


def changed_predictions(client, record, folder):
    """Of the stored jobs' signatures, over HTTP."""
    changes = []
    for name, study in studies_with("scores", record).items():
        file, further = new_files(study, folder)
        scores = client.predict(study["job"], file, blocks=further).model_dump()["items"]
        changes += [name + change for change in changed_scores(study, scores)]
    return changes


def changed_validation(study, now, place=""):
    """The calibration slope is now that of `glm`, which has none where scores separate classes.

    It was about the class that came last in the alphabet, even if that was the control. A warning
    said that a gap took the average, though it had a term of its own. A subject with one visit
    was judged, though it has no change, and the summary of survival times had other words.
    """
    then = study["validation"]
    if n_alone := sum("one_visit" in each["reasons"] for each in study["scores"]):
        return list(differences({"n_samples": then["n_samples"] - n_alone}, now, place))
    summary = then["outcome_summary"].replace("in times up to", "longest follow-up")
    then = then | {"outcome_summary": summary}
    then = then | {"warnings": [n for n in then["warnings"] if n["code"] != "unknown_design"]}
    now = now | {"warnings": [n for n in now["warnings"] if n["code"] != "unknown_design"]}
    kept = {name: own for name, own in then["calibration"].items() if name != "slope"}
    if kept["about"] != now["calibration"]["about"]:
        kept = _of_the_other_class(kept, study["signature"]["classes"][0])
    return list(differences(then | {"calibration": kept}, now, place, tolerance=1e-9))


def _of_the_other_class(calibration, name):
    def mirrored(group):
        seen = group["observed"]
        observed = {"value": 1 - seen["value"], "low": 1 - seen["high"], "high": 1 - seen["low"]}
        return group | {"expected": 1 - group["expected"], "observed": observed}

    groups = list(map(mirrored, reversed(calibration["groups"])))
    overall = mirrored(calibration["overall"])
    return {"about": f"class {name!r}", "overall": overall, "groups": groups}


def changed_validations(client, record, folder):
    changes = []
    for name, study in studies_with("validation", record).items():
        file, further = new_files(study, folder)
        now = client.validate(study["job"], file, blocks=further).model_dump(mode="json")
        changes += changed_validation(study, now, name)
    return changes
