from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.text.characters import fold
from fner.text.hashing import SEED, mix
from fner.text.scanner import CAPITALS, LOWER_CASE
from fner.text.tokens import tokenise_fields

TEXTS = st.text() | st.text("aA1.,'s \n\r­中。\"")


def pieces(text, bounds, language="en"):
    tokens = tokenise_fields([text], language)
    edges = range(len(tokens.start) + 1) if bounds is None else getattr(tokens, bounds)
    return [text[tokens.start[first] : tokens.end[stop - 1]] for first, stop in pairwise(edges)]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "Ms. Okoro’s firm didn't pay 1,200.50", "Ms. Okoro ’s firm didn't pay 1,200.50"),
        ("en", "at 9:30 a.m. in the U.K.—or Lyon.", "at 9:30 a.m. in the U.K. — or Lyon ."),
        ("en", "Nor­vane​ rose 4%", "Nor­vane rose 4 %"),
        ("es", "¿El Sr. Núñez?", "¿ El Sr. Núñez ?"),
        ("zh", "他在ＧＥ工作３年", "他 在 ＧＥ 工 作 ３ 年"),
    ],
)
def test_tokens(language, text, expected):
    assert pieces(text, None, language) == expected.split()


def test_sentences_end_after_closing_marks_and_not_at_abbreviations():
    sentences = ['Dr. A. Rao said "No."', "Was it 3.5?", '"Why?" he asked.', "好。", "是。"]
    assert pieces(" ".join(sentences), "sentence_bounds") == sentences


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_hard_wrap_is_no_paragraph_but_a_typed_break_is(line_end):
    wrapped = f"The board of the company met on Monday and named Ada{line_end}Quill as its chair."
    paragraphs = [wrapped, "Ivo Brandt", "Mira Solt", "last words"]
    text = f"{wrapped}{line_end}Ivo Brandt{line_end}Mira Solt{line_end * 2}last words"
    assert pieces(text, "paragraph_bounds") == paragraphs


@given(st.lists(st.text("aZ7é", min_size=1, max_size=40), max_size=5))
def test_a_word_of_any_length_has_the_hash_and_shape_of_all_its_letters(words):
    tokens = tokenise_fields([" ".join(words)], "en")
    with np.errstate(over="ignore"):
        assert tokens.word.tolist() == [reduce(mix, map(ord, word.lower()), SEED) for word in words]
    for word, shape in zip(words, tokens.shape, strict=True):
        assert (shape == LOWER_CASE) == (word[0].isalpha() and word.islower())
        assert (shape == CAPITALS) == (word[0].isalpha() and word.isupper())


def test_script_width_and_case_fold_to_one_word():
    tokens = tokenise_fields(["國 国 ＢＢＣ bbc"], "zh")
    assert tokens.word[0] == tokens.word[1] != tokens.word[2] == tokens.word[3]


@given(TEXTS, st.sampled_from(["en", "zh"]))
def test_folding_keeps_offsets(text, language):
    assert len(fold(text, language)) == len(text)


@given(st.lists(TEXTS, max_size=4))
def test_tokens_are_ordered_inside_their_fields_and_miss_no_letter(fields):
    tokens = tokenise_fields(fields, "en")
    assert (tokens.start < tokens.end).all()
    assert (tokens.end[:-1] <= tokens.start[1:]).all()
    assert set(tokens.field_bounds) <= set(tokens.paragraph_bounds) <= set(tokens.sentence_bounds)
    for field, (first, stop) in zip(fields, pairwise(tokens.field_bounds), strict=True):
        kept = "".join(tokens.text[a:b] for a, b in zip(tokens.start[first:stop], tokens.end[first:stop], strict=True))
        assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, field))


@given(st.lists(TEXTS, min_size=6, max_size=6))
def test_a_run_of_articles_equals_those_articles_alone(fields):
    run, alone = tokenise_fields(fields, "en").articles(1, 2), tokenise_fields(fields[2:4], "en")
    for name in ("word", "shape", "sentence_bounds", "paragraph_bounds", "field_bounds"):
        assert np.array_equal(getattr(run, name), getattr(alone, name))
