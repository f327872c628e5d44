import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fner.arrays.compiled import kernel
from fner.text.hashing import ABSENT, ALL_BITS, distinct, find_all, find_sorted, index_of, sorted_index

# Few top bits, so that keys crowd into the same slots and buckets.
KEYS = st.lists(st.builds(lambda top, low: top << 62 | low, st.integers(0, 3), st.integers(0, 30)), max_size=60)


@kernel
def find_one(index, key):
    return find_sorted(index, key, ALL_BITS)


@given(KEYS, KEYS)
def test_both_indexes_find_what_a_list_finds(held, asked):
    held, asked = sorted(set(held)), [*asked, 0, 2**64 - 1]
    expected = [held.index(key) if key in held else ABSENT for key in asked]
    keys, wanted = np.array(held, np.uint64), np.array(asked, np.uint64)
    assert find_all(index_of(keys), wanted).tolist() == expected
    assert [find_one(sorted_index(keys), key) for key in wanted] == expected


@given(st.lists(KEYS, max_size=4))
def test_distinct_keys_are_numbered_by_first_appearance_in_their_unit(units):
    pairs = [(unit, key) for unit, keys in enumerate(units) for key in keys]
    seen = list(dict.fromkeys(pairs))
    numbers, firsts = distinct(
        np.array([key for _, key in pairs], np.uint64), np.array([u for u, _ in pairs], np.int32)
    )
    assert numbers.tolist() == list(map(seen.index, pairs))
    assert firsts.tolist() == list(map(pairs.index, seen))
