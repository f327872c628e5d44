import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.languages import LANGUAGES
from fner.names.forms import forms_of


def texts(names, language="en"):
    return forms_of(names, language).texts()


@pytest.mark.parametrize(
    ("language", "name", "form"),
    [
        ("en", "Acme Holdings Co., Ltd.", "acme-holdings"),
        ("en", "Dr. Seán O’Neil", "sean-oneil"),
        ("en", "Jose\u0301 Mari\u00ada", "jose-maria"),
        ("en", "Company", "company"),
        ("en", "The", "the"),
        ("en", "Web 2.0", "web-2.0"),
        ("en", "Apollo 11.", "apollo-11"),
        ("en", "Disney+", "disney+"),
        ("es", "El Salvador", "el-salvador"),
        ("es", "Aceros del Sur, S.A. de C.V.", "aceros-del-sur"),
        ("zh", "長榮海運股份有限公司", "长荣海运"),
        ("zh", "約翰‧史密斯", "约翰-史密斯"),
        ("zh", "ＡＺ疫苗", "az疫苗"),
    ],
)
def test_form(language, name, form):
    assert texts([name], language) == [form]


def test_punctuation_does_not_change_the_hash_but_digits_do():
    hashes = forms_of(["Covid-19", "COVID19", "covid 19", "Covid-20"], "en").hash.tolist()
    assert hashes[0] == hashes[1] == hashes[2] != hashes[3]


@given(st.lists(st.text(max_size=12), max_size=6), st.sampled_from(LANGUAGES))
def test_every_name_has_a_form_that_owes_nothing_to_its_neighbours(names, language):
    together = texts(names, language)
    assert all(together)
    assert together == [texts([name], language)[0] for name in names]
