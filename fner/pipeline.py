"""The order of the stages: clean, tokenise, tag, merge, count, classify, summarise, read values."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from fner.arrays.compiled import Flags
from fner.assembly import enriched, entity_records, value_places
from fner.errors import ArticleError, ModelError
from fner.feeds import Cleaned, clean, read_item
from fner.focus.classifier import Classifier, Reason, Verdict, part
from fner.focus.counting import Answers, Questions, ask, weigh
from fner.focus.frequencies import Counts, Document, EmbeddedTable, FrequencyTable
from fner.focus.models import read_classifier
from fner.focus.scene import Scene, set_scene
from fner.languages import LANGUAGES
from fner.names.aliases import Aliases
from fner.names.entities import Entities, merge
from fner.names.forms import names_table
from fner.names.lexicon import NAMES, Lexicon
from fner.names.listing import read_listing
from fner.names.mentions import Mentions, furniture_tokens, place_spans, trimmed
from fner.options import Options
from fner.records import Article, Enriched, Entity
from fner.tagging.row_cache import RowCache
from fner.tagging.tagger import Tagger, load_tagger
from fner.text.tokens import Tokens, tokenise
from fner.uses.summaries import summarise
from fner.uses.terms import TERMS
from fner.values import read_values

Input = Article | Mapping[str, Any] | str

BATCH_CHARACTERS = 500_000
BATCH_ARTICLES = 1024
_IDEOGRAPH_WEIGHT = 3  # characters; each is a token of its own


class Models(NamedTuple):
    """What one language needs."""

    id: str  # changes with any file or setting that can change a record
    tagger: Tagger
    lexicon: Lexicon
    classifier: Classifier
    aliases: Aliases | None


class Batch(NamedTuple):
    """The articles of one language, taken as far as they can go without document frequencies."""

    places: Sequence[int]  # in the input
    models: Models
    tokens: Tokens
    furniture: Flags  # [tokens]
    mentions: Mentions
    entities: Entities
    values: Mentions
    scene: Scene
    questions: Questions

    def weigh(self, counts: Sequence[Counts]) -> Answers:
        """`counts` are for the whole input."""
        own = [counts[place] for place in self.places]
        return weigh(self.questions, own, self.entities, self.scene, self.models.lexicon)


class Analysis(NamedTuple):
    articles: list[Article]
    documents: list[Document]  # what to tell a frequency table of each article
    batches: list[Batch]


class Explanation(NamedTuple):
    entity: Entity
    reasons: list[Reason]  # the most favourable first; none for an entity that only furniture names


class Pipeline:
    """Enriches articles in any mix of languages. A record depends on its article and its counts, never on its batch."""

    def __init__(self, options: Options | None = None, *, learn: bool = False) -> None:
        self.options = options or Options()
        if self.options.model is not None and not any(self.options.model.glob("*/*.npz")):
            raise ModelError(f"{self.options.model}: holds no models. Give the folder that `fner train` wrote to.")
        self.table: FrequencyTable = EmbeddedTable(lambda language: self.load(language).lexicon, learn=learn)
        self._listing = read_listing(self.options.aliases) if self.options.aliases else None
        self._loaded: dict[str, Models] = {}
        self._rows = RowCache()

    def __call__(self, article: Input) -> Enriched:
        """Enriches an `Article`, a feed's item or a plain text. Raises `ArticleError` if it is unusable."""
        return next(self.enrich([_cleaned(article)]))

    def pipe(self, articles: Iterable[Input]) -> Iterator[Enriched]:
        """Enriches a stream in order, a batch at a time, which is faster than one by one."""
        batch: list[Cleaned] = []
        characters = 0
        for article in articles:
            try:
                batch.append(cleaned := _cleaned(article))
            except ArticleError:
                yield from self.enrich(batch)
                raise
            characters += len(cleaned.article.title) + len(cleaned.article.body)
            if characters >= BATCH_CHARACTERS or len(batch) >= BATCH_ARTICLES:
                yield from self.enrich(batch)
                batch, characters = [], 0
        yield from self.enrich(batch)

    def explain(self, article: Input) -> list[Explanation]:
        """Each of an article's entities, most salient first, with the reasons for its salience."""
        analysis = self.analyse([_cleaned(article)])
        counts = self.table.observe(analysis.documents)
        reasons: dict[int, list[Reason]] = {}
        for batch in (batch for batch in analysis.batches if len(batch.scene.candidates)):
            explained = batch.models.classifier.explain(batch.scene, batch.weigh(counts).idf)
            reasons = dict(zip(batch.scene.candidates["entity"].tolist(), explained, strict=True))
        entities = next(self.finish(analysis, counts)).entities
        rows = {entity: row for row, entity in enumerate(sorted(entities, key=_first_place))}
        return [
            Explanation(entity, sorted(reasons.get(rows[entity], ()), key=lambda reason: -reason.effect))
            for entity in entities
        ]

    def enrich(self, cleaned: Sequence[Cleaned]) -> Iterator[Enriched]:
        """Both steps, with the pipeline's own table."""
        analysis = self.analyse(cleaned)
        return self.finish(analysis, self.table.observe(analysis.documents))

    def analyse(self, cleaned: Sequence[Cleaned]) -> Analysis:
        """The first step: finds the entities, whose keys a frequency table must count before `finish`."""
        articles = [item.article for item in cleaned]
        places: defaultdict[str, list[int]] = defaultdict(list)
        for place, article in enumerate(articles):
            if article.language and (article.title or article.body):
                places[article.language].append(place)
        batches = [
            self.analyse_batch(language, part, cleaned)
            for language, chosen in places.items()
            for part in _parts(chosen, articles, language)
        ]
        keys = {
            place: (counted, uncounted)
            for batch in batches
            for place, counted, uncounted in zip(batch.places, *batch.questions[:2], strict=True)
        }
        return Analysis(
            articles, [_document(article, keys.get(place)) for place, article in enumerate(articles)], batches
        )

    def finish(self, analysis: Analysis, counts: Sequence[Counts]) -> Iterator[Enriched]:
        """The second step: decides the focus, given a table's answer for each of `analysis.documents`."""
        records: dict[int, Iterator[Enriched]] = {}
        for batch in analysis.batches:
            records |= dict.fromkeys(batch.places, self._finish(batch, analysis.articles, counts))
        for place, article in enumerate(analysis.articles):
            yield next(records[place]) if place in records else enriched(article, counts[place].corpus_size)

    @property
    def models(self) -> dict[str, str]:
        """Loads every language, and gives the id of each one's models."""
        return {language: self.load(language).id for language in LANGUAGES}

    def load(self, language: str) -> Models:
        """A language's models, which are read once."""
        if language not in self._loaded:
            options = self.options
            tagger = load_tagger(language, options.tagger, options.model, self._rows)
            names, focus, terms = (
                kind.locate(language, options.model) for kind in (NAMES, part(options.classifier), TERMS)
            )
            lexicon, classifier = Lexicon.read(names), read_classifier(options.classifier, focus)
            digest = blake2b(options.matching.encode(), digest_size=3)
            for path in filter(None, (tagger.path, names, focus, terms, options.aliases)):
                digest.update(path.read_bytes())
            aliases = Aliases(self._listing, language, lexicon) if self._listing else None
            self._loaded[language] = Models(f"{language}-{digest.hexdigest()}", tagger, lexicon, classifier, aliases)
        return self._loaded[language]

    def analyse_batch(self, language: str, places: Sequence[int], cleaned: Sequence[Cleaned]) -> Batch:
        """Takes the articles at `places` together, however many they are."""
        models = self.load(language)
        articles = [cleaned[place].article for place in places]
        tokens = tokenise(articles, language)
        furniture = furniture_tokens(tokens, [cleaned[place].furniture for place in places])
        spans = trimmed(models.tagger.tag(tokens), furniture)
        if models.aliases:
            spans = models.aliases.revise(tokens, spans)
        mentions, values = place_spans(tokens, spans, furniture)
        entities = merge(tokens, mentions, models.lexicon, self.options.matching)
        if models.aliases:
            entities = models.aliases.regroup(tokens, mentions, entities)
        scene = set_scene(tokens, furniture, mentions, entities)
        return Batch(places, models, tokens, furniture, mentions, entities, values, scene, ask(entities, scene))

    def _finish(self, batch: Batch, articles: Sequence[Article], counts: Sequence[Counts]) -> Iterator[Enriched]:
        tokens, mentions, entities, scene = batch.tokens, batch.mentions, batch.entities, batch.scene
        frequencies, idf = batch.weigh(counts)
        verdict = Verdict(np.zeros(len(frequencies)), np.zeros(len(frequencies), np.bool_))
        if len(candidates := scene.candidates["entity"]):
            verdict.salience[candidates], verdict.focused[candidates] = batch.models.classifier.judge(scene, idf)
        about = verdict.focused.take(entities.of_mention)
        summaries = summarise(tokens, batch.furniture, mentions.first[about], mentions.stop[about], self.options.model)
        named = entity_records(tokens, mentions, entities, verdict, frequencies)
        values = map(read_values, [articles[place] for place in batch.places], value_places(tokens, batch.values))
        for place, names, amounts, summary in zip(batch.places, named, values, summaries, strict=True):
            yield enriched(articles[place], counts[place].corpus_size, batch.models.id, names, amounts, summary)


def _parts(places: list[int], articles: Sequence[Article], language: str) -> list[list[int]]:
    """Even runs of about one batch each, which bounds the memory that their arrays take."""
    weight = _IDEOGRAPH_WEIGHT if names_table(language).ideographic else 1
    ends = list(accumulate(weight * (len(articles[place].title) + len(articles[place].body)) for place in places))
    count = max(1, round(ends[-1] / BATCH_CHARACTERS))
    cuts = sorted({0, *(bisect(ends, ends[-1] * part // count) for part in range(1, count + 1))})
    return [places[first:stop] for first, stop in pairwise(cuts)]


def _first_place(entity: Entity) -> tuple[bool, int]:
    return entity.mentions[0].field == "body", entity.mentions[0].start


def _cleaned(article: Input) -> Cleaned:
    if isinstance(article, str):
        return clean(Article(body=article))
    return clean(article if isinstance(article, Article) else read_item(article))


def _document(article: Article, keys: tuple[Sequence[str], Sequence[str]] | None) -> Document:
    """An article with no text is counted nowhere, and takes back an earlier version's counts as a retraction does."""
    counted, uncounted = keys or ((), ())
    return Document(
        article.id or "", article.language, counted, uncounted, article.version, article.updated, keys is None
    )
