"""Corpus files to labelled articles."""

import gzip
from pathlib import Path

import msgspec

from fner.training.corpus import Labelled


def read_corpus(path: Path) -> list[Labelled]:
    with gzip.open(path) as lines:
        return [msgspec.json.decode(line, type=Labelled) for line in lines]
