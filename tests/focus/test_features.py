import math

import numpy as np
import pytest

from fner.focus.baselines import baseline
from fner.focus.features import RAREST, inverse_frequency, paper_features
from fner.focus.network import FEATURES, network_inputs
from tests.marking import marked, scene_of

ARTICLE = marked(
    "[O Acme] hired [P Ada Lind], [P Tom Berg]. It pleased [O Acme].\n\n[P Lind] lives in [L Oslo].", "[O Acme] hires"
)


def features(article=ARTICLE):
    scene = scene_of(article)
    return {
        name: column.tolist()
        for name, column in paper_features(scene, np.full(len(scene.candidates), 2.0), range(1, 10)).items()
    }


def of_the_network(scene):
    return dict(zip(FEATURES, network_inputs(scene, np.ones(len(scene.candidates))).values.T, strict=True))


def test_the_papers_features_of_acme_lind_berg_and_oslo():
    found = features()
    assert (found["is_person"], found["is_organization"]) == ([0, 1, 1, 0], [1, 0, 0, 0])
    assert (found["is_location"], found["is_proper"]) == ([0, 0, 0, 1], [0, 0, 0, 0])
    assert found["in_title"] == [1, 0, 0, 0]
    assert found["frequency"] == [3, 2, 1, 1]
    assert found["distribution"] == pytest.approx([math.log(3), math.log(2), 0, 0])
    assert found["first_sentence"] == [1, 2, 1, 1]
    assert found["title_has_entity"] == [1] * 4
    assert found["entity_count"] == [4] * 4
    assert found["tf_idf"] == pytest.approx([2 * count / 19 for count in (3, 2, 1, 1)])


def test_the_papers_example_of_neighbours():
    found = features(
        marked("[P Bo Ek], [P Ada Lind], [L Oslo]. Then [P Al Vik], [P Ada Lind] left. So [P Ada Lind] won.")
    )
    vector = [column[1] for name, column in found.items() if name.startswith(("left_", "right_"))]
    assert vector == [2, 0, 0, 0, 1, 0, 0, 1, 0, 2]


def test_mentions_in_one_tenth_of_an_article_have_no_entropy():
    assert features(marked("[O Acme] sued [O Acme]." + " Nothing more." * 20))["distribution"] == [0]


def test_an_empty_or_a_vast_table_gives_an_idf_in_the_trained_range():
    idf = inverse_frequency(np.array([0, 1, 10, 7]), np.array([0, 10**12, 100, 5]))
    assert idf == pytest.approx([-math.log(RAREST), -math.log(RAREST), math.log(10), 0])


def test_baselines_pick_all_ties():
    scene = scene_of(ARTICLE)
    assert baseline(scene, title=True).tolist() == baseline(scene, top=1).tolist() == [True, False, False, False]
    assert baseline(scene, top=2).tolist() == [True, True, False, False]
    assert baseline(scene, top=3).all()


def test_furniture_changes_no_feature():
    body = "[O Acme] opened a plant in [L Lima].\n\n[O Acme] will hire [P Ada Lind]."
    plain, dressed = scene_of(marked(body)), scene_of(marked(f"By [P Tom Berg]\n\n[L OSLO] ([O Reuters]) - {body}"))
    one, other = (of_the_network(scene) for scene in (plain, dressed))
    assert {name: column.tolist() for name, column in one.items()} == {
        name: column.tolist() for name, column in other.items()
    }


def test_a_country_is_credited_with_its_adjective():
    scene = scene_of(marked("[M French] farmers marched in [L France] and [L Peru].", "[M French] farmers march"))
    found = of_the_network(scene)
    assert found["is_adjective"].tolist() == [True, False, False]
    assert (found["named_by_adjective"] > 0).tolist() == [False, True, False]


def test_no_feature_is_negative_when_a_name_holds_a_full_stop():
    scene = scene_of(marked("They read [M Stop. Look and Listen] twice.", "Look and listen"))
    assert all((column >= 0).all() for column in of_the_network(scene).values())
