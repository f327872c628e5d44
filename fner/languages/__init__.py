"""A language is a folder of tables, one TOML file for each stage that needs one."""

from pathlib import Path
from typing import TypeVar

import msgspec

FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.parent.name for path in FOLDER.glob("*/text.toml")))

Table = TypeVar("Table")


def read_table(language: str, stage: str, shape: type[Table]) -> Table:
    """Reads `LANGUAGE/STAGE.toml` into the typed record that the stage declares."""
    return msgspec.toml.decode((FOLDER / language / f"{stage}.toml").read_bytes(), type=shape)
