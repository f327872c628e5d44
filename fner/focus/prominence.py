"""Features beyond the paper's: how early and how often an entity is named, beside the article's other entities.

No feature is negative. Each name should make sense to someone who reads it in `fner explain`.
"""

import numpy as np

from fner.arrays.compiled import Floats, Record, Records, between, inlined, kernel
from fner.focus.scene import Column, Scene
from fner.focus.tables import LITTLE, PLACES, Table, clear, enter, standing
from fner.focus.words import PEOPLE
from fner.tagging.spans import LOCATION, OUTSIDE, PERSON, PROPER

PROMINENCE = Table("""
    early_mentions* frequency* mentions_per_token named_by_adjective article_tokens idf rare_mentions*
    entities_before early_in_body early_sentence tokens_before_in_sentence share_of_sentence_before last_position
    in_lead_sentence entities_in_lead_sentence entities_in_lead_and_title
    is_adjective early_in_title late_in_title title_tokens entities_in_title rank_in_type best_other_of_type
    best_other_in_title best_other_person best_other_organization best_other_location best_other_proper
    text_to_itself* sentences_to_itself* names_in_its_sentences pronouns share_with_pronouns
    longest_name_tokens shortest_name_tokens longest_name_characters title_name_tokens confidence
""")

_ADJECTIVE_WORTH = 0.7  # of a mention: "Iranian" speaks of Iran
_LONGEST_REIGN = 100  # tokens
_IN_TITLE = OUTSIDE  # the contest among those in the title; the others are among those of each type
_BEST_OTHER = PROMINENCE.names.index("best_other_in_title")  # and then one column for each contest


def prominence_values(scene: Scene, idf: Column) -> Floats:
    rows, values = PROMINENCE.blank(scene)
    _weight(scene, np.zeros(len(scene.words), np.float32), rows)
    _reign(scene, rows)
    _position(scene, idf, rows)
    _rivals(scene.articles, scene.candidates, np.empty((PROPER + 1, PLACES), np.float32), rows, values)
    PROMINENCE.compare(scene, values)
    return values


@kernel
def _weight(scene: Scene, credit: Floats, rows: Records) -> None:
    """Mentions, with the early ones worth more, and their sizes. A country is credited with its adjective's."""
    words = scene.words
    for mention in scene.mentions:
        row, size, worth = (
            rows[mention.owner],
            np.float32(mention.stop - mention.first),
            np.float32(2 / (2 + mention.depth)),
        )
        if (
            (mention.label == PROPER) & (size <= 2) & (words[mention.stop - 1].kind == PEOPLE)
        ):  # South Korean, Democrats
            credit[words[mention.first].stem] += worth
            row.is_adjective = 1
        else:
            row.early_mentions += worth
        row.in_lead_sentence += mention.depth == 1
        row.last_position = mention.first - scene.articles[mention.article].title
        row.longest_name_tokens = max(row.longest_name_tokens, size)
        row.shortest_name_tokens = min(row.shortest_name_tokens or size, size)
        row.longest_name_characters = max(row.longest_name_characters, np.float32(mention.characters))
    for mention in scene.mentions:
        row = rows[mention.owner]
        if mention.label == LOCATION:
            row.named_by_adjective = max(row.named_by_adjective, credit[words[mention.first].stem])


@kernel
def _reign(scene: Scene, rows: Records) -> None:
    """How much text an entity has to itself: until the next name, in its sentences, and through pronouns."""
    mentions, words = scene.mentions, scene.words
    successor = next_person = len(words)
    company = 0
    for number in range(len(mentions) - 1, -1, -1):
        mention, row, article = mentions[number], rows[mentions[number].owner], scene.articles[mentions[number].article]
        end = int(article.end if mention.depth else article.body)
        row.text_to_itself += min(min(successor, end) - mention.first, _LONGEST_REIGN)
        if mention.label == PERSON:
            row.pronouns += words[min(next_person, end)].pronouns - words[mention.stop].pronouns
            next_person = mention.first
        if successor >= mention.closing:
            company = 1
            while company <= number and mentions[number - company].opening == mention.opening:
                company += 1
        row.sentences_to_itself += np.float32(1 / company)
        row.names_in_its_sentences += company
        successor = mention.first


@kernel
def _position(scene: Scene, idf: Column, rows: Records) -> None:
    """Where an entity is introduced, and the sums over its mentions as rates."""
    for number in range(len(rows)):
        row, candidate = rows[number], scene.candidates[number]
        article, first, lead = (
            scene.articles[candidate.article],
            scene.mentions[candidate.first],
            scene.mentions[candidate.lead],
        )
        row.entities_before, row.confidence, row.idf = number - article.first, candidate.confidence, idf[number]
        row.article_tokens, row.title_tokens = article.end - article.title, article.body - article.title
        row.frequency, row.rare_mentions = candidate.count, candidate.count * idf[number]
        row.mentions_per_token = candidate.count / row.article_tokens
        row.early_mentions += np.float32(_ADJECTIVE_WORTH) * row.named_by_adjective
        row.last_position /= row.article_tokens
        row.text_to_itself /= 10
        row.names_in_its_sentences /= candidate.count
        row.tokens_before_in_sentence = lead.first - lead.opening
        row.share_of_sentence_before = (lead.first - lead.opening) / (lead.closing - lead.opening)
        if lead.depth:
            row.early_in_body, row.early_sentence = _nearness(lead.first - article.body), _nearness(int(lead.depth))
        if candidate.titled:
            row.early_in_title = _nearness(first.first - article.title)
            row.late_in_title, row.title_name_tokens = _nearness(article.body - first.stop), first.stop - first.first


@kernel
def _rivals(articles: Records, candidates: Records, best: Floats, rows: Records, values: Floats) -> None:
    """The most mentioned other entity in the title and of each type, as a multiple of this one."""
    for article in articles:
        clear(best)
        in_lead = in_both = in_title = 0
        references = LITTLE
        for number in between(article.first, article.stop):
            row, candidate = rows[number], candidates[number]
            enter(best, int(candidate.label), candidate.count)
            enter(best, _IN_TITLE, _entry(candidate, _IN_TITLE))
            in_lead += row.in_lead_sentence > 0
            in_both += (row.in_lead_sentence > 0) & candidate.titled
            in_title += candidate.titled > row.is_adjective
            references += row.pronouns + candidate.count
        for number in between(article.first, article.stop):
            row, candidate = rows[number], candidates[number]
            row.entities_in_lead_sentence, row.entities_in_lead_and_title, row.entities_in_title = (
                in_lead,
                in_both,
                in_title,
            )
            row.share_with_pronouns = (row.pronouns + candidate.count) / references
            for contest in range(len(best)):
                rank, rival = standing(best, contest, _entry(candidate, contest))
                values[number, _BEST_OTHER + contest] = rival / candidate.count
                row.rank_in_type += rank * (contest == candidate.label)
            row.best_other_of_type = values[number, _BEST_OTHER + candidate.label]


@inlined
def _entry(candidate: Record, contest: int) -> np.float32:
    return np.float32(candidate.count * ((contest == candidate.label) | ((contest == _IN_TITLE) & candidate.titled)))


@inlined
def _nearness(distance: int) -> float:
    return 3 / (3 + distance)
