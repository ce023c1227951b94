"""Settings, from `STABCORE_*` environment variables."""

import re
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from sqlalchemy import URL

from stabcore.base.cores import default_workers
from stabcore.store import Store
from stabcore.store.blobs import flush

PREFIX = "STABCORE_"
# From the colon after the user's name to the last @ before the query.
PASSWORD = re.compile(r"^([\w+]+://[^:/]*:)((?:(?!\?\w+=).)*)@")
ORIGIN = r"https?://[\w.:\[\]-]+/?"


def _listed(text: str) -> list[str]:
    return text.lower().replace(",", " ").split()


class Settings(BaseSettings):
    """Whatever has no URL lives in `data_dir`. docs/configuration.md describes each field."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
    )

    data_dir: Path = Path("stabcore-data")
    # URLs may hold passwords, so they stay out of logs.
    database_url: str | None = Field(
        default=None, repr=False, pattern=r"^(sqlite|postgres(ql)?(\+psycopg)?)://"
    )
    broker_url: str | None = Field(default=None, repr=False, pattern="^(sqlite|rediss?)://")
    blob_url: str | None = Field(default=None, repr=False, pattern="^(file:///|s3://)")
    workers: int = Field(default_factory=default_workers, ge=1)
    heavy_processes: int = Field(default=3, ge=2, le=32)
    lease_seconds: float = Field(default=15, ge=1)
    log_level: str = Field(default="INFO", pattern="^(DEBUG|INFO|WARNING|ERROR)$")
    log_format: Literal["json", "text"] | None = None
    webhook_hosts: str = Field(default="", pattern=r"^[\w.:\[\], -]*$")
    root_path: str = ""
    cors_origins: str = ""
    max_job_cpu_hours: float = Field(default=200, gt=0)
    max_job_memory_gb: float = Field(default=16, gt=0)
    max_storage_gb: float = Field(default=100, gt=0)
    max_unfinished_jobs: int = Field(default=1000, ge=1)

    @field_validator("database_url", "broker_url")
    @classmethod
    def _quote_password(cls, url: str | None) -> str | None:
        """Parsers cut a password at / ? # or @, and then name its pieces in their errors."""
        if url is None or url.startswith("sqlite:"):
            return url
        url = PASSWORD.sub(lambda found: f"{found[1]}{quote(unquote(found[2]), safe='')}@", url)
        try:
            _ = urlsplit(url).port
        except ValueError:
            raise ValueError("write it as scheme://user:password@host:port/name") from None
        return url

    @field_validator("root_path")
    @classmethod
    def _check_root_path(cls, path: str) -> str:
        if not re.fullmatch(r"(/[\w.~-]+)*/?", path, re.ASCII):
            raise ValueError("write it as /stabcore, with no host")
        return path.rstrip("/")

    @field_validator("cors_origins")
    @classmethod
    def _check_origins(cls, origins: str) -> str:
        if not all(re.fullmatch(ORIGIN, each) for each in _listed(origins)):
            raise ValueError("write each as https://portal.example.org, with no path or wildcard")
        return origins

    @property
    def allowed_origins(self) -> list[str]:
        return [origin.rstrip("/") for origin in _listed(self.cors_origins)]

    @property
    def allowed_webhook_hosts(self) -> set[str]:
        return set(_listed(self.webhook_hosts))

    def open_store(self) -> Store:
        return Store(
            self.database_url or self._sqlite_url("state.sqlite"),
            self.blob_url or self._in_data_dir("blobs").as_uri(),
            self.max_storage_gb * 1e9,
        )

    def queue_url(self) -> str:
        return self.broker_url or self._sqlite_url("queue.sqlite")

    def environment(self) -> dict[str, str]:
        """The variables that give another process these very settings."""
        return {
            f"{PREFIX}{name.upper()}": "" if value is None else str(value) for name, value in self
        }

    def _sqlite_url(self, name: str) -> str:
        return URL.create("sqlite", database=str(self._in_data_dir(name))).render_as_string()

    def _in_data_dir(self, name: str) -> Path:
        # Patients' data: for the service's own user only.
        if not self.data_dir.is_dir():
            self.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            flush(self.data_dir.resolve().parent)
        return self.data_dir.resolve() / name
