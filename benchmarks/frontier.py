"""Plots accuracy against speed for our taggers and the peers: `python -m benchmarks.frontier CORPORA PICTURE.png`."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from matplotlib.figure import Figure

from benchmarks.measuring import cpu_seconds
from benchmarks.peers import SPACY_MODELS, Crfsuite, Peer, Rjieba, Spacy, as_tagger, rate
from benchmarks.speed import Corpus, pipeline_after, tagging
from benchmarks.tagging import lenient_f1
from fner.options import TaggerName
from fner.tagging.tagger import load_tagger
from fner.training.recipes import read_named

RUNS = 3
PANELS = {"en": ("English", "worldwide"), "zh": ("Chinese", "msra"), "es": ("Spanish", "ancora")}  # people's labels
OURS: dict[TaggerName, str] = {"discriminative": "fner", "counted": "fner, counted"}


class Point(NamedTuple):
    name: str
    articles_a_second: float
    f1: float


def points(corpora: Path, language: str) -> Iterator[Point]:
    corpus, labelled = Corpus.read(corpora, language), read_named(corpora / language, [f"{PANELS[language][1]}.test"])
    for tagger, name in OURS.items():
        runs = (partial(tagging, pipeline_after(corpus.earlier, tagger), corpus) for _ in range(RUNS))
        speed = len(corpus.lines) / median(map(cpu_seconds, runs))
        yield Point(name, speed, lenient_f1(load_tagger(language, tagger).tag, labelled, language)["names"])
    peers: list[Peer] = [Spacy(SPACY_MODELS[language]), Rjieba() if language == "zh" else Crfsuite(corpora, language)]
    for peer in [*peers, Spacy("en_core_web_lg")] if language == "en" else peers:
        speed = median(rate(peer, corpus.articles) for _ in range(RUNS))
        yield Point(peer.name, speed, lenient_f1(as_tagger(peer, language), labelled, language)["names"])


def main(corpora: Path, picture: Path) -> None:
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    print("| Language | Tagger | Articles/s | Names F1 |\n|---|---|--:|--:|")
    for (language, (title, labels)), axes in zip(PANELS.items(), figure.subplots(1, 3, sharey=True), strict=True):
        for name, speed, f1 in points(corpora, language):
            print(f"| {language} | {name} | {speed:,.0f} | {f1:.1f} |", flush=True)
            axes.scatter(speed, f1, s=55, color="#c2410c" if name in OURS.values() else "#475569", zorder=2)
            side = -1 if speed > 1000 else 1
            offset, alignment = (7 * side, -3), "left" if side > 0 else "right"
            axes.annotate(name, (speed, f1), offset, textcoords="offset points", ha=alignment, fontsize=9)
        axes.set(title=f"{title} ({labels})", xscale="log", xlim=(3, 20_000), xlabel="Articles tagged a second")
        axes.grid(color="#e2e8f0")
    figure.axes[0].set(ylabel="Names F1")
    figure.savefig(picture, dpi=110)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
