import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fner.tagging.row_cache import RowCache


def fetch(cache, batch, asked=None):
    """Each key's rows, which hold the key."""
    keys = np.array(batch, np.uint64)

    def compute(positions, rows, places):
        rows[places] = keys[positions, None, None]
        if asked is not None:
            asked.extend(keys[positions])

    rows, places = cache.fetch(keys << np.uint64(30), compute)
    assert len(rows) <= max(2**16, len(keys))
    return [np.unique(row).item() for row in rows[places]]


@given(st.lists(st.lists(st.integers(0, 40), max_size=12), max_size=15))
def test_each_key_gets_its_own_rows_however_the_cache_overflows(batches):
    cache = RowCache(capacity=16)
    assert [fetch(cache, batch) for batch in batches] == batches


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
        cache.fetch(np.array([5 << 30], np.uint64), interrupt)
    assert fetch(cache, [5]) == [5]
