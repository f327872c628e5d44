import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fner.tagging.network import HIDDEN, ROLES
from fner.tagging.row_cache import RowCache


def rows_of(keys):
    return np.broadcast_to(keys.astype(np.int16)[:, None, None], (len(keys), ROLES, HIDDEN))


@given(st.lists(st.lists(st.integers(0, 30), max_size=20), max_size=10))
def test_each_key_gets_its_own_rows_however_the_cache_overflows(batches):
    cache = RowCache(capacity=8)
    for batch in batches:
        keys = np.array(batch, np.uint64)
        rows, places = cache.fetch(keys, lambda firsts, keys=keys: rows_of(keys[firsts]))
        assert np.array_equal(rows[places], rows_of(keys))
        assert len(rows) <= 24


def test_a_unit_is_computed_once():
    cache, asked = RowCache(), []
    for batch in ([5, 6, 5], [6, 7, 5]):
        keys = np.array(batch, np.uint64)
        cache.fetch(keys, lambda firsts, keys=keys: asked.extend(keys[firsts]) or rows_of(keys[firsts]))
    assert asked == [5, 6, 7]
