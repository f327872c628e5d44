import re

import numpy as np
import pytest

from fner.models import Part
from fner.tagging.identifinder import IdentiFinder
from fner.tagging.identifinder_counts import BOUNDARY, END_PAIR, END_WORD, UNKNOWN_WORD, F
from fner.tagging.identifinder_features import FEATURES, word_features
from fner.tagging.lattice import BEGIN, CONTINUE, END, START, viterbi
from fner.tagging.spans import CLASSES, OUTSIDE, PERSON
from fner.text.tokens import tokenise_fields
from fner.training.corpus import Labelled, align
from fner.training.identifinder import train_identifinder

SENTENCES = [
    "Mr. [Bill|PERSON] talks.",
    "Mr. [Ada Stone|PERSON] flew to [Oslo|LOCATION] on [Monday|DATE].",
    "Shares of [Norvane Corp|ORGANIZATION] fell in [Lima|LOCATION].",
    "Mr. [Okafor|PERSON] flew to [Quito|LOCATION] on [Monday|DATE].",
    "Shares of [Halden Corp|ORGANIZATION] fell in [Accra|LOCATION].",
    "Mr. [Ruiz|PERSON] talks.",
]


def labelled(marked, types=CLASSES[1:]):
    body, mentions = "", []
    for plain, name, label in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)])?", marked):
        body += plain + name
        if name:
            mentions.append(("body", len(body) - len(name), len(body), label))
    return Labelled(body=body, types=types, mentions=tuple(mentions))


def tag(model, text):
    tokens = tokenise_fields(["", text], "en")
    found = zip(*viterbi(model.lattice(tokens))[:3], strict=True)
    return [(tokens.text[tokens.start[first] : tokens.end[stop - 1]], CLASSES[label]) for first, stop, label in found]


@pytest.fixture(scope="module")
def model():
    return train_identifinder(align([labelled(sentence) for sentence in SENTENCES], "en"))


def test_each_example_of_table_3_1_has_its_feature():
    examples = ["90", "1990", "A8956", "09-96", "11/9/89", "23,000.00", "1.00", "456789", "BBN", "M.", None]
    examples += ["Sally", "can", ","]
    tokens = tokenise_fields([f"Then {example or ''}" for example in examples], "en")
    last_of_each = word_features(tokens)[tokens.field_bounds[1:] - 1]
    assert [FEATURES[feature] for feature in last_of_each] == list(FEATURES)


@pytest.mark.parametrize("variant", ["cased", "caseless"])
def test_every_distribution_sums_to_one_in_every_context(model, variant):
    distributions = getattr(model, variant)
    pairs = np.arange(distributions.pairs)
    previous, following = np.divmod(np.arange(len(pairs) ** 2), len(pairs))
    sums = (
        distributions.next_class(np.arange(len(pairs) // F)).sum(axis=-1),
        distributions.first_word(pairs).sum(axis=0),
        distributions.next_word(previous, following).reshape(len(pairs), len(pairs), -1).sum(axis=1, dtype=float),
    )
    for total in sums:
        np.testing.assert_allclose(total, 1, atol=1e-5)


def test_the_weights_are_witten_and_bells():
    model = train_identifinder(align([labelled("go [Oslo|LOCATION]"), labelled("go [Oslo|LOCATION]")], "en"))
    go = model.pairs(tokenise_fields(["", "go"], "en")) // F
    overall = (2 + 3 * (1 / 3)) / (6 + 3)  # NONE, LOCATION and the end of a sentence, twice each
    after_none = (2 + overall) / (2 + 1)
    assert model.cased.next_class(go)[0, OUTSIDE, CLASSES.index("LOCATION")] == pytest.approx((2 + after_none) / 3)


def test_mr_bill_talks_factorises_as_published(model):
    tokens = tokenise_fields(["", "Mr. Bill talks."], "en")
    mr, bill, talks, stop = model.pairs(tokens)

    def class_after(label, previous, pair):
        return model.cased.next_class(np.array([pair // F]))[0, previous, label]

    def first(pair, label, previous):
        return model.cased.first_word(np.array([pair]))[0, previous, label]

    def word_after(pair, previous, label):
        return model.cased.next_word(np.array([previous]), np.array([pair]))[0, label]

    on_the_slide = [
        class_after(OUTSIDE, BOUNDARY, END_WORD * F),
        first(mr, OUTSIDE, BOUNDARY),
        class_after(PERSON, OUTSIDE, mr),
        first(bill, PERSON, OUTSIDE),
        class_after(OUTSIDE, PERSON, bill),
        first(talks, OUTSIDE, PERSON),
        word_after(stop, talks, OUTSIDE),
        class_after(BOUNDARY, OUTSIDE, stop),
    ]
    ends = [word_after(END_PAIR, mr, OUTSIDE), word_after(END_PAIR, bill, PERSON), word_after(END_PAIR, stop, OUTSIDE)]
    scores, transitions, _ = model.lattice(tokens)
    path = [
        transitions[0, START, OUTSIDE] + scores[0, BEGIN, OUTSIDE] + scores[0, END, OUTSIDE],
        transitions[1, OUTSIDE, PERSON] + scores[1, BEGIN, PERSON] + scores[1, END, PERSON],
        transitions[2, PERSON, OUTSIDE] + scores[2, BEGIN, OUTSIDE] + scores[3, CONTINUE, OUTSIDE],
        scores[3, END, OUTSIDE],
    ]
    assert sum(path) == pytest.approx(np.log(on_the_slide + ends).sum(), rel=1e-5)
    assert tag(model, "Mr. Bill talks.") == [("Bill", "PERSON")]


def test_unknown_words_are_tagged_from_their_context(model):
    text = "Mr. Zhou flew to Tartu on Monday."
    assert (model.pairs(tokenise_fields(["", text], "en")) // F == UNKNOWN_WORD).sum() == 2
    assert tag(model, text) == [("Zhou", "PERSON"), ("Tartu", "LOCATION"), ("Monday", "DATE")]


@pytest.mark.parametrize("recase", [str.upper, str.lower, str.title])
def test_text_without_case_is_read_by_the_caseless_counts(model, recase):
    assert tag(model, recase("Shares of Halden Corp fell in Oslo.")) == [
        (recase("Halden Corp"), "ORGANIZATION"),
        (recase("Oslo"), "LOCATION"),
    ]


def test_an_unlabelled_class_is_not_learnt_as_absent():
    names_only = labelled("Mr. [Bill|PERSON] flew to [Oslo|LOCATION] on Monday.", ("PERSON", "LOCATION"))
    model = train_identifinder(align([*map(labelled, SENTENCES), *[names_only] * 20], "en"))
    assert ("Monday", "DATE") in tag(model, names_only.body)


def test_a_saved_model_gives_the_same_lattice(model, tmp_path):
    part = Part("counted", 1)
    part.write(tmp_path / "model.npz", model.to_arrays())
    loaded = IdentiFinder.from_arrays(part.read(tmp_path / "model.npz"))
    tokens = tokenise_fields(["A HEADLINE", "Mr. Zhou talks. Shares fell."], "en")
    for ours, theirs in zip(model.lattice(tokens), loaded.lattice(tokens), strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_no_text_has_no_names(model):
    assert tag(model, "") == []
