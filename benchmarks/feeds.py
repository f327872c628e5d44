"""How the pipeline stands up to real feeds: pages with furniture, and the hard cases.

python -m benchmarks.feeds [CORPORA] [--split dev]
"""

import html
import json
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import fner
from benchmarks.measuring import judge
from fner.languages import LANGUAGES
from fner.pipeline import Pipeline
from fner.records import Article, Enriched
from fner.training.corpus import Labelled
from fner.training.readers import read_corpus

# One small article for each kind of fault that users report in taggers. All are fictional, even where names are real.
HARD_CASES = Path(__file__).with_name("hard-cases.jsonl")

# For each language: titles, bylines, datelines, captions, headings over links, and sign-offs.
FURNITURE = {
    "en": (
        ("{}", "UPDATE 2-{}", "{} - Reuters", "{} | The Harbour Times", "{} - BBC News"),
        ("By Ada Quell", "By Jon Witt and Maria Rosen, Associated Press"),
        ("LONDON (Reuters) - ", "ST. PAUL, Minn. (AP) — ", "GENEVA, March 2 (AFP) - ", "TORONTO -- "),
        ("Ada Quell speaks in Chicago. (AP Photo/Jon Witt)", "FILE PHOTO: A street in Berlin. REUTERS/Maria Rosen"),
        ("Related articles", "Read more"),
        ("(Reporting by Ada Quell in Paris; Editing by Jon Witt)", "© 2026 The Harbour Times. All rights reserved."),
    ),
    "es": (
        ("{}", "ACTUALIZA 1-{}", "{} - EFE", "{} | Internacional | EL PAÍS", "{} - Diario del Puerto"),
        ("Por Ana Quiroga", "Por Juan Vidal y María Rosales, Europa Press"),
        ("Madrid, 2 mar (EFE).- ", "BOGOTÁ (AP) — ", "SANTIAGO, 2 mar (Reuters) - ", "LIMA.- "),
        ("Ana Quiroga habla en Sevilla. EFE/Juan Vidal", "Una calle de Berlín. Foto: María Rosales"),
        ("Noticias relacionadas", "Te puede interesar"),
        ("(Reporte de Ana Quiroga; editado por Juan Vidal)", "Con información de AFP y Reuters"),
    ),
    "zh": (
        ("{}", "【快讯】{}", "{}_新浪新闻", "{} | 國際 | 中央社 CNA", "{}-新华网"),
        ("记者 林映川", "作者：王思远"),
        ("新华社北京3月2日电 ", "（中央社記者林映川台北2日電）", "中新网上海3月2日电 ", "【本報訊】"),
        ("图为柏林街头。新华社记者 林映川 摄", "林映川在高雄發言。（中央社檔案照片）"),
        ("相关阅读", "延伸閱讀"),
        ("（责任编辑：王思远）", "来源：人民日报"),
    ),
}


def dressed(article: Article, language: str, others: Sequence[Article], chance: random.Random) -> Article:
    """`article` as a scraped page would give it, with no language tag. Its links are other articles' titles."""
    title, byline, dateline, caption, heading, sign_off = map(chance.choice, FURNITURE[language])
    paragraphs = "".join(f"<p>{html.escape(text)}</p>\n" for text in f"{dateline}{article.body}".split("\n\n"))
    links = "".join(f'<li><a href="/news">{html.escape(other.title)}</a></li>' for other in chance.sample(others, 3))
    # Half the pages say nothing of what a caption or a byline is, so that the words alone must tell.
    top = chance.choice(
        (
            f'<p class="byline">{byline}</p><figure><img src="a.jpg"><figcaption>{caption}</figcaption></figure>',
            f'<p>{byline}</p><img src="a.jpg"><p>{caption}</p>',
        )
    )
    body = (
        f'<script>track("Google Analytics")</script><h1>{html.escape(article.title)}</h1>{top}'
        f"{paragraphs}<p>{sign_off}</p><h3>{heading}</h3><ul>{links}</ul>"
    )
    return Article(title=html.escape(title.format(article.title)), body=body, published=article.published)


def focus_f1(pipeline: Pipeline, labelled: Sequence[Labelled], articles: Sequence[Article]) -> float:
    """A rejected article finds nothing."""
    right = total = 0
    for truth, article in zip(labelled, articles, strict=True):
        try:
            found = pipeline(article).focused
        except fner.ArticleError:
            found = ()
        total += sum(entity.focused for entity in truth.entities) + len(found)
        right += sum(judge(truth, found))
    return 200 * right / total


def faults(case: dict[str, Any], record: Enriched) -> list[str]:
    """Which of a hard case's five kinds of expectation the record breaks."""
    entity = {mention.text: entity for entity in record.entities for mention in entity.mentions}
    tagged: set[tuple[str, str]] = {(value.text, value.type) for value in record.values}
    tagged |= {(mention.text, entity.type) for entity in record.entities for mention in entity.mentions}
    met = {
        "missing": tagged.issuperset(map(tuple, case["expect_mentions"])),
        "spurious": {text for text, _ in tagged}.isdisjoint(case["forbid_mentions"]),
        "not merged": all(a in entity and entity[a] is entity.get(b) for a, b in case["expect_same"]),
        "merged": all({a, b} <= entity.keys() and entity[a] is not entity[b] for a, b in case["expect_distinct"]),
        "not focused": all(name in entity and entity[name].focused for name in case["expect_focused"]),
    }
    return [fault for fault, held in met.items() if not held]


@click.command(help=__doc__)
@click.argument("corpora", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--split", default="test", help="Develop on dev, and only report on test.")
def main(corpora: Path | None, split: str) -> None:
    pipeline = fner.load()
    for language in LANGUAGES if corpora else ():
        labelled = read_corpus(Path(corpora or "", language, f"news.{split}.jsonl.gz"))
        chance = random.Random(0)
        articles = [one.article for one in labelled]
        plain = focus_f1(pipeline, labelled, articles)
        paged = focus_f1(pipeline, labelled, [dressed(one, language, articles, chance) for one in articles])
        print(f"{language} news.{split}: focus F1 {plain:.1f} plain, {paged:.1f} as an untagged page with furniture")
    if split == "test":
        cases = [json.loads(line) for line in HARD_CASES.read_bytes().splitlines()]
        failed = [f"  {case['kind']}: {', '.join(found)}" for case in cases if (found := faults(case, pipeline(case)))]
        print(f"Hard cases: {len(cases) - len(failed)} of {len(cases)} pass", *failed, sep="\n")


if __name__ == "__main__":
    main()
