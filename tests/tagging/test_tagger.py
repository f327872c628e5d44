import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fner.errors import ModelError
from fner.models import Part
from fner.records import Article
from fner.tagging import tagger as module
from fner.tagging.settling import settle
from fner.tagging.spans import CLASSES, LOCATION, ORGANIZATION, PERSON
from fner.tagging.tagger import PARTS, load_tagger
from fner.text.tokens import tokenise, unit_of
from fner.training.evaluation import evaluate
from fner.training.recipes import read_named

shipped = cache(load_tagger)

ENGLISH = "President Maria Olsen met Robert Hale in Paris on Monday. The United Nations paid $5 million."
ENGLISH_SPANS = [
    ("Maria Olsen", "PERSON"),
    ("Robert Hale", "PERSON"),
    ("Paris", "LOCATION"),
    ("Monday", "DATE"),
    ("United Nations", "ORGANIZATION"),
    ("$5 million", "MONEY"),
]
WORDS = [*ENGLISH.split(), "北京", "王明说", '"', "《", "》", "\n\n", "of", "3%"]
ARTICLES = st.builds(Article, **dict.fromkeys(("title", "body"), st.lists(st.sampled_from(WORDS)).map(" ".join)))


def tagged(body, language="en", estimator="discriminative", title=""):
    tokens = tokenise([Article(title=title, body=body)], language)
    spans = shipped(language, estimator).tag(tokens)
    places = zip(tokens.start[spans.first], tokens.end[spans.stop - 1], spans.label, strict=True)
    return [(tokens.text[start:end], CLASSES[label]) for start, end, label in places]


@pytest.mark.parametrize("estimator", PARTS)
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", ENGLISH, ENGLISH_SPANS),
        ("es", "El ministro Juan Pérez viajó a Chile.", [("Juan Pérez", "PERSON"), ("Chile", "LOCATION")]),
        ("zh", "记者王明说，德国出口增长５％。", [("王明", "PERSON"), ("德国", "LOCATION"), ("５％", "PERCENT")]),
        ("zh", "記者王明說，德國出口增長5%。", [("王明", "PERSON"), ("德國", "LOCATION"), ("5%", "PERCENT")]),
    ],
)
def test_both_estimators_ship_for_each_language(language, text, expected, estimator):
    assert tagged(text, language, estimator) == expected


@pytest.mark.parametrize("recase", [str.upper, str.lower])
def test_text_without_case_gives_the_same_names(recase):
    assert tagged(recase(ENGLISH)) == [(recase(text), label) for text, label in ENGLISH_SPANS]


def test_a_headline_is_read_with_what_the_body_shows():
    body = "Shares of Dravex Corp fell after the firm said that it will cut staff and close mills. Dravex blamed costs."
    assert tagged(body, title="Dravex Will Close Mills And Cut Staff")[:2] == [
        ("Dravex", "ORGANIZATION"),
        ("Dravex Corp", "ORGANIZATION"),
    ]


@settings(max_examples=40)
@given(st.lists(ARTICLES, max_size=5), st.sampled_from(["en", "zh"]), st.sampled_from(list(PARTS)))
def test_an_article_is_tagged_alike_in_any_batch_or_chunk(articles, language, estimator):
    tagger, tokens = shipped(language, estimator), tokenise(articles, language)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "_CHUNK", 20)
        together = tagger.tag(tokens)
    assert ((together.confidence >= 0) & (together.confidence <= 1)).all()
    for number, article in enumerate(articles):
        own = together.select(unit_of(tokens.article_bounds, together.first) == number)
        alone = tagger.tag(tokenise([article], language))
        assert np.array_equal(own.first - tokens.article_bounds[number], alone.first)
        assert np.array_equal(own.label, alone.label)
        assert np.array_equal(own.confidence, alone.confidence)


def test_threads_may_share_a_tagger():
    texts = [f"{ENGLISH} Ms Vor{chr(97 + number % 26)}an{number}a agreed." for number in range(200)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(tagged, texts)) == list(map(tagged, texts))


def settled_labels(text, spans):
    first, stop, label, sureness = map(np.array, zip(*spans, strict=True))
    probabilities = np.zeros((len(spans), len(CLASSES)), np.float32)
    probabilities[:, PERSON : LOCATION + 1] = (1 - sureness[:, None]) / 2
    probabilities[np.arange(len(spans)), label] = sureness
    tokens = tokenise([Article(body=text)], "en")
    return settle(tokens, first.astype(np.int32), stop.astype(np.int32), label.astype(np.uint8), probabilities).label


def test_a_name_takes_one_type_unless_its_context_is_sure():
    spans = [(0, 1, PERSON, 0.97), (1, 2, PERSON, 0.97), (2, 3, ORGANIZATION, 0.6), (3, 4, LOCATION, 0.99)]
    assert settled_labels("Avon AVON Avon Avon", spans).tolist() == [PERSON, PERSON, PERSON, LOCATION]


def test_a_longer_name_lends_its_type_to_a_doubtful_part():
    spans = [(0, 2, PERSON, 0.99), (2, 3, ORGANIZATION, 0.5), (3, 4, ORGANIZATION, 0.5)]
    assert settled_labels("Ada Quill Quill Inkwell", spans).tolist() == [PERSON, PERSON, ORGANIZATION]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:100_000]), "cannot read"),
        (lambda path: path.write_bytes(b"\0\0".join([(data := path.read_bytes())[:90_000], data[90_002:]])), "cannot"),
        (lambda path: Part("tagger", 99).write(path, {}), "format version 99"),
        (lambda path: Part("names", 1).write(path, {}), "holds a names model"),
        (lambda path: Part("tagger", 1).write(path, {}), "is missing"),
        (lambda path: rewrite(path, embedding=np.zeros((3, 64), np.int8)), "do not fit"),
        (lambda path: rewrite(path, word_vectors=np.zeros((3, 64), np.int8)), "do not fit"),
    ],
)
def test_a_damaged_model_is_named_with_its_cause(tmp_path, damage, cause):
    path = tmp_path / "es" / "tagger.npz"
    path.parent.mkdir()
    shutil.copy(shipped("es").path, path)
    damage(path)
    with pytest.raises(ModelError, match=f"{path}.*{cause}"):
        load_tagger("es", folder=tmp_path)


def rewrite(path, **changes):
    np.savez(path, **{**PARTS["discriminative"].read(path), **changes})


@pytest.mark.parametrize(("language", "least"), [("en", 92), ("es", 86), ("zh", 89)])
def test_the_shipped_taggers_keep_their_accuracy(corpora, language, least):
    articles = read_named(corpora / language, ["news.dev"])
    assert evaluate(shipped(language).tag, articles, language).scores["names"].f1 >= least
