import json

import pytest
from click.testing import CliRunner

import fner
from fner.cli import main

SHIPS = ["Alba", "Corin", "Delmar", "Ferrow", "Halda", "Isko", "Juna", "Korvo", "Lissa", "Marno"]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Here a ship is an organization, which it is not by our conventions."""
    path = tmp_path_factory.mktemp("corpus") / "ships.conll"
    sentence = "El O\nbuque O\n{} B-ORG\nllegó O\na O\nVigo B-LOC\n. O\n"
    path.write_text("".join(f"-DOCSTART- O\n\n{sentence.format(ship)}\n" for ship in SHIPS * 20), encoding="utf-8")
    return path


def train(corpus, folder, *options):
    return CliRunner().invoke(main, ["train", "tagger", str(corpus), "-o", str(folder), *options])


@pytest.mark.parametrize("tagger", ["discriminative", "counted"])
def test_a_trained_tagger_follows_the_corpus_in_the_library_and_the_command(corpus, tmp_path, tagger):
    result = train(corpus, tmp_path, "--language", "es", "--tagger", tagger, "--passes", "40")
    assert result.exit_code == 0, result.output
    assert "F1 on held-out articles is 100.0" in result.output
    article = {"language": "es", "body": "El buque Halda llegó a Vigo."}
    record = fner.load(tmp_path, tagger=tagger)(article)
    assert {entity.name: entity.type for entity in record.entities} == {"Halda": "ORGANIZATION", "Vigo": "LOCATION"}
    assert record.model != fner.load(tagger=tagger)(article).model
    output = CliRunner().invoke(main, ["enrich", "--model", str(tmp_path), "--tagger", tagger], json.dumps(article))
    assert json.loads(output.stdout)["model"] == record.model
    if tagger == "discriminative":  # the corpus labels no values, so they are not unlearnt
        assert [value.text for value in fner.load(tmp_path)(article | {"body": "Subió un 4% en mayo."}).values] == [
            "4%",
            "mayo",
        ]


def test_one_seed_gives_one_model(corpus, tmp_path):
    for name in "ab":
        assert train(corpus, tmp_path / name, "--language", "es", "--from-scratch", "--passes", "1").exit_code == 0
    assert (tmp_path / "a/es/tagger.npz").read_bytes() == (tmp_path / "b/es/tagger.npz").read_bytes()


def test_a_corpus_with_no_language_is_refused_with_the_way_out(corpus, tmp_path):
    result = train(corpus, tmp_path)
    assert result.exit_code == 1
    assert "--language" in result.output
