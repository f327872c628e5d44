"""Learns the lexicon: which names are common, which are one thing, and how to link those of a new article."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fner.names.entities import KEY_PREFIXES, key_bearers, merge
from fner.names.forms import forms_of, names_table
from fner.names.lexicon import Lexicon, identify
from fner.names.linking import LINK_CUES, link_cues
from fner.names.names import find_names
from fner.names.pairs import find_pairs
from fner.tagging.spans import CLASSES, LOCATION, ORGANIZATION, OUTSIDE, PERSON
from fner.text.hashing import ABSENT, index_of
from fner.training.examples import UNLISTED, Answers, Tagged
from fner.training.logistic import design_of, fit_weights

_COMMON = 3  # articles
_SECOND_SENSE = 0.2  # the share of a form's articles that shows it to name two kinds of thing
_DOMINANT = 0.85  # the share of a short form's links that its one bearer must have
_FEWEST_LINKS = {False: 4, True: 8}  # by whether the form is part of a person's name
_OFTEN = 0.4  # of a form's articles
_RIDGE = 1.0


class _Form(NamedTuple):
    text: str
    articles: int
    label: int  # OUTSIDE where it has several senses


def learn_lexicon(corpus: Sequence[Tagged], labelled: Sequence[tuple[Tagged, Answers]], language: str) -> Lexicon:
    """Counts names in `corpus`, and learns to link them from `labelled`."""
    forms = _count_forms(corpus)
    listed = _listed(forms, language)
    lexicon = _with_link_weights(_lexicon(forms, listed), labelled)
    bearers = _bearers(_count_links(corpus, lexicon, listed), forms, listed, names_table(language).ideographic)
    lexicon = _with_link_weights(_lexicon(forms, bearers | listed), labelled)
    return _with_frequencies(lexicon, corpus)


def _count_forms(corpus: Iterable[Tagged]) -> dict[int, _Form]:
    labels: defaultdict[int, Counter[int]] = defaultdict(Counter)
    texts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for tokens, _, mentions in corpus:
        names = find_names(tokens, mentions, Lexicon.empty())
        spelt = names.forms.texts()
        for form, label, text in zip(names.forms.hash.tolist(), names.rows["label"].tolist(), spelt, strict=True):
            labels[form][label] += 1
            texts[form][text] += 1
    return {
        form: _Form(texts[form].most_common(1)[0][0], seen.total(), _usual_type(seen))
        for form, seen in labels.items()
        if seen.total() >= _COMMON
    }


def _usual_type(labels: Counter[int]) -> int:
    """Jordan is a person and a place, and Valencia a place and a club. The White House is one thing of two types."""
    usual = labels.most_common(1)[0][0]
    senses = {label for label, count in labels.items() if count >= _SECOND_SENSE * labels.total()} | {usual}
    several = len(senses) > 1 and (PERSON in senses or (usual == LOCATION and ORGANIZATION in senses))
    return OUTSIDE if several else usual


def _listed(forms: dict[int, _Form], language: str) -> dict[int, int]:
    """The variants in the language's table, each with the form that it stands for. Adds them to `forms`."""
    targets = {}
    for kind, groups in names_table(language).same.items():
        for group in groups:
            variants = forms_of(group.split("|"), language)
            hashes = variants.hash.tolist()
            for form, text in zip(hashes, variants.texts(), strict=True):
                forms[form] = _Form(text, forms[form].articles if form in forms else _COMMON, CLASSES.index(kind))
                targets[form] = hashes[0]
    return targets


def _count_links(corpus: Iterable[Tagged], lexicon: Lexicon, listed: Mapping[int, int]) -> dict[int, Counter[int]]:
    """For each form, the articles in which it took each other form's key."""
    links: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for tokens, _, mentions in corpus:
        names = find_names(tokens, mentions, lexicon)
        bearers = names.forms.hash[key_bearers(tokens, mentions, names, lexicon)]
        for form, bearer in zip(names.forms.hash.tolist(), bearers.tolist(), strict=True):
            if form != bearer:
                links[form][listed.get(bearer, bearer)] += 1
    return links


