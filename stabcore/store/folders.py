"""The layout of the blob store."""

# Whatever else is in the store's folder is not ours.
TOP = "datasets", "deployments", "jobs", "tags"


def dataset(dataset_id: str) -> str:
    return f"datasets/{dataset_id}"


def job(job_id: str) -> str:
    return f"jobs/{job_id}"


def sites(job_id: str) -> str:
    return f"{job(job_id)}/sites"


def site(job_id: str, name: str) -> str:
    """In hexadecimal, since a file system may fold letter case."""
    return f"{sites(job_id)}/{name.encode().hex()}"


def tags(job_id: str) -> str:
    """Apart from the job's outputs, which go when it fails."""
    return f"tags/{job_id}"


def scratch(job_id: str) -> str:
    """What a job needs only until it has succeeded."""
    return f"{job(job_id)}/scratch"


def answer(job_id: str, task_id: str) -> str:
    return f"{scratch(job_id)}/{task_id}"


def attempt(job_id: str, position: int, number: int) -> tuple[str, str]:
    """Where one attempt at a shard writes what is kept, and its scratch."""
    return f"{job(job_id)}/{position}-{number}", f"{scratch(job_id)}/{position}-{number}"
