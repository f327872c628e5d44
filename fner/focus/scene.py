"""A batch as the features see it: its articles, candidates and mentions, without their furniture."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.compiled import Codes, Flags, Floats, Indices, Records, kernel
from fner.focus.words import read_words
from fner.names.entities import Entities
from fner.names.mentions import Mentions
from fner.tagging.spans import OUTSIDE
from fner.text.hashing import ABSENT
from fner.text.tokens import Tokens

Column = NDArray[Any]  # a number for each candidate
Features = dict[str, Column]

FAR = 20  # tokens

ARTICLE = np.dtype(
    [
        ("title", np.int32),  # its first word
        ("body", np.int32),
        ("end", np.int32),
        ("first", np.int32),  # its candidates
        ("stop", np.int32),
    ]
)
CANDIDATE = np.dtype(
    [
        ("entity", np.int32),  # its row in `Entities`
        ("article", np.int32),
        ("first", np.int32),  # mention
        ("lead", np.int32),  # its first mention in the body or, if it has none there, in the title
        ("count", np.float32),  # of its mentions
        ("confidence", np.float32),
        ("label", np.uint8),
        ("titled", np.bool_),
    ],
    align=True,
)
MENTION = np.dtype(
    [
        ("owner", np.int32),  # candidate
        ("article", np.int32),
        ("first", np.int32),  # word
        ("stop", np.int32),
        ("characters", np.int32),
        ("depth", np.int32),  # 0 in the title, 1 in the body's first sentence, and so on
        ("opening", np.int32),  # the bounds of the sentence in which it starts
        ("closing", np.int32),
        ("gap_before", np.uint8),  # words since the mention before; FAR at most, or if that is in another sentence
        ("gap_after", np.uint8),
        ("label", np.uint8),  # its candidate's
        ("label_before", np.uint8),  # of the mention before
        ("label_after", np.uint8),
        ("opens_paragraph", np.bool_),  # whether its sentence does
    ],
    align=True,
)


class Scene(NamedTuple):
    """The candidates for focus are the entities that are named outside furniture, in order of first mention."""

    articles: Records  # of ARTICLE
    candidates: Records  # of CANDIDATE
    mentions: Records  # of MENTION
    words: Records  # of `words.WORD`


def set_scene(tokens: Tokens, furniture: Flags, mentions: Mentions, entities: Entities) -> Scene:
    words, moved = read_words(tokens, furniture)
    articles = np.empty(len(tokens.field_bounds) // 2, ARTICLE)
    candidates, rows = np.empty(len(entities.label), CANDIDATE), np.empty(len(mentions.label), MENTION)
    owners = np.empty(len(candidates), np.int32)
    owners.fill(ABSENT)
    cast, count = _cast(
        mentions, entities.of_mention, entities.label, entities.confidence, owners, moved, candidates, rows
    )
    scene = Scene(articles, candidates[:cast], rows[:count], words)
    _locate(scene, moved, tokens.field_bounds, tokens.paragraph_bounds, tokens.sentence_bounds)
    return scene


@kernel
def _cast(
    found: Mentions,
    entities: Indices,
    labels: Codes,
    confidences: Floats,
    owners: Indices,
    moved: Indices,
    candidates: Records,
    mentions: Records,
) -> tuple[int, int]:
    """Lists and counts the candidates and their mentions. `owners` comes to hold each entity's candidate."""
    cast = count = 0
    for row in range(len(entities)):
        if found.furniture[row]:
            continue
        entity, mention, in_title = entities[row], mentions[count], found.field[row] & 1 == 0
        if owners[entity] == ABSENT:
            owners[entity], new, cast = cast, candidates[cast], cast + 1
            new.entity, new.article, new.label, new.confidence = (
                entity,
                found.field[row] >> 1,
                labels[entity],
                confidences[entity],
            )
            new.first, new.lead, new.count, new.titled = count, count, 0, in_title
        owner = candidates[owners[entity]]
        mention.owner, mention.article, mention.label = owners[entity], owner.article, owner.label
        mention.first, mention.stop = moved[found.first[row]], moved[found.stop[row]]
        mention.characters, mention.depth = found.end[row] - found.start[row], not in_title
        owner.lead = count if mention.depth > mentions[owner.lead].depth else owner.lead
        owner.count += 1
        count += 1
    return cast, count


@kernel
def _locate(scene: Scene, moved: Indices, fields: Indices, paragraphs: Indices, sentences: Indices) -> None:
    """Places each mention in its sentence and beside its neighbours. A sentence that is all furniture is none."""
    mentions, cast = scene.mentions, 0
    for number in range(len(scene.articles)):
        article, title = scene.articles[number], 2 * number
        article.title, article.body, article.end = (
            moved[fields[title]],
            moved[fields[title + 1]],
            moved[fields[title + 2]],
        )
        article.first = cast
        while cast < len(scene.candidates) and scene.candidates[cast].article == number:
            cast += 1
        article.stop = cast
    sentence = paragraph = depth = 0
    for number in range(len(mentions)):
        mention, body = mentions[number], scene.articles[mentions[number].article].body
        while moved[sentences[sentence + 1]] <= mention.first:
            opening = moved[sentences[sentence]]
            sentence, depth = sentence + 1, (depth + (moved[sentences[sentence + 1]] > opening)) * (opening >= body)
        mention.opening, mention.closing = moved[sentences[sentence]], moved[sentences[sentence + 1]]
        depth *= mention.opening > body
        while moved[paragraphs[paragraph]] < mention.opening:
            paragraph += 1
        mention.depth, mention.opens_paragraph = (
            mention.depth * (depth + 1),
            moved[paragraphs[paragraph]] == mention.opening,
        )
        mention.gap_before, mention.gap_after, mention.label_before, mention.label_after = FAR, FAR, OUTSIDE, OUTSIDE
        before = mentions[max(number - 1, 0)]
        if number and before.opening == mention.opening:
            before.gap_after = mention.gap_before = min(mention.first - before.stop, FAR)
            before.label_after, mention.label_before = mention.label, before.label
