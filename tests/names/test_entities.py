from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.marking import marked, merged


def groups(body, language="en", matching="guarded"):
    (tokens, _, mentions), entities = merged(marked(body, language=language), matching=matching)
    spellings = defaultdict(set)
    for entity, start, end in zip(entities.of_mention, mentions.start, mentions.end, strict=True):
        spellings[entity].add(tokens.text[start:end])
    return list(spellings.values())


def key(name, language="en"):
    return merged(marked(name, language=language))[1].key[0]


@pytest.mark.parametrize(
    ("language", "body"),
    [
        ("en", "[P Ingrid Halvorsen] spoke. [P Halvorsen] left."),
        ("en", "[P Mara T. Quill] spoke. [P Mara Quill] and [P QUILL] left."),
        ("en", "[P Tessa Brook] spoke, and [L Brook] left."),
        ("en", "[O Keldon Energy Inc.] rose, and [O Keldon Energy] and [O Keldon] fell."),
        ("en", "The [O Harbour Safety Board] met. The [O HSB] ruled."),
        ("en", "The [O Bureau of Tides and Winds] met. The [O BTW] ruled."),
        ("en", "[O Marlow & Dunn] rose, and [O M&D] fell."),
        ("en", "The [O Volcano Study Institute] ([O Volstin]) warned."),
        ("en", "The [L U.S.] and the [L United States] and the [L US]."),
        ("es", "[P Lucía Peña Ortiz] habló. [P Peña] y [P Pena Ortiz] salieron."),
        ("es", "El [O Instituto de Aguas del Norte] y el [O IAN]."),
        ("zh", "[P 彼得·沃伦斯基]来了。[P 沃伦斯基]说。"),
        ("zh", "[O 渔业管理委员会]开会。[O 渔管会]说。"),
        ("zh", "[O 遠洋集團]和[O 远洋集团]。"),
        ("zh", "[P 沃伦斯基]（[P Peter Wolenski]）说。"),
    ],
)
def test_variants_are_one_entity(language, body):
    assert len(groups(body, language)) == 1


@pytest.mark.parametrize(
    ("language", "body", "count"),
    [
        ("en", "[P Ada Lind] and [P Tom Lind] came. [P Lind] spoke.", 3),
        ("en", "[P Tom Lind] and [P Tom Lind Jr.] came.", 2),
        ("en", "[L Guinea] and [L Equatorial Guinea] and [L Guinea-Bissau] met.", 3),
        ("en", "[L Dominica] and the [L Dominican Republic] met.", 2),
        ("en", "[O Norvane Shipping] sued [O Norvane Foods].", 2),
        ("en", "[M Apollo 11] and [M Apollo 12] flew.", 2),
        ("es", "[P Juan Soler Vidal] y [P Marta Soler Vidal] son hermanos.", 2),
        ("zh", "[O 中国银行]和[O 中国农业银行]。", 2),
        ("zh", "[P 王伟]和[P 王大伟]。", 2),
        ("zh", "[L 苏丹]和[L 南苏丹]。", 2),
    ],
)
def test_look_alikes_stay_apart(language, body, count):
    assert len(groups(body, language)) == count


@pytest.mark.parametrize(
    ("language", "names", "expected"),
    [
        ("en", ["[L U.S.]", "[L US]", "[L United States]", "[O United States]"], "location:united-states"),
        ("en", ["[O Boeing]", "[O Boeing Co.]", "[O The Boeing Company]", "[P Boeing]"], "organization:boeing"),
        ("en", ["[P Obama]", "[P Barack Obama]", "[L Obama]"], "person:barack-obama"),
        ("en", ["[P Smith]"], "person:smith"),
        ("es", ["[L España]", "[L ESPANA]"], "location:espana"),
        ("es", ["[L EE. UU.]", "[L EEUU]", "[L Estados Unidos]"], "location:estados-unidos"),
        ("zh", ["[L 美国]", "[L 美國]", "[L 美]"], "location:美国"),
    ],
)
def test_keys_join_across_articles(language, names, expected):
    assert {key(name, language) for name in names} == {expected}


def test_the_articles_own_bearer_of_a_surname_outranks_the_famous_one():
    _, entities = merged(marked("[P Auma Obama] spoke in the morning. Later [P Obama] left."))
    assert entities.key.tolist() == ["person:auma-obama"]


def test_an_entity_is_named_by_its_fullest_spelling_in_the_articles_script():
    def name(article):
        (tokens, _, mentions), entities = merged(article)
        return tokens.text[mentions.start[entities.shown[0]] : mentions.end[entities.shown[0]]]

    assert name(marked("[O Norvane Corp] and [O Norvane].", "[O NORVANE CORP] rises")) == "Norvane Corp"
    assert name(marked("[P 沃伦斯基]（[P Peter Wolenski]）说。", language="zh")) == "沃伦斯基"


def test_names_with_many_fuller_ones_each_do_not_crowd_out_later_pairs():
    nested = " and ".join(f"[O {' '.join(['Alpha'] + ['Beta'] * size)} Holdings]" for size in range(4, 16))
    assert {"Ivo Solt", "Solt"} in groups(f"{nested}. [P Ivo Solt] spoke. [P Solt] left.")


def test_exact_matching_joins_only_the_same_characters_of_the_same_type():
    body = "[O Acme] and [O Acme] and [O ACME] and [O Acme Co] and [L Acme]."
    assert groups(body, matching="exact") == [{"Acme"}, {"ACME"}, {"Acme Co"}, {"Acme"}]


def test_partial_matching_chains_as_the_paper_does():
    family = "[P Ada Lind], [P Tom Lind] and [P Lind] of [L Lind], [L Niger] and [L Nigeria]."
    assert groups(family, matching="partial") == [{"Ada Lind", "Tom Lind", "Lind"}, {"Lind"}, {"Niger", "Nigeria"}]
    assert len(groups("[O 中国银行]和[O 中国建设银行]。", "zh", "partial")) == 1
    assert len(groups("[O 银行中国]和[O 中国建设银行]。", "zh", "partial")) == 2


def test_hundreds_of_namesakes_stay_apart_and_a_surname_nearby_is_still_joined():
    crowd = " and ".join(f"[P Ada{number} Lind]" for number in range(500))
    found = groups(f"{crowd} met [P Ingrid Halvorsen]. [P Halvorsen] thanked [P Lind].")
    assert len(found) == 502
    assert {"Ingrid Halvorsen", "Halvorsen"} in found


NAMES = st.lists(
    st.sampled_from(["Ada", "Lind", "AL", "Bank", "of", "Inc", "South", "中", "国", "11", "-"]), min_size=1, max_size=4
)
BODIES = st.lists(st.tuples(st.sampled_from("POLM"), NAMES), min_size=1, max_size=8).map(
    lambda names: " (".join(f"[{kind} {' '.join(words)}]" for kind, words in names)
)


@given(st.lists(BODIES, min_size=1, max_size=3), st.sampled_from(["en", "zh"]))
def test_keys_are_distinct_and_owe_nothing_to_the_batch(bodies, language):
    articles = [marked(body, language=language) for body in bodies]
    alone = [merged(article)[1].key.tolist() for article in articles]
    assert all(len(set(keys)) == len(keys) for keys in alone)
    assert merged(*articles)[1].key.tolist() == [key for keys in alone for key in keys]
