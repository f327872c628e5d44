"""Features beyond the paper's: how early and how often an entity is named, beside the article's other entities.

No feature is negative. Each name should make sense to someone who reads it in `fner explain`.
"""

import numpy as np

from fner.compiled import Flags
from fner.focus.scene import Column, Features, Scene
from fner.focus.words import PEOPLE
from fner.records import ENTITY_TYPES
from fner.tagging.spans import LOCATION, PERSON, PROPER
from fner.text.hashing import distinct

_ADJECTIVE_WORTH = 0.7  # of a mention: "Iranian" speaks of Iran
_LONGEST_REIGN = 100  # tokens


def prominence_features(scene: Scene, idf: Column) -> Features:
    adjective = _is_adjective(scene)
    return {
        **weight(scene, adjective),
        **rarity(scene, idf),
        **position(scene),
        **title(scene, scene.most(adjective) > 0),
        **rivals(scene),
        **reign(scene),
        **name(scene),
    }


def against_rivals(scene: Scene, feature: str, values: Column) -> Features:
    """A value, its share of the article's total, and how it compares with the other candidates'."""
    rank, _, share, against_rival = scene.standing(values)
    return {
        feature: values,
        f"{feature}_rank": rank,
        f"{feature}_share": share,
        f"{feature}_against_best_other": against_rival,
    }


def weight(scene: Scene, adjective: Flags) -> Features:
    """Mentions, with the early ones worth more. A country is credited with its adjective's."""
    worth, stem = 2 / (2 + scene.depth), scene.words.stem[scene.mentions.first]
    stem, _ = distinct(stem.astype(np.uint64) << np.uint64(32))
    credit = scene.most(np.bincount(stem, worth * adjective)[stem]) * (scene.label == LOCATION)
    return {
        **against_rivals(scene, "early_mentions", scene.total(worth * ~adjective) + _ADJECTIVE_WORTH * credit),
        **against_rivals(scene, "frequency", scene.count),
        "mentions_per_token": scene.count / scene.size,
        "named_by_adjective": credit,
        "article_tokens": scene.size,
    }


def rarity(scene: Scene, idf: Column) -> Features:
    return {"idf": idf, **against_rivals(scene, "rare_mentions", scene.count * idf)}


def position(scene: Scene) -> Features:
    tokens, mentions, lead = scene.tokens, scene.mentions, scene.lead
    in_body, first = ~scene.in_title[lead], mentions.first[lead]
    opening, closing = tokens.sentence_bounds[scene.sentence[lead]], tokens.sentence_bounds[scene.sentence[lead] + 1]
    in_lead = scene.total(scene.depth == 1)
    return {
        "entities_before": np.arange(len(scene)) - np.searchsorted(scene.article, scene.article),
        "early_in_body": in_body * _nearness(first - tokens.field_bounds[mentions.field[lead]]),
        "early_sentence": in_body * _nearness(scene.depth[lead]),
        "tokens_before_in_sentence": first - opening,
        "share_of_sentence_before": (first - opening) / (closing - opening),
        "in_lead_sentence": in_lead,
        "entities_in_lead_sentence": scene.in_article(in_lead > 0),
        "entities_in_lead_and_title": scene.in_article((in_lead > 0) & scene.titled),
        "last_position": scene.most(mentions.first - tokens.field_bounds[mentions.field & ~1]) / scene.size,
    }


def title(scene: Scene, adjective: Flags) -> Features:
    bounds, first, titled = scene.tokens.field_bounds, scene.first_mention, scene.titled
    opening, closing = bounds[2 * scene.article], bounds[2 * scene.article + 1]
    return {
        "is_adjective": adjective,
        "early_in_title": titled * _nearness(scene.mentions.first[first] - opening),
        "late_in_title": titled * _nearness(np.abs(closing - scene.mentions.stop[first])),
        "title_tokens": closing - opening,
        "entities_in_title": scene.in_article(titled & ~adjective),
        "best_other_in_title": scene.standing(titled * scene.count).rival / scene.count,
    }


def rivals(scene: Scene) -> Features:
    """The most mentioned other entity of each type, as a multiple of this one."""
    features: Features = {"rank_in_type": np.zeros(len(scene)), "best_other_of_type": np.zeros(len(scene))}
    for label, kind in enumerate(ENTITY_TYPES, 1):
        own = scene.label == label
        rank, rival, *_ = scene.standing(scene.count * own)
        features[f"best_other_{kind.lower()}"] = ratio = rival / scene.count
        features["rank_in_type"] += own * rank
        features["best_other_of_type"] += own * ratio
    return features


def reign(scene: Scene) -> Features:
    """How much text an entity has to itself: until the next name, in its sentences, and through pronouns."""
    mentions, label = scene.mentions, scene.label[scene.owner]
    end = scene.tokens.field_bounds[mentions.field + 1]
    until = np.minimum(np.append(mentions.first[1:], end[-1:]), end)
    people = np.flatnonzero(label == PERSON)
    successor = np.minimum(np.append(mentions.first[people[1:]], end[people[-1:]]), end[people])
    running = scene.words.pronouns
    pronouns = np.bincount(scene.owner[people], running[successor] - running[mentions.stop[people]], len(scene))
    company = np.bincount(scene.sentence)[scene.sentence]
    return {
        **against_rivals(scene, "text_to_itself", scene.total(np.minimum(until - mentions.first, _LONGEST_REIGN)) / 10),
        **against_rivals(scene, "sentences_to_itself", scene.total(1 / company)),
        "names_in_its_sentences": scene.total(company) / scene.count,
        "pronouns": pronouns,
        "share_with_pronouns": scene.standing(pronouns + scene.count).share,
    }


def name(scene: Scene) -> Features:
    mentions = scene.mentions
    tokens = mentions.stop - mentions.first
    return {
        "longest_name_tokens": scene.most(tokens),
        "shortest_name_tokens": 1 / scene.most(1 / tokens),
        "longest_name_characters": scene.most(mentions.end - mentions.start),
        "title_name_tokens": scene.titled * tokens[scene.first_mention],
        "confidence": scene.confidence,
    }


def _is_adjective(scene: Scene) -> Flags:
    """[mentions] French, South Korean, Democrats."""
    mentions = scene.mentions
    people = scene.words.kind[mentions.stop - 1] == PEOPLE
    return np.asarray(people & (scene.label[scene.owner] == PROPER) & (mentions.stop - mentions.first <= 2))


def _nearness(distance: Column) -> Column:
    return np.asarray(3 / (3 + distance))
