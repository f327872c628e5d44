"""Every setting of the worker. Each is read from the variable `FNER_` + its name in capitals."""

import difflib
import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from kafka import KafkaConsumer, KafkaProducer
from pydantic import BeforeValidator, Field, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError
from redis.connection import parse_url

from fner.feeds import FeedOptions
from fner.languages import LANGUAGES
from fner.options import ClassifierName, Matching, Options, TaggerName
from fner.uses.placements import TrackerSettings

from .errors import FatalError

PREFIX = "FNER_"

# The loop and its guarantees rest on these, or another setting gives them.
_RESERVED_OPTIONS = frozenset(
    {
        "acks", "auto_offset_reset", "bootstrap_servers", "enable_auto_commit", "enable_idempotence", "group_id",
        "isolation_level", "kafka_client", "key_deserializer", "key_serializer", "linger_ms", "security_protocol",
        "ssl_cafile", "ssl_certfile", "ssl_keyfile", "ssl_password", "transaction_timeout_ms", "transactional_id",
        "value_deserializer", "value_serializer",
    }
)  # fmt: skip


def _split(value: object) -> object:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Names = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Topic = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,249}$")]
Name = Annotated[str, Field(pattern=r"^[^{}\s]+$")]


class Settings(BaseSettings):
    """docs/settings.md describes them, and a test holds it to this list."""

    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True)

    group: Name = "fner"
    input_topic: Topic = "articles.raw"
    output_topic: Topic = "articles.enriched"
    rejected_topic: Topic = "articles.rejected"
    stories_topic: Topic = "articles.stories"

    kafka_brokers: Names = Field(default=["localhost:9092"], min_length=1)
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_ca: str = ""
    kafka_certificate: str = ""
    kafka_key: SecretStr = SecretStr("")
    kafka_key_password: SecretStr = SecretStr("")
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "PLAIN"
    kafka_username: str = ""
    kafka_password: SecretStr = SecretStr("")
    kafka_options: dict[str, Any] = Field(default={}, repr=False)

    delivery: Literal["exactly-once", "at-least-once"] = "exactly-once"
    batch_size: int = Field(default=500, ge=1, le=10_000)
    session_timeout: float = Field(default=10, ge=1)
    transaction_timeout: float = Field(default=8, ge=1)
    poll_interval: float = Field(default=60, ge=1)
    skip_lost_input: bool = False
    max_internal_errors: int = Field(default=50, ge=1)

    redis_url: SecretStr = SecretStr("redis://localhost:6379")
    redis_prefix: Name | None = None
    redis_cluster: bool = False
    redis_sentinels: Names = []
    redis_service: str = "mymaster"
    redis_sentinel_password: SecretStr = SecretStr("")
    window_days: float = Field(default=7, gt=0, le=36_500)
    window_articles: int = Field(default=1_000_000, ge=1)

    model: Path | None = None
    tagger: TaggerName = Options().tagger
    classifier: ClassifierName = Options().classifier
    matching: Matching = Options().matching
    aliases: Path | None = None

    fields: dict[str, str] = {}
    carry: Names = []
    id_from_key: bool = False
    language: str | None = None
    date_order: Literal["dmy", "mdy"] | None = None

    story_capacity: int = Field(default=TrackerSettings().capacity, ge=1)
    story_threshold: float = Field(default=TrackerSettings().threshold, gt=0, le=1)
    story_half_life_days: float = Field(default=TrackerSettings().half_life_days, gt=0)
    story_focus_weight: float = Field(default=TrackerSettings().focus_weight, gt=0)
    story_language: str | None = None

    http_host: str = "127.0.0.1"
    http_port: int = Field(default=9464, ge=0, le=65_535)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @property
    def tracker_group(self) -> str:
        return ".".join(filter(None, [self.group, "track", self.story_language]))

    def options(self) -> Options:
        return Options(**self.model_dump(include=set(Options.__struct_fields__)))

    def feed_options(self) -> FeedOptions:
        values = self.model_dump(include=set(FeedOptions.__struct_fields__))
        return FeedOptions(**{**values, "carry": tuple(self.carry)})

    def tracker_settings(self) -> TrackerSettings:
        values = {name.removeprefix("story_"): value for name, value in self if name.startswith("story_")}
        del values["language"]
        return TrackerSettings(model=self.model, **values)

    @field_validator("story_language")
    @classmethod
    def _is_language(cls, language: str | None) -> str | None:
        if language not in (None, *LANGUAGES):
            raise ValueError(f"choose from {', '.join(LANGUAGES)}")
        return language

    @field_validator("kafka_brokers", "redis_sentinels")
    @classmethod
    def _are_addresses(cls, addresses: list[str]) -> list[str]:
        if not all(re.fullmatch(r"([\w.-]+|\[[\w:.%]+\]):\d{1,5}", address) for address in addresses):
            raise ValueError("write each as HOST:PORT, with no scheme, and put commas between them")
        return addresses

    @field_validator("redis_url")
    @classmethod
    def _is_redis_url(cls, url: SecretStr) -> SecretStr:
        try:
            parse_url(url.get_secret_value())  # type: ignore[no-untyped-call]
        except ValueError:  # whose message may quote a piece of the password
            raise ValueError(
                "write it as redis://[[USER]:PASSWORD@]HOST:PORT[/DB] or rediss://..., percent-encoding the password"
            ) from None
        return url

    @field_validator("kafka_options")
    @classmethod
    def _are_client_options(cls, options: dict[str, Any]) -> dict[str, Any]:
        for name in options:
            if name in _RESERVED_OPTIONS:
                raise ValueError(f"{name} is not to be set here: the worker fixes it, or it has a variable of its own")
            if name not in KafkaConsumer.DEFAULT_CONFIG and name not in KafkaProducer.DEFAULT_CONFIG:
                raise ValueError(f"{name} is not an option of kafka-python, which spells them like fetch_max_bytes")
        return options

    @model_validator(mode="after")
    def _agree(self) -> Self:
        protocol = self.kafka_security_protocol
        if len({self.input_topic, self.output_topic, self.rejected_topic, self.stories_topic}) < 4:
            raise ValueError("the FNER_..._TOPIC variables must name different topics")
        if self.kafka_password and not protocol.startswith("SASL"):
            raise ValueError("FNER_KAFKA_PASSWORD needs FNER_KAFKA_SECURITY_PROTOCOL=SASL_SSL or SASL_PLAINTEXT")
        if (self.kafka_ca or self.kafka_certificate) and not protocol.endswith("SSL"):
            raise ValueError("certificates need FNER_KAFKA_SECURITY_PROTOCOL=SSL or SASL_SSL")
        has_credentials = (self.kafka_username and self.kafka_password) or "sasl_mechanism" in self.kafka_options
        if protocol.startswith("SASL") and not has_credentials:
            raise ValueError(f"{protocol} needs FNER_KAFKA_USERNAME and FNER_KAFKA_PASSWORD")
        if self.redis_cluster and self.redis_sentinels:
            raise ValueError("set FNER_REDIS_CLUSTER or FNER_REDIS_SENTINELS, not both")
        if self.poll_interval < self.session_timeout:
            raise ValueError("FNER_POLL_INTERVAL must be at least FNER_SESSION_TIMEOUT")
        return self


def read_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        problems = (
            "".join(f"{_variable(str(name))}: " for name in problem["loc"][:1])
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise FatalError(f"Bad settings. {'. '.join(problems)}.") from None
    except SettingsError as error:
        name = next(name for name in Settings.model_fields if f'"{name}"' in str(error))
        raise FatalError(f'Bad settings. {_variable(name)}: write it as a JSON object, like {{"a": "b"}}.') from None
    settings.feed_options()  # which checks them
    return settings


def misspelt_variables() -> dict[str, str]:
    """Each variable that is nearly a setting, and the setting that it resembles."""
    unknown = {name.removeprefix(PREFIX).lower() for name in os.environ if name.startswith(PREFIX)}
    return {
        _variable(name): _variable(near)
        for name in sorted(unknown - set(Settings.model_fields))
        for near in difflib.get_close_matches(name, Settings.model_fields, n=1, cutoff=0.75)
    }


def _variable(field: str) -> str:
    return PREFIX + field.upper()
