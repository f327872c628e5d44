"""`fner enrich` as a process, by the clock: `python -m benchmarks.command [CORPORA]`. It needs an idle machine.

Rates are articles a second on a large file, less the time that the same process takes on one article. Times are
seconds from start to exit, with Python's bytecode on disk for us and for spaCy. A ratio above 1 is in our favour.
"""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.peers import SPACY_MODELS, spacy_folder
from benchmarks.texts import read_lines
from fner.languages import LANGUAGES

RUNS = 3
LARGE_BYTES = 60_000_000
FIRST_RUN_TARGET = 45  # seconds

ENRICH = "from fner.cli import main; main(['enrich', *sys.argv[1:]])"
LIBRARY = """
import fner, msgspec
with open(sys.argv[1], "rb") as lines:
    for record in fner.load().pipe(map(msgspec.json.decode, lines)):
        fner.to_json(record)
"""
SPACY = "import spacy; spacy.load(sys.argv[1], enable=['ner'])"

Program = Sequence[object]  # Python source, and then its arguments


def seconds(program: Program, **environment: str) -> float:
    source, *arguments = map(str, program)
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-c", f"import sys\n{source}", *arguments],
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1"} | environment,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - started


def in_turn(*programs: Program) -> list[float]:
    """The programs take turns, so that a change in the machine's load falls on all of them."""
    return list(map(median, zip(*([seconds(program) for program in programs] for _ in range(RUNS)), strict=True)))


def row(what: str, language: str, ours: str, peer: str, theirs: str, ratio: float) -> None:
    print(f"| {what} | {language} | {ours} | {peer} | {theirs} | {ratio:.2f} |", flush=True)


def start_up(language: str, one: Path) -> None:
    programs = (ENRICH, one), (SPACY, spacy_folder(SPACY_MODELS[language]))
    for program in programs:
        seconds(program)  # compiles what is not yet compiled
    ours, theirs = in_turn(*programs)
    row("`fner enrich`, one article", language, f"{ours:.2f} s", "loading spaCy", f"{theirs:.2f} s", theirs / ours)


def large_file(language: str, lines: Sequence[bytes], one: Path, large: Path) -> None:
    data = b"\n".join([*lines, b""])
    large.write_bytes(data * (repeats := LARGE_BYTES // len(data) + 1))
    start, alone, together, library_start, library = in_turn(
        (ENRICH, one), (ENRICH, "--jobs=1", large), (ENRICH, large), (LIBRARY, one), (LIBRARY, large)
    )
    one_core, all_cores, theirs = (
        repeats * len(lines) / spent for spent in (alone - start, together - start, library - library_start)
    )
    row("`fner enrich --jobs 1`", language, f"{one_core:,.0f}", "the library", f"{theirs:,.0f}", one_core / theirs)
    what = f"`fner enrich`, {os.cpu_count()} cores"
    row(what, language, f"{all_cores:,.0f}", "`--jobs 1`", f"{one_core:,.0f}", all_cores / one_core)


def first_run(language: str, one: Path, empty: Path) -> None:
    ours = seconds((ENRICH, one), NUMBA_CACHE_DIR=str(empty))
    row(
        "First run, compiling",
        language,
        f"{ours:.0f} s",
        "the target",
        f"{FIRST_RUN_TARGET} s",
        FIRST_RUN_TARGET / ours,
    )


def main(corpora: Path | None) -> None:
    print("| What | Language | Ours | Peer | Theirs | Ratio |\n|---|---|--:|---|--:|--:|")
    with TemporaryDirectory() as folder:
        for language in LANGUAGES:
            lines = read_lines(corpora, language)
            (one := Path(folder, "one.jsonl")).write_bytes(lines[0])
            start_up(language, one)
            if language == "en":  # the command's own work, and what is compiled, are the same in each language
                large_file(language, lines, one, Path(folder, "large.jsonl"))
                first_run(language, one, Path(folder, "compiled"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else None)
