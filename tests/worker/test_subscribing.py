"""The code on docs/subscribing.md, run as it stands."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from deploy.local.process import Process

PAGE = (Path(__file__).parents[2] / "docs" / "subscribing.md").read_text()
CODE = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL))


def test_the_subscriber_follows_an_article_and_its_retraction(service, drain, article, tmp_path):
    service.send([article("a", "Canada won. Canada is pleased.", title="Canada wins"), (b"a", None)])
    drain(service)
    command = [sys.executable, "-c", CODE["python"], *service.settings.kafka_brokers, service.settings.output_topic]
    with Process(command, tmp_path / "log", "a retracted") as subscriber:
        assert subscriber.log.splitlines() == ["a ['location:canada']", "a retracted"]


@pytest.mark.parametrize(
    ("programs", "file", "source"),
    [
        (
            ["java", "javac"],
            "A.java",
            "class A { JAVA public static void main(String[] a) { System.out.print(CALL); } }",
        ),
        (["node"], "a.js", "SCRIPT process.stdout.write(CALL);"),
    ],
    ids=["java", "javascript"],
)
def test_offsets_slice_after_an_emoji(pipeline, tmp_path, programs, file, source):
    if not all(map(shutil.which, programs)):
        pytest.skip(f"{programs[-1]} is not installed")
    record = pipeline({"language": "en", "body": "It was a good day 🎉🎉 for the people of Canada, officials said."})
    mention = max((one for entity in record.entities for one in entity.mentions), key=lambda one: one.start)
    call = f"slice({json.dumps(record.body)}, {mention.start}, {mention.end})"
    source = source.replace("JAVA", CODE["java"]).replace("SCRIPT", CODE["javascript"]).replace("CALL", call)
    (tmp_path / file).write_text(source)
    assert subprocess.check_output([programs[0], tmp_path / file], text=True) == mention.text == "Canada"
