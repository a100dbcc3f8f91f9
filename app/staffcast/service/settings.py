"""What an operator can set. Each setting is also the variable STAFFCAST_NAME."""

from pathlib import Path
from typing import Any

from pydantic import Field, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from staffcast.cpus import available_cpus
from staffcast.errors import InputError
from staffcast.ledger.database import default_url
from staffcast.tasks import Device

PREFIX = "STAFFCAST_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    models: Path = Path("models")
    api_key: SecretStr | None = None
    database_url: str = Field(default_factory=default_url, repr=False)
    retention_days: PositiveInt | None = None
    device: Device = "auto"
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=1, le=65535)
    root_path: str = Field("", pattern=r"^(/[\w.~-]+)*/?$")
    workers: PositiveInt | None = None
    access_log: bool = True

    @property
    def prefix(self) -> str:
        return self.root_path.removesuffix("/")

    @property
    def worker_count(self) -> int:
        """Each worker on a GPU holds a CUDA context of its own, so there the default is one."""
        return self.workers or (1 if self.device == "cuda" else available_cpus())


def read_settings(**options: Any) -> Settings:
    """The environment's settings, overridden by the options that were given."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        name = f"{PREFIX}{first['loc'][0]}".upper()
        raise InputError(f"{name} is not valid. {first['msg']}.") from None
