import os
import re
from pathlib import Path

import pytest

from fner.errors import FnerError
from fner.feeds import FeedOptions
from fner.options import Options
from worker.settings import Settings, misspelt_variables, read_settings


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("FNER_")]:
        monkeypatch.delenv(name)


def test_every_option_of_the_library_and_the_reader_is_a_setting_with_the_same_default():
    assert {*Options.__struct_fields__, *FeedOptions.__struct_fields__} <= set(Settings.model_fields)
    assert (Settings().options(), Settings().feed_options()) == (Options(), FeedOptions())


def test_variables_are_read_as_people_write_them(monkeypatch):
    given = {
        "KAFKA_BROKERS": "a:1, b:2",
        "FIELDS": '{"body": "a.b"}',
        "CARRY": "x,y",
        "LOG_LEVEL": "DEBUG",
        "MODEL": "",
    }
    for name, value in given.items():
        monkeypatch.setenv(f"FNER_{name}", value)
    settings = read_settings()
    assert (settings.kafka_brokers, settings.log_level, settings.model) == (["a:1", "b:2"], "debug", None)
    assert settings.feed_options() == FeedOptions(fields={"body": "a.b"}, carry=("x", "y"))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("KAFKA_BROKERS", "kafka://user:s3cret@host:9092", "FNER_KAFKA_BROKERS: write each as HOST:PORT"),
        ("REDIS_URL", "redis://:s3cret/more@host", "FNER_REDIS_URL: write it as redis://"),
        ("KAFKA_PASSWORD", "s3cret", "needs FNER_KAFKA_SECURITY_PROTOCOL"),
        ("KAFKA_OPTIONS", "sasl_plain_password=s3cret", "FNER_KAFKA_OPTIONS: write it as a JSON object"),
        ("KAFKA_OPTIONS", '{"sasl.password": "s3cret"}', "sasl.password is not an option"),
        ("KAFKA_OPTIONS", '{"enable_auto_commit": true}', "enable_auto_commit is not to be set here"),
        ("KAFKA_SECURITY_PROTOCOL", "SASL_SSL", "needs FNER_KAFKA_USERNAME"),
        ("OUTPUT_TOPIC", "articles.raw", "different topics"),
        ("BATCH_SIZE", "0", "FNER_BATCH_SIZE: Input should be greater"),
        ("CLASSIFIER", "svm", "FNER_CLASSIFIER: Input should be"),
        ("LANGUAGE", "tlh", "no model for the language"),
    ],
)
def test_a_bad_setting_names_the_fix_and_no_secret(monkeypatch, name, value, message):
    monkeypatch.setenv(f"FNER_{name}", value)
    with pytest.raises(FnerError, match=re.escape(message)) as raised:
        read_settings()
    assert "s3cret" not in str(raised.value)


def test_a_misspelt_variable_is_noticed(monkeypatch):
    monkeypatch.setenv("FNER_KAFKA_BROKER", "a:1")
    monkeypatch.setenv("FNER_CORPORA", "elsewhere")
    assert misspelt_variables() == {"FNER_KAFKA_BROKER": "FNER_KAFKA_BROKERS"}


def test_the_docs_list_exactly_the_settings():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text()
    assert set(re.findall(r"^\| `FNER_(\w+)`", page, re.MULTILINE)) == {name.upper() for name in Settings.model_fields}
