import math

import numpy as np
import pytest

from fner.focus.bayes import Bayes
from fner.focus.classifier import part
from fner.focus.models import CLASSIFIERS, read_classifier
from fner.focus.rrm import Rrm, loss
from fner.focus.tree import Tree
from fner.training.focus import evaluate, read_examples, train_classifiers, write_classifiers
from tests.marking import LEXICONS, invented


def read(articles):
    return read_examples("en", None, LEXICONS["en"], articles)


@pytest.fixture(scope="module")
def trained():
    return train_classifiers([(read, invented(60))], "en", seed=0)


@pytest.fixture(scope="module")
def unseen():
    return read(invented(20, seed=1))


@pytest.mark.parametrize("name", CLASSIFIERS)
class TestEveryClassifier:
    def test_learns_the_labels(self, name, trained, unseen):
        assert evaluate(trained[name], [unseen]).f1 == 100

    def test_is_the_same_after_saving(self, name, trained, unseen, tmp_path):
        write_classifiers({name: trained[name]}, tmp_path, "en")
        saved = read_classifier(name, part(name).path(tmp_path, "en"))
        salience = saved.judge(unseen.scene, unseen.idf).salience
        assert salience.tolist() == trained[name].judge(unseen.scene, unseen.idf).salience.tolist()
        assert ((salience >= 0) & (salience <= 1)).all()

    def test_gives_reasons_that_add_up_to_the_score(self, name, unseen):
        shipped = read_classifier(name, part(name).locate("en"))
        salience = shipped.judge(unseen.scene, unseen.idf).salience
        unclipped = (salience > 1e-9) & (salience < 1 - 1e-9)
        p = salience[unclipped]
        score = {"tree": p, "rrm": 2 * p}.get(name, np.log(p / (1 - p)))
        effects = np.array(
            [sum(reason.effect for reason in reasons) for reasons in shipped.explain(unseen.scene, unseen.idf)]
        )
        assert np.ptp(score) > 0.1
        assert np.ptp(score - effects[unclipped]) < 1e-3


def test_rrms_slope_is_the_derivative_of_its_loss():
    margins = np.linspace(-3, 3, 25)
    assert (loss(margins + 1e-6)[0] - loss(margins - 1e-6)[0]) / 2e-6 == pytest.approx(loss(margins)[1], abs=1e-5)


def test_rrms_salience_is_the_share_that_is_focused():
    titled, focused = np.repeat([0, 1], 10), np.array([1] * 2 + [0] * 8 + [1] * 7 + [0] * 3, bool)
    verdict = Rrm.train({"in_title": titled}, focused).decide({"in_title": np.array([0, 1])})
    assert verdict.salience == pytest.approx([0.2, 0.7], abs=1e-3)
    assert verdict.focused.tolist() == [False, True]


def test_bayes_has_the_papers_weights_and_threshold():
    model = Bayes.train(
        {"frequency": np.array([3, 1, 0]), "left_word": np.array([0, 2, 2])}, np.array([True, False, False])
    )
    assert model.weights == pytest.approx([math.log(4 / 5) - math.log(2 / 7), math.log(1 / 5) - math.log(5 / 7)])
    assert model.threshold == pytest.approx(math.log(2))


def test_the_tree_prunes_noise_and_prints_what_remains():
    random = np.random.default_rng(0)
    features = {
        "in_title": random.integers(2, size=800),
        "tf_idf": np.linspace(0, 1, 800),
        "left_word": random.integers(9, size=800),
    }
    truth = (features["in_title"] == 1) & (features["tf_idf"] >= 0.3)
    rules = Tree.train(features, truth ^ (random.random(800) < 0.05)).rules()
    assert len(rules) == 3
    assert rules[0].startswith(
        "If in_title and tf_idf is at least 0.3, then the entity is focused with probability 0.9"
    )
    assert not any("left_word" in rule for rule in rules)
