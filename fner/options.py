"""The settings that the library, the command and the worker share."""

from pathlib import Path
from typing import Literal, get_args

from msgspec import Struct

from fner.errors import FnerError

TaggerName = Literal["discriminative", "counted"]
ClassifierName = Literal["network", "rrm", "bayes", "tree"]
Matching = Literal["guarded", "exact", "partial"]

CHOICES: dict[str, tuple[str, ...]] = {
    "tagger": get_args(TaggerName),
    "classifier": get_args(ClassifierName),
    "matching": get_args(Matching),
}


class Options(Struct, frozen=True, kw_only=True):
    """Which models to use, and how.

    >>> Options(classifier="svm")
    Traceback (most recent call last):
    fner.errors.FnerError: 'svm' is not a classifier. Choose one of: network, rrm, bayes, tree.
    """

    model: Path | None = None  # a folder of your own models; the shipped ones stand in for what it lacks
    tagger: TaggerName = "discriminative"
    classifier: ClassifierName = "network"
    matching: Matching = "guarded"
    aliases: Path | None = None  # a CSV file of your own names, ids and blocked names

    def __post_init__(self) -> None:
        for setting, choices in CHOICES.items():
            if (value := getattr(self, setting)) not in choices:
                raise FnerError(f"{value!r} is not a {setting}. Choose one of: {', '.join(choices)}.")
