"""Labelled articles written inline: "[P Ada Lind] joined [O* Acme]" marks a person and a focused organisation."""

import random
import re

from fner.focus.scene import set_scene
from fner.names.entities import merge
from fner.names.lexicon import NAMES, Lexicon
from fner.training.corpus import Labelled, LabelledEntity
from fner.training.examples import tag

TYPES = {"P": "PERSON", "O": "ORGANIZATION", "L": "LOCATION", "M": "PROPER"}
MARK = re.compile(r"\[([POLM])(\*?) ([^]]+)]")
LEXICONS = {language: Lexicon.read(NAMES.locate(language)) for language in ("en", "es", "zh")}


def marked(body, title="", language="en"):
    texts, mentions, entities = {}, [], {}
    for field, text in {"title": title, "body": body}.items():
        for mark in MARK.finditer(text):
            start = len(MARK.sub(r"\3", text[: mark.start()]))
            mentions.append((field, start, start + len(mark[3]), TYPES[mark[1]]))
            entities[mark[3]] = entities.get(mark[3], False) or bool(mark[2])
        texts[field] = MARK.sub(r"\3", text)
    listed = tuple(LabelledEntity((name,), focused) for name, focused in entities.items())
    return Labelled(language=language, types=tuple(TYPES.values()), mentions=tuple(mentions), entities=listed, **texts)


def merged(*articles, matching="guarded"):
    tagged = tag(articles, articles[0].language, None)
    return tagged, merge(tagged.tokens, tagged.mentions, LEXICONS[articles[0].language], matching)


def scene_of(*articles):
    tagged, entities = merged(*articles)
    return set_scene(*tagged, entities)


def invented(count, focus="O", seed=0):
    """Articles about a company, in which an analyst is quoted once. `focus` is the type to label as focused."""
    choose = random.Random(seed).choice

    def word():
        return "".join(choose("bdklmnrstv") + choose("aeiou") for _ in range(3)).title()

    def article():
        company, analyst, city = (
            word(),
            f"{choose(['Anna', 'Peter', 'Maria'])} {word()}",
            choose(["Oslo", "Lima", "Cairo"]),
        )
        marks = {"O": f"{company} Corp", "P": analyst, "L": city}
        o, p, place = (f"[{kind}{'*' * (kind == focus)} {name}]" for kind, name in marks.items())
        more = f" {o} expects to grow." * choose([0, 1, 2])
        return marked(f"{o} opened a plant in {place}.{more}\n\nIt was a bold step, said {p}.", f"{o} opens a plant")

    return [article() for _ in range(count)]
