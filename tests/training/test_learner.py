import numpy as np
import pytest

from fner.tagging.lattice import IMPOSSIBLE, START, Lattice
from fner.training.corpus import Labelled, align
from fner.training.tagger import learner as module
from fner.training.tagger.fitting import Plan, Source, _vocabulary
from fner.training.tagger.learner import Learner, Settings
from fner.training.tagger.objective import allowed_steps
from fner.training.tagger.word_lists import build_lexicon

EXACT = Settings(
    margin=0, sparsity=0, identity_dropout=0, affix_dropout=0, lexicon_dropout=0, feature_dropout=0, hidden_dropout=0
)
ARTICLE = Labelled(
    title="Ada Quill visits 北京",
    body='In 北京, Quill read "Salt" on Monday',
    types=("PERSON", "LOCATION"),
    mentions=(("title", 0, 9, "PERSON"), ("title", 17, 19, "LOCATION"), ("body", 7, 12, "PERSON")),
    unknown=(("body", 3, 5),),
)


def log_partition(scores, lattice):
    total, matrix = 0.0, lattice.transitions[0].astype(float)
    for chain in np.split(scores.astype(float), lattice.bounds[1:-1]):
        alpha = matrix[START] + chain[0, 0]
        for before, now in zip(chain, chain[1:], strict=False):  # noqa: RUF007
            entering = np.logaddexp.reduce((alpha + before[2])[:, None] + matrix[:START], axis=0)
            alpha = np.logaddexp(alpha + now[1], entering + now[0])
        total += np.logaddexp.reduce(alpha + chain[-1, 2])
    return total


@pytest.mark.parametrize("name", ["code_bias", "roles", "output", "output_bias", "transitions"])
def test_gradients_match_finite_differences(name, monkeypatch):
    lexicon, random = build_lexicon("en", [{"北京": 1}], None), np.random.default_rng(0)
    features = _vocabulary(Plan("en", [Source([ARTICLE] * 16, 1)], {}), lexicon)
    learner, data = Learner(lexicon, features, 1, EXACT, random), align([ARTICLE], "en")
    learner.weights.embedding[:] = random.normal(0, 0.3, learner.weights.embedding.shape)
    learner.weights.output[1:] *= 10
    lattices = []
    monkeypatch.setattr(module, "Lattice", lambda *given: lattices.append(Lattice(*given)) or lattices[-1])

    def loss():
        learner.gradients(data, 0)
        lattice = lattices[-1]
        wanted = np.where(allowed_steps(data), lattice.scores, IMPOSSIBLE)
        return log_partition(lattice.scores, lattice) - log_partition(wanted, lattice)

    slope, weights = getattr(learner.gradients(data, 0).dense, name), getattr(learner.weights, name)
    step = 1e-3 * slope / np.linalg.norm(slope)
    weights += step
    above = loss()
    weights -= 2 * step
    assert above - loss() == pytest.approx(2 * (step * slope).sum(), rel=0.02)


def test_unlabelled_classes_and_unknown_places_are_left_open():
    data = align([ARTICLE], "en")
    open_classes = allowed_steps(data).any(axis=1).sum(axis=1)
    words = [data.tokens.text[start:end] for start, end in zip(data.tokens.start, data.tokens.end, strict=True)]
    assert open_classes[words.index("Ada")] == 1
    assert open_classes[words.index("Monday")] == 7
    assert open_classes[words.index("In") + 1] == 9
