import json

import numpy as np
import pytest
from click.testing import CliRunner

from fner.cli import main
from fner.tagging.spans import CLASSES, Spans
from fner.training.corpus import Labelled
from fner.training.evaluation import Score, evaluate

BODY = "Ada Stone left Norvane Inc. for Oslo and Lima on Monday with Bo and Cy"


def mention(text, label):
    return "body", BODY.index(text), BODY.index(text) + len(text), label


def tagger(*found):
    def tag(tokens):
        _, start, end, labels = zip(*found, strict=True)
        first, stop = (np.searchsorted(tokens.start, np.add(edge, 1)).astype(np.int32) for edge in (start, end))
        return Spans(first, stop, np.array(list(map(CLASSES.index, labels)), np.uint8), np.ones(len(first), np.float32))

    return tag


def test_scores_and_each_kind_of_mistake():
    truth = [("Ada Stone", "PERSON"), ("Norvane Inc", "ORGANIZATION"), ("Oslo", "LOCATION"), ("Lima", "LOCATION")]
    guesses = [("Stone", "PERSON"), ("Norvane Inc.", "ORGANIZATION"), ("Oslo", "PERSON"), ("Monday", "DATE")]
    guesses += [("Bo", "PERSON"), ("Cy", "PERSON")]
    article = Labelled(
        body=BODY,
        types=("PERSON", "ORGANIZATION", "LOCATION"),
        mentions=tuple(mention(*pair) for pair in truth),
        unknown=(mention("Cy", "")[:3],),
    )
    result = evaluate(tagger(*(mention(*pair) for pair in guesses)), [article], "en")
    assert list(result.scores) == ["PERSON", "ORGANIZATION", "LOCATION", "names", "all"]
    assert result.scores["ORGANIZATION"] == Score(1, 1, 1, 100, 100, 100)
    assert result.scores["PERSON"] == Score(1, 3, 0, 0, 0, 0)
    assert result.scores["all"] == Score(4, 4, 1, 25, 25, 25)
    assert [(mistake.kind, mistake.labelled, mistake.found) for mistake in result.mistakes] == [
        ("extent", ("Ada Stone", "PERSON"), ("Stone", "PERSON")),
        ("class", ("Oslo", "LOCATION"), ("Oslo", "PERSON")),
        ("missed", ("Lima", "LOCATION"), None),
        ("spurious", None, ("Bo", "PERSON")),
    ]


@pytest.fixture
def corpus(tmp_path):
    path = tmp_path / "gold.conll"
    path.write_text("Barack B-PER\nObama I-PER\nvisited B-LOC\nFrance B-LOC\n. O\n")
    return str(path)


def test_the_command_gives_a_table_and_the_errors(corpus):
    output = CliRunner().invoke(main, ["evaluate", corpus, "--language", "en"]).stdout
    assert ["LOCATION", "100.0", "50.0", "66.7", "2", "1"] in map(str.split, output.splitlines())
    assert "missed   labelled 'visited' LOCATION" in output


def test_the_command_gives_json(corpus):
    result = json.loads(CliRunner().invoke(main, ["evaluate", corpus, "--language", "en", "--json"]).stdout)
    assert (result["scores"]["PERSON"]["f1"], len(result["mistakes"])) == (100, 1)


def test_the_command_asks_for_the_language(corpus):
    result = CliRunner().invoke(main, ["evaluate", corpus])
    assert result.exit_code == 1
    assert "Give --language" in result.stderr
