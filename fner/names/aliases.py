"""Applies the user's listing: finds listed names that the tagger missed, drops blocked ones, and gives out ids."""

from collections.abc import Sequence

import numpy as np

from fner.arrays.compiled import Flags, Hashes, Indices
from fner.names.entities import KEY_PREFIXES, Entities, Given, best_of, key_hashes
from fner.names.forms import find_forms, forms_of
from fner.names.lexicon import Lexicon, identify
from fner.names.listing import Listed
from fner.names.mentions import Mentions
from fner.names.spotting import ListedPhrases
from fner.tagging.spans import OUTSIDE, PERSON, Spans
from fner.text.hashing import ABSENT, HashIndex, distinct, find_all, index_of
from fner.text.tokens import Tokens


class Aliases:
    """One language's listed entities. Rows that share an id are one entity, named by the first."""

    def __init__(self, listing: Sequence[Listed], language: str, lexicon: Lexicon) -> None:
        rows = [row for row in listing if row.language in (None, language)]
        blocks = [(name, row.label) for row in rows if row.blocked for name in (row.name, *row.aliases)]
        labels = np.array([label for _, label in blocks], np.uint8)
        self._blocked = index_of(np.unique(identify(forms_of([name for name, _ in blocks], language).hash, labels)))

        entities: dict[str | tuple[str, int], tuple[int, Listed]] = {}
        listed = [
            (entities.setdefault(row.id or (row.name, row.label), (len(entities), row))[0], row)
            for row in rows
            if not row.blocked
        ]
        heads = [row for _, row in entities.values()]
        # Each has a last row for ABSENT.
        self._label = np.array([*(row.label for row in heads), OUTSIDE], np.uint8)
        self._name = np.array([*(row.name for row in heads), None], object)
        self._id = np.array([*(row.id for row in heads), None], object)
        self._key = np.array([*_keys(heads, language, lexicon), None], object)

        names = [row.name for _, row in listed] + [alias for _, row in listed for alias in row.aliases]
        owners = [entity for entity, _ in listed] + [entity for entity, row in listed for _ in row.aliases]
        is_main = np.arange(len(names)) < len(listed)
        self._forms, self._of_form = _claims(forms_of(names, language).hash, np.array(owners, np.int32), is_main)
        owned = self._of_form[find_all(self._forms, forms_of([row.name for row in heads], language).hash)]
        owned = owned[owned != ABSENT][::-1]
        hashes, lasts = np.unique(key_hashes(self._key[owned]), return_index=True)
        self._keys, self._of_key = index_of(hashes), np.append(owned[lasts], np.int32(ABSENT))
        self._phrases = ListedPhrases(names, self._label[owners], language)

    def revise(self, tokens: Tokens, spans: Spans) -> Spans:
        spans = self._phrases.added_to(tokens, spans)
        if not len(self._blocked.keys):
            return spans
        forms = find_forms(tokens, tokens.start[spans.first], tokens.end[spans.stop - 1]).hash
        of_any_type, of_this_type = (find_all(self._blocked, key) for key in (forms, identify(forms, spans.label)))
        return spans.select((of_any_type == ABSENT) & (of_this_type == ABSENT))

    def regroup(self, tokens: Tokens, mentions: Mentions, entities: Entities) -> Entities:
        """A listed name takes with it the unlisted names that it was merged with."""
        forms, merged = find_forms(tokens, mentions.start, mentions.end), entities.of_mention
        claims = find_all(self._forms, forms.hash)
        listed = self._of_form[claims]
        contested = merged[(claims != ABSENT) & (listed == ABSENT)]
        # After "Gerald Ford", "Ford" is not the listed company.
        full = forms.has_parts
        listed[~full & ((np.bincount(merged, full) > 0) & (entities.label == PERSON))[merged]] = ABSENT
        by_name = listed[best_of(merged, (listed != ABSENT) * forms.rows["letters"].astype(np.int64))]
        by_key = self._of_key[find_all(self._keys, key_hashes(entities.key))]
        by_key[contested] = ABSENT
        listed = np.where(listed == ABSENT, np.where(by_name == ABSENT, by_key, by_name)[merged], listed)
        group = np.where(listed == ABSENT, merged, ~listed).astype(np.uint64) << np.uint64(32)
        of_mention, firsts = distinct(group, mentions.article)
        was, listed = merged[firsts], listed[firsts]
        confidence = np.zeros(len(firsts), np.float32)
        np.maximum.at(confidence, of_mention, mentions.confidence)
        ours = listed == ABSENT
        return Entities(
            of_mention=of_mention,
            article=entities.article[was],
            label=np.where(ours, entities.label[was], self._label[listed]),
            shown=entities.shown[was],
            confidence=confidence,
            key=np.where(ours, entities.key[was], self._key[listed]),
            given=Given(self._name[listed], self._id[listed]),
        )


def _keys(rows: Sequence[Listed], language: str, lexicon: Lexicon) -> list[str]:
    """The key that each name has without a listing, unless that is of another type."""
    forms = forms_of([row.name for row in rows], language)
    known = lexicon.key[find_all(lexicon.forms, forms.hash)].tolist()
    return [
        lexicon.keys[key] if key != ABSENT and lexicon.keys[key].startswith(prefix) else prefix + form
        for row, key, form in zip(rows, known, forms.texts(), strict=True)
        for prefix in [KEY_PREFIXES[row.label]]
    ]


def _claims(forms: Hashes, owners: Indices, is_main: Flags) -> tuple[HashIndex, Indices]:
    """Each form's entity. A main name outranks an alias; a form that two entities claim equally is nobody's."""
    hashes, firsts, numbers = np.unique(forms, return_index=True, return_inverse=True)
    owner = owners[firsts]
    owner[numbers[(owners != owner[numbers]) & (is_main == is_main[firsts][numbers])]] = ABSENT
    return index_of(hashes), np.append(owner, np.int32(ABSENT))