def _bearers(
    links: Mapping[int, Counter[int]], forms: Mapping[int, _Form], listed: Mapping[int, int], ideographic: bool
) -> dict[int, int]:
    """Joins each form to the name that it is nearly always linked with. Each group takes one member's key."""
    groups = {form: {form} for form in forms}
    for form, bearers in links.items():
        bearer, count = bearers.most_common(1)[0]
        if form in forms and bearer in forms and _stands_for(forms[form], forms[bearer], count, bearers.total()):
            joined = groups[listed.get(form, form)] | groups[form] | groups[bearer]
            if len({listed[member] for member in joined if member in listed}) <= 1:
                groups |= dict.fromkeys(joined, joined)

    def merit(form: int) -> tuple[bool, bool, bool, int, int]:
        """The table's choice; else a person's full name; else the commonest, favouring one that is not a short form."""
        text, articles, label = forms[form]
        gloss = ideographic and text.isascii()
        short = form in links and links[form].total() >= _OFTEN * articles
        return (
            listed.get(form) == form,
            not gloss,
            label == PERSON and "-" in text,
            articles * (1 if short else 4),
            form,
        )

    return {form: max(group, key=merit) for form, group in groups.items() if len(group) > 1}


def _stands_for(form: _Form, bearer: _Form, links: int, all_links: int) -> bool:
    surname = form.label == PERSON and "-" not in form.text
    if form.label == OUTSIDE or form.label != bearer.label or (surname and len(form.text) == 1):
        return False
    # A company's full name may be rare, but then it must be well known by the short one.
    articles = form.articles if form.label == PERSON else min(form.articles, 1.5 * bearer.articles)
    return links >= max(_FEWEST_LINKS[surname], _DOMINANT * all_links, _OFTEN * articles)


def _lexicon(forms: Mapping[int, _Form], targets: Mapping[int, int]) -> Lexicon:
    hashes = sorted(forms)
    keyed = [form for form in hashes if forms[form].label and targets.get(form, form) == form]
    ordinal = {form: number for number, form in enumerate(keyed)}
    identities = identify(
        np.array([*keyed, 0], np.uint64), np.array([*(forms[form].label for form in keyed), 0], np.uint8)
    )
    return Lexicon.empty()._replace(
        forms=index_of(np.array(hashes, np.uint64)),
        articles=np.array([*(forms[form].articles for form in hashes), 0], np.int32),
        label=np.array([*(forms[form].label for form in hashes), OUTSIDE], np.uint8),
        key=np.array([*(ordinal.get(targets.get(form, form), ABSENT) for form in hashes), ABSENT], np.int32),
        keys=np.array([KEY_PREFIXES[forms[form].label] + forms[form].text for form in keyed], object),
        identities=identities,
    )


def _with_link_weights(lexicon: Lexicon, labelled: Iterable[tuple[Tagged, Answers]]) -> Lexicon:
    cues, same = [], []
    for (tokens, _, mentions), answers in labelled:
        names = find_names(tokens, mentions, lexicon)
        pairs = find_pairs(tokens, mentions, names, lexicon)
        entity = np.full(len(names.rows), UNLISTED, np.int32)
        np.maximum.at(entity, names.of_mention, answers.entity)
        judged = entity[pairs["short"]] != UNLISTED  # a long name that the labels lack is a slip, and a wrong link
        cues.append(LINK_CUES.places(link_cues(names, pairs))[judged])
        same.append((entity[pairs["short"]] == entity[pairs["long"]])[judged])
    truth = np.concatenate(same)
    design = design_of(np.concatenate(cues), np.arange(len(truth)), (len(truth), LINK_CUES.size))
    return lexicon._replace(link_weights=fit_weights(design, truth, _RIDGE).astype(np.float16).astype(np.float32))


def _with_frequencies(lexicon: Lexicon, corpus: Iterable[Tagged]) -> Lexicon:
    frequencies: Counter[str] = Counter()
    size = 0
    for tokens, _, mentions in corpus:
        entities = merge(tokens, mentions, lexicon)
        frequencies.update(entities.key[np.unique(entities.of_mention[~mentions.furniture])])
        size += len(tokens.field_bounds) // 2
    common = {key for key, count in frequencies.items() if count >= _COMMON}
    keys = np.array([*lexicon.keys, *sorted(common - set(lexicon.keys))], object)
    return lexicon._replace(keys=keys, frequencies={key: frequencies[key] for key in keys}, corpus_size=size)
