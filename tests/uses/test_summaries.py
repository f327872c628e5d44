import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.text.tokens import tokenise_fields
from fner.uses import summaries

FILLER = "while people elsewhere carried on with their usual errands and paid very little attention to anything at all"
SENTENCES = [
    f"Snow fell on the hills {FILLER}, as they have done in every winter that anyone living can remember seeing there.",
    f"Later Norvane opened offices {FILLER} and {FILLER}.",
    "Turbines, turbines and " + "more turbines and " * 12 + "turbines arrived.",
]


def summarise(bodies, method=summaries.central, focused="", furniture="", language="en"):
    tokens = tokenise_fields([text for body in bodies for text in ("", body)], language)
    words = np.array([tokens.text[start:end] for start, end in zip(tokens.start, tokens.end, strict=True)], object)
    first = np.flatnonzero(words == focused).astype(np.int32)
    found = summaries.summarise(tokens, np.isin(words, furniture.split()), first, first + 1, method=method)
    return [[body[part.start : part.end] for part in summary] for body, summary in zip(bodies, found, strict=True)]


@pytest.mark.parametrize(
    ("method", "expected"), [(summaries.lead, 0), (summaries.focused_sentences, 1), (summaries.term_frequency, 2)]
)
def test_each_method_takes_its_own_sentence(method, expected):
    assert summarise([" ".join(SENTENCES)], method, focused="Norvane") == [[SENTENCES[expected]]]


def test_focus_weighting_lifts_the_sentence_with_the_focused_entity():
    halden, norvane = (f"{name} opened offices {FILLER} {FILLER}." for name in ("Halden", "Norvane"))
    assert summarise([f"{halden} {norvane}"], summaries.term_frequency, focused="Norvane") == [[halden]]
    assert summarise([f"{halden} {norvane}"], summaries.focus_weighted, focused="Norvane") == [[norvane]]


def test_the_default_passes_over_an_opening_that_is_beside_the_point():
    news = "Norvane recalled its faulty turbines after turbine blades cracked."
    body = f"{SENTENCES[0]} {news} " + "The faulty turbines that Norvane recalled have cracked blades. " * 4
    assert summarise([body])[0][0] != SENTENCES[0]
    assert news in summarise([body])[0]


def test_furniture_and_fragments_are_left_out():
    body = "By Zed Quill\n\nUpdated.\n\nOSLO (Wire) - Norvane said that it would close two plants."
    assert summarise([body], furniture="By Zed Quill OSLO ( Wire ) -") == [
        ["Norvane said that it would close two plants."]
    ]


def test_short_and_empty_bodies():
    assert summarise(["", "Rain fell.", "..."]) == [[], ["Rain fell."], []]
    assert summarise(["诺凡公司今天宣布关闭两家工厂。"], language="zh") == [["诺凡公司今天宣布关闭两家工厂。"]]


BODIES = st.lists(st.sampled_from([*SENTENCES, "Yes.", "\n\n", "“", "Rain fell on the plain all day."])).map(" ".join)


@given(st.lists(BODIES, min_size=1, max_size=4), st.sampled_from(summaries.METHODS))
def test_a_summary_does_not_depend_on_its_batch(bodies, method):
    together = summarise(bodies, method)
    assert together == [summarise([body], method)[0] for body in bodies]
    assert all(len(summary) <= 3 for summary in together)
