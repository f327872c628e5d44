"""Features beyond the paper's: the words around an entity's mentions, and what they share with the title."""

import math
from typing import NamedTuple

import numpy as np

from fner.arrays.compiled import Floats, Record, Records, between, inlined, kernel
from fner.focus.scene import Scene
from fner.focus.tables import LITTLE, Table
from fner.focus.words import EDGE, JOINER, PLACE, ROLE, SPEECH
from fner.names.cues import Cues
from fner.tagging.spans import PERSON
from fner.text.scanner import CHARACTER, LOWER_CASE

WORD_CUES = Cues(
    [
        "left_1",
        "left_1 zone",
        "left_1 type",
        "left_2",
        "right_1",
        "right_1 zone",
        "right_1 type",
        "right_2",
        "right_3",
        "first_word",
        "last_word",
        "last_word type",
        "left_kind right_kind zone type",
        "left_shape right_shape zone",
        "left_type right_type zone type",
    ],
    bits=17,
)

CONTEXT = Table("""
    share_opens_sentence share_after_in share_after_preposition share_beside_said share_in_list share_before_person
    share_beside_name as_subject* subject_in_title after_in_in_title after_preposition_in_title
    introduced_as_subject introduced_after_in introduced_after_preposition gap_after_introduction
    name_words_in_title share_of_name_in_title first_word_elsewhere last_word_uses stem_uses*
    title_words_in_sentence share_of_title_words title_words_before title_words_after
""")

_NEAR = 5  # tokens
_TITLE, _LEAD, _LATER = range(3)


class Contexts(NamedTuple):
    values: Floats  # [candidates, features]
    cues: Records  # [mentions] of `WORD_CUES.columns`
    worth: Floats  # [mentions] how much each one's cues count for its entity


def read_contexts(scene: Scene) -> Contexts:
    rows, values = CONTEXT.blank(scene)
    cues, worth = np.empty(len(scene.mentions), WORD_CUES.columns), np.empty(len(scene.mentions), np.float32)
    _roles(scene, cues, worth, rows)
    _echoes(scene, rows)
    CONTEXT.compare(scene, values)
    return Contexts(values, cues, worth)


@kernel
def _roles(scene: Scene, cues: Records, worth: Floats, rows: Records) -> None:
    """What the mentions do in their sentences, as far as the next word can tell."""
    for number in range(len(cues)):
        mention, cue = scene.mentions[number], cues[number]
        row, candidate = rows[mention.owner], scene.candidates[mention.owner]
        beside_said = _read_around(mention, scene.words, cue)
        cue.zone = _TITLE if mention.depth == 0 else _LEAD if number == candidate.lead else _LATER
        share = 1 / candidate.count
        worth[number] = share if cue.zone == _LATER else 0.5
        left, right, gap = cue.left_kind, cue.right_kind, mention.gap_after
        before_word = (cue.right_shape == LOWER_CASE) | (cue.right_shape == CHARACTER)
        linked = (right == JOINER) | (right == ROLE) | (right == PLACE) | (gap <= 2)
        subject = before_word > (linked | (left == PLACE) | (left == ROLE))
        row.as_subject += np.float32(subject * math.sqrt(2 / (2 + mention.depth)))
        row.share_opens_sentence += share * (left == EDGE)
        row.share_after_in += share * (left == PLACE)
        row.share_after_preposition += share * (left == ROLE)
        row.share_beside_said += share * beside_said
        row.share_in_list += share * ((left == JOINER) | (right == JOINER))
        row.share_before_person += share * ((gap <= 3) & (mention.label_after == PERSON))
        row.share_beside_name += share * ((gap <= 1) | (mention.gap_before <= 1))
        if (number == candidate.first) & candidate.titled:
            row.subject_in_title, row.after_in_in_title, row.after_preposition_in_title = (
                subject,
                left == PLACE,
                left == ROLE,
            )
        if number == candidate.lead:
            row.introduced_as_subject, row.gap_after_introduction = subject, gap
            row.introduced_after_in, row.introduced_after_preposition = left == PLACE, left == ROLE


@inlined
def _read_around(mention: Record, words: Records, cue: Record) -> bool:
    """Notes two words before a mention and three after. Says whether one of them is a verb of speech."""
    cue.left_2, far_left, _ = _word_at(mention, words, mention.first - 2)
    cue.left_1, cue.left_kind, cue.left_shape = _word_at(mention, words, mention.first - 1)
    cue.right_1, cue.right_kind, cue.right_shape = _word_at(mention, words, mention.stop)
    cue.right_2, far_right, _ = _word_at(mention, words, mention.stop + 1)
    cue.right_3, farthest, _ = _word_at(mention, words, mention.stop + 2)
    cue.first_word, cue.last_word, cue.type = words[mention.first].hash, words[mention.stop - 1].hash, mention.label
    cue.left_type = mention.label_before * (mention.gap_before <= 2)
    cue.right_type = mention.label_after * (mention.gap_after <= 2)
    near = (cue.left_kind == SPEECH) | (cue.right_kind == SPEECH)
    return bool(near | (far_left == SPEECH) | (far_right == SPEECH) | (farthest == SPEECH))


@inlined
def _word_at(mention: Record, words: Records, place: int) -> tuple[np.uint64, int, int]:
    """The hash, kind and shape of a word, if it is in the mention's sentence."""
    if mention.opening <= place < mention.closing:
        return words[place].hash, int(words[place].kind), int(words[place].shape)
    return np.uint64(0), EDGE, EDGE


@kernel
def _echoes(scene: Scene, rows: Records) -> None:
    """A name's words outside its mentions ("the bank" for the World Bank), and the title's words near it in the body.

    The second is how "Farmer rescued" finds the farmer.
    """
    words = scene.words
    for mention in scene.mentions:
        row, article, first, stop = rows[mention.owner], scene.articles[mention.article], mention.first, mention.stop
        before, after = words[first].echoes, words[stop].echoes
        first_uses, last_uses = words[words[first].stem].uses, words[words[stop - 1].stem].uses
        row.name_words_in_title = _most(row.name_words_in_title, after - before)
        row.share_of_name_in_title = _most(row.share_of_name_in_title, (after - before) / (stop - first))
        row.first_word_elsewhere = _most(row.first_word_elsewhere, first_uses - scene.candidates[mention.owner].count)
        row.last_word_uses = _most(row.last_word_uses, last_uses)
        row.stem_uses = _most(row.stem_uses, min(first_uses, last_uses))
        if mention.depth:
            opening, closing = int(mention.opening), max(int(mention.closing), int(stop))  # a name may hold a full stop
            in_title = max(words[article.body].echoes - words[article.title].echoes, 1)
            in_sentence = (before - words[opening].echoes + words[closing].echoes - after) / in_title
            row.title_words_in_sentence = _most(row.title_words_in_sentence, in_sentence)
            row.share_of_title_words += in_sentence
            row.title_words_before = _most(row.title_words_before, before - words[max(first - _NEAR, opening)].echoes)
            row.title_words_after = _most(row.title_words_after, words[min(stop + _NEAR, closing)].echoes - after)
    for article in scene.articles:
        total = LITTLE
        for number in between(article.first, article.stop):
            total += rows[number].share_of_title_words
        for number in between(article.first, article.stop):
            rows[number].share_of_title_words /= total


@inlined
def _most(so_far: float, value: float) -> float:
    return value if value > so_far else so_far
