"""One log format for every process."""

import logging

from worker.settings import Settings


def configure_logging(settings: Settings) -> None:
    """Log to standard error: Stabcore at the chosen level, and libraries' warnings."""
    logging.basicConfig(level="WARNING", format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    for package in ("api", "worker", "stabcore"):
        logging.getLogger(package).setLevel(settings.log_level)
