"""Applies the user's listing: finds listed names that the tagger missed, drops blocked ones, and gives out ids."""

from collections.abc import Sequence

import numpy as np

from fner.compiled import Codes, Flags, Hashes, Indices, allocating_kernel
from fner.names.entities import KEY_PREFIXES, Entities, best_of
from fner.names.forms import find_forms, forms_of
from fner.names.lexicon import Lexicon, identify
from fner.names.listing import Listed
from fner.names.mentions import Mentions
from fner.tagging.spans import OUTSIDE, PERSON, Spans
from fner.text.hashing import ABSENT, HashIndex, distinct, find, find_all, index_of, mix
from fner.text.scanner import CAPITALS, LOWER_CASE
from fner.text.tokens import Tokens, tokenise_fields, unit_of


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
        self._of_key = {self._key[entity]: entity for entity in owned.tolist() if entity != ABSENT}
        self._phrases = _Phrases(names, self._label[owners], language)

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
        by_key = np.array([self._of_key.get(key, ABSENT) for key in entities.key.tolist()], np.int32)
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
            id=self._id[listed],
            listed_name=self._name[listed],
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


class _Phrases:
    """The listed names as runs of tokens."""

    def __init__(self, names: Sequence[str], labels: Codes, language: str) -> None:
        tokens = tokenise_fields(names, language)
        filled = np.flatnonzero(np.diff(tokens.field_bounds))
        prefixes, numbers = np.unique(_prefixes(tokens.word, tokens.field_bounds), return_inverse=True)
        whole = numbers[tokens.field_bounds[filled + 1] - 1]
        self._prefixes = index_of(prefixes)
        self._label, self._shape = np.zeros((2, len(prefixes)), np.uint8)  # OUTSIDE where no name ends
        self._label[whole], self._shape[whole] = labels[filled], tokens.shape[tokens.field_bounds[filled]]
        self._any_in_lower_case = bool((self._shape[whole] == LOWER_CASE).any())

    def added_to(self, tokens: Tokens, spans: Spans) -> Spans:
        """A listed name replaces the tagger's spans that lie inside it, and gives way to one that it would cut."""
        inside = _inside(spans.first, spans.stop, len(tokens.word))
        may_start = ~inside[:-1] & ((tokens.shape != LOWER_CASE) | self._any_in_lower_case)
        first, stop, entry = _longest(
            tokens.word, tokens.paragraph_bounds, may_start, inside, self._prefixes, self._label
        )
        shape, listed_shape, alone = tokens.shape[first], self._shape[entry], stop - first == 1
        # "Apple" is not "apple", nor "WHO" "Who".
        fits = ((shape != LOWER_CASE) | (listed_shape == LOWER_CASE)) & ~(
            alone & (listed_shape == CAPITALS) & (shape != CAPITALS)
        )
        # Any word may have a capital in a title or at the start of a sentence, so it must be seen elsewhere too.
        field = unit_of(tokens.field_bounds, first)
        doubtful = alone & (
            (field & 1 == 0) | (tokens.sentence_bounds[unit_of(tokens.sentence_bounds, first)] == first)
        )
        name, _ = distinct(self._prefixes.keys[entry], field >> 1)
        fits &= np.bincount(name, fits & ~doubtful)[name] > 0
        found = Spans(first, stop, self._label[entry], np.ones(len(first), np.float32)).select(fits)
        covering = np.searchsorted(found.first, spans.first, side="right") - 1
        kept = spans.select(spans.first >= np.append(found.stop, 0)[covering])
        joined = Spans._make(np.append(kept[column], found[column]) for column in range(len(found)))
        return joined.select(np.argsort(joined.first, kind="stable").astype(np.int32))


@allocating_kernel
def _inside(first: Indices, stop: Indices, tokens: int) -> Flags:
    """Whether each token continues a span."""
    inside = np.zeros(tokens + 1, np.bool_)
    for span in range(len(first)):
        for token in range(first[span] + 1, stop[span]):
            inside[token] = True
    return inside


@allocating_kernel
def _prefixes(word: Hashes, bounds: Indices) -> Hashes:
    """For each token, the hash of its name up to and including it."""
    hashes = np.empty(len(word), np.uint64)
    for name in range(len(bounds) - 1):
        state = np.uint64(0)
        for token in range(bounds[name], bounds[name + 1]):
            hashes[token] = state = mix(state, word[token])
    return hashes


@allocating_kernel
def _longest(
    word: Hashes, paragraph_bounds: Indices, may_start: Flags, inside: Flags, prefixes: HashIndex, label: Codes
) -> tuple[Indices, Indices, Indices]:
    """The leftmost longest listed names that cut no span: each one's first token, stop and place in `prefixes`."""
    found, count = np.empty((3, len(word)), np.int32), 0
    for paragraph in range(len(paragraph_bounds) - 1):
        free, end = 0, paragraph_bounds[paragraph + 1]
        for first in range(paragraph_bounds[paragraph], end):
            if first < free or not may_start[first]:
                continue
            state = np.uint64(0)
            for token in range(first, end):
                state = mix(state, word[token])
                entry = find(prefixes, state)
                if entry == ABSENT:
                    break
                if label[entry] != OUTSIDE and not inside[token + 1]:
                    found[0, count], found[1, count], found[2, count], free = first, token + 1, entry, token + 1
            count += free > first
    return found[0, :count], found[1, :count], found[2, :count]
