"""In each example the furniture is between ⟦ and ⟧."""

import re

import pytest

from fner.feeds.furniture import find_furniture
from fner.records import Article

BODIES = {
    "en": [
        "⟦OSLO (Reuters) - ⟧Norvane rose.",
        "⟦OSLO/NEW YORK, March 2 (Harbour Wire) - ⟧Norvane rose.",
        "⟦ST. PAUL, Minn. (AP) — ⟧Norvane rose.",
        "⟦HAVANA (AP) ⟧Norvane rose.",
        "⟦Washington (CNN)⟧Norvane rose.",
        "⟦(Bloomberg) -- ⟧Norvane rose.",
        "⟦March 2 (Reuters) - ⟧Norvane rose.",
        "⟦BERGEN, Norway—⟧“We won,” he said.",
        "⟦NEW DELHI: ⟧Norvane rose.",
        "⟦Bergen, Norway – ⟧Norvane rose.",
        "⟦AUSTIN, Texas, March 2, 2026 /PRNewswire/ -- ⟧Norvane rose.",
        "⟦AUSTIN, Texas--(BUSINESS WIRE)--⟧Norvane rose.",
        "⟦AUSTIN, March 02, 2026 (GLOBE NEWSWIRE) -- ⟧Norvane rose.",
        "⟦By Ada Quell and Jon de Witt, Harbour News\n\nOSLO (AP) — ⟧Norvane rose.",
        "⟦By Ada Quell OSLO (Reuters) - ⟧Norvane rose.",
        "⟦Ada Quell in Bergen on Monday. (AP Photo/Jon Witt)\n\nPublished March 2, 2026⟧\n\nNorvane rose.",
        "⟦Ships lie in Bergen harbour on Monday.\n\nAda Quell\n\nOSLO (Reuters) - ⟧iPhones sold well.",
        "⟦Norvane buys a rival⟧\n\nNorvane rose.",
        "Norvane rose.\n\n⟦READ MORE: Tessaly sinks again⟧\n\nIt fell.",
        "Norvane rose.\n\n⟦FILE PHOTO: A ship in Bergen. REUTERS/Jon Witt⟧\n\nIt fell.",
        "Norvane rose.\n\n⟦Related stories\n\nTessaly sinks again\n\n- Tessaly rises.⟧\n\nIt fell.",
        "Norvane rose. ⟦(Reporting by Ada Quell in Oslo; Editing by Jon Witt)⟧",
        "Norvane rose.\n\n⟦Ada Quell in Oslo contributed to this report.\n\n© 2026 Harbour News⟧",
        "Norvane rose.\n\n⟦The post Norvane buys a rival appeared first on Harbour News.⟧",
        "Norvane buys a rival.\n\nIt rose.",
        "NATO (North Atlantic Treaty Organization) ministers met.",
        "Norvane (NYSE: NRV) - Europe's largest - rose.",
        "Ada Quell — Norway's richest banker — resigned.",
        "U.S.-China talks began.",
        "NASA said so.",
        "By Monday Norvane had won.\n\nIt rose.",
        "Norvane rose.\n\nMore than ten ships sank.\n\nRelated firms fell, Reuters reported.",
    ],
    "es": [
        "⟦Madrid, 2 mar (EFE).- ⟧Norvane subió.",
        "⟦BUENOS AIRES.- ⟧Norvane subió.",
        "⟦Ciudad de México, 2 de marzo de 2026.- ⟧Norvane subió.",
        "⟦MADRID, 2 Mar. (EUROPA PRESS) -\n\n⟧Norvane subió.",
        "⟦Vigo (España), 2 mar (Agencia Puerto).- ⟧Norvane subió.",
        "⟦Por Ada Quell y Juan de la Rosa\n\nLIMA (AP) — ⟧Norvane subió.",
        "Norvane subió.\n\n⟦(Le puede interesar: Tessaly se hunde)⟧\n\nLuego bajó.",
        "Norvane subió.\n\n⟦Noticias relacionadas:\n\nTessaly se hunde⟧",
        "Norvane subió⟦. EFE aq/jr⟧",
        "Norvane subió. ⟦(Reporte de Ada Quell; editado por Juan Rosa)⟧",
        "Norvane subió.\n\n⟦Con información de Reuters⟧",
        "Por primera vez, Norvane subió.\n\nLuego bajó.",
        "El Fondo Monetario Internacional (FMI) avisó.",
    ],
    "zh": [
        "⟦（中央社記者林映川台北2日電）⟧藍海芯設廠。",
        "⟦【範例通訊社台北電】⟧藍海芯設廠。",
        "⟦新华社北京3月2日电（记者林映川）⟧蓝海芯设厂。",
        "⟦中新网上海3月2日电 (记者 林映川)⟧蓝海芯设厂。",
        "⟦本报讯 ⟧蓝海芯设厂。",
        "⟦〔記者林映川／台中報導〕⟧藍海芯設廠。",
        "⟦路透北京3月2日 - ⟧蓝海芯设厂。",
        "⟦上海2026年3月2日 /美通社/ -- ⟧蓝海芯设厂。",
        "⟦台北--(美國商業資訊)--⟧藍海芯設廠。",
        "藍海芯設廠。⟦（編輯：林映川）1150302⟧",
        "蓝海芯设厂。\n\n⟦责任编辑：林映川\n\n相关阅读\n\n泰萨利再度下跌⟧",
        "蓝海芯设厂。\n\n⟦图为台中港。新华社记者 林映川 摄⟧\n\n明年投产。",
        "⟦（中央社台北2日電）⟧藍海芯設廠。\n\n（中央社台北1日電）藍海芯明天宣布。",
        "据新华社3月2日消息，蓝海芯设厂。",
        "记者今天（3月2日）从蓝海芯获悉。",
    ],
}
TITLES = {
    "en": [
        "⟦UPDATE 2-⟧Norvane buys a rival",
        "⟦RPT-EXCLUSIVE-⟧Norvane buys a rival",
        "⟦Opinion | ⟧Norvane buys a rival⟦ - The Bergen Post⟧",
        "Norvane buys a rival⟦ | Business | Fjordline⟧",
        "⟦Harbour Wire | ⟧Norvane buys a rival",
        "Norvane buys a rival⟦ - fjord.com⟧",
        "Norvane will buy a rival - Quell",
        "Norvane buys a rival - and a fleet",
        "US - India deal is near",
    ],
    "es": ["⟦AMP.- ⟧Norvane compra un rival", "Norvane compra un rival⟦ | Economía | EL PAÍS⟧", "Celta - Betis"],
    "zh": [
        "⟦【财经观察】⟧蓝海芯设厂",
        "蓝海芯设厂⟦_新浪财经⟧",
        "藍海芯設廠⟦ | 產經 | 中央社 CNA⟧",
        "蓝海芯设厂⟦-新华网⟧",
        "蓝海芯出席中国—中亚峰会",
    ],
}


