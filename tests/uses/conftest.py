"""Fictional records, built from marked text so that these tests do not depend on a tagger."""

import re

import pytest

from fner.records import Enriched, Entity, Mention, to_json

MARK = re.compile(r"([^[]*)(?:\[(\*?)([^]|]*)(?:\|([^]]*))?])?")

TEXTS = {
    "merger": (
        "[*Norvane] agreed to buy the chipmaker [*Halden] for five billion dollars, its largest "
        "takeover. The deal gives [Norvane] three wafer plants in [Ireland] and must be cleared by "
        "antitrust regulators before shareholders vote."
    ),
    "merger again": (
        "Shareholders of the chipmaker [*Halden] welcomed a takeover by [*Norvane]. Analysts expect "
        "antitrust regulators to study the five billion dollar deal, which includes wafer plants."
    ),
    "flood": (
        "Floods swept through [*Tarsund] after the river burst its banks, and rescuers in boats "
        "evacuated hundreds of villagers. Forecasters warned that more torrential rain would fall on the"
        " flooded valley overnight."
    ),
    "flood again": (
        "Rescuers evacuated more villagers from flooded [*Tarsund] as torrential rain kept the river rising."
    ),
    "chess": (
        "[*Ada Stone] won the chess championship with a daring rook sacrifice in the final game of the tournament."
    ),
}


def build(identity, marked, title="", language="en", **fields):
    """`[text]` is a mention, `[*text]` makes its entity focused, and `[text|name]` is a variant of `name`."""
    body, mentions, focused = "", {}, set()
    for plain, star, text, name in MARK.findall(TEXTS.get(marked, marked)):
        body += plain + text
        if text:
            mentions.setdefault(name or text, []).append(Mention("body", len(body) - len(text), len(body), text))
        if star:
            focused.add(name or text)
    entities = [
        Entity(
            f"organization:{name.lower().replace(' ', '-')}",
            name,
            "ORGANIZATION",
            name in focused,
            0.9 if name in focused else 0.25,
            1.0,
            1,
            tuple(found),
        )
        for name, found in mentions.items()
    ]
    fixed = {"schema_version": 1, "values": (), "summary": (), "corpus_size": 1, "model": None, "key_version": 1}
    fields = {"status": "active", **fixed, **fields}
    return Enriched(id=identity, language=language, title=title, body=body, entities=tuple(entities), **fields)


@pytest.fixture(scope="session")
def record():
    return build


@pytest.fixture(scope="session")
def texts():
    return TEXTS


@pytest.fixture(scope="session")
def lines():
    return lambda *records: b"".join(to_json(record) + b"\n" for record in records)
