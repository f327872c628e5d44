"""Features beyond the paper's: the words around an entity's mentions, and what they share with the title."""

from typing import NamedTuple

import numpy as np

from fner.compiled import Codes, Hashes, Indices
from fner.focus.prominence import against_rivals
from fner.focus.scene import Column, Features, Scene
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

_STEPS = np.array([-2, -1, 0, 1, 2], np.int32)[:, None]
_FAR_LEFT, _LEFT, _RIGHT, _FAR_RIGHT, _FARTHEST_RIGHT = range(5)
_NEAR = 5  # tokens
_TITLE, _LEAD, _LATER = range(3)


class Surroundings(NamedTuple):
    """Two tokens before each mention and three after, as [5, mentions], within its sentence."""

    word: Hashes
    kind: Codes
    shape: Codes
    opening: Indices  # [mentions] the sentence's bounds
    closing: Indices
    gap: Indices  # [mentions + 1] tokens since the name before, or many if that is in another sentence
    types: Codes  # [mentions + 2] of each mention's entity, with a blank at each end


def surroundings(scene: Scene) -> Surroundings:
    tokens, mentions, sentence = scene.tokens, scene.mentions, scene.sentence
    opening = tokens.sentence_bounds[sentence]
    closing = np.maximum(tokens.sentence_bounds[sentence + 1], mentions.stop)  # a name may hold a full stop
    places = np.where(_STEPS < 0, mentions.first, mentions.stop) + _STEPS
    inside = (places >= opening) & (places < closing)
    gap = np.full(len(sentence) + 1, 4 * _NEAR, np.int32)
    np.minimum(mentions.first[1:] - mentions.stop[:-1], 4 * _NEAR, out=gap[1:-1], where=sentence[1:] == sentence[:-1])
    types = np.zeros(len(sentence) + 2, np.uint8)
    types[1:-1] = scene.label[scene.owner]
    return Surroundings(
        word=tokens.word.take(places, mode="clip") * inside,
        kind=np.where(inside, scene.words.kind.take(places, mode="clip"), np.uint8(EDGE)),
        shape=np.where(inside, tokens.shape.take(places, mode="clip"), np.uint8(EDGE)),
        opening=opening,
        closing=closing,
        gap=gap,
        types=types,
    )


def context_features(scene: Scene, around: Surroundings) -> Features:
    return roles(scene, around) | stems(scene) | echoes(scene, around)


def roles(scene: Scene, around: Surroundings) -> Features:
    """What the mentions do in their sentences, as far as the next word can tell."""
    left, right, gap = around.kind[_LEFT], around.kind[_RIGHT], around.gap[1:]
    before_word = (around.shape[_RIGHT] == LOWER_CASE) | (around.shape[_RIGHT] == CHARACTER)
    linked = (right == JOINER) | (right == ROLE) | (right == PLACE) | (gap <= 2)
    subject = before_word & ~linked & (left != PLACE) & (left != ROLE)
    shares = {
        "opens_sentence": left == EDGE,
        "after_in": left == PLACE,
        "after_preposition": left == ROLE,
        "beside_said": (around.kind == SPEECH).any(axis=0),
        "in_list": (left == JOINER) | (right == JOINER),
        "before_person": (gap <= 3) & (around.types[2:] == PERSON),
        "beside_name": (gap <= 1) | (around.gap[:-1] <= 1),
    }
    first, lead, titled = scene.first_mention, scene.lead, scene.titled
    return {
        **{f"share_{role}": scene.total(flags) / scene.count for role, flags in shares.items()},
        **against_rivals(scene, "as_subject", scene.total(subject * np.sqrt(2 / (2 + scene.depth)))),
        "subject_in_title": titled & subject[first],
        "after_in_in_title": titled & (left[first] == PLACE),
        "after_preposition_in_title": titled & (left[first] == ROLE),
        "introduced_as_subject": subject[lead],
        "introduced_after_in": left[lead] == PLACE,
        "introduced_after_preposition": left[lead] == ROLE,
        "gap_after_introduction": gap[lead],
    }


def stems(scene: Scene) -> Features:
    """A name's words outside its mentions: "the bank" for the World Bank, "mexicano" for México."""
    mentions, words = scene.mentions, scene.words
    in_title = words.echoes[mentions.stop] - words.echoes[mentions.first]
    first, last = words.uses[words.stem[mentions.first]], words.uses[words.stem[mentions.stop - 1]]
    return {
        "name_words_in_title": scene.most(in_title),
        "share_of_name_in_title": scene.most(in_title / (mentions.stop - mentions.first)),
        "first_word_elsewhere": np.maximum(scene.most(first) - scene.count, 0),
        "last_word_uses": scene.most(last),
        **against_rivals(scene, "stem_uses", scene.most(np.minimum(first, last))),
    }


def echoes(scene: Scene, around: Surroundings) -> Features:
    """The title's words near a name in the body, which is how "Farmer rescued" finds the farmer."""
    mentions, running, in_body = scene.mentions, scene.words.echoes, ~scene.in_title
    before, after = running[mentions.first], running[mentions.stop]
    bounds, title = scene.tokens.field_bounds, mentions.field & ~1
    in_title = np.maximum(running[bounds[title + 1]] - running[bounds[title]], 1)
    in_sentence = in_body * (before - running[around.opening] + running[around.closing] - after) / in_title
    return {
        "title_words_in_sentence": scene.most(in_sentence),
        "share_of_title_words": scene.standing(scene.total(in_sentence)).share,
        "title_words_before": scene.most(
            in_body * (before - running[np.maximum(mentions.first - _NEAR, around.opening)])
        ),
        "title_words_after": scene.most(in_body * (running[np.minimum(mentions.stop + _NEAR, around.closing)] - after)),
    }


def word_cues(scene: Scene, around: Surroundings) -> tuple[Indices, Column]:
    """The [cues, mentions] places of each mention's weights, and how much the mention counts for its entity."""
    mentions, label = scene.mentions, around.types[1:-1]
    zone = np.full(len(label), _LATER)
    zone[scene.lead], zone[scene.in_title] = _LEAD, _TITLE
    places = WORD_CUES.places(
        {
            "left_1": around.word[_LEFT],
            "left_2": around.word[_FAR_LEFT],
            "right_1": around.word[_RIGHT],
            "right_2": around.word[_FAR_RIGHT],
            "right_3": around.word[_FARTHEST_RIGHT],
            "first_word": scene.tokens.word[mentions.first],
            "last_word": scene.tokens.word[mentions.stop - 1],
            "left_kind": around.kind[_LEFT],
            "right_kind": around.kind[_RIGHT],
            "left_shape": around.shape[_LEFT],
            "right_shape": around.shape[_RIGHT],
            "left_type": around.types[:-2] * (around.gap[:-1] <= 2),
            "right_type": around.types[2:] * (around.gap[1:] <= 2),
            "type": label,
            "zone": zone,
        }
    )
    return places, np.where(zone == _LATER, 1 / scene.count[scene.owner], 0.5)
