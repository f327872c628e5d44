"""Where the whole pipeline's time goes: `python -m benchmarks.stages [CORPORA]`. It gives µs an article."""

import pkgutil
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from benchmarks.speed import RUNS, Corpus, pipeline_after, whole_pipeline
from fner.languages import LANGUAGES

STAGES = {
    "Read JSON and fields": ["msgspec.json.decode", "fner.pipeline.read_item"],
    "Clean, and find furniture": ["fner.pipeline.clean"],
    "Tokenise": ["fner.pipeline.tokenise"],
    "Tag": ["fner.tagging.tagger.Tagger.tag"],
    "Merge names": ["fner.pipeline.merge"],
    "Count": ["fner.pipeline.ask", "fner.focus.frequencies.EmbeddedTable.observe", "fner.pipeline.weigh"],
    "Decide the focus": ["fner.pipeline.set_scene", "fner.focus.network.Network.judge"],
    "Summarise": ["fner.pipeline.summarise"],
    "Read values": ["fner.pipeline.read_values"],
    "Write JSON": ["fner.to_json"],
}


def stage_seconds(corpus: Corpus) -> dict[str, float]:
    pipeline, spent = pipeline_after(corpus.earlier), dict.fromkeys(STAGES, 0.0)

    def timed(stage: str, function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: Any) -> object:
            started = time.perf_counter()
            result = function(*arguments)
            spent[stage] += time.perf_counter() - started
            return result

        return call

    with ExitStack() as patches:
        for stage, name in ((stage, name) for stage, names in STAGES.items() for name in names):
            patches.enter_context(patch(name, timed(stage, pkgutil.resolve_name(name))))
        started = time.perf_counter()
        whole_pipeline(pipeline, corpus)
        whole = time.perf_counter() - started
    return spent | {"Build records, and the rest": whole - sum(spent.values()), "All": whole}


def main(corpora: Path | None) -> None:
    columns = []
    for corpus in (Corpus.read(corpora, language) for language in LANGUAGES):
        runs = [stage_seconds(corpus) for _ in range(RUNS)]
        columns.append({stage: 1e6 * median(run[stage] for run in runs) / len(corpus.lines) for stage in runs[0]})
    print(f"| Stage | {' | '.join(LANGUAGES)} |\n|---|{'--:|' * len(LANGUAGES)}")
    for stage in columns[0]:
        print(f"| {stage} | {' | '.join(f'{column[stage]:.0f}' for column in columns)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
