"""An endless, seeded news feed: ever-new names, with corrections, late copies, tombstones and rubbish among them."""

import json
import random
import string
from collections.abc import Iterator
from itertools import count

from ..local.service import SAMPLES

_NEW_NAME = {
    "en": "A spokeswoman, Maria {latin}, declined to comment.",
    "es": "Una portavoz, María {latin}, no quiso hacer comentarios.",
    "zh": "发言人王{han}拒绝置评。",
}


def traffic(seed: int = 0) -> Iterator[tuple[bytes, bytes | None]]:
    """Yields keys and values."""
    samples = [json.loads(line) for line in SAMPLES.read_text(encoding="utf-8").splitlines()]
    chance = random.Random(seed)
    for number in count():
        kind = chance.choices(["new", "version", "unversioned", "tombstone", "rubbish"], [90, 5, 2, 2, 1])[0]
        key = f"{seed}-{number if kind == 'new' else max(0, number - int(chance.expovariate(1 / 200)))}"
        if kind == "tombstone":
            yield key.encode(), None
        elif kind == "rubbish":
            yield key.encode(), b'{"title": "cut sho'
        else:
            article = {**chance.choice(samples), "id": key}
            if kind != "unversioned":
                article["version"] = 3 if kind == "new" else chance.randint(1, 9)
            latin = "".join(chance.choices(string.ascii_lowercase, k=7)).title()
            han = "".join(map(chr, chance.choices(range(0x4E00, 0x9FA6), k=2)))
            article["body"] += "\n\n" + _NEW_NAME[article["language"]].format(latin=latin, han=han)
            yield key.encode(), json.dumps(article, ensure_ascii=False).encode()
