import numpy as np
import pytest
from msgspec.structs import replace

import fner
from fner.focus.baselines import baseline
from fner.names.entities import merge
from fner.names.lexicon import NAMES, Lexicon
from fner.training.corpus import LabelledEntity
from fner.training.examples import Score, answer, examples, tag
from fner.training.focus import evaluate, read_examples, train_focus_models
from fner.training.merging import following, identities, pairwise
from fner.training.readers import read_corpus
from fner.training.shortening import briefs, untitled
from tests.marking import LEXICONS, invented, marked, merged


def with_entities(article, *groups, focused=0):
    return replace(article, entities=tuple(LabelledEntity(names, n == focused) for n, names in enumerate(groups)))


def test_training_is_seeded_and_learns_a_surnames_one_bearer(tmp_path):
    def people(full, surname):
        return [
            with_entities(marked(f"[P {full}] spoke in [L Oslo]. [P {surname}] left."), (full, surname), ("Oslo",))
        ] * 10

    articles = invented(20) + people("Ada Quill", "Quill") + people("Tom Berg", "Berg") + people("Eva Berg", "Berg")
    for folder in ("one", "two"):
        train_focus_models(tmp_path, "en", None, [(None, articles)], tmp_path / folder)
    for path in (tmp_path / "one" / "en").iterdir():
        with np.load(path) as one, np.load(tmp_path / "two" / "en" / path.name) as two:
            assert all(np.array_equal(one[name], two[name]) for name in one)
    lexicon = Lexicon.read(NAMES.path(tmp_path / "one", "en"))
    tokens, _, mentions = tag([marked("[P Quill] met [P Berg].")], "en", None)
    assert merge(tokens, mentions, lexicon).key.tolist() == ["person:ada-quill", "person:berg"]
    assert (lexicon.corpus_size, lexicon.frequencies["person:ada-quill"]) == (50, 10)


def test_only_the_larger_part_of_a_split_entity_is_right():
    article = with_entities(marked("[O Big Blue] is [O Zeta], and [O Zeta] grew."), ("Big Blue", "Zeta"))
    tagged, entities = merged(article)
    assert examples(tagged, answer(tagged, [article]), entities, LEXICONS["en"]).focused.tolist() == [False, True]


def test_pairs_and_keys_are_scored_against_the_labels():
    article = with_entities(
        marked("[O Big Blue] is [O Zeta], and [O Zeta Corp] is [O Zeta]."), ("Big Blue", "Zeta", "Zeta Corp")
    )
    articles = [
        article,
        with_entities(marked("[O Big Blue] grew."), ("Big Blue",)),
        with_entities(marked("[O Zeta] grew."), ("Zeta",)),
    ]
    tagged, entities = merged(*articles)
    answers = answer(tagged, articles)
    assert pairwise(tagged, answers, entities) == (Score(3, 3, 6), Score(1, 1, 3))
    assert following(articles, tagged, answers, entities, identities(articles, "en")) == Score(2, 2, 3)


def test_shortened_articles_keep_the_labels_of_what_remains():
    articles = [marked("[O Acme] grew. [L Oslo] cheered.", "[P Ada] wins"), marked("", "[P Ada] wins")]
    assert [
        (a.title, a.body, len(a.mentions), len(a.entities)) for a in briefs(articles, "en") + untitled(articles)
    ] == [
        ("Ada wins", "Acme grew.", 2, 2),
        ("Ada wins", "", 1, 1),
        ("", "Acme grew. Oslo cheered.", 2, 2),
    ]


@pytest.mark.parametrize("language", ["en", "zh", "es"])
def test_the_shipped_models_on_dev(corpora, language):
    models, whole = fner.load().load(language), read_corpus(corpora / language / "news.dev.jsonl.gz")
    for articles in (whole, untitled(whole), briefs(whole, language)):
        batch = read_examples(language, models.tagger, models.lexicon, articles)
        assert evaluate(models.classifier, [batch]).f1 > batch.score(baseline(batch.scene, title=True, top=1)).f1
    tagged = tag(whole, language, models.tagger)
    pairs = pairwise(tagged, answer(tagged, whole), merge(tagged.tokens, tagged.mentions, models.lexicon)).mentions
    assert pairs.precision >= 97
    assert pairs.recall >= 85
