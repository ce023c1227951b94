"""The recommended list beside its peers, on real data."""

# The list and the signature are those of the default study, which has more to compare them with.
JOB = {
    "selectors": [{"method": "panel"}],
    "classifiers": ["ridge"],
    "measures": ["dice"],
    "permutations": 1,
    "forecast": None,
}
