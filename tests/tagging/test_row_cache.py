import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.records import Article
from fner.tagging.row_cache import RowCache
from fner.tagging.tagger import load_tagger
from fner.text.tokens import tokenise

SPREAD = np.uint64(33)  # moves small keys into the bits that choose their places


def fetch(cache, batch, asked=None):
    """Each key's rows, which hold the key."""
    keys = np.array(batch, np.uint64)

    def compute(positions, rows, places):
        rows[places] = keys[positions, None, None]
        if asked is not None:
            asked.extend(keys[positions])

    rows, places = cache.fetch(keys << SPREAD, compute)
    assert len(rows) <= max(2**17, len(keys))
    return [np.unique(row).item() for row in rows[places]]


@given(st.lists(st.lists(st.integers(0, 40), max_size=30), max_size=15))
def test_each_key_gets_its_own_rows_however_the_cache_overflows(batches):
    cache = RowCache(capacity=16)
    assert [fetch(cache, batch) for batch in batches] == batches


def test_networks_that_share_a_cache_keep_their_own_rows():
    article = Article(body="Real Madrid and Banco Santander met Ana Botín in Toledo.")
    shared = RowCache()
    for language in ("en", "es", "en"):
        tokens = tokenise([article], language)
        together, alone = (load_tagger(language, cache=cache).tag(tokens) for cache in (shared, None))
        assert together.confidence.tolist() == alone.confidence.tolist() != []


def test_a_unit_is_computed_once():
    cache, asked = RowCache(), []
    for batch in ([5, 6, 5], [6, 7, 5]):
        fetch(cache, batch, asked)
    assert asked == [5, 6, 7]


def test_a_unit_in_constant_use_outlives_a_stream_of_new_ones():
    cache, asked = RowCache(capacity=16), []
    for new in range(1, 100):
        fetch(cache, [0, new], asked)
    assert asked == list(range(100))


def test_an_interrupted_batch_leaves_no_unwritten_rows():
    def interrupt(*_):
        raise KeyboardInterrupt

    cache = RowCache()
    with pytest.raises(KeyboardInterrupt):
        cache.fetch(np.array([5], np.uint64) << SPREAD, interrupt)
    assert fetch(cache, [5]) == [5]
