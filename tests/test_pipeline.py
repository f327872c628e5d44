import doctest
import subprocess
import sys
from itertools import count, islice

import pytest

import fner
from fner.feeds import clean
from fner.focus.frequencies import Counts
from fner.options import CHOICES

EN = fner.Article(
    id="en",
    language="en",
    published="2026-03-02",
    title="Airbus wins order",
    body="PARIS (Reuters) - Airbus won a $2 billion order from Qantas on Monday. Airbus will deliver to Sydney.",
)
ES = fner.Article(
    id="es", title="Iberdrola gana más", body="Iberdrola ganó más que el año pasado gracias a sus redes en Brasil."
)
ZH = fner.Article(id="zh", title="华为发布新手机", body="华为在深圳发布了新手机。华为表示，销量将会增长。")


@pytest.fixture(scope="module")
def pipeline():
    return fner.load()


def test_importing_fner_loads_no_heavy_library():
    check = "import sys, fner; sys.exit(bool({'numpy', 'numba', 'scipy'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_a_record(pipeline):
    record = pipeline(EN)
    assert record.entities[0].key == "organization:airbus"
    assert record.entities[0].focused
    assert [mention.field for mention in record.entities[0].mentions] == ["title", "body", "body"]
    assert [entity.salience for entity in record.entities] == sorted(
        (e.salience for e in record.entities), reverse=True
    )
    assert {"amount": "2000000000", "currency": "USD"} in [value.value for value in record.values]
    assert record.summary
    assert record.model == pipeline.models["en"]


def test_furniture_is_tagged_but_never_focused_or_counted(pipeline):
    (document,) = pipeline.analyse([clean(EN)]).documents
    assert set(document.uncounted) == {"location:paris", "organization:reuters"}
    outlet = next(entity for entity in pipeline(EN).entities if entity.name == "Reuters")
    assert (outlet.focused, outlet.salience, outlet.mentions[0].furniture) == (False, 0, True)
    assert outlet.document_frequency > 0


def test_a_mixed_batch_keeps_its_order_and_gives_what_single_calls_do(pipeline):
    articles = [ZH, EN, fner.Article(id="gone", status="retracted"), ES, "No names are here.", EN]
    records = list(pipeline.pipe(articles))
    assert records == [pipeline(article) for article in articles]
    assert [record.focused[0].name for record in records if record.focused] == ["华为", "Airbus", "Iberdrola", "Airbus"]
    assert (records[2].status, records[2].entities) == ("retracted", ())


def test_a_large_input_is_analysed_in_parts_that_change_no_record(pipeline, monkeypatch):
    cleaned = [clean(article) for article in (EN, ZH, ES, EN, ZH, EN)]
    whole = list(pipeline.enrich(cleaned))
    monkeypatch.setattr("fner.pipeline.BATCH_CHARACTERS", 50)
    assert [batch.places for batch in pipeline.analyse(cleaned).batches] == [[0], [3], [5], [1], [4], [2]]
    assert list(pipeline.enrich(cleaned)) == whole


def test_pipe_streams(pipeline):
    endless = ({"id": number, "language": "en", "title": "Airbus wins"} for number in count())
    assert [record.id for record in islice(pipeline.pipe(endless), 2)] == ["0", "1"]


def test_pipe_gives_the_records_before_an_unusable_article(pipeline):
    records = pipeline.pipe([EN, {"body": "Bonjour", "language": "fr"}])
    assert next(records).id == "en"
    with pytest.raises(fner.ArticleError, match="fr"):
        next(records)


@pytest.mark.parametrize("classifier", ["network", "rrm"])
def test_a_name_that_every_article_has_is_less_salient(classifier):
    pipeline = fner.load(classifier=classifier)
    analysis = pipeline.analyse([clean(EN)])
    keys = [*analysis.documents[0].keys, *analysis.documents[0].uncounted]

    def qantas(frequency):
        counts = Counts(10**9, [frequency if key == "organization:qantas" else 1 for key in keys])
        (record,) = pipeline.finish(analysis, [counts])
        return next(entity for entity in record.entities if entity.name == "Qantas")

    assert qantas(10**9).document_frequency == 10**9
    assert qantas(10**9).salience < qantas(1).salience


def test_a_table_must_answer_for_every_key(pipeline):
    with pytest.raises(ValueError, match="gave 1 frequencies"):
        list(pipeline.finish(pipeline.analyse([clean(EN)]), [Counts(5, [1])]))


def test_only_a_learning_pipeline_counts_articles(pipeline):
    learner, before = fner.load(learn=True), pipeline(EN)
    after = learner(EN)
    assert pipeline(EN) == before
    assert after.corpus_size == before.corpus_size + 1
    assert after.entities[0].document_frequency == before.entities[0].document_frequency + 1


@pytest.mark.parametrize(
    "settings", [{name: value} for name in ("classifier", "matching") for value in CHOICES[name][1:]]
)
def test_each_setting_works_and_changes_the_models_id(pipeline, settings):
    record = fner.load(**settings)(EN)
    assert record.entities[0].name == "Airbus"
    assert record.model != pipeline(EN).model


def test_entities_that_share_a_key_under_exact_matching_are_counted_once():
    analysis = fner.load(matching="exact").analyse(
        [clean(fner.Article(body="Boeing Co said that Boeing had won.", language="en"))]
    )
    assert analysis.documents[0].keys == ("organization:boeing",)


def test_explanations_belong_to_their_entities(pipeline):
    explanations = pipeline.explain(EN)
    assert tuple(entity for entity, _ in explanations) == pipeline(EN).entities
    for entity, reasons in explanations:
        counted = [mention for mention in entity.mentions if not mention.furniture]
        assert [reason.value for reason in reasons if reason.feature == "frequency"] == [len(counted)] * bool(counted)


def test_a_wrong_folder_or_a_damaged_model_is_named(tmp_path):
    with pytest.raises(fner.ModelError, match="holds no models"):
        fner.load(tmp_path)
    (tmp_path / "en").mkdir()
    (tmp_path / "en" / "names.npz").write_text("damaged")
    with pytest.raises(fner.ModelError, match=r"names\.npz"):
        fner.load(tmp_path)(EN)


def test_the_examples_in_the_manual():
    result = doctest.testfile("../docs/library.md")
    assert (result.failed, result.attempted > 0) == (0, True)
