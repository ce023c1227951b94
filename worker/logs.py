"""One log format for every process: a line of JSON an event, or plain text at a terminal."""

import json
import logging
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

from worker.settings import Settings

OUR_PACKAGES = "api", "worker", "stabcore"
STANDARD_FIELDS = vars(logging.makeLogRecord({})).keys() | {"message", "asctime"}


def configure_logging(settings: Settings) -> None:
    """Log to standard error: Stabcore at the chosen level, and libraries' warnings."""
    chosen = settings.log_format or ("text" if sys.stderr.isatty() else "json")
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter(as_json=chosen == "json", candid=settings.log_level == "DEBUG"))
    logging.basicConfig(level="WARNING", handlers=[handler])
    logging.captureWarnings(True)
    for package in OUR_PACKAGES:
        logging.getLogger(package).setLevel(settings.log_level)


class Formatter(logging.Formatter):
    """An exception's own text may quote a sample or a value, so it is left out unless `candid`."""

    def __init__(self, *, as_json: bool, candid: bool) -> None:
        super().__init__()
        self._as_json, self._candid = as_json, candid

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = record.getMessage().strip()
        details: dict[str, Any] = {
            name: value
            for name, value in vars(record).items()
            if name not in STANDARD_FIELDS and record.name.startswith(OUR_PACKAGES)
        }
        error = record.exc_info and record.exc_info[1]
        trace = self._trace(error) if error else ""
        if not self._as_json:
            pairs = "".join(f" {name}={value}" for name, value in details.items())
            return f"{time} {record.levelname} {message}{pairs}\n{trace}".rstrip()
        event: dict[str, Any] = {"time": time, "level": record.levelname, "logger": record.name}
        event |= {"pid": record.process, "message": message} | details
        return json.dumps(event | ({"exception": trace} if trace else {}), default=str)

    def _trace(self, error: BaseException) -> str:
        if self._candid:
            return "".join(traceback.format_exception(error))
        frames = "".join(traceback.format_tb(error.__traceback__))
        return f"Traceback:\n{frames}{type(error).__name__}"
