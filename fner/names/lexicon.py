"""What the model knows of common names: how many articles have each, its usual type and its key."""

from itertools import repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fner.arrays.columns import items
from fner.arrays.compiled import Codes, Floats, Hashes, Indices, inlined
from fner.models import Part
from fner.text.hashing import ABSENT, HashIndex, index_of

KEY_VERSION = 1
NAMES = Part("names", 1)


class Lexicon(NamedTuple):
    """Arrays by form have one more row than `forms`, which ABSENT selects."""

    forms: HashIndex
    articles: Indices  # [forms + 1] how many have the form
    label: Codes  # [forms + 1] its usual type, or OUTSIDE where it has several senses
    key: Indices  # [forms + 1] into `keys`, or ABSENT where it has several senses
    keys: NDArray[np.object_]
    identities: Hashes  # of the keys that forms have, and one more; see `identify`
    frequencies: dict[str, int]  # by key; section 4.9
    corpus_size: int
    link_weights: Floats  # for `linking.LINK_CUES`

    @classmethod
    def empty(cls) -> "Lexicon":
        one = np.zeros(1, np.int32)
        nothing = np.empty(0, np.uint64)
        return cls(
            index_of(nothing), one, one.astype(np.uint8), one + ABSENT, nothing.astype(object), one.astype(np.uint64),
            {}, 0, np.empty(0, np.float32),
        )  # fmt: skip

    @classmethod
    def read(cls, path: Path) -> "Lexicon":
        arrays = NAMES.read(path)
        keys = arrays["keys"].tobytes().decode().split("\n")[:-1]
        return cls(
            forms=index_of(arrays["forms"]),
            articles=arrays["articles"],
            label=arrays["label"],
            key=arrays["key"],
            keys=np.array(keys, object),
            identities=arrays["identities"],
            frequencies=dict(zip(keys, arrays["frequencies"].tolist(), strict=True)),
            corpus_size=int(arrays["corpus_size"]),
            link_weights=arrays["link_weights"].astype(np.float32),
        )

    def frequencies_of(self, keys: NDArray[np.object_]) -> NDArray[np.int64]:
        """How many of the model's articles have each key."""
        return np.fromiter(map(self.frequencies.get, items(keys), repeat(0)), np.int64, len(keys))

    def write(self, path: Path) -> None:
        NAMES.write(
            path,
            {
                "forms": self.forms.keys,
                "articles": self.articles,
                "label": self.label,
                "key": self.key,
                "keys": np.frombuffer("".join(f"{key}\n" for key in self.keys).encode(), np.uint8),
                "identities": self.identities,
                "frequencies": np.array([self.frequencies.get(key, 0) for key in self.keys], np.int32),
                "corpus_size": np.array(self.corpus_size),
                "link_weights": self.link_weights.astype(np.float16),
            },
        )


@inlined
def identify(form: Hashes, label: Codes) -> Hashes:
    """A hash that stands for the key of a name with this form and type."""
    return form + label