def unmarked(example):
    return re.sub("[⟦⟧]", "", example)


def marked(article, language, field):
    text = getattr(article, field)
    for _, start, end in reversed([found for found in find_furniture(article, language) if found[0] == field]):
        text = f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}"
    return text


def tight(example):
    """White space may fall on either side of a mark."""
    return re.sub(r"\s*([⟦⟧])\s*", r"\1", example)


def cases(examples):
    return [(language, example) for language, listed in examples.items() for example in listed]


@pytest.mark.parametrize(("language", "example"), cases(BODIES))
def test_body(language, example):
    article = Article(title="Norvane buys a rival", body=unmarked(example))
    assert tight(marked(article, language, "body")) == tight(example)


@pytest.mark.parametrize(("language", "example"), cases(TITLES))
def test_title(language, example):
    article = Article(title=unmarked(example), body="Ada Quell said that Norvane rose.")
    assert tight(marked(article, language, "title")) == tight(example)


@pytest.mark.parametrize("known", [{"source": "Fjordline"}, {"url": "https://www.fjordline.no/deal"}])
def test_the_feed_tells_its_outlet(known):
    article = Article(title="Norvane wins - Fjordline", body="Norvane told Fjordline.", **known)
    assert marked(article, "en", "title") == "Norvane wins⟦ - Fjordline⟧"


@pytest.mark.parametrize("line", ["Norvane leaves the U.S.", "Opinion: Norvane leaves the U.S."])
def test_a_repeated_title_may_lack_its_label_or_outlet(line):
    article = Article(title="Opinion: Norvane leaves the U.S. - Reuters", body=f"{line}\n\nIt fell.")
    assert marked(article, "en", "body") == f"⟦{line}⟧\n\nIt fell."


def test_a_long_line_is_prose_whatever_it_begins_with():
    assert find_furniture(Article(body="Related: " + "Norvane rose. " * 50), "en") == ()


def test_no_break_spaces_hide_nothing():
    title, body = "Norvane buys a rival - BBC News", "OSLO (Reuters) - Norvane rose.\n\nREAD MORE: Tessaly sinks"
    unbroken = Article(title=title.replace(" ", "\xa0"), body=body.replace(" ", "\xa0"))
    assert len(found := find_furniture(unbroken, "en")) == 3
    assert found == find_furniture(Article(title=title, body=body), "en")
