"""What a frequency table is asked about a batch, and what its answers mean for each entity."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fner.arrays.columns import items, runs
from fner.arrays.compiled import Indices
from fner.focus.features import inverse_frequency
from fner.focus.frequencies import Counts
from fner.focus.scene import Column, Scene
from fner.names.entities import Entities, key_hashes
from fner.names.lexicon import Lexicon
from fner.text.hashing import distinct


class Questions(NamedTuple):
    counted: list[tuple[str, ...]]  # [articles] the distinct keys that each counts for
    uncounted: list[tuple[str, ...]]  # and those that only its furniture has
    place: Indices  # [entities] where each one's key stands among them all


class Answers(NamedTuple):
    frequencies: Column  # [entities] in the table
    idf: Column  # [candidates] log(N / df), with the model's counts blended in


def ask(entities: Entities, scene: Scene) -> Questions:
    part = 2 * entities.article + 1
    part[scene.candidates["entity"]] -= 1
    order = part.argsort(kind="stable")
    place = np.empty_like(part)
    place[order], firsts = distinct(key_hashes(entities.key).take(order), entities.article)
    asked = order.take(firsts)
    keys = list(runs(items(entities.key.take(asked)), np.bincount(part.take(asked), None, 2 * len(scene.articles))))
    return Questions(keys[::2], keys[1::2], place)


def weigh(questions: Questions, counts: Sequence[Counts], entities: Entities, scene: Scene, model: Lexicon) -> Answers:
    """`counts` has the table's answer for each article."""
    answered = map(_frequencies, counts, questions.counted, questions.uncounted)
    live = np.fromiter(chain.from_iterable(answered), np.int64).take(questions.place)
    sizes, candidates = np.array([answer.corpus_size for answer in counts]), scene.candidates["entity"]
    blended = live.take(candidates) + model.frequencies_of(entities.key.take(candidates))
    return Answers(live, inverse_frequency(blended, sizes.take(scene.candidates["article"]) + model.corpus_size))


def _frequencies(answer: Counts, counted: Sequence[str], uncounted: Sequence[str]) -> Sequence[int]:
    asked = len(counted) + len(uncounted)
    if answer.superseded:
        return (0,) * asked
    if len(answer.frequencies) != asked:  # or every later article would get another's
        raise ValueError(f"The table gave {len(answer.frequencies)} frequencies for a document with {asked} keys.")
    return answer.frequencies
